#include <understudy/conformance.hpp>

namespace understudy::conformance::ur {
namespace {

// A buffer belongs to its context. Given the dependencies, the adapter moves it between devices.

constexpr std::size_t moved_bytes = 256;
constexpr std::size_t part_offset = 64;
constexpr std::size_t part_bytes = 32;

Devices reversed_pair() {
  demand(devices(2));
  return {last_device(), first_device()};
}

struct TwoDevices : Bench {
  TwoDevices() : Bench(reversed_pair(), last_device()) {
    checks("UR Mem Handles: given the dependencies, the adapter moves a buffer between devices");
  }
  TwoDevices(const TwoDevices&) = delete;
  TwoDevices& operator=(const TwoDevices&) = delete;
  ~TwoDevices() { SHOULD(urQueueFinish(other)); }

  /// All of it, on the other device, after which `written` is pending.
  void write_on_other_device() {
    MUST(urEnqueueMemBufferWrite(other, shared, false, 0, moved_bytes, source.at(), 0, nullptr,
                                 written.out()));
    flush(other);
  }

  void expect_everywhere(ur_mem_handle_t buffer, const Bytes& expected,
                         Where where = Where::current()) const {
    finish();
    expect_bytes(read(other, buffer, moved_bytes), expected, where);
    expect_bytes(read(queue, buffer, moved_bytes), expected, where);
  }

  Queue other = make_queue(context, first_device());
  Bytes latest = noise(moved_bytes, 2);
  Memory source = memory(MemoryKind::host, latest);
  Buffer shared = buffer(noise(moved_bytes, 1));
  Event written;
};

struct Written : TwoDevices {
  Written() { write_on_other_device(); }
};

TEST(migration, InitialContentIsOnEveryDevice) {
  suspect({"urMemBufferCreate"});
  const TwoDevices two;
  two.expect_everywhere(two.shared, noise(moved_bytes, 1));
}

TEST(migration, ReadSeesAnotherDevicesWrite) {
  suspect({"urEnqueueMemBufferRead"});
  const Written two;
  Bytes seen(moved_bytes);
  MUST(urEnqueueMemBufferRead(two.queue, two.shared, true, 0, moved_bytes, seen.data(), 1,
                              two.written.list(), nullptr));
  expect_bytes(seen, two.latest);
}

TEST(migration, ReadRectSeesAnotherDevicesWrite) {
  suspect({"urEnqueueMemBufferReadRect"});
  const Written two;
  Bytes seen(moved_bytes);
  MUST(urEnqueueMemBufferReadRect(two.queue, two.shared, true, {}, {}, {64, 4, 1}, 0, 0, 0, 0,
                                  seen.data(), 1, two.written.list(), nullptr));
  expect_bytes(seen, two.latest);
}

TEST(migration, ReadStaysOnItsOwnQueue) {
  suspect({"urEnqueueMemBufferRead"});
  const Written two;
  const Memory result = two.memory(MemoryKind::host, Bytes(moved_bytes));
  Event done;
  MUST(urEnqueueMemBufferRead(two.queue, two.shared, false, 0, moved_bytes, result.at(), 1,
                              two.written.list(), done.out()));
  two.finish();
  expect_bytes(result.seen_by_host(), two.latest);
  EXPECT_EQ(info<ur_queue_handle_t>(done, UR_EVENT_INFO_COMMAND_QUEUE), two.queue.get());
}

TEST(migration, PartialWriteKeepsTheRest) {
  suspect({"urEnqueueMemBufferWrite"});
  const Written two;
  const Bytes part = noise(part_bytes, 3);
  MUST(urEnqueueMemBufferWrite(two.queue, two.shared, true, part_offset, part_bytes, part.data(), 1,
                               two.written.list(), nullptr));
  two.expect_everywhere(two.shared, overwritten(two.latest, part_offset, part));
}

TEST(migration, WriteRectKeepsTheRest) {
  suspect({"urEnqueueMemBufferWriteRect"});
  const Written two;
  Bytes part = noise(part_bytes, 3);
  MUST(urEnqueueMemBufferWriteRect(two.queue, two.shared, true, {0, 1, 0}, {}, {part_bytes, 1, 1},
                                   part_offset, moved_bytes, 0, 0, part.data(), 1,
                                   two.written.list(), nullptr));
  two.expect_everywhere(two.shared, overwritten(two.latest, part_offset, part));
}

TEST(migration, PartialFillKeepsTheRest) {
  suspect({"urEnqueueMemBufferFill"});
  const Written two;
  const std::uint8_t value = 0xA5;
  MUST(urEnqueueMemBufferFill(two.queue, two.shared, &value, 1, part_offset, part_bytes, 1,
                              two.written.list(), nullptr));
  two.expect_everywhere(two.shared, overwritten(two.latest, part_offset, Bytes(part_bytes, value)));
}

TEST(migration, CopyTakesAnotherDevicesWrite) {
  suspect({"urEnqueueMemBufferCopy"});
  const Written two;
  const Buffer to = make_buffer(two.context, moved_bytes);
  MUST(urEnqueueMemBufferCopy(two.queue, two.shared, to, 0, 0, moved_bytes, 1, two.written.list(),
                              nullptr));
  expect_bytes(two.content(to, moved_bytes), two.latest);
}

TEST(migration, CopyCountsAsAWrite) {
  suspect({"urEnqueueMemBufferCopy"});
  const TwoDevices two;
  const Buffer from = two.buffer(two.latest);
  MUST(urEnqueueMemBufferCopy(two.queue, from, two.shared, 0, 0, moved_bytes, 0, nullptr, nullptr));
  two.expect_everywhere(two.shared, two.latest);
}

TEST(migration, CopyRectMovesAndCountsAsAWrite) {
  suspect({"urEnqueueMemBufferCopyRect"});
  const Written two;
  const Buffer to = make_buffer(two.context, moved_bytes);
  MUST(urEnqueueMemBufferCopyRect(two.queue, two.shared, to, {}, {}, {64, 4, 1}, 0, 0, 0, 0, 1,
                                  two.written.list(), nullptr));
  two.expect_everywhere(to, two.latest);
}

TEST(migration, MappedRegionKeepsTheRest) {
  suspect({"urEnqueueMemUnmap", "urEnqueueMemBufferMap"});
  TwoDevices two;
  two.shared = make_buffer(two.context, moved_bytes);
  two.write_on_other_device();
  {
    const Mapping mapping(two.queue, two.shared,
                          {UR_MAP_FLAG_READ | UR_MAP_FLAG_WRITE, part_offset, part_bytes},
                          {two.written});
    expect_bytes(mapping.bytes(), slice(two.latest, part_offset, part_bytes));
    mapping.store(noise(part_bytes, 3));
  }
  two.expect_everywhere(two.shared, overwritten(two.latest, part_offset, noise(part_bytes, 3)));
}

void expect_kernels_take_turns(ur_mem_flags_t access) {
  suspect({"urEnqueueKernelLaunch", "urKernelSetArgMemObj"});
  const Written two;
  const BuiltKernel here(two, "add");
  const BuiltKernel there(two.context, first_device(), "add");
  const KernelArgument data = buffer_argument(two.shared, access);
  const Event first = launch_add(two.queue, here, data, moved_bytes, 1, {two.written});
  const Event second = launch_add(two.other, there, data, moved_bytes, 2, {first});
  const Event third = launch_add(two.queue, here, data, moved_bytes, 4, {second});
  two.expect_everywhere(two.shared, increased(two.latest, 7));
}

TEST(migration, KernelsOnTwoDevicesTakeTurns) { expect_kernels_take_turns(UR_MEM_FLAG_READ_WRITE); }

// The properties of a buffer argument are optional, so without them a kernel may write.
TEST(migration, KernelsNeedNotDeclareTheirWrites) { expect_kernels_take_turns(0); }

TEST(migration, KernelSeesWhatWasCopiedAtCreation) {
  suspect({"urMemBufferCreate", "urEnqueueKernelLaunch"});
  const TwoDevices two;
  Bytes host = two.latest;
  const Buffer buffer =
      make_buffer(two.context, moved_bytes,
                  UR_MEM_FLAG_READ_WRITE | UR_MEM_FLAG_ALLOC_COPY_HOST_POINTER, host.data());
  std::fill(host.begin(), host.end(), 0);
  const BuiltKernel add(two, "add");
  wait_for(launch_add(two.queue, add, buffer_argument(buffer), moved_bytes, 1));
  two.expect_everywhere(buffer, increased(two.latest, 1));
}

TEST(migration, CommandBufferSeesAnotherDevicesWrite) {
  suspect({"urCommandBufferAppendMemBufferReadExp"});
  const Written two;
  const Memory seen = two.memory(MemoryKind::host, Bytes(moved_bytes));
  const Recording commands(two);
  APPEND(commands, {}, urCommandBufferAppendMemBufferReadExp, two.shared.get(), 0, moved_bytes,
         seen.at());
  commands.finalize();
  wait_for(commands.enqueue(two.queue, {two.written}));
  expect_bytes(seen.seen_by_host(), two.latest);
}

TEST(migration, CommandBufferWriteReachesAnotherDevice) {
  suspect({"urCommandBufferAppendMemBufferWriteExp"});
  const TwoDevices two;
  Recording commands(two);
  APPEND(commands, {}, urCommandBufferAppendMemBufferWriteExp, two.shared.get(), 0, moved_bytes,
         two.source.at());
  commands.run();
  two.expect_everywhere(two.shared, two.latest);
}

}  // namespace
}  // namespace understudy::conformance::ur
