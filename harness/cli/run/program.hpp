#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/cli/common/evidence.hpp"
#include "harness/cli/common/options.hpp"
#include "harness/runner/isolation/ending.hpp"

namespace understudy::cli {

/// How long a program's own children get to finish after it.
inline constexpr double straggler_seconds = 2;

/// A user's command on one simulated machine, for `run` and `sweep`.
struct Program {
  /// Throws InputError, also for a command that cannot be started.
  Program(std::vector<std::string> words, const SimulationOptions& options);

  /// For a forked process. It returns, with an exit status, only if it fails.
  [[nodiscard]] int become(const Settings& settings, const std::filesystem::path& scratch) const;

  [[nodiscard]] std::string replay(const std::vector<std::string>& faults) const;
  [[nodiscard]] results::Run heading(const std::string& our_command) const;
  [[nodiscard]] results::CaseResult blank_result(const std::string& name, const Evidence& evidence,
                                                 const std::vector<std::string>& faults) const;

  std::vector<std::string> command;
  Scenario scenario;
};

/// The crash of the program itself, or of a process under it where it is a launcher. May be null.
const crashes::Crash* crash_behind(const isolation::Ending& ending,
                                   const std::vector<crashes::Crash>& crashes);

/// "the program was killed by SIGABRT (Aborted)", or the same of one of its processes.
std::string describe_death(const isolation::Ending& ending, const crashes::Crash* crash);

/// Why the absence of findings proves nothing, if the real runtime was loaded or none was.
std::optional<std::string> doubt_about_simulation(const Evidence& evidence);

}  // namespace understudy::cli
