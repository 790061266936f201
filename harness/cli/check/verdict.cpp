#include "harness/cli/check/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "harness/cli/sweep/trials.hpp"
#include "harness/controls/simulator.hpp"
#include "harness/results/wording.hpp"
#include "harness/support/input_error.hpp"

namespace understudy::cli {
namespace {

using isolation::Ending;
using results::Status;
using runner::Record;

/// What the records say of the process as a whole.
struct Epilogue {
  bool has_returned = false;
  bool raised_findings = false;
  int fatal_signal = 0;
  std::string open_call;
};

long number_in(const Record& record) { return std::strtol(record.text.c_str(), nullptr, 10); }

void take(const Record& record, Account& account, Epilogue& epilogue) {
  using enum Record::Kind;
  switch (record.kind) {
    case bad_input:
      throw InputError(record.text);
    case ended:
      account.has_ended = true;
      account.seconds = static_cast<double>(number_in(record)) / 1e6;
      break;
    case returned:
      epilogue.has_returned = true;
      break;
    case failure:
      if (account.death == Status::pass) account.failures.push_back(record.text);
      break;
    case skipped:
      if (!account.skipped) account.skipped = record.text;
      break;
    case escaped:
      account.death = Status::crash;
      account.cause_of_death = record.text;
      break;
    case checks:
      account.checks += (account.checks.empty() ? "" : "\n") + record.text;
      break;
    case expected:
      account.expected_rules.insert(record.text);
      break;
    case observed:
      if (!account.observations.emplace(record.text, record.detail).second) {
        account.failures.push_back(fmt::format("the case observed '{}' twice", record.text));
      }
      break;
    case open_call:
      // The calls that follow are the very last, and replace those that led to a failed check.
      epilogue.open_call = record.text;
      account.last_calls.clear();
      break;
    case call:
      account.last_calls.push_back(record.text);
      break;
    case frame:
      account.stack.push_back(record.text);
      break;
    case fatal_signal:
      epilogue.fatal_signal = static_cast<int>(number_in(record));
      break;
    case findings_kept:
      epilogue.raised_findings = true;
      break;
    case failed_release:
      account.a_release_failed = true;
      break;
    case refused_release:
      account.refused_releases.insert(fmt::format("{} returned {}", record.text, record.detail));
      break;
    default:
      break;
  }
}

void explain_death(Account& account, const Epilogue& epilogue, Ending ending,
                   double limit_seconds) {
  if (epilogue.has_returned && ending.is_success()) return;
  if (epilogue.fatal_signal != 0) {
    ending.kind = Ending::Kind::signalled;
    ending.code = epilogue.fatal_signal;
  }
  std::string cause = "the process " + to_text(ending);
  if (ending.kind == Ending::Kind::timed_out) {
    cause = fmt::format("it was still running after {} s", limit_seconds);
  } else if (ending.kind == Ending::Kind::exited && !epilogue.has_returned) {
    cause = fmt::format("the process called exit({})", ending.code);
  }
  if (account.has_ended) cause += " after the case had ended";
  if (!epilogue.open_call.empty()) cause += "\nin " + epilogue.open_call;

  account.death = ending.kind == Ending::Kind::timed_out ? Status::timeout : Status::crash;
  account.cause_of_death += (account.cause_of_death.empty() ? "" : "\n") + cause;
  if (!account.has_ended) account.seconds = ending.seconds;
}

void add_evidence(Account& account, const Epilogue& epilogue, const Evidence& evidence) {
  if (!evidence.real_runtime.empty()) {
    throw InputError(fmt::format("{} loaded the real HIP runtime, {}, in the mock tier",
                                 account.name, evidence.real_runtime));
  }
  account.idle_thread_acted = !evidence.notes(controls::idle_thread_note).empty();
  account.findings = evidence.findings();
  if (epilogue.raised_findings && account.findings.empty()) {
    account.failures.emplace_back("it raised a finding, but could not write it to the journal");
  }
  for (const std::string& rule : account.expected_rules) {
    const bool was_raised = std::erase_if(account.findings, [&](const Finding& finding) {
                              return finding.rule == rule;
                            }) != 0;
    if (!was_raised && !account.skipped && account.has_ended) {
      account.failures.push_back(fmt::format("the expected finding {} was not raised", rule));
    }
  }
}

std::string first_failures(const std::vector<std::string>& failures) {
  constexpr std::size_t shown = 3;
  if (failures.size() <= shown) return fmt::format("{}", fmt::join(failures, "\n"));
  return fmt::format("{}\nand {} more", fmt::join(failures.begin(), failures.begin() + shown, "\n"),
                     failures.size() - shown);
}

void conclude(const Account& account, std::vector<std::string> failures,
              results::CaseResult& result) {
  if (account.death != Status::pass) failures.insert(failures.begin(), account.cause_of_death);
  if (failures.empty() && !result.findings.empty())
    failures = {results::summarise(result.findings)};
  result.checks = account.checks;
  result.seconds = account.seconds;
  result.idle_thread_acted = account.idle_thread_acted;
  if (failures.empty()) return;
  result.status = account.death == Status::pass ? Status::fail : account.death;
  result.reason = first_failures(failures);
  result.last_calls = account.last_calls;
  result.stack = account.stack;
  result.output = account.output;
}

}  // namespace

std::vector<Account> accounts_of(const runner::Request& request, const Outcome& outcome,
                                 results::Reached& reached) {
  std::vector<Account> accounts = {{.name = request.cases.front()}};
  if (!outcome.reply) {
    accounts.back().death = Status::crash;
    accounts.back().cause_of_death = "its runner " + to_text(outcome.worker_ending);
    accounts.back().output = outcome.worker_ending.output;
    return accounts;
  }

  const runner::Reply reply = runner::reply_from(*outcome.reply);
  Epilogue epilogue;
  for (const Record& record : reply.records) {
    if (record.kind == Record::Kind::began && record.text != accounts.back().name) {
      accounts.push_back({.name = record.text});
    } else if (record.kind == Record::Kind::reached) {
      std::set<std::string>& seen = reached[record.text];
      if (!record.detail.empty()) seen.insert(record.detail);
    } else {
      take(record, accounts.back(), epilogue);
    }
  }

  Account& last = accounts.back();
  explain_death(last, epilogue, reply.ending, request.timeout_seconds);
  for (Account& account : accounts) {
    if (!account.has_ended && !account.skipped) account.skipped = "it is disabled";
  }
  last.output = reply.ending.output;
  add_evidence(last, epilogue, outcome.evidence);
  return accounts;
}

void judge(const Account& account, results::CaseResult& result) {
  result.findings = account.findings;
  result.observations = account.observations;
  conclude(account, account.failures, result);
  if (result.status == Status::pass && account.skipped) {
    result.status = Status::skip;
    result.reason = account.skipped->empty() ? "no reason was given" : *account.skipped;
  }
}

void judge_trial(const Account& account, const Account& clean, const Evidence& evidence,
                 results::CaseResult& result) {
  result.findings = findings_beyond(account.findings, clean.findings);

  std::vector<std::string> failures;
  for (const std::string& release : account.refused_releases) {
    if (!clean.refused_releases.contains(release) && !account.a_release_failed) {
      failures.push_back("after the fault an object could not be released: " + release);
    }
  }
  conclude(account, failures, result);
  mark_if_unreached(evidence, result);
}

}  // namespace understudy::cli
