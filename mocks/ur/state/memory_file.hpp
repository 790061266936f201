#pragma once

// Bytes that several ranges of addresses can show at once.

#include <cstdio>
#include <memory>

namespace understudy::mocks::ur {

using MemoryFile = std::shared_ptr<std::FILE>;

MemoryFile make_memory_file(std::size_t size_bytes);

/// Each replaces pages of the mock's own.
void map_file(const void* start, std::size_t size_bytes, const MemoryFile& file,
              std::size_t offset);
void unmap_file(const void* start, std::size_t size_bytes);

}  // namespace understudy::mocks::ur
