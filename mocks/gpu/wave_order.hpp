#pragma once

// Which accesses of one launch come before which, for the `kernel-race` rule.
//
// A barrier orders the waves of its workgroup. Machine code does not say which atomic releases to
// which, so a wave that makes one counts as after all that has run. That can miss a race, but never
// invents one.

#include <algorithm>
#include <optional>
#include <vector>

#include "mocks/gpu/shadow.hpp"

namespace understudy::mocks::gpu {

/// Stamps are even. With this bit, other waves have read the same bytes as well.
inline constexpr Stamp with_others = 1;

struct WaveId {
  u64 workgroup : 56 = 0;
  u64 wave : 8 = 0;
};

/// What one wave knows.
struct Viewpoint {
  WaveId id;
  Stamp stamp = 0;                 // 0: its next access takes a new one
  Stamp known = with_others;       // all up to here came before it
  Stamp group_first = UINT32_MAX;  // its workgroup's from here...
  Stamp group_known = 0;           // ...to here did too
  Stamp latest = 0;
};

class WaveOrder {
 public:
  void begin_access(Viewpoint& wave) {
    if (wave.stamp == 0) [[unlikely]] {
      if (owners_.size() == most_owners) forget();
      // Past two thousand million stamps all share the last, and nothing more is found.
      if (last_ < UINT32_MAX - 4) last_ += 2;
      owners_.push_back(wave.id);
      wave.latest = wave.stamp = last_;
      wave.group_first = std::min(wave.group_first, last_);
    }
    wave.known = std::max(wave.known, forgotten_);
  }

  void acquire(Viewpoint& wave) const {
    wave.known = last_ | with_others;
    wave.stamp = 0;
  }

  /// All so far comes before all that follows.
  void forget() {
    forgotten_ = last_ | with_others;
    owners_.clear();
  }
  [[nodiscard]] bool has_forgotten() const { return forgotten_ != with_others; }
  [[nodiscard]] bool is_nearly_used_up() const { return last_ > INT32_MAX; }

  [[nodiscard]] bool is_unordered(Stamp earlier, const Viewpoint& wave) const {
    if (earlier <= wave.known || earlier == wave.stamp) return false;
    if (earlier == (wave.stamp | with_others)) return true;
    const WaveId other = *owner_of(earlier);
    return other.workgroup != wave.id.workgroup ||
           (earlier > wave.group_known && other.wave != wave.id.wave);
  }

  [[nodiscard]] std::optional<WaveId> owner_of(Stamp stamp) const {
    if (stamp <= forgotten_) return std::nullopt;
    return owners_[(stamp - forgotten_ - 1) / 2];
  }

 private:
  static constexpr std::size_t most_owners = 1 << 24;

  Stamp last_ = 0;
  Stamp forgotten_ = with_others;
  std::vector<WaveId> owners_;
};

}  // namespace understudy::mocks::gpu
