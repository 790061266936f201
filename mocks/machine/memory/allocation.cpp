#include "mocks/machine/memory/allocation.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <cstring>

namespace understudy::mocks::machine {
namespace {

constexpr std::uint64_t largest_kept_bytes = 64 << 10;
constexpr std::uint64_t largest_poisoned_bytes = 1 << 20;
constexpr int poison = 0xcd;

}  // namespace

Allocation::~Allocation() {
  if (arena == nullptr) return;
  if (touched) drop_contents();
  arena->give_back(block);
}

std::string Allocation::name(Address address) const {
  return address == base() ? fmt::format("buffer#{}", id)
                           : fmt::format("buffer#{}+{}", id, address - base());
}

std::byte* Allocation::bytes_at(Address address) {
  // Fresh device memory holds garbage, so that nobody comes to rely on zeros.
  if (!touched && !host_reachable() && size_bytes <= largest_poisoned_bytes) {
    std::memset(block.bytes, poison, size_bytes);
  }
  touched = true;
  return block.bytes + (address - base());
}

void Allocation::drop_contents() {
  if (arena == nullptr) return;
  if (shared || !tiles.empty()) {
    map_zeros(block.bytes, block.size_bytes);
  } else if (block.size_bytes > largest_kept_bytes && (touched || host_reachable())) {
    madvise(block.bytes, block.size_bytes, MADV_DONTNEED);
  }
  shared.reset();
  tiles.clear();
  touched = false;
}

}  // namespace understudy::mocks::machine
