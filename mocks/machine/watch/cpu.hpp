#pragma once

// Decides what an access of the CPU to a guarded page is: a race, a poll, or a neighbour's.

#include "mocks/machine/host/program.hpp"
#include "mocks/machine/streams/scheduler.hpp"

namespace understudy::mocks::machine {

class Cpu {
 public:
  Cpu(Memory& memory, Watch& watch, Scheduler& scheduler, checker::Checker& checker)
      : memory_(memory), watch_(watch), scheduler_(scheduler), races_(checker.host_races()) {}

  /// `is_in_call`: it is the simulator's own access, such as to an argument of a call.
  host::AfterFault faulted(const host::Fault& fault, bool is_in_call);
  void stepped();
  void enters_system_call(const Range& bytes, bool writes);
  void transfers(const Range& bytes, bool writes, const char* function);
  void releases(const Range& bytes, const char* function);
  /// The program looks at memory no more.
  void ends();

 private:
  host::AfterFault faulted_elsewhere(Address address);
  /// True if it matters whether the program branches on what it reads.
  bool judge(const host::Fault& fault, Allocation& buffer);
  void touches_neighbour(const host::Fault& fault, Allocation& buffer);
  void report_if_race(Access access, std::string_view verb);
  /// The pending command that the access conflicts with. Unset for none.
  std::optional<checker::PastAccess> rival_of(const Access& access);
  /// The same, unless something ahead of it may be waiting for this very access.
  std::optional<checker::PastAccess> ungated_rival_of(const Access& access);
  bool is_reading_ahead(const host::Fault& fault, const Access& access);
  void poll(const Access& flag);

  Memory& memory_;
  Watch& watch_;
  Scheduler& scheduler_;
  checker::HostRaces& races_;
};

}  // namespace understudy::mocks::machine
