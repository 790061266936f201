#pragma once

// HIP objects that a case makes itself, to hand to the adapter.

#include "conformance/ur/support/machine.hpp"

namespace understudy::conformance::ur {

/// A stream or an event, destroyed at the end of the scope unless it was given away.
class Native {
 public:
  static Native stream(Device device);
  static Native event_after(const Native& stream, Device device);

  Native(const Native&) = delete;
  Native& operator=(const Native&) = delete;
  ~Native();

  [[nodiscard]] void* get() const { return object_; }
  [[nodiscard]] ur_native_handle_t handle() const {
    return reinterpret_cast<ur_native_handle_t>(object_);
  }
  void give_away() { destroy_ = nullptr; }

 private:
  using Destroy = void (HipProbe::*)(void*);
  Native(void* object, Destroy destroy) : object_(object), destroy_(destroy) {}

  void* object_;
  Destroy destroy_;
};

enum class Ownership : std::uint8_t { kept, transferred };

Queue import_queue(ur_context_handle_t context, Device device, Native& stream, Ownership ownership);
Event import_event(ur_context_handle_t context, Native& event, Ownership ownership);
void* native_stream(ur_queue_handle_t queue);

/// Runs `work` as a native command, on the stream that the adapter gives it. `buffer` may be null.
Event enqueue_native(ur_queue_handle_t queue, const std::function<void(void* stream)>& work,
                     ur_mem_handle_t buffer, const WaitList& waits);

}  // namespace understudy::conformance::ur
