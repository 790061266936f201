#pragma once

// Expectation files: the failures that are known, each with its reason.

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "harness/results/causes/matching.hpp"
#include "harness/results/results.hpp"

namespace understudy::results {

/// One [[expect]] entry. An empty list stands for any value, except that an entry without `faults`
/// is not about the faults of a sweep.
struct Expectation {
  std::vector<std::string> ids;       // the causes that it excuses; none where it is not pinned
  std::vector<std::string> within;    // the entry points under which they were seen
  std::uint64_t count = 0;            // how often each may show in one case; 0 for any number
  std::vector<std::string> cases;     // globs
  std::vector<std::string> machines;  // globs, in lower case
  std::vector<std::string> tiers;
  std::vector<std::string> rocms;         // "6.2", or "6" for every 6.x
  std::vector<std::string> faults;        // globs
  std::vector<std::string> failed_calls;  // where those hit, as CaseResult has it
  std::string cause;                      // words that the failure must have
  bool may_pass = false;                  // it excuses its causes, and promises no failure
  std::string reason;
  std::string source;
  std::size_t line = 0;

  /// "file:line"
  [[nodiscard]] std::string place() const;
  [[nodiscard]] bool covers(const CaseResult& result, std::string_view tier) const;
  /// Whether a result that it covers is unexpected without its cause.
  [[nodiscard]] bool promises_failure() const;
  /// Whether it is pinned to this failure's cause, however often that showed.
  [[nodiscard]] bool pins(const Failure& failure, const CaseResult& result) const;

  friend bool operator==(const Expectation&, const Expectation&) = default;
};

/// `source` names the text in errors. Both throw InputError.
std::vector<Expectation> parse_expectations(std::string_view text, const std::string& source);
std::vector<Expectation> load_expectations(const std::filesystem::path& file);

/// Entries, with indexes that keep a result's cost apart from their number.
class Expectations {
 public:
  explicit Expectations(std::vector<Expectation> entries = {});

  [[nodiscard]] const std::vector<Expectation>& entries() const { return entries_; }

  /// The entry that excuses the failure, and of several the most exact; null if none does.
  [[nodiscard]] const Expectation* excuse_for(std::string_view tier, const Failure& failure,
                                              const CaseResult& result) const;

  /// Marks the failures that are known. A case with no others becomes `xfail`, and one that lacks a
  /// listed cause `xpass`.
  void apply(std::string_view tier, CaseResult& result) const;

 private:
  void mark_spread(std::string_view tier, Failure& failure, const CaseResult& result) const;
  /// The first that promises the result a failure which it lacks; null if none does.
  [[nodiscard]] const Expectation* stale_entry(std::string_view tier,
                                               const CaseResult& result) const;

  std::vector<Expectation> entries_;
  // These hold positions in `entries_`.
  CauseIndex pinned_;
  std::vector<std::size_t> unpinned_;
  std::multimap<std::string, std::size_t> by_case_;  // under "*" for a glob
};

/// As an entry's `failed_call` has it: "hipMalloc in urQueueCreate (place 2)".
std::string failed_place_of(const Failure& failure, const CaseResult& result);

/// For entries that name no case of the run, or are not pinned. `all_cases` are those of its
/// suites, selected or not.
void add_notices_about(std::span<const Expectation> entries, std::vector<std::string> all_cases,
                       Run& run);

/// What takes the place of the entry at a line. Line 0 stands for the end of the file.
using Replacements = std::map<std::size_t, std::vector<Expectation>>;

/// `content` is the valid text that the file has. Throws InputError.
void replace_entries(const std::filesystem::path& file, const std::string& content,
                     Replacements replacements);

/// --accept: brings the file in line with a run to which no expectation has been applied.
/// `all_cases` are those of its suites, selected or not. Returns a line for each change. Throws
/// InputError.
std::vector<std::string> accept(Run run, std::span<const std::string> all_cases,
                                const std::filesystem::path& file);

}  // namespace understudy::results
