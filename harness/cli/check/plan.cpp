#include "harness/cli/check/plan.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <set>
#include <understudy/input_error.hpp>

#include "harness/cli/check/case_log.hpp"
#include "harness/cli/common/environment.hpp"
#include "harness/cli/common/installation.hpp"
#include "harness/cli/device/runtime.hpp"
#include "harness/support/numbers.hpp"
#include "harness/support/text.hpp"

namespace understudy::cli {
namespace {

using isolation::Outcome;
using isolation::WorkerPool;
using runner::Request;

results::Shard parse_shard(const std::string& typed) {
  std::string_view rest = typed;
  results::Shard shard{text::take_number<int>(rest).value_or(0), 0};
  if (rest.starts_with('/')) shard.count = text::parse_number<int>(rest.substr(1)).value_or(0);
  if (shard.index < 1 || shard.index > shard.count) {
    throw InputError(fmt::format("--shard is '{}', not I/N with I from 1 to N", typed));
  }
  return shard;
}

// GoogleTest's variables would filter, repeat or shard the one case that a child is to run.
void forget_gtest_variables() {
  for (const std::string& entry : current_environment()) {
    if (entry.starts_with("GTEST_")) unsetenv(entry.substr(0, entry.find('=')).c_str());
  }
  unsetenv("XML_OUTPUT_FILE");
}

isolation::Service runner_for(const SuiteProgram& suite, const Scenario& scenario,
                              const CheckOptions& options) {
  return [&](MessageSocket& owner, const std::filesystem::path& scratch) {
    forget_gtest_variables();
    if (options.is_of_base) keep_coverage_in(scratch);
    export_settings(scenario.settings, scratch);
    if (options.is_mock_tier()) forget_device_variables();
    if (suite.has_moved) prepend_to_variable("LD_LIBRARY_PATH", installation::library_path());
    use_runtime(scenario, suite.hip_abi);
    dup2(owner.number(), STDIN_FILENO);
    std::exit(execute({suite.file, std::string(runner::serve_option),
                       std::string(runner::protocol_version), scratch}));
  };
}

void require_a_reply(const SuiteProgram& suite, const Outcome& outcome) {
  if (!outcome.worker_died) return;
  const std::string_view output = text::trimmed(outcome.exit.output);
  throw InputError(fmt::format("{} did not start as a suite: {}", suite.file.string(),
                               output.empty() ? "it " + to_text(outcome.exit)
                                              : std::string(output.substr(0, output.find('\n')))));
}

void judge_loading(const SuiteProgram& suite, const Outcome& outcome) {
  require_a_reply(suite, outcome);
  const Journal& journal = outcome.journal;
  const std::string subject = suite.subject.path.empty() ? suite.file.string() : suite.subject.path;
  if (journal.has(runner::keys::bad_input))
    throw InputError(journal.values(runner::keys::bad_input).front());
  if (!journal.has(runner::keys::returned)) {
    const std::vector<std::string> escaped = journal.values(journal::keys::exception);
    throw InputError(fmt::format(
        "{} cannot be loaded: the process {}{}", subject, to_text(outcome.exit),
        escaped.empty() ? "" : ", since " + death_by_exception(escaped.back()).message));
  }
  for (const int abi : journal.simulated_abis()) {
    if (!suite.hip_abi || abi == suite.hip_abi) continue;
    throw InputError(
        fmt::format("{} brings in libamdhip64.so.{} beside the suite's ABI {}; set "
                    "HIP_ROOT to its ROCm and build again",
                    subject, abi, *suite.hip_abi));
  }
}

void require_a_match(const std::string& filter, const std::vector<std::string>& names) {
  const auto selects = [&](const std::string& glob) {
    return std::ranges::any_of(
        names, [&](const std::string& name) { return text::matches_any({&glob, 1}, name); });
  };
  if (selects(filter)) return;
  const std::string wider = '*' + filter + '*';
  throw InputError(fmt::format("--filter '{}' selects no case; {}", filter,
                               selects(wider) ? fmt::format("'{}' would", wider)
                                              : "the nearest is " + text::nearest(filter, names)));
}

}  // namespace

results::CaseResult Stage::blank_result(const std::string& name) const {
  results::CaseResult result{
      .name = name, .machine = scenario->machine.name, .seed = scenario->settings.seed};
  const RocmVersion by_default =
      default_rocm_version(suite->hip_abi.value_or(installation::hip_abis().front()));
  const RocmVersion rocm = scenario->settings.rocm.value_or(by_default);
  if (scenario->is_simulated) {
    result.rocm = to_text(rocm);
  } else if (scenario->real_runtime.contains("rocm")) {
    result.rocm = scenario->real_runtime.at("rocm");
  }
  const std::string& own = suite->subject.built_for;
  // Our subjects are written for their ABI's default release, whichever headers were at hand.
  const bool is_at_home =
      (result.rocm + '.').starts_with(own + '.') || (suite->subject_is_ours && rocm == by_default);
  result.what_if = scenario->is_simulated && !own.empty() && !is_at_home;
  return result;
}

Plan::Plan(const CheckOptions& options)
    : options_(options),
      shard_(parse_shard(options.shard)),
      scenarios_(scenarios_in_tier(options.simulation, true)),
      suites_(find_suites(options)) {
  for (const SuiteProgram& suite : suites_) {
    for (const Scenario& scenario : scenarios_) {
      stages_.push_back({&suite, &scenario, runner_for(suite, scenario, options)});
    }
  }
}

void Plan::list_cases(WorkerPool& pool) {
  for (SuiteProgram& suite : suites_) {
    pool.add({&first_stage_of(suite).runner,
              {.kind = Request::Kind::list},
              [this, &suite](const Outcome& outcome) { take_list(suite, outcome); }});
  }
  pool.run();
  select_cases();
}

void Plan::take_list(SuiteProgram& suite, const Outcome& outcome) {
  require_a_reply(suite, outcome);
  start_journals_.push_back(outcome.journal);
  suite.subject.suite = outcome.listing.suite;
  suite.cases = outcome.listing.cases;
  suite.has_subject = outcome.listing.has_subject;
  if (!suite.has_subject && !suite.subject.path.empty()) {
    throw InputError(fmt::format("the {} suite tests no library, so it takes no --subject",
                                 suite.subject.suite));
  }
  const bool is_simulated = outcome.listing.is_simulated;
  if (suite.has_subject && suite.subject.path.empty() && suite.hip_abi) {
    suite.subject.built_for = installation::hip_release(*suite.hip_abi);
  }
  if (is_simulated && !options_.is_mock_tier()) {
    throw InputError("the simulator was loaded in the device tier; set ROCM_PATH to a real ROCm");
  }
  if (!is_simulated && options_.is_mock_tier()) {
    throw InputError(fmt::format("{} did not load the simulator", suite.file.string()));
  }
}

void Plan::select_cases() {
  for (const SuiteProgram& suite : suites_) {
    all_cases_.insert(all_cases_.end(), suite.cases.begin(), suite.cases.end());
  }
  for (const std::string& filter : options_.filters) require_a_match(filter, all_cases_);

  // Dealing the cases out in turn spreads a slow group over all shards.
  int matching = 0;
  for (SuiteProgram& suite : suites_) {
    std::vector<std::string> selected;
    for (const std::string& name : suite.cases) {
      if (!options_.filters.empty() && !text::matches_any(options_.filters, name)) continue;
      if (text::matches_any(options_.exclusions, name)) continue;
      if (matching++ % shard_.count == shard_.index - 1) selected.push_back(name);
    }
    suite.cases = std::move(selected);
  }
  if (matching == 0) throw InputError("no case is left to run");
  if (matching < shard_.index) {
    throw InputError(fmt::format("--shard {} gets no case, since only {} selected", options_.shard,
                                 matching == 1 ? "1 is" : fmt::format("{} are", matching)));
  }
}

void Plan::try_subjects(WorkerPool& pool) const {
  for (const SuiteProgram& suite : suites_) {
    if (suite.cases.empty()) continue;
    const Request request{
        .kind = Request::Kind::load_subject,
        .subject = suite.loaded_file(),
        .timeout_seconds = std::max(options_.timeout_seconds, default_case_seconds)};
    pool.add({&first_stage_of(suite).runner, request,
              [&suite](const Outcome& outcome) { judge_loading(suite, outcome); }});
  }
  pool.run();
}

void Plan::describe_in(results::Run& run) const {
  const auto note = [&](const char* option, const std::set<std::string>& values) {
    if (!values.empty()) run.inputs[option] = fmt::to_string(fmt::join(values, " "));
  };
  std::set<std::string> subjects;
  for (const SuiteProgram& suite : suites_)
    subjects.insert(suite.subject.suite + ':' + suite.library.checksum);
  note("subject", subjects);
  note("--filter", {options_.filters.begin(), options_.filters.end()});
  note("--exclude", {options_.exclusions.begin(), options_.exclusions.end()});
  if (options_.sweep) note("--sweep", {std::to_string(options_.repeats)});
  for (const auto& [key, value] : scenarios_.front().real_runtime) run.ran_on[key] = value;
  run.shard = shard_;
  for (const SuiteProgram& suite : suites_) {
    if (suite.cases.empty()) continue;
    run.subjects.emplace_back(suite.subject).is_ours = suite.subject_is_ours;
    if (const auto notice = unused_mpich_root(suite)) run.notices.push_back(*notice);
  }
  for (const Scenario& scenario : scenarios_) {
    if (run.machines.empty() || run.machines.back() != scenario.machine) {
      run.machines.push_back(scenario.machine);
    }
  }
}

const Stage& Plan::first_stage_of(const SuiteProgram& suite) const {
  return *std::ranges::find(stages_, &suite, &Stage::suite);
}

}  // namespace understudy::cli
