#pragma once

#include <string>

namespace understudy::cli {

/// Prints where two result folders differ, and returns the exit status. Throws InputError.
int compare(const std::string& first, const std::string& second);

}  // namespace understudy::cli
