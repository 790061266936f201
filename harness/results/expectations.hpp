#pragma once

// Expectation files: the failures that are known, each with its reason.

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "harness/results/results.hpp"

namespace understudy::results {

/// One [[expect]] entry. An empty list stands for any value, except that an entry without `faults`
/// is not about the faults of a sweep.
struct Expectation {
  std::vector<std::string> cases;     // globs
  std::vector<std::string> machines;  // globs, in lower case
  std::vector<std::string> tiers;
  std::vector<std::string> rocms;   // "6.2", or "6" for every 6.x
  std::vector<std::string> faults;  // globs
  std::string cause;                // if set, a failure with no such words is not the known one
  bool may_pass = false;            // it excuses its cause, and promises no failure
  std::string reason;
  std::string source;
  std::size_t line = 0;

  /// "file:line"
  [[nodiscard]] std::string place() const;
  [[nodiscard]] bool covers(const CaseResult& result, std::string_view tier) const;
  /// Whether a pass that it covers is unexpected.
  [[nodiscard]] bool promises_failure() const;

  friend bool operator==(const Expectation&, const Expectation&) = default;
};

/// `source` names the text in errors. Both throw InputError.
std::vector<Expectation> parse_expectations(std::string_view text, const std::string& source);
std::vector<Expectation> load_expectations(const std::filesystem::path& file);

/// Turns a listed failure into `xfail`, and a listed pass into `xpass`.
void apply_expectations(std::span<const Expectation> expectations, std::string_view tier,
                        CaseResult& result);

}  // namespace understudy::results
