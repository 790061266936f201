#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "conformance/support/status.hpp"

namespace understudy::conformance {

using Bytes = std::vector<std::uint8_t>;

/// Bytes that differ from their neighbours and from those of another `salt`.
Bytes pattern(std::size_t size_bytes, unsigned salt = 1);

/// Says where they first differ, instead of printing them all.
testing::AssertionResult same_bytes(const Bytes& observed, const Bytes& expected);

/// Both work for any kind of memory, and return when the bytes have arrived.
Bytes read_bytes(const void* source, std::size_t size_bytes);
void write_bytes(void* destination, const Bytes& bytes);

/// Whether the runtime knows the address as part of a live allocation or registration.
bool is_live(const void* pointer);
int owning_device(const void* pointer);

enum class Memory : std::uint8_t { device, pinned, registered, managed, pageable };

std::string to_text(Memory kind);
/// The kinds that the runtime keeps track of on this machine, so all but pageable.
std::vector<Memory> known_kinds();
std::vector<Memory> all_kinds();

/// No multiple of an alignment, so one past the end is never the start of a neighbour.
inline constexpr std::size_t odd_size = 1000;

/// Zeroed memory of any kind, made on the current device.
class Buffer {
 public:
  explicit Buffer(Memory kind, std::size_t size_bytes = odd_size);
  Buffer(Memory kind, const Bytes& content);
  ~Buffer();
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;

  /// Takes over what the case allocated itself.
  static Buffer adopt(Memory kind, void* data, std::size_t size_bytes);
  static Buffer on_device(int device, Memory kind, const Bytes& content);

  [[nodiscard]] std::uint8_t* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return size_bytes_; }
  [[nodiscard]] Bytes read() const;

  /// Frees it now, by the call that belongs to its kind. `data` then dangles.
  [[nodiscard]] hipError_t release();
  /// Something else has freed it.
  void forget() { owned_ = false; }

 private:
  Buffer(Memory kind, void* data, std::size_t size_bytes);

  Memory kind_;
  std::uint8_t* data_;
  std::size_t size_bytes_;
  bool owned_ = true;
};

}  // namespace understudy::conformance
