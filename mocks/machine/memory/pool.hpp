#pragma once

#include <cstdint>

#include "mocks/machine/memory/allocation.hpp"
#include "mocks/machine/objects.hpp"

namespace understudy::mocks::machine {

/// A stream-ordered pool. The blocks that it keeps are still taken from the device.
struct Pool : Object, std::enable_shared_from_this<Pool> {
  static constexpr Kind kind = Kind::pool;

  enum Switch : std::uint8_t { follows_events, is_opportunistic, adds_dependencies };

  [[nodiscard]] std::uint64_t reserved_bytes() const { return used_bytes + kept_bytes; }

  Block::Kept kept;
  std::uint64_t kept_bytes = 0;
  std::uint64_t used_bytes = 0;
  std::uint64_t most_used_bytes = 0;
  std::uint64_t most_reserved_bytes = 0;
  std::uint64_t release_threshold_bytes = 0;
  std::uint64_t limit_bytes = 0;  // 0: none
  bool is_closed = false;         // it keeps nothing any more
  bool is_of_graphs = false;

  std::array<bool, 3> reuse_switches{true, true, true};
  unsigned handle_types = 0;  // by which it can be exported
  PeerAccess peer_access;
};

}  // namespace understudy::mocks::machine
