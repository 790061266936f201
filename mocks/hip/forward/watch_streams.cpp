// Waits, events, launches and captures: what orders the work on streams.

#include <fmt/format.h>

#include "harness/runtime/findings.hpp"
#include "mocks/hip/forward/call.hpp"

namespace understudy::mocks::hip::forward {
namespace {

/// Another thread may add work meanwhile, so what it waits for is taken before the call.
Status wait_for(Call& call, const Positions& work) {
  const Status status = call.forward();
  if (status == hipSuccess) call.watch.streams.host_waited_for(work);
  return status;
}

Status wait_for_stream(Call& call) {
  const std::shared_ptr<Stream> stream = call.stream();
  return stream ? wait_for(call, call.watch.streams.work_of(*stream)) : call.forward();
}

Status wait_for_device(Call& call) {
  return wait_for(call, call.watch.streams.work_of_device(current_device));
}

Object* event_in(const Call& call, std::size_t index) {
  Object* event = call.watch.events.find(call[index].word());
  return event != nullptr && event->is_alive ? event : nullptr;
}

Status wait_for_event(Call& call) {
  const Object* event = event_in(call, 0);
  return event != nullptr ? wait_for(call, {event->recorded}) : call.forward();
}

/// For a call that the runtime refused.
void check_same_device(const Call& call, const Object* event, Handle other, int device) {
  if (event == nullptr || event->device == device) return;
  const Objects& objects = call.watch.objects;
  findings::raise(
      Rule::wrong_device,
      fmt::format("{} was created on device {}, but is used with {}, on device {}",
                  objects.name_of(event->handle), event->device, objects.name_of(other), device),
      findings::CallSite::here(), event->created);
}

Status record_event(Call& call) {
  Command marker;
  const Status status = call.submit(marker);
  Object* event = event_in(call, 0);
  if (status == hipSuccess && event != nullptr) event->recorded = marker.position;
  if (const auto stream = call.stream(); stream && status == hipErrorInvalidHandle) {
    check_same_device(call, event, stream->handle, stream->device);
  }
  return status;
}

Status time_events(Call& call) {
  const Status status = call.forward();
  if (const Object* stop = event_in(call, 2); stop != nullptr && status == hipErrorInvalidHandle) {
    check_same_device(call, event_in(call, 1), stop->handle, stop->device);
  }
  return status;
}

Status submit_unseen_wait(Call& call) {
  Command marker;
  const Status status = call.submit(marker);
  if (marker.position.id == 0) {
    call.watch.graphs_may_wait |= status == hipSuccess;
  } else if (const std::shared_ptr<Stream> stream = call.stream()) {
    call.watch.streams.waits_unseen(*stream);
  }
  return status;
}

Status wait_on_stream(Call& call) {
  const Object* event = event_in(call, 1);
  if (event == nullptr || event->is_shared || call[2].word() != 0) return submit_unseen_wait(call);
  Command marker;
  if (event->recorded.id != 0) marker.after = {event->recorded};
  return call.submit(marker);
}

Status launch_graph(Call& call) {
  return call.watch.graphs_may_wait ? submit_unseen_wait(call) : submit_marker(call);
}

Status add_waiting_node(Call& call) {
  call.watch.graphs_may_wait = true;
  return call.forward();
}

Status record_event_with_flags(Call& call) {
  call.watch.graphs_may_wait |= call[2].word() != 0;
  return record_event(call);
}

// Before the call, since another thread's query must not fall into the capture's first moment.
Status begin_capture(Call& call) {
  const std::shared_ptr<Stream> stream = call.stream();
  if (!stream || call.is_captured()) return call.forward();
  call.watch.streams.capture_began(*stream);
  const Status status = call.forward();
  if (status != hipSuccess) call.watch.streams.capture_ended(*stream);
  return status;
}

Status launch_function(Call& call) {
  const Status status = submit_marker(call);
  if (status != hipErrorInvalidDevice && status != hipErrorInvalidHandle) return status;
  Objects& objects = call.watch.objects;
  const Object* function = objects.family("function").find(call[0].word());
  const std::shared_ptr<Stream> stream = call.stream();
  if (function == nullptr || function->module == 0 || !stream) return status;
  const int device = function->device != stream->device ? stream->device : current_device;
  if (device == function->device) return status;
  findings::raise(Rule::wrong_device,
                  fmt::format("{} was loaded on device {} and is used on device {}; the runtime "
                              "refuses the launch",
                              objects.name_of(function->module), function->device, device),
                  findings::CallSite::here(), function->created);
  return status;
}

/// Its streams or events are in places where we do not look for them.
Status launch_unplaced(Call& call) {
  const Status status = call.forward();
  call.watch.streams.lose_track();
  return status;
}

}  // namespace

void add_stream_watchers(Watchers& watchers) {
  watchers.add(wait_for_stream, {"hipStreamSynchronize", "hipStreamQuery"});
  watchers.add(wait_for_device, {"hipDeviceSynchronize"});
  watchers.add(wait_for_event, {"hipEventSynchronize", "hipEventQuery"});
  watchers.add(record_event, {"hipEventRecord"});
  watchers.add(record_event_with_flags, {"hipEventRecordWithFlags"});
  watchers.add(time_events, {"hipEventElapsedTime"});
  watchers.add(wait_on_stream, {"hipStreamWaitEvent"});
  watchers.add(submit_unseen_wait, {"hipStreamWaitValue32", "hipStreamWaitValue64",
                                    "hipStreamBatchMemOp", "hipWaitExternalSemaphoresAsync"});
  watchers.add(launch_graph, {"hipGraphLaunch"});
  watchers.add(add_waiting_node,
               {"hipGraphAddEventRecordNode", "hipGraphAddEventWaitNode", "hipGraphAddNode",
                "hipGraphAddBatchMemOpNode", "hipGraphAddExternalSemaphoresWaitNode"});
  watchers.add(begin_capture, {"hipStreamBeginCapture", "hipStreamBeginCaptureToGraph"});
  watchers.add(launch_function, {"hipModuleLaunchKernel", "hipModuleLaunchCooperativeKernel"});
  watchers.add(launch_unplaced,
               {"hipLaunchByPtr", "hipExtLaunchKernel", "hipExtModuleLaunchKernel",
                "hipHccModuleLaunchKernel", "hipLaunchKernelExC", "hipDrvLaunchKernelEx",
                "hipExtLaunchMultiKernelMultiDevice", "hipLaunchCooperativeKernelMultiDevice",
                "hipModuleLaunchCooperativeKernelMultiDevice"});
}

}  // namespace understudy::mocks::hip::forward
