#include "conformance/support/memory.hpp"

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "conformance/support/devices.hpp"

namespace understudy::conformance {
namespace {

/// Pages of its own, since pinning works on whole pages and two buffers must not share one.
void* allocate_pages(std::size_t size_bytes) {
  constexpr std::size_t page = 4096;
  return std::aligned_alloc(page, (size_bytes / page + 1) * page);
}

void* allocate(Memory kind, std::size_t size_bytes) {
  void* data = nullptr;
  if (kind == Memory::device) {
    HIP_OK(hipMalloc(&data, size_bytes));
  } else if (kind == Memory::pinned) {
    HIP_OK(hipHostMalloc(&data, size_bytes, hipHostMallocDefault));
  } else if (kind == Memory::managed) {
    HIP_OK(hipMallocManaged(&data, size_bytes, hipMemAttachGlobal));
  } else {
    std::unique_ptr<void, void (*)(void*)> pages(allocate_pages(size_bytes), std::free);
    if (kind == Memory::registered) {
      HIP_OK(hipHostRegister(pages.get(), size_bytes, hipHostRegisterDefault));
    }
    data = pages.release();
  }
  return data;
}

}  // namespace

Bytes pattern(std::size_t size_bytes, unsigned salt) {
  Bytes bytes(size_bytes);
  for (std::size_t i = 0; i < size_bytes; ++i) {
    bytes[i] = 1 + (i * 7 + std::size_t{salt} * 31) % 251;
  }
  return bytes;
}

testing::AssertionResult same_bytes(const Bytes& observed, const Bytes& expected) {
  if (observed.size() != expected.size()) {
    return testing::AssertionFailure() << observed.size() << " bytes, not " << expected.size();
  }
  const auto [got, wanted] = std::ranges::mismatch(observed, expected);
  if (got == observed.end()) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "byte " << got - observed.begin() << " of "
                                     << observed.size() << " is " << +*got << ", not " << +*wanted;
}

Bytes read_bytes(const void* source, std::size_t size_bytes) {
  Bytes bytes(size_bytes);
  HIP_OK(hipMemcpy(bytes.data(), source, size_bytes, hipMemcpyDefault));
  return bytes;
}

void write_bytes(void* destination, const Bytes& bytes) {
  HIP_OK(hipMemcpy(destination, bytes.data(), bytes.size(), hipMemcpyDefault));
  // A copy from pageable memory may return as soon as the source has been staged.
  HIP_OK(hipStreamSynchronize(nullptr));
}

bool is_live(const void* pointer) {
  hipPointerAttribute_t attributes{};
  return hipPointerGetAttributes(&attributes, pointer) == hipSuccess &&
         memory_type_name(attributes) != "unregistered";
}

int owning_device(const void* pointer) {
  hipPointerAttribute_t attributes{};
  HIP_OK(hipPointerGetAttributes(&attributes, pointer));
  return attributes.device;
}

std::string to_text(Memory kind) {
  constexpr const char* names[] = {"device", "pinned", "registered", "managed", "pageable"};
  return names[static_cast<int>(kind)];
}

std::vector<Memory> known_kinds() {
  std::vector kinds{Memory::device, Memory::pinned, Memory::registered};
  if (managed_memory().met) kinds.push_back(Memory::managed);
  return kinds;
}

std::vector<Memory> all_kinds() {
  std::vector<Memory> kinds = known_kinds();
  kinds.push_back(Memory::pageable);
  return kinds;
}

Buffer::Buffer(Memory kind, void* data, std::size_t size_bytes)
    : kind_(kind), data_(static_cast<std::uint8_t*>(data)), size_bytes_(size_bytes) {}

Buffer::Buffer(Memory kind, std::size_t size_bytes) : Buffer(kind, Bytes(size_bytes)) {}

Buffer::Buffer(Memory kind, const Bytes& content)
    : Buffer(kind, allocate(kind, content.size()), content.size()) {
  if (kind == Memory::device) {
    write_bytes(data_, content);
  } else {
    std::ranges::copy(content, data_);
  }
}

Buffer::~Buffer() {
  if (owned_) expect_released(release(), "freeing " + to_text(kind_) + " memory");
}

Buffer Buffer::adopt(Memory kind, void* data, std::size_t size_bytes) {
  return {kind, data, size_bytes};
}

Buffer Buffer::on_device(int device, Memory kind, const Bytes& content) {
  const OnDevice owner(device);
  return {kind, content};
}

Bytes Buffer::read() const {
  return kind_ == Memory::device ? read_bytes(data_, size_bytes_)
                                 : Bytes(data_, data_ + size_bytes_);
}

hipError_t Buffer::release() {
  owned_ = false;
  if (kind_ == Memory::device || kind_ == Memory::managed) return hipFree(data_);
  if (kind_ == Memory::pinned) return hipHostFree(data_);
  const hipError_t status = kind_ == Memory::registered ? hipHostUnregister(data_) : hipSuccess;
  std::free(data_);
  return status;
}

}  // namespace understudy::conformance
