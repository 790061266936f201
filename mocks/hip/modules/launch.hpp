#pragma once

// The checks that every way of launching a kernel shares.

#include <array>
#include <cstdint>

#include "mocks/hip/modules/kernel_work.hpp"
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

Launch in_blocks(dim3 grid, dim3 block, std::size_t shared_bytes, void** parameters);

/// Ends the call unless ROCm would accept the launch on that device.
AcceptedLaunch accepted_launch(const Function& function, int ordinal, const Launch& request);
machine::Work work_of(const Function& function, AcceptedLaunch accepted);

/// Both of the above, with the work put on the stream.
hipError_t launch(const Function& function, machine::Stream& stream, const Launch& request);

}  // namespace understudy::mocks::hip
