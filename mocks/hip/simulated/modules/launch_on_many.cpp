// One launch on several devices.
// Evidence: clr 6.3, hip_module.cpp.

#include <set>
#include <span>

#include "mocks/hip/simulated/devices/device_state.hpp"
#include "mocks/hip/simulated/memory/pointers.hpp"
#include "mocks/hip/simulated/modules/fat_binary.hpp"
#include "mocks/hip/simulated/modules/launch.hpp"

namespace understudy::mocks::hip {
namespace {

struct DevicePart {
  std::shared_ptr<machine::Stream> stream;
  const Function* function;
  LaunchRequest request;
};

void require_launch_list(const void* list, std::int64_t count, unsigned flags) {
  require(list != nullptr && count > 0 && count <= the_machine().device_count());
  require(flags <=
          (hipCooperativeLaunchMultiDeviceNoPreSync | hipCooperativeLaunchMultiDeviceNoPostSync));
}

std::shared_ptr<machine::Stream> stream_of_part(hipStream_t handle) {
  require(handle != nullptr, hipErrorInvalidResourceHandle);
  return stream_of(handle, hipErrorInvalidValue).shared_from_this();
}

/// Where the grids meet at a barrier.
Address barrier_counters() {
  struct Counters {
    const Allocation* memory = hip::memory().allocate_zeroed(
        MemoryKind::pinned, 0, 2 * sizeof(std::uint32_t), Allocation::Owner::object);
  };
  const Allocation* counters = simulation().state<Counters>().memory;
  require(counters != nullptr, hipErrorOutOfMemory);
  return counters->base();
}

hipError_t wait_for_all(const std::vector<DevicePart>& parts) {
  Positions work;
  for (const DevicePart& each : parts) work.push_back(each.stream->latest);
  return wait_status(scheduler().wait(work));
}

hipError_t launch_on_many(std::vector<DevicePart> parts, unsigned flags, bool is_cooperative) {
  const auto work_items = [](const DevicePart& part) {
    const Extent& grid = part.request.grid_threads;
    return grid[0] * grid[1] * grid[2];
  };
  GridOfMany grid{.counters = barrier_counters(),
                  .count = static_cast<std::uint32_t>(parts.size())};
  std::set<int> devices;
  for (DevicePart& each : parts) {
    require(devices.insert(each.stream->device).second, hipErrorInvalidDevice);
    if (is_cooperative)
      require_feature(each.stream->device, "CooperativeMultiDeviceLaunch", hipErrorLaunchFailure);
    each.request.is_cooperative = is_cooperative;
    // So that no grid is left waiting for one that was refused.
    accepted_launch(*each.function, each.stream->device, each.request);
    grid.work_items_in_all += work_items(each);
  }
  hipError_t result =
      (flags & hipCooperativeLaunchMultiDeviceNoPreSync) == 0 ? wait_for_all(parts) : hipSuccess;
  for (DevicePart& each : parts) {
    each.request.of_many = std::make_shared<const GridOfMany>(grid);
    if (result == hipSuccess) result = launch(*each.function, *each.stream, each.request);
    ++grid.index;
    grid.work_items_before += work_items(each);
  }
  const bool waits =
      result == hipSuccess && (flags & hipCooperativeLaunchMultiDeviceNoPostSync) == 0;
  return waits ? wait_for_all(parts) : result;
}

hipError_t launch_on_many(const hipLaunchParams* list, int count, unsigned flags,
                          bool is_cooperative) {
  require_launch_list(list, count, flags);
  std::vector<DevicePart> parts;
  for (const hipLaunchParams& each : std::span(list, count)) {
    const auto stream = stream_of_part(each.stream);
    parts.push_back({stream, &registered_function(each.func, stream->device, Purpose::launch),
                     in_blocks(each.gridDim, each.blockDim, each.sharedMem, each.args)});
  }
  return launch_on_many(std::move(parts), flags, is_cooperative);
}

}  // namespace

hipError_t Runtime::hipLaunchCooperativeKernelMultiDevice(hipLaunchParams* list, int count,
                                                          unsigned flags) {
  return launch_on_many(list, count, flags, true);
}

hipError_t Runtime::hipExtLaunchMultiKernelMultiDevice(hipLaunchParams* list, int count,
                                                       unsigned flags) {
  return launch_on_many(list, count, flags, false);
}

hipError_t Runtime::hipModuleLaunchCooperativeKernelMultiDevice(hipFunctionLaunchParams* list,
                                                                unsigned count, unsigned flags) {
  require_launch_list(list, count, flags);
  std::vector<DevicePart> parts;
  for (const hipFunctionLaunchParams& each : std::span(list, count)) {
    parts.push_back({stream_of_part(each.hStream),
                     &object_of<Function>(each.function, hipErrorInvalidResourceHandle),
                     in_blocks({each.gridDimX, each.gridDimY, each.gridDimZ},
                               {each.blockDimX, each.blockDimY, each.blockDimZ},
                               each.sharedMemBytes, each.kernelParams)});
  }
  return launch_on_many(std::move(parts), flags, true);
}

}  // namespace understudy::mocks::hip
