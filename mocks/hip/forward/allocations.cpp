#include "mocks/hip/forward/allocations.hpp"

#include <fmt/format.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>

#include "harness/runtime/findings.hpp"

namespace understudy::mocks::hip::forward {
namespace {

using findings::CallSite;
using findings::Rule;

/// A freed address may have become the program's own memory since.
bool is_unreadable(Address address) {
  char byte = 0;
  const iovec local{&byte, 1};
  const iovec remote{pointer_to(address), 1};
  const int programs_errno = errno;
  const bool faults = process_vm_readv(getpid(), &local, 1, &remote, 1, 0) < 0 && errno == EFAULT;
  errno = programs_errno;
  return faults;
}

}  // namespace

Allocation* Allocations::find(Address address) {
  auto entry = all_.upper_bound(address);
  if (entry == all_.begin()) return nullptr;
  Allocation& allocation = (--entry)->second;
  return address - allocation.start < allocation.size_bytes ? &allocation : nullptr;
}

Allocation* Allocations::find_alive(Address address) {
  Allocation* allocation = find(address);
  return allocation != nullptr && allocation->is_alive ? allocation : nullptr;
}

Allocations::Map::iterator Allocations::erase(Map::iterator entry) {
  checker_.leaks().forget(entry->second.id);
  checker_.freed(entry->second.id);
  return all_.erase(entry);
}

Allocation& Allocations::add(Allocation allocation) {
  forget(allocation.start);
  auto next = all_.lower_bound(allocation.start);
  while (next != all_.end() && next->first - allocation.start < allocation.size_bytes) {
    next = erase(next);
  }
  allocation.id = ++last_id_;
  allocation.created = CallSite::here();
  const Rule rule = allocation.opens != 0                       ? Rule::leak_ipc
                    : allocation.kind == MemoryKind::registered ? Rule::leak_registration
                                                                : Rule::leak_memory;
  checker_.leaks().created(allocation.id, {rule, allocation.device, allocation.created,
                                           allocation.kind, allocation.size_bytes});
  return all_.emplace_hint(next, allocation.start, allocation)->second;
}

void Allocations::free(Address address, AllocationId id) {
  Allocation* allocation = find_alive(address);
  if (allocation == nullptr || allocation->id != id) return;
  if (allocation->kind == MemoryKind::registered) return forget(address);
  checker_.leaks().forget(id);
  checker_.freed(id);
  allocation->is_alive = false;
  allocation->freed = CallSite::here();

  constexpr std::size_t most_remembered = 1024;
  lately_freed_.emplace_back(allocation->start, id);
  if (lately_freed_.size() <= most_remembered) return;
  const auto oldest = all_.find(lately_freed_.front().first);
  if (oldest != all_.end() && oldest->second.id == lately_freed_.front().second) erase(oldest);
  lately_freed_.pop_front();
}

void Allocations::forget(Address address) {
  if (const Allocation* allocation = find(address)) erase(all_.find(allocation->start));
}

void Allocations::forget_device(int device) {
  for (auto entry = all_.begin(); entry != all_.end();) {
    entry = entry->second.device == device ? erase(entry) : std::next(entry);
  }
}

void Allocations::forget_freed() {
  for (const auto& [start, id] : std::exchange(lately_freed_, {})) {
    if (find_alive(start) == nullptr) forget(start);
  }
}

std::optional<Access> Allocations::access(const Allocation* allocation, const Region& region,
                                          bool writes) {
  if (allocation == nullptr || !(allocation->is_alive || is_unreadable(region.start))) {
    return Access{.region = region, .writes = writes};
  }
  const auto refuse = [&](Rule rule, const std::string& why, const CallSite& origin) {
    findings::raise(rule,
                    fmt::format("{} {} bytes at {}, {}", writes ? "writes" : "reads",
                                region.size_bytes(), allocation->name(region.start), why),
                    CallSite::here(), origin);
    return std::nullopt;
  };
  if (!allocation->is_alive) {
    return refuse(Rule::use_after_free, "which has been freed", allocation->freed);
  }
  if (!region.span_bytes() || region.end() - allocation->start > allocation->size_bytes) {
    return refuse(Rule::out_of_bounds,
                  fmt::format("but {} has only {} bytes", buffer_name(allocation->id),
                              allocation->size_bytes),
                  allocation->created);
  }
  return Access{allocation->id, allocation->start, region, writes};
}

void Allocations::report_bad_free(Address address) {
  const Allocation* allocation = find(address);
  if (allocation == nullptr) {
    return findings::raise(Rule::bad_free, "the pointer is not into any allocation that HIP made");
  }
  const char* why = !allocation->is_alive                        ? "has been freed already"
                    : allocation->kind == MemoryKind::registered ? "was registered, not allocated"
                    : allocation->opens != 0                     ? "belongs to another process"
                                                                 : nullptr;
  if (why == nullptr) return;
  findings::raise(Rule::bad_free, fmt::format("{} {}", allocation->name(address), why),
                  CallSite::here(), allocation->is_alive ? allocation->created : allocation->freed);
}

}  // namespace understudy::mocks::hip::forward
