#pragma once

// The `host-race` rule. A write by the CPU is a race at once. A read may be a look at a flag, which
// shows only later: a poll comes back to the same bytes and finds no new ones, or it branches on
// one flag and goes straight on to wait. Any other read is reported when the program waits, or
// ends.
//
// Which bytes a pending kernel needs is not known. So an access near its arguments is only a
// suspect, until the kernel runs.

#include <sys/types.h>

#include <map>
#include <set>
#include <span>
#include <tuple>

#include "mocks/checker/races.hpp"

namespace understudy::mocks::checker {

class HostRaces {
 public:
  HostRaces(const Order& order, const AccessHistory& history, const NameOf& name_of)
      : order_(order), history_(history), name_of_(name_of) {}

  [[nodiscard]] PooledVector<const PastAccess*> conflicts_with(const Access& access) const {
    return history_.conflicts_with(access);
  }

  /// These three raise the finding: for an access that the CPU is making, for memory that it is
  /// giving back, and for bytes that have changed since the command was submitted.
  void report(const Access& access, const PastAccess& rival, std::string_view verb,
              const findings::CallSite& where = findings::CallSite::here(),
              CpuAccess kind = CpuAccess::other);
  void report_release(const Command& command, const Access& access, const char* function);
  void report_change(const Command& command, const Access& access) const;

  /// Raises a finding for each suspect that the kernel's access bears out.
  void confirm(const Command& kernel, const Access& access, const PlaceOf& place_of);
  /// The latest kernel that any suspect waits for. 0 for none.
  [[nodiscard]] CommandId last_suspected() const {
    return suspects_.empty() ? 0 : suspects_.rbegin()->first;
  }
  [[nodiscard]] std::size_t suspects_of(CommandId kernel) const { return suspects_.count(kernel); }
  void forget_suspects() { suspects_.clear(); }

  enum class Look : std::uint8_t {
    undecided,
    at_a_flag,  // the first, at a write so small that it may be one
    spinning,
    race,  // it has read too many bytes for flags, which was reported
  };
  /// The CPU reads a byte that `writer` has yet to write.
  Look looked_at(const Access& access, const PastAccess& writer, Address instruction,
                 bool is_in_callback);
  /// On the value of this thread's latest look.
  void branched();
  void queried() { ++queries_; }
  /// This thread is about to have them run, by a wait or a query.
  void waits_for(std::span<const CommandId> commands);
  void finished(CommandId command) {
    if (!looks_.empty()) looks_.erase(command);
    if (!suspects_.empty()) suspects_.erase(command);
  }
  /// The program looks no more.
  void report_reads();
  void forget_reads() { looks_.clear(); }

 private:
  struct Read {
    Access access;
    findings::CallSite where;
    pid_t thread;  // 0 for a callback
  };

  /// All those at the bytes of one command.
  struct Looks {
    [[nodiscard]] bool are_few() const;

    PastAccess writer;
    std::map<Address, Read> first_reads;
    std::set<std::tuple<Address, Address, stacks::StackId>> seen;  // with instruction and stack
    std::size_t repeats = 0;  // since the last byte that was new
    std::uint64_t queries = 0;
    CommandId branched_after = 0;  // the latest command at that time
  };

  struct Suspect {
    Access access;
    std::string verb;
    findings::CallSite where;
    CpuAccess kind;
    bool may_be_a_flag = false;
  };

  void report(const Looks& looks);

  const Order& order_;
  const AccessHistory& history_;
  const NameOf& name_of_;
  std::map<CommandId, Looks> looks_;
  std::multimap<CommandId, Suspect>
      suspects_;  // by the latest kernel that was pending on its buffer
  std::set<stacks::StackId> polling_places_;
  std::uint64_t queries_ = 0;
};

}  // namespace understudy::mocks::checker
