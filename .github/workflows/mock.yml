name: Mock tier

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: mock-${{ github.ref }}
  cancel-in-progress: true

jobs:
  shard:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
    env:
      SHARD: ${{ matrix.shard }}
      SHARDS: ${{ strategy.job-total }}
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/prepare
        with:
          cache: coverage
      - run: scripts/coverage/run --save "shards/mock-$SHARD.tar.gz" -- --machine all --shard "$SHARD/$SHARDS"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.shard }}
          path: shards

  # It also runs after a shard has failed or was lost, and then says which.
  report:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/prepare
        with:
          cache: report
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards
          merge-multiple: true
      - run: scripts/coverage/run --mock shards/*.tar.gz
      - if: ${{ !cancelled() }}
        run: cat build/coverage/report.md build/coverage/summary.md >>"$GITHUB_STEP_SUMMARY"
      - name: Keep the pages, and each shard's junit.xml
        uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: report
          path: build/coverage

  # The project's own tests, sanitizers, linters and coverage thresholds.
  project:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 60
    steps:
      - name: Install git, so that the checkout is a repository
        run: apt-get update -qq && apt-get install -y -qq --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory '*'
      - uses: ./.github/actions/prepare
        with:
          cache: project
      - run: .ci/run
