#include <cstdlib>

#include "adapters/mpl/hip/calls.hpp"
#include "adapters/mpl/hip/free_hooks.hpp"
#include "adapters/mpl/hip/lifetime.hpp"

namespace understudy::adapters::mpl {

extern "C" int MPL_gpu_malloc(void** ptr, size_t size, MPL_gpu_device_handle_t device) {
  return entry_point([&] {
    require(ptr);
    void* memory = nullptr;
    on_device(
        device, [&] { return hipMalloc(&memory, size); }, [&] { free_without_hooks(memory); });
    *ptr = memory;
  });
}

extern "C" int MPL_gpu_free(void* ptr) {
  return entry_point([&] { require(!ptr || free_with_hooks(ptr)); });
}

extern "C" int MPL_gpu_malloc_host(void** ptr, size_t size) {
  return entry_point([&] {
    require(ptr);
    if (gpu_is_absent()) {
      *ptr = std::malloc(size);
      require(*ptr || size == 0, MPL_ERR_NOMEM);
    } else {
      check(hipHostMalloc(ptr, size, hipHostMallocPortable));
    }
  });
}

extern "C" int MPL_gpu_free_host(void* ptr) {
  return entry_point([&] {
    if (gpu_is_absent()) {
      std::free(ptr);
    } else {
      check(hipHostFree(ptr));
    }
  });
}

extern "C" int MPL_gpu_register_host(const void* ptr, size_t size) {
  return entry_point([&] {
    if (gpu_is_absent()) return;
    check(hipHostRegister(const_cast<void*>(ptr), size, hipHostRegisterPortable));
  });
}

extern "C" int MPL_gpu_unregister_host(const void* ptr) {
  return entry_point([&] {
    if (!gpu_is_absent()) check(hipHostUnregister(const_cast<void*>(ptr)));
  });
}

}  // namespace understudy::adapters::mpl
