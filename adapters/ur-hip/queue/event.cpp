#include "adapters/ur-hip/queue/event.hpp"

#include "adapters/ur-hip/common/reply.hpp"
#include "adapters/ur-hip/queue/callbacks.hpp"

namespace understudy::adapters::ur_hip {
namespace {

Marker& marker_at(const Timeline& timeline, ur_profiling_info_t moment) {
  switch (moment) {
    case UR_PROFILING_INFO_COMMAND_QUEUED:
    case UR_PROFILING_INFO_COMMAND_SUBMIT:
      return *timeline.queued;
    case UR_PROFILING_INFO_COMMAND_START:
      return *timeline.start;
    case UR_PROFILING_INFO_COMMAND_END:
    case UR_PROFILING_INFO_COMMAND_COMPLETE:
      return *timeline.end;
    default:
      unknown_query();
  }
}

void answer(const Event& event, ur_event_info_t query, const Reply& reply) {
  switch (query) {
    case UR_EVENT_INFO_COMMAND_QUEUE:
      return reply.value<ur_queue_handle_t>(event.queue());
    case UR_EVENT_INFO_CONTEXT:
      return reply.value<ur_context_handle_t>(event.context().handle());
    case UR_EVENT_INFO_COMMAND_TYPE:
      return reply.value<ur_command_t>(event.command());
    case UR_EVENT_INFO_COMMAND_EXECUTION_STATUS:
      return reply.value<ur_event_status_t>(event.status());
    case UR_EVENT_INFO_REFERENCE_COUNT:
      return reply.value<uint32_t>(event.references());
    default:
      unknown_query();
  }
}

}  // namespace

Event::Event(Queue& queue, ur_command_t command, Timeline timeline)
    : context_(queue.context()), queue_(queue), command_(command), timeline_(std::move(timeline)) {}

Event::Event(Context& context, hipEvent_t native)
    : context_(context),
      command_(UR_COMMAND_EVENTS_WAIT),
      timeline_{.end = std::make_shared<Marker>(native)} {}

ur_event_status_t Event::status() const {
  if (timeline_.end->reached()) return UR_EVENT_STATUS_COMPLETE;
  return timeline_.start && timeline_.start->reached() ? UR_EVENT_STATUS_RUNNING
                                                       : UR_EVENT_STATUS_SUBMITTED;
}

std::uint64_t Event::time_ns(ur_profiling_info_t moment) const {
  require(timeline_.epoch != nullptr, UR_RESULT_ERROR_PROFILING_INFO_NOT_AVAILABLE,
          "the event is not from a queue that profiles");
  const DeviceScope scope(queue_->device());
  return timeline_.epoch->time_ns(marker_at(timeline_, moment));
}

extern "C" {

ur_result_t urEventGetInfo(ur_event_handle_t event, ur_event_info_t query, size_t capacity,
                           void* value, size_t* size) {
  return guarded([&] { answer(Event::of(event), query, {capacity, value, size}); });
}

ur_result_t urEventGetProfilingInfo(ur_event_handle_t event, ur_profiling_info_t query,
                                    size_t capacity, void* value, size_t* size) {
  return guarded([&] {
    require(value == nullptr || capacity != 0, UR_RESULT_ERROR_INVALID_VALUE, "propSize is zero");
    Reply(capacity, value, size).value<uint64_t>(Event::of(event).time_ns(query));
  });
}

ur_result_t urEventWait(uint32_t count, const ur_event_handle_t* events) {
  return guarded([&] {
    require(count != 0, UR_RESULT_ERROR_INVALID_VALUE, "there is no event to wait for");
    for (ur_event_handle_t event : std::span(events, count)) Event::of(event).end().wait();
    callbacks::deliver_due();
  });
}

ur_result_t urEventRetain(ur_event_handle_t event) {
  Event::of(event).retain();
  return UR_RESULT_SUCCESS;
}

ur_result_t urEventRelease(ur_event_handle_t event) {
  return guarded([&] {
    callbacks::deliver_due();
    Event::of(event).release();
  });
}

ur_result_t urEventGetNativeHandle(ur_event_handle_t event, ur_native_handle_t* native) {
  *native = reinterpret_cast<ur_native_handle_t>(Event::of(event).end().native());
  return UR_RESULT_SUCCESS;
}

ur_result_t urEventCreateWithNativeHandle(ur_native_handle_t native, ur_context_handle_t context,
                                          const ur_event_native_properties_t* properties,
                                          ur_event_handle_t* event) {
  return create(event, [&] {
    require(native != 0, UR_RESULT_ERROR_INVALID_EVENT, "the native event is null");
    auto result = make<Event>(Context::of(context), reinterpret_cast<hipEvent_t>(native));
    if (properties != nullptr && properties->isNativeHandleOwned) result->end().take_ownership();
    return result;
  });
}

}  // extern "C"
}  // namespace understudy::adapters::ur_hip
