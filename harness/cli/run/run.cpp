#include "harness/cli/run/run.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "harness/cli/common/fault_names.hpp"
#include "harness/cli/common/recorder.hpp"
#include "harness/cli/common/summary.hpp"
#include "harness/cli/common/terminal.hpp"
#include "harness/cli/common/workers.hpp"
#include "harness/cli/run/program.hpp"
#include "harness/controls/simulator.hpp"
#include "harness/faults/fault.hpp"
#include "harness/journal/trace.hpp"
#include "harness/results/wording.hpp"
#include "harness/runner/isolation/supervisor.hpp"
#include "harness/support/input_error.hpp"
#include "harness/support/text.hpp"

namespace understudy::cli {
namespace {

using isolation::Ending;
using results::counted;
using results::Status;

// The program shares our terminal and process group. Between us stands a worker, which ends all of
// the program's processes even if we are killed.
std::pair<Ending, Evidence> run_in_foreground(const Program& program, const Settings& settings) {
  const int our_group = getpgrp();
  const Service keeper = [&](isolation::Channel& owner, const std::filesystem::path& scratch) {
    isolation::Supervisor supervisor(owner);
    const auto ending =
        supervisor.run({.foreground_group = our_group, .straggler_seconds = straggler_seconds},
                       [&] { return program.become(settings, scratch); });
    // The scratch folder goes with us, so we stay until it has been read.
    if (ending && owner.send(to_message(*ending))) {
      while (owner.receive()) continue;
    }
    return EXIT_SUCCESS;
  };

  isolation::SignalQueue signals({SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2});
  Worker worker(keeper, [&] { signals.release(); });
  std::array<pollfd, 2> sources = {
      {{worker.channel().descriptor(), POLLIN}, {signals.descriptor(), POLLIN}}};
  while (sources[0].revents == 0) {
    poll(sources.data(), sources.size(), -1);
    // What the terminal sends reaches the program by itself.
    const isolation::SignalQueue::Arrival arrival = signals.take();
    if (arrival.signal != 0 && !arrival.from_terminal) {
      worker.channel().send({std::to_string(arrival.signal)});
    }
  }
  const std::optional<isolation::Message> reply = worker.channel().receive();
  const Ending ending = reply ? isolation::ending_from(*reply) : worker.stop();
  while (signals.take().signal != 0) continue;
  return {ending, collect_evidence(worker.scratch())};
}

/// Why the run does not show what it was meant to.
std::vector<std::string> doubts_about(const Evidence& evidence, const Settings& settings) {
  if (const std::optional<std::string> doubt = doubt_about_simulation(evidence)) return {*doubt};
  std::vector<std::string> doubts;
  const std::vector<std::string> reached = evidence.notes(faults::fault_reached_note);
  for (const std::string& fault : settings.faults) {
    if (std::ranges::find(reached, fault) == reached.end()) {
      doubts.push_back(fmt::format("--fail {} was never reached", fault));
    }
  }
  return doubts;
}

void judge(const Ending& ending, const crashes::Crash* crash,
           const std::vector<std::string>& doubts, results::CaseResult& result) {
  std::vector<std::string> reasons;
  if (!ending.is_success()) reasons.push_back(describe_death(ending, nullptr));
  if (crash != nullptr) {
    result.stack = stack_lines(*crash);
    if (ending.kind == Ending::Kind::exited) reasons.push_back(describe_death(ending, crash));
  }
  if (!result.findings.empty()) reasons.push_back(results::summarise(result.findings));
  if (!reasons.empty()) {
    result.status = ending.kind == Ending::Kind::exited ? Status::fail : Status::crash;
  } else if (!doubts.empty()) {
    result.status = Status::skip;
  }
  reasons.insert(reasons.end(), doubts.begin(), doubts.end());
  result.reason = fmt::format("{}", fmt::join(reasons, "\n"));
  result.seconds = ending.seconds;
}

void mention_caveats(const Ending& ending, const Evidence& evidence, results::CaseResult& result) {
  std::uint64_t skipped_kernels = 0;
  for (const std::string& count : evidence.notes(controls::skipped_kernels_note)) {
    skipped_kernels += std::strtoull(count.c_str(), nullptr, 10);
  }
  if (skipped_kernels != 0) {
    result.observations["kernels_skipped"] = std::to_string(skipped_kernels);
    say(
        fmt::format("{} skipped: GPU code is never executed, so do not trust what it would have "
                    "computed",
                    counted(skipped_kernels, "kernel")));
  }
  mention_untried_abis(evidence.simulated_abis());
  if (ending.stragglers != 0) {
    say(fmt::format("killed {} that outlived the program, before any check for leaks",
                    counted(ending.stragglers, "process")));
  }
  if (result.idle_thread_acted) say("work ran while the program was idle, so a replay may differ");
}

void report(const Ending& ending, const crashes::Crash* crash,
            const std::vector<std::string>& doubts, const results::CaseResult& result) {
  for (const Finding& finding : result.findings) {
    fmt::print(stderr, "{} {}\n", painted(stderr, Colour::red, "FINDING"),
               text::printable(to_text(finding)));
  }
  if (crash != nullptr || ending.kind != Ending::Kind::exited) say(describe_death(ending, crash));
  for (const std::string& line : result.stack) {
    fmt::print(stderr, "  {:9}{}\n", &line == result.stack.data() ? "stack" : "",
               text::printable(line));
  }
  for (const std::string& doubt : doubts) say(doubt);
  if (!doubts.empty() && result.findings.empty()) return;

  say(fmt::format(
      "{} (machine {}, ROCm {}{})",
      result.findings.empty() ? "no findings" : counted(result.findings.size(), "finding"),
      result.machine, result.rocm, result.what_if ? " as a what-if" : ""));
  if (!result.findings.empty()) {
    fmt::print(stderr, "  replay   {}\n", text::printable(pasteable(result.replay)));
  }
}

}  // namespace

int run(const RunOptions& options) {
  const Program program(options.command, options.simulation);
  Settings settings = program.scenario.settings;
  settings.faults = checked_faults(options.simulation.faults);
  Recorder recorder(program.heading("run"), options.simulation.out);
  if (!options.trace_file.empty()) {
    settings.trace_file = std::filesystem::absolute(options.trace_file);
    trace::create(settings.trace_file);
  }

  const auto [ending, evidence] = run_in_foreground(program, settings);
  if (!settings.trace_file.empty()) trace::finish(settings.trace_file);
  const std::string name = std::filesystem::path(program.command.front()).filename();
  results::CaseResult result = program.blank_result("run." + name, evidence, settings.faults);
  result.findings = evidence.findings();
  const std::vector<std::string> doubts = doubts_about(evidence, settings);
  const crashes::Crash* crash =
      ending.is_success() ? nullptr : crash_behind(ending, evidence.crashes);
  judge(ending, crash, doubts, result);
  mention_caveats(ending, evidence, result);
  report(ending, crash, doubts, result);
  recorder.record(recorder.reserve(), result);
  recorder.finish();

  if (!ending.is_success()) return ending.shell_status();
  if (!result.findings.empty()) return found_trouble;
  return doubts.empty() ? all_as_expected : could_not_run;
}

}  // namespace understudy::cli
