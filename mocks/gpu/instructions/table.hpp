#pragma once

// Every instruction that we run is one row: its encoding, its number, its name and its meaning.
// Evidence: AMD's manual of the MI200 instruction set, chapter 12; LLVM for the numbers.

#include <map>

#include "mocks/gpu/wave.hpp"

namespace understudy::mocks::gpu {

class Table {
 public:
  void add(Encoding encoding, u32 opcode, Row row, u8 architectures = any_architecture);
  /// Null for none.
  [[nodiscard]] const Row* find(Architecture architecture, Encoding encoding, u32 opcode) const;

 private:
  std::multimap<std::pair<Encoding, u32>, std::pair<u8, Row>> rows_;
};

void add_scalar_rows(Table& table);
void add_control_rows(Table& table);
void add_integer_rows(Table& table);
void add_floating_rows(Table& table);
void add_compare_rows(Table& table);
void add_cross_lane_rows(Table& table);
void add_matrix_rows(Table& table);
void add_memory_rows(Table& table);

const Row* find_row(Architecture architecture, Encoding encoding, u32 opcode);

/// For a row with a lane-wise meaning: what fetches its operands, computes, and stores the result.
Run vector_run_for(const Instruction& instruction);
/// One word of a source in each lane, with no modifier applied.
Lanes lanes_of(Wave& wave, const Source& source, int word = 0);
/// For each lane, the one that DPP makes it read; negative for none.
std::array<i8, lane_count> dpp_sources(u32 control);

/// Since the launch began, as this wave has it.
u64 clock_ns(const Wave& wave);

/// While it lives, this thread rounds as asked and keeps denormals, whatever the program has set.
class FloatControl {
 public:
  /// `rounding` as in the GPU's mode register: to nearest, up, down, or to zero.
  explicit FloatControl(u32 rounding = 0) {
    constexpr std::array<u32, 4> on_x86{0, 2, 1, 3};
    _mm_setcsr(_MM_MASK_MASK | on_x86[rounding] << 13);
  }
  ~FloatControl() { _mm_setcsr(earlier_); }
  FloatControl(const FloatControl&) = delete;
  FloatControl& operator=(const FloatControl&) = delete;

 private:
  unsigned earlier_ = _mm_getcsr();
};

}  // namespace understudy::mocks::gpu
