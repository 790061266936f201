// The order of the checks is that of clr 6.4.3, in hip_module.cpp.

#include "mocks/hip/simulated/modules/launch.hpp"

#include <fmt/format.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <limits>

#include "mocks/hip/simulated/devices/device_state.hpp"
#include "mocks/hip/simulated/graphs/capture.hpp"
#include "mocks/hip/simulated/modules/occupancy.hpp"

namespace understudy::mocks::hip {
namespace {

using code_object::Kernel;
using machine_file::DeviceSpec;

// A note costs a write to a file. The first few go at once, so that a crash does not lose them.
constexpr std::uint64_t notes_batch = 1024;
std::atomic<std::uint64_t> skipped_in_all = 0;
std::atomic<std::uint64_t> skipped_unnoted = 0;
std::atomic<bool> is_exiting = false;

void note_skipped_kernels() {
  const std::uint64_t count = skipped_unnoted.exchange(0);
  if (count != 0) journal::note(journal::keys::kernels_skipped, std::to_string(count));
}

[[gnu::destructor]] void note_skipped_kernels_at_exit() {
  is_exiting = true;
  note_skipped_kernels();
}

/// For the result, which says how many launches were skipped.
void count_skipped_kernel() {
  if (skipped_in_all == 0) pthread_atfork(nullptr, nullptr, [] { skipped_unnoted = 0; });
  const bool batch_is_full = ++skipped_unnoted >= notes_batch;
  if (++skipped_in_all <= notes_batch || batch_is_full || is_exiting) note_skipped_kernels();
}

// In floating point, which cannot wrap around to a legal size.
double volume(const Extent& extent) { return 1.0 * extent[0] * extent[1] * extent[2]; }

hipError_t error_for_empty(const LaunchRequest& request) {
  const bool is_value =
      !releases::zero_dimension_is_invalid_configuration.in(rocm()) ||
      (volume(request.grid_threads) == 0 && releases::empty_grid_is_invalid_value.in(rocm()));
  return is_value ? hipErrorInvalidValue : request.if_empty;
}

/// The limits that a machine file states, beyond ROCm's own. No dimension is 0.
bool fits_stated_limits(const DeviceSpec& device, const LaunchRequest& request) {
  constexpr std::array blocks{"MaxBlockDimX", "MaxBlockDimY", "MaxBlockDimZ"};
  constexpr std::array grids{"MaxGridDimX", "MaxGridDimY", "MaxGridDimZ"};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::uint64_t block = request.block_threads[axis];
    if (!is_within(device, blocks[axis], block) ||
        !is_within(device, grids[axis], (request.grid_threads[axis] + block - 1) / block)) {
      return false;
    }
  }
  return true;
}

void require_current(const machine::Stream& stream) {
  const int current = this_thread().device;
  if (stream.device == current || !releases::launch_needs_the_current_device.in(rocm())) return;
  throw ApiError{
      reject(hipErrorInvalidResourceHandle, Rule::wrong_device,
             fmt::format("{} is on device {}, but device {} is current; ROCm 7 refuses the launch",
                         simulation().name_of(stream.handle), stream.device, current),
             stream.created)};
}

const std::byte* argument_buffer(void** extra) {
  require(extra[0] == HIP_LAUNCH_PARAM_BUFFER_POINTER && extra[2] == HIP_LAUNCH_PARAM_BUFFER_SIZE &&
          extra[4] == HIP_LAUNCH_PARAM_END);
  return static_cast<const std::byte*>(extra[1]);
}

// Only the kernel's metadata says how many there are; the caller's sizes are not read.
std::vector<std::vector<std::byte>> copy_arguments(const LaunchRequest& request,
                                                   const Kernel& kernel) {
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

/// Null for none. Unlike hipEventRecord, a launch does not ask whose device it is.
std::shared_ptr<machine::Event> timing_event(hipEvent_t handle) {
  if (handle == nullptr) return nullptr;
  return object_of<machine::Event>(handle, hipErrorInvalidValue).shared_from_this();
}

}  // namespace

LaunchRequest in_blocks(dim3 grid, dim3 block, std::size_t shared_bytes, void** parameters) {
  const Extent threads{std::uint64_t{grid.x} * block.x, std::uint64_t{grid.y} * block.y,
                       std::uint64_t{grid.z} * block.z};
  require(std::ranges::max(threads) <= std::numeric_limits<std::uint32_t>::max(),
          hipErrorInvalidConfiguration);
  return {threads, {block.x, block.y, block.z}, shared_bytes, parameters};
}

Launch accepted_launch(const Function& function, int ordinal, const LaunchRequest& request) {
  const DeviceSpec& device = the_machine().device(ordinal).spec;
  const Kernel& kernel = function.kernel;
  const double block_threads = volume(request.block_threads);
  require(request.parameters == nullptr || request.extra == nullptr);
  require(volume(request.grid_threads) != 0 && block_threads != 0, error_for_empty(request));
  require(request.shared_bytes <= device.shared_memory_bytes &&
          is_within(device, "MaxSharedMemoryPerBlock", request.shared_bytes + kernel.shared_bytes));
  require(block_threads <= largest_block_threads(device) && fits_stated_limits(device, request),
          releases::large_block_is_invalid_configuration.in(rocm()) ? request.if_too_large
                                                                    : hipErrorInvalidValue);
  require_usable(ordinal);
  require_loaded_on(function, ordinal, "refuses the launch");
  require(block_threads <= kernel.max_block_threads, hipErrorLaunchFailure);
  require(is_within(device, "MaxRegistersPerBlock",
                    static_cast<std::uint64_t>(block_threads) * kernel.vector_registers),
          hipErrorLaunchOutOfResources);
  const Occupancy room =
      occupancy_of(kernel, device, static_cast<int>(block_threads), request.shared_bytes);
  if (request.is_cooperative) {
    require_feature(ordinal, "CooperativeLaunch", hipErrorLaunchFailure);
    require(volume(request.grid_threads) / block_threads <= room.best_grid_blocks,
            hipErrorCooperativeLaunchTooLarge);
  }

  Launch accepted{.function = request.host_function != nullptr ? request.host_function
                                                               : pointer_to(function.handle),
                  .kernel_name = kernel.name,
                  .shared_bytes = request.shared_bytes,
                  .is_cooperative = request.is_cooperative,
                  .of_many = request.of_many};
  accepted.resident_blocks =
      std::max({1, room.best_grid_blocks, room.blocks_per_multiprocessor * device.multiprocessors});
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::uint64_t grid = request.grid_threads[axis];
    const std::uint64_t block = std::min(request.block_threads[axis], grid);
    require(grid % block == 0 || !kernel.needs_whole_blocks ||
            !releases::launch_checks_whole_blocks.in(rocm()));
    accepted.block_threads[axis] = static_cast<std::uint32_t>(block);
    accepted.grid_threads[axis] = static_cast<std::uint32_t>(grid);
  }
  accepted.arguments = copy_arguments(request, kernel);
  return accepted;
}

Command command_of(const Function& function, Launch accepted) {
  for (const std::string& name : function.body_names) {
    if (!accepted.body) accepted.body = simulation().kernel_body(name);
  }
  if (accepted.body) return {std::move(accepted)};
  if (!simulation().checks().runs_kernels) {
    count_skipped_kernel();
    return {std::move(accepted)};
  }
  if (!function.code) {
    const std::string obstacle = machine::obstacle_to_running(function.module->code.target);
    if (!obstacle.empty())
      throw ApiError{unmodelled(obstacle + "; `--kernels skip` goes on without it")};
    const std::string& name = function.body_names[function.body_names.size() / 2];
    function.code = std::make_shared<const KernelCode>(
        KernelCode{function.module->loaded(), function.kernel, name});
  }
  accepted.code = function.code;
  return {std::move(accepted)};
}

hipError_t launch(const Function& function, machine::Stream& stream, const LaunchRequest& request) {
  if (!request.of_many) require_current(stream);
  const auto start = timing_event(request.start);
  const auto stop = timing_event(request.stop);
  Launch accepted = accepted_launch(function, stream.device, request);
  if (stream.is_capturing) {
    if (start) (void)capture(stream, work_of(hipGraphNodeTypeEventRecord, request.start));
    const hipError_t result = capture(stream, Command{std::move(accepted)});
    if (stop) (void)capture(stream, work_of(hipGraphNodeTypeEventRecord, request.stop));
    return result;
  }
  Command command = command_of(function, std::move(accepted));

  // Each step may let go of the lock, and another thread destroy the stream.
  const auto keep = stream.shared_from_this();
  if (start) start->record(scheduler(), stream);
  const hipError_t result = submit(stream, std::move(command));
  if (stop) stop->record(scheduler(), stream);
  return result;
}

}  // namespace understudy::mocks::hip
