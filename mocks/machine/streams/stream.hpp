#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <vector>

#include "mocks/machine/objects.hpp"

namespace understudy::mocks::machine {

struct Operation;

/// Counts all operations in the order in which they were submitted.
using Ticket = std::uint64_t;

/// A stream's work up to and including one operation.
struct Mark {
  Handle stream;
  Ticket ticket;
};

/// A vector clock, sorted by stream. Finished work may be left out, which keeps it short.
using Clock = std::vector<Mark>;

struct Stream : Object, std::enable_shared_from_this<Stream> {
  static constexpr Kind kind = Kind::stream;

  enum class Role : std::uint8_t { created, null, per_thread };

  Role role = Role::created;
  bool blocking = true;  // it and the null stream wait for each other
  int priority = 0;
  std::vector<std::uint32_t> compute_unit_mask;  // empty: all

  // The scheduler's.
  std::list<std::shared_ptr<Operation>> pending;
  std::shared_ptr<const Clock> after;  // what its next operation waits for on other streams
  std::uint64_t free_at_ns = 0;
  int not_ready_answers = -1;  // still to give; -1 before the first query
  bool held = false;
};

}  // namespace understudy::mocks::machine
