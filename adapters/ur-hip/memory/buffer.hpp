#pragma once

#include <cstddef>
#include <memory>
#include <span>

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

/// While a native command's function runs, its buffers are locked and current on its device, so
/// urMemGetNativeHandle must only tell their addresses.
class NativeCommandScope {
 public:
  NativeCommandScope(const Device& device, std::span<const ur_mem_handle_t> buffers);
  ~NativeCommandScope();
  NativeCommandScope(const NativeCommandScope&) = delete;
  NativeCommandScope& operator=(const NativeCommandScope&) = delete;

  /// The device of this thread's native command, if that uses the storage. Otherwise null.
  static const Device* device_using(const Storage& storage);

 private:
  const Device& device_;
  std::span<const ur_mem_handle_t> buffers_;
  const NativeCommandScope* outer_;
};

}  // namespace understudy::adapters::ur_hip
