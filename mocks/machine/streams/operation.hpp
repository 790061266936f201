#pragma once

// What the machine does for each kind of command.

#include <cstdint>
#include <memory>

#include "mocks/machine/memory/memory.hpp"
#include "mocks/machine/streams/stream.hpp"

namespace understudy::mocks::machine {

class RunningKernel;
class SharedWork;

/// A command that was submitted and has not finished.
struct Operation {
  Command command;
  std::shared_ptr<Stream> stream;
  std::uint64_t ends_at_ns = 0;
  PooledVector<MemoryView> memory;  // behind its accesses
  bool host_can_notice = false;     // without calling the runtime
  bool is_gate = false;             // it may wait for the host or another process, unseen by us
  bool may_be_gated = false;        // a gate was pending or a stream held, on any stream
  bool is_shared = false;           // other processes know of it

  // For the Watch.
  bool is_watched = false;
  bool is_guarded_late = false;
  std::optional<std::uint32_t> fresh_index;

  bool running = false;
  bool is_waiting = false;  // it has begun, and looks at memory that somebody else has to change
  std::shared_ptr<RunningKernel> kernel;
  PooledVector<CommandId> host_code_waits_for;

  // Scratch space of the timeline's searches.
  std::uint64_t search = 0;
  std::uint64_t turn = 0;
};

std::uint64_t duration_ns(const Command& command);

/// Whether it is the user's code: a callback, or a kernel's host body.
inline bool is_host_code(const Command& command) {
  return command.as<HostFunction>() != nullptr || command.runs_body();
}

/// For a command that is no host code.
void execute(const Operation& operation, Memory& memory);
/// It is called without the lock.
void run_host_code(Operation& operation, const Memory& memory, checker::Checker& checker,
                   SharedWork& shared_work);

/// Whether the other process has finished the record. If it has died, that is a finding at `call`.
bool is_over(const IpcWait& wait, const findings::CallSite& call);

}  // namespace understudy::mocks::machine
