#pragma once

// --expect and --accept.

#include <vector>

#include "harness/cli/check/plan.hpp"
#include "harness/results/expectations.hpp"

namespace understudy::cli {

/// Throws InputError, also for a file that --accept could not make.
std::vector<results::Expectation> expectations_of(const CheckOptions& options);

/// An entry for a case that was renamed would otherwise stay for ever.
void mention_unknown_cases(const std::vector<results::Expectation>& expectations, const Plan& plan);

/// Brings the file in line with the run, and says what changed. False where an unexpected pass is
/// left for a person to deal with. Throws InputError.
bool accept_results(const results::Run& run, const Plan& plan, const std::string& file);

}  // namespace understudy::cli
