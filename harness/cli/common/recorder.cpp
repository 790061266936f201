#include "harness/cli/common/recorder.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "harness/cli/common/installation.hpp"
#include "harness/cli/common/summary.hpp"

namespace understudy::cli {

using isolation::now_seconds;

Recorder::Recorder(results::Run heading, std::filesystem::path out)
    : heading_(std::move(heading)), out_(std::move(out)), began_at_(now_seconds()) {
  heading_.complete = false;
  save_so_far();
}

void Recorder::record(std::size_t place, results::CaseResult result) {
  if (is_unexpected(result.status)) ++unexpected_;
  results_[place] = std::move(result);
}

void Recorder::follow(WorkerPool& pool) {
  try {
    pool.run([this] { tick(); });
  } catch (...) {
    progress_.erase();
    print_failures(stdout, so_far());
    std::fflush(stdout);
    save_so_far();
    throw;
  }
  progress_.erase();
}

results::Run Recorder::finish() {
  heading_.complete = true;
  results::Run run = so_far();
  if (!out_.empty()) results::save(run, out_);
  return run;
}

double Recorder::seconds() const { return now_seconds() - began_at_; }

results::Run Recorder::so_far() const {
  results::Run run = heading_;
  run.cases.reserve(results_.size());
  for (const auto& [place, result] : results_) run.cases.push_back(result);
  return run;
}

void Recorder::save_so_far() {
  if (out_.empty()) return;
  const double began = now_seconds();
  results::save(so_far(), out_);
  saved_ = results_.size();
  // Saving takes a twentieth of the time at most.
  next_save_at_ = now_seconds() + std::max(0.5, 20 * (now_seconds() - began));
}

void Recorder::tick() {
  if (progress_.is_due()) {
    progress_.show(fmt::format("{} of {} done, {} not as expected, {:.0f} s", results_.size(),
                               reserved_, unexpected_, seconds()));
  }
  if (saved_ != results_.size() && now_seconds() > next_save_at_) save_so_far();
}

results::Run heading_for(const std::string& command) {
  results::Run run{.command = command, .ran_on = installation::description()};
  run.ran_on["runtime"] = "simulator";
  return run;
}

}  // namespace understudy::cli
