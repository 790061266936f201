#include "mocks/machine/memory/contents.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>

#include "mocks/machine/memory/allocation.hpp"

// A large fill does not write its bytes. It maps one small file of the pattern, a tile, again and
// again with copy-on-write, and Allocation::tiles says which word lies where; elsewhere lie zeros.
// A large copy asks Linux which pages were written since, and treats the others as a fill.

namespace understudy::mocks::machine {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::uint64_t tile_bytes = 8 << 20;
constexpr std::uint64_t smallest_tiled_bytes = 64 << 20;

struct Bytes {
  Allocation* allocation;  // null where the pages are not ours to replace
  std::byte* start;
  std::uint64_t size;
};

Bytes bytes_of(const Access& access, std::uint64_t size) {
  Allocation* allocation = access.allocation.get();
  if (allocation == nullptr) {
    return {nullptr, static_cast<std::byte*>(pointer_to(access.region.start)), size};
  }
  const bool ours = allocation->arena != nullptr && !allocation->shared;
  return {ours ? allocation : nullptr, allocation->bytes_at(access.region.start), size};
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
template <class Visit>
void for_each_tile(const Bytes& bytes, Visit visit) {
  for (std::uint64_t done = 0; done < bytes.size;) {
    const std::uint64_t room = tile_bytes - address_of(bytes.start + done) % tile_bytes;
    const std::uint64_t size = std::min(room, bytes.size - done);
    visit(Bytes{bytes.allocation, bytes.start + done, size}, done);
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

std::uint32_t tiled_word_at(const Allocation& allocation, const std::byte* byte) {
  const auto tile = allocation.tiles.find(byte - address_of(byte) % tile_bytes);
  return tile == allocation.tiles.end() ? 0 : tile->second;
}

/// The word that they repeat, if they do. They are at most a tile long.
std::optional<std::uint32_t> repeated_word(const Bytes& bytes) {
  std::uint32_t word = 0;
  if (bytes.size < sizeof word) return std::nullopt;
  if (bytes.allocation != nullptr) {
    word = tiled_word_at(*bytes.allocation, bytes.start);
    if (word == tiled_word_at(*bytes.allocation, bytes.start + bytes.size - 1) &&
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
      part.allocation->tiles[part.start] = word;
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
  return bytes.allocation != nullptr && bytes.size >= smallest_tiled_bytes;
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
    if (const auto word = repeated_word({from.allocation, from.start + offset, part.size})) {
      tiler.fill(part, *word);
    } else {
      std::memcpy(part.start, from.start + offset, part.size);
    }
  });
}

template <class Visit>
void for_each_row(const Region& region, Visit visit) {
  for (std::uint64_t slice = 0; slice < region.slices; ++slice) {
    for (std::uint64_t row = 0; row < region.rows; ++row) visit(slice, row);
  }
}

Bytes moved(const Bytes& bytes, std::uint64_t offset) {
  return {bytes.allocation, bytes.start + offset, bytes.size};
}

}  // namespace

void copy_contents(const Access& to, const Access& from) {
  if (to.region.is_contiguous() && from.region.is_contiguous()) {
    const std::uint64_t size = to.region.size_bytes();
    copy_row(bytes_of(to, size), bytes_of(from, size));
    return;
  }
  const Bytes target = bytes_of(to, to.region.width_bytes);
  const Bytes source = bytes_of(from, to.region.width_bytes);
  for_each_row(to.region, [&](std::uint64_t slice, std::uint64_t row) {
    copy_row(moved(target, to.region.row_offset(slice, row)),
             moved(source, from.region.row_offset(slice, row)));
  });
}

void fill_contents(const Access& to, std::uint32_t word) {
  if (to.region.is_contiguous() && word == shifted(word, to.region.width_bytes)) {
    fill_row(bytes_of(to, to.region.size_bytes()), word);
    return;
  }
  const Bytes target = bytes_of(to, to.region.width_bytes);
  for_each_row(to.region, [&](std::uint64_t slice, std::uint64_t row) {
    fill_row(moved(target, to.region.row_offset(slice, row)), word);
  });
}

bool share_contents(Allocation& allocation) {
  if (allocation.shared) return true;
  const std::uint64_t size = round_up(allocation.size_bytes, page_bytes());
  std::unique_ptr<SharedFile> file = SharedFile::create(size);
  std::byte* copy = file ? file->map(nullptr) : nullptr;
  if (copy == nullptr) return false;
  std::byte* contents = allocation.bytes_at(allocation.base());
  for_each_tile({&allocation, contents, size}, [&](const Bytes& part, std::uint64_t offset) {
    if (repeated_word(part) != 0U) std::memcpy(copy + offset, part.start, part.size);
  });
  munmap(copy, size);
  if (file->map(contents) == nullptr) return false;
  allocation.tiles.clear();
  allocation.shared = std::move(file);
  return true;
}

}  // namespace understudy::mocks::machine
