# shellcheck shell=bash
# conda-forge packages, through whichever client the user has.

# conda_create PREFIX SPEC...
conda_create() {
  local prefix=$1 client
  shift
  for client in "${MAMBA_EXE:-micromamba}" mamba "${CONDA_EXE:-conda}"; do
    command -v "$client" >/dev/null || continue
    # Clients refuse a folder that exists and is no environment.
    [ ! -d "$prefix" ] || rmdir "$prefix"
    "$client" create -q -y -p "$prefix" --override-channels -c conda-forge "$@" >/dev/null
    return
  done
  return 1
}

# conda_extract INTO SPEC PATTERN...: keeps only the matching files, since an environment also
# holds unrelated headers and another libstdc++.
conda_extract() {
  local into=$1 spec=$2 pattern
  shift 2
  conda_create "$into/env" "$spec" || return
  for pattern; do
    # shellcheck disable=SC2086  # the pattern is a glob
    (cd "$into/env" && cp -a --link --parents $pattern "$into") || return
  done
  rm -rf "$into/env"
}
