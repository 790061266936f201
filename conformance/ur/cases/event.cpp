#include <future>
#include <thread>
#include <understudy/conformance.hpp>

namespace understudy::conformance::ur {
namespace {

constexpr std::size_t timed_bytes = 256;

ur_event_status_t status_of(ur_event_handle_t event) {
  return info<ur_event_status_t>(event, UR_EVENT_INFO_COMMAND_EXECUTION_STATUS);
}

/// A copy to host memory that is pending on a queue of its own.
struct PendingCopy {
  PendingCopy(ur_context_handle_t context, Device device, ur_queue_flags_t flags = in_order)
      : queue(make_queue(context, device, flags)),
        source(context, device, {MemoryKind::device, timed_bytes}),
        result(context, device, {MemoryKind::host, timed_bytes}) {
    std::fill_n(result.at(), timed_bytes, 0);
    filled = start_fill(queue, source, 0xA5);
    copied = start_copy(queue, result, source, {filled});
  }

  void expect_done(Where where = Where::current()) const {
    expect_bytes(result.seen_by_host(), Bytes(timed_bytes, 0xA5), where);
  }

  Queue queue;
  Memory source;
  Memory result;
  Event filled;
  Event copied;
};

TEST_IN_EACH_SETTING(event, WaitCompletesTheCommand) {
  checks("urEventWait: waits for the events to finish");
  setting.distract();
  const PendingCopy copy(setting.context, setting.device);
  setting.distract();
  wait_for(copy.copied);
  copy.expect_done();
  EXPECT_EQ(status_of(copy.copied), UR_EVENT_STATUS_COMPLETE);
  EXPECT_EQ(status_of(copy.filled), UR_EVENT_STATUS_COMPLETE);
}

TEST(event, WaitCoversEveryEventOfItsList) {
  checks("urEventWait: waits for a list of events, in whatever order and from whichever queues");
  const Context context = make_context(outer_devices());
  const PendingCopy a(context, first_device());
  const PendingCopy b(context, last_device());
  const PendingCopy c(context, last_device(), out_of_order);
  const WaitList events{a.copied, b.filled, c.copied, a.filled, b.copied, c.filled, a.copied};
  MUST(urEventWait(events.size(), events.data()));
  a.expect_done();
  b.expect_done();
  c.expect_done();
}

TEST_EACH_QUEUE_ORDER(event, CommandWaitsForEveryEventOfItsList) {
  checks("Wait lists: every event must be complete before the command executes");
  suspect({"urEnqueueUSMFill"});
  const Bench bench(outer_devices(), last_device());
  const Queue queue = bench.another_queue(order);
  const Memory memory = bench.memory(MemoryKind::device, timed_bytes);
  const PendingCopy a(bench.context, first_device());
  const PendingCopy b(bench.context, last_device());
  wait_for(start_fill(queue, memory, 0, {a.filled, b.copied, a.copied, b.filled}));
  a.expect_done();
  b.expect_done();
}

TEST(event, StatusMovesForwardAndTellsTheTruth) {
  checks("UR_EVENT_INFO_COMMAND_EXECUTION_STATUS: COMPLETE means that the command is complete");
  const Bench bench;
  const PendingCopy copy(bench.context, bench.device);
  for (auto earlier = UR_EVENT_STATUS_QUEUED; earlier != UR_EVENT_STATUS_COMPLETE;) {
    const ur_event_status_t status = status_of(copy.copied);
    ASSERT_LE(status, earlier);
    earlier = status;
  }
  copy.expect_done();
}

TEST(event, IsCompleteAfterFinish) {
  checks("urQueueFinish: all enqueued commands have finished");
  const Bench bench;
  const PendingCopy copy(bench.context, bench.device, out_of_order);
  MUST(urQueueFinish(copy.queue));
  EXPECT_EQ(status_of(copy.filled), UR_EVENT_STATUS_COMPLETE);
  EXPECT_EQ(status_of(copy.copied), UR_EVENT_STATUS_COMPLETE);
}

TEST(event, ACompletedOneHoldsNothingBack) {
  checks("Wait lists: an event that is complete already is legal");
  suspect({"urEnqueueUSMFill"});
  const Bench bench;
  const PendingCopy copy(bench.context, bench.device);
  MUST(urQueueFinish(copy.queue));
  wait_for(start_fill(bench.queue, copy.source, 1, {copy.copied}));
  expect_bytes(bench.content(copy.source), Bytes(timed_bytes, 1));
}

TEST(event, ReleasingItDoesNotDropTheDependency) {
  checks("urEventRelease: gives up a reference, and changes nothing that was enqueued");
  const Bench bench;
  const Queue other = bench.another_queue();
  const Memory memory = bench.memory(MemoryKind::device, timed_bytes);
  const Memory result = bench.memory(MemoryKind::host, Bytes(timed_bytes));
  Event filled = start_fill(other, memory, 0xA5);
  const Event copied = start_copy(bench.queue, result, memory, {filled});
  filled.reset();
  wait_for(copied);
  expect_bytes(result.seen_by_host(), Bytes(timed_bytes, 0xA5));
}

TEST_IN_EACH_SETTING(event, ProfilingTimesAreInOrder) {
  checks(
      "ur_profiling_info_t: a command starts before it ends, and after the one that it waits for");
  setting.distract();
  const PendingCopy copy(setting.context, setting.device, UR_QUEUE_FLAG_PROFILING_ENABLE);
  wait_for(copy.copied);
  setting.distract();
  const std::array times{time_of(copy.filled, UR_PROFILING_INFO_COMMAND_START),
                         time_of(copy.filled, UR_PROFILING_INFO_COMMAND_END),
                         time_of(copy.copied, UR_PROFILING_INFO_COMMAND_START),
                         time_of(copy.copied, UR_PROFILING_INFO_COMMAND_END)};
  EXPECT_TRUE(std::is_sorted(times.begin(), times.end())) << testing::PrintToString(times);
  EXPECT_LE(time_of(copy.copied, UR_PROFILING_INFO_COMMAND_QUEUED),
            time_of(copy.copied, UR_PROFILING_INFO_COMMAND_SUBMIT));
}

TEST(event, HasNoProfileWithoutTheFlag) {
  checks("urEventGetProfilingInfo: PROFILING_INFO_NOT_AVAILABLE if the queue does not profile");
  const Bench bench;
  const PendingCopy copy(bench.context, bench.device);
  wait_for(copy.copied);
  std::uint64_t time_ns = 0;
  EXPECT_RESULT(urEventGetProfilingInfo(copy.copied, UR_PROFILING_INFO_COMMAND_END, sizeof time_ns,
                                        &time_ns, nullptr),
                UR_RESULT_ERROR_PROFILING_INFO_NOT_AVAILABLE);
}

TEST(event, TimestampsNeedNoProfilingQueue) {
  checks("urEnqueueTimestampRecordingExp: its event can be profiled as if the queue had the flag");
  const Bench bench;
  NEEDS(feature(bench.device, UR_DEVICE_INFO_TIMESTAMP_RECORDING_SUPPORT_EXP));
  const PendingCopy copy(bench.context, bench.device);
  Event earlier;
  Event later;
  MUST(urEnqueueTimestampRecordingExp(copy.queue, false, 0, nullptr, earlier.out()));
  MUST(urEnqueueTimestampRecordingExp(copy.queue, true, 0, nullptr, later.out()));
  const std::string wrong = difference(copy.result.seen_by_host(), Bytes(timed_bytes, 0xA5));
  if (!wrong.empty()) fail_for_wrong_bytes(wrong, "{} does not block when it is asked to");
  EXPECT_LE(time_of(earlier, UR_PROFILING_INFO_COMMAND_END),
            time_of(later, UR_PROFILING_INFO_COMMAND_END));
}

struct Notice {
  const Memory* result;
  std::promise<std::pair<ur_execution_info_t, Bytes>> seen;
};

void notify(ur_event_handle_t /*event*/, ur_execution_info_t status, void* data) {
  auto& notice = *static_cast<Notice*>(data);
  // The case may end as soon as the value is set.
  auto seen = std::move(notice.seen);
  seen.set_value({status, notice.result->seen_by_host()});
}

void expect_callback(bool already_complete) {
  checks("urEventSetCallback: runs when the command reaches the status, or is past it");
  const Bench bench;
  const PendingCopy copy(bench.context, bench.device);
  if (already_complete) wait_for(copy.copied);
  Notice notice{&copy.result, {}};
  auto seen = notice.seen.get_future();
  MAY_DECLINE(urEventSetCallback(copy.copied, UR_EXECUTION_INFO_COMPLETE, notify, &notice));
  SHOULD(urQueueFinish(copy.queue));
  const auto [status, bytes] = seen.get();
  EXPECT_EQ(status, UR_EXECUTION_INFO_COMPLETE);
  expect_bytes(bytes, Bytes(timed_bytes, 0xA5));
}

TEST(event, CallbackSeesTheCommandsEffect) { expect_callback(false); }
TEST(event, CallbackRunsForACompletedCommand) { expect_callback(true); }

constexpr std::uint64_t pause_ns = 20'000'000;

void pause() { std::this_thread::sleep_for(std::chrono::nanoseconds(pause_ns)); }

std::uint64_t device_time(Device device) {
  std::uint64_t time_ns = 0;
  MAY_DECLINE(urDeviceGetGlobalTimestamps(device, &time_ns, nullptr));
  return time_ns;
}

TEST_IN_EACH_SETTING(event, ProfilingUsesItsDevicesClock) {
  checks(
      "urEventGetProfilingInfo, urDeviceGetGlobalTimestamps: one device counter, in nanoseconds");
  setting.distract();
  const std::uint64_t before = device_time(setting.device);
  pause();
  const PendingCopy copy(setting.context, setting.device, UR_QUEUE_FLAG_PROFILING_ENABLE);
  wait_for(copy.copied);
  pause();
  setting.distract();
  const std::uint64_t after = device_time(setting.device);
  for (const auto moment : {UR_PROFILING_INFO_COMMAND_QUEUED, UR_PROFILING_INFO_COMMAND_SUBMIT,
                            UR_PROFILING_INFO_COMMAND_START, UR_PROFILING_INFO_COMMAND_END}) {
    const std::uint64_t time_ns = time_of(copy.copied, moment);
    EXPECT_TRUE(before + pause_ns / 2 <= time_ns && time_ns + pause_ns / 2 <= after)
        << query_name(profiling_info(copy.copied), moment) << " is not between the pauses";
  }
  // No machine is so slow that this took 1000 times as long.
  EXPECT_TRUE(after - before < 2000 * pause_ns) << "the unit is less than a nanosecond";
}

TEST(event, ACommandIsQueuedBeforeEarlierWorkHasEnded) {
  checks("UR_PROFILING_INFO_COMMAND_QUEUED: when it was enqueued, not when it could start");
  NEEDS(simulator());  // where a large fill surely outlasts the calls after it
  NEEDS(hip_runtime());
  const Bench bench;
  const Queue queue = bench.another_queue(UR_QUEUE_FLAG_PROFILING_ENABLE);
  const Memory large = bench.memory(MemoryKind::device, 8 << 20);
  const Memory small = bench.memory(MemoryKind::device, 1);
  std::vector<Event> fills;
  for (const Memory* memory : {&large, &large, &small})
    fills.push_back(start_fill(queue, *memory, 1));
  wait_for(fills[2]);
  EXPECT_TRUE(time_of(fills[2], UR_PROFILING_INFO_COMMAND_QUEUED) <
              time_of(fills[1], UR_PROFILING_INFO_COMMAND_END))
      << "it was queued only when the earlier fill had ended";
  EXPECT_TRUE(time_of(fills[1], UR_PROFILING_INFO_COMMAND_START) <
              time_of(fills[1], UR_PROFILING_INFO_COMMAND_END))
      << "a fill of 8 MiB took no time";
}

TEST(event, ProfileOfPendingWorkIsFinalOrNotAvailable) {
  checks("urEventGetProfilingInfo: the time when the command has finished, whenever it is asked");
  const Bench bench;
  const PendingCopy copy(bench.context, bench.device, UR_QUEUE_FLAG_PROFILING_ENABLE);
  std::uint64_t early = 0;
  const ur_result_t result = urEventGetProfilingInfo(copy.copied, UR_PROFILING_INFO_COMMAND_END,
                                                     sizeof early, &early, nullptr);
  expect_result(result, {UR_RESULT_SUCCESS, UR_RESULT_ERROR_PROFILING_INFO_NOT_AVAILABLE},
                "urEventGetProfilingInfo");
  wait_for(copy.copied);
  wait_for(copy.copied);  // nothing forbids a second wait
  if (result != UR_RESULT_SUCCESS) return;
  EXPECT_TRUE(early == time_of(copy.copied, UR_PROFILING_INFO_COMMAND_END)) << "it has changed";
}

TEST(event, ACommandIsCompleteNoEarlierThanItEnds) {
  checks("UR_PROFILING_INFO_COMMAND_COMPLETE: when the command and its children have finished");
  const Bench bench;
  const Queue queue = bench.another_queue(UR_QUEUE_FLAG_PROFILING_ENABLE);
  const Memory memory = bench.memory(MemoryKind::device, 64);
  const Event filled = start_fill(queue, memory, 1);
  wait_for(filled);
  NEEDS((Need{answers(profiling_info(filled), UR_PROFILING_INFO_COMMAND_COMPLETE),
              "UR_PROFILING_INFO_COMMAND_COMPLETE"}));
  EXPECT_GE(info<std::uint64_t>(profiling_info(filled), UR_PROFILING_INFO_COMMAND_COMPLETE),
            info<std::uint64_t>(profiling_info(filled), UR_PROFILING_INFO_COMMAND_END));
}

#ifdef UNDERSTUDY_UR_HAS_urEventCreateExp
TEST(event, AReusableOneStandsForItsLatestBarrier) {
  checks("urEventCreateExp: urEnqueueEventsWaitWithBarrierExt signals it, again and again");
  const Bench bench;
  const Memory memory = bench.memory(MemoryKind::host, Bytes(64));
  const ur_exp_event_desc_t descriptor{UR_STRUCTURE_TYPE_EXP_EVENT_DESC, nullptr, 0};
  Event reused;
  MAY_DECLINE_UNLESS(feature(bench.device, UR_DEVICE_INFO_REUSABLE_EVENTS_SUPPORT_EXP),
                     urEventCreateExp(bench.context, bench.device, &descriptor, reused.out()));
  for (const std::uint8_t value : {1, 2}) {
    const Event filled = start_fill(bench.queue, memory, value);
    ur_event_handle_t signalled = reused;
    MUST(urEnqueueEventsWaitWithBarrierExt(bench.queue, nullptr, 0, nullptr, &signalled));
    ASSERT_EQ(signalled, reused.get());
    wait_for(reused);
    expect_bytes(memory.seen_by_host(), Bytes(64, value));
  }
}
#endif

}  // namespace
}  // namespace understudy::conformance::ur
