#include <fmt/format.h>

#include <algorithm>
#include <understudy/input_error.hpp>

#include "harness/cli/check/case_log.hpp"
#include "harness/cli/check/device_tier.hpp"
#include "harness/cli/check/mutation.hpp"
#include "harness/cli/check/plan.hpp"
#include "harness/cli/common/fault_names.hpp"
#include "harness/cli/common/recorder.hpp"
#include "harness/cli/common/trials.hpp"
#include "harness/cli/common/verbs.hpp"
#include "harness/support/text.hpp"

namespace understudy::cli {
namespace {

using isolation::Outcome;
using results::CaseResult;
using runner::Request;

/// Runs the cases of a plan, and then the trials of a sweep or of --mutate.
class Session {
 public:
  Session(const CheckOptions& options, const Plan& plan, WorkerPool& pool, Recorder& recorder)
      : options_(options),
        pool_(pool),
        faults_(checked_faults(options.simulation.faults)),
        recorder_(recorder),
        mutation_(options, pool) {
    for (const Stage& stage : plan.stages()) add_cases(stage);
  }

  void run() {
    recorder_.follow(pool_);
    if (options_.sweep) {
      add_trials();
      recorder_.follow(pool_);
    }
    if (options_.mutate) mutation_.run(recorder_);
    recorder_.require_reached(faults_);
    add_problems(recorder_.heading().problems);
  }

 private:
  struct Entry {
    std::string name;
    std::size_t place;
    // Of a case that is being rerun.
    std::optional<CaseResult> first_failure;
    std::vector<std::string> ran_before;  // in the process where it crashed
  };

  struct CleanRun {
    const Stage* stage;
    CaseLog log;
    std::vector<journal::CallSite> sites;
  };

  void add_cases(const Stage& stage) {
    const std::size_t batch_size = device_tier::batch_size(options_);
    std::vector<Entry> batch;
    for (const std::string& name : stage.suite->cases) {
      batch.push_back({name, recorder_.reserve()});
      if (batch.size() == batch_size) pool_.add(job_for(stage, std::exchange(batch, {})));
    }
    if (!batch.empty()) pool_.add(job_for(stage, batch));
  }

  isolation::Job job_for(const Stage& stage, const std::vector<Entry>& batch) {
    Request request{.subject = stage.suite->loaded_file(),
                    .timeout_seconds = options_.timeout_seconds};
    for (const Entry& entry : batch) request.cases.push_back(entry.name);
    if (!options_.sweep) request.faults = faults_;
    if (is_swept(stage) || is_mutated(stage)) request.site_repeats = options_.repeats;
    return {&stage.runner, request, [=, this, &stage](const Outcome& outcome) {
              finish_batch(stage, batch, request, outcome);
            }};
  }

  void finish_batch(const Stage& stage, std::vector<Entry> batch, const Request& request,
                    const Outcome& outcome) {
    std::vector<std::string> ran;
    for (CaseLog& log : logs_from(stage, request, outcome)) {
      const auto entry = std::ranges::find(batch, log.name, &Entry::name);
      if (entry == batch.end()) continue;
      CaseResult result = stage.blank_result(log.name);
      judge(log, result);
      if (is_mutated(stage)) mutation_.add_clean_run(stage, result, sites_in(outcome.journal));
      if (is_swept(stage) && !log.symptoms.death && !log.symptoms.skipped) {
        clean_runs_[entry->place] = {&stage, std::move(log), sites_in(outcome.journal)};
      }
      if (entry->first_failure) {
        record_rerun(stage, *entry, std::move(result), request.faults);
      } else if (result.status == results::Status::crash && !ran.empty()) {
        pool_.add_next(job_for(stage, {{entry->name, entry->place, result, ran}}));
      } else if (may_be_the_machines_fault(result)) {
        pool_.add_next(job_for(stage, {{entry->name, entry->place, result}}));
      } else {
        record(stage, entry->place, std::move(result), request.faults);
      }
      ran.push_back(entry->name);
      batch.erase(entry);
    }
    // A crash or a failure costs one case: the rest of its batch gets a fresh process.
    if (!batch.empty()) pool_.add_next(job_for(stage, batch));
  }

  [[nodiscard]] bool may_be_the_machines_fault(const CaseResult& result) const {
    return !options_.is_mock_tier() && device_tier::is_fault_of_the_machine(result) &&
           recorder_.is_red(result);
  }

  void record_rerun(const Stage& stage, const Entry& entry, CaseResult alone,
                    const std::vector<std::string>& faults) {
    const CaseResult& first = *entry.first_failure;
    if (entry.ran_before.empty()) {
      record(stage, entry.place, device_tier::after_retry(first, std::move(alone)), faults);
    } else if (alone.status == results::Status::crash) {
      record(stage, entry.place, std::move(alone), faults);
    } else {
      record(stage, entry.place, device_tier::with_crash_after_others(first, std::move(alone)),
             faults, entry.ran_before);
    }
  }

  // A suite without a subject makes every call itself, so there is nobody to put to the test.
  [[nodiscard]] bool is_swept(const Stage& stage) const {
    return options_.sweep && stage.suite->has_subject;
  }

  [[nodiscard]] bool is_mutated(const Stage& stage) const {
    return options_.mutate && stage.suite->has_subject;
  }

  void add_trials() {
    std::map<const Stage*, TrialPlanner> planners;
    // A site goes to a case that passes if there is one, since only that can show a swallowed
    // error.
    for (const bool passes : {true, false}) {
      for (const auto& [place, clean] : clean_runs_) {
        if (clean.log.symptoms.checks.empty() != passes) continue;
        for (const std::string& fault : faults_) add_trial(clean, fault);
        if (!faults_.empty()) continue;
        TrialPlanner& planner = planners.try_emplace(clean.stage, options_.repeats).first->second;
        for (const std::string& fault : planner.faults_for(clean.sites)) add_trial(clean, fault);
      }
    }
  }

  void add_trial(const CleanRun& clean, const std::string& fault) {
    const Request request{
        .subject = clean.stage->suite->loaded_file(),
        .cases = {clean.log.name},
        .faults = {fault},
        .timeout_seconds = std::min(options_.timeout_seconds, trial_seconds(clean.log.seconds)),
        .blames_swallowing = clean.log.symptoms.checks.empty()};
    pool_.add({&clean.stage->runner, request,
               [this, &clean, request, place = recorder_.reserve()](const Outcome& outcome) {
                 CaseResult result = clean.stage->blank_result(clean.log.name);
                 result.fault = request.faults.front();
                 judge_trial(logs_from(*clean.stage, request, outcome).front(), clean.log,
                             outcome.journal, result);
                 record(*clean.stage, place, std::move(result), request.faults);
               }});
  }

  std::vector<CaseLog> logs_from(const Stage& stage, const Request& request,
                                 const Outcome& outcome) {
    recorder_.take_notes(outcome.journal);
    return logs_of(*stage.suite, request, outcome, recorder_.heading().api);
  }

  void record(const Stage& stage, std::size_t place, CaseResult result,
              const std::vector<std::string>& faults,
              const std::vector<std::string>& ran_before = {}) {
    result.replay = replay_of(stage, result, faults, ran_before);
    recorder_.record(place, std::move(result));
  }

  [[nodiscard]] std::string replay_of(const Stage& stage, const CaseResult& result,
                                      const std::vector<std::string>& faults,
                                      const std::vector<std::string>& ran_before) const {
    std::vector<std::string> words = {"check"};
    const auto add = [&](const std::vector<std::string>& more) {
      words.insert(words.end(), more.begin(), more.end());
    };
    add(stage.suite->arguments);
    for (const std::string& name : ran_before) add({"--filter", name});
    add({"--filter", result.name});
    add(stage.scenario->arguments());
    if (options_.timeout_seconds != default_case_seconds) {
      add({"--timeout", fmt::format("{}", options_.timeout_seconds)});
    }
    if (!result.fault.empty()) add({"--sweep"});
    for (const std::string& fault : faults) add({"--fail", fault});
    return replay_command(words);
  }

  void add_problems(std::vector<std::string>& problems) const {
    const std::size_t executed = recorder_.executed(false);
    if (!problems.empty() || executed == 0) return;
    if (executed < options_.required_cases) {
      problems.push_back(fmt::format("--require-cases is {}, but only {} executed",
                                     options_.required_cases, executed));
    } else if (options_.sweep && recorder_.executed(true) == 0) {
      problems.emplace_back("--sweep injected no fault: no subject made a HIP call that can fail");
    }
  }

  const CheckOptions& options_;
  WorkerPool& pool_;
  std::vector<std::string> faults_;
  Recorder& recorder_;
  Mutation mutation_;
  std::map<std::size_t, CleanRun> clean_runs_;  // by place, so trials come in a fixed order
};

/// `before_the_cases` runs once every mistake in the options has been found.
void record_check(const CheckOptions& options, Recorder& recorder,
                  const std::function<void(const Plan&)>& before_the_cases = {}) {
  Plan plan(options);
  checked_faults(options.simulation.faults);
  {
    WorkerPool pool(jobs_for(options.jobs, options.simulation));
    plan.list_cases(pool);
    plan.try_subjects(pool);
  }
  plan.describe_in(recorder.heading());
  recorder.set_all_cases(plan.all_cases());
  for (const Journal& journal : plan.start_journals()) recorder.take_notes(journal);
  if (before_the_cases) before_the_cases(plan);
  WorkerPool pool(jobs_for(options.jobs, options.simulation));
  Session(options, plan, pool, recorder).run();
}

void try_on_simulator(const CheckOptions& options, Recorder& recorder) {
  device_tier::try_on_simulator(
      options, recorder, [](const CheckOptions& mock, Recorder& its) { record_check(mock, its); });
}

void take_base(const CheckOptions& options, const Plan& plan, Recorder& recorder) {
  std::vector<CaseResult> planned;
  for (const Stage& stage : plan.stages()) {
    for (const std::string& name : stage.suite->cases) planned.push_back(stage.blank_result(name));
  }
  recorder.take_base(
      [&](Recorder& of_base) {
        CheckOptions with_base = options;
        with_base.suites = requested_suites(options);
        const bool is_an_adapter =
            options.subject.empty() && (options.suites.empty() || !options.adapter.empty());
        (is_an_adapter ? with_base.adapter : with_base.subject) = options.simulation.base;
        with_base.is_of_base = true;
        with_base.mutate = false;
        record_check(with_base, of_base);
        try_on_simulator(with_base, of_base);
      },
      planned, !shims::suite_for(options.simulation.base).empty());
}

int list_cases(const CheckOptions& options) {
  Plan plan(options);
  WorkerPool pool(jobs_for(options.jobs, options.simulation));
  plan.list_cases(pool);
  for (const SuiteProgram& suite : plan.suites()) {
    for (const std::string& name : suite.cases) fmt::print("{}\n", text::printable(name));
  }
  return all_as_expected;
}

}  // namespace

int check(const CheckOptions& options) {
  if (options.list) return list_cases(options);
  Recorder recorder("check", options.simulation);
  return recorder.judge(stdout, [&] {
    if (options.mutate && !options.is_mock_tier()) {
      throw InputError(
          "--mutate needs the simulator: without its waits and frees, a subject could "
          "upset a real GPU");
    }
    if (options.mutate && (options.sweep || !options.simulation.faults.empty())) {
      throw InputError("--mutate cannot be combined with --sweep or --fail");
    }
    record_check(options, recorder, [&](const Plan& plan) {
      if (!options.simulation.base.empty()) take_base(options, plan, recorder);
    });
    try_on_simulator(options, recorder);
  });
}

}  // namespace understudy::cli
