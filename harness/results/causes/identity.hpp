#pragma once

// The one place that decides which failures are the same. A cause's identity is "kind@function". It
// holds no line, address, path, number or case, so it survives a rebuild, a move and another
// machine. Stored expectation files hold it, so a change to it needs a migration.

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <understudy/blame.hpp>
#include <vector>

#include "harness/results/results.hpp"

namespace understudy::results {

struct FailedCheck {
  std::string message;  // GoogleTest's
  cases::Blame blame = {};
  std::string file = {};  // of the check, where that is the subject's own code
  int line = 0;
};

/// How a process ended, where it should not have.
struct Death {
  std::string
      kind;  // "SIGSEGV", "timeout", "exception", "exit", or "exit-7" for a program's status
  std::string message;
  std::vector<Frame> stack = {};
  std::string within = {};
};

/// All that went wrong in one case.
struct Symptoms {
  std::optional<Death> death;
  std::vector<FailedCheck> checks;
  std::vector<Finding> findings;
  std::map<std::string, cases::Blame> blame_by_message;  // of findings
  /// For a sweep's trial: those of the run without the fault, which are not held against it.
  std::vector<Finding> clean_findings;

  std::optional<std::string> skipped;  // why
  std::string claim;
  std::string suspect;         // the function that the case is about
  std::string harness_module;  // whose frames are not the subject's
  /// Where one of the subject's functions begins; a frame without a file if that is not known.
  std::function<Frame(const std::string& function)> locate;
};

/// Sets the result's failures and findings, and unless it passes, its status and why.
void conclude(const Symptoms& symptoms, CaseResult& result);

/// For a result that was stored before results had causes.
void add_failures_from_text(CaseResult& result);

/// The kinds that make a run red and are no bug of a case: a case that no longer runs, and an
/// expectation that no longer holds.
inline constexpr std::string_view skip_kind = "skip";
inline constexpr std::string_view stale_entry_kind = "stale-entry";
bool is_of_kind(std::string_view cause, std::string_view kind);

/// Sets each `failed_place`, so that a known cause on one error path does not hide it on another.
void number_failed_places(std::span<CaseResult> results);

}  // namespace understudy::results
