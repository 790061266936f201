#include <understudy/conformance.hpp>

#ifdef UNDERSTUDY_UR_HAS_urEnqueueUSMDeviceAllocExp

namespace understudy::conformance::ur {
namespace {

constexpr std::size_t allocated_bytes = 4096;

/// A bench with a pool of its own on its device.
struct DevicePool {
  explicit DevicePool(const Bench& owner) : bench(owner) {
    demand(feature(bench.device, UR_DEVICE_INFO_ASYNC_USM_ALLOCATIONS_SUPPORT_EXP));
    ur_usm_pool_desc_t descriptor{UR_STRUCTURE_TYPE_USM_POOL_DESC, nullptr, 0};
    MUST(urUSMPoolCreateExp(bench.context, bench.device, &descriptor, &handle));
  }
  DevicePool(const DevicePool&) = delete;
  DevicePool& operator=(const DevicePool&) = delete;
  ~DevicePool() { SHOULD(urUSMPoolDestroyExp(bench.context, bench.device, handle)); }

  [[nodiscard]] std::size_t bytes(ur_usm_pool_info_t query) const {
    std::size_t value = 0;
    const ur_result_t result = urUSMPoolGetInfoExp(handle, query, &value, nullptr);
    if (result == UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION) skip_case("needs a pool's statistics");
    must_succeed(result, "urUSMPoolGetInfoExp");
    return value;
  }

  const Bench& bench;
  ur_usm_pool_handle_t handle = nullptr;
};

/// It is freed on its queue at the end of the scope at the latest.
struct QueuedMemory {
  QueuedMemory(const Bench& owner, ur_usm_pool_handle_t from, const WaitList& waits = {})
      : bench(owner), pool(from) {
    demand(feature(bench.device, UR_DEVICE_INFO_ASYNC_USM_ALLOCATIONS_SUPPORT_EXP));
    MUST(urEnqueueUSMDeviceAllocExp(bench.queue, pool, allocated_bytes, nullptr, waits.size(),
                                    waits.data(), &data, ready.out()));
  }
  QueuedMemory(const QueuedMemory&) = delete;
  QueuedMemory& operator=(const QueuedMemory&) = delete;
  ~QueuedMemory() {
    if (data != nullptr) SHOULD(urEnqueueUSMFreeExp(bench.queue, pool, data, 0, nullptr, nullptr));
    SHOULD(urQueueFinish(bench.queue));
  }

  Event free(const WaitList& waits) {
    Event done;
    MUST(urEnqueueUSMFreeExp(bench.queue, pool, std::exchange(data, nullptr), waits.size(),
                             waits.data(), done.out()));
    return done;
  }

  const Bench& bench;
  ur_usm_pool_handle_t pool;
  void* data = nullptr;
  Event ready;
};

TEST_IN_EACH_SETTING(queued_allocation, IsOnItsQueuesDevice) {
  checks("urEnqueueUSMDeviceAllocExp: device memory of the queue's device, from the given pool");
  setting.distract();
  const DevicePool pool(setting);
  for (ur_usm_pool_handle_t source : {pool.handle, ur_usm_pool_handle_t{}}) {
    setting.distract();
    const QueuedMemory memory(setting, source);
    write(setting.queue, memory.data, noise(allocated_bytes, 1));
    setting.expect_placed(memory.data, MemoryKind::device);
    expect_bytes(read(setting.queue, memory.data, allocated_bytes), noise(allocated_bytes, 1));
    setting.distract();
  }
}

TEST(queued_allocation, EachEndWaitsForItsList) {
  checks("urEnqueueUSMFreeExp, urEnqueueUSMDeviceAllocExp: commands, with a list and an event");
  const Bench bench;
  const Queue other = bench.another_queue();
  const Memory host = bench.memory(MemoryKind::host, Bytes(allocated_bytes));
  const Event filled = start_fill(other, host, 1);
  QueuedMemory memory(bench, nullptr, {filled});
  wait_for(memory.ready);
  expect_bytes(host.seen_by_host(), Bytes(allocated_bytes, 1));
  write(other, memory.data, noise(allocated_bytes, 1));
  Event copied;
  MUST(urEnqueueUSMMemcpy(other, false, host.at(), memory.data, allocated_bytes, 0, nullptr,
                          copied.out()));
  flush(other);
  const Event freed = memory.free({copied});
  wait_for(freed);
  expect_bytes(host.seen_by_host(), noise(allocated_bytes, 1));
  EXPECT_EQ(info<ur_command_t>(memory.ready, UR_EVENT_INFO_COMMAND_TYPE),
            UR_COMMAND_ENQUEUE_USM_DEVICE_ALLOC_EXP);
  EXPECT_EQ(info<ur_command_t>(freed, UR_EVENT_INFO_COMMAND_TYPE), UR_COMMAND_ENQUEUE_USM_FREE_EXP);
}

TEST(queued_allocation, APoolCountsItsOwnBytes) {
  checks("urUSMPoolGetInfoExp: what is in use and reserved, now and at most");
  const Bench bench;
  const DevicePool pool(bench);
  const DevicePool other(bench);
  {
    const QueuedMemory memory(bench, pool.handle);
    bench.finish();
    EXPECT_GE(pool.bytes(UR_USM_POOL_INFO_USED_CURRENT_EXP), allocated_bytes);
    EXPECT_GE(pool.bytes(UR_USM_POOL_INFO_RESERVED_CURRENT_EXP), allocated_bytes);
    EXPECT_EQ(other.bytes(UR_USM_POOL_INFO_USED_CURRENT_EXP), 0U);
  }
  EXPECT_EQ(pool.bytes(UR_USM_POOL_INFO_USED_CURRENT_EXP), 0U);
  EXPECT_GE(pool.bytes(UR_USM_POOL_INFO_USED_HIGH_EXP), allocated_bytes);
  EXPECT_GE(pool.bytes(UR_USM_POOL_INFO_RESERVED_HIGH_EXP), allocated_bytes);
}

TEST(queued_allocation, APoolKeepsItsThresholdAndItsLiveBytes) {
  checks("urUSMPoolSetInfoExp, urUSMPoolTrimToExp: only what is not in use goes back");
  const Bench bench;
  const DevicePool pool(bench);
  std::size_t threshold = 1 << 20;
  constexpr auto query = UR_USM_POOL_INFO_RELEASE_THRESHOLD_EXP;
  MAY_DECLINE(urUSMPoolSetInfoExp(pool.handle, query, &threshold, sizeof threshold));
  EXPECT_EQ(pool.bytes(query), threshold);
  const QueuedMemory memory(bench, pool.handle);
  write(bench.queue, memory.data, noise(allocated_bytes, 1));
  MAY_DECLINE(urUSMPoolTrimToExp(bench.context, bench.device, pool.handle, 0));
  expect_bytes(read(bench.queue, memory.data, allocated_bytes), noise(allocated_bytes, 1));
}

TEST(queued_allocation, TheCurrentPoolIsOneDevicesOwn) {
  checks("urUSMPoolSetDevicePoolExp, urUSMPoolGetDevicePoolExp: the current pool of that device");
  const Bench bench(outer_devices(), last_device());
  const DevicePool pool(bench);
  const auto pool_from = [&](auto getter, Device device) {
    ur_usm_pool_handle_t found = nullptr;
    must_succeed(getter(bench.context, device, &found), "asking for a device's pool");
    return found;
  };
  ur_usm_pool_handle_t by_default = pool_from(urUSMPoolGetDefaultDevicePoolExp, bench.device);
  MAY_DECLINE(urUSMPoolSetDevicePoolExp(bench.context, bench.device, pool.handle));
  const AtEnd undo(
      [&] { SHOULD(urUSMPoolSetDevicePoolExp(bench.context, bench.device, by_default)); });
  EXPECT_EQ(pool_from(urUSMPoolGetDefaultDevicePoolExp, bench.device), by_default);
  for (Device device : outer_devices()) {
    EXPECT_EQ(pool_from(urUSMPoolGetDevicePoolExp, device) == pool.handle, device == bench.device);
  }
}

}  // namespace
}  // namespace understudy::conformance::ur

#endif
