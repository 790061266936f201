// Moves between lanes, and between a lane and the scalar registers.

#include "mocks/gpu/instructions/lanewise.hpp"

namespace understudy::mocks::gpu {
namespace {

int lane_named_by(const Wave& wave, const Source& source) {
  return static_cast<int>(wave.value_of(source) % lane_count);
}

/// Each lane takes the value of the one that `source_of` names, or 0 where that one is off.
void gather(Wave& wave, const Instruction& instruction, const Lanes& values, auto source_of) {
  const LaneMask exec = wave.exec();
  Lanes result;
  for (u32 lane = 0; lane < lane_count; ++lane) {
    const int source = source_of(lane) % lane_count;
    result[lane] = has_bit(exec, source) ? values[source] : 0;
  }
  assign_lanes(*wave.vector_at(instruction.target), result, exec);
}

void swizzle(Wave& wave, const Instruction& instruction) {
  const u32 pattern = instruction.immediate;
  if (pattern >= 0xc000)
    wave.stop(instruction, Problem::unmodelled, "the rotations of ds_swizzle_b32");
  gather(wave, instruction, *wave.vector_at(instruction.sources[0].place), [=](u32 lane) {
    if (has_bit(pattern, 15)) return (lane & ~3U) | (pattern >> lane % 4 * 2 & 3);
    return (lane & 32) |
           (((lane & bits_at(pattern, 0, 5)) | bits_at(pattern, 5, 5)) ^ bits_at(pattern, 10, 5));
  });
}

void permute_backward(Wave& wave, const Instruction& instruction) {
  const Lanes& addresses = *wave.vector_at(instruction.sources[0].place);
  gather(wave, instruction, *wave.vector_at(instruction.sources[1].place),
         [&](u32 lane) { return (addresses[lane] + instruction.immediate) / 4; });
}

void permute_forward(Wave& wave, const Instruction& instruction) {
  const Lanes& addresses = *wave.vector_at(instruction.sources[0].place);
  const Lanes& values = *wave.vector_at(instruction.sources[1].place);
  Lanes result{};
  for_each_lane(wave.exec(), [&](int lane) {
    result[(addresses[lane] + instruction.immediate) / 4 % lane_count] = values[lane];
  });
  assign_lanes(*wave.vector_at(instruction.target), result, wave.exec());
}

void swap_registers(Wave& wave, const Instruction& instruction) {
  if (!instruction.sources[0].is_vector())
    wave.stop(instruction, Problem::fault, "runs an illegal instruction");
  Lanes& first = *wave.vector_at(instruction.target);
  Lanes& second = *wave.vector_at(instruction.sources[0].place);
  const Lanes before = first;
  assign_lanes(first, second, wave.exec());
  assign_lanes(second, before, wave.exec());
}

void move_pair(Wave& wave, const Instruction& instruction) {
  const auto word_of = [&](const Source& source) {
    return lanes_of(wave, source, source.part == Part::word1 ? 1 : 0);
  };
  const std::array words{word_of(instruction.sources[0]), word_of(instruction.sources[1])};
  for (int word = 0; word < 2; ++word)
    assign_lanes(wave.vector_at(instruction.target)[word], words[word], wave.exec());
}

u32 value_in_lane(Wave& wave, const Source& source, int lane) {
  return source.is_vector() ? (*wave.vector_at(source.place))[lane] : wave.value_of(source);
}

int dpp_source(u32 control, int lane) {
  const int row = lane & ~15;
  const int column = lane & 15;
  const int amount = static_cast<int>(control & 15);
  if (control < 0x100) return (lane & ~3) | static_cast<int>(control >> lane % 4 * 2 & 3);
  switch (control >> 4) {
    case 0x10:
      return column + amount < 16 ? lane + amount : -1;
    case 0x11:
      return column >= amount ? lane - amount : -1;
    case 0x12:
      return row | ((column - amount) & 15);
    case 0x15:
      return row | amount;
    default:
      break;
  }
  switch (control) {
    case 0x130:
      return lane < 63 ? lane + 1 : -1;
    case 0x134:
      return (lane + 1) & 63;
    case 0x138:
      return lane - 1;
    case 0x13c:
      return (lane - 1) & 63;
    case 0x140:
      return lane ^ 15;
    case 0x141:
      return lane ^ 7;
    case 0x142:
      return row - 1;
    case 0x143:
      return lane >= 32 ? 31 : -1;
    default:
      return INT8_MIN;
  }
}

}  // namespace

std::array<i8, lane_count> dpp_sources(u32 control) {
  std::array<i8, lane_count> sources{};
  for (int lane = 0; lane < lane_count; ++lane)
    sources[lane] = static_cast<i8>(dpp_source(control, lane));
  return sources;
}

// clang-format off
void add_cross_lane_rows(Table& t) {
  using enum Encoding;
  using In = const Instruction&;
  t.add(vop1, 2, wave_row<u32(u32)>("v_readfirstlane_b32", [](Wave& w, In in) {
    w.scalars[in.target] = value_in_lane(w, in.sources[0], std::countr_zero(w.exec()) % lane_count); }, scalar_target));
  t.add(vop3, 649, wave_row<u32(u32, u32)>("v_readlane_b32", [](Wave& w, In in) {
    w.scalars[in.target] = value_in_lane(w, in.sources[0], lane_named_by(w, in.sources[1])); }, scalar_target));
  t.add(vop3, 650, wave_row<u32(u32, u32)>("v_writelane_b32", [](Wave& w, In in) {
    (*w.vector_at(in.target))[lane_named_by(w, in.sources[1])] = w.value_of(in.sources[0]); }));
  t.add(vop1, 81, wave_row<u32(u32)>("v_swap_b32", swap_registers));
  t.add(vop3p, 51, wave_row<f32(f32, f32)>("v_pk_mov_b32", move_pair, packed), from_gfx90a);
  t.add(ds, 61, wave_row<u32(u32)>("ds_swizzle_b32", swizzle));
  t.add(ds, 62, wave_row<u32(u32, u32)>("ds_permute_b32", permute_forward));
  t.add(ds, 63, wave_row<u32(u32, u32)>("ds_bpermute_b32", permute_backward));
}
// clang-format on

}  // namespace understudy::mocks::gpu
