#include "mocks/machine/watch/watch.hpp"

#include <fmt/format.h>

#include <fstream>

#include "harness/support/numbers.hpp"
#include "mocks/machine/host/buffers.hpp"
#include "mocks/machine/host/imports.hpp"
#include "mocks/machine/host/signals.hpp"
#include "mocks/machine/host/threads.hpp"

namespace understudy::mocks::machine {
namespace {

// A step takes about ten microseconds.
constexpr int steps_for_each_use = 1;
constexpr int most_steps_in_a_buffer = 10'000;

void note_unwatched(std::string_view why) {
  journal::notice("host-race-unchecked",
                  fmt::format("a host-race may have been missed, since {}", why));
}

bool is_in_shared_mapping(Address address) {
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    // "7f00-7f80 rw-s ..."
    std::string_view rest = std::string_view(line).substr(line.find('-') + 1);
    if (address < text::take_number<Address>(rest, 16)) return rest.substr(4).starts_with('s');
  }
  return true;
}

}  // namespace

Watch::~Watch() {
  guard_.open({0, UINTPTR_MAX});
  for (const auto& [id, buffer] : buffers_) {
    if (buffer.watched_range) host::stop_watching_range(*buffer.watched_range);
  }
}

void Watch::submitted(Operation& operation) {
  if (std::ranges::none_of(operation.memory, &MemoryView::is_host_memory)) return;
  operation.is_watched = true;
  operation.fresh_index = static_cast<std::uint32_t>(fresh_.size());
  fresh_.push_back(&operation);
}

void Watch::arm_now() {
  std::erase(fresh_, nullptr);
  if (!fresh_.empty()) host::redirect_in_new_libraries();
  const std::string_view obstacle = fresh_.empty() ? "" : host::obstacle_to_stepping();
  for (Operation* operation : fresh_) {
    operation->fresh_index.reset();
    for (std::size_t index = 0; index < operation->memory.size(); ++index) {
      if (operation->memory[index].is_host_memory) add(*operation, index, obstacle);
    }
  }
  fresh_.clear();
  guard_.apply();
}

Watch::Buffer& Watch::buffer_of(const Allocation& allocation) {
  const auto [entry, is_new] = buffers_.try_emplace(allocation.id);
  Buffer& buffer = entry->second;
  if (!is_new) return buffer;
  buffer.bytes = allocation.write_of_all().region.range();
  buffer.guardable = pages_around(buffer.bytes);
  if (allocation.kind == MemoryKind::registered) {
    host::follow_frees();
    // Its first and last page may hold anything: a lock, or the allocator's own headers.
    const Range own = pages_within(buffer.bytes);
    const bool is_plain = !own.is_empty() && is_writable(own.start) && is_writable(own.end - 1);
    buffer.guardable = is_plain ? own : Range{};
  }
  buffer.watched_range =
      host::watch_range(allocation.reservation ? buffer.guardable : buffer.bytes);
  return buffer;
}

void Watch::add(Operation& operation, std::size_t index, std::string_view obstacle) {
  const Access& access = operation.command.accesses[index];
  const Allocation* allocation = memory_.allocation_of(access);
  if (allocation == nullptr || allocation->state == Allocation::State::dead) return;
  // It would object to our reading bytes that the program has not set.
  if (!allocation->reservation && host::is_under_valgrind()) return note_unwatched(obstacle);
  Buffer& buffer = buffer_of(*allocation);
  const Range wanted = pages_around(access.region.range());
  Range pages{std::max(wanted.start, buffer.guardable.start),
              std::min(wanted.end, buffer.guardable.end)};
  if (host::has_unseen_accesses() && wanted != access.region.range()) {
    // Only pages that nothing else may use: those that hold none of the buffer's other bytes.
    const Range bytes = access.region.range();
    const Range own =
        pages_within({bytes.start, bytes.end == buffer.bytes.end ? wanted.end : bytes.end});
    pages = {std::max(pages.start, own.start), std::min(pages.end, own.end)};
  }
  if (allocation->holds_locks) obstacle = "such memory holds a lock";
  if (!buffer.watched_range || guard_.is_full()) obstacle = "too many buffers were in use at once";
  if (host::is_in_system_call(pages)) obstacle = "a system call was using the same pages";
  if (!obstacle.empty()) {
    note_unwatched(obstacle);
    pages = {};
  } else if (pages != wanted && access.writes) {
    note_unwatched("a pending copy shared a page with data that had to stay reachable");
  }

  const UseKey key{operation.command.position.id, index};
  Use& use = buffer.uses[key] = {&operation, pages};
  if (operation.command.runs_code()) buffer.kernels[key] = &operation;
  if (key <= buffer.last_given_up) buffer.last_given_up = {};
  if (!pages.is_empty()) guard_.count(pages, access.writes, 1);
  if (pages != wanted && allocation->kind != MemoryKind::device) take_checksum(use, access);
  steps_left_ += steps_for_each_use;
}

// Of what lies before and after the guarded pages, up to a page of each.
std::size_t Watch::checksum_of(const Use& use, const Access& access) {
  const Range all = access.region.range();
  const Range guarded = use.guarded.is_empty()
                            ? Range{all.start + page_bytes(), all.end - page_bytes()}
                            : use.guarded;
  std::size_t sum = 0;
  for (const Range& part : {Range{all.start, std::min(all.end, guarded.start)},
                            Range{std::max(all.start, guarded.end), all.end}}) {
    if (part.is_empty()) continue;
    guard_.open(part);
    const auto* bytes = static_cast<const char*>(pointer_to(part.start));
    sum = sum * 31 + std::hash<std::string_view>()({bytes, part.end - part.start});
  }
  return sum;
}

void Watch::take_checksum(Use& use, const Access& access) {
  use.checksum.reset();
  if (use.operation->may_be_gated || !access.region.is_contiguous() ||
      !use.operation->command.moves_bytes()) {
    return;
  }
  use.checksum = checksum_of(use, access);
  use.stream_writes = stream_writes_;
}

bool Watch::may_be_written(const Range& bytes, std::uint64_t since) const {
  if (stream_writes_ - since > latest_writes_.size()) return true;
  for (std::uint64_t write = since; write < stream_writes_; ++write) {
    if (latest_writes_[write % latest_writes_.size()].overlaps(bytes)) return true;
  }
  return false;
}

void Watch::remove(Operation& operation, std::size_t index) {
  const Access& access = operation.command.accesses[index];
  const auto entry = buffers_.find(access.allocation);
  if (entry == buffers_.end()) return;
  Buffer& buffer = entry->second;
  const auto node = buffer.uses.extract({operation.command.position.id, index});
  if (!node) return;
  buffer.kernels.erase(node.key());
  const Use& use = node.mapped();
  const bool has_checksum = use.checksum && operation.command.moves_bytes() &&
                            !operation.memory[index].backing->revoked &&
                            !may_be_written(access.region.range(), use.stream_writes);
  if (has_checksum && checksum_of(use, access) != use.checksum)
    checker_.host_races().report_change(operation.command, access);
  if (!use.guarded.is_empty()) {
    guard_.open(use.guarded);
    guard_.count(use.guarded, access.writes, -1);
  }
  if (!buffer.uses.empty()) return;
  if (buffer.watched_range) host::stop_watching_range(*buffer.watched_range);
  buffers_.erase(entry);
}

void Watch::starts(Operation& operation) {
  if (operation.fresh_index) {
    fresh_[*operation.fresh_index] = nullptr;
    while (!fresh_.empty() && fresh_.back() == nullptr) fresh_.pop_back();
  } else if (operation.is_watched) {
    for (std::size_t index = 0; index < operation.memory.size(); ++index) remove(operation, index);
  }
  if (operation.host_can_notice) {
    excuse_change(operation.command.moves_bytes() ? operation.command.accesses[0].region.range()
                                                  : Range{0, UINTPTR_MAX});
  }
  if (guard_.is_empty()) return;
  for (const MemoryView& view : operation.memory)
    guard_.open({address_of(view.start), address_of(view.start) + *view.region.span_bytes()});
}

bool Watch::sees_polls_of(Operation& operation) {
  if (!operation.command.moves_bytes()) return false;
  const Access& access = operation.command.accesses[0];
  const MemoryView& view = operation.memory[0];
  if (!view.backing || view.backing->shared) return false;
  if (!view.is_host_memory && !std::exchange(operation.is_guarded_late, true)) {
    const std::string_view obstacle = host::obstacle_to_stepping();
    if (!obstacle.empty()) return false;
    operation.is_watched = true;
    add(operation, 0, obstacle);
  }
  const auto entry = buffers_.find(access.allocation);
  if (entry == buffers_.end()) return false;
  Buffer& buffer = entry->second;
  const auto use = buffer.uses.find({operation.command.position.id, 0});
  if (use == buffer.uses.end() || use->second.guarded != pages_around(access.region.range()))
    return false;
  // Another process's CPU does not fault.
  if (!buffer.is_shared)
    buffer.is_shared = !view.backing->pages && is_in_shared_mapping(buffer.bytes.start);
  return !*buffer.is_shared;
}

void Watch::give_up(AllocationId id, std::string_view why) {
  const auto entry = buffers_.find(id);
  if (entry == buffers_.end()) return;
  if (!why.empty()) note_unwatched(why);
  ++times_given_up_;
  Buffer& buffer = entry->second;
  buffer.steps = 0;
  for (auto each = buffer.uses.upper_bound(buffer.last_given_up); each != buffer.uses.end();
       ++each) {
    auto& [key, use] = *each;
    buffer.last_given_up = key;
    if (use.guarded.is_empty()) continue;
    const Access& access = use.operation->command.accesses[key.second];
    guard_.open(use.guarded);
    guard_.count(std::exchange(use.guarded, {}), access.writes, -1);
    if (use.operation->memory[key.second].is_host_memory && !why.empty()) {
      take_checksum(use, access);
    } else {
      use.checksum.reset();
    }
  }
}

void Watch::give_up_all() {
  for (const auto& [id, buffer] : buffers_) give_up(id);
  guard_.apply();
}

bool Watch::may_step(AllocationId id) {
  const auto entry = buffers_.find(id);
  if (steps_left_ <= 0 || entry == buffers_.end()) return false;
  --steps_left_;
  return ++entry->second.steps <= most_steps_in_a_buffer;
}

std::vector<AllocationId> Watch::buffers_at(const Range& bytes) const {
  std::vector<AllocationId> found;
  for (const auto& [id, buffer] : buffers_) {
    if (buffer.bytes.overlaps(bytes) || buffer.guardable.overlaps(bytes)) found.push_back(id);
  }
  return found;
}

Operation* Watch::find(AllocationId id,
                       const std::function<bool(Operation&, const Access&)>& test) {
  const auto entry = buffers_.find(id);
  if (entry == buffers_.end()) return nullptr;
  for (const auto& [key, use] : entry->second.uses) {
    if (test(*use.operation, use.operation->command.accesses[key.second])) return use.operation;
  }
  return nullptr;
}

std::pair<const Command*, const Access*> Watch::latest_kernel(AllocationId id) const {
  const auto entry = buffers_.find(id);
  if (entry == buffers_.end()) return {};
  const auto& kernels = entry->second.kernels;
  const auto latest = std::find_if(kernels.rbegin(), kernels.rend(), [](const auto& each) {
    return each.second->command.runs_code();
  });
  if (latest == kernels.rend()) return {};
  const Command& command = latest->second->command;
  return {&command, &command.accesses[latest->first.second]};
}

}  // namespace understudy::mocks::machine
