#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "adapters/ur-hip/program/arguments.hpp"
#include "adapters/ur-hip/program/program.hpp"

namespace understudy::adapters::ur_hip {

/// A kernel as it is loaded on one device.
struct Function {
  const Device* device;
  hipFunction_t plain;
  /// The SYCL compiler's twin of a kernel that reads the global offset, which it takes as a last
  /// argument. Null for every other kernel.
  hipFunction_t with_offset;
  std::size_t max_group_items;
  std::size_t static_local_bytes;

  [[nodiscard]] std::size_t attribute(hipFunction_attribute name) const;
};

class Kernel : public Counted<Kernel, ur_kernel_handle_t_> {
 public:
  Kernel(Program& program, std::string name);

  [[nodiscard]] Program& program() const { return *program_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const WorkGroupLimits& limits() const { return limits_; }
  [[nodiscard]] const std::vector<Function>& functions() const { return functions_; }

  /// Throws unless the program has been built for the device.
  [[nodiscard]] const Function& function_on(const Device& device) const;

  /// A copy, which later changes leave alone.
  [[nodiscard]] Arguments arguments() const;

  template <class Change>
  void change_arguments(Change&& change) {
    const std::scoped_lock lock(mutex_);
    change(arguments_);
  }

 private:
  [[nodiscard]] Function look_up(const Device& device) const;

  Ref<Program> program_;
  std::string name_;
  WorkGroupLimits limits_;
  std::vector<Function> functions_;

  mutable std::mutex mutex_;
  Arguments arguments_;
};

}  // namespace understudy::adapters::ur_hip
