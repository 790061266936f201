#pragma once

// From results to a verdict, alike for `check`, `run` and `sweep`.

#include <cstdio>
#include <functional>
#include <map>
#include <optional>
#include <set>

#include "harness/cli/common/options.hpp"
#include "harness/cli/common/terminal.hpp"
#include "harness/results/baseline.hpp"
#include "harness/results/expectations/expectations.hpp"
#include "harness/results/output_files.hpp"
#include "harness/runner/isolation/workers.hpp"

namespace understudy::cli {

using isolation::WorkerPool;

/// Gathers results as they come, shows progress, and keeps the files under --out valid and recent.
class Recorder {
 public:
  /// Takes the folder of --out. Throws InputError.
  Recorder(const std::string& command, SimulationOptions options);

  /// Runs `work`, which records results, and prints the verdict, whose exit status it returns.
  /// Whatever is thrown meanwhile, the files say that the run did not finish, and why.
  int judge(std::FILE* stream, const std::function<void()>& work);

  [[nodiscard]] results::Run& heading() { return heading_; }
  /// Those of the run's suites, selected or not, where that is more than its results show.
  void set_all_cases(std::vector<std::string> names);

  /// Gets the results of --base, if it was given, once the heading is complete. Where it names a
  /// library or a program, or `is_a_subject` of another kind, `run_build` records them. Throws
  /// InputError.
  void take_base(const std::function<void(Recorder& of_base)>& run_build,
                 std::span<const results::CaseResult> planned = {}, bool is_a_subject = false);

  /// What `work` records with a recorder of its own, which prints and saves nothing.
  [[nodiscard]] results::Run run_aside(const std::string& tier,
                                       const std::function<void(Recorder&)>& work) const;
  /// Visits each result so far.
  void amend(const std::function<void(results::CaseResult&)>& change);

  /// A place in the results, whose order so does not depend on which job ends first.
  std::size_t reserve() { return reserved_++; }
  void record(std::size_t place, results::CaseResult result);
  /// Notes what any process showed of the run as a whole.
  void take_notes(const Journal& journal);
  /// Makes a problem of each fault that no journal has shown.
  void require_reached(const std::vector<std::string>& faults);
  [[nodiscard]] bool is_red(results::CaseResult result) const;

  /// Runs the pool's jobs. Where they record no results, `progress` says how far they are.
  void follow(WorkerPool& pool, const std::function<std::string()>& progress = {});

  /// How many of the results so far are not skips.
  [[nodiscard]] std::size_t executed(bool only_faults) const;

 private:
  /// As they were recorded, with no expectation or base applied.
  [[nodiscard]] results::Run unjudged() const;
  void load_expectations();
  void apply_what_is_known(results::CaseResult& result) const;
  [[nodiscard]] results::Run judged() const;
  void add_notices(results::Run& run) const;
  void save_so_far();
  void tick(const std::function<std::string()>& progress);

  SimulationOptions options_;
  results::Run heading_;
  std::optional<results::OutputFolder> out_;
  results::Expectations expectations_;
  std::optional<results::Baseline> base_;
  std::vector<std::string> all_cases_;
  std::set<std::string> used_suppressions_;
  std::set<std::string> reached_faults_;
  std::set<int> abis_;
  std::map<std::size_t, results::CaseResult> results_;
  bool is_of_base_ = false;
  std::size_t reserved_ = 0;
  std::size_t red_ = 0;
  std::size_t saved_ = 0;
  double began_at_;
  double next_save_at_ = 0;
  ProgressLine progress_;
};

/// For a command line that could not be read: results of ours in that folder become those of a run
/// that did not start.
void withdraw_results(const std::string& command, const std::string& folder,
                      const std::string& why);

}  // namespace understudy::cli
