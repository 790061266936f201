#pragma once

// The bytes behind memory. Gigabytes that all hold one pattern cost next to no memory or time.

#include <cstdint>
#include <map>
#include <memory>
#include <optional>

#include "harness/runtime/call_site.hpp"
#include "mocks/commands/access.hpp"
#include "mocks/machine/memory/arena.hpp"
#include "mocks/machine/memory/shared_file.hpp"
#include "mocks/machine/run/budgets.hpp"

namespace understudy::mocks::machine {

/// As in ROCm, a pending command holds on to it, so one on another device's stream outlives a free.
struct Backing {
  Backing() = default;
  /// Gives the pages back to the system, where that is worth a system call.
  ~Backing();
  Backing(const Backing&) = delete;
  Backing& operator=(const Backing&) = delete;

  /// Where the simulator reads and writes the byte at this offset.
  std::byte* bytes_at(std::uint64_t offset);
  /// Moves the contents into a file that other processes can map. False on failure.
  bool share();
  /// Takes the contents of another process's file instead. False on failure.
  bool attach(std::unique_ptr<SharedFile> file);

  /// For the `uninitialized` rule. Until the first is called, all bytes count as written.
  void track_contents();
  void note_written(const Range& offsets);
  /// The first run of them that nothing has written, if there is one.
  [[nodiscard]] std::optional<Range> first_unwritten(const Range& offsets) const;

  std::shared_ptr<Reservation> pages;  // null where they are the program's own
  Address start = 0;
  std::uint64_t size_bytes = 0;
  Charge charge;
  bool untouched = false;   // only the simulator can reach it, and has yet to
  bool maps_files = false;  // those of physical memory, in place of its pages
  bool revoked = false;     // the program has its pages back, and may have unmapped them
  std::unique_ptr<SharedFile> shared;
  std::map<const std::byte*, std::uint32_t> tiles;   // see backing.cpp
  std::map<std::uint64_t, std::uint64_t> unwritten;  // the start of each such range, by its end
};

/// An access, as the simulator carries it out.
struct MemoryView {
  std::shared_ptr<Backing> backing;  // null for pageable memory
  std::byte* start;
  Region region;
  bool host_can_poll;  // the CPU or another process can see it change, without calling the runtime
  bool is_host_memory = false;  // pinned, registered or managed
};

/// Raises `uninitialized` for a source that has bytes which nothing has written.
void check_contents(const MemoryView& from, const Access& access, const findings::CallSite& call);
/// Both have the same width, rows and slices.
void copy_contents(const MemoryView& to, const MemoryView& from);
void fill_contents(const MemoryView& to, std::uint32_t word);
void store_contents(const MemoryView& to, std::uint64_t value);

}  // namespace understudy::mocks::machine
