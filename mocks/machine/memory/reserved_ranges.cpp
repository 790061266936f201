// The part of Memory for addresses that the program reserves, and maps memory to by itself.

#include <fmt/format.h>

#include "mocks/machine/memory/memory.hpp"
#include "mocks/machine/memory/physical_memory.hpp"

namespace understudy::mocks::machine {

std::pair<Range, bool> Allocation::reach_at(Address address, int user) const {
  const MappedPart* own = mapped_at(address);
  if (own == nullptr) return {{0, size_bytes()}, true};
  const auto is_alike = [&](const MappedPart* other) {
    return other != nullptr && other->rights_of(user) == own->rights_of(user);
  };
  Range run = own->range;
  while (is_alike(mapped_at(run.start - 1))) run.start = mapped_at(run.start - 1)->range.start;
  while (is_alike(mapped_at(run.end))) run.end = mapped_at(run.end)->range.end;
  return {{run.start - base(), run.end - base()},
          own->rights_of(user) == MappedPart::reads_and_writes};
}

Allocation* Memory::reserve(int ordinal, std::uint64_t size_bytes, std::uint64_t alignment_bytes) {
  if (std::max(size_bytes, alignment_bytes) > largest_allocation_bytes) return nullptr;
  auto backing = make_pooled<Backing>();
  backing->pages = device_pages_.reserve(size_bytes);
  const auto addresses = unreachable_addresses_[ordinal].reserve(size_bytes + alignment_bytes);
  if (!backing->pages || !addresses) return nullptr;
  backing->start = backing->pages->start;
  backing->size_bytes = size_bytes;
  backing->maps_files = true;
  Allocation& range =
      add(MemoryKind::device, ordinal, Allocation::Owner::program,
          {round_up(addresses->start, alignment_bytes), size_bytes, std::move(backing), false},
          addresses);
  range.mapped = std::make_unique<std::map<Address, MappedPart>>();
  checker_.leaks().forget(range.id);
  checker_.leaks().created(range.id, {.rule = findings::Rule::leak_memory,
                                      .device = ordinal,
                                      .created = range.created,
                                      .size_bytes = size_bytes,
                                      .is_only_reserved = true});
  return &range;
}

bool Memory::map(Allocation& range, const Range& part, PhysicalMemory& memory) {
  std::byte* bytes = range.mapping.backing->bytes_at(part.start - range.base());
  if (memory.file->map(bytes, SharedFile::Writes::shared, part.end - part.start) == nullptr)
    return false;
  (*range.mapped)[part.end] = {part, memory.shared_from_this()};
  range.device = memory.device;
  ++memory.mappings;
  return true;
}

std::shared_ptr<PhysicalMemory> Memory::unmap(Allocation& range, const MappedPart& mapped) {
  const auto [start, end] = mapped.range;
  std::shared_ptr<PhysicalMemory> memory = mapped.memory;
  checker_.lifetimes().check_release({range.id, range.base(), {start, end - start}, true});
  map_zeros(range.mapping.backing->bytes_at(start - range.base()), end - start);
  range.mapped->erase(end);
  --memory->mappings;
  return memory;
}

std::optional<Refusal> Memory::lack_of_mapping(const Allocation& range, const Region& region,
                                               bool writes, const Device* user) {
  const unsigned needed = writes ? MappedPart::reads_and_writes : MappedPart::reads;
  const auto suffices = [&](const auto& grant) {
    return (user == nullptr || grant.first == user->ordinal) && (grant.second & needed) == needed;
  };
  const char* verb = writes ? "writes" : "reads";
  for (Address next = region.start; next < region.end();) {
    const MappedPart* part = range.mapped_at(next);
    if (part == nullptr) {
      return Refusal{findings::Rule::out_of_bounds,
                     fmt::format("{} {}, which is reserved, but has no memory mapped to it", verb,
                                 range.name(next)),
                     range.created};
    }
    if (std::ranges::none_of(part->rights, suffices)) {
      return Refusal{
          findings::Rule::no_peer_access,
          fmt::format("{} {}, but hipMemSetAccess has not allowed {} that", verb, range.name(next),
                      user != nullptr ? fmt::format("device {}", user->ordinal) : "any device"),
          range.created};
    }
    next = part->range.end;
  }
  return std::nullopt;
}

}  // namespace understudy::mocks::machine
