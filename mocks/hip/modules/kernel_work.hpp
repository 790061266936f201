#pragma once

// A launch that was accepted, as work for a stream.

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <understudy/kernel.hpp>
#include <vector>

#include "mocks/machine/machine.hpp"

namespace understudy::mocks::hip {

struct AcceptedLaunch {
  std::string kernel_name;
  int device = 0;
  std::array<std::uint32_t, 3> grid_blocks{};
  std::array<std::uint32_t, 3> block_threads{};
  std::size_t shared_bytes = 0;
  std::vector<std::vector<std::byte>> arguments;
};

/// With no body, the kernel only takes its turn, and is counted as skipped.
machine::Work kernel_work(machine::Machine& machine, AcceptedLaunch launch, const KernelBody* body);

}  // namespace understudy::mocks::hip
