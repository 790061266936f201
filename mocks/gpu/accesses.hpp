#pragma once

// Carries out the loads, stores and atomics of a wave, and checks each.

#include <span>

#include "mocks/gpu/wave.hpp"

namespace understudy::mocks::gpu {

enum class Space : u8 { memory, lds, stack, flat };

struct Addresses {
  Space space;
  LaneMask lanes;
  alignas(32) std::array<u64, lane_count> of_lane;
};

inline constexpr int most_bytes_of_a_lane = 16;

/// `data` has `size_bytes` for each lane, one lane after the other. A load that is refused gives
/// zeros, and a store that is refused is dropped.
void transfer(Wave& wave, const Instruction& instruction, const Addresses& addresses,
              int size_bytes, bool writes, std::byte* data);

using LaneValues = std::array<u64, lane_count>;

/// Applies the row's update for each lane in turn, and leaves the old values in `data`.
void update_atomically(Wave& wave, const Instruction& instruction, const Addresses& addresses,
                       LaneValues& data, const LaneValues& second);

void load_scalars(Wave& wave, const Instruction& instruction, u64 address, std::span<u32> into);

}  // namespace understudy::mocks::gpu
