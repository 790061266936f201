#include <understudy/conformance.hpp>

#ifdef UR_UPDATES_LAUNCHES_BY_LIST

namespace understudy::conformance::ur {
namespace {

using CommandHandle = ur_exp_command_buffer_command_handle_t;

constexpr std::size_t updated_bytes = 64;
constexpr auto of_arguments = UR_DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_KERNEL_ARGUMENTS;
constexpr auto of_kernels = UR_DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_KERNEL_HANDLE;
constexpr auto of_ranges = UR_DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_GLOBAL_WORK_SIZE |
                           UR_DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_LOCAL_WORK_SIZE |
                           UR_DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_GLOBAL_WORK_OFFSET;

Recording updatable(const Bench& bench, std::uint32_t updates) {
  demand(feature(bench.device, UR_DEVICE_INFO_COMMAND_BUFFER_SUPPORT_EXP));
  const auto offered =
      info<std::uint32_t>(bench.device, UR_DEVICE_INFO_COMMAND_BUFFER_UPDATE_CAPABILITIES_EXP);
  demand({(offered & updates) == updates, "a device that makes such updates to a command buffer"});
  return Recording(bench, {.in_order = true, .updatable = true});
}

CommandHandle named_launch(const Recording& commands, const RecordedKernel& kernel) {
  CommandHandle command = nullptr;
  must_succeed(append_kernel(commands, kernel, {}, nullptr, &command), "appending a launch");
  return command;
}

/// What is left empty stays as it is.
struct Update {
  CommandHandle command;
  std::map<std::uint32_t, KernelArgument> arguments = {};
  Range range = {};
  ur_kernel_handle_t kernel = nullptr;
};

/// An update in UR's form, with the lists that it points to.
struct UpdateDescriptor {
  explicit UpdateDescriptor(Update& update);
  UpdateDescriptor(const UpdateDescriptor&) = delete;
  UpdateDescriptor& operator=(const UpdateDescriptor&) = delete;

  std::vector<ur_exp_command_buffer_update_memobj_arg_desc_t> buffers;
  std::vector<ur_exp_command_buffer_update_pointer_arg_desc_t> pointers;
  std::vector<ur_exp_command_buffer_update_value_arg_desc_t> values;
  ur_exp_command_buffer_update_kernel_launch_desc_t descriptor{};
};

UpdateDescriptor::UpdateDescriptor(Update& update) {
  for (const auto& [index, argument] : update.arguments) {
    if (argument.kind == KernelArgument::Kind::buffer) {
      buffers.push_back({UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_UPDATE_MEMOBJ_ARG_DESC, nullptr,
                         index, nullptr, argument.buffer});
    } else if (argument.kind == KernelArgument::Kind::pointer) {
      pointers.push_back({UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_UPDATE_POINTER_ARG_DESC, nullptr,
                          index, nullptr, &argument.pointer});
    } else {
      const bool is_local = argument.kind == KernelArgument::Kind::local;
      values.push_back({UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_UPDATE_VALUE_ARG_DESC, nullptr, index,
                        is_local ? argument.local_bytes : argument.value.size(), nullptr,
                        is_local ? nullptr : argument.value.data()});
    }
  }
  const auto count = [](const auto& list) { return static_cast<std::uint32_t>(list.size()); };
  const auto list = [](auto& all) { return all.empty() ? nullptr : all.data(); };
  descriptor = {UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_UPDATE_KERNEL_LAUNCH_DESC,
                nullptr,
                update.command,
                update.kernel,
                count(buffers),
                count(pointers),
                count(values),
                std::max(count(update.range.global), 1U),
                list(buffers),
                list(pointers),
                list(values),
                list(update.range.offset),
                list(update.range.global),
                list(update.range.local)};
}

ur_result_t apply(const Recording& commands, Update update) {
  const UpdateDescriptor described(update);
  return urCommandBufferUpdateKernelLaunchExp(commands, 1, &described.descriptor);
}

void must_apply(const Recording& commands, const Update& update, Where where = Where::current()) {
  must_succeed(apply(commands, update), "urCommandBufferUpdateKernelLaunchExp", where);
}

TEST_IN_EACH_SETTING(command_buffer_update, ChangesLaterSubmissionsOnly) {
  checks("urCommandBufferUpdateKernelLaunchExp: synchronous, and may be called while it executes");
  const BuiltKernel add(setting, "add");
  const Memory first = setting.memory(MemoryKind::device, Bytes(updated_bytes));
  const Memory second = setting.memory(MemoryKind::device, Bytes(updated_bytes));
  Recording commands = updatable(setting, of_arguments);
  const CommandHandle launch =
      named_launch(commands, addition(add, pointer_argument(first.at()), updated_bytes, 1));
  commands.finalize();
  const Event pending = commands.enqueue(setting.queue);
  setting.distract();
  must_apply(commands, {launch, {{0, pointer_argument(second.at())}, {2, value_argument(5)}}});
  commands.run();
  expect_bytes(setting.content(first), Bytes(updated_bytes, 1));
  expect_bytes(setting.content(second), Bytes(updated_bytes, 5));
}

TEST(command_buffer_update, TakesAnotherBuffer) {
  checks("ur_exp_command_buffer_update_memobj_arg_desc_t: the new value of a buffer argument");
  suspect({"urCommandBufferUpdateKernelLaunchExp"});
  const Bench bench;
  const BuiltKernel add(bench, "add");
  const Buffer first = bench.buffer(Bytes(updated_bytes));
  const Buffer second = bench.buffer(noise(updated_bytes, 1));
  Recording commands = updatable(bench, of_arguments);
  const CommandHandle launch =
      named_launch(commands, addition(add, buffer_argument(first), updated_bytes, 3));
  commands.finalize();
  must_apply(commands, {launch, {{0, buffer_argument(second)}}});
  commands.run();
  expect_bytes(bench.content(first, updated_bytes), Bytes(updated_bytes));
  expect_bytes(bench.content(second, updated_bytes), increased(noise(updated_bytes, 1), 3));
}

TEST(command_buffer_update, KeepsTheArgumentsThatItDoesNotName) {
  checks("urCommandBufferUpdateKernelLaunchExp: updates the listed arguments of one command");
  const Bench bench;
  const BuiltKernel add(bench, "add");
  const Memory first = bench.memory(MemoryKind::device, Bytes(updated_bytes));
  const Memory second = bench.memory(MemoryKind::device, Bytes(updated_bytes));
  Recording commands = updatable(bench, of_arguments);
  const CommandHandle launch =
      named_launch(commands, addition(add, pointer_argument(first.at()), updated_bytes, 1));
  named_launch(commands, addition(add, pointer_argument(second.at()), updated_bytes, 2));
  commands.finalize();
  must_apply(commands, {launch, {{2, value_argument(7)}}});
  commands.run();
  expect_bytes(bench.content(first), Bytes(updated_bytes, 7));
  expect_bytes(bench.content(second), Bytes(updated_bytes, 2));
}

TEST(command_buffer_update, ALargerLocalArgumentMovesTheNext) {
  checks("ur_exp_command_buffer_update_value_arg_desc_t: without a value, a local argument's size");
  suspect({"urCommandBufferUpdateKernelLaunchExp"});
  const Bench bench;
  const BuiltKernel kernel(bench, "report_locals");
  const Memory result = bench.memory(MemoryKind::host, Bytes(sizeof(LocalsReport)));
  Recording commands = updatable(bench, of_arguments);
  const CommandHandle launch = named_launch(
      commands,
      {kernel,
       {pointer_argument(result.at()), local_argument(8), value_argument(7), local_argument(64)},
       {{1}}});
  commands.finalize();
  must_apply(commands, {launch, {{1, local_argument(1000)}}});
  commands.run();
  const auto [first_at, second_at, total] = result.seen_as<LocalsReport>();
  EXPECT_TRUE(first_at + 1000 <= second_at || second_at + 64 <= first_at)
      << "1000 bytes at " << first_at << ", 64 at " << second_at;
  EXPECT_LE(std::max(first_at + 1000, second_at + 64), total);
}

/// Gives `check` what the kernel saw of its launch, once that was updated to the range.
void run_updated_to(const Range& range, const auto& check) {
  const Bench bench;
  const BuiltKernel kernel(bench, "report_launch");
  const Memory result = bench.memory(MemoryKind::host, Bytes(sizeof(LaunchReport)));
  Recording commands = updatable(bench, of_ranges);
  const CommandHandle launch =
      named_launch(commands, {kernel, {pointer_argument(result.at())}, {{64}, {32}}});
  commands.finalize();
  must_apply(commands, {.command = launch, .range = range});
  commands.run();
  check(result.seen_as<LaunchReport>());
}

void expect_range_after_update(const Range& range, std::array<std::uint32_t, 3> groups) {
  checks("ur_exp_command_buffer_update_kernel_launch_desc_t: the new dimensions and sizes");
  suspect({"urCommandBufferUpdateKernelLaunchExp"});
  run_updated_to(range, [&](const LaunchReport& report) { EXPECT_EQ(report.groups, groups); });
}

TEST(command_buffer_update, ChangesTheSizes) { expect_range_after_update({{96}, {8}}, {12, 1, 1}); }

TEST(command_buffer_update, ChangesTheNumberOfDimensions) {
  expect_range_after_update({{24, 10}, {8, 2}, {0, 0}}, {3, 5, 1});
}

TEST(command_buffer_update, TakesOnlyAKernelThatWasNamed) {
  checks("urCommandBufferUpdateKernelLaunchExp: hNewKernel is an alternative, or INVALID_VALUE");
  const Bench bench;
  const BuiltKernel add(bench, "add");
  const Kernel copy = make_kernel(add.program, "copy");
  const Kernel stranger = make_kernel(add.program, "report_launch");
  const Memory from = bench.memory(MemoryKind::device, noise(updated_bytes, 1));
  const Memory to = bench.memory(MemoryKind::device, Bytes(updated_bytes));
  Recording commands = updatable(bench, of_arguments | of_kernels);
  RecordedKernel recorded = addition(add, pointer_argument(to.at()), updated_bytes, 1);
  recorded.alternatives = {copy};
  const CommandHandle launch = named_launch(commands, recorded);
  commands.finalize();
  must_apply(commands, {.command = launch,
                        .arguments = {{0, pointer_argument(to.at())},
                                      {1, pointer_argument(from.at())},
                                      {2, value_argument(updated_bytes)}},
                        .kernel = copy});
  commands.run();
  expect_bytes(bench.content(to), noise(updated_bytes, 1));
  expect_result(apply(commands, {.command = launch, .kernel = stranger}),
                {UR_RESULT_ERROR_INVALID_VALUE}, "an update to a kernel that was not named");
}

TEST(command_buffer_update, NeedsItsOwnFinalizedCommandBuffer) {
  checks("urCommandBufferUpdateKernelLaunchExp: INVALID_OPERATION, or an invalid command handle");
  const Bench bench;
  const BuiltKernel add(bench, "add");
  const Memory memory = bench.memory(MemoryKind::device, updated_bytes);
  const Recording commands = updatable(bench, of_arguments);
  const Recording other = updatable(bench, of_arguments);
  other.finalize();
  const Update update{
      named_launch(commands, addition(add, pointer_argument(memory.at()), updated_bytes, 1)),
      {{2, value_argument(2)}}};
  expect_result(apply(commands, update), {UR_RESULT_ERROR_INVALID_OPERATION},
                "an update before the command buffer is finalized");
  expect_result(apply(other, update), {UR_RESULT_ERROR_INVALID_COMMAND_BUFFER_COMMAND_HANDLE_EXP},
                "an update of another command buffer's command");
}

TEST(command_buffer_update, OneCallChangesSeveralCommandsAndCanBeRepeated) {
  checks("urCommandBufferUpdateKernelLaunchExp: each element of its list is for its own command");
  const Bench bench;
  const BuiltKernel add(bench, "add");
  const Memory memory = bench.memory(MemoryKind::device, Bytes(2 * updated_bytes));
  Recording commands = updatable(bench, of_arguments);
  const auto half = [&](std::size_t index, std::uint32_t amount) {
    return addition(add, pointer_argument(memory.at(index * updated_bytes)), updated_bytes, amount);
  };
  const std::array launches{named_launch(commands, half(0, 0)), named_launch(commands, half(1, 0))};
  commands.finalize();
  for (const std::uint32_t amount : {1, 4}) {
    const auto all_of = [&](std::size_t index) {
      const auto arguments = half(index, amount << index).arguments;
      return Update{launches[index], {{0, arguments[0]}, {1, arguments[1]}, {2, arguments[2]}}};
    };
    std::array updates{all_of(0), all_of(1)};
    const std::array described{UpdateDescriptor(updates[0]), UpdateDescriptor(updates[1])};
    const std::array list{described[0].descriptor, described[1].descriptor};
    MUST(urCommandBufferUpdateKernelLaunchExp(commands, list.size(), list.data()));
    commands.run();
  }
  expect_bytes(bench.content(memory),
               overwritten(Bytes(memory.size(), 10), 0, Bytes(updated_bytes, 5)));
}

TEST(command_buffer_update, ChoosesAGroupSizeForANewRangeAlone) {
  checks("urCommandBufferUpdateKernelLaunchExp: a new global size without a local one");
  run_updated_to({{75}}, [](const LaunchReport& report) {
    EXPECT_EQ(report.groups[0] * report.group_size[0], 75U);
  });
}

TEST(command_buffer_update, ChangesTheOffsetInBothDirections) {
  checks("urCommandBufferUpdateKernelLaunchExp: pNewGlobalWorkOffset");
  const Bench bench;
  const BuiltKernel kernel(bench, "report_offset");
  const Memory result = bench.memory(MemoryKind::host, Bytes(12));
  Recording commands = updatable(bench, of_ranges);
  const CommandHandle launch =
      named_launch(commands, {kernel, {pointer_argument(result.at())}, {{4}, {4}}});
  commands.finalize();
  for (const std::uint32_t offset : {6, 0, 9}) {
    must_apply(commands, {.command = launch, .range = {.offset = {offset}}});
    commands.run();
    expect_bytes(slice(result.seen_by_host(), 0, 4), bytes_at(&offset, 4));
  }
}

TEST(command_buffer_update, NeedsTheFlagAndAWholeRange) {
  checks("urCommandBufferUpdateKernelLaunchExp: INVALID_VALUE for new dimensions without offsets");
  const Bench bench;
  const BuiltKernel add(bench, "add");
  const Memory memory = bench.memory(MemoryKind::device, updated_bytes);
  const RecordedKernel recorded = addition(add, pointer_argument(memory.at()), updated_bytes, 1);
  const Recording commands = updatable(bench, of_ranges);
  const CommandHandle launch = named_launch(commands, recorded);
  commands.finalize();
  expect_result(apply(commands, {.command = launch, .range = {{8, 8}, {2, 2}}}),
                {UR_RESULT_ERROR_INVALID_VALUE}, "an update to two dimensions");
  // The loader leaves this one to adapters too.
  const Recording fixed(bench);
  CommandHandle command = nullptr;
  ur_result_t result = append_kernel(fixed, recorded, {}, nullptr, &command);
  if (result == UR_RESULT_SUCCESS) {
    fixed.finalize();
    result = apply(fixed, {command, {{2, value_argument(2)}}});
  }
  expect_result(result, {UR_RESULT_ERROR_INVALID_OPERATION}, "an update without isUpdatable");
}

TEST(command_buffer_update, DeniedUpdatesOfEventsAreRefused) {
  checks("urCommandBufferUpdateSignalEventExp, urCommandBufferUpdateWaitEventsExp");
  const Bench bench;
  const BuiltKernel add(bench, "add");
  const Memory memory = bench.memory(MemoryKind::device, updated_bytes);
  const Recording commands = updatable(bench, of_arguments);
  NEEDS((Need{
      (info<std::uint32_t>(bench.device, UR_DEVICE_INFO_COMMAND_BUFFER_UPDATE_CAPABILITIES_EXP) &
       UR_DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_EVENTS) == 0,
      "a device that cannot update a command's events"}));
  const CommandHandle launch =
      named_launch(commands, addition(add, pointer_argument(memory.at()), updated_bytes, 1));
  commands.finalize();
  Event signal;
  EXPECT_RESULT(urCommandBufferUpdateSignalEventExp(launch, signal.out()),
                UR_RESULT_ERROR_UNSUPPORTED_FEATURE);
  EXPECT_RESULT(urCommandBufferUpdateWaitEventsExp(launch, 0, nullptr),
                UR_RESULT_ERROR_UNSUPPORTED_FEATURE);
}

}  // namespace
}  // namespace understudy::conformance::ur

#endif
