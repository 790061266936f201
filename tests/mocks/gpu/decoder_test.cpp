// What decoder_oracle.py cannot reach: its LLVM lacks gfx950. The words and their readings are LLVM
// 22's.

#include "mocks/gpu/decoder.hpp"

#include <gtest/gtest.h>

namespace understudy::mocks::gpu {
namespace {

Instruction on_gfx950(u64 words) { return decode(gfx950, std::as_bytes(std::span(&words, 1)), 0); }

// v_bitop3_b16 v1, v2, v3, v4 bitop3:0xca op_sel:[1,0,0,1]
TEST(Gfx950, ATruthTableOfHalvesSelectsThem) {
  const Instruction instruction = on_gfx950(0x5c120702'd2334901);
  ASSERT_NE(instruction.row, nullptr);
  EXPECT_EQ(instruction.sources[0].part, Part::word1);
  EXPECT_EQ(instruction.sources[1].part, Part::whole);
  EXPECT_EQ(instruction.target_part, Part::word1);
  EXPECT_EQ(instruction.sources[3].constant, 0xcaU);
  EXPECT_FALSE(instruction.sources[0].is_absolute || instruction.sources[1].negates);
}

// v_cvt_f32_bf16_e32 v2, 2.0
TEST(Gfx950, AConstantIsABf16WhereOneIsRead) {
  EXPECT_EQ(on_gfx950(0x7e04b6f4).sources[0].constant, 0x4000U);
}

// v_cmp_class_f16_e32 vcc, 1.0, v175
TEST(Gfx950, TheClassOfAConstantIsThatOfAnF16) {
  EXPECT_EQ(on_gfx950(0x7c295ef2).sources[0].constant, 0x3c00U);
}

// v_pk_fmac_f16_e64 v64, v0, -v0
TEST(Gfx950, TheLongFormOfAPackedInstructionIsNotGuessedAt) {
  EXPECT_EQ(on_gfx950(0x40020100'd13c0040).row, nullptr);
}

}  // namespace
}  // namespace understudy::mocks::gpu
