#include "adapters/ur-hip/commands/command.hpp"

namespace understudy::adapters::ur_hip {
extern "C" {

ur_result_t urEnqueueEventsWait(ur_queue_handle_t queue, uint32_t wait_count,
                                const ur_event_handle_t* wait_list, ur_event_handle_t* event) {
  return guarded([&] {
    Command(queue, UR_COMMAND_EVENTS_WAIT, {wait_count, wait_list, event})
        .ordered({.after_all_earlier = wait_count == 0})
        .submit();
  });
}

ur_result_t urEnqueueEventsWaitWithBarrier(ur_queue_handle_t queue, uint32_t wait_count,
                                           const ur_event_handle_t* wait_list,
                                           ur_event_handle_t* event) {
  return guarded([&] {
    Command(queue, UR_COMMAND_EVENTS_WAIT_WITH_BARRIER, {wait_count, wait_list, event})
        .ordered({.after_all_earlier = wait_count == 0, .before_all_later = true})
        .submit();
  });
}

// The only property is a hint for Level Zero.
ur_result_t urEnqueueEventsWaitWithBarrierExt(ur_queue_handle_t queue,
                                              const ur_exp_enqueue_ext_properties_t*,
                                              uint32_t wait_count,
                                              const ur_event_handle_t* wait_list,
                                              ur_event_handle_t* event) {
  return urEnqueueEventsWaitWithBarrier(queue, wait_count, wait_list, event);
}

ur_result_t urEnqueueTimestampRecordingExp(ur_queue_handle_t queue, bool blocking,
                                           uint32_t wait_count, const ur_event_handle_t* wait_list,
                                           ur_event_handle_t* event) {
  return guarded([&] {
    Command(queue, UR_COMMAND_TIMESTAMP_RECORDING_EXP, {wait_count, wait_list, event})
        .blocks_if(blocking)
        .submit();
  });
}

}  // extern "C"
}  // namespace understudy::adapters::ur_hip
