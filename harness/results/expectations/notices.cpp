// What a run shows to be amiss in its expectation files, short of a wrong verdict.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "harness/results/expectations/expectations.hpp"
#include "harness/support/text.hpp"

namespace understudy::results {
namespace {

/// An entry for a case that was renamed would otherwise stay for ever. `names` are sorted.
void mention_unknown_cases(const Expectation& entry, std::span<const std::string> names,
                           std::vector<Notice>& notices) {
  for (const std::string& glob : entry.cases) {
    if (std::ranges::binary_search(names, glob)) continue;
    const std::string suite = glob.substr(0, glob.find('.') + 1);
    const auto is_of_suite = [&](const std::string& name) { return name.starts_with(suite); };
    const auto matches = [&](const std::string& name) {
      return text::matches_any({&glob, 1}, name);
    };
    if (!suite.empty() && std::ranges::none_of(names, matches) &&
        std::ranges::any_of(names, is_of_suite)) {
      notices.push_back(
          {"unknown-case", fmt::format("{}: no case is named {}; the nearest is {}", entry.place(),
                                       glob, text::nearest(glob, names))});
    }
  }
}

/// A program chooses its own tests, so a listed one may be filtered out, or gone.
void mention_missing_tests(std::span<const Expectation> entries, Run& run) {
  std::set<std::string> missing;
  for (const Expectation& entry : entries) {
    if (!entry.faults.empty()) continue;
    std::ranges::copy_if(entry.cases, std::inserter(missing, missing.end()),
                         [&](const std::string& name) {
                           return name.starts_with(run.command + '.') &&
                                  name.find_first_of("*?[") == std::string::npos;
                         });
  }
  for (const CaseResult& result : run.cases) missing.erase(result.name);
  if (missing.empty()) return;
  run.notices.push_back(
      {"not-run", fmt::format("{} did not run, such as {}",
                              text::counted(missing.size(), "listed case"), *missing.begin())});
}

}  // namespace

void add_notices_about(std::span<const Expectation> entries, std::vector<std::string> all_cases,
                       Run& run) {
  std::ranges::sort(all_cases);
  for (const Expectation& entry : entries) mention_unknown_cases(entry, all_cases, run.notices);
  if (run.command != "check") mention_missing_tests(entries, run);
  const auto is_unpinned = [](const Expectation& entry) { return entry.ids.empty(); };
  if (const auto first = std::ranges::find_if(entries, is_unpinned); first != entries.end()) {
    run.notices.push_back(
        {"unpinned",
         fmt::format("{} without an `id` may hide a new bug, the first at {}; --accept pins them",
                     text::counted(std::ranges::count_if(entries, is_unpinned), "entry"),
                     first->place())});
  }
}

}  // namespace understudy::results
