#pragma once

// The `race` rule. Work runs only once the host has asked for it, so whatever has finished was seen
// to finish, and a new operation can race only with one that is still pending. A kernel is the
// exception: it names its memory when it runs, and must then be held against all that was pending
// at its launch.

#include <cstddef>
#include <deque>
#include <map>
#include <memory>
#include <set>
#include <utility>

#include "mocks/machine/streams/stream.hpp"
#include "mocks/machine/streams/work.hpp"

namespace understudy::mocks::machine {

struct Use {
  const Operation* operation;
  Region region;
};

/// The operations that may still race on one allocation.
struct Uses {
  /// By the bit width of the span, then by start, so a search looks only at what lies near.
  using Index = std::multimap<std::pair<int, Address>, Use>;

  Index reads;
  Index writes;
};

/// An operation that has yet to read or write it, or null.
const Operation* pending_use_of(const Allocation& allocation);

class Races {
 public:
  explicit Races(const Objects& objects) : objects_(objects) {}

  void submitted(Operation& operation);
  /// Raises a finding if nothing orders this access and an earlier one, and remembers it.
  void check(Operation& operation, const Access& access);
  void finished(std::shared_ptr<Operation> operation);

 private:
  bool report_any(const Operation& operation, const Access& access, const Uses::Index& earlier,
                  bool earlier_writes) const;

  const Objects& objects_;
  std::set<Ticket> pending_kernels_;
  std::deque<std::shared_ptr<Operation>> kept_for_kernels_;
};

}  // namespace understudy::mocks::machine
