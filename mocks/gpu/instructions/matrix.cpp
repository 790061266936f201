// The matrix instructions (MFMA). Which lane holds which element is in chapter 7 of AMD's manual.

#include <fmt/format.h>

#include "mocks/gpu/instructions/lanewise.hpp"
#include "mocks/gpu/instructions/numbers.hpp"

namespace understudy::mocks::gpu {
namespace {

using Element = MatrixShape::Element;

template <class Sum>
Sum element_at(const Lanes* registers, Element element, int item, int lane) {
  if constexpr (std::is_same_v<Sum, f64>) return load_lane<f64>(registers, lane);
  if constexpr (std::is_same_v<Sum, u32>)
    return signed_bits_at(registers[item / 4][lane], item % 4 * 8, 8);
  if (element == Element::f32) return load_lane<f32>(registers + item, lane);
  const u32 bits = bits_at(registers[item / 2][lane], item % 2 * 16, 16);
  return element == Element::f16 ? from_f16(bits) : from_bf16(bits);
}

int broadcast_lane(u32 pattern, int lane) {
  if (pattern >= 4) return lane % 16 + 16 * static_cast<int>(pattern - 4);
  return pattern == 0   ? lane
         : pattern == 3 ? (lane + 16) % lane_count
                        : lane % 32 + 32 * static_cast<int>(pattern - 1);
}

/// The matrices are `Size` wide. All lanes take part, whatever the execution mask says.
template <class Sum, int Size>
GPU_VECTORISED void multiply_matrices(Wave& wave, const Instruction& instruction) {
  constexpr int words = sizeof(Sum) / 4;
  constexpr int rows_of_a_lane = words == 2 ? 1 : 4;
  constexpr int blocks_of_a_register = std::max(1, lane_count * rows_of_a_lane / (Size * Size));
  constexpr int lane_groups = lane_count / blocks_of_a_register / Size;
  constexpr int items_of_a_block = Size / lane_groups;
  const MatrixShape shape = instruction.row->shape;
  const int items = shape.k * Size * shape.blocks / lane_count;
  const int broadcast_blocks = (1 << bits_at(instruction.immediate, 0, 3)) - 1;
  const int broadcast_block = static_cast<int>(bits_at(instruction.immediate, 3, 4));

  std::array<std::array<Sum, lane_count>, 8> a;
  std::array<std::array<Sum, lane_count>, 8> b;
  for (int item = 0; item < items; ++item) {
    for (int lane = 0; lane < lane_count; ++lane) {
      a[item][lane] =
          element_at<Sum>(wave.vector_at(instruction.sources[0].place), shape.element, item, lane);
      b[item][lane] =
          element_at<Sum>(wave.vector_at(instruction.sources[1].place), shape.element, item,
                          broadcast_lane(bits_at(instruction.immediate, 7, 3), lane));
    }
  }
  std::array<Lanes, 32> sums;
  const int registers = Size * Size * shape.blocks * words / lane_count;
  for (int index = 0; index < registers; ++index)
    sums[index] = lanes_of(wave, instruction.sources[2],
                           instruction.sources[2].is_vector() ? index : index % words);

  for (int block = 0; block < shape.blocks; ++block) {
    const int block_of_a =
        ((block & ~broadcast_blocks) + (broadcast_block & broadcast_blocks)) % shape.blocks;
    for (int i = 0; i < Size; ++i) {
      const int item = i % rows_of_a_lane + rows_of_a_lane * (i / (rows_of_a_lane * lane_groups)) +
                       items_of_a_block * (block / blocks_of_a_register);
      const int first_lane = words == 2 && Size == 4
                                 ? 16 * i + 4 * block
                                 : Size * (i / rows_of_a_lane % lane_groups +
                                           lane_groups * (block % blocks_of_a_register));
      std::array<Sum, Size> row;
      for (int j = 0; j < Size; ++j) row[j] = load_lane<Sum>(&sums[item * words], first_lane + j);
      for (int group = 0; group < shape.k / items; ++group) {
        for (int k = 0; k < items; ++k) {
          const Sum factor = a[k][i + Size * (block_of_a + shape.blocks * group)];
          const Sum* others = &b[k][Size * (block + shape.blocks * group)];
          for (int j = 0; j < Size; ++j) {
            if constexpr (std::is_integral_v<Sum>)
              row[j] += factor * others[j];
            else
              row[j] = std::fma(factor, others[j], row[j]);
          }
        }
      }
      for (int j = 0; j < Size; ++j) store_lane(&sums[item * words], first_lane + j, row[j]);
    }
  }
  std::copy_n(sums.begin(), registers, wave.vector_at(instruction.target));
}

template <class Sum>
Run multiplication_of(int size) {
  if constexpr (sizeof(Sum) == 4) {
    if (size == 32) return multiply_matrices<Sum, 32>;
  }
  return size == 16 ? multiply_matrices<Sum, 16> : multiply_matrices<Sum, 4>;
}

struct MatrixRow {
  u32 opcode;
  MatrixShape shape;
  u8 architectures = any_architecture;
};

// clang-format off
constexpr MatrixRow matrix_rows[] = {
    {64, {32, 1, 2, Element::f32}}, {65, {16, 1, 4, Element::f32}}, {66, {4, 1, 16, Element::f32}},
    {68, {32, 2, 1, Element::f32}}, {69, {16, 4, 1, Element::f32}},
    {72, {32, 4, 2, Element::f16}}, {73, {16, 4, 4, Element::f16}}, {74, {4, 4, 16, Element::f16}},
    {76, {32, 8, 1, Element::f16}}, {77, {16, 16, 1, Element::f16}},
    {80, {32, 4, 2, Element::i8}}, {81, {16, 4, 4, Element::i8}}, {82, {4, 4, 16, Element::i8}},
    {84, {32, 8, 1, Element::i8}, before_gfx942}, {85, {16, 16, 1, Element::i8}, before_gfx942},
    {86, {32, 16, 1, Element::i8}, from_gfx942}, {87, {16, 32, 1, Element::i8}, from_gfx942},
    {93, {32, 4, 2, Element::bf16}, from_gfx942}, {94, {16, 4, 4, Element::bf16}, from_gfx942},
    {95, {4, 4, 16, Element::bf16}, from_gfx942}, {96, {32, 8, 1, Element::bf16}, from_gfx942},
    {97, {16, 16, 1, Element::bf16}, from_gfx942},
    {99, {32, 4, 2, Element::bf16}, gfx90a}, {100, {16, 4, 4, Element::bf16}, gfx90a},
    {101, {4, 4, 16, Element::bf16}, gfx90a}, {102, {32, 8, 1, Element::bf16}, gfx90a},
    {103, {16, 16, 1, Element::bf16}, gfx90a},
    {104, {32, 2, 2, Element::bf16}, before_gfx942}, {105, {16, 2, 4, Element::bf16}, before_gfx942},
    {107, {4, 2, 16, Element::bf16}, before_gfx942}, {108, {32, 4, 1, Element::bf16}, before_gfx942},
    {109, {16, 8, 1, Element::bf16}, before_gfx942},
    {110, {16, 4, 1, Element::f64}, from_gfx90a}, {111, {4, 4, 4, Element::f64}, from_gfx90a},
};
// clang-format on

}  // namespace

void add_matrix_rows(Table& table) {
  constexpr std::array element_names{"f32", "f16", "bf16", "i8", "f64"};
  for (const auto& [opcode, shape, architectures] : matrix_rows) {
    const bool is_integer = shape.element == Element::i8;
    const bool is_double = shape.element == Element::f64;
    const Run run = is_integer  ? multiplication_of<u32>(shape.m)
                    : is_double ? multiplication_of<f64>(shape.m)
                                : multiplication_of<f32>(shape.m);
    Row added = is_double ? wave_row<f64(u32, u32, f64)>("", run, matrix)
                          : wave_row<u32(u32, u32, u32)>("", run, matrix);
    added.shape = shape;
    const std::string start = fmt::format("v_mfma_{}_{}x{}x{}",
                                          is_integer  ? "i32"
                                          : is_double ? "f64"
                                                      : "f32",
                                          shape.m, shape.m, shape.k);
    const char* element = element_names[static_cast<int>(shape.element)];
    added.name = start + element + (architectures == gfx90a ? "_1k" : "");
    table.add(Encoding::vop3p, opcode, added, architectures & before_gfx942);
    added.name = fmt::format("{}{}_{}", start,
                             shape.blocks > 1 ? fmt::format("_{}b", shape.blocks) : "", element);
    table.add(Encoding::vop3p, opcode, added, architectures & from_gfx942);
  }
}

}  // namespace understudy::mocks::gpu
