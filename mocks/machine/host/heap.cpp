#include "mocks/machine/host/heap.hpp"

#include <sys/uio.h>

#include <cstdlib>
#include <fstream>
#include <memory>

#include "harness/runtime/journal.hpp"
#include "harness/stacks/stack.hpp"
#include "harness/support/numbers.hpp"
#include "harness/support/text.hpp"
#include "mocks/machine/host/buffers.hpp"
#include "mocks/machine/host/threads.hpp"
#include "mocks/machine/memory/host_pages.hpp"

// A heap is chunks, end to end. Each has two words before its block, the second of which holds its
// size and three flags. The block may also use the first word of the next chunk. Only a walk from a
// heap's first chunk is sure to step on real headers, and not on a block's bytes.

namespace understudy::mocks::machine::host {
namespace {

constexpr std::uint64_t chunk_word = 8;
constexpr std::uint64_t smallest_chunk = 32;
constexpr int steps_per_copy = 100;
constexpr int steps_per_search = 100'000;

constinit bool is_glibcs = false;
constinit Address break_heap = 0;
// Under a loader module glibc 2.36 never moves the break, and maps one small heap after another.
constinit bool maps_its_heaps = false;
constexpr std::uint64_t smallest_mapping = 128 << 10;
constexpr std::uint64_t usual_mapped_heap = 1 << 20;  // or less
constexpr std::uint64_t largest_heap = 64 << 20;

// Another thread may be changing it, which the callers allow for.
[[gnu::no_sanitize("address", "thread")]] std::uint64_t word_at(Address address) {
  return *static_cast<const volatile std::uint64_t*>(pointer_to(address));
}

std::uint64_t size_in(std::uint64_t header) { return header & ~std::uint64_t{7}; }

bool is_plausible(std::uint64_t header) {
  return size_in(header) >= smallest_chunk && size_in(header) % 16 == 0 && header >> 46 == 0;
}

/// For memory that may be anybody's, and may go at any moment.
class CarefulReader {
 public:
  std::optional<std::uint64_t> word_at(Address address) {
    const Address page = address & ~(sizeof words_ - 1);
    if (std::exchange(page_, page) != page) {
      const iovec to{words_.data(), sizeof words_};
      const iovec from{pointer_to(page), sizeof words_};
      is_readable_ = process_vm_readv(self_, &to, 1, &from, 1, 0) == sizeof words_;
    }
    return is_readable_ ? std::optional(words_[(address - page) / chunk_word]) : std::nullopt;
  }

 private:
  std::array<std::uint64_t, 512> words_;
  Address page_ = 0;
  bool is_readable_ = false;
  pid_t self_ = this_thread_id();
};

/// A thread's heap begins at a multiple of its largest size, with the address of its arena, which
/// follows at once. After that comes the thread's cache, as the first chunk.
Address first_chunk_of_thread_heap(Address byte) {
  const Address heap = byte & ~(largest_heap - 1);
  CarefulReader reader;
  if (reader.word_at(heap).value_or(0) - heap > 64 ||
      byte - heap >= reader.word_at(heap + 2 * chunk_word)) {
    return 0;
  }
  for (Address chunk = heap + 0x880; chunk < heap + 0x900; chunk += 2 * chunk_word) {
    const auto header = reader.word_at(chunk + chunk_word);
    if (header == 0x295U || header == 0x255U) return chunk;
  }
  return 0;
}

/// Where a mapped heap that begins here ends: after two tiny chunks, or after its free rest. 0 if
/// these are no chunks.
Address end_of_mapped_heap(Address start, CarefulReader& reader) {
  if (reader.word_at(start) != 0U) return 0;
  const std::uint64_t first = reader.word_at(start + chunk_word).value_or(0);
  std::uint64_t header = first;
  Address chunk = start;
  Address last_page_end = 0;  // the newest heap may have another right behind it
  for (bool sizes_differ = false; is_plausible(header) && chunk - start < largest_heap;) {
    sizes_differ |= size_in(header) != size_in(first);
    chunk += size_in(header);
    header = reader.word_at(chunk + chunk_word).value_or(0);
    if (sizes_differ && chunk % page_bytes() == 0) last_page_end = chunk;
  }
  const Address end = round_up(chunk + 1, page_bytes());
  const Address found = size_in(header) == 16 && end - chunk <= 48 ? end : last_page_end;
  return found >= start + smallest_mapping ? found : 0;
}

/// The nearest one that holds the byte, or with `lowest` the one that begins first. Bytes that were
/// once chunks, in a block that has taken their place, can pass for a heap, but not for the lowest.
Range search_for_mapped_heap(Address byte, bool lowest) {
  CarefulReader reader;
  Range found;
  for (Address page = byte & ~(page_bytes() - 1);
       byte - page < (lowest ? largest_heap : usual_mapped_heap) && reader.word_at(page);
       page -= page_bytes()) {
    const Address end = end_of_mapped_heap(page, reader);
    if (end > byte) found = {page, end};
    if (end != 0 && (end <= byte || !lowest)) break;
  }
  return found;
}

/// Of a chunk that may be gone, where `byte` is known to be mapped.
std::uint64_t header_near(Address chunk, Address byte) {
  const Address header = chunk + chunk_word;
  return (header ^ byte) < page_bytes() ? word_at(header)
                                        : CarefulReader().word_at(header).value_or(0);
}

/// A large block has a mapping of its own, and begins two words into it.
std::optional<Address> end_of_mapped_block(Address block) {
  constexpr std::uint64_t has_own_mapping = 2;
  const Address chunk = block - 2 * chunk_word;
  if (chunk % page_bytes() != 0 || is_watched({chunk, block}) || word_at(chunk) != 0)
    return std::nullopt;
  const std::uint64_t size = word_at(chunk + chunk_word) - has_own_mapping;
  const bool is_one =
      size % page_bytes() == 0 && size >= smallest_mapping && is_mapped(pointer_to(chunk), size);
  return is_one ? std::optional(chunk + size) : std::nullopt;
}

}  // namespace

void find_heaps() {
  const std::string_view library = stacks::locate(reinterpret_cast<Address>(&malloc)).module;
  is_glibcs = library.find("/libc.so") != std::string_view::npos && !is_under_valgrind();
  if (!is_glibcs) return;
  constexpr std::size_t heap_start_field = 47 - 2;  // counted from the end of the name
  std::string line;
  std::getline(std::ifstream("/proc/self/stat"), line);
  const auto fields = text::split(std::string_view(line).substr(line.rfind(')') + 1), ' ');
  if (fields.size() <= heap_start_field) return;
  break_heap = round_up(text::leading_number<Address>(fields[heap_start_field]), 2 * chunk_word);
  const auto sample = std::make_unique<char>();
  const Address block = address_of(sample.get());
  maps_its_heaps = block >= address_of(sbrk(0));
}

Address HeapBlocks::Chunk::end() const { return start + size_in(header) + chunk_word; }

HeapBlocks::Chunk HeapBlocks::walk(Address first, Address byte) {
  for (Address start = first; start + 2 * chunk_word <= byte && --steps_left_ > 0;) {
    const Chunk chunk{start, word_at(start + chunk_word)};
    if (!is_plausible(chunk.header)) break;
    if (byte < chunk.end()) return chunk;
    start += size_in(chunk.header);
  }
  return {};
}

Address HeapBlocks::mapped_heap_around(Address byte) {
  const auto after = mapped_heaps_.upper_bound(byte);
  if (after != mapped_heaps_.end() && after->second <= byte) return after->second;
  if (!maps_its_heaps || steps_left_ <= 0 || searched_in_vain_.contains(byte >> 16)) return 0;
  steps_left_ -= steps_per_search;
  const Range heap = search_for_mapped_heap(byte, false);
  if (heap.is_empty()) searched_in_vain_.insert(byte >> 16);
  return heap.is_empty() ? 0 : mapped_heaps_[heap.end] = heap.start;
}

// Such a block may be gone, so it only ever shows that bytes are in bounds.
bool HeapBlocks::fits_a_recent_block(const Range& bytes) const {
  return std::ranges::any_of(recent_, [&](const Chunk& chunk) {
    return chunk.start < bytes.start && bytes.end <= chunk.end() &&
           header_near(chunk.start, bytes.start) == chunk.header;
  });
}

std::optional<Address> HeapBlocks::end_of_block(const Range& bytes) {
  if (!is_glibcs) return std::nullopt;
  if (steps_left_ <= 0) {
    journal::notice("bounds-unchecked",
                    "the heap is too large to look up each pageable buffer, so not every copy was "
                    "held to its bounds; AddressSanitizer does that");
  }
  steps_left_ += steps_per_copy;
  const Address byte = bytes.start;
  if (const std::optional<Address> end = end_of_mapped_block(byte)) return end;
  const bool is_below_break = break_heap != 0 && byte >= break_heap && byte < address_of(sbrk(0));
  const Address sure = is_below_break ? break_heap : first_chunk_of_thread_heap(byte);
  const Address first = sure != 0 ? sure : mapped_heap_around(byte);
  const Chunk found = first != 0 ? walk(first, byte) : Chunk{};
  if (found.start == 0) return std::nullopt;
  if (found.end() < bytes.end) {
    // Also because another thread may have split or joined chunks under the first walk.
    const Address surer = sure != 0 ? sure : search_for_mapped_heap(byte, true).start;
    if (surer == 0 || walk(surer, byte).end() != found.end()) return std::nullopt;
  }
  recent_[next_recent_++ % recent_.size()] = found;
  return found.end();
}

}  // namespace understudy::mocks::machine::host
