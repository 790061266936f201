#pragma once

#include <string>
#include <vector>

namespace understudy::mocks::sycl {

/// Set for a process that runs one test on behalf of another.
inline constexpr const char* child_variable = "UNDERSTUDY_SYCL_CHILD";

struct TestName {
  std::string suite;
  std::string test;
};

struct FreshRun {
  std::vector<std::string> command;  // this program's own
  std::vector<TestName> tests;
  std::string output;  // as given to --gtest_output
  bool stops_at_failure = false;
};

/// Runs each test in a new process of this program, and reports as GoogleTest does.
/// Returns the exit status.
int run_in_fresh_processes(const FreshRun& run);

}  // namespace understudy::mocks::sycl
