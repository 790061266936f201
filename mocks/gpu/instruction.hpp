#pragma once

// An instruction of the CDNA architectures: its row in the table, and one use of it, decoded.

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "mocks/gpu/lanes.hpp"

namespace understudy::mocks::gpu {

/// A bit each, so that a row can name several.
enum Architecture : u8 { gfx908 = 1, gfx90a = 2, gfx942 = 4, gfx950 = 8 };
inline constexpr u8 any_architecture = gfx908 | gfx90a | gfx942 | gfx950;
inline constexpr u8 from_gfx90a = gfx90a | gfx942 | gfx950;
inline constexpr u8 from_gfx942 = gfx942 | gfx950;
inline constexpr u8 before_gfx942 = gfx908 | gfx90a;

/// Of a processor such as "gfx90a". Unset for one that we do not run.
std::optional<Architecture> architecture_named(std::string_view processor);

enum class Encoding : u8 {
  sop2,
  sopk,
  sop1,
  sopc,
  sopp,
  smem,
  vop2,
  vop1,
  vopc,
  vop3,
  vop3p,
  ds,
  flat,
  mubuf,
  other,  // images and typed buffers
};

/// Of an operand. It decides its width, what a constant means, and what its modifiers do.
enum class Type : u8 { none, b16, bf16, b32, b64, f16, f32, f64, two_f16, mask, lane_number };

constexpr int words_of(Type type) {
  return type == Type::b64 || type == Type::f64 || type == Type::mask ? 2 : 1;
}

/// Where an operand is. Below `first_constant` it is a scalar register.
namespace place {
inline constexpr u16 vcc = 106, m0 = 124, exec = 126, first_constant = 128, scc = 253;
inline constexpr u16 literal = 255, first_vector = 256, first_accumulator = 512, none = 0xffff;
}  // namespace place

/// The part of a 32-bit register, numbered as SDWA does. For a packed f32, `word1` is the second
/// register.
enum class Part : u8 { byte0, byte1, byte2, byte3, word0, word1, whole };
/// What becomes of the rest of a register when a part is written.
enum class Rest : u8 { zeros, sign, kept };

struct Source {
  [[nodiscard]] bool is_vector() const { return place >= place::first_vector; }

  u64 constant = 0;
  u16 place = place::none;
  Type type = Type::none;
  Part part = Part::whole;
  Part high_part = Part::whole;  // these two are for the high half of a packed instruction
  bool high_negates : 1 = false;
  bool negates : 1 = false;
  bool is_absolute : 1 = false;
  bool extends_sign : 1 = false;
  bool is_constant : 1 = false;
};

struct Wave;
struct Instruction;
using Run = void (*)(Wave&, const Instruction&);

/// What a lane-wise meaning reads and writes. A 64-bit value takes two registers in a row.
struct LaneOperands {
  std::array<const Lanes*, 4> in;
  Lanes* out;
  Lanes* flags;
  LaneMask lanes = all_lanes;  // the others may be left out
};
using Compute = void (*)(const LaneOperands&);
/// The new value of a word of memory.
using Update = u64 (*)(u64 old, u64 data, u64 second);

enum Trait : u32 {
  ends_block = 1 << 0,
  synchronises = 1 << 1,  // with other workgroups, the host or the clock
  accumulates = 1 << 2,   // its target is also its last source
  literal_second = 1 << 3,
  literal_last = 1 << 4,
  sets_flags = 1 << 5,  // a carry, beside its result
  sets_exec = 1 << 6,
  keeps_other_half = 1 << 7,
  scalar_target = 1 << 8,
  packed = 1 << 9,
  mixed = 1 << 10,
  high_half = 1 << 11,
  low_half = 1 << 12,
  matrix = 1 << 13,
  loads = 1 << 14,
  stores = 1 << 15,
  signed_load = 1 << 16,
  two_addresses = 1 << 17,
  stride_of_64 = 1 << 18,
  two_values = 1 << 19,
  returns_old = 1 << 20,
  reads_accumulator = 1 << 21,
  writes_accumulator = 1 << 22,
  branches = 1 << 23,  // by its immediate
  truth_table = 1 << 24,
};

/// D = A × B + C, for each of `blocks` matrices of m × k and k × m.
struct MatrixShape {
  enum class Element : u8 { f32, f16, bf16, i8, f64 };
  u8 m = 0;
  u8 k = 0;
  u8 blocks = 0;
  Element element{};
};

struct Row {
  [[nodiscard]] bool has(u32 trait) const { return (traits & trait) != 0; }

  std::string name;
  Run run = nullptr;
  u32 traits = 0;
  Type result = Type::none;
  std::array<Type, 4> sources{};
  Compute compute = nullptr;
  Compute saturating = nullptr;  // for an integer result with `clamp`
  u8 size_bytes = 0;             // that a lane loads or stores
  Update update = nullptr;
  MatrixShape shape;
};

enum class Segment : u8 { flat, scratch, global };
enum class Extension : u8 { none, long_form, sdwa, dpp };

struct Instruction {
  Run run = nullptr;
  const Row* row = nullptr;  // null for one that we do not know
  /// Of a memory instruction: the address, the data, the scalar base, and then the scalar offset
  /// or, in LDS, more data.
  std::array<Source, 4> sources;
  u32 offset = 0;     // in its code object
  i32 immediate = 0;  // also an address's offset, DPP's control, and a matrix's broadcasts
  u16 target = place::none;
  u16 flags_target = place::none;
  u8 size_bytes = 4;
  Encoding encoding = Encoding::other;
  Extension extension = Extension::none;

  Part target_part = Part::whole;
  Rest rest = Rest::zeros;
  u8 output_scale = 0;  // 1: × 2; 2: × 4; 3: ÷ 2
  bool clamps = false;
  bool uses_floats = false;

  Segment segment = Segment::flat;
  u8 cache_bits = 0;         // glc or sc0, slc or nt, scc or sc1
  bool is_coherent = false;  // it is how compilers do an atomic or volatile load or store
  bool has_index = false;
  bool has_offset = false;
  bool goes_to_lds = false;
};

}  // namespace understudy::mocks::gpu
