#include "mocks/gpu/dispatch.hpp"

#include <algorithm>

#include "mocks/gpu/instructions/table.hpp"

namespace understudy::mocks::gpu {
namespace {

using Turn = Workgroup::Turn;

// All count instructions of whole waves, so no verdict depends on the speed of the host.
constexpr u64 steps_of_a_run = 1 << 23;
constexpr u64 steps_before_waiting = 1 << 14;
constexpr u64 steps_before_waiting_despite_changes = 1 << 20;
constexpr int rounds_to_see_a_cycle = 8;
constexpr u64 most_steps_without_change = u64{1} << 27;
constexpr u64 most_steps_of_a_workgroup = u64{1} << 31;
// The zeros that it read instead may have sent it into a loop, which needs no second finding.
constexpr u64 most_steps_after_refused_memory = 1 << 26;

}  // namespace

Progress Dispatch::run() try {
  const FloatControl floats;
  if (!start_) start_.emplace(launch_, environment_);
  for (auto& [start, buffer] : buffers_) buffer.is_current = false;
  for (const Resident* groups : {&resident_, &spare_}) {
    for (const auto& group : *groups) {
      group->recent_buffers = {};
      group->forget_states();
    }
  }
  const u64 accesses_before = memory_steps_;
  const Progress progress = run_workgroups();
  if (progress == Progress::stuck && memory_steps_ == accesses_before)
    throw Problem{Problem::endless, place(),
                  "goes round and round, and looks at nothing that could stop it"};
  if (progress == Progress::finished && printf_buffer_)
    printf_buffer_->print(environment_, launch_.kernel.printf_formats.get());
  return progress;
} catch (Problem& problem) {
  for (const auto& group : resident_) collect_from(*group);
  problems_.push_back(std::move(problem));
  return Progress::stopped;
}

std::unique_ptr<Workgroup> Dispatch::spare_workgroup() {
  if (spare_.empty()) return std::make_unique<Workgroup>(*this);
  std::unique_ptr<Workgroup> group = std::move(spare_.back());
  spare_.pop_back();
  return group;
}

bool Dispatch::admit_workgroup() {
  if (next_workgroup_ == launch_.workgroup_count() ||
      resident_.size() >= launch_.resident_workgroups)
    return false;
  resident_.push_back(spare_workgroup());
  resident_.back()->start(next_workgroup_++);
  return true;
}

void Dispatch::collect_from(Workgroup& group) {
  steps_ += std::exchange(group.steps, 0);
  memory_steps_ += std::exchange(group.memory_steps, 0);
  elapsed_ns_ = std::max(elapsed_ns_, group.elapsed_ns());
  for (Problem& problem : group.problems) {
    if (known_problems_.emplace(problem.kind, problem.place.offset).second)
      problems_.push_back(std::move(problem));
  }
  group.problems.clear();
}

// A workgroup runs to its end unless it waits. Only then does the next one begin, as far as the
// device has room, and they take turns.
Progress Dispatch::run_workgroups() {
  const u64 first_step = steps_;
  u64 last_end = steps_;
  u64 last_change = steps_;
  bool is_anyone_moving = false;
  int rounds = 0;
  for (auto each = resident_.begin(); steps_ - first_step < steps_of_a_run;) {
    if (resident_.empty() && is_worth_spreading()) {
      spread_over_threads();
      each = resident_.begin();
      last_end = last_change = steps_;
      continue;
    }
    if (each == resident_.end()) {
      if (admit_workgroup()) {
        each = std::prev(resident_.end());
      } else if (resident_.empty()) {
        return Progress::finished;
      } else if (!std::exchange(is_anyone_moving, false)) {
        return Progress::stuck;
      } else if (++rounds >= rounds_to_see_a_cycle &&
                 (steps_ - last_change > steps_before_waiting * resident_.size() ||
                  steps_ - last_end > steps_before_waiting_despite_changes * resident_.size())) {
        return Progress::waiting;
      } else {
        each = resident_.begin();
      }
    }

    Workgroup& group = **each;
    const u64 changes_before = changes_;
    const Turn turn = group.take_turn(false);
    steps_without_change_ += group.steps;
    collect_from(group);
    const bool is_abandoned =
        group.was_refused_memory && group.all_steps > most_steps_after_refused_memory;
    if (turn == Turn::finished || is_abandoned) {
      spare_.splice(spare_.end(), resident_, each++);
      last_end = steps_;
      note_change();
    } else if (group.all_steps > most_steps_of_a_workgroup) {
      throw Problem{
          Problem::endless, group.place(),
          "is in a workgroup that has run two thousand million instructions, and has not ended"};
    } else if (group.is_in_a_cycle(changes_)) {
      ++each;
    } else {
      is_anyone_moving = true;
      if (turn == Turn::waiting) ++each;
    }
    if (changes_ == changes_before) continue;
    is_anyone_moving = true;
    last_change = steps_;
    steps_without_change_ = 0;
  }
  // So many take turns that the run was over before any could be seen to wait.
  const bool has_waiters = resident_.size() > 1 && last_end == first_step;
  return has_waiters ? Progress::waiting : Progress::busy;
}

bool Dispatch::has_waited_for_ever() const {
  return steps_without_change_ > most_steps_without_change;
}

void Dispatch::arrive_at_grid_barrier(u32 others) {
  note_change();
  if (at_grid_barrier_++ < others) return;
  at_grid_barrier_ = 0;
  for (const auto& group : resident_) group->release_grid_barrier();
}

std::optional<Window> Dispatch::runtime_window_at(u64 address) {
  const u64 start = address >> 32 << 32;
  if (start == hostcall_address && !hostcalls_) hostcalls_.emplace(environment_);
  if (start == printf_buffer_address && !printf_buffer_) printf_buffer_.emplace();
  const std::span<std::byte> bytes = start == printf_buffer_address ? printf_buffer_->bytes()
                                     : start == packet_address      ? start_->packet()
                                     : start == grid_info_address   ? start_->grid_info()
                                     : start == hostcall_address    ? hostcalls_->bytes()
                                                                    : std::span<std::byte>();
  if (address - start >= bytes.size()) return std::nullopt;
  return Window{start, bytes.size(), bytes.data(), start != packet_address, false};
}

Buffer* Dispatch::buffer_at(u64 address, bool writes) {
  const auto after = buffers_.upper_bound(address);
  Buffer* buffer = after == buffers_.begin() ? nullptr : &std::prev(after)->second;
  if (buffer == nullptr || !buffer->is_current || !buffer->holds(address, 1)) {
    const std::optional<Window> window = address >= packet_address
                                             ? runtime_window_at(address)
                                             : environment_.window_at(address, writes);
    if (!window) return nullptr;
    buffer = &buffers_.try_emplace(window->start, *window).first->second;
    // Other memory may have taken its addresses while the kernel waited.
    if (buffer->size_bytes != window->size_bytes || buffer->is_checked != window->is_checked)
      *buffer = Buffer(*window);
    static_cast<Window&>(*buffer) = *window;
    buffer->is_current = true;
  }
  return !writes || buffer->is_writable ? buffer : nullptr;
}

void Dispatch::take_accesses(
    const std::function<void(const Window&, Use, std::vector<Span>)>& take) {
  for (const Use use : {Use::poll, Use::atomic, Use::read, Use::write}) {
    for (auto& [start, buffer] : buffers_) {
      if (!has_bit(buffer.new_uses, static_cast<int>(use))) continue;
      buffer.new_uses &= ~(1 << static_cast<int>(use));
      take(buffer, use, buffer.shadow.spans(use));
    }
  }
}

std::optional<Place> Dispatch::place_of_use(u64 address, Use use) const {
  const auto after = buffers_.upper_bound(address);
  const Buffer* buffer = after == buffers_.begin() ? nullptr : &std::prev(after)->second;
  if (buffer == nullptr || !buffer->holds(address, 1) || !buffer->is_checked) return std::nullopt;
  const auto [stamp, offset] = buffer->shadow.last_use(address - buffer->start, use);
  const std::optional<WaveId> wave = order_.owner_of(stamp);
  return wave ? std::optional(place_in(launch_, *wave, 0, offset)) : std::nullopt;
}

}  // namespace understudy::mocks::gpu
