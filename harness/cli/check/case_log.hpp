#pragma once

// From what a child logged, and how it ended, to the status of each of its cases.

#include <set>
#include <string>
#include <vector>

#include "harness/cli/check/suites.hpp"
#include "harness/results/causes/identity.hpp"
#include "harness/runner/isolation/workers.hpp"

namespace understudy::cli {

/// All that is known of one case's run.
struct CaseLog {
  std::string name;
  bool has_ended = false;
  double seconds = 0;
  results::Symptoms symptoms;  // without the findings that the case expected
  std::set<std::string> expected_rules;
  std::set<std::string> allowed_rules;
  std::set<std::string> machine_keys;
  std::map<std::string, std::string> observations;
  std::vector<std::string> last_calls;
  std::string output;
  std::uint64_t suppressed = 0;
  std::vector<results::Notice> notices;
  bool varies = false;
  bool idle_thread_acted = false;
  bool a_release_failed = false;
  std::set<std::pair<std::string, std::string>> refused_releases;  // each call, with its result
};

/// "an exception escaped: why", for the value of a note.
results::Death death_by_exception(const std::string& what);

/// One for each case that the child began: at least the first. Adds to `reached`.
/// Throws InputError where the run as a whole cannot be trusted.
std::vector<CaseLog> logs_of(const SuiteProgram& suite, const runner::Request& request,
                             const isolation::Outcome& outcome, results::Reached& reached);

/// Completes the result.
void judge(const CaseLog& log, results::CaseResult& result);

/// For a sweep's trial, where checks may fail but the subject must cope.
void judge_trial(CaseLog log, const CaseLog& clean, const Journal& journal,
                 results::CaseResult& result);

}  // namespace understudy::cli
