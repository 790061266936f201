#include <understudy/conformance.hpp>

namespace understudy::conformance::ur {
namespace {

constexpr std::size_t queued_bytes = 256;
// More commands than any adapter is likely to have streams in one queue.
constexpr unsigned many = 70;

TEST_IN_EACH_SETTING(queue, BelongsToItsContextAndDevice) {
  checks("urQueueCreate: a queue for that device in that context");
  for (const ur_queue_flags_t order : {in_order, out_of_order}) {
    setting.distract();
    const Queue queue = setting.another_queue(order);
    EXPECT_EQ(info<ur_context_handle_t>(queue, UR_QUEUE_INFO_CONTEXT), setting.context.get());
    EXPECT_EQ(info<Device>(queue, UR_QUEUE_INFO_DEVICE), setting.device);
    if (!has_hip()) continue;
    setting.distract();
    EXPECT_TRUE(hip().stream_is_on(native_stream(queue), ordinal_of(setting.device)))
        << "its native stream is another device's";
  }
}

TEST(queue, RefusesADeviceOutsideTheContext) {
  checks(
      "urQueueCreate: INVALID_DEVICE or INVALID_CONTEXT for a device that is not in the context");
  NEEDS(devices(2));
  const Context context = make_context({last_device()});
  Queue queue;
  EXPECT_RESULT(urQueueCreate(context, first_device(), nullptr, queue.out()),
                UR_RESULT_ERROR_INVALID_DEVICE, UR_RESULT_ERROR_INVALID_CONTEXT);
}

TEST(queue, KeepsTheFlagsThatMatter) {
  checks("UR_QUEUE_INFO_FLAGS: the flags that the queue was created with");
  const Bench bench;
  constexpr ur_queue_flags_t profiling = UR_QUEUE_FLAG_PROFILING_ENABLE;
  for (const ur_queue_flags_t flags :
       {in_order, profiling, out_of_order, out_of_order | profiling}) {
    EXPECT_EQ(info<ur_queue_flags_t>(bench.another_queue(flags), UR_QUEUE_INFO_FLAGS) &
                  (out_of_order | profiling),
              flags);
  }
}

TEST(queue, WorksWithEachHint) {
  checks("ur_queue_flags_t: a platform may ignore a hint, but the queue works");
  suspect({"urQueueCreate"});
  const Bench bench;
  const Memory memory = bench.memory(MemoryKind::device, queued_bytes);
  std::uint8_t value = 0;
  for (const ur_queue_flags_t hint :
       {UR_QUEUE_FLAG_SUBMISSION_BATCHED, UR_QUEUE_FLAG_SUBMISSION_IMMEDIATE,
        UR_QUEUE_FLAG_USE_DEFAULT_STREAM, UR_QUEUE_FLAG_SYNC_WITH_DEFAULT_STREAM}) {
    const Queue queue = bench.another_queue(hint);
    wait_for(start_fill(queue, memory, ++value));
    expect_bytes(bench.content(memory), Bytes(queued_bytes, value));
  }
}

TEST(queue, HighPriorityIsNotBelowLow) {
  checks("UR_QUEUE_FLAG_PRIORITY_HIGH, _LOW: a queue of that priority");
  suspect({"urQueueCreate"});
  NEEDS(hip_runtime());
  const Bench bench;
  const Queue high = bench.another_queue(UR_QUEUE_FLAG_PRIORITY_HIGH);
  const Queue low = bench.another_queue(UR_QUEUE_FLAG_PRIORITY_LOW);
  const DeviceFacts facts = hip().device_facts(ordinal_of(bench.device));
  const int usual = hip().stream_priority(native_stream(bench.queue));
  const int of_high = hip().stream_priority(native_stream(high));
  const int of_low = hip().stream_priority(native_stream(low));
  EXPECT_LE(of_high, of_low);
  EXPECT_EQ(of_high < usual, facts.most_urgent_priority < usual);
  EXPECT_EQ(of_low > usual, facts.least_urgent_priority > usual);
}

TEST(queue, HasNoSizeOnTheHost) {
  checks("UR_QUEUE_INFO_SIZE: only a valid query for a queue on the device");
  const Bench bench;
  std::uint32_t size = 0;
  EXPECT_RESULT(urQueueGetInfo(bench.queue, UR_QUEUE_INFO_SIZE, sizeof size, &size, nullptr),
                UR_RESULT_ERROR_INVALID_QUEUE, UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION);
}

TEST(queue, InOrderNeedsNoEvents) {
  checks("Queues: without the out-of-order flag, commands execute in order");
  suspect({"urEnqueueUSMMemcpy", "urEnqueueUSMFill"});
  const Bench bench;
  const Memory memory = bench.memory(MemoryKind::device, 1);
  const Memory results = bench.memory(MemoryKind::host, Bytes(many));
  const Bytes values = noise(many, 1);
  for (unsigned i = 0; i < many; ++i) {
    MUST(urEnqueueUSMFill(bench.queue, memory.at(), 1, &values[i], 1, 0, nullptr, nullptr));
    MUST(
        urEnqueueUSMMemcpy(bench.queue, false, results.at(i), memory.at(), 1, 0, nullptr, nullptr));
  }
  bench.finish();
  expect_bytes(results.seen_by_host(), values);
}

TEST(queue, OutOfOrderHonoursAChainOfEvents) {
  checks("Queues: an out-of-order queue honours the event dependencies of each command");
  suspect({"urEnqueueUSMMemcpy", "urEnqueueUSMFill"});
  const Bench bench;
  const Queue queue = bench.another_queue(out_of_order);
  const Memory memory = bench.memory(MemoryKind::device, 1);
  const Memory results = bench.memory(MemoryKind::host, Bytes(many));
  const Bytes values = noise(many, 1);
  Event copied;
  for (unsigned i = 0; i < many; ++i) {
    const Event cleared = start_fill(queue, memory, 0, {copied});
    const Event filled = start_fill(queue, memory, values[i], {cleared});
    MUST(urEnqueueUSMMemcpy(queue, false, results.at(i), memory.at(), 1, 1, filled.list(),
                            copied.out()));
  }
  wait_for(copied);
  expect_bytes(results.seen_by_host(), values);
}

/// Independent fills and copies, without events, that together store `values`.
void scatter(ur_queue_handle_t queue, const Memory& to, const Memory& values, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    MUST(urEnqueueUSMFill(queue, to.at(2 * i), 1, values.at(2 * i), 1, 0, nullptr, nullptr));
    MUST(urEnqueueUSMMemcpy(queue, false, to.at(2 * i + 1), values.at(2 * i + 1), 1, 0, nullptr,
                            nullptr));
  }
}

TEST_EACH_QUEUE_ORDER(queue, FinishCompletesEverythingEachTime) {
  checks("urQueueFinish: returns when all enqueued commands have finished");
  const Bench bench;
  const Queue queue = bench.another_queue(order);
  for (const unsigned count : {3U, many, 5U, 60U, 1U}) {
    const Memory values = bench.memory(MemoryKind::host, noise(2 * count, count));
    const Memory memory = bench.memory(MemoryKind::device, values.size());
    scatter(queue, memory, values, count);
    MUST(urQueueFinish(queue));
    expect_bytes(bench.content(memory), values.seen_by_host());
  }
}

TEST_EACH_QUEUE_ORDER(queue, IsEmptyOnlyWhenItsWorkIsDone) {
  checks("UR_QUEUE_INFO_EMPTY: true if the queue was empty at the time of the query");
  const Bench bench;
  const Queue queue = bench.another_queue(order);
  const Memory source = bench.memory(MemoryKind::device, noise(queued_bytes, 1));
  const Memory result = bench.memory(MemoryKind::host, Bytes(queued_bytes));
  const Event copied = start_copy(queue, result, source);
  if (info<ur_bool_t>(queue, UR_QUEUE_INFO_EMPTY) != 0) {
    expect_bytes(result.seen_by_host(), noise(queued_bytes, 1));
  }
  MUST(urQueueFinish(queue));
  EXPECT_NE(info<ur_bool_t>(queue, UR_QUEUE_INFO_EMPTY), 0)
      << "it is not empty after urQueueFinish";
}

TEST_EACH_QUEUE_ORDER(queue, BarrierHoldsLaterCommandsBack) {
  checks("urEnqueueEventsWaitWithBarrier: with no list, later commands wait for all earlier ones");
  const Bench bench;
  const Queue queue = bench.another_queue(order);
  const Memory memory = bench.memory(MemoryKind::device, 8);
  const Memory result = bench.memory(MemoryKind::host, Bytes(8));
  for (unsigned round = 0; round < 20; ++round) {
    const Memory values = bench.memory(MemoryKind::host, noise(8, round));
    scatter(queue, memory, values, 4);
    MUST(urEnqueueEventsWaitWithBarrier(queue, 0, nullptr, nullptr));
    wait_for(start_copy(queue, result, memory));
    expect_bytes(result.seen_by_host(), values.seen_by_host());
  }
}

TEST_EACH_QUEUE_ORDER(queue, BarrierPassesOnAnotherQueuesEvent) {
  checks("urEnqueueEventsWaitWithBarrier: later commands do not execute until its list completes");
  const Bench bench;
  const Queue queue = bench.another_queue(order);
  const Memory memory = bench.memory(MemoryKind::device, queued_bytes);
  const Memory result = bench.memory(MemoryKind::host, Bytes(queued_bytes));
  const Event filled = start_fill(bench.queue, memory, 0xA5);
  MUST(urEnqueueEventsWaitWithBarrier(queue, 1, filled.list(), nullptr));
  wait_for(start_copy(queue, result, memory));
  expect_bytes(result.seen_by_host(), Bytes(queued_bytes, 0xA5));
}

TEST_EACH_QUEUE_ORDER(queue, BarrierMixesFinishedAndPendingEvents) {
  checks("urEnqueueEventsWaitWithBarrier: waits for its list, of which some may be complete");
  const Bench bench;
  const Queue finished = bench.another_queue(out_of_order);
  const Queue queue = bench.another_queue(order);
  const Memory memory = bench.memory(MemoryKind::device, queued_bytes);
  const Event early = start_fill(finished, memory, 1);
  MUST(urQueueFinish(finished));
  const Event late = start_fill(finished, memory, 0xA5);
  const WaitList both{early, late};
  MUST(urEnqueueEventsWaitWithBarrier(queue, both.size(), both.data(), nullptr));
  expect_bytes(read(queue, memory.at(), queued_bytes), Bytes(queued_bytes, 0xA5));
}

TEST(queue, ASecondBarrierDoesNotLiftTheFirst) {
  checks("urEnqueueEventsWaitWithBarrier: no following command executes until it completes");
  const Bench bench;
  const Queue queue = bench.another_queue(out_of_order);
  const Memory memory = bench.memory(MemoryKind::device, queued_bytes);
  const Memory other = bench.memory(MemoryKind::device, queued_bytes);
  const Memory result = bench.memory(MemoryKind::host, Bytes(queued_bytes));
  const Event unrelated = start_fill(queue, other, 1);
  const Event filled = start_fill(bench.queue, memory, 0xA5);
  MUST(urEnqueueEventsWaitWithBarrier(queue, 1, filled.list(), nullptr));
  MUST(urEnqueueEventsWaitWithBarrier(queue, 1, unrelated.list(), nullptr));
  wait_for(start_copy(queue, result, memory));
  expect_bytes(result.seen_by_host(), Bytes(queued_bytes, 0xA5));
}

TEST_EACH_QUEUE_ORDER(queue, AnEmptyListWaitsForAllEarlierCommands) {
  checks("urEnqueueEventsWait: with an empty list it waits for all previously enqueued commands");
  const Bench bench;
  const Queue queue = bench.another_queue(order);
  const Memory values = bench.memory(MemoryKind::host, noise(2 * many, 1));
  const Memory memory = bench.memory(MemoryKind::device, values.size());
  scatter(queue, memory, values, many);
  Event all;
  MUST(urEnqueueEventsWait(queue, 0, nullptr, all.out()));
  wait_for(all);
  expect_bytes(bench.content(memory), values.seen_by_host());
}

TEST_EACH_QUEUE_ORDER(queue, ReleaseLetsPendingWorkFinish) {
  checks("urQueueRelease: flushes the queue, which is deleted when its commands have finished");
  const Bench bench;
  const Memory memory = bench.memory(MemoryKind::device, queued_bytes);
  Queue queue = bench.another_queue(order);
  const Event filled = start_fill(queue, memory, 0xA5);
  queue.reset();
  wait_for(filled);
  expect_bytes(bench.content(memory), Bytes(queued_bytes, 0xA5));
}

TEST(queue, FlagsCombine) {
  checks("ur_queue_flags_t: each flag keeps its meaning beside the others");
  suspect({"urQueueCreate"});
  const Bench bench;
  const Memory memory = bench.memory(MemoryKind::device, queued_bytes);
  const Queue queue =
      bench.another_queue(out_of_order | UR_QUEUE_FLAG_PROFILING_ENABLE |
                          UR_QUEUE_FLAG_PRIORITY_HIGH | UR_QUEUE_FLAG_SUBMISSION_IMMEDIATE);
  const Event filled = start_fill(queue, memory, 1);
  wait_for(filled);
  EXPECT_NE(info<std::uint64_t>(profiling_info(filled), UR_PROFILING_INFO_COMMAND_END), 0U);
  if (!has_hip()) return;
  const Queue high = bench.another_queue(UR_QUEUE_FLAG_PRIORITY_HIGH);
  EXPECT_EQ(hip().stream_priority(native_stream(queue)),
            hip().stream_priority(native_stream(high)));
}

TEST_EACH_QUEUE_ORDER(queue, AnUnusedOneCanDoEverything) {
  checks("Queues: no call needs an earlier command");
  suspect({"urEnqueueEventsWaitWithBarrier", "urEnqueueEventsWait", "urQueueFinish"});
  const Bench bench;
  MUST(urQueueFinish(bench.another_queue(order)));
  MUST(urQueueFlush(bench.another_queue(order)));
  EXPECT_NE(info<ur_bool_t>(bench.another_queue(order), UR_QUEUE_INFO_EMPTY), 0);
  for (const auto call : {urEnqueueEventsWaitWithBarrier, urEnqueueEventsWait}) {
    const Queue queue = bench.another_queue(order);
    Event done;
    must_succeed(call(queue, 0, nullptr, done.out()), "the queue's first command");
    wait_for(done);
    EXPECT_EQ(info<ur_event_status_t>(done, UR_EVENT_INFO_COMMAND_EXECUTION_STATUS),
              UR_EVENT_STATUS_COMPLETE);
  }
}

TEST(queue, ABarrierHoldsEveryLaterCommandBack) {
  checks("urEnqueueEventsWaitWithBarrier: no following command executes until it completes");
  const Bench bench;
  const Queue queue = bench.another_queue(out_of_order);
  const Memory memory = bench.memory(MemoryKind::device, Bytes(4 * many));
  const Memory values = bench.memory(MemoryKind::host, noise(memory.size(), 1));
  // The second time, every stream of the queue has passed a barrier before.
  for (const std::uint8_t value : {1, 2}) {
    const Event filled = start_fill(bench.queue, memory, value);
    MUST(urEnqueueEventsWaitWithBarrier(queue, 1, filled.list(), nullptr));
    scatter(queue, memory, values, 2 * many);
    MUST(urQueueFinish(queue));
    expect_bytes(bench.content(memory), values.seen_by_host());
  }
}

TEST(queue, WorksWithAnIndexAndWithoutEvents) {
  checks("urQueueCreate: a compute index, and UR_QUEUE_FLAG_DISCARD_EVENTS, keep the order");
  const Bench bench;
  ur_queue_index_properties_t index{UR_STRUCTURE_TYPE_QUEUE_INDEX_PROPERTIES, nullptr, 0};
  const ur_queue_properties_t properties{UR_STRUCTURE_TYPE_QUEUE_PROPERTIES, &index,
                                         UR_QUEUE_FLAG_DISCARD_EVENTS};
  const Memory between = bench.memory(MemoryKind::device, queued_bytes);
  const Memory result = bench.memory(MemoryKind::host, Bytes(queued_bytes));
  Queue queue;
  MUST(urQueueCreate(bench.context, bench.device, &properties, queue.out()));
  const std::uint8_t value = 7;
  MUST(urEnqueueUSMFill(queue, between.at(), 1, &value, queued_bytes, 0, nullptr, nullptr));
  MUST(urEnqueueUSMMemcpy(queue, false, result.at(), between.at(), queued_bytes, 0, nullptr,
                          nullptr));
  MUST(urQueueFinish(queue));
  expect_bytes(result.seen_by_host(), Bytes(queued_bytes, value));
}

TEST(queue, ABarrierWithALowPowerEventStillWaits) {
  checks("urEnqueueEventsWaitWithBarrierExt: its flags change only how the host waits");
  const Bench bench;
  const Queue queue = bench.another_queue(out_of_order);
  const Memory memory = bench.memory(MemoryKind::host, Bytes(queued_bytes));
  const Event filled = start_fill(queue, memory, 7);
  const ur_exp_enqueue_ext_properties_t properties{UR_STRUCTURE_TYPE_EXP_ENQUEUE_EXT_PROPERTIES,
                                                   nullptr, low_power_events};
  Event done;
  MAY_DECLINE(urEnqueueEventsWaitWithBarrierExt(queue, &properties, 0, nullptr, done.out()));
  wait_for(done);
  expect_bytes(memory.seen_by_host(), Bytes(queued_bytes, 7));
}

TEST(queue, OneOnTheDeviceCanBeHadIfItIsAnnounced) {
  checks("UR_DEVICE_INFO_QUEUE_ON_DEVICE_PROPERTIES: those of a queue with the flag ON_DEVICE");
  suspect({"urDeviceGetInfo", "urQueueCreate"});
  const Bench bench;
  NEEDS((Need{info<ur_queue_flags_t>(bench.device, UR_DEVICE_INFO_QUEUE_ON_DEVICE_PROPERTIES) != 0,
              "a device with queues of its own"}));
  const Queue queue = bench.another_queue(UR_QUEUE_FLAG_ON_DEVICE | out_of_order);
  std::uint32_t size = 0;
  MUST(urQueueGetInfo(queue, UR_QUEUE_INFO_SIZE, sizeof size, &size, nullptr));
  EXPECT_GT(size, 0U);
}

}  // namespace
}  // namespace understudy::conformance::ur
