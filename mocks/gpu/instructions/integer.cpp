// Lane-wise arithmetic on integers and bits.

#include "mocks/gpu/instructions/lanewise.hpp"
#include "mocks/gpu/instructions/numbers.hpp"

namespace understudy::mocks::gpu {
namespace {

i64 low_24(i32 value) { return signed_bits_at(value, 0, 24); }
i64 low_24(u32 value) { return value & 0xffffff; }

/// The sum of the products of their fields of this width, and `c`.
template <u32 Width>
constexpr auto dot = []<class T>(T a, T b, T c) {
  using Sum = std::conditional_t<Width == 16, i64, T>;
  Sum sum = 0;
#pragma GCC unroll 8
  for (u32 first = 0; first < 32; first += Width)
    sum += Sum{bit_field(a, first, Width)} * bit_field(b, first, Width);
  return i64{sum} + c;
};

template <int Width>
u32 sum_of_differences(u32 a, u32 b, bool skips_zeros = false) {
  u32 sum = 0;
  for (int first = 0; first < 32; first += Width) {
    const u32 x = bits_at(a, first, Width);
    const u32 y = bits_at(b, first, Width);
    sum += skips_zeros && y == 0 ? 0 : maximum(x, y) - minimum(x, y);
  }
  return sum;
}

/// Each byte of `selectors` picks one of the eight, the sign of one, or a constant.
u32 permuted_bytes(u32 high, u32 low, u32 selectors) {
  u32 result = 0;
#pragma GCC unroll 4
  for (u32 first = 0; first < 32; first += 8) {
    const u32 selector = selectors >> first & 0xff;
    const u32 byte = ((selector & 4) != 0 ? high : low) >> (selector & 3) * 8;
    const u32 sign = ((selector & 2) != 0 ? high : low) >> ((selector & 1) * 16 + 15) & 1;
    result |= ((selector < 8     ? byte
                : selector < 12  ? -sign
                : selector == 12 ? 0
                                 : 0xff) &
               0xff)
              << first;
  }
  return result;
}

u32 by_truth_table(u32 a, u32 b, u32 c, u32 table) {
  u32 result = 0;
#pragma GCC unroll 8
  for (u32 entry = 0; entry < 8; ++entry)
    result |= -(table >> entry & 1) & ((entry & 4) != 0 ? a : ~a) & ((entry & 2) != 0 ? b : ~b) &
              ((entry & 1) != 0 ? c : ~c);
  return result;
}

Flagged<u32> added(u32 a, u32 b, bool carry) {
  const u32 sum = a + b + (carry ? 1 : 0);
  return {sum, has_bit((a & b) | ((a | b) & ~sum), 31)};
}

Flagged<u32> subtracted(u32 a, u32 b, bool borrow) {
  const auto [difference, carry] = added(a, ~b, !borrow);
  return {difference, !carry};
}

/// The bits of `mask` for the lanes from `first` on that lie below `lane`.
u32 ones_below(u32 mask, u32 lane, u32 first) {
  const u32 below = std::clamp(lane, first, first + 32) - first;
  return std::popcount(mask & static_cast<u32>((u64{1} << below) - 1));
}

}  // namespace

// clang-format off
void add_integer_rows(Table& t) {
  using enum Encoding;
  constexpr u32 half = keeps_other_half;
  const auto add = [](i64 a, i64 b) { return a + b; };
  const auto subtract = [](i64 a, i64 b) { return a - b; };
  const auto subtract_from = [](i64 a, i64 b) { return b - a; };
  const auto multiply = [](u32 a, u32 b) { return a * b; };
  const auto multiply_add = [](i64 a, i64 b, i64 c) { return a * b + c; };
  const auto multiply_24 = [](auto a, auto b) { return low_24(a) * low_24(b); };
  const auto multiply_24_high = [](auto a, auto b) { return low_24(a) * low_24(b) >> 32; };
  const auto multiply_add_24 = [](auto a, auto b, auto c) { return low_24(a) * low_24(b) + c; };
  const auto shift_left = []<class T>(u32 a, T b) { return b << a % width_of<T>; };
  const auto shift_right = []<class T>(u32 a, T b) { return b >> a % width_of<T>; };
  const auto field = [](auto a, u32 b, u32 c) { return bit_field(a, b, c % 32); };
  const auto truth = [](u32 a, u32 b, u32 c, u32 table) { return by_truth_table(a, b, c, table); };

  t.add(vop1, 1, row<u32(u32)>("v_mov_b32", identity));
  t.add(vop1, 56, row<u64(u64)>("v_mov_b64", identity), from_gfx942);
  t.add(vop1, 82, row<u32(u32)>("v_accvgpr_mov_b32", identity, reads_accumulator | writes_accumulator), from_gfx90a);
  t.add(vop3p, 88, row<u32(u32)>("v_accvgpr_read_b32", identity, reads_accumulator));
  t.add(vop3p, 89, row<u32(u32)>("v_accvgpr_write_b32", identity, writes_accumulator));
  t.add(vop2, 0, row<u32(u32, u32, bool)>("v_cndmask_b32", [](u32 a, u32 b, bool c) { return c ? b : a; }));

  t.add(vop2, 52, row<Exact<u32>(u32, u32)>("v_add_u32", add));
  t.add(vop2, 53, row<Exact<u32>(u32, u32)>("v_sub_u32", subtract));
  t.add(vop2, 54, row<Exact<u32>(u32, u32)>("v_subrev_u32", subtract_from));
  t.add(vop3, 668, row<Exact<i32>(i32, i32)>("v_add_i32", add));
  t.add(vop3, 669, row<Exact<i32>(i32, i32)>("v_sub_i32", subtract));
  t.add(vop2, 25, row<Flagged<u32>(u32, u32)>("v_add_co_u32", [](u32 a, u32 b) { return Flagged<u32>{a + b, a + b < a}; }));
  t.add(vop2, 26, row<Flagged<u32>(u32, u32)>("v_sub_co_u32", [](u32 a, u32 b) { return Flagged<u32>{a - b, a < b}; }));
  t.add(vop2, 27, row<Flagged<u32>(u32, u32)>("v_subrev_co_u32", [](u32 a, u32 b) { return Flagged<u32>{b - a, b < a}; }));
  t.add(vop2, 28, row<Flagged<u32>(u32, u32, bool)>("v_addc_co_u32", [](u32 a, u32 b, bool c) { return added(a, b, c); }));
  t.add(vop2, 29, row<Flagged<u32>(u32, u32, bool)>("v_subb_co_u32", [](u32 a, u32 b, bool c) { return subtracted(a, b, c); }));
  t.add(vop2, 30, row<Flagged<u32>(u32, u32, bool)>("v_subbrev_co_u32", [](u32 a, u32 b, bool c) { return subtracted(b, a, c); }));
  t.add(vop3, 511, row<u32(u32, u32, u32)>("v_add3_u32", [](u32 a, u32 b, u32 c) { return a + b + c; }));
  t.add(vop3, 499, row<u32(u32, u32, u32)>("v_xad_u32", [](u32 a, u32 b, u32 c) { return (a ^ b) + c; }));
  t.add(vop3, 509, row<u32(u32, u32, u32)>("v_lshl_add_u32", [](u32 a, u32 b, u32 c) { return (a << b % 32) + c; }));
  t.add(vop3, 510, row<u32(u32, u32, u32)>("v_add_lshl_u32", [](u32 a, u32 b, u32 c) { return (a + b) << c % 32; }));
  t.add(vop3, 520, row<u64(u64, u32, u64)>("v_lshl_add_u64", [](u64 a, u64 b, u64 c) { return (a << b % 8) + c; }), from_gfx942);

  t.add(vop2, 6, row<Exact<i32>(i32, i32)>("v_mul_i32_i24", multiply_24));
  t.add(vop2, 7, row<i32(i32, i32)>("v_mul_hi_i32_i24", multiply_24_high));
  t.add(vop2, 8, row<Exact<u32>(u32, u32)>("v_mul_u32_u24", multiply_24));
  t.add(vop2, 9, row<u32(u32, u32)>("v_mul_hi_u32_u24", multiply_24_high));
  t.add(vop3, 450, row<Exact<i32>(i32, i32, i32)>("v_mad_i32_i24", multiply_add_24));
  t.add(vop3, 451, row<Exact<u32>(u32, u32, u32)>("v_mad_u32_u24", multiply_add_24));
  t.add(vop3, 645, row<u32(u32, u32)>("v_mul_lo_u32", multiply));
  t.add(vop3, 646, row<u32(u32, u32)>("v_mul_hi_u32", [](u64 a, u64 b) { return a * b >> 32; }));
  t.add(vop3, 647, row<i32(i32, i32)>("v_mul_hi_i32", [](i64 a, i64 b) { return a * b >> 32; }));
  t.add(vop3, 488, row<Flagged<u64>(u32, u32, u64)>("v_mad_u64_u32", [](u64 a, u64 b, u64 c) { return Flagged<u64>{a * b + c, a * b + c < c}; }));
  t.add(vop3, 489, row<Flagged<u64>(i32, i32, u64)>("v_mad_i64_i32", [](i64 a, i64 b, u64 c) {
    const u64 product = a * b;
    return Flagged<u64>{product + c, has_bit(product ^ c, 63) != (product + c < c)}; }));
  t.add(vop3, 497, row<Exact<u32>(u16, u16, u32)>("v_mad_u32_u16", multiply_add));
  t.add(vop3, 498, row<Exact<i32>(i16, i16, i32)>("v_mad_i32_i16", multiply_add));

  t.add(vop2, 12, row<i32(i32, i32)>("v_min_i32", minimum));
  t.add(vop2, 13, row<i32(i32, i32)>("v_max_i32", maximum));
  t.add(vop2, 14, row<u32(u32, u32)>("v_min_u32", minimum));
  t.add(vop2, 15, row<u32(u32, u32)>("v_max_u32", maximum));
  t.add(vop3, 465, row<i32(i32, i32, i32)>("v_min3_i32", minimum3));
  t.add(vop3, 466, row<u32(u32, u32, u32)>("v_min3_u32", minimum3));
  t.add(vop3, 468, row<i32(i32, i32, i32)>("v_max3_i32", maximum3));
  t.add(vop3, 469, row<u32(u32, u32, u32)>("v_max3_u32", maximum3));
  t.add(vop3, 471, row<i32(i32, i32, i32)>("v_med3_i32", median));
  t.add(vop3, 472, row<u32(u32, u32, u32)>("v_med3_u32", median));

  t.add(vop2, 16, row<u32(u32, u32)>("v_lshrrev_b32", shift_right));
  t.add(vop2, 17, row<i32(u32, i32)>("v_ashrrev_i32", shift_right));
  t.add(vop2, 18, row<u32(u32, u32)>("v_lshlrev_b32", shift_left));
  t.add(vop3, 655, row<u64(u32, u64)>("v_lshlrev_b64", [](u64 a, u64 b) { return b << a % 64; }));
  t.add(vop3, 656, row<u64(u32, u64)>("v_lshrrev_b64", [](u64 a, u64 b) { return b >> a % 64; }));
  t.add(vop3, 657, row<i64(u32, i64)>("v_ashrrev_i64", shift_right));
  t.add(vop2, 19, row<u32(u32, u32)>("v_and_b32", [](u32 a, u32 b) { return a & b; }));
  t.add(vop2, 20, row<u32(u32, u32)>("v_or_b32", [](u32 a, u32 b) { return a | b; }));
  t.add(vop2, 21, row<u32(u32, u32)>("v_xor_b32", [](u32 a, u32 b) { return a ^ b; }));
  t.add(vop2, 61, row<u32(u32, u32)>("v_xnor_b32", [](u32 a, u32 b) { return ~(a ^ b); }));
  t.add(vop1, 43, row<u32(u32)>("v_not_b32", [](u32 a) { return ~a; }));
  t.add(vop3, 512, row<u32(u32, u32, u32)>("v_lshl_or_b32", [](u32 a, u32 b, u32 c) { return a << b % 32 | c; }));
  t.add(vop3, 513, row<u32(u32, u32, u32)>("v_and_or_b32", [](u32 a, u32 b, u32 c) { return (a & b) | c; }));
  t.add(vop3, 514, row<u32(u32, u32, u32)>("v_or3_b32", [](u32 a, u32 b, u32 c) { return a | b | c; }));
  t.add(vop3, 563, row<u16(u16, u16, u16, u32)>("v_bitop3_b16", truth, truth_table | half), gfx950);
  t.add(vop3, 564, row<u32(u32, u32, u32, u32)>("v_bitop3_b32", truth, truth_table), gfx950);

  t.add(vop1, 44, row<u32(u32)>("v_bfrev_b32", reversed_bits));
  t.add(vop1, 45, row<i32(u32)>("v_ffbh_u32", highest_one));
  t.add(vop1, 46, row<i32(u32)>("v_ffbl_b32", lowest_one));
  t.add(vop1, 47, row<i32(i32)>("v_ffbh_i32", highest_unlike_sign));
  t.add(vop3, 456, row<u32(u32, u32, u32)>("v_bfe_u32", field));
  t.add(vop3, 457, row<i32(i32, u32, u32)>("v_bfe_i32", field));
  t.add(vop3, 458, row<u32(u32, u32, u32)>("v_bfi_b32", [](u32 a, u32 b, u32 c) { return (a & b) | (~a & c); }));
  t.add(vop3, 659, row<u32(u32, u32)>("v_bfm_b32", [](u32 a, u32 b) { return ((1U << a % 32) - 1) << b % 32; }));
  t.add(vop3, 462, row<u32(u32, u32, u32)>("v_alignbit_b32", [](u32 a, u32 b, u32 c) { return a << 1 << ~c % 32 | b >> c % 32; }));
  t.add(vop3, 463, row<u32(u32, u32, u32)>("v_alignbyte_b32", [](u32 a, u32 b, u32 c) { return a << 1 << ~(c * 8) % 32 | b >> c * 8 % 32; }));
  t.add(vop3, 493, row<u32(u32, u32, u32)>("v_perm_b32", [](u32 a, u32 b, u32 c) { return permuted_bytes(a, b, c); }));
  t.add(vop3, 651, row<u32(u32, u32)>("v_bcnt_u32_b32", [](u32 a, u32 b) { return std::popcount(a) + b; }));
  t.add(vop3, 652, row<u32(u32, u32, lane_number)>("v_mbcnt_lo_u32_b32", [](u32 a, u32 b, u32 lane) { return ones_below(a, lane, 0) + b; }));
  t.add(vop3, 653, row<u32(u32, u32, lane_number)>("v_mbcnt_hi_u32_b32", [](u32 a, u32 b, u32 lane) { return ones_below(a, lane, 32) + b; }));

  t.add(vop3, 461, row<u32(u32, u32, u32)>("v_lerp_u8", [](u32 a, u32 b, u32 c) {
    return (a & b) + (((a ^ b) & 0xfefefefe) >> 1) + ((a ^ b) & c & 0x01010101); }));
  t.add(vop3, 473, row<u32(u32, u32, u32)>("v_sad_u8", [](u32 a, u32 b, u32 c) { return sum_of_differences<8>(a, b) + c; }));
  t.add(vop3, 474, row<u32(u32, u32, u32)>("v_sad_hi_u8", [](u32 a, u32 b, u32 c) { return (sum_of_differences<8>(a, b) << 16) + c; }));
  t.add(vop3, 475, row<u32(u32, u32, u32)>("v_sad_u16", [](u32 a, u32 b, u32 c) { return sum_of_differences<16>(a, b) + c; }));
  t.add(vop3, 476, row<u32(u32, u32, u32)>("v_sad_u32", [](u32 a, u32 b, u32 c) { return sum_of_differences<32>(a, b) + c; }));
  t.add(vop3, 484, row<u32(u32, u32, u32)>("v_msad_u8", [](u32 a, u32 b, u32 c) { return sum_of_differences<8>(a, b, true) + c; }));
  t.add(vop3, 663, row<u32(u32, u32)>("v_cvt_pk_u16_u32", [](u32 a, u32 b) { return minimum(a, 0xffffU) | minimum(b, 0xffffU) << 16; }));
  t.add(vop3, 664, row<u32(i32, i32)>("v_cvt_pk_i16_i32", [](i32 a, i32 b) { return (saturated<i16>(a) & 0xffff) | saturated<i16>(b) << 16; }));
  t.add(vop1, 79, row<u32(i32)>("v_sat_pk_u8_i16", [](i32 a) { return saturated<u8>(a << 16 >> 16) | saturated<u8>(a >> 16) << 8; }));

  t.add(vop2, 56, row<Exact<i32>(i32, i32, i32)>("v_dot2c_i32_i16", dot<16>, accumulates));
  t.add(vop2, 57, row<Exact<i32>(i32, i32, i32)>("v_dot4c_i32_i8", dot<8>, accumulates));
  t.add(vop2, 58, row<Exact<i32>(i32, i32, i32)>("v_dot8c_i32_i4", dot<4>, accumulates));
  t.add(vop3p, 38, row<Exact<i32>(i32, i32, i32)>("v_dot2_i32_i16", dot<16>));
  t.add(vop3p, 39, row<Exact<u32>(u32, u32, u32)>("v_dot2_u32_u16", dot<16>));
  t.add(vop3p, 40, row<Exact<i32>(i32, i32, i32)>("v_dot4_i32_i8", dot<8>));
  t.add(vop3p, 41, row<Exact<u32>(u32, u32, u32)>("v_dot4_u32_u8", dot<8>));
  t.add(vop3p, 42, row<Exact<i32>(i32, i32, i32)>("v_dot8_i32_i4", dot<4>));
  t.add(vop3p, 43, row<Exact<u32>(u32, u32, u32)>("v_dot8_u32_u4", dot<4>));

  t.add(vop2, 38, row<Exact<u16>(u16, u16)>("v_add_u16", add));
  t.add(vop2, 39, row<Exact<u16>(u16, u16)>("v_sub_u16", subtract));
  t.add(vop2, 40, row<Exact<u16>(u16, u16)>("v_subrev_u16", subtract_from));
  t.add(vop2, 41, row<u16(u16, u16)>("v_mul_lo_u16", multiply));
  t.add(vop2, 42, row<u16(u16, u16)>("v_lshlrev_b16", shift_left));
  t.add(vop2, 43, row<u16(u16, u16)>("v_lshrrev_b16", shift_right));
  t.add(vop2, 44, row<i16(u16, i16)>("v_ashrrev_i16", shift_right));
  t.add(vop2, 47, row<u16(u16, u16)>("v_max_u16", maximum));
  t.add(vop2, 48, row<i16(i16, i16)>("v_max_i16", maximum));
  t.add(vop2, 49, row<u16(u16, u16)>("v_min_u16", minimum));
  t.add(vop2, 50, row<i16(i16, i16)>("v_min_i16", minimum));
  t.add(vop3, 491, row<Exact<u16>(u16, u16, u16)>("v_mad_legacy_u16", multiply_add));
  t.add(vop3, 492, row<Exact<i16>(i16, i16, i16)>("v_mad_legacy_i16", multiply_add));
  t.add(vop3, 501, row<i16(i16, i16, i16)>("v_min3_i16", minimum3, half));
  t.add(vop3, 502, row<u16(u16, u16, u16)>("v_min3_u16", minimum3, half));
  t.add(vop3, 504, row<i16(i16, i16, i16)>("v_max3_i16", maximum3, half));
  t.add(vop3, 505, row<u16(u16, u16, u16)>("v_max3_u16", maximum3, half));
  t.add(vop3, 507, row<i16(i16, i16, i16)>("v_med3_i16", median, half));
  t.add(vop3, 508, row<u16(u16, u16, u16)>("v_med3_u16", median, half));
  t.add(vop3, 516, row<Exact<u16>(u16, u16, u16)>("v_mad_u16", multiply_add, half));
  t.add(vop3, 517, row<Exact<i16>(i16, i16, i16)>("v_mad_i16", multiply_add, half));
  t.add(vop3, 670, row<Exact<i16>(i16, i16)>("v_add_i16", add, half));
  t.add(vop3, 671, row<Exact<i16>(i16, i16)>("v_sub_i16", subtract, half));

  t.add(vop3p, 0, row<Exact<i16>(i16, i16, i16)>("v_pk_mad_i16", multiply_add, packed));
  t.add(vop3p, 1, row<u16(u16, u16)>("v_pk_mul_lo_u16", multiply, packed));
  t.add(vop3p, 2, row<Exact<i16>(i16, i16)>("v_pk_add_i16", add, packed));
  t.add(vop3p, 3, row<Exact<i16>(i16, i16)>("v_pk_sub_i16", subtract, packed));
  t.add(vop3p, 4, row<u16(u16, u16)>("v_pk_lshlrev_b16", shift_left, packed));
  t.add(vop3p, 5, row<u16(u16, u16)>("v_pk_lshrrev_b16", shift_right, packed));
  t.add(vop3p, 6, row<i16(u16, i16)>("v_pk_ashrrev_i16", shift_right, packed));
  t.add(vop3p, 7, row<i16(i16, i16)>("v_pk_max_i16", maximum, packed));
  t.add(vop3p, 8, row<i16(i16, i16)>("v_pk_min_i16", minimum, packed));
  t.add(vop3p, 9, row<Exact<u16>(u16, u16, u16)>("v_pk_mad_u16", multiply_add, packed));
  t.add(vop3p, 10, row<Exact<u16>(u16, u16)>("v_pk_add_u16", add, packed));
  t.add(vop3p, 11, row<Exact<u16>(u16, u16)>("v_pk_sub_u16", subtract, packed));
  t.add(vop3p, 12, row<u16(u16, u16)>("v_pk_max_u16", maximum, packed));
  t.add(vop3p, 13, row<u16(u16, u16)>("v_pk_min_u16", minimum, packed));
}
// clang-format on

}  // namespace understudy::mocks::gpu
