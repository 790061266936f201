#include "mocks/checker/races.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/runtime/findings.hpp"

namespace understudy::mocks::checker {

namespace {

using Use = Footprint::Use;

/// Whether the run of bytes around this one is as small as a flag.
bool is_flag_at(const Access& access, Address byte) {
  if (!access.footprint) return access.region.size_bytes() <= largest_flag_bytes;
  const Range& part = *std::ranges::upper_bound(access.footprint->parts, byte, {}, &Range::end);
  return part.end - part.start <= largest_flag_bytes;
}

// Before gfx942, an atomic store is the same instruction as a plain one.
bool is_signal(const Access& own, const PastAccess& other) {
  const Address byte = *shared_byte(own, other);
  if (own.is(Use::poll)) return other.footprint || is_flag_at(other, byte);
  if (!own.footprint || !other.footprint) return false;
  const auto may_be_atomic = [&](const Access& each) {
    return each.is(Use::atomic) || (each.writes && is_flag_at(each, byte));
  };
  return (own.is(Use::atomic) || other.is(Use::atomic)) && may_be_atomic(own) &&
         may_be_atomic(other);
}

}  // namespace

void Races::submitted(const Command& command) {
  if (command.as<ValueWait>() != nullptr) {
    constexpr std::size_t most_remembered = 4096;
    value_waits_.try_emplace(command.position.id, command.position, UINT64_MAX);
    if (value_waits_.size() > most_remembered) value_waits_.erase(value_waits_.begin());
  }
  if (command.runs_kernel()) {
    kernels_.try_emplace(command.position.id);
    return history_.keep_retired_for(kernels_.begin()->first);
  }
  for (const Access& access : command.accesses) check(command, access);
}

bool Races::waited_for_value(const Position& later, const Position& earlier) const {
  return std::ranges::any_of(value_waits_, [&](const auto& each) {
    const auto& [wait, last_before] = each.second;
    return earlier.id <= last_before && later.id > wait.id && !follows(earlier, wait) &&
           (follows(later, wait) || order_.host_has_waited_for({wait.chain, wait.id}));
  });
}

void Races::finished(const Command& command) {
  if (command.as<ValueWait>() != nullptr && value_waits_.contains(command.position.id))
    value_waits_[command.position.id].second = order_.last_id();
  if (kernels_.erase(command.position.id) == 0) return;
  history_.keep_retired_for(kernels_.empty() ? 0 : kernels_.begin()->first);
}

void Races::host_waited_for(const Position& command) {
  const auto kernel = kernels_.find(command.id);
  if (kernel == kernels_.end()) return;
  kernel->second.last_beside = std::min(kernel->second.last_beside, order_.last_id());
}

void Races::add_retired_conflicts(const Command& kernel, const Access& access,
                                  PooledVector<const PastAccess*>& conflicts) const {
  const std::deque<PastAccess>& retired = history_.retired();
  for (auto other =
           std::ranges::lower_bound(retired, kernel.position.id, {}, &PastAccess::retired_after);
       other != retired.end(); ++other) {
    if (other->allocation == access.allocation && (access.writes || other->writes) &&
        !follows(kernel.position, other->position) && shared_byte(access, *other)) {
      conflicts.push_back(&*other);
    }
  }
}

void Races::synchronise(Command& kernel, const Access& access) {
  PooledVector<const PastAccess*> conflicts = history_.conflicts_with(access);
  add_retired_conflicts(kernel, access, conflicts);
  // The kernel is still set against what the host has waited for since its launch.
  const auto never = [](const VectorClock&) { return false; };
  for (const PastAccess* other : conflicts) {
    const Position& earlier = other->position;
    if (follows(kernel.position, earlier) || follows(earlier, kernel.position) ||
        !is_signal(access, *other))
      continue;
    const auto own = std::make_shared<const VectorClock>(VectorClock{{earlier.chain, earlier.id}});
    kernel.position.clock = VectorClock::merge(
        kernel.position.clock, VectorClock::merge(own, earlier.clock, never), never);
    if (!other->footprint) heard_from_host(kernel);
  }
}

void Races::check(const Command& command, const Access& access, const PlaceOf& place_of) {
  if (access.is_pageable()) return;
  const Position& position = command.position;
  const bool allocates = command.as<Allocate>() != nullptr;
  PastAccess own{access, position, command.stream, command.node, allocates, command.call};
  const Kernel kernel = command.runs_kernel() ? kernels_.at(position.id) : Kernel{position.id};
  const auto is_rival = [&](const PastAccess* other) {
    return other->position.id <= kernel.last_beside && !follows(position, other->position) &&
           !follows(other->position, position) && !is_signal(access, *other) &&
           !waited_for_value(position, other->position) &&
           !waited_for_value(other->position, position);
  };

  PooledVector<const PastAccess*> conflicts = history_.conflicts_with(access);
  const std::size_t current = conflicts.size();
  if (command.runs_kernel() && !kernel.has_heard_from_host)
    add_retired_conflicts(command, access, conflicts);
  if (auto rival = std::ranges::find_if(conflicts, is_rival); rival != conflicts.end()) {
    // Of the work that overtook a kernel, the first is the one that should have waited.
    for (auto each = rival; (*rival)->position.id > position.id && each != conflicts.end();
         ++each) {
      if ((*each)->position.id < (*rival)->position.id && is_rival(*each)) rival = each;
    }
    report(own, **rival, place_of);
  }
  conflicts.resize(current);

  // A kernel that has set a flag counts as waited for, so no later wait would retire this access.
  if (access.is(Use::poll) || order_.host_has_waited_for({position.chain, position.id})) return;
  const bool covers_its_region =
      !access.footprint || (access.is(Use::plain) && access.footprint->parts.size() == 1);
  for (const PastAccess* other : conflicts) {
    const bool add_replaces_it =
        other->writes && other->position.chain == position.chain && other->region == access.region;
    if (access.writes && covers_its_region && !add_replaces_it &&
        follows(position, other->position)) {
      history_.overwrite(*other, access.region);
    }
  }
  history_.add(std::move(own));
}

void Races::report(const PastAccess& access, const PastAccess& other,
                   const PlaceOf& place_of) const {
  const Address byte = *shared_byte(access, other);
  const std::string place = place_of ? place_of(byte) : "";
  // A kernel's accesses are known only when it runs. The blame must not depend on when that is.
  const bool was_overtaken = access.position.id < other.position.id;
  const PastAccess& later = was_overtaken ? other : access;
  const PastAccess& earlier = was_overtaken ? access : other;
  findings::raise(findings::Rule::race,
                  fmt::format("{} {} {}{}, which {} {}{}; nothing orders the two",
                              later.command_text(name_of_), later.writes ? "writes" : "reads",
                              buffer_name(access.allocation, byte - access.allocation_start),
                              was_overtaken ? "" : place, earlier.command_text(name_of_),
                              earlier.writes ? "writes" : "reads", was_overtaken ? place : ""),
                  later.call, earlier.call);
}

}  // namespace understudy::mocks::checker
