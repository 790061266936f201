#pragma once

// Copies and fills, enqueued on a stream whose device is current.

#include <cstddef>
#include <span>

#include "adapters/ur-hip/queue/stream.hpp"

namespace understudy::adapters::ur_hip {

using Pattern = std::span<const std::byte>;

/// Throws unless `size_bytes` is one or more whole patterns.
Pattern checked_pattern(const void* pattern, std::size_t pattern_bytes, std::size_t size_bytes);

void copy(const Stream& stream, void* destination, const void* source, std::size_t size_bytes);

void copy_rows(const Stream& stream, void* destination, std::size_t destination_pitch,
               const void* source, std::size_t source_pitch, std::size_t width_bytes,
               std::size_t rows);

/// The pattern may have any size, and is no longer needed on return.
void fill(const Stream& stream, void* destination, Pattern pattern, std::size_t size_bytes);

void fill_rows(const Stream& stream, void* destination, std::size_t pitch, Pattern pattern,
               std::size_t width_bytes, std::size_t rows);

}  // namespace understudy::adapters::ur_hip
