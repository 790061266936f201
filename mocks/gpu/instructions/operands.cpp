// Around each lane-wise meaning: fetching and modifying its sources, and storing its result.

#include "mocks/gpu/instructions/lanewise.hpp"
#include "mocks/gpu/instructions/numbers.hpp"

namespace understudy::mocks::gpu {
namespace {

using Pair = std::array<Lanes, 2>;

void change_lanes(Lanes& lanes, auto change) {
  for (u32& each : lanes) each = change(each);
}

constexpr Lanes lane_numbers = [] {
  Lanes numbers{};
  for (u32 lane = 0; lane < lane_count; ++lane) numbers[lane] = lane;
  return numbers;
}();

void broadcast(Lanes& to, u32 value) {
  for (u32& each : to) each = value;
}

/// As it is in its registers, or else in `room`.
const Lanes* unmodified(Wave& wave, const Source& source, Pair& room) {
  if (source.type == Type::lane_number) return &lane_numbers;
  if (source.is_vector()) return wave.vector_at(source.place);
  const u64 value = wave.value_of(source);
  if (source.type == Type::mask) {
    for (u32 lane = 0; lane < 32; ++lane) {
      room[0][lane] = static_cast<u32>(value) >> lane & 1;
      room[0][32 + lane] = static_cast<u32>(value >> 32) >> lane & 1;
    }
  } else {
    broadcast(room[0], value);
    if (words_of(source.type) == 2) broadcast(room[1], value >> 32);
  }
  return room.data();
}

void store_mask(Wave& wave, const Instruction& instruction, u16 target, LaneMask mask) {
  wave.set_pair(target, mask);
  if (instruction.row->has(sets_exec)) wave.set_pair(place::exec, mask);
}

GPU_VECTORISED void run_plain(Wave& wave, const Instruction& instruction) {
  const Row& row = *instruction.row;
  const LaneMask exec = wave.exec();
  std::array<Pair, 4> rooms;
  Pair result;
  Lanes flags;
  LaneOperands operands;
  for (std::size_t index = 0; index < 4 && row.sources[index] != Type::none; ++index)
    operands.in[index] = unmodified(wave, instruction.sources[index], rooms[index]);
  const bool is_direct = exec == all_lanes && row.result != Type::mask;
  operands.out = is_direct ? wave.vector_at(instruction.target) : result.data();
  operands.flags = &flags;
  operands.lanes = exec;
  row.compute(operands);
  if (row.result == Type::mask)
    return store_mask(wave, instruction, instruction.target, mask_of(result[0]) & exec);
  if (row.has(sets_flags)) wave.set_pair(instruction.flags_target, mask_of(flags) & exec);
  for (int word = 0; !is_direct && word < words_of(row.result); ++word)
    assign_lanes(wave.vector_at(instruction.target)[word], result[word], exec);
}

/// Its first bit and its width.
std::pair<u32, u32> bits_of_part(Part part) {
  const auto number = static_cast<u32>(part);
  return part < Part::word0 ? std::pair(8 * number, 8U) : std::pair(16 * (number - 4), 16U);
}

/// `bit` is of the mode: 4 for the sources and 5 for the result, or 6 and 7 for f16 and f64.
void flush_denormals(const Wave& wave, Type type, int bit, Pair& value) {
  if (type < Type::f16 || type > Type::f64 || has_bit(wave.mode, type == Type::f32 ? bit : bit + 2))
    return;
  const u32 exponent = type == Type::f16 ? 0x7c00 : type == Type::f32 ? 0x7f800000 : 0x7ff00000;
  const u32 sign = type == Type::f16 ? 0x8000 : 0x80000000;
  Lanes& top = value[words_of(type) - 1];
  for (int lane = 0; type == Type::f64 && lane < lane_count; ++lane)
    value[0][lane] = (top[lane] & exponent) == 0 ? 0 : value[0][lane];
  change_lanes(top, [&](u32 bits) { return (bits & exponent) == 0 ? bits & sign : bits; });
}

GPU_VECTORISED void widen_f16(Lanes& lanes) {
  const __m256i low_halves = _mm256_set1_epi32(0xffff);
  for (int lane = 0; lane < lane_count; lane += 8) {
    const __m256i words =
        _mm256_and_si256(_mm256_load_si256(reinterpret_cast<__m256i*>(&lanes[lane])), low_halves);
    const __m128i halves =
        _mm_packus_epi32(_mm256_castsi256_si128(words), _mm256_extracti128_si256(words, 1));
    _mm256_store_ps(reinterpret_cast<float*>(&lanes[lane]), _mm256_cvtph_ps(halves));
  }
}

GPU_VECTORISED void narrow_to_f16(Lanes& lanes) {
  for (int lane = 0; lane < lane_count; lane += 8) {
    const __m128i halves = _mm256_cvtps_ph(_mm256_load_ps(reinterpret_cast<float*>(&lanes[lane])),
                                           _MM_FROUND_CUR_DIRECTION);
    _mm256_store_si256(reinterpret_cast<__m256i*>(&lanes[lane]), _mm256_cvtepu16_epi32(halves));
  }
}

/// Returns the lanes that are to get a result.
LaneMask shuffle_by_dpp(const Wave& wave, const Instruction& instruction, Pair& value) {
  const std::array<i8, lane_count> sources = dpp_sources(bits_at(instruction.immediate, 0, 9));
  if (sources[0] == INT8_MIN) wave.stop(instruction, Problem::fault, "runs an illegal instruction");
  const Pair before = value;
  const LaneMask exec = wave.exec();
  const bool takes_zero_for_none = has_bit(instruction.immediate, 11);
  LaneMask lanes = 0;
  for (int lane = 0; lane < lane_count; ++lane) {
    const bool has_source = sources[lane] >= 0 && has_bit(exec, sources[lane]);
    for (int word = 0; word < words_of(instruction.sources[0].type); ++word)
      value[word][lane] = has_source ? before[word][sources[lane]] : 0;
    const bool is_chosen = has_bit(instruction.immediate, 16 + lane / 4 % 4) &&
                           has_bit(instruction.immediate, 20 + lane / 16);
    lanes |= static_cast<LaneMask>(is_chosen && (has_source || takes_zero_for_none)) << lane;
  }
  return lanes & exec;
}

class ModifiedRun {
 public:
  ModifiedRun(Wave& wave, const Instruction& instruction)
      : wave_(wave), instruction_(instruction), row_(*instruction.row), lanes_(wave.exec()) {}

  void run() {
    Pair result;
    compute(false, result);
    if (row_.result == Type::mask)
      return store_mask(wave_, instruction_, instruction_.target, mask_of(result[0]) & lanes_);
    if (row_.has(sets_flags)) wave_.set_pair(instruction_.flags_target, mask_of(flags_) & lanes_);
    Lanes* target = wave_.vector_at(instruction_.target);
    int words = words_of(row_.result);
    if (row_.has(packed)) {
      Pair high;
      compute(true, high);
      if (row_.result == Type::f32) {
        result[words++] = high[0];
      } else {
        for (int lane = 0; lane < lane_count; ++lane) result[0][lane] |= high[0][lane] << 16;
      }
    } else if (instruction_.target_part != Part::whole) {
      place_in_part(result[0], *target);
    }
    for (int word = 0; word < words; ++word) assign_lanes(target[word], result[word], lanes_);
  }

 private:
  const Lanes* fetch(std::size_t index, bool is_high, Pair& value) {
    Source source = instruction_.sources[index];
    Part part = is_high ? source.high_part : source.part;
    const bool negates = is_high ? source.high_negates : source.negates;
    if (row_.has(packed) && source.type == Type::f32 &&
        std::exchange(part, Part::whole) == Part::word1) {
      source.constant >>= 32;
      source.place += source.is_constant ? 0 : 1;
    }
    const Lanes* plain = unmodified(wave_, source, value);
    const bool is_shuffled = index == 0 && instruction_.extension == Extension::dpp;
    if (source.type >= Type::mask ||
        (part == Part::whole && !negates && !source.is_absolute && !is_shuffled &&
         source.type != Type::f16 && wave_.has_usual_floats)) {
      return plain;
    }
    for (int word = 0; plain != value.data() && word < words_of(source.type); ++word)
      value[word] = plain[word];
    if (is_shuffled) lanes_ = shuffle_by_dpp(wave_, instruction_, value);
    if (part != Part::whole) {
      const auto [first, width] = bits_of_part(part);
      const u32 left = 32 - first - width;
      const u32 right = 32 - width;
      if (source.extends_sign) {
        change_lanes(value[0], [=](u32 bits) { return static_cast<i32>(bits << left) >> right; });
      } else {
        change_lanes(value[0], [=](u32 bits) { return bits << left >> right; });
      }
    }
    if (negates || source.is_absolute) {
      const bool is_narrow = source.type == Type::f16 || source.type == Type::b16 ||
                             source.type == Type::bf16 || source.type == Type::two_f16;
      const u32 sign = is_narrow ? 0x8000 : 0x80000000;
      const u32 kept = source.is_absolute ? ~sign : UINT32_MAX;
      const u32 flipped = negates ? sign : 0;
      change_lanes(value[words_of(source.type) - 1],
                   [=](u32 bits) { return (bits & kept) ^ flipped; });
    }
    if (!wave_.has_usual_floats) flush_denormals(wave_, source.type, 4, value);
    if (source.type == Type::f16) widen_f16(value[0]);
    return value.data();
  }

  template <class Float>
  void scale_and_clamp(Pair& result) const {
    constexpr std::array<Float, 4> scales{1, 2, 4, 0.5};
    const Float scale = scales[instruction_.output_scale];
    const bool clamps = instruction_.clamps;
    for (int lane = 0; lane < lane_count; ++lane) {
      const Float value = load_lane<Float>(result.data(), lane) * scale;
      store_lane<Float>(result.data(), lane,
                        !clamps     ? value
                        : value > 0 ? std::min<Float>(value, 1)
                                    : 0);
    }
  }

  void compute(bool is_high, Pair& result) {
    std::array<Pair, 4> values;
    LaneOperands operands{.out = result.data(), .flags = &flags_, .lanes = lanes_};
    for (std::size_t index = 0; index < 4 && row_.sources[index] != Type::none; ++index)
      operands.in[index] = fetch(index, is_high, values[index]);
    const bool saturates = instruction_.clamps && row_.saturating != nullptr;
    (saturates ? row_.saturating : row_.compute)(operands);
    if (row_.result < Type::f16 || row_.result > Type::f64) return;
    if (instruction_.clamps || instruction_.output_scale != 0)
      row_.result == Type::f64 ? scale_and_clamp<f64>(result) : scale_and_clamp<f32>(result);
    if (row_.result == Type::f16) narrow_to_f16(result[0]);
    if (!wave_.has_usual_floats) flush_denormals(wave_, row_.result, 5, result);
  }

  void place_in_part(Lanes& result, const Lanes& before) const {
    const auto [first, width] = bits_of_part(instruction_.target_part);
    const u32 kept = instruction_.rest == Rest::kept ? ~(((1U << width) - 1) << first) : 0;
    const u32 spare = 32 - width;
    const u32 wanted = instruction_.rest == Rest::sign ? UINT32_MAX : (1U << width) - 1;
    for (int lane = 0; lane < lane_count; ++lane) {
      const u32 value = static_cast<i32>(result[lane] << spare) >> spare;
      result[lane] = (value & wanted) << first | (before[lane] & kept);
    }
  }

  Wave& wave_;
  const Instruction& instruction_;
  const Row& row_;
  LaneMask lanes_;
  Lanes flags_;
};

GPU_VECTORISED void run_modified(Wave& wave, const Instruction& instruction) {
  const bool is_f32 = instruction.row->result == Type::f32;
  const u32 rounding = instruction.uses_floats ? bits_at(wave.mode, is_f32 ? 0 : 2, 2) : 0;
  std::optional<FloatControl> floats;
  if (rounding != 0) floats.emplace(rounding);
  ModifiedRun(wave, instruction).run();
}

void run_plain_floats(Wave& wave, const Instruction& instruction) {
  wave.has_usual_floats ? run_plain(wave, instruction) : run_modified(wave, instruction);
}

}  // namespace

Run vector_run_for(const Instruction& instruction) {
  const auto is_plain = [](const Source& source) {
    return source.part == Part::whole && !source.negates && !source.is_absolute &&
           source.type != Type::f16;
  };
  if (instruction.extension == Extension::dpp || instruction.target_part != Part::whole ||
      instruction.clamps || instruction.output_scale != 0 || instruction.row->result == Type::f16 ||
      !std::ranges::all_of(instruction.sources, is_plain)) {
    return run_modified;
  }
  return instruction.uses_floats ? run_plain_floats : run_plain;
}

Lanes lanes_of(Wave& wave, const Source& source, int word) {
  if (source.is_vector()) return wave.vector_at(source.place)[word];
  Lanes all;
  all.fill(bits_at(wave.value_of(source), 32 * word, 32));
  return all;
}

}  // namespace understudy::mocks::gpu
