#pragma once

// A vector register, and the masks that say which of its lanes count.

#include <immintrin.h>

#include <array>
#include <bit>
#include <cstdint>
#include <utility>

/// For the loops over lanes. Everything else must run on any x86-64, so it is no compiler flag.
#define GPU_VECTORISED [[gnu::target("avx2,fma,f16c,bmi,bmi2,lzcnt,popcnt"), gnu::flatten]]

namespace understudy::mocks::gpu {

// The names of AMD's manual, which make an instruction's meaning fit a line.
using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i8 = std::int8_t;
using i16 = std::int16_t;
using i32 = std::int32_t;
using i64 = std::int64_t;
using f32 = float;
using f64 = double;

inline constexpr int lane_count = 64;
using LaneMask = u64;
inline constexpr LaneMask all_lanes = ~LaneMask{0};

struct alignas(32) Lanes : std::array<u32, lane_count> {};

constexpr u32 bits_at(u64 word, int first, int count) {
  return static_cast<u32>(word >> first & ((u64{1} << count) - 1));
}
constexpr i32 signed_bits_at(u32 word, int first, int count) {
  return static_cast<i32>(word << (32 - first - count)) >> (32 - count);
}
constexpr bool has_bit(u64 word, int bit) { return (word >> bit & 1) != 0; }

inline void for_each_lane(LaneMask mask, auto visit) {
  for (; mask != 0; mask &= mask - 1) visit(std::countr_zero(mask));
}

/// The lanes whose top bit is set.
GPU_VECTORISED inline LaneMask mask_of(const Lanes& flags) {
  LaneMask mask = 0;
  for (int lane = 0; lane < lane_count; lane += 8) {
    const __m256 eight = _mm256_load_ps(reinterpret_cast<const float*>(&flags[lane]));
    mask |= static_cast<LaneMask>(_mm256_movemask_ps(eight)) << lane;
  }
  return mask;
}

/// Copies the lanes of the mask, and leaves the others.
GPU_VECTORISED inline void assign_lanes(Lanes& to, const Lanes& from, LaneMask mask) {
  const __m256i to_top_bit = _mm256_setr_epi32(31, 30, 29, 28, 27, 26, 25, 24);
  for (int lane = 0; lane < lane_count; lane += 8) {
    auto* place = reinterpret_cast<float*>(&to[lane]);
    const __m256i chosen =
        _mm256_sllv_epi32(_mm256_set1_epi32(static_cast<int>(mask >> lane)), to_top_bit);
    _mm256_store_ps(place,
                    _mm256_blendv_ps(_mm256_load_ps(place),
                                     _mm256_load_ps(reinterpret_cast<const float*>(&from[lane])),
                                     _mm256_castsi256_ps(chosen)));
  }
}

inline bool has_vector_unit() {
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
         __builtin_cpu_supports("bmi2");
}

}  // namespace understudy::mocks::gpu
