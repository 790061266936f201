#include <understudy/conformance.hpp>

namespace understudy::conformance::ur {
namespace {

constexpr std::size_t native_bytes = 256;
const Bytes filled_block(native_bytes, 0xA5);

TEST_IN_EACH_SETTING(interop, ImportedQueueFollowsItsStream) {
  checks("urQueueCreateWithNativeHandle: a queue on that stream, which it does not own by default");
  const Memory memory = setting.memory(MemoryKind::device, native_bytes);
  const Memory result = setting.memory(MemoryKind::host, Bytes(native_bytes));
  Native stream = Native::stream(setting.device);
  setting.distract();
  const Queue queue = import_queue(setting.context, setting.device, stream, Ownership::kept);
  EXPECT_EQ(info<Device>(queue, UR_QUEUE_INFO_DEVICE), setting.device);
  EXPECT_EQ(native_stream(queue), stream.get());
  hip().enqueue_fill(stream.get(), memory.at(), 0xA5, native_bytes);
  setting.distract();
  wait_for(start_copy(queue, result, memory));
  expect_bytes(result.seen_by_host(), filled_block);
}

TEST(interop, ImportedQueueFindsTheContextsOnlyDevice) {
  checks("urQueueCreateWithNativeHandle: hDevice is optional");
  const Bench bench;
  Native stream = Native::stream(bench.device);
  const Queue queue = import_queue(bench.context, nullptr, stream, Ownership::kept);
  EXPECT_EQ(info<Device>(queue, UR_QUEUE_INFO_DEVICE), bench.device);
}

TEST(interop, QueueOnTheDefaultStreamCanBeImported) {
  checks("urQueueCreateWithNativeHandle: takes the handle of a queue, whatever its flags");
  const Bench bench;
  const Memory memory = bench.memory(MemoryKind::device, native_bytes);
  const Queue queue = bench.another_queue(UR_QUEUE_FLAG_USE_DEFAULT_STREAM);
  const auto native = reinterpret_cast<ur_native_handle_t>(native_stream(queue));
  Queue twin;
  MAY_DECLINE(
      urQueueCreateWithNativeHandle(native, bench.context, bench.device, nullptr, twin.out()));
  wait_for(start_fill(twin, memory, 0xA5));
  expect_bytes(bench.content(memory), filled_block);
}

TEST(interop, QueueDestroysAStreamThatItOwns) {
  checks("Native handle ownership: an object that owns a handle releases it on destruction");
  suspect({"urQueueCreateWithNativeHandle", "urQueueRelease"});
  NEEDS(cases::leak_check());  // which reports the stream if it is left
  const Bench bench;
  const Memory memory = bench.memory(MemoryKind::device, native_bytes);
  Native stream = Native::stream(bench.device);
  const Queue queue = import_queue(bench.context, bench.device, stream, Ownership::transferred);
  wait_for(start_fill(queue, memory, 0xA5));
  expect_bytes(bench.content(memory), filled_block);
}

TEST(interop, QueueMadeFromAnothersHandleLeavesItAlive) {
  checks("Native handle ownership: by default an object does not release the handle");
  suspect({"urQueueCreateWithNativeHandle"});
  const Bench bench;
  const Memory memory = bench.memory(MemoryKind::device, native_bytes);
  const auto native = reinterpret_cast<ur_native_handle_t>(native_stream(bench.queue));
  Queue twin;
  MAY_DECLINE(
      urQueueCreateWithNativeHandle(native, bench.context, bench.device, nullptr, twin.out()));
  wait_for(start_fill(twin, memory, 0xA5));
  twin.reset();
  expect_bytes(bench.content(memory), filled_block);
}

TEST(interop, WaitCoversTwoQueuesOnOneStream) {
  checks("urEventWait: waits for every event of its list");
  const Bench bench;
  const Memory source = bench.memory(MemoryKind::device, native_bytes);
  const Memory result = bench.memory(MemoryKind::host, Bytes(native_bytes));
  Native stream = Native::stream(bench.device);
  const Queue busy = import_queue(bench.context, bench.device, stream, Ownership::kept);
  const Queue fresh = import_queue(bench.context, bench.device, stream, Ownership::kept);
  // Counted by queue, the earlier of the two events has the higher number.
  const Event cleared = start_fill(busy, source, 0);
  const Event filled = start_fill(busy, source, 0xA5);
  const Event copied = start_copy(fresh, result, source);
  const WaitList both{filled, copied};
  MUST(urEventWait(both.size(), both.data()));
  expect_bytes(result.seen_by_host(), filled_block);
}

TEST(interop, NativeEventCompletesWithItsCommand) {
  checks("urEventGetNativeHandle: the handle can be used with the native driver");
  NEEDS(hip_runtime());
  const Bench bench;
  const Memory source = bench.memory(MemoryKind::device, filled_block);
  const Memory result = bench.memory(MemoryKind::host, Bytes(native_bytes));
  const Event copied = start_copy(bench.queue, result, source);
  ur_native_handle_t native = 0;
  MAY_DECLINE(urEventGetNativeHandle(copied, &native));
  hip().synchronize_event(reinterpret_cast<void*>(native));
  expect_bytes(result.seen_by_host(), filled_block);
}

/// A fill that is pending on a stream of the case's own, and its event as UR sees it.
struct ForeignFill {
  ForeignFill(const Bench& bench, Ownership ownership = Ownership::kept)
      : memory(bench.memory(MemoryKind::device, native_bytes)),
        stream(Native::stream(bench.device)),
        native(start(bench.device)),
        event(import_event(bench.context, native, ownership)) {}

  [[nodiscard]] Native start(Device device) const {
    hip().enqueue_fill(stream.get(), memory.at(), 0xA5, native_bytes);
    return Native::event_after(stream, device);
  }

  Memory memory;
  Native stream;
  Native native;
  Event event;
};

TEST(interop, ImportedEventCanBeWaitedFor) {
  checks("urEventCreateWithNativeHandle, urEventWait: waits for the native event");
  const Bench bench;
  const ForeignFill fill(bench);
  EXPECT_EQ(info<ur_context_handle_t>(fill.event, UR_EVENT_INFO_CONTEXT), bench.context.get());
  wait_for(fill.event);
  expect_bytes(bench.content(fill.memory), filled_block);
}

TEST(interop, ImportedEventBecomesComplete) {
  checks("UR_EVENT_INFO_COMMAND_EXECUTION_STATUS: COMPLETE once the command is");
  const Bench bench;
  const ForeignFill fill(bench);
  wait_for(fill.event);
  EXPECT_EQ(info<ur_event_status_t>(fill.event, UR_EVENT_INFO_COMMAND_EXECUTION_STATUS),
            UR_EVENT_STATUS_COMPLETE);
}

TEST(interop, ImportedEventHasNoQueueOfOurs) {
  checks("UR_EVENT_INFO_COMMAND_QUEUE, urAdapterGetLastError: ADAPTER_SPECIFIC leaves a message");
  const Bench bench;
  const ForeignFill fill(bench);
  ur_queue_handle_t queue = nullptr;
  const ur_result_t result =
      urEventGetInfo(fill.event, UR_EVENT_INFO_COMMAND_QUEUE, sizeof(void*), &queue, nullptr);
  EXPECT_NE(queue, bench.queue.get());
  if (result != UR_RESULT_ERROR_ADAPTER_SPECIFIC) return;
  const char* message = nullptr;
  std::int32_t code = 0;
  MUST(urAdapterGetLastError(adapter(), &message, &code));
  EXPECT_TRUE(message != nullptr && *message != '\0') << "there is no message";
}

TEST_EACH_QUEUE_ORDER(interop, CommandWaitsForEachImportedEvent) {
  checks("Wait lists: every event must be complete before the command executes");
  suspect({"urEnqueueUSMFill"});
  const Bench bench;
  const Queue queue = bench.another_queue(order);
  const ForeignFill first(bench);
  const ForeignFill second(bench);
  const Memory result = bench.memory(MemoryKind::host, Bytes(native_bytes));
  const Event joined = start_fill(queue, result, 0, {first.event, second.event});
  for (const ForeignFill* fill : {&first, &second}) {
    wait_for(start_copy(queue, result, fill->memory, {joined}));
    expect_bytes(result.seen_by_host(), filled_block);
  }
}

TEST(interop, BarrierWaitsForAnImportedEvent) {
  checks("urEnqueueEventsWaitWithBarrier: waits for its list");
  const Bench bench;
  const ForeignFill fill(bench);
  MUST(urEnqueueEventsWaitWithBarrier(bench.queue, 1, fill.event.list(), nullptr));
  expect_bytes(bench.content(fill.memory), filled_block);
}

TEST(interop, EventDestroysAHandleThatItOwns) {
  checks("Native handle ownership: an object that owns a handle releases it on destruction");
  suspect({"urEventCreateWithNativeHandle", "urEventRelease"});
  NEEDS(cases::leak_check());  // which reports the event if it is left
  const Bench bench;
  const ForeignFill fill(bench, Ownership::transferred);
  wait_for(fill.event);
  expect_bytes(bench.content(fill.memory), filled_block);
}

TEST_IN_EACH_SETTING(interop, BufferHandleIsResidentOnTheDevice) {
  checks("urMemGetNativeHandle: the native handle is resident on hDevice");
  NEEDS(hip_runtime());
  const Bytes content = noise(native_bytes, 1);
  setting.distract();
  const Buffer buffer = setting.buffer(content);
  ur_native_handle_t native = 0;
  setting.distract();
  MAY_DECLINE(urMemGetNativeHandle(buffer, setting.device, &native));
  setting.expect_placed(reinterpret_cast<void*>(native), MemoryKind::device);
}

TEST(interop, BufferMadeFromAnothersHandleSharesItsBytes) {
  checks("urMemBufferCreateWithNativeHandle: a buffer over that memory, which it does not own");
  const Bench bench;
  const Bytes content = noise(native_bytes, 1);
  const Buffer buffer = bench.buffer(content);
  expect_bytes(bench.content(buffer, native_bytes), content);
  ur_native_handle_t native = 0;
  MAY_DECLINE(urMemGetNativeHandle(buffer, bench.device, &native));
  Buffer twin;
  MAY_DECLINE(urMemBufferCreateWithNativeHandle(native, bench.context, nullptr, twin.out()));
  expect_bytes(bench.content(twin, native_bytes), content);
  twin.reset();
  expect_bytes(bench.content(buffer, native_bytes), content);
}

TEST(interop, NativeCommandSeesABufferFromAnotherDevice) {
  checks("urEnqueueNativeCommandExp: it may use the buffers of phMemList by their native handles");
  NEEDS(hip_runtime());
  NEEDS(feature(last_device(), UR_DEVICE_INFO_ENQUEUE_NATIVE_COMMAND_SUPPORT_EXP));
  const Bench bench(outer_devices(), last_device());
  const Queue other = make_queue(bench.context, first_device());
  const Bytes content = noise(native_bytes, 1);
  const Buffer buffer = make_buffer(bench.context, native_bytes);
  write(other, buffer, content);
  const Event done =
      enqueue_native(bench.queue,
                     [&](void* stream) {
                       ur_native_handle_t native = 0;
                       MUST(urMemGetNativeHandle(buffer, bench.device, &native));
                       hip().enqueue_fill(stream, reinterpret_cast<void*>(native), 0xA5, 16);
                     },
                     buffer, {});
  wait_for(done);
  expect_bytes(read(other, buffer, native_bytes), overwritten(content, 0, Bytes(16, 0xA5)));
}

TEST(interop, ImportsWithoutPropertiesAreNotOwned) {
  checks("urQueueCreateWithNativeHandle, urEventCreateWithNativeHandle: pProperties is optional");
  const Bench bench;
  const Native stream = Native::stream(bench.device);
  const Native event = Native::event_after(stream, bench.device);
  const Memory memory = bench.memory(MemoryKind::device, 64);
  for (const std::uint8_t value : {1, 2}) {
    Queue queue;
    Event imported;
    MAY_DECLINE(urQueueCreateWithNativeHandle(stream.handle(), bench.context, bench.device, nullptr,
                                              queue.out()));
    MAY_DECLINE(
        urEventCreateWithNativeHandle(event.handle(), bench.context, nullptr, imported.out()));
    wait_for(start_fill(queue, memory, value, {imported}));
    expect_bytes(bench.content(memory), Bytes(64, value));
  }
}

TEST(interop, BufferHandleWithoutADeviceIsTheSameOrRefused) {
  checks("urMemGetNativeHandle: hDevice is optional, though an adapter may require it");
  const Bench bench;
  const Buffer buffer = bench.buffer(noise(64, 1));
  ur_native_handle_t of_device = 0;
  MAY_DECLINE(urMemGetNativeHandle(buffer, bench.device, &of_device));
  ur_native_handle_t of_any = 0;
  if (urMemGetNativeHandle(buffer, nullptr, &of_any) == UR_RESULT_SUCCESS) {
    EXPECT_EQ(of_any, of_device);
  }
}

}  // namespace
}  // namespace understudy::conformance::ur
