#pragma once

// A launch that has begun. It gives the interpreter the machine's memory, and turns what comes back
// into findings and into accesses for the checker.

#include "mocks/machine/run/shared_work.hpp"
#include "mocks/machine/watch/watch.hpp"

namespace understudy::mocks::machine {

class RunningKernel {
 public:
  struct Surroundings {
    Memory& memory;
    checker::Checker& checker;
    Watch& watch;
    SharedWork& shared_work;
    std::uint64_t seed;
  };
  enum class State : std::uint8_t { finished, failed, busy, waiting };

  /// For a command that runs code, or that waits for a value, as a small kernel does in ROCm.
  /// Both outlive it.
  static std::shared_ptr<RunningKernel> start(Command& launch, int device,
                                              const Surroundings& machine, std::uint64_t now_ns);
  virtual ~RunningKernel() = default;

  virtual State run() = 0;
  /// For one that is waiting: whether it will never give up, and nothing outside the process can
  /// end its wait.
  [[nodiscard]] virtual bool needs_this_process() const = 0;
  /// "kernel scale, at scale.hip:12, in work-item (0, 0, 0) of workgroup (1, 0, 0),"
  virtual std::string where_it_waits() = 0;
  /// By its own clock, where it has looked at one.
  [[nodiscard]] virtual std::uint64_t elapsed_ns() const = 0;
};

std::shared_ptr<RunningKernel> start_value_wait(const Command& wait,
                                                const RunningKernel::Surroundings& machine);

/// The host memory that a launch's arguments and managed variables lead to.
PooledVector<Access> guess_host_accesses(const Launch& launch, const Memory& memory);

}  // namespace understudy::mocks::machine
