// Events.
// Evidence: clr 5.6.1 to 6.4.3, hip_event.cpp.

#include <fmt/format.h>

#include <bit>

#include "mocks/hip/simulated/graphs/capture.hpp"

namespace understudy::mocks::hip {
namespace {

using machine::Event;

constexpr unsigned disable_system_fence = 0x20000000;  // older headers lack it
constexpr unsigned wait_in_graph = 1;  // hipEventWaitExternal, which came with ROCm 7
constexpr unsigned fence_flags =
    hipEventReleaseToDevice | hipEventReleaseToSystem | disable_system_fence;
constexpr unsigned known_flags =
    fence_flags | hipEventBlockingSync | hipEventDisableTiming | hipEventInterprocess;

Event& event_of(hipEvent_t handle) { return object_of<Event>(handle, hipErrorInvalidHandle); }

void require_same_device(const Event& event, const machine::Object& other) {
  if (event.device == other.device) return;
  throw ApiError{
      reject(hipErrorInvalidHandle, Rule::wrong_device,
             fmt::format("{} was created on device {}, but is used with {}, on device {}",
                         simulation().name_of(event.handle), event.device,
                         simulation().name_of(other.handle), other.device),
             event.created)};
}

/// ROCm asks the stream of the latest record whether it is capturing, alive or not.
Event& event_with_its_stream(hipEvent_t handle, const releases::Behaviour& reads_stream) {
  Event& event = event_of(handle);
  if (event.created_stream != 0 && reads_stream.in(rocm()) &&
      the_machine().objects().find<machine::Stream>(pointer_to(event.created_stream)) == nullptr) {
    the_machine().checker().lifetimes().report_dead_stream(event.handle, event.created_stream);
  }
  return event;
}

}  // namespace

hipError_t Runtime::hipEventCreate(hipEvent_t* event) {
  return hipEventCreateWithFlags(event, hipEventDefault);
}

hipError_t Runtime::hipEventCreateWithFlags(hipEvent_t* handle, unsigned flags) {
  if (handle == nullptr) {
    keep_last_error();
    return hipErrorInvalidValue;
  }
  const bool timed = (flags & hipEventDisableTiming) == 0;
  const bool shared = (flags & hipEventInterprocess) != 0;
  require((flags & ~known_flags) == 0 && std::popcount(flags & fence_flags) <= 1);
  require(!shared || !timed);

  machine::Objects& objects = the_machine().objects();
  const int device = this_thread().device;
  const auto event = shared ? Event::create_shared(objects, device,
                                                   machine::SharedFile::create(sizeof(IpcCounters)))
                            : objects.create<Event>(device, Rule::leak_event);
  require(event != nullptr, hipErrorOutOfMemory);
  event->timed = timed;
  *handle = handle_of<hipEvent_t>(*event);
  return hipSuccess;
}

hipError_t Runtime::hipEventDestroy(hipEvent_t handle) {
  require(handle != nullptr, hipErrorInvalidHandle);
  machine::Objects& objects = the_machine().objects();
  if (objects.find<Event>(handle) == nullptr) keep_last_error();
  objects.destroy(object_of<Event>(handle, hipErrorContextIsDestroyed));
  return hipSuccess;
}

hipError_t Runtime::hipEventRecord(hipEvent_t event_handle, hipStream_t stream_handle) {
  Event& event = event_of(event_handle);
  machine::Stream& stream = stream_of(stream_handle);
  if (capturing_streams != 0 && capture_record(event, stream)) return hipSuccess;
  require_same_device(event, stream);
  event.record(scheduler(), stream);
  return hipSuccess;
}

#ifdef UNDERSTUDY_HIP_HAS_hipEventRecordWithFlags
hipError_t Runtime::hipEventRecordWithFlags(hipEvent_t event, hipStream_t stream, unsigned flags) {
  require(flags == hipEventRecordDefault || flags == hipEventRecordExternal);
  if (flags == hipEventRecordExternal && stream_of(stream).is_capturing)
    return capture(stream_of(stream), work_of(hipGraphNodeTypeEventRecord, event));
  return hipEventRecord(event, stream);
}
#endif

hipError_t Runtime::hipStreamWaitEvent(hipStream_t stream_handle, hipEvent_t event_handle,
                                       unsigned flags) {
  Event& event = event_of(event_handle);
  machine::Stream& stream =
      stream_of(stream_handle, releases::event_wait_on_dead_stream_is_invalid_handle.in(rocm())
                                   ? hipErrorInvalidHandle
                                   : hipErrorInvalidValue);
  if (capturing_streams != 0) {
    if (flags == wait_in_graph && stream.is_capturing && HIP_VERSION_MAJOR >= 7)
      return capture(stream, work_of(hipGraphNodeTypeWaitEvent, event_handle));
    if (capture_wait(event, stream)) return hipSuccess;
  }
  require(flags == 0);
  event.order_before(scheduler(), stream);
  return hipSuccess;
}

hipError_t Runtime::hipEventSynchronize(hipEvent_t handle) {
  Event& event = event_with_its_stream(handle, releases::event_wait_reads_its_stream);
  if (capturing_streams != 0) check_wait_during_capture(event, false);
  return synchronization_status(event.wait(scheduler()));
}

hipError_t Runtime::hipEventQuery(hipEvent_t handle) {
  Event& event = event_with_its_stream(handle, releases::event_query_reads_its_stream);
  if (capturing_streams != 0) check_wait_during_capture(event, true);
  return event.poll(scheduler()) ? hipSuccess : hipErrorNotReady;
}

hipError_t Runtime::hipEventElapsedTime(float* ms, hipEvent_t start_handle,
                                        hipEvent_t stop_handle) {
  require(ms != nullptr);
  const auto start = event_of(start_handle).shared_from_this();
  const auto stop = event_of(stop_handle).shared_from_this();
  require_same_device(*start, *stop);
  if (start == stop) *ms = 0;
  require(start->latest_record().id != 0 && stop->latest_record().id != 0 && start->timed &&
              stop->timed,
          hipErrorInvalidHandle);
  // The stop comes first, since it usually brings the start with it.
  if (!stop->poll(scheduler()) || !start->poll(scheduler())) return hipErrorNotReady;
  *ms = static_cast<float>(static_cast<std::int64_t>(stop->time_ns() - start->time_ns())) / 1e6F;
  return hipSuccess;
}

}  // namespace understudy::mocks::hip
