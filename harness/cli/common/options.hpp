#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/formats/exit_status.hpp"
#include "harness/formats/settings.hpp"
#include "harness/results/results.hpp"

namespace understudy::cli {

/// What `check`, `run` and `sweep` share, as typed. Only `check` takes several machines or
/// releases.
struct SimulationOptions {
  std::vector<std::string> machines;
  std::vector<std::string> rocms;
  std::uint64_t seed = 0;
  std::string kernels = "run";
  std::string enabled_rule;
  std::vector<std::string> suppression_files;
  std::vector<std::string> faults;
  std::string out;
  std::vector<std::string> expectation_files;
  bool accept = false;
  std::string base;
  bool verbose = false;
  std::string tier = "mock";
  std::size_t required_devices = 0;
  bool is_forwarded = false;

  [[nodiscard]] bool is_mock_tier() const { return tier == "mock"; }
};

/// One machine under one release.
struct Scenario {
  results::Machine machine;
  Settings settings;  // without a journal
  bool is_simulated = true;
  std::map<std::string, std::string> real_runtime;  // otherwise: its platform and versions
  bool is_forwarded = false;                        // the simulator is in the real runtime's place
  std::string why_no_gpu;                           // for a real runtime that has none

  /// The options that select it again, from any folder.
  [[nodiscard]] std::vector<std::string> arguments() const;
};

/// Checks every option, so that a mistake is one line before anything runs. Throws InputError.
std::vector<Scenario> scenarios_of(const SimulationOptions& options);

/// Those that decide results, for results::Run::inputs.
std::map<std::string, std::string> inputs_of(const SimulationOptions& options);

/// Whether --base names a library or a program, and not stored results.
bool is_a_build(const std::string& base);

/// The words as a line for a POSIX shell, after "understudy".
std::string replay_command(const std::vector<std::string>& words);

/// Such a line with one more option of ours.
std::string with_option(std::string replay, std::string_view option, const std::string& value);

/// How many run at once. `asked` is --jobs, or 0.
int jobs_for(int asked, const SimulationOptions& options);

}  // namespace understudy::cli
