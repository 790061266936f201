#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "mocks/machine/memory/region.hpp"

namespace understudy::mocks::machine {

struct Allocation;
struct Operation;

struct Access {
  std::shared_ptr<Allocation> allocation;  // null for pageable memory
  Region region;
  bool writes = false;
};

/// What one operation on a stream does. With nothing set, it is a marker.
struct Work {
  using Effect = std::function<void(const Work&)>;

  std::vector<Access> accesses;
  std::uint64_t duration_ns = 0;
  /// The simulator's own code. It runs with the lock held.
  Effect effect;
  /// The user's code. It runs on a thread of the simulator's without the lock, and must not throw.
  std::function<void(Operation&)> host_body;
  /// The host body is a kernel's, which may call Machine::kernel_access.
  bool is_kernel = false;
  /// Holds the stream back until it answers true. It is polled, for another process's sake.
  std::function<bool()> gate;
  /// Another process sees its effect.
  bool is_shared = false;
};

}  // namespace understudy::mocks::machine
