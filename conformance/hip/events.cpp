#include "conformance/hip/answers.hpp"

namespace understudy::conformance::hip {
namespace {

using events = WithDevice;

hipError_t elapsed_status(hipEvent_t start, hipEvent_t stop) {
  float milliseconds = 0;
  return hipEventElapsedTime(&milliseconds, start, stop);
}

void record_and_wait(hipEvent_t event, hipStream_t stream) {
  HIP_OK(hipEventRecord(event, stream));
  HIP_OK(hipEventSynchronize(event));
}

void expect_wait_orders_streams(int consumer_device) {
  const Buffer shared(Memory::pinned);
  const Buffer result = Buffer::on_device(consumer_device, Memory::device, Bytes(odd_size));
  const Stream producer;
  const Event filled(hipEventDisableTiming);
  const OnDevice consuming(consumer_device);
  const Stream consumer;
  Gate gate(producer);
  HIP_OK(hipMemsetAsync(shared.data(), 0x5a, odd_size, producer));
  HIP_OK(hipEventRecord(filled, producer));
  HIP_OK(hipStreamWaitEvent(consumer, filled, 0));
  HIP_OK(hipMemcpyAsync(result.data(), shared.data(), odd_size, hipMemcpyDefault, consumer));
  answer("consumer while held", hipStreamQuery(consumer), hipErrorNotReady);
  gate.open();
  HIP_OK(hipStreamSynchronize(consumer));
  EXPECT_TRUE(same_bytes(result.read(), Bytes(odd_size, 0x5a)));
}

TEST_F(events, CreationRefusesBadArguments) {
  checks("hipEventCreateWithFlags: unknown flags, and Interprocess with timing");
  OwnedEvent event;
  answer("null result", hipEventCreate(nullptr), hipErrorInvalidValue);
  answer("flags", hipEventCreateWithFlags(event.out(), 0x100), hipErrorInvalidValue);
  answer("timed interprocess", hipEventCreateWithFlags(event.out(), hipEventInterprocess),
         hipErrorInvalidValue);
}

TEST_F(events, NullIsNoEvent) {
  checks("event calls: a null event is hipErrorInvalidHandle");
  answer("record", hipEventRecord(nullptr, nullptr), hipErrorInvalidHandle);
  answer("query", hipEventQuery(nullptr), hipErrorInvalidHandle);
  answer("synchronize", hipEventSynchronize(nullptr), hipErrorInvalidHandle);
  answer("wait", hipStreamWaitEvent(nullptr, nullptr, 0), hipErrorInvalidHandle);
  answer("elapsed", elapsed_status(nullptr, nullptr), hipErrorInvalidHandle);
  answer("destroy", hipEventDestroy(nullptr), hipErrorInvalidHandle);
}

TEST_F(events, UnrecordedOneIsComplete) {
  checks("an event that was never recorded holds nothing back");
  const Event event;
  const Stream stream;
  answer("query", hipEventQuery(event), hipSuccess);
  answer("synchronize", hipEventSynchronize(event), hipSuccess);
  answer("wait", hipStreamWaitEvent(stream, event, 0), hipSuccess);
  answer("stream", hipStreamSynchronize(stream), hipSuccess);
}

TEST_F(events, CompleteWithTheWorkBeforeThem) {
  checks("hipEventSynchronize: waits for what the stream held when the event was recorded");
  const Buffer buffer(Memory::pinned);
  const Stream stream;
  const Event event;
  Gate gate(stream);
  HIP_OK(hipMemsetAsync(buffer.data(), 0x5a, odd_size, stream));
  HIP_OK(hipEventRecord(event, stream));
  answer("held", hipEventQuery(event), hipErrorNotReady);
  gate.open();
  on_another_thread([&] { HIP_OK(hipEventSynchronize(event)); });
  answer("done", hipEventQuery(event), hipSuccess);
  EXPECT_TRUE(same_bytes(buffer.read(), Bytes(odd_size, 0x5a)));
}

TEST_F(events, WaitOrdersStreams) {
  checks("hipStreamWaitEvent: later work follows the event");
  expect_wait_orders_streams(0);
}

TEST_F(events, WaitOrdersStreamsOfTwoDevices) {
  checks("hipStreamWaitEvent: the event may belong to another device");
  NEEDS(two_devices());
  expect_wait_orders_streams(device_count() - 1);
}

TEST_F(events, WaitKeepsTheRecordThatItSaw) {
  checks("hipStreamWaitEvent: recording the event again does not change an earlier wait");
  const Stream held;
  const Stream idle;
  const Stream waiter;
  const Event event;
  const Gate gate(held);
  HIP_OK(hipEventRecord(event, held));
  HIP_OK(hipStreamWaitEvent(waiter, event, 0));
  HIP_OK(hipEventRecord(Event(), waiter));
  HIP_OK(hipEventRecord(event, idle));
  answer("waiter", hipStreamQuery(waiter), hipErrorNotReady);
}

TEST_F(events, CanBeDestroyedWhilePending) {
  checks("hipEventDestroy: a pending event may go, and waits for it still hold");
  const Buffer buffer(Memory::pinned);
  const Stream producer;
  const Stream consumer;
  Event event;
  HIP_OK(hipMemsetAsync(buffer.data(), 0x5a, odd_size, producer));
  HIP_OK(hipEventRecord(event, producer));
  HIP_OK(hipStreamWaitEvent(consumer, event, 0));
  answer("status", event.release(), hipSuccess);
  HIP_OK(hipMemsetAsync(buffer.data(), 0x6b, odd_size, consumer));
  HIP_OK(hipDeviceSynchronize());
  EXPECT_TRUE(same_bytes(buffer.read(), Bytes(odd_size, 0x6b)));
}

TEST_F(events, BelongToTheDeviceThatMadeThem) {
  checks("hipEventRecord: a stream of another device is hipErrorInvalidHandle");
  NEEDS(two_devices());
  expect_finding("wrong-device");
  const Event event;
  const OnDevice other(1);
  answer("status", hipEventRecord(event, Stream()), hipErrorInvalidHandle);
}

TEST_F(events, ElapsedTimeRunsFromStartToStop) {
  checks("hipEventElapsedTime: stop less start, in milliseconds");
  const Buffer buffer(Memory::device, 64 * 1024);
  const Stream stream;
  const Event start;
  const Event stop;
  HIP_OK(hipEventRecord(start, stream));
  HIP_OK(hipMemsetAsync(buffer.data(), 1, buffer.size(), stream));
  record_and_wait(stop, stream);
  float forward = -1;
  float none = -1;
  HIP_OK(hipEventElapsedTime(&forward, start, stop));
  HIP_OK(hipEventElapsedTime(&none, stop, stop));
  answer("is positive", forward > 0, true);
  answer("to itself is zero", none == 0, true);
}

TEST_F(events, ElapsedTimeNeedsTwoTimedCompleteEvents) {
  checks("hipEventElapsedTime: refuses unrecorded and untimed events, and waits for none");
  const Stream stream;
  const Event done;
  const Event untimed(hipEventDisableTiming);
  const Event pending;
  record_and_wait(done, stream);
  record_and_wait(untimed, stream);
  answer("unrecorded", elapsed_status(done, pending), hipErrorInvalidHandle);
  answer("untimed", elapsed_status(done, untimed), hipErrorInvalidHandle);
  answer("null result", hipEventElapsedTime(nullptr, done, done), hipErrorInvalidValue);
  const Gate gate(stream);
  HIP_OK(hipEventRecord(pending, stream));
  answer("pending", elapsed_status(done, pending), hipErrorNotReady);
}

TEST_F(events, OfTwoDevicesShareNoClock) {
  checks("hipEventElapsedTime: events of different devices are hipErrorInvalidHandle");
  NEEDS(two_devices());
  expect_finding("wrong-device");
  const Event start;
  record_and_wait(start, nullptr);
  const OnDevice other(1);
  const Event stop;
  record_and_wait(stop, nullptr);
  answer("status", elapsed_status(start, stop), hipErrorInvalidHandle);
}

}  // namespace
}  // namespace understudy::conformance::hip
