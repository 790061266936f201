#pragma once

// The steps of which compilers build an exact division and the sine of a large number.

#include "mocks/gpu/instructions/lanewise.hpp"
#include "mocks/gpu/instructions/numbers.hpp"

namespace understudy::mocks::gpu {

template <class Float>
struct Division {
  static constexpr bool is_double = sizeof(Float) == 8;
  static constexpr Float scale = is_double ? 0x1p128 : 0x1p64;
  static constexpr Float smallest = std::numeric_limits<Float>::min();

  static int exponent_of(Float value) {
    return static_cast<int>(bits_of(value) << 1 >> (is_double ? 53 : 24));
  }

  /// Moves `value`, which is one of the two, to where the quotient can be refined with no denormal.
  /// The flag says that only one of them was moved.
  static Flagged<Float> scaled(Float value, Float divisor, Float dividend) {
    if (dividend == 0 || divisor == 0) return {std::numeric_limits<Float>::quiet_NaN(), false};
    if (exponent_of(dividend) - exponent_of(divisor) >= (is_double ? 768 : 96))
      return {value == divisor ? value * scale : value, true};
    if (exponent_of(divisor) == 0) return {value * scale, false};
    const bool is_huge = std::abs(divisor) > 1 / smallest;
    const bool has_tiny_quotient = std::abs(dividend) / smallest < std::abs(divisor);
    if (is_huge)
      return {has_tiny_quotient && value != divisor ? value : value / scale, has_tiny_quotient};
    if (has_tiny_quotient) return {value == dividend ? value * scale : value, true};
    return {exponent_of(dividend) <= (is_double ? 53 : 23) ? value * scale : value, false};
  }

  /// Undoes that, and rounds once.
  static Float fused_and_scaled(Float a, Float b, Float c, bool was_scaled) {
    if (!was_scaled) return std::fma(a, b, c);
    const __float128 sum = static_cast<__float128>(a) * b + c;
    return static_cast<Float>(std::abs(c) >= 1 ? sum * scale : sum / scale);
  }

  /// The quotient with its sign, but for the cases that refining does not handle.
  static Float fixed_up(Float quotient, Float divisor, Float dividend) {
    const auto is_special = [](Float value) { return !std::isfinite(value) || value == 0; };
    const bool is_out_of_range =
        exponent_of(dividend) - exponent_of(divisor) < (is_double ? -1075 : -150) ||
        !std::isfinite(quotient);
    if (is_special(divisor) || is_special(dividend) || is_out_of_range) return dividend / divisor;
    return std::signbit(divisor) != std::signbit(dividend) ? -std::abs(quotient)
                                                           : std::abs(quotient);
  }
};

/// The `segment`th 53 bits of 2/π that matter for reducing `value`.
inline f64 segment_of_two_over_pi(f64 value, u32 segment) {
  static constexpr std::array<u64, 19> digits{
      0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
      0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
      0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
      0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
      0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b0000};
  const int exponent = Division<f64>::exponent_of(value);
  const int first = static_cast<int>(segment % 32) * 53 + std::max(0, exponent - 1077);
  const auto word = [&](std::size_t index) { return index < digits.size() ? digits[index] : 0; };
  const u64 bits = word(first / 64) << first % 64 | word(first / 64 + 1) >> 1 >> (63 - first % 64);
  return std::ldexp(static_cast<f64>(bits >> 11), -53 - first + (exponent >= 1968 ? 128 : 0));
}

}  // namespace understudy::mocks::gpu
