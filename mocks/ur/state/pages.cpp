#include "mocks/ur/state/pages.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>

#include "mocks/ur/state/refusal.hpp"

namespace understudy::mocks::ur {

Pages::Pages(std::size_t size_bytes, std::size_t alignment) : size_bytes_(size_bytes) {
  // The spare bytes also keep the end of one block from being the start of the next.
  require(!__builtin_add_overflow(size_bytes, alignment, &mapped_bytes_),
          UR_RESULT_ERROR_OUT_OF_HOST_MEMORY);
  mapping_ = mmap(nullptr, mapped_bytes_, PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  require(mapping_ != MAP_FAILED, UR_RESULT_ERROR_OUT_OF_HOST_MEMORY);
  const std::size_t excess = reinterpret_cast<std::uintptr_t>(mapping_) % alignment;
  data_ = static_cast<unsigned char*>(mapping_) + (excess == 0 ? 0 : alignment - excess);
}

Pages::~Pages() { munmap(mapping_, mapped_bytes_); }

void Pages::discard() { madvise(mapping_, mapped_bytes_, MADV_DONTNEED); }

std::size_t page_bytes() {
  static const auto size = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  return size;
}

bool is_mapped(const void* address, std::size_t size_bytes) {
  const auto start = reinterpret_cast<std::uintptr_t>(address);
  const std::size_t lead_bytes = start % page_bytes();
  return msync(reinterpret_cast<void*>(start - lead_bytes), lead_bytes + size_bytes, MS_ASYNC) == 0;
}

}  // namespace understudy::mocks::ur
