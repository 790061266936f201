#include <understudy/conformance.hpp>

namespace understudy::conformance::ur {
namespace {

constexpr unsigned thread_count = 4;
constexpr unsigned rounds = 10;
constexpr std::size_t thread_bytes = 128;

Device device_of_thread(unsigned index) { return index % 2 == 0 ? last_device() : first_device(); }

TEST(threads, ShareAContextAcrossDevices) {
  checks("Thread safety: a context may be used from simultaneous threads");
  const Context context = make_context(outer_devices());
  on_threads(thread_count, [&](unsigned index) {
    Device device = device_of_thread(index);
    for (unsigned round = 0; round < rounds; ++round) {
      const Queue queue = make_queue(context, device);
      const Memory memory(context, device, {MemoryKind::device, thread_bytes});
      const auto value = static_cast<std::uint8_t>(index * rounds + round);
      wait_for(start_fill(queue, memory, value));
      expect_bytes(read(queue, memory.at(), thread_bytes), Bytes(thread_bytes, value));
      EXPECT_EQ(info<Device>(allocation_info(context, memory.at()), UR_USM_ALLOC_INFO_DEVICE),
                device);
    }
  });
}

TEST_EACH_QUEUE_ORDER(threads, ShareAQueue) {
  checks("Thread safety: a queue may be used from simultaneous threads");
  suspect({"urEnqueueUSMMemcpy", "urEnqueueUSMFill"});
  const Bench bench;
  const Queue queue = bench.another_queue(order);
  on_threads(thread_count, [&](unsigned index) {
    const Memory memory = bench.memory(MemoryKind::device, thread_bytes);
    const Memory result = bench.memory(MemoryKind::host, thread_bytes);
    for (unsigned round = 0; round < rounds; ++round) {
      const auto value = static_cast<std::uint8_t>(index * rounds + round);
      const Event filled = start_fill(queue, memory, value);
      wait_for(start_copy(queue, result, memory, {filled}));
      expect_bytes(result.seen_by_host(), Bytes(thread_bytes, value));
    }
  });
}

TEST(threads, ShareAPoolWhileOthersComeAndGo) {
  checks(
      "Thread safety: pools of one context may be made, used and released from simultaneous "
      "threads");
  const Bench bench;
  const Pool shared = make_pool(bench.context);
  on_threads(thread_count, [&](unsigned /*index*/) {
    for (unsigned round = 0; round < 3; ++round) {
      const Pool own = make_pool(bench.context);
      for (ur_usm_pool_handle_t pool : {shared.get(), own.get()}) {
        const Memory memory(bench.context, bench.device, {MemoryKind::device, thread_bytes, pool});
        EXPECT_EQ(info<ur_usm_pool_handle_t>(allocation_info(bench.context, memory.at()),
                                             UR_USM_ALLOC_INFO_POOL),
                  pool);
      }
    }
  });
}

TEST(threads, ReadOneBufferOnTwoDevices) {
  checks("Thread safety: a buffer may be read from simultaneous threads");
  suspect({"urEnqueueMemBufferRead"});
  const Bench bench(outer_devices(), last_device());
  const Buffer buffer = bench.buffer(noise(thread_bytes, 1));
  on_threads(thread_count, [&](unsigned index) {
    const Queue queue = make_queue(bench.context, device_of_thread(index));
    expect_bytes(read(queue, buffer, thread_bytes), noise(thread_bytes, 1));
  });
}

TEST(threads, WaitForOneEvent) {
  checks("Thread safety: an event may be waited for from simultaneous threads");
  suspect({"urEventWait"});
  const Bench bench;
  const Memory source = bench.memory(MemoryKind::device, noise(thread_bytes, 1));
  const Memory result = bench.memory(MemoryKind::host, Bytes(thread_bytes));
  const Event copied = start_copy(bench.queue, result, source);
  on_threads(thread_count, [&](unsigned /*index*/) {
    wait_for(copied);
    expect_bytes(result.seen_by_host(), noise(thread_bytes, 1));
  });
}

}  // namespace
}  // namespace understudy::conformance::ur
