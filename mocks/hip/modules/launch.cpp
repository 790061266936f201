// The order of the checks is that of clr 6.3, in hip_module.cpp.

#include "mocks/hip/modules/launch.hpp"

#include <algorithm>
#include <limits>

#include "mocks/hip/devices/device_state.hpp"
#include "mocks/hip/modules/occupancy.hpp"
#include "mocks/hip/releases.hpp"
#include "mocks/machine/streams/event.hpp"
#include "mocks/machine/streams/stream.hpp"

namespace understudy::mocks::hip {
namespace {

using code_object::Kernel;
using machine_file::DeviceSpec;

// In floating point, which cannot wrap around to a legal size.
double volume(const Extent& extent) { return 1.0 * extent[0] * extent[1] * extent[2]; }

hipError_t configuration_or_value(const releases::Behaviour& is_configuration) {
  return is_configuration.in(rocm()) ? hipErrorInvalidConfiguration : hipErrorInvalidValue;
}

void check_against_device(const Launch& request, const DeviceSpec& device) {
  require(request.parameters == nullptr || request.extra == nullptr);
  require(volume(request.grid_threads) != 0 && volume(request.block_threads) != 0,
          configuration_or_value(releases::zero_dimension_is_invalid_configuration));
  require(request.shared_bytes <= device.shared_memory_bytes);
  require(volume(request.block_threads) <= largest_block_threads(device),
          configuration_or_value(releases::large_block_is_invalid_configuration));
}

void check_against_kernel(const Launch& request, const Kernel& kernel, const DeviceSpec& device) {
  const auto block_threads = static_cast<int>(volume(request.block_threads));
  require(static_cast<std::uint32_t>(block_threads) <= kernel.max_block_threads,
          hipErrorLaunchFailure);
  if (request.is_cooperative) {
    const Occupancy room = occupancy_of(kernel, device, block_threads, request.shared_bytes);
    require(volume(request.grid_threads) / block_threads <= room.best_grid_blocks,
            hipErrorCooperativeLaunchTooLarge);
  }
}

const std::byte* argument_buffer(void** extra) {
  require(extra[0] == HIP_LAUNCH_PARAM_BUFFER_POINTER && extra[2] == HIP_LAUNCH_PARAM_BUFFER_SIZE &&
          extra[4] == HIP_LAUNCH_PARAM_END);
  return static_cast<const std::byte*>(extra[1]);
}

// Only the kernel's metadata says how many there are; the caller's sizes are not read.
std::vector<std::vector<std::byte>> copy_arguments(const Launch& request, const Kernel& kernel) {
  const std::byte* const buffer =
      request.extra != nullptr ? argument_buffer(request.extra) : nullptr;
  require(kernel.arguments.empty() || request.parameters != nullptr || buffer != nullptr);
  std::vector<std::vector<std::byte>> values;
  values.reserve(kernel.arguments.size());
  for (const code_object::Argument& argument : kernel.arguments) {
    const auto* const first =
        buffer != nullptr ? buffer + argument.offset_bytes
                          : static_cast<const std::byte*>(request.parameters[values.size()]);
    require(first != nullptr);
    values.emplace_back(first, first + argument.size_bytes);
  }
  return values;
}

AcceptedLaunch accept(const Function& function, const Launch& request) {
  AcceptedLaunch accepted{.kernel_name = function.kernel.name,
                          .device = function.device,
                          .shared_bytes = request.shared_bytes};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::uint64_t grid = request.grid_threads[axis];
    const std::uint64_t block = std::min(request.block_threads[axis], grid);
    require(grid % block == 0 || !function.kernel.needs_whole_blocks);
    accepted.block_threads[axis] = static_cast<std::uint32_t>(block);
    accepted.grid_blocks[axis] = static_cast<std::uint32_t>((grid + block - 1) / block);
  }
  accepted.arguments = copy_arguments(request, function.kernel);
  return accepted;
}

const KernelBody* body_of(const Function& function) {
  for (const std::string& name : function.body_names) {
    if (const KernelBody* body = simulation().kernel_body(name)) return body;
  }
  return nullptr;
}

/// Null for none. Unlike hipEventRecord, a launch does not ask whose device it is.
std::shared_ptr<machine::Event> timing_event(hipEvent_t handle) {
  if (handle == nullptr) return nullptr;
  return object_of<machine::Event>(handle, hipErrorInvalidValue).shared_from_this();
}

}  // namespace

Launch in_blocks(dim3 grid, dim3 block, std::size_t shared_bytes, void** parameters) {
  const Extent threads{std::uint64_t{grid.x} * block.x, std::uint64_t{grid.y} * block.y,
                       std::uint64_t{grid.z} * block.z};
  require(std::ranges::max(threads) <= std::numeric_limits<std::uint32_t>::max(),
          hipErrorInvalidConfiguration);
  return {threads, {block.x, block.y, block.z}, shared_bytes, parameters};
}

AcceptedLaunch accepted_launch(const Function& function, int ordinal, const Launch& request) {
  const DeviceSpec& device = the_machine().device(ordinal).spec;
  check_against_device(request, device);
  require_loaded_on(function, ordinal, "refuses the launch");
  check_against_kernel(request, function.kernel, device);
  return accept(function, request);
}

machine::Work work_of(const Function& function, AcceptedLaunch accepted) {
  return kernel_work(the_machine(), std::move(accepted), body_of(function));
}

hipError_t launch(const Function& function, machine::Stream& stream, const Launch& request) {
  const auto start = timing_event(request.start);
  const auto stop = timing_event(request.stop);
  machine::Work work = work_of(function, accepted_launch(function, stream.device, request));

  // Each step may let go of the lock, and another thread destroy the stream.
  const auto keep = stream.shared_from_this();
  if (start) start->record(the_machine().scheduler(), stream);
  the_machine().enqueue(stream, std::move(work));
  if (stop) stop->record(the_machine().scheduler(), stream);
  return hipSuccess;
}

}  // namespace understudy::mocks::hip
