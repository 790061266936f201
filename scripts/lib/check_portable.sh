#!/usr/bin/env bash
# check_portable.sh PREFIX COMPILER CUDA: is every part there, and does each load under glibc 2.28 and
# the C++ library of GCC 8, which the pinned compiler has?
set -euo pipefail
prefix=$1
system=$2/env/x86_64-conda-linux-gnu/sysroot/lib64
status=0

fault() {
  echo "tarball: $*" >&2
  status=1
}

for abi in 5 6 7; do
  [ -e "$prefix/lib/understudy/hip/libamdhip64.so.$abi" ] ||
    fault "it has no simulator of ABI $abi; set HIP_ROOT to an install of ROCm $abi"
done

compgen -G "$prefix/lib/understudy/nvidia/libamdhip64.so.*" >/dev/null || fault "it has no HIP runtime for NVIDIA GPUs"

# The GPU machine brings NVIDIA's two libraries.
cuda=$(mktemp -d)
trap 'rm -rf "$cuda"' EXIT
for name in libcudart.so.12:libcudart.so.12 stubs/libcuda.so:libcuda.so.1; do
  ln -s "$3"/lib*/"${name%:*}" "$cuda/${name#*:}"
done

while read -r file; do
  [ "$(head -c 4 "$file" | tr -d '\0')" = $'\x7fELF' ] || continue
  # The loader resolves every symbol and lists what it took, and runs nothing.
  listing=$(LD_TRACE_LOADED_OBJECTS=1 LD_WARN=1 LD_BIND_NOW=1 "$system/ld-linux-x86-64.so.2" \
    --inhibit-cache --library-path "$system:$2/runtime/lib:$cuda" "$file" 2>&1) || true
  if strays=$(grep -vF -e linux-vdso -e "$prefix/" -e "=> $2/" -e "=> $cuda/" -e "	$system/" -e 'statically linked' <<<"$listing") ||
    strays=$(grep -E 'not found|undefined symbol' <<<"$listing"); then
    fault "${file#"$prefix"/} needs more than the oldest system has: $strays"
  fi
done < <(find "$prefix" -type f \( -name '*.so*' -o -executable \))

grep -q 'U _ZSt13set_terminate' <("$2/bin/nm" -D "$prefix/lib/libunderstudy.so.0") ||
  fault "libunderstudy.so does not take std::set_terminate from the system's C++ library"
"$prefix/bin/understudy" check || fault "its own check does not pass"
exit $status
