#pragma once

#include <cstdio>
#include <string>

#include "harness/results/results.hpp"

namespace understudy::cli {

/// Each cause once, or with `verbose` every failure in full; then what limits the verdict, and last
/// the verdict. On GitHub, each red cause is also an annotation.
void print_verdict(std::FILE* stream, const results::Run& run, bool verbose, double seconds);

/// Only the causes, for a run that was cut short.
void print_causes(std::FILE* stream, const results::Run& run, bool verbose);

/// A replay command that also works where `understudy` is not on the PATH.
std::string pasteable(const std::string& replay);

}  // namespace understudy::cli
