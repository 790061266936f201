#pragma once

// What a subject did on hardware, against what the same subject did on the simulator.

#include <span>
#include <string>
#include <vector>

#include "harness/results/results.hpp"

namespace understudy::comparison {

struct Disagreement {
  const results::CaseResult* device;
  const results::CaseResult* mock;
  std::string difference;
};

struct Tiers {
  std::size_t compared = 0;
  std::vector<Disagreement> unexplained;
  std::vector<Disagreement> declared;
};

/// A device's result is held against the simulator's on the same machine, or else against the one
/// that is most like it.
Tiers compare_tiers(std::span<const results::Run* const> runs);

}  // namespace understudy::comparison
