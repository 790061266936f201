#pragma once

// One launch of a kernel, from its first instruction to its last. Start reading here.

#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <set>

#include "mocks/gpu/hostcalls.hpp"
#include "mocks/gpu/workgroup.hpp"

namespace understudy::mocks::gpu {

enum class Progress : u8 {
  finished,
  stopped,  // by the last of its problems
  busy,     // it has run for a good while
  waiting,  // it keeps looking at a flag, and may yet give up by itself
  stuck,    // only somebody else can end its wait
};

class Dispatch {
 public:
  Dispatch(const Launch& launch, Environment& environment)
      : launch_(launch), environment_(environment) {}

  /// Call it again until it has finished or stopped.
  Progress run();

  /// Those since the last call, each once for its instruction.
  std::vector<Problem> take_problems() { return std::exchange(problems_, {}); }
  /// Gives `take` all the addresses of each window and use that had any new ones since the last
  /// call. The polls come first, since they may order the rest.
  void take_accesses(const std::function<void(const Window&, Use, std::vector<Span>)>& take);
  /// The latest instruction to use the byte so, with the first work-item of its wave.
  [[nodiscard]] std::optional<Place> place_of_use(u64 address, Use use) const;
  /// Where one that has not finished stands.
  [[nodiscard]] Place place() const { return resident_.front()->place(); }
  /// The time that its waves have seen pass, if they looked at the clock.
  [[nodiscard]] u64 elapsed_ns() const { return elapsed_ns_; }
  /// For a launch that was waiting.
  void let_time_pass(u64 nanoseconds) { waited_ns_ += nanoseconds; }
  /// Whether it has gone on for so long, with no change, that it will never give up.
  [[nodiscard]] bool has_waited_for_ever() const;
  [[nodiscard]] bool has_forgotten_accesses() const { return order_.has_forgotten(); }
  [[nodiscard]] u64 steps() const { return steps_; }

  // For the instructions.
  [[nodiscard]] const Launch& launch() const { return launch_; }
  [[nodiscard]] KernelStart& start() { return *start_; }
  Environment& environment() { return environment_; }
  WaveOrder& order() { return order_; }
  [[nodiscard]] u64 waited_ns() const { return waited_ns_; }
  /// Needed for the next two, `order` and the bytes of any buffer.
  std::unique_lock<std::mutex> lock_memory() {
    return is_spread_ ? std::unique_lock(memory_mutex_) : std::unique_lock<std::mutex>();
  }
  /// Null where the kernel may not touch the byte.
  Buffer* buffer_at(u64 address, bool writes);
  void note_change() { ++changes_; }
  /// True if there were any.
  bool serve_hostcalls() { return hostcalls_ && hostcalls_->serve(); }
  void arrive_at_grid_barrier(u32 others);

 private:
  using Resident = std::list<std::unique_ptr<Workgroup>>;

  Progress run_workgroups();
  bool admit_workgroup();
  std::unique_ptr<Workgroup> spare_workgroup();
  void collect_from(Workgroup& group);
  std::optional<Window> runtime_window_at(u64 address);
  // spreading.cpp
  [[nodiscard]] bool is_worth_spreading() const;
  void spread_over_threads();

  Launch launch_;
  Environment& environment_;
  std::optional<KernelStart> start_;
  std::optional<Hostcalls> hostcalls_;
  std::optional<PrintfBuffer> printf_buffer_;
  std::map<u64, Buffer> buffers_;  // by their starts
  WaveOrder order_;
  std::vector<Problem> problems_;
  std::set<std::pair<Problem::Kind, u32>> known_problems_;

  Resident resident_;
  Resident spare_;
  u64 next_workgroup_ = 0;
  u32 at_grid_barrier_ = 0;

  u64 steps_ = 0;
  u64 memory_steps_ = 0;
  u64 changes_ = 0;  // of memory, and workgroups that ended
  u64 steps_without_change_ = 0;
  u64 elapsed_ns_ = 0;
  u64 waited_ns_ = 0;

  std::mutex memory_mutex_;
  bool is_spread_ = false;
  bool was_postponed_ = false;
};

}  // namespace understudy::mocks::gpu
