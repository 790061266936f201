#pragma once

// All that a running kernel needs from the machine, and all that it tells it.

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "mocks/gpu/lanes.hpp"

namespace understudy::mocks::gpu {

using Triple = std::array<u32, 3>;

/// Addresses that the kernel may touch, and where their bytes are.
struct Window {
  u64 start = 0;
  u64 size_bytes = 0;
  std::byte* bytes = nullptr;
  bool is_writable = true;
  bool is_checked = true;  // false for the runtime's own memory
  bool is_fine_grained_on_host = false;
  bool tracks_contents = false;  // for the `uninitialized` rule
};

/// A `poll` is an atomic or volatile access that changed nothing.
enum class Use : u8 { read, write, atomic, poll };

struct Place {
  u32 offset = 0;  // of the instruction, in its code object
  Triple workgroup{};
  Triple work_item{};
};

struct Problem {
  enum Kind : u8 {
    refused_access,  // there is no window for it
    uninitialized,
    out_of_bounds,  // of LDS or the stack
    race,
    fault,
    unmodelled,
    endless,
  };

  Kind kind;
  Place place;
  std::string text;  // what the work-item does: "runs an illegal instruction"
  // Of an access.
  u64 address = 0;
  u32 size_bytes = 0;
  bool writes = false;
  bool is_in_lds = false;
  // Of a race. The other place has the first work-item of its wave, and is unset where forgotten.
  bool other_writes = false;
  std::optional<Place> other;
};

/// Its functions are called one at a time, though not always on one thread.
class Environment {
 public:
  virtual ~Environment() = default;

  /// The one that holds this byte. It lasts until `Dispatch::run` returns.
  virtual std::optional<Window> window_at(u64 address, bool writes) = 0;
  /// Notes a write. For a read, false if nothing has written one of the bytes.
  virtual bool has_contents(u64 address, u64 size_bytes, bool writes) = 0;

  /// For `malloc` in a kernel: the books of its heap, and its blocks. 0 where memory ran out.
  virtual u64 heap() = 0;
  virtual u64 allocate(u64 size_bytes) = 0;
  virtual void free(u64 address) = 0;
  virtual void print(std::string_view text, bool is_error) = 0;
};

}  // namespace understudy::mocks::gpu
