#pragma once

#include <filesystem>
#include <map>

#include "harness/cli/common/terminal.hpp"
#include "harness/cli/common/workers.hpp"
#include "harness/results/results.hpp"

namespace understudy::cli {

/// Gathers results as they come, shows progress, and keeps the files under --out valid and recent.
class Recorder {
 public:
  /// Saves at once, so that an unwritable folder is known early and an old verdict is gone.
  Recorder(results::Run heading, std::filesystem::path out);

  /// A place in the results, whose order so does not depend on which job ends first.
  std::size_t reserve() { return reserved_++; }
  void record(std::size_t place, results::CaseResult result);
  [[nodiscard]] results::Run& heading() { return heading_; }

  /// Runs the pool's jobs. Whatever stops that, the results so far are saved.
  void follow(WorkerPool& pool);
  /// Saves and returns the whole.
  results::Run finish();

  [[nodiscard]] double seconds() const;

 private:
  [[nodiscard]] results::Run so_far() const;
  void save_so_far();
  void tick();

  results::Run heading_;
  std::filesystem::path out_;
  std::map<std::size_t, results::CaseResult> results_;
  std::size_t reserved_ = 0;
  std::size_t unexpected_ = 0;
  std::size_t saved_ = 0;
  double began_at_;
  double next_save_at_ = 0;
  ProgressLine progress_;
};

/// The parts of a run that every command fills alike.
results::Run heading_for(const std::string& command);

}  // namespace understudy::cli
