#include "real-device/nvidia/translated.hpp"

#include <algorithm>
#include <climits>
#include <cstring>

namespace understudy::nvidia {
namespace {

int to_amd(std::span<const Enumerator> values, int nvidia) {
  const auto found = std::ranges::find(values, nvidia, &Enumerator::nvidia);
  return found == values.end() ? nvidia : static_cast<int>(found->amd);
}

void move_field(std::span<std::byte> to, std::span<const std::byte> from,
                std::span<const Enumerator> values,
                int (*convert)(std::span<const Enumerator>, int)) {
  std::ranges::fill(to, std::byte{0});
  std::memcpy(to.data(), from.data(), std::min(to.size(), from.size()));
  if (values.empty()) return;
  int value = 0;
  std::memcpy(&value, to.data(), sizeof value);
  value = convert(values, value);
  std::memcpy(to.data(), &value, sizeof value);
}

}  // namespace

int to_nvidia(std::span<const Enumerator> values, int amd) {
  const auto found = std::ranges::find(values, amd, &Enumerator::amd);
  return found == values.end() ? INT_MAX - 1 : static_cast<int>(found->nvidia);
}

Translated::Translated(void* amd, const Layout& layout, std::size_t count)
    : amd_(static_cast<std::byte*>(amd)),
      layout_(layout),
      count_(amd == nullptr ? 0 : count),
      nvidia_(std::max<std::size_t>(count_, 1) * layout.nvidia_bytes) {
  for (std::size_t index = 0; index < count_; ++index) {
    for (const Move& move : layout_.moves) {
      move_field({&nvidia_[index * layout_.nvidia_bytes + move.nvidia_offset], move.nvidia_bytes},
                 {amd_ + index * layout_.amd_bytes + move.amd_offset, move.amd_bytes}, move.values,
                 to_nvidia);
    }
  }
  at_first_ = nvidia_;
}

Translated::~Translated() {
  for (std::size_t index = 0; index < count_; ++index) {
    for (const Move& move : layout_.moves) {
      const std::size_t offset = index * layout_.nvidia_bytes + move.nvidia_offset;
      if (std::memcmp(&nvidia_[offset], &at_first_[offset], move.nvidia_bytes) == 0) continue;
      move_field({amd_ + index * layout_.amd_bytes + move.amd_offset, move.amd_bytes},
                 {&nvidia_[offset], move.nvidia_bytes}, move.values, to_amd);
    }
  }
}

}  // namespace understudy::nvidia
