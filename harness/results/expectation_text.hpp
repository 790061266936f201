#pragma once

// Changing the text of an expectation file. toml++ forgets comments and layout, so a file is never
// written back from what it parsed.

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "harness/results/expectations.hpp"

namespace understudy::results {

/// An [[expect]] section.
std::string to_toml(const Expectation& entry);

/// What takes the place of one name or glob in an entry's `case`: itself, others, or nothing.
using CaseReplacement = std::function<std::vector<std::string>(const std::string& glob)>;

/// The valid file `content`, with the cases of the entry at `line` replaced, and `additions` after
/// that entry. One that is left without a case goes, except for its comments. Nothing where no
/// section begins at that line.
std::optional<std::string> with_entry_changed(const std::string& content, std::size_t line,
                                              const CaseReplacement& replace,
                                              std::span<const Expectation> additions);

/// With the line endings that the file has. Throws InputError, also for text that would not load.
void save_expectations(const std::string& content, const std::filesystem::path& file);

}  // namespace understudy::results
