#pragma once

// One source for the GPU and for the CPU. Each expression is defined for all values of its
// operands, and exact, so the two must give the same bits.

#ifdef __HIP__
#define ANYWHERE __attribute__((device)) inline
#else
#define ANYWHERE inline
#endif

namespace expressions {

using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned;
using u64 = unsigned long long;
using i8 = signed char;
using i16 = short;
using i32 = int;
using i64 = long long;
using f16 = _Float16;
using f32 = float;
using f64 = double;
using u16x2 = u16 __attribute__((vector_size(4)));
using i16x2 = i16 __attribute__((vector_size(4)));
using u8x4 = u8 __attribute__((vector_size(4)));
using f32x2 = f32 __attribute__((vector_size(8)));
struct f16x2 {
  f16 low, high;
};

template <class T>
ANYWHERE T from_bits(u64 bits) {
  T value;
  __builtin_memcpy(&value, &bits, sizeof value);
  return value;
}

/// All NaNs are one.
template <class T>
ANYWHERE u64 to_bits(T value) {
  if constexpr (__is_same(T, f32x2)) {
    return (to_bits(value[0]) & 0xffffffff) | to_bits(value[1]) << 32;
  } else if constexpr (__is_same(T, f16x2)) {
    return (to_bits(value.low) & 0xffff) | to_bits(value.high) << 16;
  } else {
    if constexpr (sizeof(T) > 1 && !__is_same(T, u16x2) && !__is_same(T, i16x2) &&
                  !__is_same(T, u8x4)) {
      if (value != value) return ~u64{0};  // NOLINT(misc-redundant-expression)
    }
    u64 bits = 0;
    __builtin_memcpy(&bits, &value, sizeof value);
    return bits;
  }
}

template <class T>
ANYWHERE T least(T a, T b) {
  return a < b ? a : b;
}
template <class T>
ANYWHERE T most(T a, T b) {
  return a > b ? a : b;
}
/// 0 where C++ leaves it undefined.
template <class Integer, class Float>
ANYWHERE Integer truncated(Float value, f64 low, f64 high) {
  return static_cast<f64>(value) > low && static_cast<f64>(value) < high
             ? static_cast<Integer>(value)
             : 0;
}
template <class T>
ANYWHERE u32 comparisons(T a, T b) {
  return u32{a < b} | u32{a <= b} << 1 | u32{a == b} << 2 | u32{a != b} << 3 | u32{a > b} << 4 |
         u32{!(a < b)} << 5 | u32{a >= b} << 6;
}
template <class Float>
ANYWHERE u32 classes(Float a) {
  return (__builtin_isnan(a) ? 1 : 0) | (__builtin_isinf(a) ? 2 : 0) |
         (__builtin_isnormal(a) ? 4 : 0) | (__builtin_isfinite(a) ? 8 : 0);
}
ANYWHERE u32 picked(u32 a, u32 b, u32 c) {
  u32 table[16];
  for (u32 index = 0; index < 16; ++index) table[index] = a * index + c;
  table[c % 16] = 7;
  return table[b % 16];
}
ANYWHERE u64 collatz(u64 value, u32 steps) {
  while (steps-- > 0 && value > 1) value = value % 2 == 0 ? value / 2 : 3 * value + 1;
  return value;
}

}  // namespace expressions

// clang-format off
/// X(type of a, b and c, the expression)
#define EXPRESSIONS(X) \
  X(u32, a + b - c) X(u32, a * b + c) X(u32, b == 0 ? 0 : a / b) X(u32, b == 0 ? 0 : a % b) X(u32, a / 7 + b % 10) \
  X(u32, (a << b % 32) + c) X(u32, a >> b % 32 | a << -b % 32) X(u32, (a & b) | (~a & c)) X(u32, (a ^ b) + c) X(u32, ~(a ^ b) | c) \
  X(u32, a >> 5 & 0x7ff) X(u32, (a & 0xffffff) * (b & 0xffffff) + c) X(u32, u64{a} * b >> 32) X(u32, least(least(a, b), c)) \
  X(u32, most(least(a, b), least(most(a, b), c))) X(u32, a + b < a ? ~0U : a + b) X(u32, a > b ? a - b : 0) X(u32, comparisons(a, b)) \
  X(u32, __builtin_popcount(a) + c) X(u32, a == 0 ? 32 : __builtin_clz(a)) X(u32, a == 0 ? 32 : __builtin_ctz(a)) \
  X(u32, __builtin_bswap32(a)) X(u32, (a & 0xff00) | b >> 24 | (c & 0xff) << 16) X(u32, (a >> 8 & 0xff) * (b >> 16)) X(u32, picked(a, b, c)) \
  X(u32, static_cast<f32>(a)) X(u32, static_cast<f64>(a)) X(u32, static_cast<f32>(a >> 16 & 0xff)) \
  X(i32, b == 0 || b == -1 ? 0 : a / b) X(i32, b == 0 || b == -1 ? 0 : a % b) X(i32, a >> (b & 31)) X(i32, i64{a} * b + c) \
  X(i32, most(most(a, b), c)) X(i32, least(most(a, -100), 1000)) X(i32, least<i64>(most<i64>(i64{a} + b, -2147483648LL), 2147483647)) \
  X(i32, static_cast<i8>(a >> 8) * static_cast<i16>(b)) X(i32, (a >> 8) * i64{b >> 8}) X(i32, comparisons(a, b)) X(i32, static_cast<f32>(a)) \
  X(u64, a + b - c) X(u64, a * b + c) X(u64, b == 0 ? 0 : a / b) X(u64, b == 0 ? 0 : a % b) X(u64, a << b % 64 ^ c >> b % 64) X(u64, (a << 3) + b) \
  X(u64, comparisons(a, b)) X(u64, a == 0 ? 64 : __builtin_clzll(a)) X(u64, __builtin_popcountll(a)) X(u64, collatz(a, b % 32)) \
  X(u64, static_cast<f32>(a)) X(u64, static_cast<f64>(a)) \
  X(i64, b == 0 || b == -1 ? 0 : a / b) X(i64, a >> (b & 63)) X(i64, least(a, b)) X(i64, comparisons(a, b)) X(i64, static_cast<f32>(a)) \
  X(u16, static_cast<u16>(u32{a} * b + c)) X(u16, static_cast<u16>(a >> b % 16)) X(u16, most(a, b)) X(u16, comparisons(a, b)) X(u16, static_cast<f16>(a)) \
  X(i16, static_cast<i16>(a - b)) X(i16, static_cast<i16>(a >> (b & 15))) X(i16, least(least(a, b), c)) X(i16, comparisons(a, b)) \
  X(u8, static_cast<u8>(a * b - c)) X(i8, b == 0 || b == -1 ? 0 : a / b) \
  X(u16x2, a * b + c) X(u16x2, a >> (b & 15)) X(u16x2, a > b ? a : b) X(i16x2, a >> (b & 15)) X(i16x2, a < b ? a : b) X(u8x4, a + b - c) \
  X(f32, a + b) X(f32, -a * __builtin_fabsf(b) - c) X(f32, __builtin_fmaf(a, -b, c)) X(f32, __builtin_fmaf(a, 3.25F, c)) X(f32, a / b) X(f32, 1 / a) \
  X(f32, __builtin_sqrtf(a)) X(f32, __builtin_floorf(a)) X(f32, __builtin_ceilf(a)) X(f32, __builtin_truncf(a)) X(f32, __builtin_rintf(a)) \
  X(f32, __builtin_roundf(a)) X(f32, __builtin_copysignf(a, b)) X(f32, __builtin_fminf(a + 0, b + 0)) X(f32, __builtin_fmaxf(a + 0, b + 0)) \
  X(f32, __builtin_ldexpf(a, static_cast<i32>(to_bits(b) % 600) - 300)) X(f32, comparisons(a, b)) X(f32, classes(a)) X(f32, a < b ? -c : a) \
  X(f32, truncated<i32>(a, -2147483649.0, 2147483648.0)) X(f32, truncated<u32>(a, -1, 4294967296.0)) X(f32, truncated<i64>(a, -9e18, 9e18)) \
  X(f32, static_cast<f64>(a)) X(f32, static_cast<f16>(a)) X(f32x2, a * b) X(f32x2, a + (f32x2{-b[1], b[0]})) \
  X(f64, a + b) X(f64, -a * __builtin_fabs(b) - c) X(f64, __builtin_fma(a, b, -c)) X(f64, a * 0.5 + 1234.5) X(f64, a / b) X(f64, __builtin_sqrt(a)) \
  X(f64, __builtin_floor(a)) X(f64, __builtin_rint(a)) X(f64, __builtin_round(a)) X(f64, __builtin_fmax(a + 0, b + 0)) \
  X(f64, __builtin_ldexp(a, static_cast<i32>(to_bits(b) % 4400) - 2200)) X(f64, comparisons(a, b)) X(f64, classes(a)) \
  X(f64, truncated<i32>(a, -2147483649.0, 2147483648.0)) X(f64, truncated<u64>(a, -1, 1.8e19)) X(f64, static_cast<f32>(a)) \
  X(f16, static_cast<f16>(a + b)) X(f16, static_cast<f16>(a * -b)) X(f16, comparisons(a, b)) X(f16, static_cast<f32>(a)) \
  X(f16, __builtin_fmaf(a, b, c)) X(f16, truncated<i16>(a, -32769, 32768)) \
  X(f16x2, (f16x2{static_cast<f16>(a.low + b.high), static_cast<f16>(a.high + b.low)})) \
  X(f16x2, (f16x2{static_cast<f16>(a.low * b.low), static_cast<f16>(a.high * b.high)}))
// clang-format on

namespace expressions {

constexpr int counter_before = __COUNTER__;

/// The expression of this number, counted from 1, on the low bits of the operands.
ANYWHERE u64 evaluate(int number, u64 first, u64 second, u64 third) {
  switch (number) {
#define X(type, ...)                                         \
  case __COUNTER__ - counter_before: {                       \
    [[maybe_unused]] const auto a = from_bits<type>(first);  \
    [[maybe_unused]] const auto b = from_bits<type>(second); \
    [[maybe_unused]] const auto c = from_bits<type>(third);  \
    return to_bits(__VA_ARGS__);                             \
  }
    EXPRESSIONS(X)
#undef X
    default:
      return 0;
  }
}

}  // namespace expressions
