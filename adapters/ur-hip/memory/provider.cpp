#include "adapters/ur-hip/memory/provider.hpp"

#include <cstring>
#include <map>
#include <mutex>

#include "adapters/ur-hip/common/ranges.hpp"
#include "adapters/ur-hip/memory/block.hpp"

namespace understudy::adapters::ur_hip {
namespace {

constexpr std::size_t page_bytes = 4096;

class Provider {
 public:
  explicit Provider(const ProviderSettings& settings) : settings_(settings) {}

  void* allocate(std::size_t size_bytes, std::size_t alignment) {
    // Whole pages, because two pools must not share one, and HIP packs small allocations.
    Block block(settings_.type, *settings_.device, round_up(size_bytes, page_bytes),
                std::max(alignment, page_bytes));
    void* pointer = block.data();
    if (settings_.zero_new_blocks) zero(pointer, size_bytes);
    const std::scoped_lock lock(mutex_);
    blocks_.emplace(pointer, std::move(block));
    return pointer;
  }

  void free(void* pointer) {
    std::unique_lock lock(mutex_);
    const auto block = blocks_.extract(pointer);
    lock.unlock();  // freeing waits for the device
  }

 private:
  void zero(void* pointer, std::size_t size_bytes) const {
    if (settings_.type == UR_USM_TYPE_HOST) {
      std::memset(pointer, 0, size_bytes);
      return;
    }
    const DeviceScope scope(*settings_.device);
    CHECK_HIP(hipMemsetD8Async(pointer, 0, size_bytes, nullptr));
    CHECK_HIP(hipStreamSynchronize(nullptr));
  }

  ProviderSettings settings_;
  std::mutex mutex_;
  std::map<void*, Block> blocks_;
};

template <class Step>
umf_result_t for_umf(Step&& step) noexcept {
  try {
    step();
    return UMF_RESULT_SUCCESS;
  } catch (...) {
    LateErrors::keep_current_exception();
    return UMF_RESULT_ERROR_OUT_OF_RESOURCES;
  }
}

template <class T>
umf_result_t give(T* destination, std::type_identity_t<T> value) {
  *destination = value;
  return UMF_RESULT_SUCCESS;
}

constexpr umf_memory_provider_ops_t ops = {
    .version = UMF_PROVIDER_OPS_VERSION_CURRENT,
    .initialize =
        [](const void* settings, void** self) {
          return for_umf(
              [&] { *self = new Provider(*static_cast<const ProviderSettings*>(settings)); });
        },
    .finalize = [](void* self) { return for_umf([&] { delete static_cast<Provider*>(self); }); },
    .alloc =
        [](void* self, size_t size_bytes, size_t alignment, void** pointer) {
          return for_umf(
              [&] { *pointer = static_cast<Provider*>(self)->allocate(size_bytes, alignment); });
        },
    .free = [](void* self, void* pointer,
               size_t) { return for_umf([&] { static_cast<Provider*>(self)->free(pointer); }); },
    .get_last_native_error = [](void*, const char**,
                                int32_t*) { return UMF_RESULT_ERROR_NOT_SUPPORTED; },
    .get_recommended_page_size = [](void*, size_t, size_t* size) { return give(size, page_bytes); },
    .get_min_page_size = [](void*, const void*, size_t* size) { return give(size, page_bytes); },
    .get_name = [](void*, const char** name) { return give(name, "HIP"); },
};

}  // namespace

const umf_memory_provider_ops_t* hip_provider_ops() { return &ops; }

}  // namespace understudy::adapters::ur_hip
