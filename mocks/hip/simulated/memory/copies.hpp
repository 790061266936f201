#pragma once

// What plain and pitched copies have in common.

#include "mocks/hip/simulated/memory/pointers.hpp"

namespace understudy::mocks::hip {

/// hipMemcpyDeviceToDeviceNoCU, which older headers lack.
inline constexpr unsigned copy_without_compute_units = 1024;

inline bool is_without_compute_units(hipMemcpyKind kind) {
  return static_cast<unsigned>(kind) == copy_without_compute_units &&
         releases::copies_without_compute_units.in(rocm());
}

inline void require_known_kind(hipMemcpyKind kind) {
  require(static_cast<unsigned>(kind) <= hipMemcpyDefault || is_without_compute_units(kind),
          hipErrorInvalidMemcpyDirection);
}

/// These end the call where hipMemcpy, hipMemcpy3D or hipDrvMemcpy3D would refuse it.
Command command_of_copy(void* dst, const void* src, size_t size, hipMemcpyKind kind);
Command command_of_3d_copy(const hipMemcpy3DParms* parameters);
Command command_of_3d_copy(const HIP_MEMCPY3D* parameters);

struct CopySide {
  hipMemoryType type;
  const void* pointer;  // or the array
  hipPos origin{};      // x is in bytes
  size_t pitch_bytes = 0;
  size_t rows_per_slice = 0;
};

struct PitchedCopy {
  CopySide to;
  CopySide from;
  hipExtent extent;  // its width is in bytes
};

hipError_t run_copy(const PitchedCopy& copy, hipStream_t handle, HostWaits waits);

/// Of the destination if `only_this_side_on_host` is hipMemcpyDeviceToHost, and else of the source.
hipMemoryType type_by_kind(hipMemcpyKind kind, hipMemcpyKind only_this_side_on_host);

}  // namespace understudy::mocks::hip
