# shellcheck shell=bash
# The vendors' headers and libraries. Each unpack function's last argument is its folder.

# unpack_hip SUITE INTO: AMD's headers, and the real library whose exports the simulator copies.
unpack_hip() {
  local suite=$1 into=$2 runtime
  open_suite "$suite" "$into/apt" || return
  runtime=$(suite_dependency "$into/apt" libamdhip64-dev 'libamdhip64-[0-9]+') || return
  unpack_from_suite "$into/apt" "$into/unpacked" libamdhip64-dev "$runtime" || return
  mkdir "$into/lib" &&
    mv "$into/unpacked/usr/include" "$into" &&
    mv "$into"/unpacked/usr/lib/*/libamdhip64.so* "$into/lib" &&
    mv "$into/unpacked/usr/share/doc/libamdhip64-dev/copyright" "$into" &&
    rm -r "$into/apt" "$into/unpacked"
}

has_hip() {
  compgen -G "${deps:?}/hip-*/lib/libamdhip64.so.$1" | grep -qv /hip-runtime/
}

# No archive keeps these headers at a fixed version, so each suite gives what it has today, under
# its signature. ROCm 7 moves from experimental through unstable to testing.
provide_hip() {
  local suite abi
  if [ "$(system_fact ID)" != debian ]; then
    provide hip-system unpack_hip "$(system_suite)" || [ -d /opt/rocm ] ||
      missing "This system packages no HIP headers. Set HIP_ROOT to a ROCm install, or to" \
        "lib/understudy/rocm in Understudy's tarball."
    return
  fi
  for suite in testing trixie; do
    provide "hip-$suite" unpack_hip "$suite" || do_without "Debian $suite's HIP headers could not be had."
  done
  for suite in experimental unstable; do
    has_hip 7 || provide "hip-$suite" unpack_hip "$suite" || true
  done
  for abi in 5 6 7; do
    has_hip "$abi" || say "no headers of ROCm $abi were had; for an adapter of that ABI, set HIP_ROOT."
  done
}

# Debian testing's library needs a newer system to run; this one runs anywhere.
unpack_hip_runtime() {
  conda_extract hip-runtime "$1" 'lib/*.so*'
}

# It runs only under the C library and the loader that come with it.
unpack_hip7_runtime() {
  open_suite unstable "$1/apt" && open_suite experimental "$1/apt" || return
  # HSA's package has one name in every release, and the newest is listed first.
  local hsa=libhsa-runtime64-1
  hsa+="=$(private_apt "$1/apt" apt-cache -q=0 madison $hsa | sed -n '1s/[^|]*| *\([^ ]*\).*/\1/p')"
  unpack_from_suite "$1/apt" "$1/unpacked" libamdhip64-7 "$hsa" libc6 libgcc-s1 libstdc++6 libdrm2 \
    libdrm-amdgpu1 libelf1t64 libnuma1 zlib1g libzstd1 &&
    mv "$1/unpacked/usr/lib/x86_64-linux-gnu" "$1/lib" &&
    rm -r "$1/apt" "$1/unpacked"
}

# Debian 12's lack gfx942, and clang 19 cannot read those of its later suites.
unpack_device_libraries() {
  open_suite trixie "$1/apt" && unpack_from_suite "$1/apt" "$1/unpacked" rocm-device-libs-17 &&
    mv "$1"/unpacked/usr/lib/llvm-17/lib/clang/17/amdgcn/bitcode "$1"/unpacked/usr/share/doc/*/copyright "$1" &&
    rm -r "$1/apt" "$1/unpacked"
}

# HIP's NVIDIA headers, of which Debian 13 has the last, do not compile with CUDA 13.
unpack_cuda() {
  conda_create cuda "$1/env" && cp -RL "$1"/env/targets/*/{include,lib} "$1" && rm -rf "$1/env"
}

unpack_hwloc() {
  conda_extract hwloc "$1" 'lib/lib*.so.*'
}

# unpack_ur PINS INTO
unpack_ur() {
  conda_extract "$1" "$2" \
    'include/ur_*' include/sycl include/CL 'lib/libur_loader.so*' 'lib/libsycl.so*' \
    'lib/libumf.so.*' lib/libimf.so lib/libsvml.so lib/libirng.so 'lib/libintlc.so*' &&
    unpack_hwloc "$2"
}

unpack_umf() {
  conda_extract umf "$1" include/umf include/umf.h 'lib/libumf.so*' && unpack_hwloc "$1"
}
