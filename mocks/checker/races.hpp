#pragma once

// The `race` rule.

#include <map>

#include "mocks/checker/access_history.hpp"

namespace understudy::mocks::checker {

/// Where in a kernel a byte was used, as a message goes on: ", at scale.hip:12, in ...".
using PlaceOf = std::function<std::string(Address)>;

class Races {
 public:
  Races(const Order& order, AccessHistory& history, const NameOf& name_of)
      : order_(order), history_(history), name_of_(name_of) {}

  void submitted(const Command& command);
  /// Raises a finding if nothing orders this access and another, and remembers it.
  void check(const Command& command, const Access& access, const PlaceOf& place_of = {});
  /// A kernel that looks at a flag which other work sets, or shares an atomic with it, comes after
  /// that work from now on.
  void synchronise(Command& kernel, const Access& access);
  /// The CPU may have told it of all that the host has waited for.
  void heard_from_host(const Command& kernel) {
    kernels_.at(kernel.position.id).has_heard_from_host = true;
  }
  void finished(const Command& command);
  void host_waited_for(const Position& command);

 private:
  void report(const PastAccess& access, const PastAccess& other, const PlaceOf& place_of) const;
  /// Who stores the value that a stream waits for is not known in time. So what comes after such a
  /// wait is taken to follow all that was submitted before the wait ended.
  [[nodiscard]] bool waited_for_value(const Position& later, const Position& earlier) const;
  /// Those that a wait or a later write has retired since the kernel was launched.
  void add_retired_conflicts(const Command& kernel, const Access& access,
                             PooledVector<const PastAccess*>& conflicts) const;

  const Order& order_;
  AccessHistory& history_;
  const NameOf& name_of_;
  struct Kernel {
    /// The last command that may run beside it. One that has set a flag counts as waited for,
    /// though it still runs.
    CommandId last_beside = UINT64_MAX;
    bool has_heard_from_host = false;
  };
  std::map<CommandId, Kernel> kernels_;  // the unfinished ones
  /// Each with the last command that was submitted before it ended.
  std::map<CommandId, std::pair<Position, CommandId>> value_waits_;
};

}  // namespace understudy::mocks::checker
