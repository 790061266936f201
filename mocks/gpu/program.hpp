#pragma once

// The machine code of one code object. Each part is decoded when it first runs, and only then.

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <span>
#include <understudy/code_object.hpp>
#include <vector>

#include "mocks/gpu/instruction.hpp"
#include "mocks/gpu/zeroed_array.hpp"

namespace understudy::mocks::gpu {

/// Instructions that run one after the other. Only the last may branch or wait.
struct Block {
  std::vector<Instruction> instructions;
  u32 end = 0;
  bool synchronises = false;
};

class Program {
 public:
  /// The image outlives it.
  Program(Architecture architecture, const code_object::Image& image);

  [[nodiscard]] Architecture architecture() const { return architecture_; }
  [[nodiscard]] const code_object::Image& image() const { return image_; }
  [[nodiscard]] bool has_code_at(u64 offset) const {
    return offset % 4 == 0 && offset - image_.code_start < code_.size() - image_.code_start;
  }

  /// For an offset that has code. Any thread may ask.
  const Block& block_at(u32 offset) {
    const Block* known = slot(offset).load(std::memory_order_acquire);
    return known != nullptr ? *known : add_block(offset);
  }
  [[nodiscard]] Instruction instruction_at(u32 offset) const;

  /// Whether the load there is in a small loop that reads the same address until it changes. Within
  /// a workgroup, nothing else tells an atomic load from a plain one.
  [[nodiscard]] bool is_polling_load(u32 offset) const;

 private:
  std::atomic_ref<const Block*> slot(u32 offset) {
    return std::atomic_ref(by_word_[(offset - image_.code_start) / 4]);
  }
  const Block& add_block(u32 offset);

  Architecture architecture_;
  const code_object::Image& image_;
  std::span<const std::byte> code_;  // from the start of the image to the end of its code
  ZeroedArray<const Block*> by_word_;
  std::mutex mutex_;
  std::deque<Block> blocks_;
};

}  // namespace understudy::mocks::gpu
