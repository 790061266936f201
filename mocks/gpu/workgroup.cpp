#include "mocks/gpu/workgroup.hpp"

#include <algorithm>
#include <mutex>
#include <string_view>

#include "harness/support/immortal.hpp"
#include "mocks/gpu/dispatch.hpp"
#include "mocks/gpu/instructions/table.hpp"

namespace understudy::mocks::gpu {
namespace {

using State = Wave::State;

constexpr u64 steps_of_a_slice = 1 << 16;
constexpr u32 repeats_before_yielding = 8;
constexpr std::size_t most_spare_waves = 256;
// Fresh LDS holds garbage, so that nobody comes to rely on zeros.
constexpr std::byte lds_poison{0xcd};

/// Workgroups are made and destroyed only by the thread that runs the dispatch, under its lock.
struct SpareWaves : std::vector<std::unique_ptr<Wave>> {};

Wave* take_wave() {
  auto& spare = immortal<SpareWaves>();
  if (spare.empty()) return new Wave;
  Wave* wave = spare.back().release();
  spare.pop_back();
  return wave;
}

/// For the few instructions between s_set_gpr_idx_on and s_set_gpr_idx_off.
void run_indexed(Wave& wave, Instruction instruction) {
  const auto shift = [&](u16& where, int operand) {
    if (!has_bit(wave.indexed_operands, operand) || where < place::first_vector ||
        where == place::none)
      return;
    where += bits_at(wave.scalars[place::m0], 0, 8);
    if (where >= place::first_vector + 512)
      wave.stop(instruction, Problem::fault, "indexes past its registers");
  };
  if (instruction.row != nullptr && instruction.row->compute != nullptr) {
    for (int index = 0; index < 3; ++index) shift(instruction.sources[index].place, index);
    shift(instruction.target, 3);
  }
  instruction.run(wave, instruction);
}

}  // namespace

void WaveReturn::operator()(Wave* wave) const {
  std::unique_ptr<Wave> own(wave);
  wave->stack = {};
  if (immortal<SpareWaves>().size() < most_spare_waves)
    immortal<SpareWaves>().push_back(std::move(own));
}

Place place_in(const Launch& launch, WaveId wave, int lane, u32 offset) {
  const Triple workgroup = launch.workgroup_at(wave.workgroup);
  const Triple size = launch.size_of(workgroup);
  const u32 item = static_cast<u32>(wave.wave) * lane_count + lane;
  return {offset, workgroup, {item % size[0], item / size[0] % size[1], item / size[0] / size[1]}};
}

Place Wave::place_of(const Instruction& instruction, int lane) const {
  return place_in(group->launch(), in_memory.id, lane, instruction.offset);
}

void Wave::stop(const Instruction& instruction, Problem::Kind kind, std::string text) const {
  throw Problem{kind, place_of(instruction, std::countr_zero(exec()) % lane_count),
                std::move(text)};
}

void Wave::note_poll(const Instruction& instruction, u64 address) {
  const u64 poll = address * 31 + instruction.offset;
  if (std::ranges::count(waiting.latest_polls, poll) == 0) {
    waiting.latest_polls[waiting.polls++ % waiting.latest_polls.size()] = poll;
    return;
  }
  waiting.has_polled_since_clock = true;
  if (++waiting.repeats % repeats_before_yielding == 0) state = State::yielding;
}

Workgroup::Workgroup(Dispatch& dispatch)
    : lds({.size_bytes = dispatch.start().lds_bytes(),
           .tracks_contents = dispatch.launch().tracks_lds_contents}),
      dispatch_(dispatch),
      launch_(dispatch.launch()),
      lds_bytes_(lds.size_bytes) {
  lds.bytes = lds_bytes_.data();
  const Triple& size = launch_.block_threads;
  while (all_waves_.size() * lane_count < u64{size[0]} * size[1] * size[2])
    all_waves_.emplace_back(take_wave())->group = this;
}

void Workgroup::start(u64 number) {
  number_ = number;
  all_steps = 0;
  was_refused_memory = false;
  cycle_ = {};
  std::ranges::fill(lds_bytes_, lds_poison);
  if (lds.tracks_contents) is_lds_written_.assign(lds.size_bytes, false);
  if (lds_order.is_nearly_used_up()) {
    lds_order = {};
    lds.shadow = Shadow(lds.size_bytes);
  }
  lds_order.forget();

  const Triple workgroup = launch_.workgroup_at(number);
  const Triple size = launch_.size_of(workgroup);
  waves_.clear();
  for (u32 index = 0; index * lane_count < size[0] * size[1] * size[2]; ++index) {
    Wave& wave = *waves_.emplace_back(all_waves_[index].get());
    dispatch_.start().start_wave(wave, workgroup, size, index);
    wave.in_memory = wave.in_lds = {{number, index}};
  }
  std::rotate(waves_.begin(), waves_.begin() + static_cast<int>(launch_.seed / 2 % waves_.size()),
              waves_.end());
  if (launch_.seed % 2 != 0) std::ranges::reverse(waves_);
}

bool Workgroup::run_wave(Wave& wave, bool is_beside_others) {
  Program& code = program();
  const u64 first_step = wave.steps;
  wave.state = State::running;
  bool is_postponed = false;
  while (wave.state == State::running && wave.steps - first_step < steps_of_a_slice) {
    if (!code.has_code_at(wave.next)) [[unlikely]]
      wave.stop({.offset = dispatch_.start().entry()}, Problem::fault,
                "jumps to where its module has no code");
    const Block& block = code.block_at(static_cast<u32>(wave.next));
    is_postponed = is_beside_others && block.synchronises;
    if (is_postponed) break;
    wave.next = block.end;
    wave.steps += block.instructions.size();
    if (wave.indexed_operands != 0) [[unlikely]] {
      for (const Instruction& each : block.instructions) run_indexed(wave, each);
    } else {
      for (const Instruction& each : block.instructions) each.run(wave, each);
    }
  }
  steps += wave.steps - first_step;
  all_steps += wave.steps - first_step;
  return !is_postponed;
}

Workgroup::Turn Workgroup::take_turn(bool is_beside_others) {
  const auto count = [&](State state) { return std::ranges::count(waves_, state, &Wave::state); };
  for (const u64 first_step = all_steps; all_steps - first_step < steps_of_a_slice;) {
    bool has_moved_on = false;
    for (Wave* wave : waves_) {
      if (wave->state != State::running && wave->state != State::yielding) continue;
      if (!run_wave(*wave, is_beside_others)) return Turn::postponed;
      has_moved_on |=
          wave->state != State::yielding || (!is_beside_others && dispatch_.serve_hostcalls());
    }
    const auto ended = count(State::ended);
    if (ended == std::ssize(waves_)) return Turn::finished;
    if (ended + count(State::at_barrier) == std::ssize(waves_)) {
      pass_barrier();
    } else if (!has_moved_on) {
      return Turn::waiting;
    }
  }
  return Turn::busy;
}

void Workgroup::pass_barrier() {
  Viewpoint all;
  u64 slept_ns = 0;
  for (const Wave* wave : waves_) {
    all.known = std::max(all.known, wave->in_memory.known);
    all.latest = std::max(all.latest, wave->in_memory.latest);
    all.group_first = std::min(all.group_first, wave->in_memory.group_first);
    slept_ns = std::max(slept_ns, wave->waiting.slept_ns);
  }
  lds_order.forget();
  for (Wave* wave : waves_) {
    wave->in_memory = {wave->in_memory.id,       0,         all.known, all.group_first,
                       all.latest | with_others, all.latest};
    wave->in_lds.stamp = 0;
    wave->waiting.slept_ns = slept_ns;
    if (wave->state == State::at_barrier) wave->state = State::running;
  }
}

void Workgroup::acquire(Wave& wave, bool is_in_lds) {
  lds_order.acquire(wave.in_lds);
  if (!is_in_lds) return dispatch_.order().acquire(wave.in_memory);
  wave.in_memory.stamp = 0;
  for (const Wave* each : waves_) {
    wave.in_memory.group_known =
        std::max(wave.in_memory.group_known, each->in_memory.latest | with_others);
    wave.in_memory.group_first = std::min(wave.in_memory.group_first, each->in_memory.group_first);
    wave.in_memory.known = std::max(wave.in_memory.known, each->in_memory.known);
  }
}

bool Workgroup::has_lds_contents(u64 offset, u64 size_bytes, bool writes) {
  const auto first = is_lds_written_.begin() + static_cast<i64>(offset);
  const auto last = first + static_cast<i64>(size_bytes);
  if (writes) std::fill(first, last, true);
  return std::find(first, last, false) == last;
}

void Workgroup::release_grid_barrier() {
  for (Wave* wave : waves_) {
    if (wave->state != State::at_grid_barrier) continue;
    wave->state = State::running;
    acquire(*wave, false);
  }
}

std::size_t Workgroup::state_hash() const {
  std::size_t hash = 0;
  const auto add = [&](const auto* first, std::size_t count) {
    const std::string_view bytes(reinterpret_cast<const char*>(first), count * sizeof *first);
    hash = hash * 31 + std::hash<std::string_view>()(bytes);
  };
  add(lds_bytes_.data(), lds_bytes_.size());
  for (const Wave* wave : waves_) {
    add(&wave->next, 1);
    add(&wave->scalars, 1);
    add(wave->vectors.data(), std::min(dispatch_.start().vector_registers(), 256));
    add(wave->stack.data(), wave->stack.size());
    // Time passes, and a count may be kept in the accumulators.
    if (wave->waiting.clock_reads != 0) add(&wave->waiting.clock_reads, 1);
    add(&wave->vectors[256], std::min(launch_.kernel.accumulator_registers, 256U));
  }
  return hash;
}

// Brent's method: each state is compared with the one at the last power of two.
bool Workgroup::is_in_a_cycle(u64 changes) {
  if (cycle_.changes != changes) cycle_ = {.changes = changes};
  if (cycle_.is_closed) return true;
  if (++cycle_.turns == 1) return false;
  const std::size_t hash = state_hash();
  cycle_.is_closed = cycle_.turns > 2 && hash == cycle_.hash;
  if (std::has_single_bit(cycle_.turns)) cycle_.hash = hash;
  return cycle_.is_closed;
}

Place Workgroup::place() const {
  const Wave& wave = **std::ranges::min_element(waves_, {}, [](const Wave* each) {
    return std::pair(each->state, each->in_memory.id.wave + 0);
  });
  return wave.place_of({.offset = static_cast<u32>(wave.next)},
                       std::countr_zero(wave.exec()) % lane_count);
}

u64 Workgroup::elapsed_ns() const {
  u64 longest = 0;
  for (const Wave* wave : waves_) {
    if (wave->waiting.clock_reads != 0) longest = std::max(longest, clock_ns(*wave));
  }
  return longest;
}

}  // namespace understudy::mocks::gpu
