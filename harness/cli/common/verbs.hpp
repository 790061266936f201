#pragma once

// What main.cpp calls, and with which options.

#include <string>
#include <vector>

#include "harness/cli/common/options.hpp"

namespace understudy::cli {

inline constexpr double default_case_seconds = 30;

struct CheckOptions {
  SimulationOptions simulation;
  std::string adapter;
  std::string subject;
  std::vector<std::string> suites;
  std::vector<std::string> filters;
  std::vector<std::string> exclusions;
  bool sweep = false;
  bool mutate = false;
  int repeats = 1;
  int jobs = 0;  // 0: as many as suit the tier
  std::string shard = "1/1";
  double timeout_seconds = default_case_seconds;
  bool list = false;
  std::size_t required_cases = 0;
  bool is_of_base = false;

  [[nodiscard]] bool is_mock_tier() const { return simulation.is_mock_tier(); }
};

struct RunOptions {
  SimulationOptions simulation;
  std::vector<std::string> command;
  std::string trace_file;
  int seeds = 1;
};

struct SweepOptions {
  SimulationOptions simulation;
  std::vector<std::string> command;
  int repeats = 1;
  int jobs = 0;                // 0: one for each processor
  double timeout_seconds = 0;  // 0: none for the clean run, and from its duration for the others
};

struct CalibrateOptions {
  std::string out = "understudy-calibration.txt";
  std::vector<std::string> suites;
  std::size_t sequences = 10'000;
  std::uint64_t seed = 0;
  int jobs = 1;
};

/// Each returns its exit status, and throws InputError and Interrupted.
int check(const CheckOptions& options);
int run(const RunOptions& options);
int sweep(const SweepOptions& options);
int calibrate(const CalibrateOptions& options);
/// Prints this machine as a machine file of that name.
int capture(const std::string& name);
/// Prints where two result folders differ.
int compare(const std::string& first, const std::string& second);

}  // namespace understudy::cli
