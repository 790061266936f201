#include "mocks/ur/state/memory_file.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "mocks/ur/state/api_error.hpp"

namespace understudy::mocks::ur {
namespace {

void remap(const void* start, std::size_t size_bytes, int flags, int file, std::size_t offset) {
  const void* mapped = mmap(const_cast<void*>(start), size_bytes, PROT_READ | PROT_WRITE,
                            flags | MAP_FIXED, file, static_cast<off_t>(offset));
  require(mapped != MAP_FAILED, UR_RESULT_ERROR_INVALID_VALUE);
}

}  // namespace

MemoryFile make_memory_file(std::size_t size_bytes) {
  std::FILE* opened = fdopen(memfd_create("physical memory", MFD_CLOEXEC), "r+");
  require(opened != nullptr, UR_RESULT_ERROR_OUT_OF_RESOURCES);
  MemoryFile file(opened, [](std::FILE* each) { std::fclose(each); });
  require(ftruncate(fileno(opened), static_cast<off_t>(size_bytes)) == 0,
          UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
  return file;
}

void map_file(const void* start, std::size_t size_bytes, const MemoryFile& file,
              std::size_t offset) {
  remap(start, size_bytes, MAP_SHARED, fileno(file.get()), offset);
}

void unmap_file(const void* start, std::size_t size_bytes) {
  remap(start, size_bytes, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

}  // namespace understudy::mocks::ur
