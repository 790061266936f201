#include <understudy/conformance.hpp>

namespace understudy::conformance::ur {
namespace {

using Counts = std::array<std::uint32_t, 3>;

LaunchReport report_of(const Bench& bench, ur_kernel_handle_t kernel, const Range& range) {
  const Memory memory = bench.memory(MemoryKind::host, Bytes(sizeof(LaunchReport)));
  wait_for(launch(bench.queue, kernel, {pointer_argument(memory.at())}, range));
  return memory.seen_as<LaunchReport>();
}

TEST_IN_EACH_SETTING(kernel, RunsOnItsQueuesDevice) {
  checks("urEnqueueKernelLaunch: executes the kernel on the queue's device");
  setting.distract();
  const BuiltKernel kernel(setting, "report_launch");
  setting.distract();
  const LaunchReport report = report_of(setting, kernel, {{64}, {32}});
  EXPECT_EQ(hip().pointer_facts(report.anchor).ordinal, ordinal_of(setting.device));
  EXPECT_EQ(report.groups, (Counts{2, 1, 1}));
  setting.distract();
}

TEST(kernel, KnowsItsNameAndOrigin) {
  checks("ur_kernel_info_t: the kernel's name, program and context");
  const Bench bench;
  const BuiltKernel add(bench, "add");
  EXPECT_EQ(info_text(info_source(add.kernel), UR_KERNEL_INFO_FUNCTION_NAME), "add");
  EXPECT_EQ(info<ur_program_handle_t>(add.kernel, UR_KERNEL_INFO_PROGRAM), add.program.get());
  EXPECT_EQ(info<ur_context_handle_t>(add.kernel, UR_KERNEL_INFO_CONTEXT), bench.context.get());
}

TEST(kernel, KnowsItsNumberOfArguments) {
  checks("UR_KERNEL_INFO_NUM_ARGS: the kernel's number of arguments");
  const Bench bench;
  EXPECT_EQ(info<std::uint32_t>(BuiltKernel(bench, "add").kernel, UR_KERNEL_INFO_NUM_ARGS), 3U);
}

TEST(kernel, GroupLimitsFitTheDevice) {
  checks("ur_kernel_group_info_t, ur_kernel_sub_group_info_t: limits for a launch on the device");
  const Bench bench;
  const BuiltKernel kernel(bench, "report_launch");
  const DeviceFacts facts = hip().device_facts(ordinal_of(bench.device));
  const auto largest =
      info<std::size_t>(group_info(kernel, bench.device), UR_KERNEL_GROUP_INFO_WORK_GROUP_SIZE);
  EXPECT_LE(largest, facts.max_threads_per_block);
  EXPECT_EQ(report_of(bench, kernel, {{largest}, {largest}}).group_size[0], largest);
  EXPECT_EQ(info<std::uint32_t>(sub_group_info(kernel, bench.device),
                                UR_KERNEL_SUB_GROUP_INFO_MAX_SUB_GROUP_SIZE),
            facts.warp_size);
}

TEST(kernel, LargestGlobalSizeIsWithinTheDevices) {
  checks("UR_KERNEL_GROUP_INFO_GLOBAL_WORK_SIZE: the maximum global size");
  const Bench bench;
  const BuiltKernel kernel(bench, "add");
  const DeviceFacts facts = hip().device_facts(ordinal_of(bench.device));
  const auto largest = info<std::array<std::size_t, 3>>(group_info(kernel, bench.device),
                                                        UR_KERNEL_GROUP_INFO_GLOBAL_WORK_SIZE);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    EXPECT_GT(largest[axis], 0U);
    EXPECT_LE(largest[axis], facts.max_grid_blocks[axis] * facts.max_block_threads[axis]);
  }
}

TEST(kernel, EachDimensionKeepsItsSizes) {
  checks(
      "urEnqueueKernelLaunch: the global size is in work-items, split into groups of the local "
      "size");
  const Bench bench;
  const BuiltKernel kernel(bench, "report_launch");
  const LaunchReport plane = report_of(bench, kernel, {{24, 10}, {8, 2}});
  EXPECT_EQ(plane.groups, (Counts{3, 5, 1}));
  EXPECT_EQ(plane.group_size, (Counts{8, 2, 1}));
  const LaunchReport space = report_of(bench, kernel, {{24, 10, 28}, {8, 2, 4}});
  EXPECT_EQ(space.groups, (Counts{3, 5, 7}));
  EXPECT_EQ(space.group_size, (Counts{8, 2, 4}));
}

TEST(kernel, EachLaunchHasItsOwnOffset) {
  checks("urEnqueueKernelLaunch, HIP.rst: a kernel that is instrumented for it gets the offset");
  const Bench bench;
  const BuiltKernel kernel(bench, "report_offset");
  const Memory result = bench.memory(MemoryKind::host, noise(sizeof(Counts), 1));
  for (const Counts& offset : {Counts{5, 7, 9}, Counts{}, Counts{0, 3, 0}}) {
    wait_for(launch(bench.queue, kernel, {pointer_argument(result.at())},
                    {.global = {4, 4, 4}, .offset = {offset.begin(), offset.end()}}));
    expect_bytes(result.seen_by_host(), bytes_at(offset.data(), sizeof offset));
  }
}

TEST(kernel, AnEmptyRangeRunsNothing) {
  checks("urEnqueueKernelLaunch: the global size is the number of work-items that execute");
  const Bench bench;
  const BuiltKernel kernel(bench, "report_launch");
  const Bytes before = noise(sizeof(LaunchReport), 1);
  const Memory result = bench.memory(MemoryKind::host, before);
  // The specification does not say whether that is an error.
  static_cast<void>(enqueue_kernel(bench.queue, kernel, {pointer_argument(result.at())}, {{0}}));
  bench.finish();
  expect_bytes(result.seen_by_host(), before);
}

TEST(kernel, AChosenGroupSizeCoversTheRangeExactly) {
  checks("urEnqueueKernelLaunch: without a local size, the implementation chooses one");
  const Bench bench;
  const BuiltKernel kernel(bench, "report_launch");
  for (const Range& range : {Range{{1}}, Range{{1031}}, Range{{6000, 7}}, Range{{96, 2048, 15}}}) {
    const LaunchReport report = report_of(bench, kernel, range);
    for (std::size_t axis = 0; axis < 3; ++axis) {
      EXPECT_EQ(report.groups[axis] * report.group_size[axis],
                axis < range.global.size() ? range.global[axis] : 1);
    }
  }
}

TEST(kernel, ASuggestedGroupSizeCanBeLaunched) {
  checks("urKernelGetSuggestedLocalWorkSize: a local size for that global size");
  const Bench bench;
  const BuiltKernel kernel(bench, "report_launch");
  Range range{{6000, 14}, {0, 0}};
  const std::array<std::size_t, 2> offset{};
  MAY_DECLINE(urKernelGetSuggestedLocalWorkSize(kernel, bench.queue, 2, offset.data(),
                                                range.global.data(), range.local.data()));
  ASSERT_TRUE(range.local[0] != 0 && range.local[1] != 0);
  EXPECT_EQ(report_of(bench, kernel, range).groups[0] * range.local[0], range.global[0]);
}

TEST(kernel, AnImpossibleGroupIsRefused) {
  checks("urEnqueueKernelLaunch: INVALID_WORK_GROUP_SIZE");
  const Bench bench;
  const BuiltKernel kernel(bench, "report_launch");
  const Memory report = bench.memory(MemoryKind::device, sizeof(LaunchReport));
  const auto limit = info<std::size_t>(bench.device, UR_DEVICE_INFO_MAX_WORK_GROUP_SIZE);
  for (const Range& range : {Range{{2 * limit}, {2 * limit}}, Range{{limit, 2}, {limit, 2}}}) {
    EXPECT_RESULT(enqueue_kernel(bench.queue, kernel, {pointer_argument(report.at())}, range),
                  UR_RESULT_ERROR_INVALID_WORK_GROUP_SIZE, UR_RESULT_ERROR_INVALID_WORK_ITEM_SIZE);
  }
}

TEST(kernel, AHugeRangeIsRunWholeOrRefused) {
  checks("urEnqueueKernelLaunch: the global size is the number of work-items that execute");
  const Bench bench;
  const BuiltKernel kernel(bench, "report_launch");
  const Memory memory = bench.memory(MemoryKind::host, Bytes(sizeof(LaunchReport)));
  constexpr std::size_t work_items = (std::size_t{1} << 32) + 5;
  if (enqueue_kernel(bench.queue, kernel, {pointer_argument(memory.at())}, {{work_items}, {1}}) !=
      UR_RESULT_SUCCESS)
    return;
  bench.finish();
  const auto report = memory.seen_as<LaunchReport>();
  EXPECT_EQ(std::size_t{report.groups[0]} * report.group_size[0], work_items);
}

#ifdef UNDERSTUDY_UR_HAS_ur_kernel_launch_property_t
TEST(kernel, LaunchPropertiesAreAsTheDeviceSays) {
  checks("urEnqueueKernelLaunch: UNSUPPORTED_FEATURE for a property that the device lacks");
  const Bench bench;
  const BuiltKernel kernel(bench, "report_launch");
  const Memory report = bench.memory(MemoryKind::device, sizeof(LaunchReport));
  MUST(urKernelSetArgPointer(kernel, 0, nullptr, report.at()));
  const auto launch_with = [&](const ur_kernel_launch_property_t& property) {
    const std::size_t size = 1;
    return urEnqueueKernelLaunch(bench.queue, kernel, 1, nullptr, &size, &size, 1, &property, 0,
                                 nullptr, nullptr);
  };
  const auto offered = info<ur_kernel_launch_properties_flags_t>(
      bench.device, UR_DEVICE_INFO_KERNEL_LAUNCH_CAPABILITIES);
  must_succeed(launch_with({UR_KERNEL_LAUNCH_PROPERTY_ID_IGNORE, {}}), "a launch with no property");
  if ((offered & UR_KERNEL_LAUNCH_PROPERTIES_FLAG_CLUSTER_DIMENSION) == 0) {
    expect_result(
        launch_with({UR_KERNEL_LAUNCH_PROPERTY_ID_CLUSTER_DIMENSION, {.clusterDim = {1, 1, 1}}}),
        {UR_RESULT_ERROR_INVALID_OPERATION, UR_RESULT_ERROR_UNSUPPORTED_FEATURE},
        "a launch in clusters");
  }
  bench.finish();
  if ((offered & UR_KERNEL_LAUNCH_PROPERTIES_FLAG_COOPERATIVE) != 0) return;
  const std::size_t group_size = 1;
  std::uint32_t groups = 0;
  EXPECT_RESULT(
      urKernelSuggestMaxCooperativeGroupCount(kernel, bench.device, 1, &group_size, 0, &groups),
      UR_RESULT_ERROR_UNSUPPORTED_FEATURE);
}
#endif

#ifdef UNDERSTUDY_UR_HAS_ur_kernel_launch_ext_properties_t
TEST(kernel, LaunchPropertiesAreAsTheDeviceSays) {
  checks("urEnqueueKernelLaunchWithArgsExp: a property that the device lacks is refused");
  const Bench bench;
  const BuiltKernel add(bench, "add");
  const Memory memory = bench.memory(MemoryKind::device, Bytes(64));
  const std::vector arguments{pointer_argument(memory.at()), value_argument(64), value_argument(1)};
  const auto list = described(arguments);
  const auto offered = info<ur_kernel_launch_properties_flags_t>(
      bench.device, UR_DEVICE_INFO_KERNEL_LAUNCH_CAPABILITIES);
  const auto launch_with = [&](void* next) {
    const ur_kernel_launch_ext_properties_t properties{
        UR_STRUCTURE_TYPE_KERNEL_LAUNCH_EXT_PROPERTIES, next, 0};
    const std::size_t size = 64;
    return urEnqueueKernelLaunchWithArgsExp(bench.queue, add, 1, nullptr, &size, &size, list.size(),
                                            list.data(), &properties, 0, nullptr, nullptr);
  };
  must_succeed(launch_with(nullptr), "a launch with no property");
  if ((offered & UR_KERNEL_LAUNCH_PROPERTIES_FLAG_CLUSTER_DIMENSION) == 0) {
    ur_kernel_launch_cluster_property_t cluster{
        UR_STRUCTURE_TYPE_KERNEL_LAUNCH_CLUSTER_PROPERTY, nullptr, {1, 1, 1}};
    expect_result(launch_with(&cluster),
                  {UR_RESULT_ERROR_INVALID_OPERATION, UR_RESULT_ERROR_UNSUPPORTED_FEATURE},
                  "a launch in clusters");
  }
  expect_bytes(bench.content(memory), Bytes(64, 1));
}
#endif

#ifdef UNDERSTUDY_UR_HAS_urKernelGetSuggestedLocalWorkSizeWithArgs
TEST(kernel, AGroupSizeThatIsSuggestedForArgumentsCanBeLaunched) {
  checks("urKernelGetSuggestedLocalWorkSizeWithArgs: a local size for that global size");
  const Bench bench;
  const BuiltKernel add(bench, "add");
  const Memory memory = bench.memory(MemoryKind::device, Bytes(600));
  const std::vector arguments{pointer_argument(memory.at()), value_argument(600),
                              value_argument(1)};
  const auto list = described(arguments);
  Range range{{600}, {0}, {0}};
  MAY_DECLINE(urKernelGetSuggestedLocalWorkSizeWithArgs(add, bench.queue, 1, range.offset.data(),
                                                        range.global.data(), list.size(),
                                                        list.data(), range.local.data()));
  ASSERT_NE(range.local[0], 0U);
  wait_for(launch(bench.queue, add, arguments, range));
  expect_bytes(bench.content(memory), Bytes(600, 1));
}
#endif

TEST(kernel, AcceptsTheHintThatItUsesUsm) {
  checks("urKernelSetExecInfo: the kernel might access data through USM pointers");
  const Bench bench;
  const BuiltKernel kernel(bench, "report_launch");
  const ur_bool_t indirect = 1;
  MAY_DECLINE(urKernelSetExecInfo(kernel, UR_KERNEL_EXEC_INFO_USM_INDIRECT_ACCESS, sizeof indirect,
                                  nullptr, &indirect));
  EXPECT_EQ(report_of(bench, kernel, {{4}, {4}}).group_size[0], 4U);
}

TEST(kernel, HintsLeaveItsOwnLocalMemoryAlone) {
  checks("urKernelSetExecInfo: a list of pointers and a cache configuration change no result");
  const Bench bench;
  const BuiltKernel reverse(bench, "reverse");
  Bytes content = noise(64, 1);
  const Memory memory = bench.memory(MemoryKind::device, content);
  const auto run_with = [&](ur_kernel_exec_info_t hint, const auto& value) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): one of the values is a pointer.
    EXPECT_RESULT(urKernelSetExecInfo(reverse, hint, sizeof value, nullptr, &value),
                  UR_RESULT_SUCCESS, UR_RESULT_ERROR_UNSUPPORTED_FEATURE);
    wait_for(launch(bench.queue, reverse, {pointer_argument(memory.at())}, {{1}}));
    std::ranges::reverse(content);
    expect_bytes(bench.content(memory), content);
  };
  run_with(UR_KERNEL_EXEC_INFO_USM_PTRS, std::array{memory.at()});
  run_with(UR_KERNEL_EXEC_INFO_CACHE_CONFIG, UR_KERNEL_CACHE_CONFIG_LARGE_SLM);
  run_with(UR_KERNEL_EXEC_INFO_CACHE_CONFIG, UR_KERNEL_CACHE_CONFIG_LARGE_DATA);
}

TEST(kernel, NativeHandleGivesTheSameKernel) {
  checks("urKernelCreateWithNativeHandle: a kernel over that handle, which it does not own");
  const Bench bench;
  const BuiltKernel kernel(bench, "report_launch");
  ur_native_handle_t native = 0;
  Kernel twin;
  const ur_result_t exported = urKernelGetNativeHandle(kernel, &native);
  if (exported == UR_RESULT_ERROR_UNSUPPORTED_FEATURE) {
    EXPECT_RESULT(
        urKernelCreateWithNativeHandle(0, bench.context, kernel.program, nullptr, twin.out()),
        UR_RESULT_ERROR_UNSUPPORTED_FEATURE);
  }
  may_decline(exported, "urKernelGetNativeHandle");
  MAY_DECLINE(
      urKernelCreateWithNativeHandle(native, bench.context, kernel.program, nullptr, twin.out()));
  EXPECT_EQ(report_of(bench, twin, {{4}, {4}}).group_size[0], 4U);
}

TEST(kernel, ResourcesAreThoseOfItsHipFunction) {
  checks("ur_kernel_group_info_t, ur_kernel_sub_group_info_t: what this kernel needs and can have");
  const Bench bench;
  const std::size_t warp_size = hip().device_facts(ordinal_of(bench.device)).warp_size;
  for (const char* name : {"add", "reverse"}) {
    const BuiltKernel kernel(bench, name);
    const KernelFacts facts =
        hip().kernel_facts(ordinal_of(bench.device), program_binary(bench.device).data(), name);
    const auto size = [&](int query) {
      return info<std::size_t>(group_info(kernel, bench.device), query);
    };
    EXPECT_EQ(size(UR_KERNEL_GROUP_INFO_WORK_GROUP_SIZE), facts.max_threads_per_block);
    EXPECT_EQ(size(UR_KERNEL_GROUP_INFO_LOCAL_MEM_SIZE), facts.shared_bytes);
    EXPECT_EQ(size(UR_KERNEL_GROUP_INFO_PRIVATE_MEM_SIZE), facts.private_bytes);
    EXPECT_EQ(size(UR_KERNEL_GROUP_INFO_PREFERRED_WORK_GROUP_SIZE_MULTIPLE), warp_size);
    EXPECT_EQ(info<std::uint32_t>(sub_group_info(kernel, bench.device),
                                  UR_KERNEL_SUB_GROUP_INFO_MAX_NUM_SUB_GROUPS),
              facts.max_threads_per_block / warp_size);
    EXPECT_EQ(info<std::uint32_t>(kernel.kernel, UR_KERNEL_INFO_NUM_REGS), facts.registers);
  }
}

// Releases of ROCm differ in how many groups each axis can have.
TEST(kernel, AnAwkwardRangeIsRunExactlyOrRefused) {
  checks("urEnqueueKernelLaunch: the global size is the number of work-items that execute");
  const Bench bench;
  const BuiltKernel kernel(bench, "report_launch");
  for (const Range& range : {Range{{100}, {64}}, Range{{8, 7}, {8, 2}}, Range{{1, 65600}}}) {
    const Memory memory = bench.memory(MemoryKind::host, Bytes(sizeof(LaunchReport)));
    if (enqueue_kernel(bench.queue, kernel, {pointer_argument(memory.at())}, range) !=
        UR_RESULT_SUCCESS)
      continue;
    bench.finish();
    const auto report = memory.seen_as<LaunchReport>();
    for (std::size_t axis = 0; axis < range.global.size(); ++axis) {
      EXPECT_EQ(report.groups[axis] * report.group_size[axis], range.global[axis]);
    }
  }
}

TEST(kernel, AnOffsetOfFewerAxesLeavesTheOthersAtZero) {
  checks("urEnqueueKernelLaunch: the offset has `workDim` values, and no earlier launch's");
  const Bench bench;
  const BuiltKernel kernel(bench, "report_offset");
  const Memory result = bench.memory(MemoryKind::host, noise(sizeof(Counts), 1));
  for (const Range& range : {Range{{2, 2, 2}, {}, {5, 7, 9}}, Range{{2}, {}, {3}}}) {
    wait_for(launch(bench.queue, kernel, {pointer_argument(result.at())}, range));
  }
  const Counts expected{3, 0, 0};
  expect_bytes(result.seen_by_host(), bytes_at(expected.data(), sizeof expected));
}

}  // namespace
}  // namespace understudy::conformance::ur
