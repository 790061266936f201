#include "harness/cli/run/program_results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "harness/formats/rule.hpp"
#include "harness/results/causes/check_text.hpp"
#include "harness/results/result_text.hpp"
#include "harness/support/numbers.hpp"
#include "harness/support/text.hpp"

namespace understudy::cli {
namespace {

using results::CaseResult;
using results::Status;

std::string name_of(const TestProcess& process, const ProgramTest& test, const std::string& verb) {
  return fmt::format("{}.{}.{}.{}", verb, process.program, test.suite, test.name);
}

/// A program that links our mocks fails its test with the text of a finding, which we have already.
bool repeats_a_finding(const TestMessage& message) {
  return message.file.empty() &&
         findings::rule_named(std::string_view(message.text).substr(0, message.text.find(':')));
}

void add_checks(const std::vector<TestMessage>& messages, results::Symptoms& symptoms) {
  for (const TestMessage& message : messages) {
    if (repeats_a_finding(message) && !symptoms.findings.empty()) continue;
    const std::string expression = results::read_check(message.text).expression;
    const std::vector<std::string_view> words = text::identifiers(expression);
    const auto called = std::ranges::find_if(words, [&](std::string_view word) {
      return text::is_api_function(word) && word.data()[word.size()] == '(';
    });
    const std::string place =
        message.file.empty() ? "" : fmt::format("\nat {}:{}", message.file, message.line);
    symptoms.checks.push_back({std::string(text::trimmed(message.text)) + place,
                               {.function = std::string(called == words.end() ? "" : *called)},
                               message.file,
                               std::max(message.line, 0)});
  }
}

struct PendingResult {
  CaseResult result;
  results::Symptoms symptoms;
  bool has_run = false;
};

const Journal::Crash* crash_of(const TestProcess& process, const Journal& journal) {
  const auto found = std::ranges::find(journal.crashes, process.pid, &Journal::Crash::pid);
  return found == journal.crashes.end() ? nullptr : &*found;
}

void add_test(const ProgramTest& test, const results::Death& death_if_unfinished,
              PendingResult& into) {
  using enum ProgramTest::Outcome;
  into.result.seconds += test.seconds;
  into.has_run |= test.outcome != skipped;
  if (test.outcome == skipped && !test.messages.empty())
    into.result.reason = test.messages.back().text;
  if (test.outcome == unfinished) into.symptoms.death = death_if_unfinished;
  if (test.outcome == failed || test.outcome == unfinished)
    add_checks(test.messages, into.symptoms);
  if (test.outcome == failed && into.symptoms.checks.empty() && into.symptoms.findings.empty()) {
    into.symptoms.checks.push_back({"the test failed, and gave no message"});
  }
}

/// It crashed, or left by _exit or exec.
bool missed_its_leak_check(const Journal::Process& process) {
  return process.keys.contains(journal::keys::simulator_started) &&
         !process.keys.contains(journal::keys::leaks_checked);
}

void add_notices(const ExitStatus& exit, const Journal& journal, CaseResult& result) {
  std::uint64_t skipped_kernels = 0;
  for (const std::string& count : journal.values(journal::keys::kernels_skipped)) {
    skipped_kernels += text::leading_number<std::uint64_t>(count);
  }
  if (skipped_kernels != 0)
    result.observations["kernels_skipped"] = std::to_string(skipped_kernels);
  if (exit.stragglers != 0) {
    result.notices.push_back(
        {"stragglers",
         fmt::format("killed {} that outlived the program, before any check for leaks",
                     text::counted(exit.stragglers, "process"))});
  }
  for (const auto& [kind, message] : journal.notices()) result.notices.push_back({kind, message});
  result.suppressed = journal.suppressed.size();
}

/// The first of a process that used HIP, and whose tests do not report it. Null if there is none.
const Journal::Crash* overlooked_crash(const Journal& journal) {
  const auto is_overlooked = [&](const Journal::Crash& crash) {
    const auto is_its_hip = [&](const Journal::Process& process) {
      return process.pid == crash.pid && (process.keys.contains(journal::keys::simulator_loaded) ||
                                          process.keys.contains(journal::keys::simulator_started));
    };
    const auto is_its_test = [&](const TestProcess& process) {
      return process.pid == crash.pid && !process.has_ended;
    };
    return !crash.is_meant && std::ranges::any_of(journal.processes, is_its_hip) &&
           std::ranges::none_of(journal.test_processes, is_its_test);
  };
  const auto found = std::ranges::find_if(journal.crashes, is_overlooked);
  return found == journal.crashes.end() ? nullptr : &*found;
}

void add_failures_of(const CaseResult& later, CaseResult& result) {
  // A replay has one seed, so the failures of any other name theirs.
  const bool was_fine = result.failures.empty();
  const std::string remark =
      was_fine || later.seed == result.seed ? "" : fmt::format(" (with --seed {})", later.seed);
  if (was_fine && !later.failures.empty()) {
    result.status = later.status;
    result.reason = later.reason;
    result.stack = later.stack;
    result.seed = later.seed;
    result.replay = later.replay;
    result.unchecked = later.unchecked;
    result.also_skipped = later.also_skipped;
  }
  std::set<std::string> causes;
  for (const results::Failure& failure : result.failures) causes.insert(failure.cause);
  for (results::Failure failure : later.failures) {
    if (causes.contains(failure.cause)) continue;
    failure.message += remark;
    result.failures.push_back(std::move(failure));
  }
  std::set<std::string> known;
  const auto key_of = [](const Finding& finding) { return journal::Raised{finding}.repeat_key(); };
  for (const Finding& finding : result.findings) known.insert(key_of(finding));
  for (const Finding& finding : later.findings) {
    if (!known.contains(key_of(finding))) result.findings.emplace_back(finding).message += remark;
  }
}

}  // namespace

std::vector<CaseResult> results_of(const Program& program, const std::string& verb,
                                   const isolation::Outcome& outcome,
                                   const std::vector<std::string>& faults) {
  const ExitStatus& exit = outcome.exit;
  const Journal& journal = outcome.journal;
  const CaseResult blank = program.blank_result(program.case_name(verb), journal, faults);
  std::vector<PendingResult> all = {{blank, {}, true}};
  std::map<std::string, std::size_t> positions = {{"", 0}};
  for (const TestProcess& process : journal.test_processes) {
    for (const ProgramTest& test : process.tests) {
      const std::string name = name_of(process, test, verb);
      if (!positions.try_emplace(name, all.size()).second) continue;
      CaseResult& result = all.emplace_back(PendingResult{blank}).result;
      result.name = name;
      result.replay = program.replay(faults, test.suite + '.' + test.name);
    }
  }
  for (const auto& [name, raised] : journal.findings_by([&](const journal::Raised& finding) {
         return test_at(finding.context.test, journal, verb);
       })) {
    PendingResult& pending = all[positions.at(name)];
    pending.symptoms.findings.assign(raised.begin(), raised.end());
    pending.result.varies = std::ranges::any_of(
        raised, [](const journal::Raised& finding) { return finding.context.is_off_main_thread; });
  }

  bool is_exit_explained = exit.is_success();
  for (const TestProcess& process : journal.test_processes) {
    const Journal::Crash* crash = crash_of(process, journal);
    results::Death death = death_of(exit, crash);
    if (crash == nullptr && exit.has_exited()) {
      death = {"exit", "the process ended in the middle of its tests"};
    }
    const bool died_in_a_test =
        !process.tests.empty() && process.tests.back().outcome == ProgramTest::Outcome::unfinished;
    for (const ProgramTest& test : process.tests) {
      death.within = crash == nullptr ? test.suite + '.' + test.name : "";
      add_test(test, death, all[positions.at(name_of(process, test, verb))]);
    }
    death.within.clear();
    if (!process.has_ended && !died_in_a_test) all.front().symptoms.death = death;
    if (!process.has_passed) add_checks(process.messages, all.front().symptoms);
    const bool has_failed = std::ranges::any_of(process.tests, [](const ProgramTest& test) {
      return test.outcome == ProgramTest::Outcome::failed;
    });
    // GoogleTest's own status is 1, and a launcher may turn that into any other.
    is_exit_explained |=
        !process.has_ended || ((has_failed || !process.messages.empty()) && !process.has_passed &&
                               crash == nullptr && exit.has_exited());
  }
  // How a program ends without our runtime is not its fault.
  if (!is_exit_explained && !program.why_unchecked(journal))
    all.front().symptoms.death = death_of(exit, crash_behind(exit, journal.crashes));
  if (const Journal::Crash* crash = overlooked_crash(journal); crash && !all.front().symptoms.death)
    all.front().symptoms.death = death_of({}, crash);
  all.front().result.seconds = exit.seconds;
  add_notices(exit, journal, all.front().result);

  std::vector<CaseResult> results;
  const bool leaks_are_unchecked = std::ranges::any_of(journal.processes, missed_its_leak_check);
  for (PendingResult& each : all) {
    if (leaks_are_unchecked) {
      each.result.notices.push_back(
          {std::string(results::leaks_unchecked_notice),
           "a process ended without its exit handlers, so its leaks were not checked"});
    }
    if (!each.has_run) each.symptoms.skipped = each.result.reason;
    conclude(each.symptoms, each.result);
    // The program made no claim that it could stop short of.
    if (&each == &all.front()) each.result.unchecked = false;
    results.push_back(std::move(each.result));
  }
  return results;
}

void merge_results(std::vector<CaseResult>& all, std::vector<CaseResult> more) {
  std::map<std::string, std::size_t> positions;
  for (const CaseResult& result : all) positions.emplace(result.name, positions.size());
  for (CaseResult& later : more) {
    const auto known = positions.find(later.name);
    if (known == positions.end()) {
      all.push_back(std::move(later));
      continue;
    }
    CaseResult& result = all[known->second];
    add_failures_of(later, result);
    for (const results::Notice& notice : later.notices) {
      if (std::ranges::count(result.notices, notice.kind, &results::Notice::kind) == 0)
        result.notices.push_back(notice);
    }
    result.suppressed += later.suppressed;
    result.seconds += later.seconds;
    result.varies |= later.varies;
    result.idle_thread_acted |= later.idle_thread_acted;
    result.observations.insert(later.observations.begin(), later.observations.end());
  }
}

std::string test_at(const UnderstudyTestPosition& position, const Journal& journal,
                    const std::string& verb) {
  const auto process = std::ranges::find(journal.test_processes, position.pid, &TestProcess::pid);
  const auto index = static_cast<std::size_t>(position.events / 2);
  if (process == journal.test_processes.end() || position.events % 2 == 0 ||
      index >= process->tests.size()) {
    return "";
  }
  return name_of(*process, process->tests[index], verb);
}

const Journal::Crash* crash_behind(const ExitStatus& exit,
                                   const std::vector<Journal::Crash>& crashes) {
  const bool was_killed = !exit.has_exited();
  // Earlier ones may have been meant, as a death test's are.
  const auto last = std::find_if(crashes.rbegin(), crashes.rend(), [&](const auto& crash) {
    return !was_killed || crash.signal == exit.code;
  });
  return last == crashes.rend() ? nullptr : &*last;
}

results::Death death_of(const ExitStatus& exit, const Journal::Crash* crash) {
  results::Death death{kind_of_death(exit), "the program " + to_text(exit)};
  if (crash == nullptr) return death;
  death.stack = crash->stack();
  if (exit.has_exited()) {
    const ExitStatus killed{.kind = ExitStatus::Kind::signalled, .code = crash->signal};
    death.kind = kind_of_death(killed);
    death.message = (exit.is_success() ? "" : death.message + '\n') + "a process of the program " +
                    to_text(killed);
  }
  return death;
}

}  // namespace understudy::cli
