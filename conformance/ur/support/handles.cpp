#include "conformance/ur/support/handles.hpp"

#include "conformance/ur/support/info.hpp"
#include "conformance/ur/support/machine.hpp"

namespace understudy::conformance::ur {
namespace {

Need samplers() {
  constexpr auto query = UR_DEVICE_INFO_MAX_SAMPLERS;
  const InfoSource device = info_source(last_device());
  return {answers(device, query) && info<std::uint32_t>(device, query) != 0,
          query_name(device, query)};
}

}  // namespace

void release(ur_adapter_handle_t adapter) { SHOULD(urAdapterRelease(adapter)); }
void release(ur_context_handle_t context) { SHOULD(urContextRelease(context)); }
void release(ur_event_handle_t event) { SHOULD(urEventRelease(event)); }
void release(ur_mem_handle_t buffer) { SHOULD(urMemRelease(buffer)); }
void release(ur_usm_pool_handle_t pool) { SHOULD(urUSMPoolRelease(pool)); }
void release(ur_program_handle_t program) { SHOULD(urProgramRelease(program)); }
void release(ur_kernel_handle_t kernel) { SHOULD(urKernelRelease(kernel)); }
void release(ur_sampler_handle_t sampler) { SHOULD(urSamplerRelease(sampler)); }
void release(ur_physical_mem_handle_t memory) { SHOULD(urPhysicalMemRelease(memory)); }
void release(ur_exp_command_buffer_handle_t commands) {
  SHOULD(urCommandBufferReleaseExp(commands));
}

void release(ur_queue_handle_t queue) {
  forget_queue(queue);
  SHOULD(urQueueRelease(queue));
}

Context make_context(const Devices& devices) {
  Context context;
  MUST(urContextCreate(devices.size(), devices.data(), nullptr, context.out()));
  return context;
}

Queue make_queue(ur_context_handle_t context, Device device, ur_queue_flags_t flags) {
  const ur_queue_properties_t properties{UR_STRUCTURE_TYPE_QUEUE_PROPERTIES, nullptr, flags};
  Queue queue;
  const ur_result_t result =
      urQueueCreate(context, device, flags == 0 ? nullptr : &properties, queue.out());
  if (flags != 0 && result == UR_RESULT_ERROR_INVALID_QUEUE_PROPERTIES &&
      (flags & ~info<ur_queue_flags_t>(device, UR_DEVICE_INFO_QUEUE_PROPERTIES)) != 0) {
    skip_case("the device declines the queue flags " + std::to_string(flags));
  }
  must_succeed(result, "urQueueCreate");
  finish_on_early_end(queue);
  return queue;
}

Buffer make_buffer(ur_context_handle_t context, std::size_t size, ur_mem_flags_t flags,
                   void* host_memory) {
  const ur_buffer_properties_t properties{UR_STRUCTURE_TYPE_BUFFER_PROPERTIES, nullptr,
                                          host_memory};
  Buffer buffer;
  MUST(urMemBufferCreate(context, flags, size, host_memory == nullptr ? nullptr : &properties,
                         buffer.out()));
  return buffer;
}

Buffer make_sub_buffer(ur_mem_handle_t parent, std::size_t origin, std::size_t size) {
  const ur_buffer_region_t region{UR_STRUCTURE_TYPE_BUFFER_REGION, nullptr, origin, size};
  Buffer buffer;
  MUST(urMemBufferPartition(parent, UR_MEM_FLAG_READ_WRITE, UR_BUFFER_CREATE_TYPE_REGION, &region,
                            buffer.out()));
  return buffer;
}

Pool make_pool(ur_context_handle_t context, const void* next_descriptor,
               ur_usm_pool_flags_t flags) {
  ur_usm_pool_desc_t descriptor{UR_STRUCTURE_TYPE_USM_POOL_DESC, next_descriptor, flags};
  Pool pool;
  // The query promises a plain pool only.
  const Need plain = flags == 0 ? feature(last_device(), UR_DEVICE_INFO_USM_POOL_SUPPORT) : Need{};
  MAY_DECLINE_UNLESS(plain, urUSMPoolCreate(context, &descriptor, pool.out()));
  return pool;
}

Sampler make_sampler(ur_context_handle_t context, bool normalized,
                     ur_sampler_addressing_mode_t addressing, ur_sampler_filter_mode_t filter) {
  const ur_sampler_desc_t descriptor{UR_STRUCTURE_TYPE_SAMPLER_DESC, nullptr, normalized,
                                     addressing, filter};
  Sampler sampler;
  MAY_DECLINE_UNLESS(samplers(), urSamplerCreate(context, &descriptor, sampler.out()));
  return sampler;
}

const char* name_of(MemoryKind kind) {
  switch (kind) {
    case MemoryKind::host:
      return "Host";
    case MemoryKind::device:
      return "Device";
    case MemoryKind::shared:
      return "Shared";
    default:
      return "Pageable";
  }
}

std::string allocator_of(MemoryKind kind) { return std::string("urUSM") + name_of(kind) + "Alloc"; }

ur_result_t allocate(ur_context_handle_t context, Device device, const Allocation& allocation,
                     void** memory) {
  const auto& [kind, size, pool, descriptor] = allocation;
  if (kind == MemoryKind::host) return urUSMHostAlloc(context, descriptor, pool, size, memory);
  const auto call = kind == MemoryKind::device ? urUSMDeviceAlloc : urUSMSharedAlloc;
  return call(context, device, descriptor, pool, size, memory);
}

Memory::Memory(ur_context_handle_t context, Device device, const Allocation& allocation)
    : context_(context), size_(allocation.size) {
  if (allocation.kind == MemoryKind::pageable) {
    pageable_.resize(size_);
    data_ = pageable_.data();
    return;
  }
  const std::string kind = name_of(allocation.kind);
  if (!supports(device, allocation.kind)) skip_case("needs " + kind + " USM");
  void* memory = nullptr;
  must_succeed(allocate(context, device, allocation, &memory), allocator_of(allocation.kind));
  if (memory == nullptr)
    fail_case(allocator_of(allocation.kind) + " succeeded but gave a null pointer");
  data_ = static_cast<std::uint8_t*>(memory);
}

Memory::Memory(ur_context_handle_t context, void* usm, std::size_t size)
    : context_(context), data_(static_cast<std::uint8_t*>(usm)), size_(size) {}

Memory::Memory(Memory&& other) noexcept
    : context_(other.context_),
      pageable_(std::move(other.pageable_)),
      data_(std::exchange(other.data_, nullptr)),
      size_(other.size_) {}

void Memory::reset() {
  if (data_ != nullptr && pageable_.empty()) SHOULD(urUSMFree(context_, data_));
  data_ = nullptr;
}

}  // namespace understudy::conformance::ur
