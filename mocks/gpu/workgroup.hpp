#pragma once

// The waves that share LDS and barriers.

#include <map>
#include <memory>
#include <vector>

#include "mocks/gpu/buffer.hpp"
#include "mocks/gpu/launch.hpp"

namespace understudy::mocks::gpu {

class Dispatch;

/// Gives its wave back for the next launch, which spares that the page faults.
struct WaveReturn {
  void operator()(Wave* wave) const;
};

/// One object serves for many workgroups of a launch, one after the other.
class Workgroup {
 public:
  enum class Turn : u8 {
    finished,
    busy,
    waiting,    // each wave looks at a flag, or waits for one that does
    postponed,  // it has come to something whose order among workgroups matters
  };

  explicit Workgroup(Dispatch& dispatch);

  void start(u64 number);
  /// Gives each wave a slice of time. Throws Problem.
  Turn take_turn(bool is_beside_others);
  /// Whether it has come back to a state that it had, so that it will loop for ever unless
  /// memory changes. `changes` counts those of the launch.
  bool is_in_a_cycle(u64 changes);
  void forget_states() { cycle_ = {}; }
  void release_grid_barrier();

  [[nodiscard]] Dispatch& dispatch() const { return dispatch_; }
  [[nodiscard]] Program& program() const { return launch_.program; }
  [[nodiscard]] const Launch& launch() const { return launch_; }
  [[nodiscard]] u64 number() const { return number_; }
  /// Of a wave that has not ended, and is not merely waiting for the others.
  [[nodiscard]] Place place() const;
  [[nodiscard]] u64 elapsed_ns() const;

  /// An atomic in LDS orders a wave after its workgroup, and any other after the whole launch.
  void acquire(Wave& wave, bool is_in_lds);

  /// As `Environment::has_contents`.
  bool has_lds_contents(u64 offset, u64 size_bytes, bool writes);

  Buffer lds;
  WaveOrder lds_order;
  std::array<Buffer*, 4> recent_buffers{};
  std::vector<Problem> problems;
  std::map<u32, bool> polling_loads;  // what the program has said of each that it was asked about
  bool was_refused_memory = false;
  u64 steps = 0;         // since the dispatch last took them
  u64 memory_steps = 0;  // likewise
  u64 all_steps = 0;

 private:
  /// False if it was postponed.
  bool run_wave(Wave& wave, bool is_beside_others);
  void pass_barrier();
  [[nodiscard]] std::size_t state_hash() const;

  Dispatch& dispatch_;
  const Launch& launch_;
  u64 number_ = 0;
  std::vector<std::byte> lds_bytes_;
  std::vector<bool> is_lds_written_;
  std::vector<std::unique_ptr<Wave, WaveReturn>> all_waves_;
  std::vector<Wave*> waves_;  // in the order of their turns

  struct Cycle {
    std::size_t hash = 0;
    u64 changes = 0;
    u64 turns = 0;
    bool is_closed = false;
  } cycle_;
};

/// The work-item in this lane of that wave.
Place place_in(const Launch& launch, WaveId wave, int lane, u32 offset);

}  // namespace understudy::mocks::gpu
