#pragma once

#include "harness/cli/common/options.hpp"
#include "harness/results/comparison/sequences.hpp"

namespace understudy::cli {

/// Plays sequences in batches, on the simulator or on the bare real runtime. One that ends its
/// process has that for its answer. It throws InputError and Interrupted.
comparison::Play sequence_player(const Scenario& scenario, int jobs);

}  // namespace understudy::cli
