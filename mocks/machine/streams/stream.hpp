#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

#include "mocks/machine/objects.hpp"

namespace understudy::mocks::machine {

struct Stream : Object, std::enable_shared_from_this<Stream> {
  static constexpr Kind kind = Kind::stream;

  enum class Role : std::uint8_t { created, null, per_thread };

  Role role = Role::created;
  bool blocking = true;  // it and the null stream wait for each other
  int priority = 0;
  int wait_policy = 1;                           // only read back
  std::vector<std::uint32_t> compute_unit_mask;  // empty: all

  Position latest;                // it follows all of the stream's other commands
  std::deque<CommandId> pending;  // oldest first
  std::size_t stuck_until = 0;    // its backlog could not run, and is left alone up to this length
  int not_ready_answers = -1;     // still to give; -1 before the first query
  bool held = false;
  bool is_capturing = false;  // its commands go into a graph instead
  bool is_used = false;       // these two say which of the timeline's sets hold it
  bool is_ahead_of_null = false;
};

}  // namespace understudy::mocks::machine
