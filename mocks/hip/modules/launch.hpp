#pragma once

// The checks that every way of launching a kernel shares.

#include <array>
#include <cstdint>

#include "mocks/hip/modules/module.hpp"

namespace understudy::mocks::hip {

using Extent = std::array<std::uint64_t, 3>;

struct Launch {
  Extent grid_threads;
  Extent block_threads;
  std::size_t shared_bytes = 0;
  void** parameters = nullptr;  // a pointer to each argument
  void** extra = nullptr;       // or else one buffer that holds them all
  hipEvent_t start = nullptr;
  hipEvent_t stop = nullptr;
  bool is_cooperative = false;
};

/// Ends the call unless ROCm would accept the launch.
hipError_t launch(const Function& function, machine::Stream& stream, const Launch& request);

}  // namespace understudy::mocks::hip
