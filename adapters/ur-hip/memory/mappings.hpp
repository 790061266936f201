#pragma once

#include <cstddef>
#include <list>
#include <map>

#include "adapters/ur-hip/memory/block.hpp"

namespace understudy::adapters::ur_hip {

class Storage;
class Stream;

/// The parts of a Storage that are mapped for the host. Its lock guards them too.
class Mappings {
 public:
  explicit Mappings(const Storage& storage) : storage_(storage) {}

  /// Enqueues what makes the bytes appear at the returned address.
  std::byte* map(const Device& device, const Stream& stream, std::size_t offset,
                 std::size_t size_bytes, ur_map_flags_t flags);
  /// Enqueues what takes the host's changes back.
  void unmap(const Device& device, const Stream& stream, const void* address);

  /// Throws if nothing is mapped at `address`.
  [[nodiscard]] bool is_writable(const void* address) const;

 private:
  struct Staging {
    Block block;
    std::size_t size_bytes;
    bool in_use = false;
  };
  struct Mapping {
    std::size_t offset;
    std::size_t size_bytes;
    bool writable;
    Staging* staging;  ///< Null where the storage has a host address of its own.
  };
  using ByAddress = std::multimap<const void*, Mapping>;

  Staging& idle_staging(const Device& device, std::size_t size_bytes);
  [[nodiscard]] ByAddress::const_iterator oldest_at(const void* address) const;

  const Storage& storage_;
  ByAddress mappings_;
  /// Kept for reuse, since freeing pinned memory would make an unmap wait for the whole device.
  std::list<Staging> stagings_;
};

}  // namespace understudy::adapters::ur_hip
