#include "mocks/machine/memory/arena.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>

#include "mocks/machine/memory/host_faults.hpp"

namespace understudy::mocks::machine {
namespace {

// Reserving in chunks, not a whole device at once, leaves room for ThreadSanitizer and `ulimit -v`.
constexpr std::uint64_t chunk_bytes = std::uint64_t{1} << 30;
constexpr std::uint64_t largest_carved_bytes = chunk_bytes / 4;
constexpr std::uint64_t largest_alignment = 2 << 20;  // of ROCm's large allocations
constexpr int private_and_uncommitted = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

void keep_sparse(void* start, std::uint64_t size_bytes) {
  madvise(start, size_bytes, MADV_NOHUGEPAGE);
  madvise(start, size_bytes, MADV_DONTDUMP);
}

}  // namespace

std::uint64_t page_bytes() {
  static const auto size = static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
  return size;
}

bool map_zeros(std::byte* bytes, std::uint64_t size_bytes) {
  if (mmap(bytes, size_bytes, PROT_READ | PROT_WRITE, private_and_uncommitted | MAP_FIXED, -1, 0) ==
      MAP_FAILED) {
    return false;
  }
  keep_sparse(bytes, size_bytes);
  return true;
}

Arena::~Arena() {
  for (const auto& [address, each] : reservations_) munmap(each.mapping, each.mapping_bytes);
}

std::optional<Block> Arena::take(std::uint64_t size_bytes) {
  if (size_bytes >= largest_carved_bytes) {
    return reserve(round_up(size_bytes + 1, largest_alignment));
  }
  const std::uint64_t rounded = std::max(std::bit_ceil(size_bytes + 1), page_bytes());
  std::vector<Block>& free = free_by_size_class_[std::countr_zero(rounded)];
  if (free.empty()) return carve(rounded);
  const Block block = free.back();
  free.pop_back();
  return block;
}

void Arena::give_back(const Block& block) {
  if (block.size_bytes <= largest_carved_bytes) {
    free_by_size_class_[std::countr_zero(block.size_bytes)].push_back(block);
    return;
  }
  const auto own = reservations_.find(block.address);
  munmap(own->second.mapping, own->second.mapping_bytes);
  reservations_.erase(own);
}

bool Arena::contains(Address address) const {
  const auto after = reservations_.upper_bound(address);
  if (after == reservations_.begin()) return false;
  const auto& [start, reservation] = *std::prev(after);
  return address - start < reservation.size_bytes;
}

std::optional<Block> Arena::reserve(std::uint64_t size_bytes) {
  const std::uint64_t mapping_bytes = size_bytes * (host_reachable_ ? 1 : 2) + largest_alignment;
  void* mapping = mmap(nullptr, mapping_bytes, PROT_NONE, private_and_uncommitted, -1, 0);
  if (mapping == MAP_FAILED) return std::nullopt;
  keep_sparse(mapping, mapping_bytes);

  const Address address = round_up(address_of(mapping), largest_alignment);
  void* bytes = pointer_to(host_reachable_ ? address : address + size_bytes);
  if (mprotect(bytes, size_bytes, PROT_READ | PROT_WRITE) != 0) {
    munmap(mapping, mapping_bytes);
    return std::nullopt;
  }
  if (!host_reachable_) catch_host_faults();
  reservations_[address] = {size_bytes, mapping, mapping_bytes};
  return Block{address, static_cast<std::byte*>(bytes), size_bytes};
}

std::optional<Block> Arena::carve(std::uint64_t size_bytes) {
  std::uint64_t gap =
      round_up(chunk_.address, std::min(size_bytes, largest_alignment)) - chunk_.address;
  if (gap + size_bytes > chunk_.size_bytes) {
    const std::optional<Block> fresh = reserve(chunk_bytes);
    if (!fresh) return std::nullopt;
    chunk_ = *fresh;
    gap = 0;
  }
  const Block block{chunk_.address + gap, chunk_.bytes + gap, size_bytes};
  chunk_ = {block.address + size_bytes, block.bytes + size_bytes,
            chunk_.size_bytes - gap - size_bytes};
  return block;
}

}  // namespace understudy::mocks::machine
