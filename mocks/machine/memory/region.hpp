#pragma once

#include <cstdint>
#include <optional>

namespace understudy::mocks::machine {

using Address = std::uintptr_t;

inline Address address_of(const void* pointer) { return reinterpret_cast<Address>(pointer); }
inline void* pointer_to(Address address) { return reinterpret_cast<void*>(address); }

/// `slices` of `rows` of `width_bytes` each. None of the three is 0.
struct Region {
  Address start = 0;
  std::uint64_t width_bytes = 0;
  std::uint64_t rows = 1;
  std::uint64_t row_pitch_bytes = 0;
  std::uint64_t slices = 1;
  std::uint64_t slice_pitch_bytes = 0;

  /// From its first byte to its last. Unset where that runs off the address space.
  [[nodiscard]] std::optional<std::uint64_t> span_bytes() const;
  [[nodiscard]] std::uint64_t size_bytes() const { return width_bytes * rows * slices; }
  [[nodiscard]] std::uint64_t row_offset(std::uint64_t slice, std::uint64_t row) const {
    return slice * slice_pitch_bytes + row * row_pitch_bytes;
  }

  friend bool operator==(const Region&, const Region&) = default;
};

/// A byte that lies in both, if there is one. The gaps between rows belong to neither.
std::optional<Address> shared_byte(const Region& a, const Region& b);

}  // namespace understudy::mocks::machine
