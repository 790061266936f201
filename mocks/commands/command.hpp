#pragma once

// A piece of stream work as a value. A stream runs it, a graph stores it, the trace prints it and
// the checker reads it.

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <understudy/kernel.hpp>
#include <variant>
#include <vector>

#include "harness/runtime/call_site.hpp"
#include "mocks/commands/access.hpp"
#include "mocks/commands/pooled.hpp"

namespace understudy::mocks {

/// Never an address, and never given out twice, so a dead handle is always known for one.
using Handle = std::uintptr_t;

/// "stream#2", dead or alive; "" for a value that never was a handle.
using NameOf = std::function<std::string(Handle)>;

/// Counts from 1, in the order of submission.
using CommandId = std::uint64_t;

/// The commands of one chain, up to `last`. Each command of a chain waits for the one before it.
struct ChainPrefix {
  CommandId chain;  // its first command
  CommandId last;
};

/// A set of prefixes, with at most one of each chain.
struct VectorClock;

/// A command's place in the order that the program's waits make. It outlasts the command.
struct Position {
  CommandId id = 0;  // 0: no command
  CommandId chain = 0;
  std::shared_ptr<const VectorClock> clock;  // all that it waits for on other chains; may be null
};

using Positions = PooledVector<Position>;

/// Only takes its turn: an event's record, a wait for one, an empty node.
struct Marker {
  std::shared_ptr<std::uint64_t> delay_ns;  // see Timeline::delay_of_next_marker
};
/// Its accesses are the destination, then the source.
struct Copy {
  std::shared_ptr<const std::vector<std::byte>> staged;  // a source that was read at the call
};
struct Fill {
  std::uint32_t word;                  // each row becomes these four bytes, over and over
  std::optional<std::uint64_t> value;  // in its place, for one store of eight bytes
};
/// Holds its stream back until a word of memory passes a test.
struct ValueWait {
  enum class Test : std::uint8_t { at_least, equal, any_bit, any_bit_in_neither };

  Region word;
  Test test;
  std::uint64_t value;
  std::uint64_t mask;
};
struct Prefetch {};
/// These two count as writes, so a use that is not ordered between them is a race.
struct Allocate {};
struct Free {};

/// A kernel in a module that is loaded.
struct KernelCode;

/// One device's part of a launch on several.
struct GridOfMany {
  Address counters = 0;
  std::uint32_t index = 0;
  std::uint32_t count = 0;
  std::uint64_t work_items_before = 0;
  std::uint64_t work_items_in_all = 0;
};

/// With neither a body nor code, it is skipped.
struct Launch {
  [[nodiscard]] std::array<std::uint32_t, 3> grid_blocks() const {
    const auto along = [&](int axis) { return (grid_threads[axis] - 1) / block_threads[axis] + 1; };
    return {along(0), along(1), along(2)};
  }

  const void* function = nullptr;  // as a graph's node names it, to find it again at each launch
  std::string kernel_name;
  std::array<std::uint32_t, 3> grid_threads{};
  std::array<std::uint32_t, 3> block_threads{};
  std::size_t shared_bytes = 0;
  std::vector<std::vector<std::byte>> arguments;
  bool is_cooperative = false;
  std::uint32_t resident_blocks = 1;  // as many as the device holds at once
  std::shared_ptr<const GridOfMany> of_many;
  std::shared_ptr<const KernelBody> body;  // a test's stand-in for its code
  std::shared_ptr<const KernelCode> code;
};

/// The program's callback. Most take only `data`; one with HIP's types needs a `call` that knows
/// them.
struct HostFunction {
  static void call_with_data(const HostFunction& self) {
    reinterpret_cast<void (*)(void*)>(self.function)(self.data);
  }

  void* data;
  void (*function)();
  void* stream = nullptr;  // as the program named it
  void (*call)(const HostFunction&) = call_with_data;
};

/// An event, in memory that processes share. Its records count from 1, across all of them.
struct IpcCounters {
  std::atomic<std::uint64_t> recorded;
  std::atomic<std::uint64_t> finished;
  std::atomic<int> recorder;            // the process that made the latest
  std::atomic<CommandId> last_command;  // of that process, before it
};

struct IpcRecord {
  std::shared_ptr<IpcCounters> event;
  std::uint64_t number;
};

/// Holds its stream back until another process has finished a record.
struct IpcWait {
  IpcRecord record;
  int recorder;
  findings::CallSite event_created;
};

struct Command {
  /// Null for another kind.
  template <class Kind>
  [[nodiscard]] const Kind* as() const {
    return std::get_if<Kind>(&kind);
  }
  [[nodiscard]] bool moves_bytes() const { return as<Copy>() != nullptr || as<Fill>() != nullptr; }
  /// Whether it is a kernel that runs. Only then are its accesses known, one by one.
  [[nodiscard]] bool runs_kernel() const { return runs_body() || runs_code(); }
  [[nodiscard]] bool runs_body() const { return as<Launch>() != nullptr && as<Launch>()->body; }
  [[nodiscard]] bool runs_code() const { return as<Launch>() != nullptr && as<Launch>()->code; }

  std::variant<Marker, Copy, Fill, Prefetch, Allocate, Free, Launch, HostFunction, IpcRecord,
               IpcWait, ValueWait>
      kind;
  PooledVector<Access> accesses;
  Positions after;  // what it waits for; submitting it adds what its stream implies
  Handle node = 0;  // of the graph that it came from

  // Set when it is submitted.
  Handle stream = 0;
  Position position;
  findings::CallSite call;  // empty for a marker
};

}  // namespace understudy::mocks
