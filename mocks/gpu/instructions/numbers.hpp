#pragma once

// Arithmetic that several families of instructions share.

#include <cmath>
#include <limits>
#include <type_traits>

#include "mocks/gpu/lanes.hpp"

namespace understudy::mocks::gpu {

template <class Float>
using BitsOf = std::conditional_t<sizeof(Float) == 8, u64, u32>;
template <class Float>
BitsOf<Float> bits_of(Float value) {
  return std::bit_cast<BitsOf<Float>>(value);
}

GPU_VECTORISED inline f32 from_f16(u32 bits) { return _cvtsh_ss(static_cast<u16>(bits)); }
GPU_VECTORISED inline u32 to_f16(f32 value) { return _cvtss_sh(value, _MM_FROUND_TO_NEAREST_INT); }
GPU_VECTORISED inline u32 to_f16_toward_zero(f32 value) {
  return _cvtss_sh(value, _MM_FROUND_TO_ZERO);
}

inline f32 from_bf16(u32 bits) { return std::bit_cast<f32>(bits << 16); }
inline u32 to_bf16(f32 value) {
  const u32 bits = bits_of(value);
  return std::isnan(value) ? bits >> 16 | 0x40 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

/// A NaN gives way to a number, and -0 is below +0.
inline constexpr auto minimum = []<class T>(T a, T b) {
  if constexpr (std::is_floating_point_v<T>) {
    const T of_equals = std::bit_cast<T>(bits_of(a) | bits_of(b));
    return a == b ? of_equals : ((a < b) | std::isnan(b)) ? a : b;
  } else {
    return a < b ? a : b;
  }
};
inline constexpr auto maximum = []<class T>(T a, T b) {
  if constexpr (std::is_floating_point_v<T>) {
    const T of_equals = std::bit_cast<T>(bits_of(a) & bits_of(b));
    return a == b ? of_equals : ((a > b) | std::isnan(b)) ? a : b;
  } else {
    return a > b ? a : b;
  }
};
inline constexpr auto minimum3 = [](auto a, auto b, auto c) { return minimum(minimum(a, b), c); };
inline constexpr auto maximum3 = [](auto a, auto b, auto c) { return maximum(maximum(a, b), c); };
inline constexpr auto median = [](auto a, auto b, auto c) {
  if constexpr (std::is_floating_point_v<decltype(a)>) {
    if (std::isnan(a) || std::isnan(b) || std::isnan(c)) return minimum3(a, b, c);
  }
  return maximum(minimum(a, b), minimum(maximum(a, b), c));
};
inline constexpr auto identity = [](auto a) { return a; };

template <class T>
constexpr u32 width_of = 8 * sizeof(T);

inline constexpr auto reversed_bits = []<class T>(T a) {
  for (T step = width_of<T> / 2, mask = ~T{0}; step != 0; step /= 2) {
    mask ^= mask << step;
    a = (a >> step & mask) | (a << step & ~mask);
  }
  return a;
};
// These three give -1 where there is no such bit.
inline constexpr auto lowest_one = [](auto a) { return a == 0 ? -1 : std::countr_zero(a); };
inline constexpr auto highest_one = [](auto a) { return a == 0 ? -1 : std::countl_zero(a); };
inline constexpr auto highest_unlike_sign = []<class T>(T a) {
  return highest_one(static_cast<std::make_unsigned_t<T>>(a < 0 ? ~a : a));
};

/// Extended by its sign where T has one.
template <class T>
T bit_field(T value, u32 offset, u32 width) {
  const T shifted = value >> (offset % width_of<T>);
  const u32 spare = (width_of<T> - std::min(width, width_of<T>)) % width_of<T>;
  return width == 0
             ? 0
             : static_cast<T>(static_cast<std::make_unsigned_t<T>>(shifted) << spare) >> spare;
}

}  // namespace understudy::mocks::gpu
