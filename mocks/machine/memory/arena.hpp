#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "mocks/machine/memory/region.hpp"

namespace understudy::mocks::machine {

/// Address space for one allocation. It is always longer than what was asked for, so a pointer just
/// past an allocation is never the start of the next.
struct Block {
  Address address = 0;         // what the program is given
  std::byte* bytes = nullptr;  // where the simulator keeps the contents
  std::uint64_t size_bytes = 0;
};

std::uint64_t page_bytes();

/// Puts fresh private pages of zeros in place of whatever is mapped there. False on failure.
bool map_zeros(std::byte* bytes, std::uint64_t size_bytes);

/// Hands out address space that is reserved but not committed. It is private to the process, so the
/// child of a fork cannot harm its parent's memory.
class Arena {
 public:
  /// Where the host cannot reach it, a block's address faults and its bytes lie elsewhere.
  explicit Arena(bool host_reachable) : host_reachable_(host_reachable) {}
  ~Arena();
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;

  [[nodiscard]] bool host_reachable() const { return host_reachable_; }
  /// Unset where the process has no address space left.
  std::optional<Block> take(std::uint64_t size_bytes);
  void give_back(const Block& block);
  /// Whether the address is the arena's, given out or not.
  [[nodiscard]] bool contains(Address address) const;

 private:
  struct Reservation {
    std::uint64_t size_bytes;
    void* mapping;
    std::uint64_t mapping_bytes;
  };

  std::optional<Block> reserve(std::uint64_t size_bytes);
  std::optional<Block> carve(std::uint64_t size_bytes);

  bool host_reachable_;
  std::map<Address, Reservation> reservations_;
  Block chunk_;  // what is left of the one that is being carved
  std::array<std::vector<Block>, 64> free_by_size_class_;
};

}  // namespace understudy::mocks::machine
