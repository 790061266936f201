#pragma once

#include <functional>
#include <span>
#include <vector>

#include "adapters/ur-hip/memory/storage.hpp"
#include "adapters/ur-hip/queue/event.hpp"

namespace understudy::adapters::ur_hip {

/// The last three parameters of nearly every urEnqueue call.
struct Events {
  uint32_t wait_count;
  const ur_event_handle_t* wait_list;
  ur_event_handle_t* result;
};

/// What all commands have in common: a stream, the waits before them, and the event after them.
class Command {
 public:
  Command(ur_queue_handle_t queue, ur_command_t type, const Events& events);

  [[nodiscard]] Context& context() const { return queue_.context(); }
  [[nodiscard]] Device& device() const { return queue_.device(); }

  /// The storage will be current on the queue's device when the work runs.
  Command& uses(Storage& storage, Access access);
  Command& blocks_if(bool blocking);
  Command& ordered(Ordering ordering);

  /// Calls `work` with the device current, to enqueue on the stream what the command does.
  void submit(const std::function<void(const Stream&)>& work);
  /// For a command that only waits.
  void submit();

 private:
  struct Use {
    Storage* storage;
    Access access;
  };

  Timeline enqueue(const std::function<void(const Stream&)>& work);
  [[nodiscard]] std::shared_ptr<const Clock::Epoch> epoch() const;
  [[nodiscard]] std::vector<std::unique_lock<std::mutex>> lock_storages();

  Queue& queue_;
  ur_command_t type_;
  std::span<const ur_event_handle_t> wait_list_;
  ur_event_handle_t* result_;
  std::vector<Use> uses_;
  bool blocking_ = false;
  Ordering ordering_;
};

}  // namespace understudy::adapters::ur_hip
