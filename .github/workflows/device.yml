name: Device tier

# No pull request starts this, so a fork's code never reaches the GPU machine.
on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency: device

jobs:
  # Set the repository's variable GPU_PLATFORM to amd or nvidia once it has a runner labelled gpu.
  bundle:
    if: ${{ vars.GPU_PLATFORM != '' }}
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 40
    env:
      PLATFORM: ${{ vars.GPU_PLATFORM }}
    steps:
      - uses: actions/checkout@v7
      - uses: ./.github/actions/prepare
        with:
          cache: bundle
      # An artifact would lose the programs' permissions. Anyone can fetch it, so Intel's UMF stays out.
      - run: scripts/bundle "$PLATFORM" bundle && tar -cf bundle.tar --exclude 'libumf.*' bundle
      - uses: actions/upload-artifact@v7
        with:
          name: bundle
          path: bundle.tar
      - uses: ./.github/actions/save-cache
        if: ${{ always() }}
        with:
          cache: bundle

  device:
    needs: bundle
    runs-on: [self-hosted, gpu]
    timeout-minutes: 60
    steps:
      - name: Clear what the last night left
        run: rm -rf bundle understudy-device.tar.gz
      - uses: actions/download-artifact@v8
        with:
          name: bundle
      - run: tar -xf bundle.tar && bundle/run
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: device
          path: understudy-device.tar.gz

  report:
    needs: [bundle, device]
    if: ${{ !cancelled() && needs.bundle.result == 'success' }}
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - uses: ./.github/actions/prepare
        with:
          cache: coverage
      - uses: actions/download-artifact@v8
        with:
          name: device
      - run: mkdir device && tar -C device -xf understudy-device.tar.gz
      # It fails if a case of either tier did, so the steps after it run all the same.
      - run: scripts/coverage/run --device understudy-device.tar.gz
      - name: Compare with the simulator, on the machine that the run captured
        if: ${{ !cancelled() }}
        run: |
          build-coverage/bin/understudy check --machine device/machine.toml --out twin || [ $? = 1 ]
          build-coverage/bin/understudy compare twin device/results
      - if: ${{ !cancelled() }}
        run: cat build/coverage/summary.md >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: report
          path: build/coverage
      - uses: ./.github/actions/save-cache
        if: ${{ always() }}
        with:
          cache: coverage
