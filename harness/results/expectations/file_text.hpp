#pragma once

// Changing the text of an expectation file. toml++ forgets comments and layout, so only the entries
// that changed are written anew, each after the comments that it had.

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "harness/results/expectations/expectations.hpp"

namespace understudy::results {

/// What takes the place of the entry at a line. Line 0 stands for the end of the file.
using Replacements = std::map<std::size_t, std::vector<Expectation>>;

/// `content` is the valid text that the file has. Throws InputError.
void replace_entries(const std::filesystem::path& file, const std::string& content,
                     const Replacements& replacements);

}  // namespace understudy::results
