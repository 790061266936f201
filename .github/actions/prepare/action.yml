name: Prepare
description: What the scripts need before they can install the rest, and their caches.
inputs:
  cache:
    description: Jobs that compile alike share a name.
    required: true
runs:
  using: composite
  steps:
    - name: Install what a bare Debian lacks
      shell: bash
      run: apt-get update -qq && apt-get install -y -qq --no-install-recommends bzip2 ca-certificates python3
    - uses: mamba-org/setup-micromamba@v2
      with:
        init-shell: none
        micromamba-binary-path: /usr/local/bin/micromamba
    - uses: actions/cache@v4
      with:
        path: |
          .deps
          ~/.cache/ccache
        key: ${{ inputs.cache }}-${{ github.sha }}
        restore-keys: ${{ inputs.cache }}-
