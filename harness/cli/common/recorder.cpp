#include "harness/cli/common/recorder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <understudy/input_error.hpp>

#include "harness/cli/common/installation.hpp"
#include "harness/cli/common/verdict_text.hpp"
#include "harness/formats/suppressions.hpp"
#include "harness/results/causes/identity.hpp"
#include "harness/results/merge.hpp"
#include "harness/results/redaction.hpp"
#include "harness/results/result_text.hpp"
#include "harness/results/summary.hpp"
#include "harness/support/files.hpp"
#include "harness/support/text.hpp"

namespace understudy::cli {
namespace {

namespace fs = std::filesystem;
using isolation::now_seconds;
using results::CaseResult;
using results::Expectation;

std::vector<results::Run> stored_runs(const std::string& base, const fs::path& out) {
  std::error_code ignored;
  if (fs::exists(fs::path(base) / results::results_file, ignored)) return {results::load(base)};
  std::vector<results::Run> runs;
  for (results::StoredRun& stored : results::load_all({&base, 1})) {
    if (out.empty() || !files::is_same(stored.file, out / results::results_file)) {
      runs.push_back(std::move(stored.run));
    }
  }
  if (runs.empty()) throw InputError(fmt::format("the base {} holds no results", base));
  return runs;
}

/// A results file serves as the machine file of its run.
std::string mock_replay_of(const CaseResult& result, const fs::path& out) {
  constexpr std::string_view tier = " --tier device";
  std::string replay = result.replay;
  const std::size_t at = replay.find(tier);
  if (at == std::string::npos) return "";
  const fs::path machine = out.empty() ? "captured.toml" : out / results::results_file;
  return replay.replace(at, tier.size(),
                        fmt::format(" --machine {}{}", text::shell_quoted(machine.string()),
                                    result.rocm.empty() ? "" : " --rocm " + result.rocm));
}

void mention_new_latent_causes(results::Run& run) {
  std::set<std::string_view> said;
  for (const CaseResult& result : run.cases) {
    for (const results::Failure& failure : result.failures) {
      if (failure.standing != results::Standing::known) said.insert(failure.cause);
    }
  }
  for (const CaseResult& result : run.cases) {
    for (const results::Failure& latent : result.latent) {
      if (latent.standing == results::Standing::known || !said.insert(latent.cause).second)
        continue;
      run.notices.push_back(
          {results::latent_notice,
           fmt::format("new on the simulator, though not on the GPU this time: {}, in {}",
                       latent.title, result.name)});
    }
  }
}

}  // namespace

Recorder::Recorder(const std::string& command, SimulationOptions options)
    : options_(std::move(options)),
      heading_{.command = command,
               .tier = options_.tier,
               .complete = false,
               .ran_on = installation::description()},
      began_at_(now_seconds()) {
  heading_.ran_on["runtime"] = "simulator";
  if (options_.out.empty()) return;
  const fs::path out = options_.out;
  if (files::is_same(options_.base, out) ||
      files::is_same(options_.base, out / results::results_file)) {
    throw InputError("--out would replace the results of --base; name another folder");
  }
  out_.emplace(out);
  // An unwritable folder is then known early, and an old verdict is gone.
  save_so_far();
}

int Recorder::judge(std::FILE* stream, const std::function<void()>& work) {
  try {
    load_expectations();
    heading_.inputs = inputs_of(options_);
    work();
    heading_.complete = true;
    if (options_.is_forwarded) {
      heading_.notices.push_back({"forwarded",
                                  "with --forwarded, only what the device tier sees is checked: no "
                                  "access by a kernel or the CPU"});
    }
    if (options_.accept && summarise(unjudged()).problems.empty()) {
      if (all_cases_.empty()) {
        for (const auto& [place, result] : results_) all_cases_.push_back(result.name);
      }
      // The file is meant to be committed.
      results::Run seen = unjudged();
      redact(seen);
      std::ranges::for_each(accept(std::move(seen), all_cases_, options_.expectation_files.front()),
                            say);
      load_expectations();
    } else if (options_.accept) {
      heading_.notices.push_back(
          {"not-accepted", "nothing was accepted, since the run is incomplete"});
    }
    const results::Run run = judged();
    if (out_) out_->save(run);
    print_verdict(stream, run, options_.verbose, now_seconds() - began_at_);
    if (std::fflush(stream) != 0 && stream == stdout)
      throw InputError("cannot write to standard output");
    return static_cast<int>(summarise(run).verdict);
  } catch (const std::exception& error) {
    heading_.problems.emplace_back(error.what());
    heading_.complete = false;
    save_so_far();
    throw;
  }
}

void Recorder::load_expectations() {
  if (options_.accept && options_.expectation_files.size() != 1) {
    throw InputError("--accept needs one --expect FILE to write to");
  }
  std::vector<Expectation> entries;
  for (const std::string& file : options_.expectation_files) {
    std::error_code error;
    if (options_.accept) files::require_writable(file);
    if (options_.accept && (fs::file_size(file, error) == 0 || !fs::exists(file, error))) {
      if (fs::is_directory(fs::absolute(file).parent_path(), error)) continue;
      throw InputError(fmt::format("cannot write {}: its folder does not exist", file));
    }
    std::ranges::move(results::load_expectations(file), std::back_inserter(entries));
  }
  expectations_ = results::Expectations(std::move(entries));
}

void Recorder::set_all_cases(std::vector<std::string> names) { all_cases_ = std::move(names); }

results::Run Recorder::run_aside(const std::string& tier,
                                 const std::function<void(Recorder&)>& work) const {
  Recorder aside(heading_.command, {.tier = tier});
  aside.is_of_base_ = true;
  aside.heading_.inputs = heading_.inputs;
  work(aside);
  aside.heading_.complete = true;
  return aside.unjudged();
}

void Recorder::amend(const std::function<void(CaseResult&)>& change) {
  for (auto& [place, result] : results_) change(result);
}

void Recorder::take_base(const std::function<void(Recorder&)>& run_build,
                         std::span<const CaseResult> planned, bool is_a_subject) {
  if (options_.base.empty()) return;
  std::error_code ignored;
  if (!fs::exists(options_.base, ignored)) {
    throw InputError(fmt::format("the base {} does not exist", options_.base));
  }
  std::vector<results::Run> runs;
  if (is_a_subject || is_a_build(options_.base)) {
    runs = {run_aside(options_.tier, run_build)};
    if (heading_.command != "check" && !runs[0].problems.empty()) {
      throw InputError(
          fmt::format("with the base {}, {}", options_.base, runs[0].problems.front()));
    }
  } else {
    runs = stored_runs(options_.base, options_.out);
  }
  heading_.inputs["--base"] = "of " + runs.front().input("subject");
  base_.emplace(options_.base, runs, heading_);
  if (!planned.empty()) base_->require_overlap(planned);
  if (heading_.command == "check" && runs.front().input("subject") == heading_.input("subject")) {
    heading_.notices.push_back({"same-build", "the base has the same code as the subject"});
  }
}

void Recorder::record(std::size_t place, CaseResult result) {
  add_implied_notices(result);
  if (!options_.is_mock_tier() && !result.failures.empty())
    result.mock_replay = mock_replay_of(result, options_.out);
  if (!result.failures.empty()) {
    CaseResult so_far = result;
    apply_what_is_known(so_far);
    // On hardware, the simulator has yet to say whether a listed cause is gone.
    if (fails_the_run(so_far) &&
        (options_.is_mock_tier() || so_far.status != results::Status::xpass))
      ++red_;
  }
  results_[place] = std::move(result);
}

void Recorder::take_notes(const Journal& journal) {
  abis_.merge(journal.simulated_abis());
  for (const findings::Suppression& each : journal.suppressed)
    used_suppressions_.insert(each.place);
  for (const std::string& fault : journal.values(journal::keys::fault_reached))
    reached_faults_.insert(fault);
}

void Recorder::require_reached(const std::vector<std::string>& faults) {
  for (const std::string& fault : faults) {
    if (reached_faults_.contains(fault)) continue;
    heading_.problems.push_back(fmt::format("--fail {} was never reached", fault));
  }
}

bool Recorder::is_red(CaseResult result) const {
  apply_what_is_known(result);
  return fails_the_run(result);
}

void Recorder::follow(WorkerPool& pool, const std::function<std::string()>& progress) {
  try {
    pool.run([&] { tick(progress); });
  } catch (...) {
    progress_.erase();
    if (!is_of_base_) print_causes(stdout, judged(), options_.verbose);
    std::fflush(stdout);
    save_so_far();
    throw;
  }
  progress_.erase();
}

std::size_t Recorder::executed(bool only_faults) const {
  return std::ranges::count_if(results_, [&](const auto& each) {
    return each.second.status != results::Status::skip &&
           !(only_faults && each.second.fault.empty());
  });
}

results::Run Recorder::unjudged() const {
  results::Run run = heading_;
  run.cases.reserve(results_.size());
  for (const auto& [place, result] : results_) run.cases.push_back(result);
  number_failed_places(run.cases);
  return run;
}

void Recorder::apply_what_is_known(CaseResult& result) const {
  if (!result.latent.empty()) {
    CaseResult shown = with_latent_shown(result);
    apply_what_is_known(shown);
    for (results::Failure& latent : result.latent)
      latent.standing =
          std::ranges::find(shown.failures, latent.cause, &results::Failure::cause)->standing;
  }
  expectations_.apply(heading_.tier, result);
  if (base_) base_->compare(result);
}

results::Run Recorder::judged() const {
  results::Run run = unjudged();
  for (CaseResult& result : run.cases) {
    apply_what_is_known(result);
    // These show nothing without what they were held against.
    if (result.status == results::Status::xpass) {
      for (const std::string& file : options_.expectation_files) {
        result.replay = with_option(result.replay, "--expect", fs::absolute(file));
      }
    } else if (result.status == results::Status::skip && !result.failures.empty()) {
      result.replay = with_option(result.replay, "--base", fs::absolute(options_.base));
    }
  }
  if (!run.complete) return run;
  if (base_) base_->conclude(run);
  add_notices(run);
  // A sweep's results are its faults. Its clean run is one only where it has something to say.
  if (run.command == "sweep" && !run.cases.empty()) {
    const CaseResult& clean = run.cases.front();
    if (clean.status == results::Status::pass && clean.change != results::Change::fixed &&
        clean.notices.empty() && clean.suppressed == 0) {
      run.cases.erase(run.cases.begin());
    }
  }
  return run;
}

void Recorder::add_notices(results::Run& run) const {
  for (const int abi : abis_) {
    if (abi <= installation::newest_tried_abi) continue;
    run.notices.push_back(
        {"untried-abi",
         fmt::format("ABI {} is untried, so a finding may be the simulator's own fault", abi)});
  }
  for (const std::string& file : options_.suppression_files) {
    for (const findings::Suppression& each : findings::load_suppressions(fs::absolute(file))) {
      if (used_suppressions_.contains(each.place)) continue;
      run.notices.push_back(
          {"unused-suppression", fmt::format("{}: the suppression of {} in {} matched nothing",
                                             each.place, each.rule, each.function)});
    }
  }
  if (base_ || !options_.expectation_files.empty()) mention_new_latent_causes(run);
  add_notices_about(expectations_.entries(), all_cases_, run);
}

void Recorder::save_so_far() {
  if (!out_) return;
  const double began = now_seconds();
  out_->save(judged());
  saved_ = results_.size();
  // Saving takes a twentieth of the time at most.
  next_save_at_ = now_seconds() + std::max(0.5, 20 * (now_seconds() - began));
}

void Recorder::tick(const std::function<std::string()>& progress) {
  if (progress_.is_due()) {
    const std::string failing =
        is_of_base_ || options_.accept ? "" : fmt::format(", {} failing", red_);
    const std::string done =
        progress ? progress() : fmt::format("{} of {} done{}", results_.size(), reserved_, failing);
    progress_.show(fmt::format("{}, {:.0f} s", done, now_seconds() - began_at_));
  }
  if (saved_ != results_.size() && now_seconds() > next_save_at_) save_so_far();
}

void withdraw_results(const std::string& command, const std::string& folder,
                      const std::string& why) {
  if (!results::is_ours(fs::path(folder) / results::results_file, results::FileKind::results))
    return;
  results::OutputFolder(folder).save({.command = command, .complete = false, .problems = {why}});
}

}  // namespace understudy::cli
