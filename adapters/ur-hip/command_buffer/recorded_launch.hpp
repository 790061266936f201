#pragma once

#include <span>
#include <vector>

#include "adapters/ur-hip/commands/launch.hpp"

namespace understudy::adapters::ur_hip {

using LaunchUpdate = ur_exp_command_buffer_update_kernel_launch_desc_t;

/// A launch in a command buffer. It has arguments of its own, whatever becomes of the kernel's.
class RecordedLaunch {
 public:
  RecordedLaunch(Kernel& kernel, Arguments arguments, const NdRange& range,
                 std::span<const ur_kernel_handle_t> alternatives);

  /// Throws where a launch on the queue would be refused for its kernel or its range.
  void check_for(const Queue& queue) const;
  void enqueue(ur_queue_handle_t queue) const;
  void apply(const LaunchUpdate& update);

 private:
  /// Another kernel starts with no argument set.
  void change_kernel(const Kernel& kernel);
  /// What is null stays as it is, except that a new global size drops the local one.
  void change_range(const NdRange& range);
  [[nodiscard]] NdRange range() const;

  std::vector<Ref<Kernel>> allowed_kernels_;
  const Kernel* kernel_;
  Arguments arguments_;
  std::vector<size_t> offset_;  ///< Empty for zeros.
  std::vector<size_t> global_;
  std::vector<size_t> local_;  ///< Empty where the adapter chooses.
};

}  // namespace understudy::adapters::ur_hip
