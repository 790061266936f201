#include "adapters/ur-hip/memory/buffer.hpp"

#include <algorithm>
#include <bit>

#include "adapters/ur-hip/common/ranges.hpp"
#include "adapters/ur-hip/common/reply.hpp"
#include "adapters/ur-hip/memory/pointers.hpp"
#include "adapters/ur-hip/platform/platform.hpp"

namespace understudy::adapters::ur_hip {
namespace {

thread_local const NativeCommandScope* native_command;

constexpr ur_mem_flags_t access_flags =
    UR_MEM_FLAG_READ_WRITE | UR_MEM_FLAG_WRITE_ONLY | UR_MEM_FLAG_READ_ONLY;

ur_mem_flags_t access_in(ur_mem_flags_t flags, ur_mem_flags_t if_none) {
  require((flags & UR_MEM_FLAGS_MASK) == 0, UR_RESULT_ERROR_INVALID_ENUMERATION,
          "there is no such memory flag");
  const ur_mem_flags_t access = flags & access_flags;
  require(std::popcount(access) <= 1, UR_RESULT_ERROR_INVALID_VALUE,
          "the access flags contradict each other");
  return access == 0 ? if_none : access;
}

Ref<Buffer> make_buffer(Context& context, ur_mem_flags_t flags, std::size_t size_bytes,
                        void* host) {
  const ur_mem_flags_t access = access_in(flags, UR_MEM_FLAG_READ_WRITE);
  const auto can_hold = [&](ur_device_handle_t device) {
    return size_bytes <= Device::of(device).max_allocation_bytes();
  };
  require(size_bytes != 0 && std::ranges::any_of(context.devices(), can_hold),
          UR_RESULT_ERROR_INVALID_BUFFER_SIZE, "the size is zero, or more than any device allows");
  const bool needs_host =
      (flags & (UR_MEM_FLAG_USE_HOST_POINTER | UR_MEM_FLAG_ALLOC_COPY_HOST_POINTER)) != 0;
  require(needs_host == (host != nullptr), UR_RESULT_ERROR_INVALID_HOST_PTR,
          "the host pointer and the flags do not go together");
  return make<Buffer>(std::make_shared<Storage>(context, size_bytes, flags, host), 0, size_bytes,
                      access);
}

Ref<Buffer> make_sub_buffer(const Buffer& parent, ur_mem_flags_t flags,
                            const ur_buffer_region_t& region) {
  const ur_mem_flags_t access = access_in(flags, parent.kernel_access());
  require((flags & ~access_flags) == 0, UR_RESULT_ERROR_INVALID_VALUE,
          "a sub-buffer has no host pointer of its own");
  require(parent.kernel_access() == UR_MEM_FLAG_READ_WRITE || access == parent.kernel_access(),
          UR_RESULT_ERROR_INVALID_VALUE, "a sub-buffer cannot allow more than its parent");
  require(region.size != 0 && fits(region.origin, region.size, parent.size_bytes()),
          UR_RESULT_ERROR_INVALID_BUFFER_SIZE, "the region is empty, or leaves the buffer");
  return make<Buffer>(parent.storage(), parent.origin() + region.origin, region.size, access);
}

const Device& owner_of(const Context& context, const void* memory) {
  const DeviceScope scope(context.first_device());
  const std::optional<int> ordinal = device_holding(memory);
  require(ordinal.has_value(), UR_RESULT_ERROR_INVALID_MEM_OBJECT,
          "the native handle is not device memory");
  return context.member(Platform::instance().device(*ordinal).handle());
}

Ref<Buffer> import_buffer(Context& context, void* memory, bool owned) {
  const Device& owner = owner_of(context, memory);
  hipDeviceptr_t base{};
  std::size_t size_bytes = 0;
  {
    const DeviceScope scope(owner);
    CHECK_HIP(hipMemGetAddressRange(&base, &size_bytes, memory));
  }
  // The memory stays the application's unless this call succeeds.
  LateErrors::rethrow();
  size_bytes -= static_cast<char*>(memory) - static_cast<char*>(base);
  return make<Buffer>(std::make_shared<Storage>(context, size_bytes, owner, memory, owned), 0,
                      size_bytes, UR_MEM_FLAG_READ_WRITE);
}

// The application may do anything with the address, so this counts as a write on that device.
std::byte* export_buffer(const Buffer& buffer, const Device& device) {
  Storage& storage = *buffer.storage();
  if (const Device* user = NativeCommandScope::device_using(storage)) {
    require(user == &device, UR_RESULT_ERROR_INVALID_DEVICE,
            "a native command is using the buffer on another device");
    return buffer.address_on(device);
  }
  const DeviceScope scope(device);
  const Stream null_stream(nullptr);
  const auto lock = storage.lock();
  storage.settle();
  storage.begin_use(device, null_stream, Access::write);
  const MarkerPtr end = null_stream.mark();
  storage.end_use(null_stream, end);
  end->wait();
  return buffer.address_on(device);
}

void answer(const Buffer& buffer, ur_mem_info_t query, const Reply& reply) {
  switch (query) {
    case UR_MEM_INFO_SIZE:
      return reply.value<size_t>(buffer.size_bytes());
    case UR_MEM_INFO_CONTEXT:
      return reply.value<ur_context_handle_t>(buffer.storage()->context().handle());
    case UR_MEM_INFO_REFERENCE_COUNT:
      return reply.value<uint32_t>(buffer.references());
    default:
      unknown_query();
  }
}

}  // namespace

Buffer::Buffer(std::shared_ptr<Storage> storage, std::size_t origin, std::size_t size_bytes,
               ur_mem_flags_t kernel_access)
    : storage_(std::move(storage)),
      origin_(origin),
      size_bytes_(size_bytes),
      kernel_access_(kernel_access) {}

void Buffer::check_range(std::size_t offset, std::size_t size_bytes) const {
  require(fits(offset, size_bytes, size_bytes_), UR_RESULT_ERROR_INVALID_SIZE,
          "the range goes past the end of the buffer");
}

NativeCommandScope::NativeCommandScope(const Device& device,
                                       std::span<const ur_mem_handle_t> buffers)
    : device_(device), buffers_(buffers), outer_(std::exchange(native_command, this)) {}

NativeCommandScope::~NativeCommandScope() { native_command = outer_; }

const Device* NativeCommandScope::device_using(const Storage& storage) {
  if (native_command == nullptr) return nullptr;
  const bool uses = std::ranges::any_of(native_command->buffers_, [&](ur_mem_handle_t buffer) {
    return Buffer::of(buffer).storage().get() == &storage;
  });
  return uses ? &native_command->device_ : nullptr;
}

extern "C" {

ur_result_t urMemBufferCreate(ur_context_handle_t context, ur_mem_flags_t flags, size_t size_bytes,
                              const ur_buffer_properties_t* properties, ur_mem_handle_t* buffer) {
  return create(buffer, [&] {
    return make_buffer(Context::of(context), flags, size_bytes,
                       properties == nullptr ? nullptr : properties->pHost);
  });
}

ur_result_t urMemBufferPartition(ur_mem_handle_t parent, ur_mem_flags_t flags,
                                 ur_buffer_create_type_t type, const ur_buffer_region_t* region,
                                 ur_mem_handle_t* buffer) {
  return create(buffer, [&] {
    require(type == UR_BUFFER_CREATE_TYPE_REGION, UR_RESULT_ERROR_INVALID_ENUMERATION,
            "there is no such kind of sub-buffer");
    return make_sub_buffer(Buffer::of(parent), flags, *region);
  });
}

ur_result_t urMemBufferCreateWithNativeHandle(ur_native_handle_t native,
                                              ur_context_handle_t context,
                                              const ur_mem_native_properties_t* properties,
                                              ur_mem_handle_t* buffer) {
  return create(buffer, [&] {
    return import_buffer(Context::of(context), reinterpret_cast<void*>(native),
                         properties != nullptr && properties->isNativeHandleOwned);
  });
}

ur_result_t urMemGetNativeHandle(ur_mem_handle_t handle, ur_device_handle_t device,
                                 ur_native_handle_t* native) {
  return guarded([&] {
    const Buffer& buffer = Buffer::of(handle);
    const Context& context = buffer.storage()->context();
    require(device != nullptr || context.devices().size() == 1, UR_RESULT_ERROR_INVALID_NULL_HANDLE,
            "the buffer has an address on each device, so one must be named");
    const Device& member = device == nullptr ? context.first_device() : context.member(device);
    *native = reinterpret_cast<ur_native_handle_t>(export_buffer(buffer, member));
  });
}

ur_result_t urMemRetain(ur_mem_handle_t buffer) {
  Buffer::of(buffer).retain();
  return UR_RESULT_SUCCESS;
}

ur_result_t urMemRelease(ur_mem_handle_t buffer) {
  return guarded([&] { Buffer::of(buffer).release(); });
}

ur_result_t urMemGetInfo(ur_mem_handle_t buffer, ur_mem_info_t query, size_t capacity, void* value,
                         size_t* size) {
  return guarded([&] { answer(Buffer::of(buffer), query, {capacity, value, size}); });
}

}  // extern "C"
}  // namespace understudy::adapters::ur_hip
