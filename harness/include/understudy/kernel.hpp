#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <span>

namespace understudy {

/// One launch of a kernel, as its host body sees it. The body runs once, not once per thread.
class KernelLaunch {
 public:
  virtual ~KernelLaunch() = default;

  [[nodiscard]] virtual int device() const = 0;
  [[nodiscard]] virtual std::array<std::uint32_t, 3> grid_blocks() const = 0;
  [[nodiscard]] virtual std::array<std::uint32_t, 3> block_threads() const = 0;
  [[nodiscard]] virtual std::size_t shared_bytes() const = 0;

  /// As it was when the kernel was launched. Throws std::out_of_range if there is no such argument.
  [[nodiscard]] virtual std::span<const std::byte> argument_bytes(std::size_t index) const = 0;

  template <class T>
  [[nodiscard]] T argument(std::size_t index) const {
    T value{};
    const auto bytes = argument_bytes(index);
    std::memcpy(&value, bytes.data(), bytes.size() < sizeof(T) ? bytes.size() : sizeof(T));
    return value;
  }

  /// Declares an access, which is checked for bounds, peer access and races, and returns memory
  /// that the host can touch. It is empty where the access raised a finding.
  template <class T>
  std::span<const T> read(const T* device_pointer, std::size_t count) {
    const auto bytes = access(device_pointer, size_bytes_of<T>(count), false);
    return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
  }
  template <class T>
  std::span<T> write(T* device_pointer, std::size_t count) {
    const auto bytes = access(device_pointer, size_bytes_of<T>(count), true);
    return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
  }

 private:
  // A product that wrapped round would pass for a small access.
  template <class T>
  static std::size_t size_bytes_of(std::size_t count) {
    return count > SIZE_MAX / sizeof(T) ? SIZE_MAX : count * sizeof(T);
  }

  virtual std::span<std::byte> access(const void* pointer, std::size_t size_bytes, bool writes) = 0;
};

using KernelBody = std::function<void(KernelLaunch&)>;

}  // namespace understudy
