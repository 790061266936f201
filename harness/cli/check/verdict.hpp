#pragma once

// From what a child logged, and how it ended, to the status of each of its cases.

#include <set>
#include <string>
#include <vector>

#include "harness/cli/common/workers.hpp"
#include "harness/results/results.hpp"
#include "harness/runner/protocol.hpp"

namespace understudy::cli {

/// All that is known of one case's run.
struct Account {
  std::string name;
  bool has_ended = false;
  double seconds = 0;
  results::Status death = results::Status::pass;  // or `crash` or `timeout`
  std::string cause_of_death;
  std::vector<std::string> failures;
  std::optional<std::string> skipped;
  std::string checks;
  std::set<std::string> expected_rules;
  std::map<std::string, std::string> observations;
  std::vector<std::string> last_calls;
  std::vector<std::string> stack;
  std::string output;
  std::vector<Finding> findings;  // without the expected ones
  bool idle_thread_acted = false;
  bool a_release_failed = false;
  std::set<std::string> refused_releases;
};

/// One for each case that the child began: at least the first. Adds to `reached`.
/// Throws InputError where the run as a whole cannot be trusted.
std::vector<Account> accounts_of(const runner::Request& request, const Outcome& outcome,
                                 results::Reached& reached);

/// Completes the result.
void judge(const Account& account, results::CaseResult& result);

/// For a sweep's trial, where checks may fail but the subject must cope.
void judge_trial(const Account& account, const Account& clean, const Evidence& evidence,
                 results::CaseResult& result);

}  // namespace understudy::cli
