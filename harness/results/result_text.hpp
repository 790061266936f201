#pragma once

// Results as people read them, on a terminal and in a CI system's test view.

#include <span>
#include <string>
#include <string_view>

#include "harness/results/results.hpp"
#include "harness/support/text.hpp"

namespace understudy::results {

using text::counted;

/// With its white space folded, and cut where it would be long.
std::string one_line(std::string_view text);

/// Why it did not pass, in one line.
std::string headline(const CaseResult& result);

/// The first of them in one line, as the reason for a failure.
std::string reason_for(std::span<const Finding> findings);

/// "  label    content", with further lines indented.
std::string field(std::string_view label, std::string_view content);

/// What stands before a `mock_replay`: "reproduced on the simulator".
std::string mock_label(std::span<const Failure> failures);

/// The causes, findings, last calls and replay command, as indented lines.
std::string details(const CaseResult& result);

/// "12 passed, 1 failed, 3 skipped": passes, and each other status that occurs.
std::string tally(std::span<const CaseResult* const> results);

}  // namespace understudy::results
