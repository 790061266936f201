#pragma once

#include <cstdio>
#include <set>
#include <string>

#include "harness/results/results.hpp"

namespace understudy::cli {

/// Each unexpected result, once for all that share its cause.
void print_failures(std::FILE* stream, const results::Run& run);

/// Why cases were skipped, then the verdict in one line.
void print_summary(std::FILE* stream, const results::Run& run, double seconds);

/// Says which of these simulators has never been built on a real ROCm of its release.
void mention_untried_abis(const std::set<int>& abis);

/// A replay command that also works where `understudy` is not on the PATH.
std::string pasteable(const std::string& replay);

/// Whether any case got further than a skip.
bool executed_any(const results::Run& run);

}  // namespace understudy::cli
