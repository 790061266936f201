#include "mocks/ur/state/usm.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/runtime/findings.hpp"
#include "mocks/ur/state/api_error.hpp"
#include "mocks/ur/state/uncounted.hpp"

namespace understudy::mocks::ur {
namespace {

using findings::CallSite;
using findings::Rule;

// Freed blocks hold only address space.
constexpr std::size_t max_freed_blocks = 4096;
constexpr std::size_t max_quarantined_bytes = std::size_t{1} << 40;

[[noreturn]] void reject(Rule rule, std::string message, const CallSite& origin,
                         ur_result_t result) {
  findings::raise(rule, std::move(message), CallSite::here(), origin);
  throw ApiError{result};
}

}  // namespace

std::string Allocation::name_of(const void* address) const {
  const std::size_t offset = pages->offset_of(address);
  return offset == 0 ? fmt::format("usm#{}", number) : fmt::format("usm#{}+{}", number, offset);
}

void* Usm::add(Allocation allocation) {
  Uncounted::forget_all();
  allocation.number = next_number_++;
  allocation.made_by = CallSite::here();
  for (Object* owner : {allocation.device.get(), allocation.pool.get()}) {
    if (owner == nullptr) continue;
    auto& usage = owner->as<Usage>();
    usage.current_bytes += allocation.pages->size_bytes();
    usage.high_bytes = std::max(usage.high_bytes, usage.current_bytes);
  }
  void* address = allocation.pages->data();
  allocations_.emplace(address, std::move(allocation));
  return address;
}

void Usm::free(Allocation& allocation, const void* address) {
  if (allocation.freed) {
    reject(Rule::bad_free, allocation.name_of(address) + " has already been freed",
           allocation.freed_by, UR_RESULT_ERROR_INVALID_MEM_OBJECT);
  }
  if (allocation.pages->offset_of(address) != 0) {
    reject(Rule::bad_free, allocation.name_of(address) + " is not the start of an allocation",
           allocation.made_by, UR_RESULT_ERROR_INVALID_MEM_OBJECT);
  }
  allocation.freed_by = CallSite::here();
  quarantine(allocation);
}

void Usm::quarantine(Allocation& allocation) {
  const std::size_t size_bytes = allocation.pages->size_bytes();
  for (Object* owner : {allocation.device.get(), allocation.pool.get()}) {
    if (owner == nullptr) continue;
    std::size_t& used_bytes = owner->as<Usage>().current_bytes;
    used_bytes -= std::min(used_bytes, size_bytes);
  }
  allocation.freed = true;
  allocation.pages->discard();
  quarantine_.push_back(allocation.pages->data());
  quarantined_bytes_ += size_bytes;
  while (quarantine_.size() > max_freed_blocks || quarantined_bytes_ > max_quarantined_bytes) {
    quarantined_bytes_ -= allocations_.extract(quarantine_.front()).mapped().pages->size_bytes();
    quarantine_.pop_front();
  }
}

Allocation* Usm::find(const void* address) {
  auto after = allocations_.upper_bound(address);
  if (after == allocations_.begin()) return nullptr;
  Allocation& allocation = std::prev(after)->second;
  return allocation.pages->offset_of(address) < allocation.pages->size_bytes() ? &allocation
                                                                               : nullptr;
}

void Usm::check_access(const Allocation& allocation, const void* address, std::size_t size_bytes) {
  if (allocation.freed) {
    reject(Rule::use_after_free, allocation.name_of(address) + " is used after it was freed",
           allocation.freed_by, UR_RESULT_ERROR_INVALID_MEM_OBJECT);
  }
  const std::size_t left_bytes =
      allocation.pages->size_bytes() - allocation.pages->offset_of(address);
  if (size_bytes > left_bytes) {
    reject(Rule::out_of_bounds,
           fmt::format("{} bytes from {} are used, and only {} are there", size_bytes,
                       allocation.name_of(address), left_bytes),
           allocation.made_by, UR_RESULT_ERROR_INVALID_SIZE);
  }
}

void Usm::report_leaks(std::uint64_t since) {
  std::map<std::uint64_t, Allocation*> leaks;
  for (auto& [address, allocation] : allocations_) {
    if (allocation.number >= since && allocation.can_leak && !allocation.freed) {
      leaks[allocation.number] = &allocation;
    }
  }
  for (const auto& [number, allocation] : leaks) {
    allocation->can_leak = false;
    findings::raise(Rule::leak_memory,
                    fmt::format("usm#{}, of {} bytes, was never freed", number,
                                allocation->pages->size_bytes()),
                    allocation->made_by);
  }
}

void Usm::roll_back(std::uint64_t to) {
  std::vector<Allocation*> survivors;
  for (auto& [address, allocation] : allocations_) {
    if (allocation.number >= to && !allocation.freed) survivors.push_back(&allocation);
  }
  for (Allocation* allocation : survivors) quarantine(*allocation);
  next_number_ = to;
}

}  // namespace understudy::mocks::ur
