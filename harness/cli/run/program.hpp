#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/cli/common/options.hpp"
#include "harness/runner/isolation/workers.hpp"

namespace understudy::cli {

/// A user's command on one simulated machine, for `run` and `sweep`.
class Program {
 public:
  /// Throws InputError, also for a command that cannot be started.
  Program(std::vector<std::string> words, const SimulationOptions& options);

  /// The same command with another build of its program, or of a library that it loads. What it
  /// prints is dropped. Throws InputError.
  [[nodiscard]] Program base(const std::string& build) const;

  /// Runs it for each request, with that one's faults. With a group, it runs in the foreground.
  [[nodiscard]] isolation::Service service(int foreground_group = 0) const;

  /// From now on, the tests that this process began are not run. False where that cannot be had.
  bool leave_out_tests_of(const TestProcess& process);

  /// Set if our runtime was not loaded, could not start, or had the real one beside it.
  [[nodiscard]] std::optional<std::string> why_unchecked(const Journal& journal) const;

  /// Why the absence of findings proves nothing: that, or a run that left out what was asked for.
  [[nodiscard]] std::optional<std::string> problem_with(const Journal& journal) const;

  /// With `test`, as "Suite.Name", of that GoogleTest test alone.
  [[nodiscard]] std::string replay(const std::vector<std::string>& faults,
                                   const std::string& test = "") const;
  void describe_in(results::Run& heading) const;
  [[nodiscard]] std::string case_name(const std::string& verb) const;
  [[nodiscard]] results::CaseResult blank_result(const std::string& name, const Journal& journal,
                                                 const std::vector<std::string>& faults) const;

  std::vector<std::string> command;
  Scenario scenario;

 private:
  /// For a forked process. It returns, with an exit status, only if it fails.
  [[nodiscard]] int exec(const runner::Request& request,
                         const std::filesystem::path& scratch) const;

  bool is_base_ = false;
  std::string substitute_;                // the base's library
  std::vector<std::string> begun_tests_;  // as patterns of a GoogleTest filter
};

}  // namespace understudy::cli
