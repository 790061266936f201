#pragma once

// --accept: bringing an expectation file in line with a run, with an entry for each cause.

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "harness/results/results.hpp"

namespace understudy::results {

/// No expectation has been applied to the run. `all_cases` are those of its suites, selected or
/// not. Returns a line for each change. Throws InputError.
std::vector<std::string> accept(const Run& run, std::span<const std::string> all_cases,
                                const std::filesystem::path& file);

}  // namespace understudy::results
