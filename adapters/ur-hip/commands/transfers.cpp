#include "adapters/ur-hip/commands/transfers.hpp"

#include <algorithm>
#include <climits>
#include <cstring>

#include "adapters/ur-hip/memory/pointers.hpp"

namespace understudy::adapters::ur_hip {
namespace {

/// Up to here a pattern is written with a memset for each word, which does not block the host.
constexpr std::size_t max_pattern_bytes_by_memset = 256;

/// The largest pitch that a 2D copy takes on every platform.
constexpr std::size_t max_pitch = INT_MAX;

std::byte* bytes(void* pointer) { return static_cast<std::byte*>(pointer); }
const std::byte* bytes(const void* pointer) { return static_cast<const std::byte*>(pointer); }

// Given hipMemcpyDefault, the 2D copy of ROCm 5.7 adds an offset into pinned or managed memory
// twice (ihipMemcpyParam3D in hip_memory.cpp).
hipMemcpyKind direction(const void* destination, const void* source) {
  const bool to_device = device_holding(destination).has_value();
  if (device_holding(source)) return to_device ? hipMemcpyDeviceToDevice : hipMemcpyDeviceToHost;
  return to_device ? hipMemcpyHostToDevice : hipMemcpyHostToHost;
}

/// The shortest pattern of 1, 2 or 4 bytes that repeats to `pattern`, or else all of it.
Pattern shortened(Pattern pattern) {
  for (const std::size_t period : {1, 2, 4}) {
    if (pattern.size() % period == 0 &&
        std::equal(pattern.begin() + period, pattern.end(), pattern.begin())) {
      return pattern.first(period);
    }
  }
  return pattern;
}

bool suits_memset(const void* destination, std::size_t word_bytes) {
  return (word_bytes == 1 || word_bytes == 2 || word_bytes == 4) &&
         reinterpret_cast<std::uintptr_t>(destination) % word_bytes == 0;
}

void set_words(const Stream& stream, void* destination, Pattern word, std::size_t count) {
  std::uint32_t value = 0;
  std::memcpy(&value, word.data(), word.size());
  if (word.size() == 1) {
    CHECK_HIP(hipMemsetD8Async(destination, value, count, stream.native()));
  } else if (word.size() == 2) {
    CHECK_HIP(hipMemsetD16Async(destination, value, count, stream.native()));
  } else {
    CHECK_HIP(hipMemsetD32Async(destination, value, count, stream.native()));
  }
}

void write_once(const Stream& stream, std::byte* destination, Pattern pattern) {
  if (pattern.size() > max_pattern_bytes_by_memset) {
    copy(stream, destination, pattern.data(), pattern.size());
    stream.finish();
    return;
  }
  while (!pattern.empty()) {
    const std::size_t word_bytes = pattern.size() >= 4 && suits_memset(destination, 4) ? 4 : 1;
    set_words(stream, destination, pattern.first(word_bytes), 1);
    destination += word_bytes;
    pattern = pattern.subspan(word_bytes);
  }
}

}  // namespace

Pattern checked_pattern(const void* pattern, std::size_t pattern_bytes, std::size_t size_bytes) {
  require(pattern_bytes != 0 && size_bytes != 0 && size_bytes % pattern_bytes == 0,
          UR_RESULT_ERROR_INVALID_SIZE, "the size is not one or more whole patterns");
  return {bytes(pattern), pattern_bytes};
}

void copy(const Stream& stream, void* destination, const void* source, std::size_t size_bytes) {
  CHECK_HIP(hipMemcpyAsync(destination, source, size_bytes, hipMemcpyDefault, stream.native()));
}

void copy_rows(const Stream& stream, void* destination, std::size_t destination_pitch,
               const void* source, std::size_t source_pitch, std::size_t width_bytes,
               std::size_t rows) {
  if (rows == 1 || (destination_pitch == width_bytes && source_pitch == width_bytes)) {
    copy(stream, destination, source, width_bytes * rows);
  } else if (std::max(destination_pitch, source_pitch) <= max_pitch) {
    CHECK_HIP(hipMemcpy2DAsync(destination, destination_pitch, source, source_pitch, width_bytes,
                               rows, direction(destination, source), stream.native()));
  } else {
    for (std::size_t row = 0; row < rows; ++row) {
      copy(stream, bytes(destination) + row * destination_pitch, bytes(source) + row * source_pitch,
           width_bytes);
    }
  }
}

// HIP repeats at most four bytes. A longer pattern is written once, and then doubled by copies.
void fill(const Stream& stream, void* destination, Pattern pattern, std::size_t size_bytes) {
  pattern = shortened(pattern);
  if (suits_memset(destination, pattern.size())) {
    set_words(stream, destination, pattern, size_bytes / pattern.size());
    return;
  }
  write_once(stream, bytes(destination), pattern);
  for (std::size_t done = pattern.size(); done < size_bytes; done *= 2) {
    copy(stream, bytes(destination) + done, destination, std::min(done, size_bytes - done));
  }
}

void fill_rows(const Stream& stream, void* destination, std::size_t pitch, Pattern pattern,
               std::size_t width_bytes, std::size_t rows) {
  if (pitch == width_bytes) {
    fill(stream, destination, pattern, width_bytes * rows);
    return;
  }
  fill(stream, destination, pattern, width_bytes);
  for (std::size_t done = 1; done < rows; done *= 2) {
    copy_rows(stream, bytes(destination) + done * pitch, pitch, destination, pitch, width_bytes,
              std::min(done, rows - done));
  }
}

}  // namespace understudy::adapters::ur_hip
