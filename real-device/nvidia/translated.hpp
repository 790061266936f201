#pragma once

// Values between AMD's types and NVIDIA's, by tables that the generator makes from both headers.

#include <cstddef>
#include <span>
#include <vector>

namespace understudy::nvidia {

struct Enumerator {
  long amd;
  long nvidia;
};

/// What has no counterpart becomes a number that no call takes.
int to_nvidia(std::span<const Enumerator> values, int amd);

/// One field.
struct Move {
  std::size_t amd_offset;
  std::size_t amd_bytes;
  std::size_t nvidia_offset;
  std::size_t nvidia_bytes;
  std::span<const Enumerator> values;  // empty where its bytes are copied
};

struct Layout {
  std::size_t amd_bytes;
  std::size_t nvidia_bytes;
  std::span<const Move> moves;
};

/// NVIDIA's form of what a pointer argument points to. At its end, what the call changed goes back.
class Translated {
 public:
  Translated(void* amd, const Layout& layout, std::size_t count);
  ~Translated();
  Translated(const Translated&) = delete;
  Translated& operator=(const Translated&) = delete;

  /// Null for null.
  void* get() { return amd_ == nullptr ? nullptr : nvidia_.data(); }

 private:
  std::byte* amd_;
  Layout layout_;
  std::size_t count_;
  std::vector<std::byte> nvidia_;
  std::vector<std::byte> at_first_;
};

}  // namespace understudy::nvidia
