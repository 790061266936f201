// gpu_assembly TARGET FILE...: each distinct instruction of the code objects in those files, as its
// bytes and then as we have decoded it. decoder_oracle.py has LLVM check the one against the other.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstring>
#include <fstream>
#include <unordered_set>

#include "harness/formats/code_object/reader.hpp"
#include "harness/formats/code_object/target.hpp"
#include "mocks/gpu/decoder.hpp"
#include "mocks/gpu/wave.hpp"

namespace understudy::mocks::gpu {
namespace {

std::string registers(u16 where, int words) {
  if (where == place::m0) return "m0";
  if (where == place::scc) return "src_scc";
  for (const auto& [first, name] : {std::pair{place::vcc, "vcc"},
                                    {place::exec, "exec"},
                                    {102, "flat_scratch"},
                                    {104, "xnack_mask"}}) {
    if (where / 2 == first / 2)
      return std::string(name) + (words == 2 ? "" : where == first ? "_lo" : "_hi");
  }
  const char* kind = where >= place::first_accumulator ? "a"
                     : where >= place::first_vector    ? "v"
                     : where >= 108                    ? "ttmp"
                                                       : "s";
  const int number = kind[0] == 't' ? where - 108 : where % 256;
  return fmt::format("{}[{}:{}]", kind, number, number + words - 1);
}

std::string constant(const Source& source) {
  constexpr std::array apertures{"src_shared_base", "src_shared_limit", "src_private_base",
                                 "src_private_limit"};
  const u64 value = source.constant;
  const bool is_short =
      source.type == Type::f16 || source.type == Type::b16 || source.type == Type::bf16;
  if (source.place == place::literal) {
    return fmt::format("{:#x}",
                       source.type == Type::f64 ? value >> 32 : value & (is_short ? 0xffff : ~0U));
  }
  if (source.place <= 208) return std::to_string(static_cast<i64>(value));
  if (source.place <= 238) return apertures.at((value >= private_aperture ? 2 : 0) + (value & 1));
  if (is_short || source.type == Type::two_f16) return fmt::format("{:#x}", value);
  return words_of(source.type) == 2
             ? fmt::format("{:#}", std::bit_cast<f64>(value))
             : fmt::format("{:#}", std::bit_cast<f32>(static_cast<u32>(value)));
}

class Printer {
 public:
  Printer(const Instruction& instruction, Architecture architecture)
      : in_(instruction), row_(*instruction.row), architecture_(architecture) {}

  std::string text() {
    if (in_.encoding <= Encoding::sopp) scalar();
    if (in_.encoding == Encoding::smem) scalar_memory();
    if (in_.encoding >= Encoding::vop2 && in_.encoding <= Encoding::vop3p)
      row_.has(matrix) ? matrices() : vector();
    if (in_.encoding == Encoding::ds) lds();
    if (in_.encoding >= Encoding::flat) memory();
    return fmt::format("{} {}{}", name_, fmt::join(operands_, ", "), modifiers_);
  }

 private:
  void add(u16 where, int words) {
    if (where != place::none) operands_.push_back(registers(where, words));
  }
  void add(const Source& source, int words = 0) {
    if (source.type == Type::none || source.type == Type::lane_number) return;
    operands_.push_back(source.is_constant
                            ? constant(source)
                            : registers(source.place, words != 0 ? words : words_of(source.type)));
  }
  void add_or_off(const Source& source, int words = 0) {
    source.type == Type::none ? operands_.push_back("off") : add(source, words);
  }
  void flag(bool is_set, const std::string& text) { modifiers_ += is_set ? " " + text : ""; }
  void list(const char* name, auto bit_of, std::optional<bool> last = {}) {
    std::vector<int> bits;
    for (const Source& each : in_.sources) {
      if (each.type != Type::none && bits.size() < 3) bits.push_back(bit_of(each));
    }
    if (last) bits.push_back(*last);
    flag(true, fmt::format("{}:[{}]", name, fmt::join(bits, ",")));
  }

  void scalar() {
    const std::string number = std::to_string(in_.immediate & 0xffff);
    const bool sets_register = name_.starts_with("s_setreg");
    if (sets_register) operands_.push_back(number);
    add(in_.target, words_of(row_.result));
    add(in_.sources[0]);
    if (!row_.has(accumulates)) add(in_.sources[1]);
    const bool has_none = name_ == "s_barrier" || name_ == "s_wakeup" || name_.ends_with("_inv") ||
                          name_.ends_with("_off");
    if (name_.ends_with("idx_on") ||
        ((in_.encoding == Encoding::sopk || in_.encoding == Encoding::sopp) && !sets_register &&
         !has_none))
      operands_.push_back(number);
  }

  void scalar_memory() {
    add(in_.target, row_.size_bytes != 0 ? row_.size_bytes / 4 : 2);
    add(in_.sources[2], name_.starts_with("s_buffer") ? 4 : 2);
    add(in_.sources[3]);
    if (in_.has_offset && in_.sources[3].type == Type::none)
      operands_.push_back(std::to_string(in_.immediate));
    flag(in_.has_offset && in_.sources[3].type != Type::none,
         fmt::format("offset:{}", in_.immediate));
    flag(in_.cache_bits != 0, "glc");
  }

  void vector() {
    constexpr std::array suffixes{"_e32", "_e64", "_sdwa", "_dpp"};
    if (row_.compute != nullptr && in_.encoding != Encoding::vop3p &&
        !row_.has(literal_second | literal_last | reads_accumulator))
      name_ += suffixes.at(static_cast<int>(in_.extension));
    const bool is_packed = row_.has(packed);
    const int pair = is_packed && row_.result == Type::f32 ? 2 : 0;
    add(in_.target, pair != 0 ? pair : words_of(row_.result));
    add(in_.flags_target, 2);
    for (int index = 0; index < (row_.has(accumulates) ? 2 : 3); ++index) {
      const Source& source = in_.sources[index];
      add(source, pair);
      if (source.extends_sign) operands_.back() = "sext(" + operands_.back() + ")";
      if (source.is_absolute) operands_.back() = "abs(" + operands_.back() + ")";
      if (source.negates && !is_packed) operands_.back() = "neg(" + operands_.back() + ")";
    }
    flag(row_.has(truth_table), fmt::format("bitop3:{}", in_.sources[3].constant));
    const auto is_high = [](const Source& each) { return each.part == Part::word1; };
    if (in_.encoding == Encoding::vop3p && row_.has(packed | mixed)) {
      list("op_sel", is_high);
      list("op_sel_hi", [&](const Source& each) {
        return is_packed ? each.high_part == Part::word1 : each.type == Type::f16;
      });
      if (is_packed) list("neg_lo", [](const Source& each) { return each.negates; });
      if (is_packed) list("neg_hi", [](const Source& each) { return each.high_negates; });
    } else if (in_.extension == Extension::long_form &&
               (std::ranges::any_of(in_.sources, is_high) || in_.target_part == Part::word1)) {
      list("op_sel", is_high, in_.target_part == Part::word1);
    }
    flag(in_.clamps, "clamp");
    flag(in_.output_scale != 0, std::array{"", "mul:2", "mul:4", "div:2"}.at(in_.output_scale));
    if (in_.extension == Extension::sdwa) sdwa();
    if (in_.extension == Extension::dpp) dpp();
  }

  void sdwa() {
    const auto name_of = [](Part part) {
      return std::array{"BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD"}.at(
          static_cast<int>(part));
    };
    const char* rest = std::array{"PAD", "SEXT", "PRESERVE"}.at(static_cast<int>(in_.rest));
    flag(in_.encoding != Encoding::vopc,
         fmt::format("dst_sel:{} dst_unused:UNUSED_{}", name_of(in_.target_part), rest));
    flag(true, fmt::format("src0_sel:{}", name_of(in_.sources[0].part)));
    flag(in_.encoding != Encoding::vop1, fmt::format("src1_sel:{}", name_of(in_.sources[1].part)));
  }

  void dpp() {
    const u32 control = bits_at(in_.immediate, 0, 9);
    const u32 amount = control % 16;
    flag(control < 0x100, fmt::format("quad_perm:[{},{},{},{}]", control % 4, control / 4 % 4,
                                      control / 16 % 4, control / 64 % 4));
    for (const auto& [first, name] : {std::pair{0x10U, "row_shl"},
                                      {0x11U, "row_shr"},
                                      {0x12U, "row_ror"},
                                      {0x15U, "row_newbcast"}})
      flag(control >> 4 == first, fmt::format("{}:{}", name, amount));
    flag(control >> 4 == 0x13,
         std::array{"wave_shl:1", "wave_rol:1", "wave_shr:1", "wave_ror:1"}.at(amount / 4));
    flag(
        control >> 4 == 0x14,
        std::array{"row_mirror", "row_half_mirror", "row_bcast:15", "row_bcast:31"}.at(amount % 4));
    flag(true, fmt::format("row_mask:{} bank_mask:{}", bits_at(in_.immediate, 20, 4),
                           bits_at(in_.immediate, 16, 4)));
    flag(has_bit(in_.immediate, 11), "bound_ctrl:1");
  }

  void matrices() {
    const MatrixShape shape = row_.shape;
    const int element_bytes = std::array{4, 2, 2, 1, 8}.at(static_cast<int>(shape.element));
    const int sums = shape.m * shape.m * shape.blocks * words_of(row_.result) / lane_count;
    add(in_.target, sums);
    for (int index = 0; index < 3; ++index)
      add(in_.sources[index],
          index == 2 ? sums : shape.m * shape.k * shape.blocks * element_bytes / 256);
    flag(in_.immediate != 0,
         fmt::format("cbsz:{} abid:{} blgp:{}", bits_at(in_.immediate, 0, 3),
                     bits_at(in_.immediate, 3, 4), bits_at(in_.immediate, 7, 3)));
  }

  void lds() {
    const int words = std::max(1, row_.size_bytes / 4);
    add(in_.target, row_.has(two_addresses) ? 2 * words : words);
    add(in_.sources[0]);
    add(in_.sources[1], words);
    add(in_.sources[3], words);
    flag(row_.has(two_addresses),
         fmt::format("offset0:{} offset1:{}", in_.immediate % 256, in_.immediate / 256));
    flag(!row_.has(two_addresses) && in_.immediate != 0, fmt::format("offset:{}", in_.immediate));
    flag(row_.has(synchronises), "gds");
  }

  void memory() {
    const int words = std::max(1, row_.size_bytes / 4);
    const int data_words = row_.has(two_values) ? 2 * words : words;
    if (in_.encoding == Encoding::flat) {
      name_ = std::array{"flat_", "scratch_", "global_"}.at(static_cast<int>(in_.segment)) + name_;
      add(in_.target, words);
      add_or_off(in_.sources[0]);
      add(in_.sources[1], data_words);
      if (in_.segment != Segment::flat) add_or_off(in_.sources[2]);
    } else if (row_.size_bytes != 0) {
      if (!in_.goes_to_lds) add(row_.has(loads) ? in_.target : in_.sources[1].place, data_words);
      add_or_off(in_.sources[0]);
      add(in_.sources[2], 4);
      add(in_.sources[3]);
    }
    flag(in_.has_index, "idxen");
    flag(in_.has_offset, "offen");
    flag(in_.immediate != 0, fmt::format("offset:{}", in_.immediate));
    const auto names = (architecture_ & from_gfx942) != 0 ? std::array{"sc0", "nt", "sc1"}
                                                          : std::array{"glc", "slc", "scc"};
    const bool has_fixed_bits = name_ == "buffer_wbl2" && (architecture_ & from_gfx942) == 0;
    for (int bit = 0; bit < 3; ++bit)
      flag(has_bit(in_.cache_bits, bit) && !has_fixed_bits, names.at(bit));
    flag(in_.goes_to_lds, "lds");
  }

  const Instruction& in_;
  const Row& row_;
  Architecture architecture_;
  std::string name_ = row_.name;
  std::vector<std::string> operands_;
  std::string modifiers_;
};

struct Counts {
  std::unordered_set<u64> seen;
  u64 code_objects = 0;
  u64 instructions = 0;
};

void print_code(code_object::Bytes image, const std::string& target, Counts& counts) {
  code_object::Selection selection = code_object::select_code(image, target);
  if (!selection.code) return;
  ++counts.code_objects;
  const Architecture architecture = *architecture_named(code_object::processor_of(target));
  const code_object::Image code = code_object::lay_out(selection.file);
  for (u32 offset = code.code_start; offset + 4 <= code.code_end; ++counts.instructions) {
    const Instruction instruction = decode(architecture, code.bytes, offset);
    u64 words = 0;
    std::memcpy(&words, &code.bytes[offset],
                std::min<u32>(instruction.size_bytes, code.code_end - offset));
    offset += instruction.size_bytes;
    // Zeros fill the gaps between kernels.
    if (words == 0 || !counts.seen.insert(words).second) continue;
    fmt::print("{} {:x} {}\n", instruction.size_bytes, words,
               instruction.row != nullptr ? Printer(instruction, architecture).text() : "unknown");
  }
}

// A library holds a bundle for each of its sources, each at the start of a page.
void print_file(const char* path, const std::string& target, Counts& counts) {
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  std::vector<std::byte> bytes(file.tellg());
  file.seekg(0).read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes));
  for (std::size_t start = 0; start < bytes.size(); start += 4096) {
    const code_object::Bytes rest = std::span(bytes).subspan(start);
    const code_object::Format format = code_object::format_of(rest);
    if (format == code_object::Format::unknown ||
        (format == code_object::Format::elf && start != 0))
      continue;
    try {
      print_code(rest, target, counts);
    } catch (const code_object::Malformed&) {  // NOLINT(bugprone-empty-catch): the host's own ELF
    }
  }
}

}  // namespace
}  // namespace understudy::mocks::gpu

int main(int argc, char** argv) {
  understudy::mocks::gpu::Counts counts;
  for (int index = 2; index < argc; ++index)
    understudy::mocks::gpu::print_file(argv[index], argv[1], counts);
  fmt::print("{} {}\n", counts.code_objects, counts.instructions);
}
