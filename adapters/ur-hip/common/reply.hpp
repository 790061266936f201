#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <type_traits>
#include <vector>

#include "adapters/ur-hip/common/errors.hpp"

namespace understudy::adapters::ur_hip {

/// Where the answer to an info query goes.
class Reply {
 public:
  Reply(std::size_t capacity_bytes, void* value, std::size_t* size_bytes)
      : capacity_bytes_(capacity_bytes), value_(value), size_bytes_(size_bytes) {}

  /// The type is never deduced: it must be the specification's, not that of HIP's answer.
  template <class T>
  void value(std::type_identity_t<T> answer) const {
    bytes(&answer, sizeof(T));  // NOLINT(bugprone-sizeof-expression): T is often a handle
  }

  template <class Container>
  void array(const Container& answer) const {
    bytes(answer.data(), answer.size() * sizeof(typename Container::value_type));
  }

  void boolean(bool answer) const { value<ur_bool_t>(answer); }
  void text(const std::string& answer) const { bytes(answer.c_str(), answer.size() + 1); }
  void bytes(const void* answer, std::size_t size_bytes) const;

  /// Reports the size, and returns where to write that much. Null if only the size is wanted.
  [[nodiscard]] void* reserve(std::size_t size_bytes) const;

 private:
  std::size_t capacity_bytes_;
  void* value_;
  std::size_t* size_bytes_;
};

/// Answers one of the calls that take a capacity, an optional array and an optional count.
template <class Handle>
void list_handles(const std::vector<Handle>& found, uint32_t capacity, Handle* handles,
                  uint32_t* count) {
  require(capacity != 0 || handles == nullptr, UR_RESULT_ERROR_INVALID_SIZE,
          "the array has no entries");
  if (handles != nullptr) {
    std::copy_n(found.begin(), std::min<std::size_t>(capacity, found.size()), handles);
  }
  if (count != nullptr) *count = found.size();
}

[[noreturn]] void unknown_query();
[[noreturn]] void unsupported_query();

}  // namespace understudy::adapters::ur_hip
