#pragma once

// The checks that every way of launching a kernel shares.

#include <array>
#include <cstdint>

#include "mocks/hip/simulated/modules/module.hpp"

namespace understudy::mocks::hip {

using Extent = std::array<std::uint64_t, 3>;

struct LaunchRequest {
  Extent grid_threads;
  Extent block_threads;
  std::size_t shared_bytes = 0;
  void** parameters = nullptr;  // a pointer to each argument
  void** extra = nullptr;       // or else one buffer that holds them all
  hipEvent_t start = nullptr;
  hipEvent_t stop = nullptr;
  bool is_cooperative = false;
  // For a grid or a block that the device does not take. From ROCm 7, it depends on the call.
  hipError_t if_empty = hipErrorInvalidConfiguration;
  hipError_t if_too_large = hipErrorInvalidConfiguration;
  const void* host_function = nullptr;  // where the program named the kernel so
  std::shared_ptr<const GridOfMany> of_many;
};

LaunchRequest in_blocks(dim3 grid, dim3 block, std::size_t shared_bytes, void** parameters);

/// Ends the call unless ROCm would accept the launch on that device.
Launch accepted_launch(const Function& function, int ordinal, const LaunchRequest& request);
/// With the host body that a test has given it by now. With none it has its code, or is skipped.
Command command_of(const Function& function, Launch accepted);

/// Both of the above, with the command put on the stream.
hipError_t launch(const Function& function, machine::Stream& stream, const LaunchRequest& request);

}  // namespace understudy::mocks::hip
