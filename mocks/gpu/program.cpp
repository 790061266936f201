#include "mocks/gpu/program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "mocks/gpu/decoder.hpp"
#include "mocks/gpu/workgroup.hpp"

namespace understudy::mocks::gpu {
namespace {

constexpr std::size_t longest_block = 256;
constexpr u32 longest_polling_loop_bytes = 128;

[[noreturn]] void refuse_instruction(Wave& wave, const Instruction& instruction) {
  const std::span<const std::byte> code = wave.group->program().image().bytes;
  u32 word = 0;
  std::memcpy(&word, &code[instruction.offset],
              std::min(sizeof word, code.size() - instruction.offset));
  // No encoding begins with these bits.
  if (word >> 27 == 0x1f) wave.stop(instruction, Problem::fault, "runs an illegal instruction");
  const char* kind = word >> 26 == 0x3c ? "image instruction" : "instruction";
  wave.stop(instruction, Problem::unmodelled, fmt::format("the {} {:#010x}", kind, word));
}

}  // namespace

Program::Program(Architecture architecture, const code_object::Image& image)
    : architecture_(architecture),
      image_(image),
      code_(std::span(image_.bytes).first(image_.code_end)),
      by_word_((image_.code_end - image_.code_start) / 4) {}

Instruction Program::instruction_at(u32 offset) const {
  Instruction instruction = decode(architecture_, code_, offset);
  if (instruction.row == nullptr) instruction.run = refuse_instruction;
  return instruction;
}

const Block& Program::add_block(u32 offset) {
  const std::scoped_lock lock(mutex_);
  Block& block = blocks_.emplace_back();
  block.end = offset;
  while (has_code_at(block.end) && block.instructions.size() < longest_block) {
    const Instruction& added = block.instructions.emplace_back(instruction_at(block.end));
    block.end += added.size_bytes;
    if (added.row == nullptr) break;
    const bool is_global_atomic = added.row->update != nullptr && added.encoding != Encoding::ds;
    block.synchronises |= added.row->has(synchronises) || added.is_coherent || is_global_atomic;
    if (added.row->has(ends_block)) break;
  }
  slot(offset).store(&block, std::memory_order_release);
  return block;
}

bool Program::is_polling_load(u32 offset) const {
  const Instruction load = instruction_at(offset);
  if (load.row == nullptr || !load.row->has(loads) || load.row->size_bytes > 8) return false;
  const auto moves_address = [&](const Instruction& each) {
    const bool sets_a_constant = each.row->name == "v_mov_b32" && each.sources[0].is_constant;
    return !sets_a_constant && each.offset != offset &&
           std::ranges::any_of(load.sources, [&](const Source& source) {
             return source.type != Type::none && each.target + 1 >= source.place &&
                    each.target - source.place < words_of(source.type) &&
                    each.target + words_of(each.row->result) > source.place;
           });
  };
  const auto only_polls = [&](u32 start, u32 end) {
    for (u32 at = start; at < end;) {
      const Instruction each = instruction_at(at);
      if (each.row == nullptr || each.row->has(stores) || each.row->name == "s_barrier" ||
          moves_address(each)) {
        return false;
      }
      at += each.size_bytes;
    }
    return true;
  };
  for (u32 at = offset; at < offset + longest_polling_loop_bytes && has_code_at(at);) {
    const Instruction each = instruction_at(at);
    if (each.row == nullptr || each.row->name == "s_endpgm") break;
    at += each.size_bytes;
    const u32 start = at + 4 * each.immediate;
    if (each.row->has(branches) && start <= offset)
      return offset - start < longest_polling_loop_bytes && only_polls(start, at);
  }
  return false;
}

}  // namespace understudy::mocks::gpu
