#pragma once

// What plain and pitched copies have in common.

#include "mocks/hip/memory/pointers.hpp"
#include "mocks/hip/releases.hpp"
#include "mocks/machine/memory/transfers.hpp"

namespace understudy::mocks::hip {

using machine::HostWaits;

/// hipMemcpyDeviceToDeviceNoCU, which older headers lack.
inline constexpr unsigned copy_without_compute_units = 1024;

inline void require_known_kind(hipMemcpyKind kind) {
  const auto value = static_cast<unsigned>(kind);
  const bool known = value <= hipMemcpyDefault || value == copy_without_compute_units;
  require(known || !releases::copy_checks_kind.in(rocm()), hipErrorInvalidMemcpyDirection);
}

/// Two pageable sides are taken only where the program does not claim that one is a device's.
inline void require_honest_kind(const machine::Access& to, const machine::Access& from,
                                hipMemcpyKind kind) {
  require(to.allocation || from.allocation || kind == hipMemcpyHostToHost ||
          kind == hipMemcpyDefault || the_machine().device(0).reaches_pageable_memory);
}

/// Ends the call where hipMemcpy3D would refuse it.
machine::Work work_of_3d_copy(const hipMemcpy3DParms& parameters);

}  // namespace understudy::mocks::hip
