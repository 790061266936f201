#include "adapters/ur-hip/commands/launch.hpp"

#include <algorithm>
#include <deque>

#include "adapters/ur-hip/common/hip_platforms.hpp"

namespace understudy::adapters::ur_hip {
namespace {

/// Four wavefronts on most AMD devices: enough to hide latency, and within any kernel's registers.
constexpr std::size_t preferred_group_items = 256;

Extent extent(const size_t* values, uint32_t dimensions, std::size_t padding) {
  require(dimensions >= 1 && dimensions <= 3, UR_RESULT_ERROR_INVALID_WORK_DIMENSION,
          "a launch has one to three dimensions");
  Extent result = {padding, padding, padding};
  if (values != nullptr) std::copy_n(values, dimensions, result.begin());
  return result;
}

std::size_t max_group_size(const Kernel& kernel, const Function& function, std::size_t axis) {
  const std::size_t by_device = function.device->properties().maxThreadsDim[axis];
  const std::size_t by_kernel = kernel.limits().max[axis];
  return by_kernel == 0 ? by_device : std::min(by_device, by_kernel);
}

/// HIP launches whole groups only, so each size must divide the global one.
Extent choose_group(const Kernel& kernel, const Function& function, const Extent& global) {
  if (kernel.limits().required != Extent{}) return kernel.limits().required;
  Extent group{};
  std::size_t budget = std::min(function.max_group_items, preferred_group_items);
  for (std::size_t axis = 0; axis < group.size(); ++axis) {
    group[axis] = std::min(budget, max_group_size(kernel, function, axis));
    while (global[axis] % group[axis] != 0) --group[axis];
    budget /= group[axis];
  }
  return group;
}

Extent group_of(const Kernel& kernel, const Function& function, const Extent& global,
                const NdRange& range) {
  return range.local == nullptr ? choose_group(kernel, function, global)
                                : extent(range.local, range.dimensions, 1);
}

/// The number of groups along each axis.
Extent checked_grid(const Kernel& kernel, const Function& function, const Extent& global,
                    const Extent& group) {
  const auto require_of_group = [](bool condition, const char* why) {
    require(condition, UR_RESULT_ERROR_INVALID_WORK_GROUP_SIZE, why);
  };
  require_of_group(kernel.limits().required == Extent{} || kernel.limits().required == group,
                   "the kernel requires another work-group size");
  Extent grid{};
  for (std::size_t axis = 0; axis < grid.size(); ++axis) {
    require_of_group(group[axis] != 0 && group[axis] <= max_group_size(kernel, function, axis),
                     "a work-group size is zero, or too large");
    require_of_group(global[axis] % group[axis] == 0,
                     "the work-group size does not divide the global size");
    grid[axis] = global[axis] / group[axis];
    require(std::cmp_less_equal(grid[axis], function.device->properties().maxGridSize[axis]) &&
                global[axis] <= hip_platform::max_work_items_per_dimension,
            UR_RESULT_ERROR_INVALID_VALUE, "the global size is more than the device can launch");
  }
  require_of_group(group[0] * group[1] * group[2] <= function.max_group_items,
                   "the work group has more items than the kernel allows");
  return grid;
}

/// Turns a kernel's arguments into HIP's array of pointers to them.
class Parameters {
 public:
  Parameters(Command& command, const Arguments& arguments)
      : device_(command.device()), arguments_(arguments), locals_(arguments.local_layout()) {
    arguments.check_complete();
    for (const auto& [index, argument] : arguments.by_index()) {
      const auto* range = std::get_if<Arguments::BufferRange>(&argument);
      if (range == nullptr) continue;
      const auto& storage = storages_[index] = range->storage.lock();
      require(storage != nullptr, UR_RESULT_ERROR_INVALID_MEM_OBJECT,
              "a buffer argument has been released");
      command.uses(*storage, range->access);
    }
  }

  [[nodiscard]] std::size_t local_bytes() const { return locals_.size_bytes; }

  /// Buffers have an address only once the command's work runs.
  std::vector<void*> pointers() {
    std::vector<void*> result;
    for (const auto& [index, argument] : arguments_.by_index()) {
      if (const auto* value = std::get_if<Arguments::Value>(&argument)) {
        result.push_back(const_cast<std::byte*>(value->data()));
      } else if (const auto* range = std::get_if<Arguments::BufferRange>(&argument)) {
        addresses_.push_back(storages_.at(index)->address_on(device_) + range->origin);
        result.push_back(&addresses_.back());
      } else {
        result.push_back(&locals_.offsets.at(index));
      }
    }
    return result;
  }

 private:
  const Device& device_;
  const Arguments& arguments_;
  Arguments::LocalLayout locals_;
  std::map<std::size_t, std::shared_ptr<Storage>> storages_;
  std::deque<void*> addresses_;
};

std::array<std::uint32_t, 3> checked_offset(const NdRange& range) {
  const Extent offset = extent(range.offset, range.dimensions, 0);
  require(std::ranges::max(offset) <= UINT32_MAX, UR_RESULT_ERROR_INVALID_VALUE,
          "a kernel takes its global offset in 32 bits");
  std::array<std::uint32_t, 3> narrow{};
  std::ranges::copy(offset, narrow.begin());
  return narrow;
}

}  // namespace

void check_work_items(const Kernel& kernel, const Device& device, const NdRange& range) {
  const Function& function = kernel.function_on(device);
  const Extent global = extent(range.global, range.dimensions, 1);
  if (std::ranges::min(global) == 0) return;
  checked_grid(kernel, function, global, group_of(kernel, function, global, range));
  checked_offset(range);
}

void launch(ur_queue_handle_t queue, const Kernel& kernel, const Arguments& arguments,
            const NdRange& range, const Events& events) {
  Command command(queue, UR_COMMAND_KERNEL_LAUNCH, events);
  require(&kernel.program().context() == &command.context(), UR_RESULT_ERROR_INVALID_CONTEXT,
          "the kernel belongs to another context than the queue");
  const Function& function = kernel.function_on(command.device());
  const Extent global = extent(range.global, range.dimensions, 1);
  if (std::ranges::min(global) == 0) return command.submit();

  const Extent group = group_of(kernel, function, global, range);
  const Extent grid = checked_grid(kernel, function, global, group);
  std::array<std::uint32_t, 3> offset = checked_offset(range);
  const bool passes_offset = function.with_offset != nullptr && std::ranges::max(offset) != 0;

  Parameters parameters(command, arguments);
  require(function.static_local_bytes + parameters.local_bytes() <=
              command.device().properties().sharedMemPerBlock,
          UR_RESULT_ERROR_OUT_OF_RESOURCES, "the kernel needs more local memory than there is");

  kernel.program().note_use();
  command.submit([&](const Stream& stream) {
    std::vector<void*> pointers = parameters.pointers();
    if (passes_offset) pointers.push_back(offset.data());
    CHECK_HIP(hipModuleLaunchKernel(
        passes_offset ? function.with_offset : function.plain, grid[0], grid[1], grid[2], group[0],
        group[1], group[2], parameters.local_bytes(), stream.native(), pointers.data(), nullptr));
  });
}

extern "C" ur_result_t urKernelGetSuggestedLocalWorkSize(ur_kernel_handle_t handle,
                                                         ur_queue_handle_t queue,
                                                         uint32_t dimensions, const size_t*,
                                                         const size_t* global, size_t* local) {
  return guarded([&] {
    const Kernel& kernel = Kernel::of(handle);
    const Extent group = choose_group(kernel, kernel.function_on(Queue::of(queue).device()),
                                      extent(global, dimensions, 1));
    std::copy_n(group.begin(), dimensions, local);
  });
}

}  // namespace understudy::adapters::ur_hip
