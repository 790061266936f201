#pragma once

#include <memory>

#include "adapters/ur-hip/platform/context.hpp"
#include "adapters/ur-hip/queue/scheduler.hpp"

namespace understudy::adapters::ur_hip {

class Queue : public Counted<Queue, ur_queue_handle_t_> {
 public:
  Queue(Context& context, Device& device, ur_queue_flags_t flags,
        std::shared_ptr<Scheduler> scheduler);
  ~Queue();

  [[nodiscard]] Context& context() const { return *context_; }
  [[nodiscard]] Device& device() const { return device_; }
  [[nodiscard]] ur_queue_flags_t flags() const { return flags_; }
  [[nodiscard]] Scheduler& scheduler() const { return *scheduler_; }

  /// Null unless the queue profiles.
  [[nodiscard]] const std::shared_ptr<const Clock::Epoch>& epoch() const { return epoch_; }

  /// Makes a context wait for this queue before it frees memory. Throws unless it has the device.
  void work_for(Context& context) const;

 private:
  Ref<Context> context_;
  Device& device_;
  ur_queue_flags_t flags_;
  std::shared_ptr<Scheduler> scheduler_;
  std::shared_ptr<const Clock::Epoch> epoch_;
};

}  // namespace understudy::adapters::ur_hip
