#include "adapters/ur-hip/queue/queue.hpp"

#include <algorithm>

#include "adapters/ur-hip/common/chains.hpp"
#include "adapters/ur-hip/common/reply.hpp"
#include "adapters/ur-hip/platform/platform.hpp"
#include "adapters/ur-hip/queue/callbacks.hpp"

namespace understudy::adapters::ur_hip {
namespace {

ur_queue_flags_t flags_of(const ur_queue_properties_t* properties) {
  const ur_queue_flags_t flags = properties == nullptr ? 0 : properties->flags;
  const auto has_all = [&](ur_queue_flags_t wanted) { return (flags & wanted) == wanted; };
  require((flags & UR_QUEUE_FLAGS_MASK) == 0, UR_RESULT_ERROR_INVALID_ENUMERATION,
          "there is no such queue flag");
  require(!has_all(UR_QUEUE_FLAG_PRIORITY_LOW | UR_QUEUE_FLAG_PRIORITY_HIGH) &&
              !has_all(UR_QUEUE_FLAG_SUBMISSION_BATCHED | UR_QUEUE_FLAG_SUBMISSION_IMMEDIATE),
          UR_RESULT_ERROR_INVALID_QUEUE_PROPERTIES, "two queue flags contradict each other");
  require(!has_all(UR_QUEUE_FLAG_ON_DEVICE) && !has_all(UR_QUEUE_FLAG_ON_DEVICE_DEFAULT),
          UR_RESULT_ERROR_INVALID_QUEUE_PROPERTIES, "HIP has no queues on the device");
  return flags;
}

Device& device_of(hipStream_t stream, const Context& context, ur_device_handle_t named) {
  if (named != nullptr) return context.member(named);
  if (context.devices().size() == 1) return context.first_device();
  return context.member(Platform::instance().device(hipGetStreamDeviceId(stream)).handle());
}

void answer(const Queue& queue, ur_queue_info_t query, const Reply& reply) {
  switch (query) {
    case UR_QUEUE_INFO_CONTEXT:
      return reply.value<ur_context_handle_t>(queue.context().handle());
    case UR_QUEUE_INFO_DEVICE:
      return reply.value<ur_device_handle_t>(queue.device().handle());
    case UR_QUEUE_INFO_DEVICE_DEFAULT:
      return reply.value<ur_queue_handle_t>(nullptr);
    case UR_QUEUE_INFO_FLAGS:
      return reply.value<ur_queue_flags_t>(queue.flags());
    case UR_QUEUE_INFO_REFERENCE_COUNT:
      return reply.value<uint32_t>(queue.references());
    case UR_QUEUE_INFO_SIZE:
      throw Error(UR_RESULT_ERROR_INVALID_QUEUE, "only a queue on the device has a size");
    case UR_QUEUE_INFO_EMPTY:
      return reply.boolean(queue.scheduler().idle());
    default:
      unknown_query();
  }
}

}  // namespace

Queue::Queue(Context& context, Device& device, ur_queue_flags_t flags,
             std::shared_ptr<Scheduler> scheduler)
    : context_(context), device_(device), flags_(flags), scheduler_(std::move(scheduler)) {
  if ((flags & UR_QUEUE_FLAG_PROFILING_ENABLE) != 0) {
    const DeviceScope scope(device);
    epoch_ = device.clock().epoch();
  }
  context.add_queue(scheduler_);
}

void Queue::work_for(Context& context) const {
  require(std::ranges::count(context.devices(), device_.handle()) != 0,
          UR_RESULT_ERROR_INVALID_CONTEXT, "the buffer's context lacks the queue's device");
  context.add_queue(scheduler_);
}

// Once the queue is gone, the context could no longer wait for its work before freeing memory.
Queue::~Queue() { scheduler_->finish(); }

extern "C" {

ur_result_t urQueueCreate(ur_context_handle_t context, ur_device_handle_t device,
                          const ur_queue_properties_t* properties, ur_queue_handle_t* queue) {
  return create(queue, [&] {
    Device& member = Context::of(context).member(device);
    const ur_queue_flags_t flags = flags_of(properties);
    return make<Queue>(Context::of(context), member, flags,
                       std::make_shared<Scheduler>(member, flags));
  });
}

ur_result_t urQueueCreateWithNativeHandle(ur_native_handle_t native, ur_context_handle_t context,
                                          ur_device_handle_t device,
                                          const ur_queue_native_properties_t* properties,
                                          ur_queue_handle_t* queue) {
  return create(queue, [&] {
    const auto stream = reinterpret_cast<hipStream_t>(native);
    Device& member = device_of(stream, Context::of(context), device);
    const ur_queue_flags_t flags = flags_of(find_in_chain<ur_queue_properties_t>(
        properties == nullptr ? nullptr : properties->pNext, UR_STRUCTURE_TYPE_QUEUE_PROPERTIES));
    auto result = make<Queue>(Context::of(context), member, flags,
                              std::make_shared<Scheduler>(member, stream));
    // The stream stays the application's unless this call succeeds.
    LateErrors::rethrow();
    if (properties != nullptr && properties->isNativeHandleOwned) {
      result->scheduler().first_stream().take_ownership();
    }
    return result;
  });
}

ur_result_t urQueueGetNativeHandle(ur_queue_handle_t queue, ur_queue_native_desc_t*,
                                   ur_native_handle_t* native) {
  const Stream& stream = Queue::of(queue).scheduler().first_stream();
  *native = reinterpret_cast<ur_native_handle_t>(stream.native());
  return UR_RESULT_SUCCESS;
}

ur_result_t urQueueRetain(ur_queue_handle_t queue) {
  Queue::of(queue).retain();
  return UR_RESULT_SUCCESS;
}

ur_result_t urQueueRelease(ur_queue_handle_t queue) {
  return guarded([&] {
    callbacks::deliver_due();
    Queue::of(queue).release();
  });
}

ur_result_t urQueueGetInfo(ur_queue_handle_t queue, ur_queue_info_t query, size_t capacity,
                           void* value, size_t* size) {
  return guarded([&] { answer(Queue::of(queue), query, {capacity, value, size}); });
}

ur_result_t urQueueFinish(ur_queue_handle_t queue) {
  return guarded([&] {
    Queue::of(queue).scheduler().finish();
    callbacks::deliver_due();
  });
}

// Every command goes to HIP as it is enqueued.
ur_result_t urQueueFlush(ur_queue_handle_t) { return UR_RESULT_SUCCESS; }

}  // extern "C"
}  // namespace understudy::adapters::ur_hip
