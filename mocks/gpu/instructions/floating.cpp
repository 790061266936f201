// Lane-wise floating-point arithmetic, and conversions.
//
// The hardware's reciprocals, roots, logarithms and sines are right to about a unit in the last
// place. Ours are the C library's, so the last bit may differ.

#include <numbers>

#include "mocks/gpu/instructions/division.hpp"

namespace understudy::mocks::gpu {
namespace {

f32 flushed(f32 value) {
  return std::abs(value) < std::numeric_limits<f32>::min() ? std::copysign(0.0F, value) : value;
}

/// Toward zero. What is out of range saturates, and a NaN gives 0.
template <class Integer>
constexpr auto to_integer = []<class Float>(Float value) {
  using Limits = std::numeric_limits<Integer>;
  const Float end = static_cast<Float>(f64{Limits::max()} + 1);
  const bool fits = (value < end) & (value > static_cast<Float>(Limits::min()));
  const auto inside = static_cast<Integer>(fits ? value : 0);
  return value >= end                                 ? Limits::max()
         : value <= static_cast<Float>(Limits::min()) ? Limits::min()
                                                      : inside;
};

template <class Integer>
u32 normalised(f32 value) {
  const f32 scaled = std::clamp(value, -1.0F, 1.0F) * std::numeric_limits<Integer>::max();
  return static_cast<u16>(to_integer<Integer>(std::nearbyint(scaled)));
}

/// Rounds to an odd last bit where it is not exact, so that rounding again to f16 rounds as once.
f32 fused_for_f16(f32 a, f32 b, f32 c) {
  const f64 exact = f64{a} * b + c;
  const auto rounded = static_cast<f32>(exact);
  const u32 toward_zero = bits_of(rounded) - (std::abs(rounded) > std::abs(exact) ? 1 : 0);
  return std::islessgreater(f64{rounded}, exact) ? std::bit_cast<f32>(toward_zero | 1) : rounded;
}

/// Its argument counts whole turns.
f32 sine(f32 turns, f64 lead = 0) {
  const f64 near_zero = std::remainder(std::remainder(f64{turns}, 1) + lead, 1);
  const f64 folded =
      std::abs(near_zero) > 0.25 ? std::copysign(0.5, near_zero) - near_zero : near_zero;
  return turns == 0 && lead == 0 ? turns
                                 : static_cast<f32>(std::sin(2 * std::numbers::pi * folded));
}

template <class Float>
Float fraction(Float value, Float largest) {
  const Float part = value - std::floor(value);
  return part > largest ? largest : part;
}

template <class Float>
std::pair<Float, int> split(Float value) {
  int exponent = 0;
  const Float mantissa = std::isfinite(value) ? std::frexp(value, &exponent) : value;
  return {mantissa, exponent};
}

/// The product is exact as an f64, so this rounds once, and needs no call.
f32 times_power_of_two(f32 value, i32 exponent) {
  const u64 biased = 1023 + std::clamp(exponent, -300, 300);
  return static_cast<f32>(value * std::bit_cast<f64>(biased << 52));
}

f32 nan_or(f32 result, f32 a, f32 b, f32 c) {
  return std::isnan(a) || std::isnan(b) || std::isnan(c) ? a + b + c : result;
}

}  // namespace

// clang-format off
void add_floating_rows(Table& t) {
  using enum Encoding;
  using Single = Division<f32>;
  using Double = Division<f64>;
  constexpr u32 half = keeps_other_half;
  const auto add = [](auto a, auto b) { return a + b; };
  const auto subtract = [](auto a, auto b) { return a - b; };
  const auto subtract_from = [](auto a, auto b) { return b - a; };
  const auto multiply = [](auto a, auto b) { return a * b; };
  const auto multiply_legacy = [](f32 a, f32 b) { return a == 0 || b == 0 ? 0 : a * b; };
  const auto fuse = [](auto a, auto b, auto c) { return std::fma(a, b, c); };
  const auto fuse_f16 = [](f32 a, f32 b, f32 c) { return fused_for_f16(a, b, c); };
  const auto mad = [](f32 a, f32 b, f32 c) { return flushed(flushed(flushed(a) * flushed(b)) + flushed(c)); };
  const auto mad_f16 = [](f32 a, f32 b, f32 c) { return from_f16(to_f16(a * b)) + c; };
  const auto dot = [](u32 a, u32 b, f32 c) {
    return f64{from_f16(a)} * from_f16(b) + f64{from_f16(a >> 16)} * from_f16(b >> 16) + c; };
  const auto truncate = [](auto a) { return std::trunc(a); };
  const auto round_up = [](auto a) { return std::ceil(a); };
  const auto round_down = [](auto a) { return std::floor(a); };
  const auto round_to_even = [](auto a) { return std::nearbyint(a); };
  const auto mantissa = [](auto a) { return split(a).first; };
  const auto exponent = [](auto a) { return split(a).second; };
  const auto scale = [](f32 a, i32 b) { return times_power_of_two(a, b); };
  const auto reciprocal = [](f32 a) { return flushed(1 / flushed(a)); };
  const auto root = [](f32 a) { return std::sqrt(flushed(a)); };
  const auto reciprocal_root = [](f32 a) { return 1 / std::sqrt(f64{flushed(a)}); };
  const auto power = [](f32 a) { return flushed(std::exp2(a)); };
  const auto logarithm = [](f32 a) { return std::log2(flushed(a)); };
  const auto sin = [](f32 a) { return sine(a); };
  const auto cos = [](f32 a) { return sine(a, 0.25); };
  const auto fix_up = [](f32 a, f32 b, f32 c) { return Single::fixed_up(a, b, c); };

  t.add(vop2, 1, row<f32(f32, f32)>("v_add_f32", add));
  t.add(vop2, 2, row<f32(f32, f32)>("v_sub_f32", subtract));
  t.add(vop2, 3, row<f32(f32, f32)>("v_subrev_f32", subtract_from));
  t.add(vop2, 4, row<f32(f32, f32)>("v_mul_legacy_f32", multiply_legacy), gfx908);
  t.add(vop3, 673, row<f32(f32, f32)>("v_mul_legacy_f32", multiply_legacy), from_gfx90a);
  t.add(vop2, 5, row<f32(f32, f32)>("v_mul_f32", multiply));
  t.add(vop2, 10, row<f32(f32, f32)>("v_min_f32", minimum));
  t.add(vop2, 11, row<f32(f32, f32)>("v_max_f32", maximum));
  t.add(vop3, 464, row<f32(f32, f32, f32)>("v_min3_f32", minimum3));
  t.add(vop3, 467, row<f32(f32, f32, f32)>("v_max3_f32", maximum3));
  t.add(vop3, 470, row<f32(f32, f32, f32)>("v_med3_f32", median));
  t.add(vop3, 680, row<f32(f32, f32, f32)>("v_minimum3_f32", [](f32 a, f32 b, f32 c) { return nan_or(minimum3(a, b, c), a, b, c); }), gfx950);
  t.add(vop3, 681, row<f32(f32, f32, f32)>("v_maximum3_f32", [](f32 a, f32 b, f32 c) { return nan_or(maximum3(a, b, c), a, b, c); }), gfx950);
  t.add(vop2, 22, row<f32(f32, f32, f32)>("v_mac_f32", mad, accumulates), before_gfx942);
  t.add(vop2, 23, row<f32(f32, f32, f32)>("v_madmk_f32", mad, literal_second), before_gfx942);
  t.add(vop2, 24, row<f32(f32, f32, f32)>("v_madak_f32", mad, literal_last), before_gfx942);
  t.add(vop3, 449, row<f32(f32, f32, f32)>("v_mad_f32", mad), before_gfx942);
  t.add(vop2, 23, row<f32(f32, f32, f32)>("v_fmamk_f32", fuse, literal_second), from_gfx942);
  t.add(vop2, 24, row<f32(f32, f32, f32)>("v_fmaak_f32", fuse, literal_last), from_gfx942);
  t.add(vop2, 59, row<f32(f32, f32, f32)>("v_fmac_f32", fuse, accumulates));
  t.add(vop3, 459, row<f32(f32, f32, f32)>("v_fma_f32", fuse));
  t.add(vop1, 27, row<f32(f32)>("v_fract_f32", [](f32 a) { return fraction(a, 0x1.fffffep-1F); }));
  t.add(vop1, 28, row<f32(f32)>("v_trunc_f32", truncate));
  t.add(vop1, 29, row<f32(f32)>("v_ceil_f32", round_up));
  t.add(vop1, 30, row<f32(f32)>("v_rndne_f32", round_to_even));
  t.add(vop1, 31, row<f32(f32)>("v_floor_f32", round_down));
  t.add(vop1, 32, row<f32(f32)>("v_exp_f32", power));
  t.add(vop1, 33, row<f32(f32)>("v_log_f32", logarithm));
  t.add(vop1, 34, row<f32(f32)>("v_rcp_f32", reciprocal));
  t.add(vop1, 35, row<f32(f32)>("v_rcp_iflag_f32", reciprocal));
  t.add(vop1, 36, row<f32(f32)>("v_rsq_f32", reciprocal_root));
  t.add(vop1, 39, row<f32(f32)>("v_sqrt_f32", root));
  t.add(vop1, 41, row<f32(f32)>("v_sin_f32", sin));
  t.add(vop1, 42, row<f32(f32)>("v_cos_f32", cos));
  t.add(vop1, 51, row<i32(f32)>("v_frexp_exp_i32_f32", exponent));
  t.add(vop1, 52, row<f32(f32)>("v_frexp_mant_f32", mantissa));
  t.add(vop3, 648, row<f32(f32, i32)>("v_ldexp_f32", scale));
  t.add(vop3, 478, row<f32(f32, f32, f32)>("v_div_fixup_f32", fix_up));
  t.add(vop3, 480, row<Flagged<f32>(f32, f32, f32)>("v_div_scale_f32", [](f32 a, f32 b, f32 c) { return Single::scaled(a, b, c); }));
  t.add(vop3, 482, row<f32(f32, f32, f32, bool)>("v_div_fmas_f32", [](f32 a, f32 b, f32 c, bool d) { return Single::fused_and_scaled(a, b, c, d); }));

  t.add(vop3, 640, row<f64(f64, f64)>("v_add_f64", add));
  t.add(vop3, 641, row<f64(f64, f64)>("v_mul_f64", multiply));
  t.add(vop3, 642, row<f64(f64, f64)>("v_min_f64", minimum));
  t.add(vop3, 643, row<f64(f64, f64)>("v_max_f64", maximum));
  t.add(vop3, 460, row<f64(f64, f64, f64)>("v_fma_f64", fuse));
  t.add(vop2, 4, row<f64(f64, f64, f64)>("v_fmac_f64", fuse, accumulates), from_gfx90a);
  t.add(vop1, 23, row<f64(f64)>("v_trunc_f64", truncate));
  t.add(vop1, 24, row<f64(f64)>("v_ceil_f64", round_up));
  t.add(vop1, 25, row<f64(f64)>("v_rndne_f64", round_to_even));
  t.add(vop1, 26, row<f64(f64)>("v_floor_f64", round_down));
  t.add(vop1, 50, row<f64(f64)>("v_fract_f64", [](f64 a) { return fraction(a, 0x1.fffffffffffffp-1); }));
  t.add(vop1, 37, row<f64(f64)>("v_rcp_f64", [](f64 a) { return 1 / a; }));
  t.add(vop1, 38, row<f64(f64)>("v_rsq_f64", [](f64 a) { return 1 / std::sqrt(a); }));
  t.add(vop1, 40, row<f64(f64)>("v_sqrt_f64", [](f64 a) { return std::sqrt(a); }));
  t.add(vop1, 48, row<i32(f64)>("v_frexp_exp_i32_f64", exponent));
  t.add(vop1, 49, row<f64(f64)>("v_frexp_mant_f64", mantissa));
  t.add(vop3, 644, row<f64(f64, i32)>("v_ldexp_f64", [](f64 a, i32 b) {
    return b > -1023 && b < 1024 ? a * std::bit_cast<f64>(static_cast<u64>(1023 + b) << 52) : std::ldexp(a, b); }));
  t.add(vop3, 479, row<f64(f64, f64, f64)>("v_div_fixup_f64", [](f64 a, f64 b, f64 c) { return Double::fixed_up(a, b, c); }));
  t.add(vop3, 481, row<Flagged<f64>(f64, f64, f64)>("v_div_scale_f64", [](f64 a, f64 b, f64 c) { return Double::scaled(a, b, c); }));
  t.add(vop3, 483, row<f64(f64, f64, f64, bool)>("v_div_fmas_f64", [](f64 a, f64 b, f64 c, bool d) { return Double::fused_and_scaled(a, b, c, d); }));
  t.add(vop3, 658, row<f64(f64, u32)>("v_trig_preop_f64", [](f64 a, u32 b) { return segment_of_two_over_pi(a, b); }));

  t.add(vop2, 31, row<f16(f16, f16)>("v_add_f16", add));
  t.add(vop2, 32, row<f16(f16, f16)>("v_sub_f16", subtract));
  t.add(vop2, 33, row<f16(f16, f16)>("v_subrev_f16", subtract_from));
  t.add(vop2, 34, row<f16(f16, f16)>("v_mul_f16", multiply));
  t.add(vop2, 35, row<f16(f16, f16, f16)>("v_mac_f16", mad_f16, accumulates | half));
  t.add(vop2, 36, row<f16(f16, f16, f16)>("v_madmk_f16", mad_f16, literal_second | half));
  t.add(vop2, 37, row<f16(f16, f16, f16)>("v_madak_f16", mad_f16, literal_last | half));
  t.add(vop2, 45, row<f16(f16, f16)>("v_max_f16", maximum));
  t.add(vop2, 46, row<f16(f16, f16)>("v_min_f16", minimum));
  t.add(vop2, 51, row<f16(f16, i16)>("v_ldexp_f16", scale));
  t.add(vop3, 490, row<f16(f16, f16, f16)>("v_mad_legacy_f16", mad_f16));
  t.add(vop3, 494, row<f16(f16, f16, f16)>("v_fma_legacy_f16", fuse_f16));
  t.add(vop3, 495, row<f16(f16, f16, f16)>("v_div_fixup_legacy_f16", fix_up));
  t.add(vop3, 500, row<f16(f16, f16, f16)>("v_min3_f16", minimum3, half));
  t.add(vop3, 503, row<f16(f16, f16, f16)>("v_max3_f16", maximum3, half));
  t.add(vop3, 506, row<f16(f16, f16, f16)>("v_med3_f16", median, half));
  t.add(vop3, 515, row<f16(f16, f16, f16)>("v_mad_f16", mad_f16, half));
  t.add(vop3, 518, row<f16(f16, f16, f16)>("v_fma_f16", fuse_f16, half));
  t.add(vop3, 519, row<f16(f16, f16, f16)>("v_div_fixup_f16", fix_up, half));
  t.add(vop1, 61, row<f16(f16)>("v_rcp_f16", reciprocal));
  t.add(vop1, 62, row<f16(f16)>("v_sqrt_f16", root));
  t.add(vop1, 63, row<f16(f16)>("v_rsq_f16", reciprocal_root));
  t.add(vop1, 64, row<f16(f16)>("v_log_f16", logarithm));
  t.add(vop1, 65, row<f16(f16)>("v_exp_f16", power));
  t.add(vop1, 66, row<f16(f16)>("v_frexp_mant_f16", mantissa));
  t.add(vop1, 67, row<i16(f16)>("v_frexp_exp_i16_f16", exponent));
  t.add(vop1, 68, row<f16(f16)>("v_floor_f16", round_down));
  t.add(vop1, 69, row<f16(f16)>("v_ceil_f16", round_up));
  t.add(vop1, 70, row<f16(f16)>("v_trunc_f16", truncate));
  t.add(vop1, 71, row<f16(f16)>("v_rndne_f16", round_to_even));
  t.add(vop1, 72, row<f16(f16)>("v_fract_f16", [](f32 a) { return fraction(a, 0x1.ffcp-1F); }));
  t.add(vop1, 73, row<f16(f16)>("v_sin_f16", sin));
  t.add(vop1, 74, row<f16(f16)>("v_cos_f16", cos));

  t.add(vop3p, 14, row<f16(f16, f16, f16)>("v_pk_fma_f16", fuse_f16, packed));
  t.add(vop2, 60, row<f16(f16, f16, f16)>("v_pk_fmac_f16", fuse_f16, packed | accumulates));
  t.add(vop3p, 15, row<f16(f16, f16)>("v_pk_add_f16", add, packed));
  t.add(vop3p, 16, row<f16(f16, f16)>("v_pk_mul_f16", multiply, packed));
  t.add(vop3p, 17, row<f16(f16, f16)>("v_pk_min_f16", minimum, packed));
  t.add(vop3p, 18, row<f16(f16, f16)>("v_pk_max_f16", maximum, packed));
  t.add(vop3p, 48, row<f32(f32, f32, f32)>("v_pk_fma_f32", fuse, packed), from_gfx90a);
  t.add(vop3p, 49, row<f32(f32, f32)>("v_pk_mul_f32", multiply, packed), from_gfx90a);
  t.add(vop3p, 50, row<f32(f32, f32)>("v_pk_add_f32", add, packed), from_gfx90a);
  t.add(vop3p, 32, row<f32(f32, f32, f32)>("v_fma_mix_f32", fuse, mixed));
  t.add(vop3p, 33, row<f16(f32, f32, f32)>("v_fma_mixlo_f16", fuse, mixed | low_half));
  t.add(vop3p, 34, row<f16(f32, f32, f32)>("v_fma_mixhi_f16", fuse, mixed | high_half));
  t.add(vop3p, 35, row<f32(two_f16, two_f16, f32)>("v_dot2_f32_f16", dot));
  t.add(vop2, 55, row<f32(two_f16, two_f16, f32)>("v_dot2c_f32_f16", dot, accumulates));

  t.add(vop1, 3, row<i32(f64)>("v_cvt_i32_f64", to_integer<i32>));
  t.add(vop1, 4, row<f64(i32)>("v_cvt_f64_i32", identity));
  t.add(vop1, 5, row<f32(i32)>("v_cvt_f32_i32", identity));
  t.add(vop1, 6, row<f32(u32)>("v_cvt_f32_u32", identity));
  t.add(vop1, 7, row<u32(f32)>("v_cvt_u32_f32", to_integer<u32>));
  t.add(vop1, 8, row<i32(f32)>("v_cvt_i32_f32", to_integer<i32>));
  t.add(vop1, 10, row<f16(f32)>("v_cvt_f16_f32", identity));
  t.add(vop1, 11, row<f32(f16)>("v_cvt_f32_f16", identity));
  t.add(vop1, 12, row<i32(f32)>("v_cvt_rpi_i32_f32", [](f32 a) { return to_integer<i32>(std::floor(a + 0.5)); }));
  t.add(vop1, 13, row<i32(f32)>("v_cvt_flr_i32_f32", [](f32 a) { return to_integer<i32>(std::floor(a)); }));
  t.add(vop1, 14, row<f32(u32)>("v_cvt_off_f32_i4", [](u32 a) { return signed_bits_at(a, 0, 4) / 16.0; }));
  t.add(vop1, 15, row<f32(f64)>("v_cvt_f32_f64", identity));
  t.add(vop1, 16, row<f64(f32)>("v_cvt_f64_f32", identity));
  t.add(vop1, 17, row<f32(i32)>("v_cvt_f32_ubyte0", [](i32 a) { return a & 0xff; }));
  t.add(vop1, 18, row<f32(i32)>("v_cvt_f32_ubyte1", [](i32 a) { return a >> 8 & 0xff; }));
  t.add(vop1, 19, row<f32(i32)>("v_cvt_f32_ubyte2", [](i32 a) { return a >> 16 & 0xff; }));
  t.add(vop1, 20, row<f32(i32)>("v_cvt_f32_ubyte3", [](i32 a) { return a >> 24 & 0xff; }));
  t.add(vop1, 21, row<u32(f64)>("v_cvt_u32_f64", to_integer<u32>));
  t.add(vop1, 22, row<f64(u32)>("v_cvt_f64_u32", identity));
  t.add(vop1, 57, row<f16(u16)>("v_cvt_f16_u16", identity));
  t.add(vop1, 58, row<f16(i16)>("v_cvt_f16_i16", identity));
  t.add(vop1, 59, row<u16(f16)>("v_cvt_u16_f16", to_integer<u16>));
  t.add(vop1, 60, row<i16(f16)>("v_cvt_i16_f16", to_integer<i16>));
  t.add(vop1, 91, row<f32(bf16)>("v_cvt_f32_bf16", [](u32 a) { return from_bf16(a); }), gfx950);
  t.add(vop3, 672, row<u32(two_f16, two_f16)>("v_pack_b32_f16", [](u32 a, u32 b) { return (a & 0xffff) | b << 16; }));
  t.add(vop3, 662, row<u32(f32, f32)>("v_cvt_pkrtz_f16_f32", [](f32 a, f32 b) { return to_f16_toward_zero(a) | to_f16_toward_zero(b) << 16; }));
  t.add(vop3, 615, row<u32(f32, f32)>("v_cvt_pk_f16_f32", [](f32 a, f32 b) { return to_f16(a) | to_f16(b) << 16; }), gfx950);
  t.add(vop3, 616, row<u32(f32, f32)>("v_cvt_pk_bf16_f32", [](f32 a, f32 b) { return to_bf16(a) | to_bf16(b) << 16; }), gfx950);
  t.add(vop3, 660, row<u32(f32, f32)>("v_cvt_pknorm_i16_f32", [](f32 a, f32 b) { return normalised<i16>(a) | normalised<i16>(b) << 16; }));
  t.add(vop3, 661, row<u32(f32, f32)>("v_cvt_pknorm_u16_f32", [](f32 a, f32 b) { return normalised<u16>(a) | normalised<u16>(b) << 16; }));
  t.add(vop3, 477, row<u32(f32, u32, u32)>("v_cvt_pk_u8_f32", [](f32 a, u32 b, u32 c) {
    return (c & ~(0xffU << b % 4 * 8)) | u32{to_integer<u8>(std::nearbyint(a))} << b % 4 * 8; }));
}
// clang-format on

}  // namespace understudy::mocks::gpu
