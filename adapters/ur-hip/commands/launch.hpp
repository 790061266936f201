#pragma once

#include "adapters/ur-hip/commands/command.hpp"
#include "adapters/ur-hip/program/kernel.hpp"

namespace understudy::adapters::ur_hip {

/// The work items of a launch, as the application gives them. All but `global` may be null.
struct NdRange {
  uint32_t dimensions;
  const size_t* offset;
  const size_t* global;
  const size_t* local;
};

/// Throws where launch() would, for the range alone.
void check_work_items(const Kernel& kernel, const Device& device, const NdRange& range);

/// A kernel launch, whose entry point depends on the UR release.
void launch(ur_queue_handle_t queue, const Kernel& kernel, const Arguments& arguments,
            const NdRange& range, const Events& events);

}  // namespace understudy::adapters::ur_hip
