#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "adapters/ur-hip/memory/allocations.hpp"
#include "adapters/ur-hip/platform/device.hpp"

namespace understudy::adapters::ur_hip {

class Pool;
class Scheduler;

/// A set of devices and what has been made for them. HIP has nothing that corresponds to it.
class Context : public Counted<Context, ur_context_handle_t_> {
 public:
  explicit Context(std::span<const ur_device_handle_t> devices);
  ~Context();

  /// In the order that the application gave, which need not be HIP's.
  [[nodiscard]] const std::vector<ur_device_handle_t>& devices() const { return devices_; }
  [[nodiscard]] Device& first_device() const { return Device::of(devices_.front()); }

  /// Throws unless the device is one of this context's.
  [[nodiscard]] Device& member(ur_device_handle_t device) const;

  Allocations& allocations() { return allocations_; }

  void add_pool(Pool& pool);
  void remove_pool(Pool& pool);
  /// Null for a pointer that comes from none of this context's pools.
  Pool* owning_pool(const void* pointer);

  void add_queue(const std::shared_ptr<Scheduler>& scheduler);
  /// Waits for all that has been enqueued, on every device. Errors are reported late.
  void finish_queues() noexcept;

  void add_deleter(std::function<void()> deleter);

 private:
  std::vector<ur_device_handle_t> devices_;
  Allocations allocations_;

  std::mutex mutex_;
  std::vector<Pool*> pools_;
  std::vector<std::weak_ptr<Scheduler>> queues_;
  std::vector<std::function<void()>> deleters_;
};

}  // namespace understudy::adapters::ur_hip
