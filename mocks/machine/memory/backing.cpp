#include "mocks/machine/memory/backing.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "harness/runtime/findings.hpp"
#include "harness/support/text.hpp"
#include "mocks/gpu/padding.hpp"

// A large fill does not write its bytes. It maps one small file of the pattern, a tile, again and
// again with copy-on-write, and Backing::tiles says which word lies where; elsewhere lie zeros.
// A large copy asks Linux which pages were written since, and treats the others as a fill.

namespace understudy::mocks::machine {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::uint64_t tile_bytes = 8 << 20;
constexpr std::uint64_t smallest_tiled_bytes = 64 << 20;
constexpr std::uint64_t largest_kept_bytes = 64 << 10;
constexpr std::uint64_t largest_poisoned_bytes = 1 << 20;
constexpr int poison = 0xcd;

struct Bytes {
  Backing* backing;  // null where the pages are not ours to replace
  std::byte* start;
  std::uint64_t size;
};

Bytes bytes_of(const MemoryView& view, std::uint64_t size) {
  const bool ours =
      view.backing && view.backing->pages && !view.backing->shared && !view.backing->maps_files;
  return {ours ? view.backing.get() : nullptr, view.start, size};
}

/// What a row of this word holds from its byte `offset` on.
std::uint32_t shifted(std::uint32_t word, std::uint64_t offset) {
  return std::rotr(word, static_cast<int>(offset % 4 * 8));
}

void write_words(std::byte* start, std::uint64_t size, std::uint32_t word) {
  if (word == shifted(word, 1)) {
    std::memset(start, static_cast<int>(word & 0xff), size);
    return;
  }
  std::memcpy(start, &word, std::min(size, sizeof word));
  for (std::uint64_t done = sizeof word; done < size; done *= 2) {
    std::memcpy(start + done, start, std::min(done, size - done));
  }
}

/// Calls `visit` with each part that lies within one tile, and how far in that part starts.
template <class Function>
void for_each_tile(const Bytes& bytes, Function visit) {
  for (std::uint64_t done = 0; done < bytes.size;) {
    const std::uint64_t room = tile_bytes - address_of(bytes.start + done) % tile_bytes;
    const std::uint64_t size = std::min(room, bytes.size - done);
    visit(Bytes{bytes.backing, bytes.start + done, size}, done);
    done += size;
  }
}

bool is_unwritten(const Bytes& bytes) {
  constexpr std::uint64_t present = std::uint64_t{1} << 63;
  constexpr std::uint64_t swapped = std::uint64_t{1} << 62;
  constexpr std::uint64_t of_a_file = std::uint64_t{1} << 61;

  const std::uint64_t first = address_of(bytes.start) / page_bytes();
  const std::uint64_t last = (address_of(bytes.start) + bytes.size - 1) / page_bytes();
  std::vector<std::uint64_t> pages(last - first + 1);
  const int map = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
  if (map < 0) return false;
  const std::size_t wanted = pages.size() * sizeof pages[0];
  const ssize_t got = pread(map, pages.data(), wanted, static_cast<off_t>(first * sizeof pages[0]));
  close(map);
  return got == static_cast<ssize_t>(wanted) && std::ranges::none_of(pages, [](std::uint64_t page) {
           return (page & swapped) != 0 || (page & (present | of_a_file)) == present;
         });
}

std::uint32_t tiled_word_at(const Backing& backing, const std::byte* byte) {
  const auto tile = backing.tiles.find(byte - address_of(byte) % tile_bytes);
  return tile == backing.tiles.end() ? 0 : tile->second;
}

/// The word that they repeat, if they do. They are at most a tile long.
std::optional<std::uint32_t> repeated_word(const Bytes& bytes) {
  std::uint32_t word = 0;
  if (bytes.size < sizeof word) return std::nullopt;
  if (bytes.backing != nullptr) {
    word = tiled_word_at(*bytes.backing, bytes.start);
    if (word == tiled_word_at(*bytes.backing, bytes.start + bytes.size - 1) &&
        is_unwritten(bytes)) {
      return shifted(word, address_of(bytes.start));
    }
  }
  if (std::memcmp(bytes.start, bytes.start + sizeof word, bytes.size - sizeof word) != 0) {
    return std::nullopt;
  }
  std::memcpy(&word, bytes.start, sizeof word);
  return word;
}

/// Fills parts that lie within one tile each.
class Tiler {
 public:
  void fill(const Bytes& part, std::uint32_t word) {
    if (part.size == tile_bytes && lay(part.start, word)) {
      part.backing->tiles[part.start] = word;
    } else {
      write_words(part.start, part.size, word);
    }
  }

 private:
  bool lay(std::byte* where, std::uint32_t word) {
    if (word == 0) return map_zeros(where, tile_bytes);
    if (!file_ || word_ != word) {
      file_ = SharedFile::create(tile_bytes);
      word_ = word;
      std::byte* contents = file_ ? file_->map(nullptr) : nullptr;
      if (contents == nullptr) {
        file_.reset();
        return false;
      }
      write_words(contents, tile_bytes, word);
      munmap(contents, tile_bytes);
    }
    return file_->map(where, SharedFile::Writes::kept_private) != nullptr;
  }

  std::unique_ptr<SharedFile> file_;
  std::uint32_t word_ = 0;
};

bool worth_tiling(const Bytes& bytes) {
  return bytes.backing != nullptr && bytes.size >= smallest_tiled_bytes;
}

void fill_row(const Bytes& to, std::uint32_t word) {
  if (!worth_tiling(to)) {
    write_words(to.start, to.size, word);
    return;
  }
  Tiler tiler;
  for_each_tile(to, [&](const Bytes& part, std::uint64_t offset) {
    tiler.fill(part, shifted(word, offset));
  });
}

void copy_row(const Bytes& to, const Bytes& from) {
  const bool overlap = to.start < from.start + from.size && from.start < to.start + to.size;
  if (!worth_tiling(to) || overlap) {
    std::memmove(to.start, from.start, to.size);
    return;
  }
  Tiler tiler;
  for_each_tile(to, [&](const Bytes& part, std::uint64_t offset) {
    if (const auto word = repeated_word({from.backing, from.start + offset, part.size})) {
      tiler.fill(part, *word);
    } else {
      std::memcpy(part.start, from.start + offset, part.size);
    }
  });
}

template <class Function>
void for_each_row(const Region& region, Function visit) {
  for (std::uint64_t slice = 0; slice < region.slices; ++slice) {
    for (std::uint64_t row = 0; row < region.rows; ++row) visit(slice, row);
  }
}

Bytes row_of(const MemoryView& view, std::uint64_t slice, std::uint64_t row) {
  Bytes bytes = bytes_of(view, view.region.width_bytes);
  bytes.start += view.region.row_offset(slice, row);
  return bytes;
}

/// By their offsets. There are none where all of the backing has been written.
void for_each_tracked_row(const MemoryView& view, auto visit) {
  if (!view.backing || view.backing->unwritten.empty()) return;
  for_each_row(view.region, [&](auto... at) {
    const std::uint64_t start = address_of(row_of(view, at...).start) - view.backing->start;
    visit(Range{start, start + view.region.width_bytes});
  });
}

void note_write(const MemoryView& to) {
  for_each_tracked_row(to, [&](const Range& row) { to.backing->note_written(row); });
}

/// Padding comes again with each struct of an array, which tells it from a last element that was
/// missed.
std::optional<Range> first_gap_beyond_padding(const Backing& backing, const Range& row) {
  constexpr std::uint64_t largest_struct_bytes = 256;
  std::uint64_t written_from = row.start;
  for (std::optional<Range> gap = backing.first_unwritten(row); gap;) {
    const std::optional<Range> next = backing.first_unwritten({gap->end, row.end});
    const gpu::Gap shape{gap->start, gap->end, gap->start - written_from,
                         (next ? next->start : row.end) - gap->end};
    const bool is_lone_tail = written_from == row.start && gap->end == row.end;
    if (!shape.may_be_padding() || is_lone_tail ||
        std::max(shape.written_before, shape.written_after) > largest_struct_bytes)
      return gap;
    written_from = std::exchange(gap, next)->end;
  }
  return std::nullopt;
}

}  // namespace

void Backing::track_contents() {
  untouched = true;
  bytes_at(0);
  unwritten[size_bytes] = 0;
}

void Backing::note_written(const Range& offsets) {
  for (auto each = unwritten.upper_bound(offsets.start);
       each != unwritten.end() && each->second < offsets.end;) {
    if (each->second < offsets.start) unwritten[offsets.start] = each->second;
    each->second = offsets.end;
    each = each->first <= offsets.end ? unwritten.erase(each) : std::next(each);
  }
}

// Behind a large BAR the CPU writes unseen, so a byte that has changed counts as written.
std::optional<Range> Backing::first_unwritten(const Range& offsets) const {
  const auto fresh = static_cast<std::byte>(size_bytes <= largest_poisoned_bytes ? poison : 0);
  for (auto each = unwritten.upper_bound(offsets.start);
       !shared && each != unwritten.end() && each->second < offsets.end; ++each) {
    const Range gap{std::max(offsets.start, each->second), std::min(offsets.end, each->first)};
    const std::span bytes(static_cast<const std::byte*>(pointer_to(start + gap.start)),
                          gap.end - gap.start);
    if (!bytes.empty() && std::ranges::count(bytes, fresh) == std::ssize(bytes)) return gap;
  }
  return std::nullopt;
}

void check_contents(const MemoryView& from, const Access& access, const findings::CallSite& call) {
  std::optional<Range> gap;
  for_each_tracked_row(from, [&](const Range& row) {
    gap = gap ? gap : first_gap_beyond_padding(*from.backing, row);
  });
  if (!gap) return;
  findings::raise(findings::Rule::uninitialized,
                  fmt::format("{} reads {} at {}, which nothing has written", call.name(),
                              text::counted(gap->end - gap->start, "byte"),
                              buffer_name(access.allocation, gap->start)),
                  call);
}

void copy_contents(const MemoryView& to, const MemoryView& from) {
  note_write(to);
  if (to.region.is_contiguous() && from.region.is_contiguous()) {
    const std::uint64_t size = to.region.size_bytes();
    return copy_row(bytes_of(to, size), bytes_of(from, size));
  }
  for_each_row(to.region, [&](auto... at) { copy_row(row_of(to, at...), row_of(from, at...)); });
}

void fill_contents(const MemoryView& to, std::uint32_t word) {
  note_write(to);
  if (to.region.is_contiguous() && word == shifted(word, to.region.width_bytes)) {
    return fill_row(bytes_of(to, to.region.size_bytes()), word);
  }
  for_each_row(to.region, [&](auto... at) { fill_row(row_of(to, at...), word); });
}

void store_contents(const MemoryView& to, std::uint64_t value) {
  note_write(to);
  std::memcpy(to.start, &value, sizeof value);
}

Backing::~Backing() {
  if (!pages || untouched) return;
  if (shared || maps_files || !tiles.empty()) {
    map_zeros(bytes_at(0), pages->size_bytes);
  } else if (pages->size_bytes > largest_kept_bytes) {
    madvise(bytes_at(0), pages->size_bytes, MADV_DONTNEED);
  }
}

std::byte* Backing::bytes_at(std::uint64_t offset) {
  // Fresh device memory holds garbage, so that nobody comes to rely on zeros.
  if (std::exchange(untouched, false) && size_bytes <= largest_poisoned_bytes) {
    std::memset(pointer_to(start), poison, size_bytes);
  }
  return static_cast<std::byte*>(pointer_to(start + offset));
}

bool Backing::share() {
  if (shared) return true;
  const std::uint64_t size = round_up(size_bytes, page_bytes());
  std::unique_ptr<SharedFile> file = SharedFile::create(size);
  std::byte* copy = file ? file->map(nullptr) : nullptr;
  if (copy == nullptr) return false;
  for_each_tile({this, bytes_at(0), size}, [&](const Bytes& part, std::uint64_t offset) {
    if (repeated_word(part) != 0U) std::memcpy(copy + offset, part.start, part.size);
  });
  munmap(copy, size);
  return attach(std::move(file));
}

bool Backing::attach(std::unique_ptr<SharedFile> file) {
  untouched = false;
  if (file->map(bytes_at(0)) == nullptr) return false;
  tiles.clear();
  shared = std::move(file);
  return true;
}

}  // namespace understudy::mocks::machine
