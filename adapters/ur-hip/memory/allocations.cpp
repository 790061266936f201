#include "adapters/ur-hip/memory/allocations.hpp"

#include "adapters/ur-hip/common/ranges.hpp"

namespace understudy::adapters::ur_hip {
namespace {

std::size_t offset_in(const Allocation& allocation, const void* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer) -
         reinterpret_cast<std::uintptr_t>(allocation.base);
}

}  // namespace

void Allocations::add(const Allocation& allocation, Ownership ownership) {
  const std::scoped_lock lock(mutex_);
  entries_.emplace(allocation.base, Entry{allocation, std::move(ownership)});
}

Allocations::Ownership Allocations::remove(const void* base) {
  const std::scoped_lock lock(mutex_);
  const auto entry = entries_.extract(base);
  return entry ? std::move(entry.mapped().ownership) : nullptr;
}

void Allocations::remove_if(const std::function<bool(const void*)>& matches) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(entries_, [&](const auto& entry) { return matches(entry.first); });
}

std::optional<Allocation> Allocations::find(const void* pointer) const {
  const std::scoped_lock lock(mutex_);
  const auto after = entries_.upper_bound(pointer);
  if (after == entries_.begin()) return std::nullopt;
  const Allocation& allocation = std::prev(after)->second.allocation;
  if (offset_in(allocation, pointer) >= allocation.size_bytes) return std::nullopt;
  return allocation;
}

void Allocations::check_range(const void* pointer, std::size_t size_bytes) const {
  const auto allocation = find(pointer);
  require(!allocation || fits(offset_in(*allocation, pointer), size_bytes, allocation->size_bytes),
          UR_RESULT_ERROR_INVALID_SIZE, "the range goes past the end of its allocation");
}

}  // namespace understudy::adapters::ur_hip
