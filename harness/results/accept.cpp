#include "harness/results/accept.hpp"

#include <map>
#include <set>

#include "harness/results/expectation_text.hpp"
#include "harness/results/wording.hpp"
#include "harness/support/files.hpp"
#include "harness/support/text.hpp"

namespace understudy::results {
namespace {

constexpr std::string_view new_file =
    "# Known failures. A case that is listed here and passes fails the run.\n"
    "format = 1\n";

// An entry claims only what was seen, so that the same command then passes.
std::vector<Expectation> entries_for(const Run& run) {
  std::set<std::string> releases;
  for (const CaseResult& result : run.cases) releases.insert(result.rocm);

  std::map<std::tuple<std::string, std::string, std::string>, Expectation> by_failure;
  for (const CaseResult& result : run.cases) {
    if (!is_failure(result.status)) continue;
    Expectation& entry = by_failure[{result.name, result.fault, result.rocm}];
    entry.machines.push_back(result.machine);
    if (!entry.cases.empty()) continue;
    entry.cases = {result.name};
    entry.tiers = {run.tier};
    if (!result.fault.empty()) entry.faults = {result.fault};
    if (!result.rocm.empty() && (result.what_if || releases.size() > 1))
      entry.rocms = {result.rocm};
    entry.reason = "Not yet explained. " + headline(result);
  }

  std::vector<Expectation> entries;
  for (auto& [failure, entry] : by_failure) entries.push_back(std::move(entry));
  return entries;
}

}  // namespace

std::size_t accept_failures(const Run& run, const std::filesystem::path& file) {
  std::error_code ignored;
  std::string content = std::filesystem::exists(file, ignored) ? files::read_text(file) : "";
  const std::vector<Expectation> entries = entries_for(run);
  if (text::trimmed(content).empty()) {
    content = new_file;
  } else if (entries.empty()) {
    return 0;
  }

  if (!content.ends_with('\n')) content += '\n';
  for (const Expectation& entry : entries) content += '\n' + to_toml(entry);
  save_expectations(content, file);
  return entries.size();
}

}  // namespace understudy::results
