#pragma once

#include <string>
#include <vector>

#include "harness/cli/common/options.hpp"

namespace understudy::cli {

struct SweepOptions {
  SimulationOptions simulation;
  std::vector<std::string> command;
  int repeats = 1;
  int jobs = 0;                // 0: one for each processor
  double timeout_seconds = 0;  // 0: none for the clean run, and from its duration for the others
};

/// Returns the exit status. Throws InputError and Interrupted.
int sweep(const SweepOptions& options);

}  // namespace understudy::cli
