#include "harness/cli/check/case_log.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <understudy/input_error.hpp>

#include "harness/cli/common/trials.hpp"
#include "harness/formats/packing.hpp"
#include "harness/support/numbers.hpp"
#include "harness/support/text.hpp"

namespace understudy::cli {
namespace {

void take(const journal::Note& note, CaseLog& log) {
  namespace keys = runner::keys;
  const auto& [pid, key, value, detail] = note;
  results::Symptoms& symptoms = log.symptoms;
  const auto blame = [&] { return unpack<cases::Blame>(note.detail).value_or(cases::Blame()); };
  if (key == keys::bad_input) throw InputError(value);
  if (key == journal::keys::exception) symptoms.death = death_by_exception(value);
  if (key == keys::failure && !symptoms.death) symptoms.checks.push_back({value, blame()});
  if (key == keys::finding_blame) symptoms.blame_by_message.try_emplace(value, blame());
  if (key == keys::suspect) symptoms.suspect = value;
  if (key == keys::varies) log.varies = true;
  if (key == keys::skipped && !log.symptoms.skipped) log.symptoms.skipped = value;
  if (key == keys::expected) log.expected_rules.insert(value);
  if (key == keys::allowed) log.allowed_rules.insert(value);
  if (key == keys::of_machine) log.machine_keys.insert(value);
  if (key == keys::failed_release) log.a_release_failed = true;
  if (key == keys::refused_release) log.refused_releases.emplace(value, detail);
  if (key == keys::calls) {
    for (const std::string_view call : text::split(value, '\n')) log.last_calls.emplace_back(call);
  }
  // A helper that is called twice names its rule twice.
  if (key == keys::checks && symptoms.claim.find(value) == std::string::npos) {
    symptoms.claim += (symptoms.claim.empty() ? "" : "\n") + value;
  }
  if (key == keys::observed && !log.observations.emplace(value, detail).second) {
    symptoms.checks.push_back({fmt::format("the case observed '{}' twice", value)});
  }
  if (key == keys::ended) {
    log.has_ended = true;
    log.seconds = text::leading_number<double>(value);
  }
}

void explain_death(CaseLog& log, const isolation::Outcome& outcome, int pid, double limit_seconds) {
  const bool has_returned = outcome.journal.has(runner::keys::returned);
  const ExitStatus& exit = outcome.exit;
  if (has_returned && exit.is_success()) return;
  std::string cause = "the process " + to_text(exit);
  if (exit.kind == ExitStatus::Kind::timed_out) {
    cause = fmt::format("it was still running after {} s", limit_seconds);
  } else if (exit.has_exited() && !has_returned) {
    cause = fmt::format("the process called exit({})", exit.code);
  }
  if (log.has_ended) cause += " after the case had ended";
  const std::string& open_call = outcome.open_call;
  if (!open_call.empty()) cause += "\nin " + open_call;

  std::optional<results::Death>& death = log.symptoms.death;
  if (!death) death = {.kind = exit.has_exited() ? "exit" : kind_of_death(exit)};
  death->message += (death->message.empty() ? "" : "\n") + cause;
  const auto crash = std::ranges::find(outcome.journal.crashes, pid, &Journal::Crash::pid);
  if (crash != outcome.journal.crashes.end()) death->stack = crash->stack();
  if (!open_call.empty()) death->within = open_call.substr(0, open_call.find('('));
  // These are the very last, and replace those that led to a failed check.
  if (!outcome.last_calls.empty()) log.last_calls = outcome.last_calls;
  if (!log.has_ended) log.seconds = exit.seconds;
}

void add_findings(CaseLog& log, const Journal& journal, bool is_first) {
  if (const auto real = journal.values(UNDERSTUDY_REAL_RUNTIME_NOTE); !real.empty()) {
    throw InputError(
        fmt::format("{} loaded the real HIP runtime, {}, past Understudy", log.name, real.front()));
  }
  if (const auto causes = journal.values(journal::keys::cannot_run); !causes.empty())
    throw InputError(causes.front());
  results::Symptoms& symptoms = log.symptoms;
  log.idle_thread_acted = journal.has(journal::keys::idle_thread_acted);
  for (const auto& [kind, message] : journal.notices()) log.notices.push_back({kind, message});
  // One that came before any case began is the first case's.
  const auto is_its = [&](const std::string& name) {
    return name == log.name || (is_first && name.empty());
  };
  const auto group_of = [&](const journal::Raised& each) {
    return is_its(each.case_name) ? "own" : "";
  };
  const std::vector<journal::Raised> raised_in_it = journal.findings_by(group_of)["own"];
  symptoms.findings.assign(raised_in_it.begin(), raised_in_it.end());
  // The runner's own processes mean nothing to a reader.
  for (Finding& finding : symptoms.findings) finding.process.clear();
  std::erase_if(symptoms.findings,
                [&](const Finding& each) { return log.allowed_rules.contains(each.rule); });
  std::vector<Journal::Hidden> suppressed = journal.suppressed;
  std::erase_if(suppressed, [&](const Journal::Hidden& each) { return !is_its(each.case_name); });
  for (const std::string& rule : log.expected_rules) {
    const auto has_rule = [&](const auto& each) { return each.rule == rule; };
    const std::size_t raised =
        std::erase_if(symptoms.findings, has_rule) + std::erase_if(suppressed, has_rule);
    if (raised == 0 && !log.symptoms.skipped && log.has_ended) {
      symptoms.checks.push_back({fmt::format("the expected finding {} was not raised", rule)});
    }
  }
  log.suppressed = suppressed.size();
}

}  // namespace

results::Death death_by_exception(const std::string& what) {
  return {.kind = "exception",
          .message = "an exception escaped: " + what,
          .within = text::first_api_function(what)};
}

std::vector<CaseLog> logs_of(const SuiteProgram& suite, const runner::Request& request,
                             const isolation::Outcome& outcome, results::Reached& reached) {
  const auto blank_log = [&](const std::string& name) {
    return CaseLog{
        .name = name,
        .symptoms = {
            .harness_module = suite.has_subject ? weakly_canonical(suite.file).string() : "",
            .locate = [&suite](const std::string& function) { return locate(suite, function); }}};
  };
  std::vector<CaseLog> logs = {blank_log(request.cases.front())};
  if (outcome.worker_died) {
    logs.back().symptoms.death = {"exit", "its runner " + to_text(outcome.exit)};
    logs.back().output = outcome.exit.output;
    return logs;
  }

  int pid = 0;  // of the cases, which may start other processes
  bool has_begun = false;
  for (const journal::Note& note : outcome.journal.notes) {
    if (note.key == runner::keys::began) {
      pid = note.pid;
      if (note.value.empty()) continue;
      if (std::exchange(has_begun, true)) logs.push_back(blank_log(note.value));
      logs.back().name = note.value;
    } else if (note.key == runner::keys::reached) {
      std::set<std::string>& seen = reached[note.value];
      if (!note.detail.empty()) seen.insert(note.detail);
    } else if (note.pid == pid) {
      take(note, logs.back());
    }
  }

  CaseLog& last = logs.back();
  explain_death(last, outcome, pid, request.timeout_seconds);
  for (CaseLog& log : logs) {
    results::Symptoms& symptoms = log.symptoms;
    if (log.has_ended || symptoms.skipped || symptoms.death) continue;
    if (log.name.find("DISABLED_") != std::string::npos) {
      symptoms.skipped = "it is disabled";
    } else if (symptoms.checks.empty()) {
      symptoms.checks.push_back({"the case was selected, and did not run"});
    }
  }
  last.output = outcome.exit.output;
  for (CaseLog& log : logs) add_findings(log, outcome.journal, &log == logs.data());
  return logs;
}

void judge(const CaseLog& log, results::CaseResult& result) {
  conclude(log.symptoms, result);
  result.observations = log.observations;
  result.machine_keys = log.machine_keys;
  result.checks = log.symptoms.claim;
  result.seconds = log.seconds;
  result.suppressed = log.suppressed;
  // Of a case that passes, a reader needs only what limits its verdict on a subject.
  std::ranges::copy_if(log.notices, std::back_inserter(result.notices), [&](const auto& notice) {
    return !result.failures.empty() ||
           (!log.symptoms.harness_module.empty() && notice.kind != "invalid-image");
  });
  result.varies = log.varies;
  result.idle_thread_acted = log.idle_thread_acted;
  if (result.failures.empty()) return;
  result.last_calls = log.last_calls;
  result.output = log.output;
}

void judge_trial(CaseLog log, const CaseLog& clean, const Journal& journal,
                 results::CaseResult& result) {
  results::Symptoms& symptoms = log.symptoms;
  symptoms.clean_findings = clean.symptoms.findings;
  symptoms.blame_by_message.insert(clean.symptoms.blame_by_message.begin(),
                                   clean.symptoms.blame_by_message.end());
  symptoms.checks.clear();
  symptoms.skipped.reset();
  log.observations.clear();
  log.machine_keys.clear();
  for (const auto& [call, error] : log.refused_releases) {
    if (clean.refused_releases.contains({call, error}) || log.a_release_failed) continue;
    symptoms.checks.push_back(
        {fmt::format("after the fault an object could not be released: {} returned {}", call,
                     error),
         {.function = call,
          .kind = "no-release",
          .title = "After an error, {} refuses its object"}});
  }
  judge(log, result);
  // Which case comes to a call first depends on the selection, and the count on that case.
  result.varies = true;
  note_the_hit(journal, symptoms.harness_module, result);
}

}  // namespace understudy::cli
