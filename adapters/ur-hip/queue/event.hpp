#pragma once

#include <memory>

#include "adapters/ur-hip/queue/queue.hpp"

namespace understudy::adapters::ur_hip {

/// Where a command stands in its stream. All but `end` are null unless it is profiled.
struct Timeline {
  std::shared_ptr<const Clock::Epoch> epoch;
  MarkerPtr queued;
  MarkerPtr start;
  MarkerPtr end;
};

class Event : public Counted<Event, ur_event_handle_t_> {
 public:
  Event(Queue& queue, ur_command_t command, Timeline timeline);
  /// Stands for the application's HIP event, which has no queue.
  Event(Context& context, hipEvent_t native);

  [[nodiscard]] Context& context() const { return *context_; }
  [[nodiscard]] ur_queue_handle_t queue() const { return queue_ ? queue_->handle() : nullptr; }
  [[nodiscard]] ur_command_t command() const { return command_; }
  [[nodiscard]] const Timeline& timeline() const { return timeline_; }
  [[nodiscard]] Marker& end() const { return *timeline_.end; }

  [[nodiscard]] ur_event_status_t status() const;
  /// Waits until the command has got that far.
  [[nodiscard]] std::uint64_t time_ns(ur_profiling_info_t moment) const;

 private:
  Ref<Context> context_;
  Ref<Queue> queue_;
  ur_command_t command_;
  Timeline timeline_;
};

}  // namespace understudy::adapters::ur_hip
