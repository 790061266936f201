#include <understudy/conformance.hpp>

namespace understudy::conformance::ur {
namespace {

TEST(kernel, GetsValuesOfEverySizeAndANullPointer) {
  checks("Kernel arguments: each value is copied as it is, and a null pointer stays null");
  suspect({"urKernelSetArgValue", "urKernelSetArgPointer"});
  const Bench bench;
  const BuiltKernel kernel(bench, "report_values");
  const Bytes values = overwritten(noise(43, 1), 35, Bytes(8));
  const Memory result = bench.memory(MemoryKind::host, noise(43, 2));
  wait_for(launch(bench.queue, kernel,
                  {pointer_argument(result.at()), value_argument(slice(values, 0, 1)),
                   value_argument(slice(values, 1, 8)), value_argument(slice(values, 9, 2)),
                   value_argument(slice(values, 11, 24)), pointer_argument(nullptr)},
                  {{1}}));
  expect_bytes(result.seen_by_host(), values);
}

TEST_EACH_USM_KIND(kernel, EachLaunchKeepsItsOwnArguments) {
  checks("Kernel arguments: a launch uses the values that were set when it was enqueued");
  suspect({"urEnqueueKernelLaunch", "urKernelSetArgValue", "urKernelSetArgPointer"});
  const Bench bench;
  const BuiltKernel add(bench, "add");
  const Memory memory = bench.memory(kind, Bytes(96));
  const Event first = launch_add(bench.queue, add, pointer_argument(memory.at()), 64, 1);
  const Event second = launch_add(bench.queue, add, pointer_argument(memory.at(32)), 64, 2);
  expect_bytes(bench.content(memory),
               overwritten(overwritten(Bytes(96, 3), 0, Bytes(32, 1)), 64, Bytes(32, 2)));
}

TEST(kernel, TakesBuffersAndSubBuffers) {
  checks("Kernel arguments: a memory object, which may be set again");
  suspect({"urKernelSetArgMemObj"});
  const Bench bench;
  const BuiltKernel copy(bench, "copy");
  const std::size_t origin = bench.sub_buffer_origin();
  const Bytes content = noise(origin + 64, 1);
  const Buffer parent = bench.buffer(content);
  const Buffer part = make_sub_buffer(parent, origin, 64);
  const Buffer to = make_buffer(bench.context, 64);
  for (const Buffer* from : {&parent, &part}) {
    wait_for(launch(bench.queue, copy,
                    {buffer_argument(to, UR_MEM_FLAG_WRITE_ONLY),
                     buffer_argument(*from, UR_MEM_FLAG_READ_ONLY), value_argument(64)},
                    {{64}}));
    expect_bytes(bench.content(to, 64), slice(content, from == &part ? origin : 0, 64));
  }
}

TEST(kernel, ANullBufferIsANullPointer) {
  checks("urKernelSetArgMemObj: hArgValue is optional");
  const Bench bench;
  const BuiltKernel kernel(bench, "report_values");
  const Buffer buffer = make_buffer(bench.context, 64);
  const Memory result = bench.memory(MemoryKind::host, noise(43, 1));
  // A buffer comes first, since an adapter must not go on passing the earlier value.
  for (ur_mem_handle_t last : {buffer.get(), ur_mem_handle_t{}}) {
    wait_for(
        launch(bench.queue, kernel,
               {pointer_argument(result.at()), value_argument(Bytes(1)), value_argument(Bytes(8)),
                value_argument(Bytes(2)), value_argument(Bytes(24)), buffer_argument(last)},
               {{1}}));
  }
  EXPECT_TRUE(result.seen_by_host() == Bytes(43)) << "the kernel got a pointer that is not null";
}

TEST(kernel, ALargeValueArrivesWholeEachTime) {
  checks("Kernel arguments: values up to UR_DEVICE_INFO_MAX_PARAMETER_SIZE, each time anew");
  suspect({"urKernelSetArgValue", "urEnqueueKernelLaunch"});
  constexpr std::size_t size = 3072;
  const Bench bench;
  NEEDS((Need{info<std::size_t>(bench.device, UR_DEVICE_INFO_MAX_PARAMETER_SIZE) >= size + 64,
              "a device that takes 3 KiB of arguments"}));
  const BuiltKernel kernel(bench, "report_block");
  const Memory result = bench.memory(MemoryKind::device, size);
  for (const unsigned salt : {1, 2}) {
    wait_for(launch(bench.queue, kernel,
                    {pointer_argument(result.at()), value_argument(noise(size, salt))}, {{1}}));
    expect_bytes(bench.content(result), noise(size, salt));
  }
}

#ifdef UNDERSTUDY_UR_HAS_urEnqueueKernelLaunch
TEST(kernel, ArgumentsStayWhateverOrderTheyCameIn) {
  checks("Kernel arguments: each keeps its latest value, in this kernel object alone");
  suspect({"urKernelSetArgValue", "urKernelSetArgPointer"});
  const Bench bench;
  const Program program = built_program(bench.context, bench.device);
  const Memory memory = bench.memory(MemoryKind::device, Bytes(64));
  const std::array arguments{pointer_argument(memory.at()), value_argument(64), value_argument(1)};
  std::array<std::uint32_t, 3> order{0, 1, 2};
  std::uint8_t sum = 0;
  do {
    const Kernel kernel = make_kernel(program, "add");
    const Kernel twin = make_kernel(program, "add");
    for (const std::uint32_t index : order) MUST(set_argument(kernel, index, arguments[index]));
    MUST(set_argument(twin, 2, value_argument(100)));
    wait_for(launch(bench.queue, kernel, {}, {{64}}));
    MUST(set_argument(kernel, 2, value_argument(2)));
    wait_for(launch(bench.queue, kernel, {}, {{64}}));
    expect_bytes(bench.content(memory), Bytes(64, sum += 3));
  } while (std::ranges::next_permutation(order).found);
}

TEST(kernel, AnArgumentCanBeSetAnyNumberOfTimes) {
  checks("urKernelSetArgValue: a new value takes the place of the old");
  const Bench bench;
  const BuiltKernel add(bench, "add");
  const Memory memory = bench.memory(MemoryKind::device, Bytes(64));
  // More bytes in all than a kernel's arguments can have.
  for (std::uint32_t round = 0; round < 1200; ++round) {
    MUST(set_argument(add, round % 2 + 1, value_argument(round)));
  }
  wait_for(launch_add(bench.queue, add, pointer_argument(memory.at()), 64, 5));
  expect_bytes(bench.content(memory), Bytes(64, 5));
}
#endif

TEST(kernel, ABufferThatIsNoLongerAnArgumentIsLeftAlone) {
  checks("Kernel arguments: a pointer takes the place of a buffer");
  suspect({"urKernelSetArgPointer", "urEnqueueKernelLaunch"});
  const Bench bench(outer_devices(), last_device());
  const BuiltKernel add(bench, "add");
  const Memory memory = bench.memory(MemoryKind::device, Bytes(64));
  const Buffer buffer = bench.buffer(Bytes(64));
  wait_for(launch_add(bench.queue, add, buffer_argument(buffer), 64, 1));
  const Queue other = make_queue(bench.context, first_device());
  write(other, buffer, noise(64, 1));
  // An adapter that still counted the buffer would move it here, in a race with this write.
  const Memory source = bench.memory(MemoryKind::host, noise(64, 2));
  MUST(urEnqueueMemBufferWrite(other, buffer, false, 0, 64, source.at(), 0, nullptr, nullptr));
  wait_for(launch_add(bench.queue, add, pointer_argument(memory.at()), 64, 5));
  expect_bytes(read(other, buffer, 64), noise(64, 2));
}

LocalsReport locals_of(const Bench& bench, ur_kernel_handle_t kernel, const Memory& result,
                       std::size_t first_bytes, std::size_t second_bytes) {
  wait_for(launch(bench.queue, kernel,
                  {pointer_argument(result.at()), local_argument(first_bytes), value_argument(7),
                   local_argument(second_bytes)},
                  {{1}}));
  return result.seen_as<LocalsReport>();
}

TEST(kernel, LocalArgumentsNeverOverlap) {
  checks(
      "HIP.rst: local arguments are offsets into one allocation, recalculated when one is set "
      "again");
  const Bench bench;
  const BuiltKernel kernel(bench, "report_locals");
  const Memory result = bench.memory(MemoryKind::host, Bytes(sizeof(LocalsReport)));
  for (const auto& [first, second] : {std::pair{4U, 64U}, {1000U, 64U}, {12U, 8U}}) {
    const auto [first_at, second_at, total] = locals_of(bench, kernel, result, first, second);
    EXPECT_TRUE(first_at + first <= second_at || second_at + second <= first_at)
        << first << " bytes at " << first_at << ", " << second << " at " << second_at;
    EXPECT_LE(std::max(first_at + first, second_at + second), total);
    EXPECT_EQ(second_at % 8, 0U);
  }
}

TEST(kernel, AllLocalMemoryCanBeUsed) {
  checks("UR_DEVICE_INFO_LOCAL_MEM_SIZE: the local memory that a launch can have");
  suspect({"urEnqueueKernelLaunch"});
  const Bench bench;
  const BuiltKernel kernel(bench, "report_locals");
  const Memory result = bench.memory(MemoryKind::host, Bytes(sizeof(LocalsReport)));
  const auto limit = info<std::uint64_t>(bench.device, UR_DEVICE_INFO_LOCAL_MEM_SIZE);
  // Each argument replaces the one before, and leaves room for the adapter's padding.
  for (const auto& [first, second] : {std::pair{limit - 1024, 512UL}, {512UL, limit - 1024}}) {
    const LocalsReport report = locals_of(bench, kernel, result, first, second);
    EXPECT_GE(report[2], first + second);
  }
}

}  // namespace
}  // namespace understudy::conformance::ur
