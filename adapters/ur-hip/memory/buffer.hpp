#pragma once

#include <cstddef>
#include <memory>

#include "adapters/ur-hip/memory/storage.hpp"

namespace understudy::adapters::ur_hip {

/// A buffer or a sub-buffer: a range of a Storage.
class Buffer : public Counted<Buffer, ur_mem_handle_t_> {
 public:
  Buffer(std::shared_ptr<Storage> storage, std::size_t origin, std::size_t size_bytes,
         ur_mem_flags_t kernel_access);

  [[nodiscard]] const std::shared_ptr<Storage>& storage() const { return storage_; }
  [[nodiscard]] std::size_t origin() const { return origin_; }
  [[nodiscard]] std::size_t size_bytes() const { return size_bytes_; }
  /// One of UR_MEM_FLAG_READ_WRITE, _WRITE_ONLY and _READ_ONLY.
  [[nodiscard]] ur_mem_flags_t kernel_access() const { return kernel_access_; }

  [[nodiscard]] std::byte* address_on(const Device& device) const {
    return storage_->address_on(device) + origin_;
  }

  /// Throws unless the range lies inside the buffer.
  void check_range(std::size_t offset, std::size_t size_bytes) const;

 private:
  std::shared_ptr<Storage> storage_;
  std::size_t origin_;
  std::size_t size_bytes_;
  ur_mem_flags_t kernel_access_;
};

}  // namespace understudy::adapters::ur_hip
