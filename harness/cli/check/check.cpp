#include "harness/cli/check/check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "harness/cli/check/device_tier.hpp"
#include "harness/cli/check/known_failures.hpp"
#include "harness/cli/check/plan.hpp"
#include "harness/cli/check/verdict.hpp"
#include "harness/cli/common/fault_names.hpp"
#include "harness/cli/common/recorder.hpp"
#include "harness/cli/common/summary.hpp"
#include "harness/cli/sweep/trials.hpp"
#include "harness/faults/fault.hpp"
#include "harness/results/expectations.hpp"
#include "harness/support/input_error.hpp"
#include "harness/support/text.hpp"

namespace understudy::cli {
namespace {

namespace fs = std::filesystem;
using results::CaseResult;
using results::Expectation;
using runner::Request;

/// Runs the cases of a plan, and then the trials of a sweep.
class Session {
 public:
  Session(const CheckOptions& options, const Plan& plan, WorkerPool& pool,
          std::vector<std::string> faults, const std::vector<Expectation>& expectations)
      : options_(options),
        pool_(pool),
        faults_(std::move(faults)),
        expectations_(expectations),
        recorder_(plan.heading(), options.simulation.out) {
    for (const Stage& stage : plan.stages()) add_cases(stage);
  }

  results::Run run() {
    recorder_.follow(pool_);
    if (options_.sweep) {
      add_trials();
      recorder_.follow(pool_);
    }
    return recorder_.finish();
  }

  [[nodiscard]] double seconds() const { return recorder_.seconds(); }

  /// Of those that --fail named.
  [[nodiscard]] std::optional<std::string> unreached_fault() const {
    for (const std::string& fault : faults_) {
      if (!reached_faults_.contains(fault)) return fault;
    }
    return std::nullopt;
  }

 private:
  struct Entry {
    std::string name;
    std::size_t place;
    std::optional<CaseResult> first_failure;  // of a case that is being rerun
  };

  struct CleanRun {
    const Stage* stage;
    Account account;
    std::vector<std::string> sites;
  };

  void add_cases(const Stage& stage) {
    const std::size_t batch_size = options_.is_mock_tier() ? 1 : device_tier::batch_size;
    std::vector<Entry> batch;
    for (const std::string& name : stage.suite->cases) {
      batch.push_back({name, recorder_.reserve()});
      if (batch.size() == batch_size) pool_.add(job_for(stage, std::exchange(batch, {})));
    }
    if (!batch.empty()) pool_.add(job_for(stage, batch));
  }

  Job job_for(const Stage& stage, const std::vector<Entry>& batch) {
    Request request{.subject = stage.suite->subject.path,
                    .timeout_seconds = options_.timeout_seconds};
    for (const Entry& entry : batch) request.cases.push_back(entry.name);
    if (!options_.sweep) request.faults = faults_;
    if (is_swept(stage)) request.site_repeats = options_.repeats;
    return {&stage.runner, to_message(request), [=, this, &stage](const Outcome& outcome) {
              finish_batch(stage, batch, request, outcome);
            }};
  }

  void finish_batch(const Stage& stage, std::vector<Entry> batch, const Request& request,
                    const Outcome& outcome) {
    for (Account& account : accounts_from(request, outcome)) {
      const auto entry = std::ranges::find(batch, account.name, &Entry::name);
      if (entry == batch.end()) continue;
      CaseResult result = stage.blank_result(account.name);
      judge(account, result);
      if (is_swept(stage) && account.death == results::Status::pass && !account.skipped) {
        clean_runs_[entry->place] = {&stage, std::move(account), sites_in(outcome.evidence)};
      }
      if (entry->first_failure) result = after_rerun(*entry->first_failure, std::move(result));
      if (!entry->first_failure && deserves_rerun(result)) {
        pool_.add_next(job_for(stage, {{entry->name, entry->place, result}}));
      } else {
        record(stage, entry->place, std::move(result), request.faults);
      }
      batch.erase(entry);
    }
    // A crash or a failure costs one case: the rest of its batch gets a fresh process.
    if (!batch.empty()) pool_.add_next(job_for(stage, batch));
  }

  // On a real GPU another job, or an earlier case of the batch, may be to blame.
  [[nodiscard]] bool deserves_rerun(CaseResult result) const {
    if (options_.is_mock_tier()) return false;
    apply_expectations(expectations_, options_.tier, result);
    return is_failure(result.status);
  }

  static CaseResult after_rerun(const CaseResult& first, CaseResult second) {
    if (second.status != results::Status::pass) return first;
    second.flaky = first.reason;
    return second;
  }

  // A suite without a subject makes every call itself, so there is nobody to put to the test.
  [[nodiscard]] bool is_swept(const Stage& stage) const {
    return options_.sweep && stage.suite->has_subject;
  }

  void add_trials() {
    std::map<const Stage*, TrialPlanner> planners;
    // A site goes to a case that passes if there is one, since only that can show a swallowed
    // error.
    for (const bool passes : {true, false}) {
      for (const auto& [place, clean] : clean_runs_) {
        if (clean.account.failures.empty() != passes) continue;
        for (const std::string& fault : faults_) add_trial(clean, fault);
        if (!faults_.empty()) continue;
        TrialPlanner& planner = planners.try_emplace(clean.stage, options_.repeats).first->second;
        for (const Trial& trial : planner.trials_for(clean.sites)) add_trial(clean, trial.fault);
      }
    }
  }

  void add_trial(const CleanRun& clean, const std::string& fault) {
    const Request request{
        .subject = clean.stage->suite->subject.path,
        .cases = {clean.account.name},
        .faults = {fault},
        .timeout_seconds = std::min(options_.timeout_seconds, trial_seconds(clean.account.seconds)),
        .blames_swallowing = clean.account.failures.empty()};
    pool_.add({&clean.stage->runner, to_message(request),
               [this, &clean, request, place = recorder_.reserve()](const Outcome& outcome) {
                 CaseResult result = clean.stage->blank_result(clean.account.name);
                 result.fault = request.faults.front();
                 judge_trial(accounts_from(request, outcome).front(), clean.account,
                             outcome.evidence, result);
                 record(*clean.stage, place, std::move(result), request.faults);
               }});
  }

  std::vector<Account> accounts_from(const Request& request, const Outcome& outcome) {
    for (std::string& fault : outcome.evidence.notes(faults::fault_reached_note)) {
      reached_faults_.insert(std::move(fault));
    }
    return accounts_of(request, outcome, recorder_.heading().api);
  }

  void record(const Stage& stage, std::size_t place, CaseResult result,
              const std::vector<std::string>& faults) {
    apply_expectations(expectations_, options_.tier, result);
    result.replay = replay_of(stage, result, faults);
    recorder_.record(place, std::move(result));
  }

  [[nodiscard]] std::string replay_of(const Stage& stage, const CaseResult& result,
                                      const std::vector<std::string>& faults) const {
    std::vector<std::string> words = {"check"};
    const auto add = [&](const std::vector<std::string>& more) {
      words.insert(words.end(), more.begin(), more.end());
    };
    add(stage.suite->arguments);
    add({"--filter", result.name});
    add(stage.scenario->arguments());
    if (options_.timeout_seconds != default_case_seconds) {
      add({"--timeout", fmt::format("{}", options_.timeout_seconds)});
    }
    if (result.status == results::Status::xpass) {
      for (const std::string& file : options_.expectation_files) {
        add({"--expect", fs::absolute(file)});
      }
    }
    if (!result.fault.empty()) add({"--sweep"});
    for (const std::string& fault : faults) add({"--fail", fault});
    return replay_command(words);
  }

  const CheckOptions& options_;
  WorkerPool& pool_;
  std::vector<std::string> faults_;
  const std::vector<Expectation>& expectations_;
  Recorder recorder_;
  std::set<std::string> reached_faults_;
  std::map<std::size_t, CleanRun> clean_runs_;  // by place, so trials come in a fixed order
};

bool is_as_expected(const CheckOptions& options, const results::Run& run, const Plan& plan,
                    bool lacks_a_fault) {
  if (!options.accept) {
    return std::ranges::none_of(run.cases, results::is_unexpected, &CaseResult::status);
  }
  if (lacks_a_fault && results::count(run.cases, results::Status::xpass) != 0) {
    say("nothing was accepted, since a case may have passed only for want of that fault");
    return false;
  }
  return accept_results(run, plan, options.expectation_files.front());
}

int exit_status(const CheckOptions& options, const results::Run& run, const Plan& plan,
                const std::optional<std::string>& unreached) {
  if (unreached) say(fmt::format("--fail {} was never reached", *unreached));
  if (!is_as_expected(options, run, plan, unreached.has_value())) return found_trouble;
  if (unreached) return could_not_run;
  if (!executed_any(run)) throw InputError("no case executed: all were skipped");
  const std::size_t executed = run.cases.size() - results::count(run.cases, results::Status::skip);
  if (executed < options.required_cases) {
    throw InputError(fmt::format("--require-cases is {}, but only {} executed",
                                 options.required_cases, executed));
  }
  const auto is_a_trial = [](const CaseResult& result) {
    return !result.fault.empty() && result.status != results::Status::skip;
  };
  if (options.sweep && std::ranges::none_of(run.cases, is_a_trial)) {
    throw InputError("--sweep injected no fault: no subject made a HIP call that can fail");
  }
  return all_as_expected;
}

}  // namespace

int check(const CheckOptions& options) {
  Plan plan(options);
  const std::vector<Expectation> expectations = expectations_of(options);
  std::vector<std::string> faults = checked_faults(options.simulation.faults);

  // Cases that share a real GPU would disturb each other.
  WorkerPool pool(options.jobs != 0 ? options.jobs : options.is_mock_tier() ? default_jobs() : 1);
  plan.list_cases(pool);
  if (options.list) {
    for (const SuiteProgram& suite : plan.suites()) {
      for (const std::string& name : suite.cases) fmt::print("{}\n", text::printable(name));
    }
    return all_as_expected;
  }
  plan.try_subjects(pool);
  mention_unknown_cases(expectations, plan);

  Session session(options, plan, pool, std::move(faults), expectations);
  const results::Run run = session.run();
  print_failures(stdout, run);
  print_summary(stdout, run, session.seconds());
  mention_untried_abis(plan.simulated_abis());
  return exit_status(options, run, plan, session.unreached_fault());
}

}  // namespace understudy::cli
