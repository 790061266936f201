#pragma once

// The 64 work-items that run in step, and their registers.

#include <cstring>
#include <vector>

#include "mocks/gpu/instruction.hpp"
#include "mocks/gpu/wave_order.hpp"

namespace understudy::mocks::gpu {

// Flat addresses that mean LDS and the stack. No memory of the host lies as high as any of these.
inline constexpr u64 shared_aperture = u64{1} << 48;
inline constexpr u64 private_aperture = u64{2} << 48;
/// The base in the descriptor through which architectures before gfx942 reach the stack.
inline constexpr u64 stack_buffer = 0xe000'0000'0000;

class Workgroup;

struct Wave {
  enum class State : u8 { running, yielding, at_barrier, at_grid_barrier, ended };
  /// An operand at the last register may be as wide as a matrix.
  static constexpr int vector_registers = 512 + 32;

  Wave() {}  // NOLINT(modernize-use-equals-default): that would touch all of the registers

  [[nodiscard]] u64 pair_at(u16 first) const {
    return scalars[first] | u64{scalars[first + 1]} << 32;
  }
  void set_pair(u16 first, u64 value) { std::memcpy(&scalars[first], &value, sizeof value); }
  [[nodiscard]] LaneMask exec() const { return pair_at(place::exec); }
  [[nodiscard]] bool scc() const { return scalars[place::scc] != 0; }
  void set_scc(bool value) { scalars[place::scc] = value ? 1 : 0; }
  /// Of a source that is no vector register. A 32-bit one has the next register above it.
  [[nodiscard]] u64 value_of(const Source& source) const {
    return source.is_constant ? source.constant : pair_at(source.place & 0xff);
  }
  Lanes* vector_at(u16 first) { return &vectors[first - place::first_vector]; }
  void set_mode(u32 value) {
    mode = value;
    has_usual_floats = bits_at(mode, 0, 8) == 0xf0;
  }

  [[nodiscard]] Place place_of(const Instruction& instruction, int lane) const;
  /// Ends the launch.
  [[noreturn]] void stop(const Instruction& instruction, Problem::Kind kind,
                         std::string text) const;
  /// After an access that may be a look at a flag. A wave that keeps looking lets others run.
  void note_poll(const Instruction& instruction, u64 address);

  std::array<u32, 256 + 1> scalars;
  u64 next = 0;  // the offset of its next instruction
  State state = State::running;
  u32 mode = 0;
  bool has_usual_floats = true;  // they round to nearest, and may be denormal
  u8 indexed_operands = 0;       // those that M0 is added to
  Workgroup* group = nullptr;
  Viewpoint in_memory;
  Viewpoint in_lds;
  std::vector<Lanes> stack;  // a word of each lane in a row, as in the hardware

  struct Waiting {
    std::array<u64, 4> latest_polls{};
    u32 polls = 0;
    u32 repeats = 0;
    bool has_polled_since_clock = false;
    u32 clock_reads = 0;
    u64 first_clock_ns = 0;
    u64 slept_ns = 0;
  } waiting;
  u64 steps = 0;

  std::array<Lanes, vector_registers> vectors;
};

}  // namespace understudy::mocks::gpu
