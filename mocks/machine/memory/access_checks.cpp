// The part of Memory that says whether a copy, a kernel or the CPU may touch an address.

#include <fmt/format.h>

#include <algorithm>

#include "harness/runtime/findings.hpp"
#include "mocks/machine/memory/host_pages.hpp"
#include "mocks/machine/memory/memory.hpp"

namespace understudy::mocks::machine {
namespace {

using findings::CallSite;
using findings::Rule;

std::string extent_text(const Region& region) {
  if (region.rows == 1 && region.slices == 1) return fmt::format("{} bytes", region.width_bytes);
  return fmt::format("{} x {} rows of {} bytes, {} apart,", region.slices, region.rows,
                     region.width_bytes, region.row_pitch_bytes);
}

}  // namespace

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

}  // namespace understudy::mocks::machine
