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

std::string extent_text(const Region& region) {
  if (region.rows == 1 && region.slices == 1) return fmt::format("{} bytes", region.width_bytes);
  return fmt::format("{} x {} rows of {} bytes, {} apart,", region.slices, region.rows,
                     region.width_bytes, region.row_pitch_bytes);
}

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

bool Memory::is_pageable(const Region& region) const {
  const auto holds_it = [&](const Arena& arena) { return arena.contains(region.start); };
  const bool is_ours = holds_it(host_pages_) || holds_it(device_pages_) ||
                       std::ranges::any_of(unreachable_addresses_, holds_it);
  const std::optional<std::uint64_t> span = region.span_bytes();
  return span && *span <= largest_allocation_bytes && !is_ours &&
         is_mapped(pointer_to(region.start), *span);
}

std::optional<Refusal> Memory::refusal_of(Address pointer, const Region& region, bool writes,
                                          const Device* kernels_device) const {
  const auto refuse = [&](Rule rule, const std::string& where, const CallSite& origin) {
    return Refusal{
        rule, fmt::format("{} {} at {}", writes ? "writes" : "reads", extent_text(region), where),
        origin};
  };

  Allocation* allocation = find_near(pointer);
  if (allocation == nullptr) {
    if (is_pageable(region)) {
      const auto problem = pageable_bounds_.problem_with(region.range(), writes);
      if (problem) return refuse(Rule::out_of_bounds, *problem, {});
      return kernels_device != nullptr ? lack_of_rights(*kernels_device, pointer, nullptr)
                                       : std::nullopt;
    }
    const auto had_it = [&](const Arena& each) {
      return each.has_returns() && each.contains(pointer);
    };
    if (std::ranges::any_of(unreachable_addresses_, had_it))
      return refuse(Rule::use_after_free, "device memory that was freed long ago", {});
    return refuse(Rule::out_of_bounds,
                  pointer < page_bytes() ? "a null pointer"
                                         : "an address where the process has no such memory",
                  {});
  }
  const std::uint64_t offset = allocation->offset_of(pointer) + (region.start - pointer);
  // Whether a kernel came before a free that is still waiting is for the race check to say.
  const bool usable = kernels_device != nullptr
                          ? !allocation->block.is_released
                          : allocation->state == Allocation::State::alive ||
                                (graphs_being_described > 0 && allocation->block.graph_nodes > 0);
  if (!usable) {
    const bool was_freed = !allocation->freed.name().empty() || allocation->block.graph_nodes == 0;
    return refuse(
        Rule::use_after_free,
        allocation->name(region.start) +
            (was_freed ? ", which has been freed" : ", which its graph has yet to allocate"),
        was_freed ? allocation->freed : allocation->created);
  }
  const std::optional<std::uint64_t> span = region.span_bytes();
  if (!span || offset > allocation->size_bytes() || *span > allocation->size_bytes() - offset) {
    return refuse(Rule::out_of_bounds,
                  fmt::format("{}, but {} has only {} bytes", allocation->name(region.start),
                              allocation->name(), allocation->size_bytes()),
                  allocation->created);
  }
  if (allocation->mapped) return lack_of_mapping(*allocation, region, writes, kernels_device);
  if (kernels_device != nullptr) return lack_of_rights(*kernels_device, pointer, allocation);
  if (const Range own = allocation->part_at(pointer);
      region.end() > own.end && !allocation->variables.empty())
    return refuse(Rule::out_of_bounds,
                  fmt::format("a variable that has only {} bytes", own.end - own.start),
                  allocation->created);
  return std::nullopt;
}

Access Memory::granted(Address pointer, const Region& region, bool writes) const {
  const Allocation* allocation = find_near(pointer);
  if (allocation == nullptr) return {.region = region, .writes = writes};
  Access access{allocation->id, allocation->base(), region, writes};
  // So that its two addresses can race.
  access.region.start =
      allocation->base() + allocation->offset_of(pointer) + (region.start - pointer);
  return access;
}

std::optional<Access> Memory::access(Address pointer, const Region& region, bool writes) const {
  const std::optional<Refusal> refusal = refusal_of(pointer, region, writes);
  if (!refusal) return granted(pointer, region, writes);
  findings::raise(refusal->rule, refusal->text, CallSite::here(), refusal->origin);
  return std::nullopt;
}

std::optional<Refusal> Memory::lack_of_rights(const Device& user, Address pointer,
                                              const Allocation* memory) const {
  if (memory == nullptr) {
    if (user.reaches_pageable_memory) return std::nullopt;
    return Refusal{
        Rule::out_of_bounds,
        fmt::format("touches pageable host memory, which device {} cannot reach", user.ordinal)};
  }
  if (memory->base_on(user) != memory->base() && !memory->is_second_address(pointer) &&
      !user.reaches_pageable_memory) {
    return Refusal{Rule::out_of_bounds,
                   fmt::format("touches {} by its host address, but device {} needs the one that "
                               "hipHostGetDevicePointer gives",
                               memory->name(pointer), user.ordinal),
                   memory->created};
  }
  const PeerAccess* peers = memory->mapping.peer_access;
  if (peers == nullptr || memory->device == user.ordinal || peers->contains(user.ordinal))
    return std::nullopt;
  const char* cause = find_link(spec_, user.ordinal, memory->device) == nullptr
                          ? "no link leads there"
                      : memory->pool ? "its pool has not granted access"
                                     : "peer access is not enabled";
  return Refusal{Rule::no_peer_access,
                 fmt::format("on device {} touches {} on device {}, but {}", user.ordinal,
                             memory->name(pointer), memory->device, cause),
                 memory->created};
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

bool Memory::report_fault(Address address) const {
  const Allocation* allocation = find_near(address);
  if (allocation != nullptr && allocation->reservation && allocation->reservation->is_sealed) {
    findings::raise(
        Rule::use_after_free,
        fmt::format("the CPU touches {}, which has been freed", allocation->name(address)),
        CallSite::here(), allocation->freed, CpuAccess::after_free);
    allocation->reservation->seal(false);
    return true;
  }
  const auto arena = std::ranges::find_if(unreachable_addresses_,
                                          [&](auto& each) { return each.contains(address); });
  if (arena == unreachable_addresses_.end()) return false;
  const std::string message =
      allocation != nullptr && allocation->is_second_address(address)
          ? fmt::format("the CPU touched {} by its device address", allocation->name(address))
          : fmt::format("the CPU touched {}, but it cannot reach the memory of device {}",
                        allocation != nullptr ? allocation->name(address) : "device memory",
                        arena - unreachable_addresses_.begin());
  findings::raise(Rule::host_access, message, CallSite::here(),
                  allocation != nullptr ? allocation->created : CallSite{});
  return false;
}

Advice& Memory::advice_for(Allocation* allocation) {
  if (allocation == nullptr) return pageable_advice_;
  if (!allocation->advice) allocation->advice = std::make_unique<Advice>();
  return *allocation->advice;
}

}  // namespace understudy::mocks::machine
