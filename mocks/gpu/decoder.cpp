// The fields of each encoding, from AMD's manuals of the MI100, MI200 and MI300 instruction sets.

#include "mocks/gpu/decoder.hpp"

#include <algorithm>
#include <tuple>

#include "mocks/gpu/instructions/table.hpp"
#include "mocks/gpu/wave.hpp"

namespace understudy::mocks::gpu {
namespace {

/// By the top bits of the first word. The first that matches holds.
struct Layout {
  Encoding encoding;
  u32 prefix;
  int prefix_bits;
  int opcode_first;
  int opcode_bits;
  u8 size_bytes;
};

constexpr Layout layouts[] = {
    {Encoding::sop1, 0x17d, 9, 8, 8, 4},  {Encoding::sopc, 0x17e, 9, 16, 7, 4},
    {Encoding::sopp, 0x17f, 9, 16, 7, 4}, {Encoding::sopk, 0xb, 4, 23, 5, 4},
    {Encoding::sop2, 0x2, 2, 23, 7, 4},   {Encoding::vop1, 0x3f, 7, 9, 8, 4},
    {Encoding::vopc, 0x3e, 7, 17, 8, 4},  {Encoding::vop2, 0x0, 1, 25, 6, 4},
    {Encoding::smem, 0x30, 6, 18, 8, 8},  {Encoding::vop3p, 0x1a7, 9, 16, 7, 8},
    {Encoding::vop3, 0x34, 6, 16, 10, 8}, {Encoding::ds, 0x36, 6, 17, 8, 8},
    {Encoding::flat, 0x37, 6, 18, 7, 8},  {Encoding::mubuf, 0x38, 6, 18, 7, 8},
    {Encoding::other, 0x3, 2, 26, 4, 8},
};

constexpr u16 sdwa_marker = 249;
constexpr u16 dpp_marker = 250;
constexpr u16 no_scalar_base = 0x7f;

/// Unset for a place that is no constant.
std::optional<u64> inline_constant(u16 code, Type type) {
  constexpr std::array<f64, 9> numbers{0.5, -0.5, 1, -1, 2, -2, 4, -4, 0x1.45f306dc9c882p-3};
  constexpr std::array<u16, 9> halves{0x3800, 0xb800, 0x3c00, 0xbc00, 0x4000,
                                      0xc000, 0x4400, 0xc400, 0x3118};
  constexpr std::array<u64, 4> apertures{shared_aperture, shared_aperture + UINT32_MAX,
                                         private_aperture, private_aperture + UINT32_MAX};
  if (code >= 128 && code <= 208) return code <= 192 ? code - 128 : 192 - code;
  if (code >= 235 && code <= 238) return apertures[code - 235];
  if (code < 240 || code > 248) return std::nullopt;
  if (type == Type::f16 || type == Type::two_f16) return halves[code - 240];
  if (words_of(type) == 2) return std::bit_cast<u64>(numbers[code - 240]);
  return std::bit_cast<u32>(static_cast<f32>(numbers[code - 240])) >> (type == Type::bf16 ? 16 : 0);
}

class Decoder {
 public:
  Decoder(Architecture architecture, u64 words) : architecture_(architecture), words_(words) {}

  Instruction decode() {
    const Layout& layout = *std::ranges::find_if(layouts, [&](const Layout& each) {
      return field(32 - each.prefix_bits, each.prefix_bits) == each.prefix;
    });
    in_.encoding = layout.encoding;
    in_.size_bytes = layout.size_bytes;
    in_.row =
        find_row(architecture_, layout.encoding, field(layout.opcode_first, layout.opcode_bits));
    if (in_.row == nullptr) return in_;
    for (int index = 0; index < 4; ++index) in_.sources[index].type = row().sources[index];
    read_fields();
    if (row().compute != nullptr) finish_vector_operands();
    in_.run = row().run != nullptr ? row().run : vector_run_for(in_);
    if (!is_known_) in_.row = nullptr;
    return in_;
  }

 private:
  [[nodiscard]] const Row& row() const { return *in_.row; }
  [[nodiscard]] u16 field(int first, int count) const { return bits_at(words_, first, count); }
  [[nodiscard]] bool flag(int bit) const { return has_bit(words_, bit); }
  [[nodiscard]] u16 vector_at(int first, bool is_accumulator = false) const {
    return (is_accumulator ? place::first_accumulator : place::first_vector) + field(first, 8);
  }

  /// Does nothing for a source that the row lacks.
  void set_source(int index, u16 code) {
    Source& source = in_.sources[index];
    if (source.type == Type::none || source.type == Type::lane_number) return;
    source.place = code;
    if (code < place::first_constant || code >= place::first_vector || code == place::scc) return;
    std::optional<u64> value = inline_constant(code, source.type);
    if (code == place::literal) {
      is_known_ &= in_.encoding <= Encoding::vopc && in_.extension == Extension::none;
      in_.size_bytes = 8;
      value = words_ >> 32 << (source.type == Type::f64 ? 32 : 0);
    }
    is_known_ &= value.has_value();
    source.is_constant = true;
    source.constant = value.value_or(0);
  }

  void set_source(int index, u16 code, Type type) {
    in_.sources[index].type = type;
    set_source(index, code);
  }

  void read_fields() {
    switch (in_.encoding) {
      case Encoding::sop2:
      case Encoding::sop1:
      case Encoding::sopc:
        if (row().result != Type::none) in_.target = field(16, 7);
        set_source(0, field(0, 8));
        set_source(1, row().has(accumulates) ? in_.target : field(8, 8));
        in_.immediate = field(8, 8);
        return;
      case Encoding::sopk:
      case Encoding::sopp:
        if (row().result != Type::none) in_.target = field(16, 7);
        set_source(0, row().has(literal_last) ? place::literal : field(16, 7));
        in_.immediate = static_cast<i16>(words_);
        return;
      case Encoding::smem:
        return read_scalar_memory();
      case Encoding::vop2:
      case Encoding::vop1:
      case Encoding::vopc:
        return read_short_vector();
      case Encoding::vop3:
        return read_long_vector();
      case Encoding::vop3p:
        return row().has(matrix) ? read_matrix() : read_packed();
      case Encoding::ds:
        return read_lds();
      case Encoding::flat:
        return read_flat();
      default:
        return read_buffer();
    }
  }

  void set_vector_target(int first) {
    if (row().result == Type::none) return;
    const bool is_scalar = row().result == Type::mask || row().has(scalar_target);
    in_.target = is_scalar ? field(first, 8) : vector_at(first, row().has(writes_accumulator));
    is_known_ &= !is_scalar || in_.target < place::first_constant;
  }

  void set_modifiers(int index, bool negates, bool is_absolute) {
    in_.sources[index].negates = negates;
    in_.sources[index].is_absolute = is_absolute;
  }

  void read_short_vector() {
    const bool compares = in_.encoding == Encoding::vopc;
    u16 first = field(0, 9);
    u16 second = vector_at(9);
    if (compares) {
      in_.target = place::vcc;
    } else {
      set_vector_target(17);
    }
    if (row().has(sets_flags)) in_.flags_target = place::vcc;
    if (first == sdwa_marker || first == dpp_marker) {
      in_.extension = first == sdwa_marker ? Extension::sdwa : Extension::dpp;
      in_.size_bytes = 8;
      is_known_ &= row().compute != nullptr;
      first = vector_at(32);
    }
    if (in_.extension == Extension::sdwa) {
      if (flag(55)) first -= place::first_vector;
      if (flag(63)) second -= place::first_vector;
      read_sdwa(compares);
    } else if (in_.extension == Extension::dpp) {
      in_.immediate = static_cast<i32>(words_ >> 40);
      set_modifiers(0, flag(52), flag(53));
      set_modifiers(1, flag(54), flag(55));
    }
    if (row().has(reads_accumulator)) first = vector_at(0, true);
    set_source(0, first);
    set_source(1, row().has(literal_second) ? place::literal : second);
    set_source(2, row().has(literal_second) ? second
                  : row().has(literal_last) ? place::literal
                  : row().has(accumulates)  ? in_.target
                                            : place::vcc);
    if (row().has(packed)) {
      for (Source& each : in_.sources) std::tie(each.part, each.high_part) = halves(false, true);
    }
  }

  void read_sdwa(bool compares) {
    for (int index = 0; index < (in_.encoding == Encoding::vop1 ? 1 : 2); ++index) {
      const int first = 48 + 8 * index;
      in_.sources[index].part = std::min(static_cast<Part>(field(first, 3)), Part::whole);
      in_.sources[index].extends_sign = flag(first + 3);
      set_modifiers(index, flag(first + 4), flag(first + 5));
    }
    if (compares) {
      if (flag(47)) in_.target = field(40, 7);
      return;
    }
    in_.target_part = std::min(static_cast<Part>(field(40, 3)), Part::whole);
    in_.rest = std::min(static_cast<Rest>(field(43, 2)), Rest::kept);
    in_.clamps = flag(45);
    in_.output_scale = field(46, 2);
  }

  void read_long_vector() {
    in_.extension = Extension::long_form;
    is_known_ &= !row().has(packed);  // we do not know what its modifiers do to the high half
    set_vector_target(0);
    // There the bits that select parts and take absolute values name the register of the flags.
    const bool has_flags = row().has(sets_flags);
    for (int index = 0; index < 3; ++index) {
      const bool is_target = row().has(accumulates) && index == 2;
      set_source(index, is_target ? in_.target : field(32 + 9 * index, 9));
      if (!has_flags && flag(11 + index)) in_.sources[index].part = Part::word1;
      if (!row().has(truth_table))
        set_modifiers(index, flag(61 + index), !has_flags && flag(8 + index));
    }
    in_.clamps = flag(15);
    if (row().has(truth_table)) {
      in_.sources[3].is_constant = true;
      in_.sources[3].place = place::literal;
      in_.sources[3].constant = field(59, 2) << 6 | field(8, 3) << 3 | field(61, 3);
    } else {
      set_source(3, place::vcc);
      in_.output_scale = field(59, 2);
    }
    if (has_flags) {
      in_.flags_target = field(8, 7);
    } else if (flag(14)) {
      in_.target_part = Part::word1;
      in_.rest = Rest::kept;
    }
  }

  static std::pair<Part, Part> halves(bool first_is_high, bool second_is_high) {
    return {first_is_high ? Part::word1 : Part::word0, second_is_high ? Part::word1 : Part::word0};
  }

  void read_packed() {
    set_vector_target(0);
    in_.clamps = flag(15);
    for (int index = 0; index < 3; ++index) {
      Source& source = in_.sources[index];
      if (source.type == Type::none) continue;
      const bool selects = flag(11 + index);
      const bool selects_high = flag(index == 2 ? 14 : 59 + index);
      if (row().has(packed)) {
        std::tie(source.part, source.high_part) = halves(selects, selects_high);
        source.negates = flag(61 + index);
        source.high_negates = flag(8 + index);
      } else if (row().has(mixed)) {
        if (selects_high) source.type = Type::f16;
        if (selects_high && selects) source.part = Part::word1;
        set_modifiers(index, flag(61 + index), flag(8 + index));
      } else {
        is_known_ &= !selects && !flag(61 + index) && !flag(8 + index);
      }
      set_source(index,
                 row().has(reads_accumulator) ? vector_at(32, true) : field(32 + 9 * index, 9));
    }
  }

  void read_matrix() {
    const bool results_in_accumulators = architecture_ == gfx908 || flag(15);
    in_.target = vector_at(0, results_in_accumulators);
    for (int index = 0; index < 3; ++index) {
      const int first = 32 + 9 * index;
      const bool is_accumulator = index == 2 ? results_in_accumulators : flag(59 + index);
      set_source(index, flag(first + 8) ? vector_at(first, is_accumulator) : field(first, 8));
      is_known_ &= index == 2 || flag(first + 8);
    }
    in_.immediate = field(8, 7) | field(61, 3) << 7;
    // There the same bits negate the operands.
    is_known_ &= row().shape.element != MatrixShape::Element::f64 || in_.immediate == 0;
  }

  void finish_vector_operands() {
    if (in_.target_part == Part::whole && in_.extension != Extension::sdwa &&
        row().has(keeps_other_half | low_half | high_half)) {
      in_.target_part = row().has(high_half) ? Part::word1 : Part::word0;
      in_.rest = Rest::kept;
    }
    const auto is_float = [](Type type) { return type >= Type::f16 && type <= Type::f64; };
    in_.uses_floats = is_float(row().result) || std::ranges::any_of(row().sources, is_float);
    const bool can_clamp =
        is_float(row().result) || row().result == Type::mask || row().saturating != nullptr;
    is_known_ &= !in_.clamps || can_clamp;
    for (const Source& source : in_.sources)
      is_known_ &= source.type != Type::mask || !source.is_vector();
  }

  void read_scalar_memory() {
    if (row().result != Type::none) in_.target = field(6, 7);
    if (row().size_bytes == 0) return;
    set_source(2, field(0, 6) * 2, Type::b64);
    in_.has_offset = flag(17);
    if (in_.has_offset) in_.immediate = signed_bits_at(words_ >> 32, 0, 21);
    if (flag(14) || !in_.has_offset) set_source(3, field(flag(14) ? 57 : 32, 7), Type::b32);
    set_cache_bits(flag(16), false, false);
  }

  void set_cache_bits(bool glc, bool slc, bool scc) {
    in_.cache_bits = static_cast<u8>(u32{glc} | u32{slc} << 1 | u32{scc} << 2);
    // With `slc` it is a hint that the data will not be used again.
    const bool marks = row().has(loads) || (architecture_ & from_gfx942) != 0;
    in_.is_coherent = !slc && ((marks && glc) || scc);
  }

  /// `returns`: an atomic gives the old value.
  void set_data(int data_first, int target_first, bool is_accumulator, bool returns) {
    const bool is_atomic = row().update != nullptr;
    if (row().has(stores) || is_atomic)
      set_source(1, vector_at(data_first, is_accumulator), Type::b32);
    if (row().has(loads) || (is_atomic && returns))
      in_.target = vector_at(target_first, is_accumulator);
  }

  void read_lds() {
    const bool is_accumulator = flag(25);
    in_.immediate = field(0, 16);
    set_source(0, vector_at(32));
    set_source(1, vector_at(40, is_accumulator));
    set_data(40, 56, is_accumulator, row().has(returns_old));
    if (row().result != Type::none) in_.target = vector_at(56, is_accumulator);
    if (row().has(two_values)) set_source(3, vector_at(48, is_accumulator), Type::b32);
    // Only the barrier of a grid may use the memory that all workgroups share.
    is_known_ &= flag(16) == row().has(synchronises);
  }

  void read_flat() {
    in_.segment = static_cast<Segment>(field(14, 2));
    is_known_ &= in_.segment <= Segment::global;
    const bool is_flat = in_.segment == Segment::flat;
    const bool is_scratch = in_.segment == Segment::scratch;
    const bool has_base = !is_flat && field(48, 7) != no_scalar_base;
    const bool has_own_flag = is_scratch && (architecture_ & from_gfx942) != 0;
    is_known_ &= has_own_flag || !flag(13);
    in_.immediate = is_flat ? field(0, 12) : signed_bits_at(words_, 0, 13);
    if (has_base) set_source(2, field(48, 7), is_scratch ? Type::b32 : Type::b64);
    if (has_own_flag ? flag(13) : !is_scratch || !has_base)
      set_source(0, vector_at(32), has_base || is_scratch ? Type::b32 : Type::b64);
    set_cache_bits(flag(16), flag(17), flag(25));
    set_data(40, 56, flag(55), flag(16));
  }

  void read_buffer() {
    set_cache_bits(flag(14), flag(17), flag(15));
    if (row().size_bytes == 0) return;
    in_.immediate = field(0, 12);
    in_.has_offset = flag(12);
    in_.has_index = flag(13);
    in_.goes_to_lds = flag(16);
    is_known_ &= !in_.goes_to_lds || (row().has(loads) && row().size_bytes <= 4);
    if (in_.has_offset || in_.has_index)
      set_source(0, vector_at(32), in_.has_offset && in_.has_index ? Type::b64 : Type::b32);
    set_source(2, field(48, 5) * 4, Type::b64);
    set_source(3, field(56, 8), Type::b32);
    set_data(40, 40, flag(55), flag(14));
  }

  Architecture architecture_;
  u64 words_;
  Instruction in_;
  bool is_known_ = true;
};

}  // namespace

std::optional<Architecture> architecture_named(std::string_view processor) {
  if (processor == "gfx908") return gfx908;
  if (processor == "gfx90a") return gfx90a;
  if (processor == "gfx950") return gfx950;
  if (processor == "gfx940" || processor == "gfx941" || processor == "gfx942" ||
      processor == "gfx9-4-generic") {
    return gfx942;
  }
  return std::nullopt;
}

Instruction decode(Architecture architecture, std::span<const std::byte> code, u32 offset) {
  u64 words = 0;
  const std::span rest = code.subspan(std::min<std::size_t>(offset, code.size()));
  std::ranges::copy(rest.first(std::min(rest.size(), sizeof words)),
                    reinterpret_cast<std::byte*>(&words));
  Instruction instruction = Decoder(architecture, words).decode();
  instruction.offset = offset;
  if (instruction.size_bytes > rest.size()) instruction.row = nullptr;
  return instruction;
}

}  // namespace understudy::mocks::gpu
