#include "adapters/ur-hip/command_buffer/recorded_launch.hpp"

#include <algorithm>

namespace understudy::adapters::ur_hip {
namespace {

std::vector<size_t> copy_of(const size_t* values, uint32_t dimensions) {
  require(dimensions >= 1 && dimensions <= 3, UR_RESULT_ERROR_INVALID_WORK_DIMENSION,
          "a launch has one to three dimensions");
  return {values, values == nullptr ? nullptr : values + dimensions};
}

const size_t* or_null(const std::vector<size_t>& values) {
  return values.empty() ? nullptr : values.data();
}

}  // namespace

RecordedLaunch::RecordedLaunch(Kernel& kernel, Arguments arguments, const NdRange& range,
                               std::span<const ur_kernel_handle_t> alternatives)
    : kernel_(&kernel),
      arguments_(std::move(arguments)),
      offset_(copy_of(range.offset, range.dimensions)),
      global_(copy_of(range.global, range.dimensions)),
      local_(copy_of(range.local, range.dimensions)) {
  require(std::ranges::count(alternatives, kernel.handle()) == 0, UR_RESULT_ERROR_INVALID_VALUE,
          "the kernel is among its own alternatives");
  allowed_kernels_.emplace_back(kernel);
  for (ur_kernel_handle_t other : alternatives) allowed_kernels_.emplace_back(Kernel::of(other));
}

NdRange RecordedLaunch::range() const {
  return {static_cast<uint32_t>(global_.size()), or_null(offset_), global_.data(), or_null(local_)};
}

void RecordedLaunch::check_for(const Queue& queue) const {
  require(&kernel_->program().context() == &queue.context(), UR_RESULT_ERROR_INVALID_KERNEL,
          "the kernel belongs to another context than the command buffer");
  check_work_items(*kernel_, queue.device(), range());
}

void RecordedLaunch::enqueue(ur_queue_handle_t queue) const {
  launch(queue, *kernel_, arguments_, range(), {});
}

void RecordedLaunch::apply(const LaunchUpdate& update) {
  if (update.hNewKernel != nullptr) change_kernel(Kernel::of(update.hNewKernel));
  change_range({update.newWorkDim, update.pNewGlobalWorkOffset, update.pNewGlobalWorkSize,
                update.pNewLocalWorkSize});
  for (const auto& each : std::span(update.pNewMemObjArgList, update.numNewMemObjArgs)) {
    arguments_.set_buffer(each.argIndex, each.hNewMemObjArg,
                          each.pProperties == nullptr ? 0 : each.pProperties->memoryAccess);
  }
  // This one is given by its address, unlike a pointer that is set on a kernel.
  for (const auto& each : std::span(update.pNewPointerArgList, update.numNewPointerArgs)) {
    const auto* pointer = static_cast<const void* const*>(each.pNewPointerArg);
    arguments_.set_pointer(each.argIndex, pointer == nullptr ? nullptr : *pointer);
  }
  for (const auto& each : std::span(update.pNewValueArgList, update.numNewValueArgs)) {
    if (each.pNewValueArg == nullptr) {
      arguments_.set_local(each.argIndex, each.argSize);
    } else {
      arguments_.set_value(each.argIndex, each.pNewValueArg, each.argSize);
    }
  }
}

void RecordedLaunch::change_kernel(const Kernel& kernel) {
  const auto is_it = [&](const Ref<Kernel>& allowed) { return &*allowed == &kernel; };
  require(std::ranges::any_of(allowed_kernels_, is_it), UR_RESULT_ERROR_INVALID_VALUE,
          "the kernel was not named as an alternative");
  if (std::exchange(kernel_, &kernel) != &kernel) {
    arguments_ = Arguments(kernel.arguments().signature());
  }
}

void RecordedLaunch::change_range(const NdRange& range) {
  const std::vector<size_t> local = copy_of(range.local, range.dimensions);
  require(
      range.dimensions == global_.size() || (range.offset != nullptr && range.global != nullptr),
      UR_RESULT_ERROR_INVALID_VALUE, "new dimensions need a new offset and global size");
  if (range.offset != nullptr) offset_ = copy_of(range.offset, range.dimensions);
  if (range.global != nullptr) global_ = copy_of(range.global, range.dimensions);
  if (range.global != nullptr || range.local != nullptr) local_ = local;
}

}  // namespace understudy::adapters::ur_hip
