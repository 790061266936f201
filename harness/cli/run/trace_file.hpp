#pragma once

#include "harness/cli/run/run.hpp"

namespace understudy::cli {

/// Throws InputError where --trace names one of the run's inputs, or a file that is no trace.
void require_free_for_a_trace(const RunOptions& options);

}  // namespace understudy::cli
