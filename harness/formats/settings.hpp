#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "harness/formats/rocm_version.hpp"

namespace understudy {

/// What a user may trade for speed, or for quiet.
struct Checks {
  bool runs_kernels = true;
  bool finds_uninitialized = false;
};

/// What the command line tells the processes under test. It travels in UNDERSTUDY_* variables,
/// so child processes inherit it; paths in it must be absolute.
struct Settings {
  std::string machine = "pair";     // a built-in name or a file
  std::optional<RocmVersion> rocm;  // unset: follow the ABI that was loaded
  std::uint64_t seed = 0;
  Checks checks;
  std::vector<std::string> faults;  // as given to --fail
  std::vector<std::filesystem::path> suppression_files;
  std::filesystem::path journal_file;  // unset: findings go to standard error
  std::filesystem::path trace_file;
  bool leaks_at_exit = false;  // report what is alive after all exit handlers
  int site_repeats = 0;        // for a sweep's clean run: as faults::arm takes it

  /// Throws InputError.
  static Settings from_environment();
  /// Every variable, with "" for what is unset, so that an outer run's values are overwritten.
  [[nodiscard]] std::vector<std::pair<std::string, std::string>> to_environment() const;
};

}  // namespace understudy
