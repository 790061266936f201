#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "mocks/commands/region.hpp"

namespace understudy::mocks {

/// Counts from 1.
using AllocationId = std::uint32_t;

enum class MemoryKind : std::uint8_t { device, pinned, registered, managed };

/// A write of up to this many bytes may be a flag, which a CPU or another process looks at.
inline constexpr std::uint64_t largest_flag_bytes = 8;

/// "buffer#1", or "buffer#1+64" for a byte further on.
inline std::string buffer_name(AllocationId id, std::uint64_t offset_bytes = 0) {
  return "buffer#" + std::to_string(id) +
         (offset_bytes == 0 ? "" : "+" + std::to_string(offset_bytes));
}

/// What a kernel has done within one allocation.
struct Footprint {
  enum class Use : std::uint8_t {
    plain,
    atomic,
    poll,   // an atomic or volatile access that changed nothing
    guess,  // it has yet to run, and was given a pointer into this memory
  };

  Use use;
  std::string kernel;
  std::vector<Range> parts;  // in order; none for a guess
};

/// Bytes that a command reads or writes.
struct Access {
  [[nodiscard]] bool is_pageable() const { return allocation == 0; }
  [[nodiscard]] bool is(Footprint::Use use) const { return footprint && footprint->use == use; }

  AllocationId allocation = 0;
  Address allocation_start = 0;
  Region region;
  bool writes = false;
  std::shared_ptr<const Footprint> footprint;  // if set, `region` only encloses it
};

}  // namespace understudy::mocks
