#include "mocks/machine/memory/memory.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/runtime/findings.hpp"
#include "mocks/machine/memory/pool.hpp"

namespace understudy::mocks::machine {
namespace {

using findings::CallSite;
using findings::Rule;

// For pinned and managed memory. It is the same everywhere, so that a run replays anywhere.
constexpr std::uint64_t host_memory_bytes = std::uint64_t{512} << 30;

constexpr std::size_t most_quarantined = 1024;
constexpr std::size_t fewest_quarantined = 2;
constexpr std::uint64_t most_quarantined_bytes = std::uint64_t{64} << 30;

}  // namespace

Memory::Memory(const machine_file::MachineSpec& spec, std::span<Device> devices,
               checker::Checker& checker, const RunFile& run)
    : spec_(spec), devices_(devices), checker_(checker), budgets_(run) {
  while (unreachable_addresses_.size() < devices.size()) unreachable_addresses_.emplace_back(false);
}

// A library that outlives the machine, such as UMF, remembers a leaked block, and would refuse the
// next machine's at the same address.
Memory::~Memory() {
  for (const auto& leaked : in_use_) {
    if (leaked->reservation && leaked->owner == Allocation::Owner::program)
      leaked->reservation->arena.keep(*leaked->reservation);
  }
}

Allocation* Memory::allocate(MemoryKind kind, int ordinal, std::uint64_t size_bytes,
                             Allocation::Owner owner) {
  Device& device = devices_[ordinal];
  const bool on_device = kind == MemoryKind::device;
  const bool host_access = !on_device || device.has_large_bar;
  if (size_bytes > largest_allocation_bytes) return nullptr;
  std::optional<Charge> charge =
      owner == Allocation::Owner::other_process ? Charge{}
      : on_device ? budgets_.take(device.index, size_bytes, device.spec.memory_bytes)
                  : budgets_.take(Budgets::of_host, size_bytes, host_memory_bytes);
  if (!charge) return nullptr;

  auto backing = make_pooled<Backing>();
  backing->untouched = !host_access;
  backing->pages = (on_device ? device_pages_ : host_pages_).reserve(size_bytes);
  // What the CPU can reach has the addresses of its own pages.
  auto reservation =
      host_access ? backing->pages : unreachable_addresses_[ordinal].reserve(size_bytes);
  if (!backing->pages || !reservation) {
    budgets_.give_back(*charge);
    return nullptr;
  }
  backing->start = backing->pages->start;
  backing->size_bytes = size_bytes;
  backing->charge = *charge;
  if (tracks_contents && on_device && owner == Allocation::Owner::program)
    backing->track_contents();
  return &add(kind, ordinal, owner,
              {reservation->start, size_bytes, std::move(backing), host_access,
               on_device ? &device.peer_access : nullptr},
              reservation);
}

Allocation* Memory::allocate_zeroed(MemoryKind kind, int ordinal, std::uint64_t size_bytes,
                                    Allocation::Owner owner, std::span<const std::byte> initial) {
  Allocation* made = allocate(kind, ordinal, std::max<std::uint64_t>(size_bytes, 1), owner);
  if (made == nullptr) return nullptr;
  made->mapping.backing->untouched = false;
  std::byte* bytes = made->mapping.backing->bytes_at(0);
  map_zeros(bytes, made->reserved_bytes());
  std::ranges::copy(initial.first(std::min(initial.size(), size_bytes)), bytes);
  return made;
}

Allocation& Memory::register_range(int device, Address start, std::uint64_t size_bytes) {
  Allocation* earlier = index_.registration_before(start);
  if (earlier != nullptr && earlier->base() == start) return *earlier;
  auto backing = make_pooled<Backing>();
  backing->start = start;
  const bool needs_second = !std::ranges::all_of(devices_, &Device::takes_registered_host_address);
  return add(MemoryKind::registered, device, Allocation::Owner::program,
             {start, size_bytes, std::move(backing)}, nullptr,
             needs_second
                 ? unreachable_addresses_[device].reserve(start % page_bytes() + size_bytes)
                 : nullptr);
}

Allocation& Memory::add(MemoryKind kind, int device, Allocation::Owner owner, Mapping mapping,
                        const std::shared_ptr<Reservation>& reservation,
                        std::shared_ptr<Reservation> second_range) {
  Allocation& added = *in_use_.emplace_back(make_pooled<Allocation>());
  added.place = std::prev(in_use_.end());
  added.id = ++last_id_;
  added.kind = kind;
  added.device = device;
  added.owner = owner;
  added.mapping = std::move(mapping);
  added.reservation = reservation;
  added.second_range = std::move(second_range);
  added.created = CallSite::here();
  index_.add(added);
  if (added.is_programs()) {
    const Rule rule = owner == Allocation::Owner::other_process ? Rule::leak_ipc
                      : reservation                             ? Rule::leak_memory
                                                                : Rule::leak_registration;
    checker_.leaks().created(added.id, {rule, device, added.created, kind, added.size_bytes()});
  }
  return added;
}

void Memory::begin_free(Allocation& allocation) {
  if (allocation.state != Allocation::State::alive) return;
  allocation.state = Allocation::State::freeing;
  allocation.freed = CallSite::here();
  checker_.leaks().forget(allocation.id);
  if (allocation.pool) return_to_pool(allocation);
  if (!allocation.block.outlives_free) budgets_.give_back(allocation.mapping.backing->charge);
}

void Memory::free(Allocation& allocation) {
  if (allocation.state == Allocation::State::dead) return;
  begin_free(allocation);
  allocation.block.is_released = true;
  if (allocation.block.outlives_free) return;
  allocation.state = Allocation::State::dead;
  checker_.freed(allocation.id);
  std::shared_ptr<Backing> backing = std::move(allocation.mapping.backing);
  if (backing->shared) backing->shared->withdraw();
  if (allocation.reservation) {
    const bool is_unused = backing.use_count() == 1;
    backing.reset();
    allocation.reservation->seal(is_unused && allocation.kind != MemoryKind::device);
    return quarantine(allocation);
  }
  backing->revoked = true;
  index_.remove(allocation);
  in_use_.erase(allocation.place);
}

void Memory::quarantine(const Allocation& allocation) {
  quarantine_.splice(quarantine_.end(), in_use_, allocation.place);
  quarantined_bytes_ += allocation.reserved_bytes();
  while (quarantine_.size() > most_quarantined ||
         (quarantined_bytes_ > most_quarantined_bytes && quarantine_.size() > fewest_quarantined)) {
    const Allocation& oldest = *quarantine_.front();
    quarantined_bytes_ -= oldest.reserved_bytes();
    index_.remove(oldest);
    quarantine_.pop_front();
  }
}

bool Memory::overlaps_registration(Address start, std::uint64_t size_bytes) const {
  const Allocation* last = index_.registration_before(start + size_bytes - 1);
  return last != nullptr && last->base() + last->size_bytes() > start;
}

MemoryView Memory::view_of(const Access& access) const {
  const Region& region = access.region;
  const Allocation* allocation = allocation_of(access);
  if (allocation == nullptr) {
    return {nullptr, static_cast<std::byte*>(pointer_to(region.start)), region, true};
  }
  const Mapping& mapping = allocation->mapping;
  return {mapping.backing, mapping.backing->bytes_at(region.start - mapping.start), region,
          mapping.host_access || mapping.backing->shared, allocation->kind != MemoryKind::device};
}

std::vector<std::shared_ptr<Allocation>> Memory::alive() const {
  std::vector<std::shared_ptr<Allocation>> result;
  for (const auto& allocation : in_use_) {
    if (allocation->state == Allocation::State::alive) result.push_back(allocation);
  }
  return result;
}

Advice& Memory::advice_for(Allocation* allocation) {
  if (allocation == nullptr) return pageable_advice_;
  if (!allocation->advice) allocation->advice = std::make_unique<Advice>();
  return *allocation->advice;
}

}  // namespace understudy::mocks::machine
