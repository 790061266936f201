#pragma once

#include <string_view>

namespace understudy {

/// For a process under test in which we cannot go on: prints the cause, tells the runner, and
/// exits with 2.
[[noreturn]] void cannot_run(std::string_view cause);

}  // namespace understudy
