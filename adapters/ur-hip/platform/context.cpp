#include "adapters/ur-hip/platform/context.hpp"

#include <algorithm>

#include "adapters/ur-hip/common/reply.hpp"
#include "adapters/ur-hip/memory/pool.hpp"
#include "adapters/ur-hip/queue/callbacks.hpp"
#include "adapters/ur-hip/queue/scheduler.hpp"
#include "adapters/ur-hip/ur_releases.hpp"

namespace understudy::adapters::ur_hip {
namespace {

void answer(const Context& context, ur_context_info_t query, const Reply& reply) {
  switch (query) {
    case UR_CONTEXT_INFO_NUM_DEVICES:
      return reply.value<uint32_t>(context.devices().size());
    case UR_CONTEXT_INFO_DEVICES:
      return reply.array(context.devices());
    case UR_CONTEXT_INFO_REFERENCE_COUNT:
      return reply.value<uint32_t>(context.references());
    case UR_CONTEXT_INFO_USM_MEMCPY2D_SUPPORT:
    case UR_CONTEXT_INFO_USM_FILL2D_SUPPORT:
      return reply.boolean(true);
    default:
      return release::answer(query, reply);
  }
}

}  // namespace

Context::Context(std::span<const ur_device_handle_t> devices)
    : devices_(devices.begin(), devices.end()) {
  require(!devices_.empty(), UR_RESULT_ERROR_INVALID_VALUE, "a context needs a device");
}

Context::~Context() {
  for (const auto& deleter : deleters_) carry_on_after(deleter);
}

Device& Context::member(ur_device_handle_t device) const {
  require(std::ranges::find(devices_, device) != devices_.end(), UR_RESULT_ERROR_INVALID_DEVICE,
          "the device is not in the context");
  return Device::of(device);
}

void Context::add_pool(Pool& pool) {
  const std::scoped_lock lock(mutex_);
  pools_.push_back(&pool);
}

void Context::remove_pool(Pool& pool) {
  const std::scoped_lock lock(mutex_);
  std::erase(pools_, &pool);
}

Pool* Context::owning_pool(const void* pointer) {
  const std::scoped_lock lock(mutex_);
  const auto owner = std::ranges::find_if(pools_, [&](Pool* pool) { return pool->owns(pointer); });
  return owner == pools_.end() ? nullptr : *owner;
}

void Context::add_queue(const std::shared_ptr<Scheduler>& scheduler) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(queues_,
                [&](const auto& queue) { return queue.expired() || queue.lock() == scheduler; });
  queues_.push_back(scheduler);
}

void Context::finish_queues() noexcept {
  std::vector<std::weak_ptr<Scheduler>> queues;
  carry_on_after([&] {
    const std::scoped_lock lock(mutex_);
    queues = queues_;
  });
  for (const auto& queue : queues) {
    if (const auto scheduler = queue.lock()) scheduler->finish();
  }
}

void Context::add_deleter(std::function<void()> deleter) {
  const std::scoped_lock lock(mutex_);
  deleters_.push_back(std::move(deleter));
}

extern "C" {

ur_result_t urContextCreate(uint32_t count, const ur_device_handle_t* devices,
                            const ur_context_properties_t* properties,
                            ur_context_handle_t* context) {
  return create(context, [&] {
    require(properties == nullptr || (properties->flags & UR_CONTEXT_FLAGS_MASK) == 0,
            UR_RESULT_ERROR_INVALID_ENUMERATION, "there is no such context flag");
    return make<Context>(std::span(devices, count));
  });
}

ur_result_t urContextRetain(ur_context_handle_t context) {
  Context::of(context).retain();
  return UR_RESULT_SUCCESS;
}

ur_result_t urContextRelease(ur_context_handle_t context) {
  return guarded([&] {
    callbacks::deliver_due();
    Context::of(context).release();
  });
}

ur_result_t urContextGetInfo(ur_context_handle_t context, ur_context_info_t query, size_t capacity,
                             void* value, size_t* size) {
  return guarded([&] { answer(Context::of(context), query, {capacity, value, size}); });
}

ur_result_t urContextSetExtendedDeleter(ur_context_handle_t context,
                                        ur_context_extended_deleter_t deleter, void* user_data) {
  return guarded([&] { Context::of(context).add_deleter([=] { deleter(user_data); }); });
}

// A hipCtx_t stands for one device, and is deprecated, so it is no equivalent in either direction.
ur_result_t urContextGetNativeHandle(ur_context_handle_t, ur_native_handle_t*) {
  return UR_RESULT_ERROR_UNSUPPORTED_FEATURE;
}

ur_result_t urContextCreateWithNativeHandle(ur_native_handle_t, ur_adapter_handle_t, uint32_t,
                                            const ur_device_handle_t*,
                                            const ur_context_native_properties_t*,
                                            ur_context_handle_t*) {
  return UR_RESULT_ERROR_UNSUPPORTED_FEATURE;
}

}  // extern "C"
}  // namespace understudy::adapters::ur_hip
