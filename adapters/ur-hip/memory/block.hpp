#pragma once

#include <cstddef>
#include <memory>

#include "adapters/ur-hip/platform/device.hpp"

namespace understudy::adapters::ur_hip {

/// What HIP promises for the address of any allocation.
inline constexpr std::size_t hip_alignment = 256;

/// One allocation from HIP: pinned host memory, device memory or managed memory.
class Block {
 public:
  Block() = default;
  Block(ur_usm_type_t type, const Device& device, std::size_t size_bytes,
        std::size_t alignment = hip_alignment);

  /// Takes over memory that the application got from hipMalloc.
  static Block adopt(void* device_memory);

  explicit operator bool() const { return allocation_ != nullptr; }
  [[nodiscard]] std::byte* data() const {
    return static_cast<std::byte*>(allocation_.get()) + padding_bytes_;
  }

 private:
  std::unique_ptr<void, void (*)(void*)> allocation_{nullptr, nullptr};
  std::size_t padding_bytes_ = 0;
};

}  // namespace understudy::adapters::ur_hip
