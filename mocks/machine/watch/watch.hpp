#pragma once

// Watches the host memory that pending copies and fills need. Their pages are guarded, so
// that the CPU faults there. Bytes that cannot be guarded get a checksum, which shows a change when
// the command runs, but not who made it.

#include <array>
#include <functional>
#include <optional>
#include <string_view>

#include "mocks/machine/streams/operation.hpp"
#include "mocks/machine/watch/page_guard.hpp"

namespace understudy::mocks::machine {

class Watch {
 public:
  Watch(const Memory& memory, checker::Checker& checker) : memory_(memory), checker_(checker) {}
  ~Watch();
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;

  /// Nothing happens before `arm`, so a call that waits for its own command pays nothing.
  void submitted(Operation& operation);
  /// Before the program can run again.
  void arm() {
    if (!fresh_.empty() || !guard_.is_applied()) arm_now();
  }
  /// Ends the watch, and lets the simulator touch the command's bytes.
  void starts(Operation& operation);

  /// Whether a thread that polls what the command writes would fault. Device memory behind a large
  /// BAR is guarded only once this is asked.
  bool sees_polls_of(Operation& operation);
  /// Stops guarding the buffer for the commands that are pending now. `why` makes a notice.
  void give_up(AllocationId buffer, std::string_view why = "");
  void give_up_all();
  /// The checksums of these bytes say nothing from now on: a stream writes them, or it was
  /// reported.
  void excuse_change(const Range& bytes) {
    latest_writes_[stream_writes_++ % latest_writes_.size()] = bytes;
  }
  [[nodiscard]] std::uint64_t stream_writes() const { return stream_writes_; }
  [[nodiscard]] std::uint64_t times_given_up() const { return times_given_up_; }
  /// Counts an access that is let through. False once they have taken too long.
  bool may_step(AllocationId buffer);

  /// The buffers that hold any of the bytes, and that pending commands need.
  [[nodiscard]] std::vector<AllocationId> buffers_at(const Range& bytes) const;
  /// Of the commands that need the buffer, the oldest that passes the test. Null for none.
  Operation* find(AllocationId buffer, const std::function<bool(Operation&, const Access&)>& test);
  /// Of the kernels that may need the buffer, the latest, and how it may. Nulls for none.
  [[nodiscard]] std::pair<const Command*, const Access*> latest_kernel(AllocationId buffer) const;

  PageGuard& guard() { return guard_; }

 private:
  /// One access of a pending command.
  struct Use {
    Operation* operation;
    Range guarded;  // whole pages; empty for none
    std::optional<std::size_t> checksum;
    std::uint64_t stream_writes = 0;  // at the time of that checksum
  };
  using UseKey = std::pair<CommandId, std::size_t>;

  struct Buffer {
    Range bytes;
    Range guardable;  // its pages that hold nothing else
    std::optional<int> watched_range;
    PooledMap<UseKey, Use> uses;
    PooledMap<UseKey, Operation*> kernels;  // of those, so that a fault searches no copy
    UseKey last_given_up;
    int steps = 0;
    std::optional<bool> is_shared;  // with other processes
  };

  void arm_now();
  void add(Operation& operation, std::size_t index, std::string_view obstacle);
  Buffer& buffer_of(const Allocation& allocation);
  void remove(Operation& operation, std::size_t index);
  /// By a stream, after that many of their writes.
  [[nodiscard]] bool may_be_written(const Range& bytes, std::uint64_t since) const;
  void take_checksum(Use& use, const Access& access);
  std::size_t checksum_of(const Use& use, const Access& access);

  const Memory& memory_;
  checker::Checker& checker_;
  PageGuard guard_;
  std::vector<Operation*> fresh_;  // null where it has run already
  PooledMap<AllocationId, Buffer> buffers_;
  std::uint64_t stream_writes_ = 0;  // to memory that the CPU can reach
  std::array<Range, 64> latest_writes_;
  std::uint64_t times_given_up_ = 0;
  std::int64_t steps_left_ = 50'000;
};

}  // namespace understudy::mocks::machine
