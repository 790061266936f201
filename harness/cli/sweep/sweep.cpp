#include "harness/cli/sweep/sweep.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "harness/cli/common/environment.hpp"
#include "harness/cli/common/recorder.hpp"
#include "harness/cli/common/summary.hpp"
#include "harness/cli/run/program.hpp"
#include "harness/cli/sweep/trials.hpp"
#include "harness/results/wording.hpp"
#include "harness/runner/isolation/supervisor.hpp"
#include "harness/support/input_error.hpp"

namespace understudy::cli {
namespace {

using isolation::Ending;
using results::Status;

/// A request is the fault, or "" for the clean run, and the time limit.
Service rerunner(const Program& program, int repeats) {
  return [&, repeats](isolation::Channel& owner, const std::filesystem::path& scratch) {
    isolation::Supervisor supervisor(owner);
    while (const std::optional<isolation::Message> request = owner.receive()) {
      Settings settings = program.scenario.settings;
      if (const std::string& fault = request->at(0); fault.empty()) {
        settings.site_repeats = repeats;
      } else {
        settings.faults = {fault};
      }
      const auto ending = supervisor.run(
          {.timeout_seconds = std::stod(request->at(1)), .straggler_seconds = straggler_seconds},
          [&] { return program.become(settings, scratch); });
      if (!ending) break;
      owner.send(to_message(*ending));
    }
    return EXIT_SUCCESS;
  };
}

Ending ending_of(const Outcome& outcome) {
  return outcome.reply ? isolation::ending_from(*outcome.reply) : outcome.worker_ending;
}

/// Under a shell or an MPI launcher, a crash arrives as the status 128 + N.
Ending through_launchers(Ending ending) {
  for (const int signal : crashes::fatal_signals) {
    if (ending.kind == Ending::Kind::exited && ending.code == 128 + signal) {
      ending.kind = Ending::Kind::signalled;
      ending.code = signal;
    }
  }
  return ending;
}

/// Without those that the clean run has too, such as a death test's.
std::vector<crashes::Crash> crashes_beyond(const Evidence& trial, const Evidence& clean) {
  std::vector<crashes::Crash> found = trial.crashes;
  for (const crashes::Crash& usual : clean.crashes) std::erase(found, usual);
  return found;
}

results::CaseResult judge_trial(const Program& program, const Trial& trial, const Outcome& outcome,
                                const Evidence& clean) {
  const std::string& fault = trial.fault;
  const Ending ending = through_launchers(ending_of(outcome));
  results::CaseResult result = program.blank_result("sweep." + fault, outcome.evidence, {fault});
  result.fault = fault;
  result.seconds = ending.seconds;
  result.findings = findings_beyond(outcome.evidence.findings(), clean.findings());
  const std::vector<crashes::Crash> new_crashes = crashes_beyond(outcome.evidence, clean);
  // A launcher may turn a crash into any status, or none.
  const crashes::Crash* crash = crash_behind(ending, new_crashes);
  if (crash != nullptr) result.stack = stack_lines(*crash);
  if (crash != nullptr || ending.kind != Ending::Kind::exited) {
    result.status = ending.kind == Ending::Kind::timed_out ? Status::timeout : Status::crash;
    result.reason = fmt::format("{} after {} failed\nat {}", describe_death(ending, crash),
                                fault.substr(0, fault.find(':')), trial.place);
  } else if (!result.findings.empty()) {
    result.status = Status::fail;
    result.reason = results::summarise(result.findings);
  }
  if (result.status != Status::pass) result.output = ending.output;
  mark_if_unreached(outcome.evidence, result);
  return result;
}

void require_a_good_start(const Program& program, const Outcome& clean) {
  if (const Ending ending = ending_of(clean); !ending.is_success()) {
    throw InputError(fmt::format("with no fault injected the program {}; see {}", to_text(ending),
                                 pasteable(program.replay({}))));
  }
  if (const std::optional<std::string> doubt = doubt_about_simulation(clean.evidence)) {
    throw InputError(*doubt);
  }
}

}  // namespace

int sweep(const SweepOptions& options) {
  const Program program(options.command, options.simulation);
  const Service service = rerunner(program, options.repeats);
  Recorder recorder(program.heading("sweep"), options.simulation.out);
  WorkerPool pool(options.jobs == 0 ? default_jobs() : options.jobs);

  Outcome clean;
  pool.add({&service, {"", std::to_string(options.timeout_seconds)}, [&](const Outcome& outcome) {
              clean = outcome;
            }});
  recorder.follow(pool);
  require_a_good_start(program, clean);

  const std::vector<Trial> trials =
      TrialPlanner(options.repeats).trials_for(sites_in(clean.evidence));
  if (trials.empty()) throw InputError("the program made no HIP call that can fail");
  const double limit_seconds = options.timeout_seconds != 0
                                   ? options.timeout_seconds
                                   : trial_seconds(ending_of(clean).seconds);
  for (const Trial& trial : trials) {
    pool.add({&service,
              {trial.fault, std::to_string(limit_seconds)},
              [&, place = recorder.reserve()](const Outcome& outcome) {
                recorder.record(place, judge_trial(program, trial, outcome, clean.evidence));
              }});
  }
  recorder.follow(pool);

  const results::Run run = recorder.finish();
  print_failures(stdout, run);
  print_summary(stdout, run, recorder.seconds());
  mention_untried_abis(clean.evidence.simulated_abis());
  if (const std::vector<Finding> clean_findings = clean.evidence.findings();
      !clean_findings.empty()) {
    say(fmt::format("left out {} that the clean run has too; see {}",
                    results::counted(clean_findings.size(), "finding"),
                    pasteable(program.replay({}))));
  }
  if (!executed_any(run)) throw InputError("no fault was reached");
  return results::group_by_cause(run.cases).empty() ? all_as_expected : found_trouble;
}

}  // namespace understudy::cli
