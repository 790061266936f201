#pragma once

#include <string>

#include "harness/results/summary.hpp"

namespace understudy::report {

/// A GitHub workflow command for each cause that fails the run, which marks its line.
std::string to_annotations(const results::Summary& summary);

}  // namespace understudy::report
