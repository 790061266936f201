#include <fmt/format.h>

#include <algorithm>
#include <understudy/input_error.hpp>

#include "harness/cli/common/recorder.hpp"
#include "harness/cli/common/trials.hpp"
#include "harness/cli/common/verbs.hpp"
#include "harness/cli/common/verdict_text.hpp"
#include "harness/cli/run/program_results.hpp"
#include "harness/support/containers.hpp"

namespace understudy::cli {
namespace {

using isolation::Outcome;
using results::CaseResult;

/// Under a shell or an MPI launcher, a crash arrives as the status 128 + N.
ExitStatus through_launchers(ExitStatus exit) {
  if (exit.has_exited() && contains(fatal_signals, exit.code - 128)) {
    exit.kind = ExitStatus::Kind::signalled;
    exit.code -= 128;
  }
  return exit;
}

/// Without those that the clean run has too, such as a death test's.
std::vector<Journal::Crash> crashes_beyond(const Journal& trial, const Journal& clean) {
  std::vector<Journal::Crash> found = trial.crashes;
  for (const Journal::Crash& usual : clean.crashes) {
    std::erase_if(found, [&](const Journal::Crash& crash) {
      return crash.signal == usual.signal && crash.addresses == usual.addresses;
    });
  }
  return found;
}

bool has_threads(const Journal& journal) {
  return std::ranges::any_of(journal.processes, [](const Journal::Process& process) {
    return std::ranges::any_of(process.findings, [](const journal::Raised& finding) {
      return finding.context.is_off_main_thread;
    });
  });
}

CaseResult judge_trial(const Program& program, const std::string& fault, const Outcome& outcome,
                       const Journal& clean, const std::vector<Finding>& clean_findings) {
  const ExitStatus exit = through_launchers(outcome.exit);
  CaseResult result = program.blank_result("sweep." + fault, outcome.journal, {fault});
  result.fault = fault;
  result.seconds = exit.seconds;
  result.suppressed = outcome.journal.suppressed.size();
  CaseResult hit;
  const std::string test =
      test_at(note_the_hit(outcome.journal, "", hit), outcome.journal, "sweep");
  if (!test.empty()) result.name = test;

  results::Symptoms symptoms{.findings = outcome.journal.findings(),
                             .clean_findings = clean_findings};
  const std::vector<Journal::Crash> new_crashes = crashes_beyond(outcome.journal, clean);
  // A launcher may turn a crash into any status, or none.
  const Journal::Crash* crash = crash_behind(exit, new_crashes);
  if (crash != nullptr || !exit.has_exited()) {
    symptoms.death = death_of(exit, crash);
    symptoms.suspect = hit.failed_call.substr(hit.failed_call.rfind(' ') + 1);
  }
  conclude(symptoms, result);
  result.varies = has_threads(outcome.journal);
  if (!result.failures.empty()) result.output = exit.output;
  note_the_hit(outcome.journal, "", result);
  return result;
}

void require_a_good_start(const Program& program, const Outcome& clean) {
  if (const std::optional<std::string> problem = program.problem_with(clean.journal))
    throw InputError(*problem);
  const ExitStatus& exit = clean.exit;
  const std::vector<TestProcess>& tests = clean.journal.test_processes;
  // A test that fails gets its verdict, and the others can still be swept.
  const bool has_only_failed_tests =
      exit.has_exited() && !tests.empty() && std::ranges::all_of(tests, &TestProcess::has_ended);
  if (!exit.is_success() && !has_only_failed_tests) {
    throw InputError(fmt::format("with no fault injected the program {}; see {}", to_text(exit),
                                 pasteable(program.replay({}))));
  }
}

void record_sweep(const Program& program, const SweepOptions& options, Recorder& recorder) {
  program.describe_in(recorder.heading());
  const isolation::Service service = program.service();
  WorkerPool pool(jobs_for(options.jobs, options.simulation));
  Outcome clean;
  pool.add({&service,
            {.timeout_seconds = options.timeout_seconds, .site_repeats = options.repeats},
            [&](const Outcome& outcome) { clean = outcome; }});
  recorder.follow(pool);
  require_a_good_start(program, clean);
  recorder.take_notes(clean.journal);
  for (CaseResult& result : results_of(program, "sweep", clean, {})) {
    recorder.record(recorder.reserve(), std::move(result));
  }

  const std::vector<std::string> faults =
      TrialPlanner(options.repeats).faults_for(sites_in(clean.journal));
  if (faults.empty()) throw InputError("the program made no HIP call that can fail");
  const std::vector<Finding> clean_findings = clean.journal.findings();
  const double limit_seconds =
      options.timeout_seconds != 0 ? options.timeout_seconds : trial_seconds(clean.exit.seconds);
  for (const std::string& fault : faults) {
    pool.add({&service,
              {.faults = {fault}, .timeout_seconds = limit_seconds},
              [&, place = recorder.reserve()](const Outcome& outcome) {
                recorder.take_notes(outcome.journal);
                recorder.record(
                    place, judge_trial(program, fault, outcome, clean.journal, clean_findings));
              }});
  }
  recorder.follow(pool);
  if (recorder.executed(true) == 0)
    recorder.heading().problems.emplace_back("no fault was reached");
}

}  // namespace

int sweep(const SweepOptions& options) {
  Recorder recorder("sweep", options.simulation);
  return recorder.judge(stdout, [&] {
    const Program program(options.command, options.simulation);
    program.describe_in(recorder.heading());
    recorder.take_base([&](Recorder& of_base) {
      record_sweep(program.base(options.simulation.base), options, of_base);
    });
    record_sweep(program, options, recorder);
  });
}

}  // namespace understudy::cli
