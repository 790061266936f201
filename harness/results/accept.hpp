#pragma once

// --accept: bringing an expectation file in line with a run. Its comments always stay.

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "harness/results/results.hpp"

namespace understudy::results {

/// Adds an entry for each case of the run that failed unexpectedly, and returns their number.
/// Throws InputError.
std::size_t accept_failures(const Run& run, const std::filesystem::path& file);

struct Withdrawal {
  std::vector<std::string> done;  // a line for each entry that was removed or narrowed
  std::vector<std::string> left;  // a line for each that a person must narrow, and why
};

/// Takes the cases that passed out of their entries, and keeps what those say of anything else.
/// `all_cases` are those of the run's suites, selected or not. Throws InputError.
Withdrawal withdraw_passes(const Run& run, std::span<const std::string> all_cases,
                           const std::filesystem::path& file);

}  // namespace understudy::results
