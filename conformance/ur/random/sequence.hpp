#pragma once

// Random legal sequences of commands. A step says nothing of events: the player derives them, so
// every subsequence is legal too, and a failure can be shrunk by leaving steps out.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace understudy::conformance::ur {

/// What a sequence works on. Objects are buffers or USM, all of `object_bytes`.
struct Scene {
  static constexpr std::size_t object_bytes = 256;
  static constexpr unsigned queues_per_device = 2;  // one in order, one out of order

  unsigned devices;
  bool buffers;
  bool kernels;

  [[nodiscard]] unsigned queues() const { return devices * queues_per_device; }
  /// For USM: two on each device, then one of host memory.
  [[nodiscard]] unsigned objects() const { return buffers ? 3 : 2 * devices + 1; }
  [[nodiscard]] bool can_use(unsigned queue, unsigned object) const {
    return buffers || object == 2 * devices || object / 2 == queue / queues_per_device;
  }
};

enum class Action : std::uint8_t { write, read, fill, copy, add, map, barrier, finish };

struct Step {
  Action action;
  unsigned queue;
  unsigned object;
  unsigned source;  // of a copy; never `object`
  std::size_t offset;
  std::size_t source_offset;
  std::size_t size;  // with the offset, a multiple of the pattern
  std::size_t pattern_bytes;
  unsigned salt;
};

using Sequence = std::vector<Step>;

Sequence random_sequence(const Scene& scene, std::uint64_t seed, std::size_t length);

/// A subsequence that still fails, and from which no single step can be left out.
Sequence shrink(Sequence failing, const std::function<bool(const Sequence&)>& fails);

/// A line for each step.
std::string describe(const Scene& scene, const Sequence& sequence);

/// After a race, all that follows would be raced too, and blamed for it.
bool has_raced();

/// Runs it on fresh objects beside a plain byte-array model, up to a race. "" if they agree.
std::string play(const Scene& scene, const Sequence& sequence);

}  // namespace understudy::conformance::ur
