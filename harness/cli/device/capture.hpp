#pragma once

#include <string>

namespace understudy::cli {

/// Prints this machine as a machine file of that name, and returns the exit status. Throws
/// InputError and Interrupted.
int capture(const std::string& name);

}  // namespace understudy::cli
