#pragma once

// Result files and pages get published, so they hold no home path and no value of a variable.

#include "harness/results/results.hpp"

namespace understudy::results {

/// A home folder becomes "~". In a program's command line and in what a subject said, the value of
/// a variable becomes its name, as "$NAME", so a replay command still works where it is set.
void redact(Run& run);

/// The same for a text of our own, such as a file's name.
std::string without_home(std::string text);

}  // namespace understudy::results
