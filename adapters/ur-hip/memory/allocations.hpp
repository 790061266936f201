#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "adapters/ur-hip/platform/device.hpp"

namespace understudy::adapters::ur_hip {

struct Allocation {
  std::byte* base;
  std::size_t size_bytes;
  ur_usm_type_t type;
  ur_device_handle_t device;  ///< Null for host memory.
};

/// A context's USM allocations. HIP cannot stand in for this record: it knows nothing of contexts
/// or of what a pool has carved out, and its pointer attributes change from release to release.
class Allocations {
 public:
  /// Gives the memory back, to HIP or to a pool, when it is dropped.
  using Ownership = std::shared_ptr<void>;

  void add(const Allocation& allocation, Ownership ownership);

  /// Null unless an allocation starts at `base`.
  Ownership remove(const void* base);
  void remove_if(const std::function<bool(const void* base)>& matches);

  /// The allocation that `pointer` lies in.
  [[nodiscard]] std::optional<Allocation> find(const void* pointer) const;

  /// Throws if the range starts in an allocation and leaves it.
  void check_range(const void* pointer, std::size_t size_bytes) const;

 private:
  struct Entry {
    Allocation allocation;
    Ownership ownership;
  };

  mutable std::mutex mutex_;
  std::map<const void*, Entry> entries_;
};

}  // namespace understudy::adapters::ur_hip
