#pragma once

// The verdict on results, and all that goes with it. Every output is written from this, so each has
// the same facts.

#include <map>
#include <span>
#include <string>
#include <vector>

#include "harness/results/results.hpp"
#include "harness/support/text.hpp"

namespace understudy::results {

/// Each has the value of its exit status.
enum class Verdict : std::uint8_t { passed = 0, failed = 1, incomplete = 2 };

std::string_view name_of(Verdict verdict);

/// Whether the result makes the verdict `failed`.
bool fails_the_run(const CaseResult& result);
/// Whether this failure is a reason for that.
bool fails_the_run(const Failure& failure, const CaseResult& result);

/// One bug, however many cases meet it.
struct Cause {
  const Failure* failure;  // in the example
  const CaseResult* example;
  std::string title;
  Standing standing = Standing::known;
  bool is_red = false;
  std::vector<const CaseResult*> results;
  std::vector<std::string> cases;  // their names, once each
  std::size_t red_cases = 0;
  std::vector<std::string> within;  // the entry points under which it was seen

  [[nodiscard]] const std::string& id() const { return failure->cause; }
  /// False for a case that no longer runs, and for an expectation that no longer holds.
  [[nodiscard]] bool is_bug() const;
  /// "FAIL" and so on, or against a base or a file "NEW", "SPREAD" or "KNOWN".
  std::string label;
};

using Quoting = std::string (*)(std::string_view);

/// It points into the runs that it was made from.
struct Summary {
  Verdict verdict = Verdict::passed;
  std::vector<const CaseResult*> results;
  std::vector<std::string> subjects;
  std::vector<std::string> problems;
  std::vector<Cause> causes;  // the red ones first, and of those the biggest
  std::vector<std::string> notices;
  std::uint64_t suppressed = 0;
  std::size_t new_on_simulator = 0;  // causes that the GPU did not show
  std::string base;                  // empty for none
  std::map<Change, std::size_t> changes;
  std::vector<const Failure*> fixed;

  /// "Failed: 2 new causes in 14 cases; the biggest is in urMemRelease (memory.cpp:24)".
  /// `quoted` is applied to the parts that are not our own words.
  [[nodiscard]] std::string headline(Quoting quoted = text::printable) const;
  /// "Tested: /ur/lib/libur_adapter_hip.so"
  [[nodiscard]] std::string tested(Quoting quoted = text::printable) const;
  /// "Against old.so: 3 broke, 1 was fixed, 500 are the same"; empty without a base.
  [[nodiscard]] std::string against_base() const;
};

/// `problems` are those that gaps_in() finds.
Summary summarise(std::span<const Run* const> runs, std::vector<std::string> problems = {});
Summary summarise(const Run& run);

/// "urMemRelease  memory.cpp:24", with as much as is known.
std::string place_of(const Failure& failure);
/// "12 cases", or "3 more cases, 15 in all".
std::string extent_of(const Cause& cause);

}  // namespace understudy::results
