#pragma once

// Results as people read them, on a terminal and in a CI system's test view.

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "harness/results/results.hpp"

namespace understudy::results {

/// Why it did not pass, in one line.
std::string headline(const CaseResult& result);

/// The first of them in one line, as the reason for a failure.
std::string summarise(std::span<const Finding> findings);

/// The cause, findings, last calls and replay command, as indented lines.
std::string details(const CaseResult& result);

/// "12 passed, 1 failed, 3 skipped": passes, and each other status that occurs.
std::string tally(std::span<const CaseResult> cases);

/// "1 case", "2 cases".
std::string counted(std::size_t count, std::string_view noun);

/// The unexpected results, with those that have one cause together, in order of appearance.
std::vector<std::vector<const CaseResult*>> group_by_cause(std::span<const CaseResult> cases);

}  // namespace understudy::results
