#include "adapters/mpl/hip/pointers.hpp"

#include "adapters/mpl/hip/calls.hpp"
#include "adapters/mpl/hip/lifetime.hpp"

namespace understudy::adapters::mpl {
namespace {

constexpr MPL_pointer_attr_t unregistered{MPL_GPU_POINTER_UNREGISTERED_HOST,
                                          MPL_GPU_DEVICE_INVALID};

/// ROCm 5 refuses to describe plain host memory. From ROCm 6 a refusal is a real error.
/// It is the runtime that decides, not the headers.
bool runtime_refuses_host_memory() {
  int version = 0;
  // Its success also wipes our refusal from ROCm 5's last error.
  check(hipRuntimeGetVersion(&version));
  return version < 60'000'000;
}

MPL_pointer_type_t type_of(const hipPointerAttribute_t& found) {
  // ROCm 5.2 calls managed memory host memory and sets the flag.
  if (found.isManaged) return MPL_GPU_POINTER_MANAGED;
  const auto type = platform::memory_type(found);
  if (type == hipMemoryTypeDevice) return MPL_GPU_POINTER_DEV;
  return type == hipMemoryTypeHost ? MPL_GPU_POINTER_REGISTERED_HOST : MPL_GPU_POINTER_MANAGED;
}

MPL_pointer_attr_t describe(const void* pointer) {
  if (!pointer || gpu_is_absent()) return unregistered;
  hipPointerAttribute_t found{};
  const hipError_t status = hipPointerGetAttributes(&found, pointer);
  if (status == hipErrorInvalidValue && runtime_refuses_host_memory()) return unregistered;
  check(status);
  if (found.device < 0) return unregistered;
  return {type_of(found), found.device};
}

}  // namespace

Allocation allocation_of(const void* pointer) {
  const MPL_pointer_attr_t attributes = describe(pointer);
  require(attributes.type == MPL_GPU_POINTER_DEV || attributes.type == MPL_GPU_POINTER_MANAGED);
  void* base = nullptr;
  std::size_t size_bytes = 0;
  check(hipMemGetAddressRange(&base, &size_bytes, const_cast<void*>(pointer)));
  return {attributes, static_cast<std::byte*>(base), size_bytes};
}

MPL_gpu_buffer_id_t buffer_id_of(const void* pointer) {
  MPL_gpu_buffer_id_t id = 0;  // ROCm writes only its lower half
  check(hipPointerGetAttribute(&id, HIP_POINTER_ATTRIBUTE_BUFFER_ID, const_cast<void*>(pointer)));
  return id;
}

extern "C" int MPL_gpu_query_pointer_attr(const void* ptr, MPL_pointer_attr_t* attr) {
  return entry_point([&] {
    require(attr);
    // Field by field: a program built with the first header has room for only these.
    const MPL_pointer_attr_t found = describe(ptr);
    attr->type = found.type;
    attr->device = found.device;
  });
}

extern "C" MPL_gpu_buffer_id_t MPL_gpu_get_buffer_id(void* ptr) {
  MPL_gpu_buffer_id_t id = MPL_GPU_BUFFER_ID_INVALID;
  entry_point([&] { id = buffer_id_of(ptr); });
  return id;
}

extern "C" int MPL_gpu_get_buffer_bounds(const void* ptr, void** base, uintptr_t* size) {
  return entry_point([&] {
    require(base && size);
    const Allocation allocation = allocation_of(ptr);
    *base = allocation.base;
    *size = allocation.size_bytes;
  });
}

}  // namespace understudy::adapters::mpl
