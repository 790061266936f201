#include "conformance/ur/support/native.hpp"

namespace understudy::conformance::ur {

Native Native::stream(Device device) {
  return {hip().create_stream(ordinal_of(device)), &HipProbe::destroy_stream};
}

Native Native::event_after(const Native& stream, Device device) {
  return {hip().record_event(stream.get(), ordinal_of(device)), &HipProbe::destroy_event};
}

Native::~Native() {
  try {
    if (destroy_ != nullptr) (hip_probe().*destroy_)(object_);
  } catch (const ProbeError& error) {
    ADD_FAILURE() << "a native object that the case still owned is gone: " << error.what();
  }
}

Queue import_queue(ur_context_handle_t context, Device device, Native& stream,
                   Ownership ownership) {
  const ur_queue_native_properties_t properties{UR_STRUCTURE_TYPE_QUEUE_NATIVE_PROPERTIES, nullptr,
                                                ownership == Ownership::transferred};
  Queue queue;
  MAY_DECLINE(
      urQueueCreateWithNativeHandle(stream.handle(), context, device, &properties, queue.out()));
  if (properties.isNativeHandleOwned) stream.give_away();
  finish_on_early_end(queue);
  return queue;
}

Event import_event(ur_context_handle_t context, Native& event, Ownership ownership) {
  const ur_event_native_properties_t properties{UR_STRUCTURE_TYPE_EVENT_NATIVE_PROPERTIES, nullptr,
                                                ownership == Ownership::transferred};
  Event imported;
  MAY_DECLINE(urEventCreateWithNativeHandle(event.handle(), context, &properties, imported.out()));
  if (properties.isNativeHandleOwned) event.give_away();
  return imported;
}

Event enqueue_native(ur_queue_handle_t queue, const std::function<void(void* stream)>& work,
                     ur_mem_handle_t buffer, const WaitList& waits) {
  struct Job {
    const std::function<void(void*)>* work;
    std::exception_ptr ending;  // which must not pass through the adapter
  } job{&work, nullptr};
  const auto run = [](ur_queue_handle_t its_queue, void* data) {
    auto& its_job = *static_cast<Job*>(data);
    try {
      (*its_job.work)(native_stream(its_queue));
    } catch (...) {
      its_job.ending = std::current_exception();
    }
  };
  Event event;
  MUST(urEnqueueNativeCommandExp(queue, run, &job, buffer == nullptr ? 0 : 1,
                                 buffer == nullptr ? nullptr : &buffer, nullptr, waits.size(),
                                 waits.data(), event.out()));
  if (job.ending) std::rethrow_exception(job.ending);
  return event;
}

void* native_stream(ur_queue_handle_t queue) {
  ur_native_handle_t native = 0;
  const ur_result_t result = urQueueGetNativeHandle(queue, nullptr, &native);
  // Cases look under a HIP adapter through it.
  (has_hip() ? must_succeed : may_decline)(result, "urQueueGetNativeHandle", Where::current());
  return reinterpret_cast<void*>(native);
}

}  // namespace understudy::conformance::ur
