#pragma once

#include <string>
#include <vector>

#include "harness/cli/common/options.hpp"

namespace understudy::cli {

struct RunOptions {
  SimulationOptions simulation;
  std::vector<std::string> command;
  std::string trace_file;
};

/// Returns the exit status. Throws InputError.
int run(const RunOptions& options);

}  // namespace understudy::cli
