#pragma once

#include <cstddef>

namespace understudy::mocks::ur {

/// Zeroed host memory that costs nothing until it is touched, so a device can be as large as its
/// machine file says.
class Pages {
 public:
  /// Refuses with UR_RESULT_ERROR_OUT_OF_HOST_MEMORY.
  explicit Pages(std::size_t size_bytes, std::size_t alignment = 1);
  ~Pages();
  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;

  [[nodiscard]] unsigned char* data() const { return data_; }
  [[nodiscard]] std::size_t size_bytes() const { return size_bytes_; }

  /// Gives the memory back, and keeps the addresses from being used for anything else.
  void discard();

 private:
  void* mapping_;
  std::size_t mapped_bytes_;
  unsigned char* data_;
  std::size_t size_bytes_;
};

std::size_t page_bytes();

/// False for an address that a callback made up.
bool is_mapped(const void* address, std::size_t size_bytes);

}  // namespace understudy::mocks::ur
