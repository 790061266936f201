#include <understudy/conformance.hpp>

namespace understudy::conformance::ur {
namespace {

constexpr std::size_t recorded_bytes = 384;
const SyncPoints at_once;

TEST_IN_EACH_SETTING(command_buffer, RunsAtEachSubmissionAndNotBefore) {
  checks("EXP-COMMAND-BUFFER.rst: commands run when their command buffer is enqueued");
  suspect({command_buffer_submitter});
  const Memory source = setting.memory(MemoryKind::host, noise(recorded_bytes, 1));
  const Memory stop = setting.memory(MemoryKind::device, recorded_bytes);
  const Memory result = setting.memory(MemoryKind::host, Bytes(recorded_bytes));
  setting.distract();
  Recording commands(setting);
  setting.distract();
  commands.copy({commands.copy(at_once, stop, source)}, result, stop);
  setting.distract();
  commands.finalize();
  setting.finish();
  expect_bytes(result.seen_by_host(), Bytes(recorded_bytes));
  for (const unsigned salt : {2, 3}) {
    std::ranges::copy(noise(recorded_bytes, salt), source.at());
    setting.distract();
    commands.run();
    expect_bytes(result.seen_by_host(), noise(recorded_bytes, salt));
  }
  setting.distract();
}

TEST(command_buffer, ACommandWaitsForEachOfItsSyncPoints) {
  checks("EXP-COMMAND-BUFFER.rst: sync points define a command's dependencies on others");
  suspect({"urCommandBufferAppendUSMMemcpyExp", "urCommandBufferAppendUSMFillExp"});
  const Bench bench;
  const Memory memory = bench.memory(MemoryKind::device, Bytes(recorded_bytes));
  const Memory result = bench.memory(MemoryKind::host, Bytes(recorded_bytes));
  Recording commands(bench);
  const SyncPoint root = commands.fill(at_once, memory, {9});
  SyncPoints parts;
  Bytes expected(recorded_bytes, 9);
  for (std::uint8_t part = 0; part < 3; ++part) {
    const std::size_t offset = std::size_t{100} * part;
    parts.push_back(APPEND(commands, {root}, urCommandBufferAppendUSMFillExp, memory.at(offset),
                           &part, 1, 100));
    expected = overwritten(expected, offset, Bytes(100, part));
  }
  parts.push_back(parts.front());  // nothing forbids naming one twice
  commands.copy(parts, result, memory);
  commands.run();
  expect_bytes(result.seen_by_host(), expected);
}

TEST(command_buffer, AnInOrderOneNeedsNoSyncPoints) {
  checks("ur_exp_command_buffer_desc_t::isInOrder: commands run in the order of appending");
  suspect({"urCommandBufferCreateExp"});
  const Bench bench;
  const Memory memory = bench.memory(MemoryKind::device, Bytes(recorded_bytes));
  const Memory result = bench.memory(MemoryKind::host, Bytes(recorded_bytes));
  Recording commands(bench, {.in_order = true});
  commands.fill(at_once, memory, noise(8, 1));
  commands.copy(at_once, result, memory);
  commands.fill(at_once, memory, {2});
  commands.run();
  expect_bytes(result.seen_by_host(), repeated(noise(8, 1), recorded_bytes));
  expect_bytes(bench.content(memory), Bytes(recorded_bytes, 2));
}

TEST(command_buffer, HintsPassOnTheirSyncPoints) {
  checks(
      "urCommandBufferAppendUSMPrefetchExp, ...AdviseExp: each has a sync point, as any command");
  const Bench bench;
  const Memory memory = bench.memory(MemoryKind::shared, Bytes(recorded_bytes));
  const Memory result = bench.memory(MemoryKind::host, Bytes(recorded_bytes));
  Recording commands(bench);
  const SyncPoint filled = commands.fill(at_once, memory, {7});
  const SyncPoint moved = APPEND(commands, {filled}, urCommandBufferAppendUSMPrefetchExp,
                                 memory.at(), recorded_bytes, UR_USM_MIGRATION_FLAG_HOST_TO_DEVICE);
  const SyncPoint advised = APPEND(commands, {moved}, urCommandBufferAppendUSMAdviseExp,
                                   memory.at(), recorded_bytes, UR_USM_ADVICE_FLAG_DEFAULT);
  commands.copy({advised}, result, memory);
  commands.run();
  expect_bytes(result.seen_by_host(), Bytes(recorded_bytes, 7));
}

void expect_recorded_fills(MemoryKind kind, std::initializer_list<std::size_t> pattern_sizes) {
  checks("urCommandBufferAppendUSMFillExp: any pattern that divides the size");
  const Bench bench;
  constexpr std::size_t margin = 128;
  const Bytes before = noise(recorded_bytes + 2 * margin, 1);
  for (Bytes pattern : fill_patterns(pattern_sizes)) {
    const std::size_t pattern_bytes = pattern.size();
    SCOPED_TRACE("a pattern of " + std::to_string(pattern_bytes) + " bytes");
    const Memory memory = bench.memory(kind, before);
    Recording commands(bench);
    APPEND(commands, at_once, urCommandBufferAppendUSMFillExp, memory.at(margin), pattern.data(),
           pattern_bytes, recorded_bytes);
    const Bytes expected = overwritten(before, margin, repeated(pattern, recorded_bytes));
    std::ranges::fill(pattern, 0);
    commands.run();
    expect_bytes(bench.content(memory), expected);
  }
}

TEST_EACH_USM_KIND(command_buffer, FillRepeatsAPowerOfTwoPattern) {
  expect_recorded_fills(kind, {1, 2, 4, 8, 32});
}

TEST(command_buffer, FillRepeatsAPatternOfAnySize) {
  expect_recorded_fills(MemoryKind::device, {3, 12});
}

TEST(command_buffer, BufferCommandsKeepTheirOffsets) {
  checks("urCommandBufferAppendMemBufferWriteExp, ...FillExp, ...CopyExp, ...ReadExp");
  suspect({"urCommandBufferAppendMemBufferWriteExp", "urCommandBufferAppendMemBufferFillExp",
           "urCommandBufferAppendMemBufferCopyExp", "urCommandBufferAppendMemBufferReadExp"});
  const Bench bench;
  const Buffer first = bench.buffer(noise(recorded_bytes, 1));
  const Buffer second = bench.buffer(noise(recorded_bytes, 2));
  const Bytes written = noise(50, 3);
  const Bytes pattern = noise(4, 4);
  Bytes result(300);
  Recording commands(bench);
  const SyncPoints changes{APPEND(commands, at_once, urCommandBufferAppendMemBufferWriteExp,
                                  first.get(), 11, written.size(), written.data()),
                           APPEND(commands, at_once, urCommandBufferAppendMemBufferFillExp,
                                  first.get(), pattern.data(), pattern.size(), 64, 32)};
  const SyncPoint copied = APPEND(commands, changes, urCommandBufferAppendMemBufferCopyExp,
                                  first.get(), second.get(), 5, 20, 200);
  APPEND(commands, {copied}, urCommandBufferAppendMemBufferReadExp, second.get(), 7, result.size(),
         result.data());
  commands.run();
  const Bytes in_first =
      overwritten(overwritten(noise(recorded_bytes, 1), 11, written), 64, repeated(pattern, 32));
  const Bytes in_second = overwritten(noise(recorded_bytes, 2), 20, slice(in_first, 5, 200));
  expect_bytes(result, slice(in_second, 7, result.size()));
  expect_bytes(bench.content(first, recorded_bytes), in_first);
}

TEST(command_buffer, RectanglesKeepEachShape) {
  checks("urCommandBufferAppendMemBufferWriteRectExp, ...CopyRectExp, ...ReadRectExp");
  suspect({"urCommandBufferAppendMemBufferWriteRectExp",
           "urCommandBufferAppendMemBufferCopyRectExp",
           "urCommandBufferAppendMemBufferReadRectExp"});
  constexpr ur_rect_region_t region{5, 3, 2};
  constexpr Layout near{{1, 2, 0}, 8, 48};
  constexpr Layout far{{3, 1, 1}, 16, 80};
  const Bench bench;
  const Bytes before = noise(recorded_bytes, 1);
  const Buffer first = bench.buffer(before);
  const Buffer second = bench.buffer(before);
  Bytes source = noise(recorded_bytes, 2);
  Bytes result = before;
  Recording commands(bench, {.in_order = true});
  APPEND(commands, at_once, urCommandBufferAppendMemBufferWriteRectExp, first.get(), far.origin,
         near.origin, region, far.row_pitch, far.slice_pitch, near.row_pitch, near.slice_pitch,
         source.data());
  APPEND(commands, at_once, urCommandBufferAppendMemBufferCopyRectExp, first.get(), second.get(),
         far.origin, near.origin, region, far.row_pitch, far.slice_pitch, near.row_pitch,
         near.slice_pitch);
  APPEND(commands, at_once, urCommandBufferAppendMemBufferReadRectExp, second.get(), near.origin,
         far.origin, region, near.row_pitch, near.slice_pitch, far.row_pitch, far.slice_pitch,
         result.data());
  commands.run();
  expect_bytes(bench.content(second, recorded_bytes), with_box(before, near, source, near, region));
  expect_bytes(result, with_box(before, far, source, near, region));
}

TEST_EACH_QUEUE_ORDER(command_buffer, SubmissionWaitsForItsListAndHasAnEvent) {
  checks("urEnqueueCommandBufferExp: it follows the list, and its event completes with all of it");
  const Bench bench;
  const Memory memory = bench.memory(MemoryKind::device, Bytes(recorded_bytes));
  const Memory left = bench.memory(MemoryKind::host, Bytes(recorded_bytes));
  const Memory right = bench.memory(MemoryKind::host, Bytes(recorded_bytes));
  const Queue queue = bench.another_queue(order);
  const Recording commands(bench);
  commands.copy(at_once, left, memory);
  commands.copy(at_once, right, memory);
  commands.finalize();
  const Event filled = start_fill(bench.queue, memory, 5);
  const Event done = commands.enqueue(queue, {filled});
  wait_for(done);
  expect_bytes(left.seen_by_host(), Bytes(recorded_bytes, 5));
  expect_bytes(right.seen_by_host(), Bytes(recorded_bytes, 5));
  EXPECT_EQ(info<ur_command_t>(done, UR_EVENT_INFO_COMMAND_TYPE),
            UR_COMMAND_ENQUEUE_COMMAND_BUFFER_EXP);
  EXPECT_EQ(info<ur_queue_handle_t>(done, UR_EVENT_INFO_COMMAND_QUEUE), queue.get());
}

TEST(command_buffer, SubmissionKeepsItsPlaceInAnInOrderQueue) {
  checks("EXP-COMMAND-BUFFER.rst: a submission respects the order of an in-order queue");
  suspect({command_buffer_submitter});
  const Bench bench;
  const Memory memory = bench.memory(MemoryKind::device, Bytes(recorded_bytes));
  const Memory result = bench.memory(MemoryKind::device, Bytes(recorded_bytes));
  const Recording commands(bench);
  commands.copy(at_once, result, memory);
  commands.finalize();
  const Event before = start_fill(bench.queue, memory, 1);
  const Event submitted = commands.enqueue(bench.queue);
  const Event after = start_fill(bench.queue, memory, 2);
  expect_bytes(bench.content(result), Bytes(recorded_bytes, 1));
}

TEST(command_buffer, SubmissionsFollowEachOtherAcrossQueues) {
  checks("EXP-COMMAND-BUFFER.rst: each submission is ordered behind the earlier ones");
  suspect({command_buffer_submitter});
  const Bench bench;
  const Memory first = bench.memory(MemoryKind::device, noise(recorded_bytes, 1));
  const Memory second = bench.memory(MemoryKind::device, Bytes(recorded_bytes));
  const Memory third = bench.memory(MemoryKind::host, Bytes(recorded_bytes));
  const Queue other = bench.another_queue();
  const Recording commands(bench);
  // Each submission moves the bytes one place on.
  commands.copy({commands.copy(at_once, third, second)}, second, first);
  commands.finalize();
  const Event earlier = commands.enqueue(bench.queue);
  wait_for(commands.enqueue(other));
  expect_bytes(third.seen_by_host(), noise(recorded_bytes, 1));
}

TEST(command_buffer, LastReleaseWaitsForItsSubmissions) {
  checks("urCommandBufferReleaseExp: blocks on completion if the count becomes zero");
  const Bench bench;
  const Memory result = bench.memory(MemoryKind::host, Bytes(recorded_bytes));
  Recording commands(bench);
  commands.fill(at_once, result, {6});
  commands.finalize();
  commands.enqueue(bench.queue).reset();
  commands.release();
  expect_bytes(result.seen_by_host(), Bytes(recorded_bytes, 6));
}

TEST(command_buffer, IsFinalizedOnce) {
  checks("urCommandBufferFinalizeExp: INVALID_OPERATION if it has already been finalized");
  const Bench bench;
  Recording empty(bench);
  empty.run();
  EXPECT_RESULT(urCommandBufferFinalizeExp(empty), UR_RESULT_ERROR_INVALID_OPERATION);
}

// An adapter may answer as it likes for a property that it ignores, and one that orders every
// command buffer ignores isInOrder. None can ignore isUpdatable, which decides an update's result.
TEST(command_buffer, ReportsItsDescriptor) {
  checks("UR_EXP_COMMAND_BUFFER_INFO_DESCRIPTOR: as it was created, in what cannot be ignored");
  const Bench bench;
  const auto says_updatable = [&](bool updatable) {
    const Recording commands(bench, {.updatable = updatable});
    const auto descriptor = info<ur_exp_command_buffer_desc_t>(
        info_source(commands), UR_EXP_COMMAND_BUFFER_INFO_DESCRIPTOR);
    EXPECT_EQ(descriptor.stype, UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_DESC);
    return descriptor.isUpdatable != 0;
  };
  EXPECT_FALSE(says_updatable(false));
  if (info<std::uint32_t>(bench.device, UR_DEVICE_INFO_COMMAND_BUFFER_UPDATE_CAPABILITIES_EXP) !=
      0) {
    EXPECT_TRUE(says_updatable(true));
  }
}

TEST_IN_EACH_SETTING(command_buffer, EachLaunchKeepsItsOwnArguments) {
  checks("urCommandBufferAppendKernelLaunchExp: uses the arguments that were set at the time");
  const BuiltKernel add(setting, "add");
  const Memory memory = setting.memory(MemoryKind::device, Bytes(96));
  Recording commands(setting);
  setting.distract();
  const SyncPoint first =
      commands.launch(at_once, addition(add, pointer_argument(memory.at()), 64, 1));
  setting.distract();
  commands.launch({first}, addition(add, pointer_argument(memory.at(32)), 64, 2));
  setting.distract();
  commands.run();
  commands.run();
  expect_bytes(setting.content(memory),
               overwritten(overwritten(Bytes(96, 6), 0, Bytes(32, 2)), 64, Bytes(32, 4)));
}

TEST(command_buffer, AnEmptyLaunchRunsNothingAndPassesOnItsSyncPoints) {
  checks("urCommandBufferAppendKernelLaunchExp: the global size is the number of work-items");
  const Bench bench;
  const BuiltKernel add(bench, "add");
  const Memory memory = bench.memory(MemoryKind::device, Bytes(recorded_bytes));
  const Memory result = bench.memory(MemoryKind::host, Bytes(recorded_bytes));
  Recording commands(bench);
  RecordedKernel empty = addition(add, pointer_argument(memory.at()), recorded_bytes, 1);
  empty.range = {{0}};
  SyncPoint launched = 0;
  NEEDS((Need{append_kernel(commands, empty, {commands.fill(at_once, memory, {4})}, &launched) ==
                  UR_RESULT_SUCCESS,
              "an adapter that takes an empty range"}));
  commands.copy({launched}, result, memory);
  commands.run();
  expect_bytes(result.seen_by_host(), Bytes(recorded_bytes, 4));
}

TEST(command_buffer, AnInOrderOneIgnoresSyncPoints) {
  checks("ur_exp_command_buffer_desc_t::isInOrder: explicit sync points are ignored");
  suspect({"urCommandBufferCreateExp"});
  const Bench bench;
  const Memory memory = bench.memory(MemoryKind::device, recorded_bytes);
  const Memory result = bench.memory(MemoryKind::host, Bytes(recorded_bytes));
  Recording commands(bench, {.in_order = true});
  const SyncPoint first = commands.fill(at_once, memory, {1});
  // An adapter may make several nodes of this one.
  commands.fill({first}, memory, noise(32, 1));
  commands.copy({first}, result, memory);
  commands.run();
  expect_bytes(result.seen_by_host(), repeated(noise(32, 1), recorded_bytes));
}

TEST(command_buffer, TwoOfThemShareAKernelAndNothingElse) {
  checks("urCommandBufferAppendKernelLaunchExp: each command keeps its own arguments");
  const Bench bench;
  const Memory memory = bench.memory(MemoryKind::device, Bytes(64));
  const BuiltKernel add(bench, "add");
  Recording first(bench);
  Recording second(bench);
  first.launch(at_once, addition(add, pointer_argument(memory.at()), 64, 1));
  second.launch(at_once, addition(add, pointer_argument(memory.at()), 64, 4));
  second.run();
  second.release();
  first.run();
  expect_bytes(bench.content(memory), Bytes(64, 5));
}

TEST(command_buffer, CanBeReleasedUnfinishedOrUnused) {
  checks("urCommandBufferReleaseExp: frees it in any state, and runs nothing");
  const Bench bench;
  const Memory memory = bench.memory(MemoryKind::host, Bytes(recorded_bytes));
  for (const bool is_finalized : {false, true}) {
    const Recording commands(bench);
    commands.fill(at_once, memory, {1});
    if (is_finalized) commands.finalize();
  }
  bench.finish();
  expect_bytes(memory.seen_by_host(), Bytes(recorded_bytes));
}

TEST(command_buffer, AProfiledSubmissionIsTimed) {
  checks("ur_exp_command_buffer_desc_t::enableProfiling: its event has a start and an end");
  suspect({command_buffer_submitter});
  const Bench bench;
  const Memory memory = bench.memory(MemoryKind::device, recorded_bytes);
  const Queue queue = bench.another_queue(UR_QUEUE_FLAG_PROFILING_ENABLE);
  const Recording commands(bench, {.profiled = true});
  commands.fill(at_once, memory, {1});
  commands.finalize();
  std::vector<std::uint64_t> times;
  for (int round = 0; round < 2; ++round) {
    const Event done = commands.enqueue(queue);
    wait_for(done);
    for (const auto moment : {UR_PROFILING_INFO_COMMAND_START, UR_PROFILING_INFO_COMMAND_END}) {
      times.push_back(time_of(done, moment));
    }
  }
  EXPECT_TRUE(std::ranges::is_sorted(times)) << "its times are out of order";
}

TEST(command_buffer, EventsOfACommandAreAsTheDeviceSays) {
  checks("urCommandBufferAppendUSMMemcpyExp: its own list and event, or UNSUPPORTED_FEATURE");
  const Bench bench;
  const Memory memory = bench.memory(MemoryKind::device, Bytes(recorded_bytes));
  const Memory result = bench.memory(MemoryKind::host, Bytes(recorded_bytes));
  const Queue other = bench.another_queue();
  const Recording commands(bench);
  const Event filled = start_fill(other, memory, 5);
  Event copied;
  const ur_result_t appended =
      urCommandBufferAppendUSMMemcpyExp(commands, result.at(), memory.at(), recorded_bytes, 0,
                                        nullptr, 1, filled.list(), nullptr, copied.out(), nullptr);
  if (!feature(bench.device, UR_DEVICE_INFO_COMMAND_BUFFER_EVENT_SUPPORT_EXP).met) {
    return expect_result(appended, {UR_RESULT_ERROR_UNSUPPORTED_FEATURE},
                         "urCommandBufferAppendUSMMemcpyExp");
  }
  must_succeed(appended, "urCommandBufferAppendUSMMemcpyExp");
  commands.finalize();
  const Event submitted = commands.enqueue(bench.queue);
  wait_for(copied);
  expect_bytes(result.seen_by_host(), Bytes(recorded_bytes, 5));
}

#ifdef UNDERSTUDY_UR_HAS_urCommandBufferAppendNativeCommandExp
TEST(command_buffer, ANativeCommandKeepsItsPlace) {
  checks(
      "urCommandBufferAppendNativeCommandExp: what it adds to the child runs between the others");
  const Bench bench;
  NEEDS(hip_runtime());
  const Memory memory = bench.memory(MemoryKind::device, Bytes(recorded_bytes));
  const Memory result = bench.memory(MemoryKind::host, Bytes(recorded_bytes));
  for (const bool is_in_order : {false, true}) {
    const Recording child(bench);
    Recording commands(bench, {.in_order = is_in_order});
    ur_native_handle_t graph = 0;
    MAY_DECLINE(urCommandBufferGetNativeHandleExp(child, &graph));
    std::function<void()> add_node = [&] {
      hip().add_fill_to_graph(reinterpret_cast<void*>(graph), memory.at(), 2, 100);
    };
    const SyncPoint filled = commands.fill(at_once, memory, {1});
    SyncPoint native = 0;
    MAY_DECLINE(urCommandBufferAppendNativeCommandExp(
        commands, [](void* work) { (*static_cast<std::function<void()>*>(work))(); }, &add_node,
        child, 1, &filled, &native));
    commands.copy({native}, result, memory);
    commands.run();
    expect_bytes(result.seen_by_host(), overwritten(Bytes(recorded_bytes, 1), 0, Bytes(100, 2)));
  }
}
#endif

}  // namespace
}  // namespace understudy::conformance::ur
