#include "harness/cli/common/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "harness/cli/common/environment.hpp"
#include "harness/cli/common/installation.hpp"
#include "harness/cli/common/terminal.hpp"
#include "harness/results/wording.hpp"
#include "harness/support/text.hpp"

namespace understudy::cli {
namespace {

using results::CaseResult;
using results::counted;
using results::Status;

std::string listing(const std::set<std::string>& names, std::string_view noun) {
  constexpr std::size_t most_named = 6;
  if (names.size() > most_named) return counted(names.size(), noun);
  return fmt::format("{}{} {}", noun, names.size() == 1 ? "" : "s", fmt::join(names, ", "));
}

std::string circumstances(const results::Run& run, std::span<const CaseResult* const> cases) {
  std::set<std::string> machines;
  std::set<std::string> releases;
  for (const CaseResult* result : cases) {
    machines.insert(result->machine);
    if (!result->rocm.empty())
      releases.insert(result->rocm + (result->what_if ? " (what-if)" : ""));
  }
  std::string text = fmt::format("{} tier, {}", run.tier, listing(machines, "machine"));
  if (!releases.empty()) text += fmt::format(", ROCm {}", fmt::join(releases, ", "));
  return text::printable(text);
}

std::string label_of(Status status) {
  std::string label(name_of(status));
  for (char& letter : label) letter = static_cast<char>(std::toupper(letter));
  return label;
}

void print_group(std::FILE* stream, const results::Run& run,
                 const std::vector<const CaseResult*>& group) {
  CaseResult first = *group.front();
  first.replay = pasteable(first.replay);
  const Colour colour = first.status == Status::xpass ? Colour::yellow : Colour::red;
  fmt::print(stream, "{} {}  ({})\n{}", painted(stream, colour, label_of(first.status)),
             text::printable(first.name), circumstances(run, group), details(first));
  if (!first.fault.empty() && group.size() > 1) {
    fmt::print(stream, "  also     {} with this cause\n", counted(group.size() - 1, "other fault"));
  }
  fmt::print(stream, "\n");
}

void print_skips(std::FILE* stream, const results::Run& run) {
  constexpr std::size_t most_shown = 5;
  std::map<std::string, std::size_t> counts;
  for (const CaseResult& result : run.cases) {
    if (result.status == Status::skip) ++counts[headline(result)];
  }
  std::vector<std::pair<std::string, std::size_t>> reasons(counts.begin(), counts.end());
  std::ranges::stable_sort(reasons, std::greater{}, [](const auto& each) { return each.second; });
  std::size_t others = 0;
  for (std::size_t index = 0; index < reasons.size(); ++index) {
    if (index < most_shown) {
      fmt::print(stream, "skipped {}: {}\n", reasons[index].second, reasons[index].first);
    } else {
      others += reasons[index].second;
    }
  }
  if (others != 0) {
    fmt::print(stream, "skipped {} for {}\n", others,
               counted(reasons.size() - most_shown, "other reason"));
  }
}

}  // namespace

void print_failures(std::FILE* stream, const results::Run& run) {
  for (const auto& group : results::group_by_cause(run.cases)) print_group(stream, run, group);
  for (const CaseResult& result : run.cases) {
    if (result.flaky.empty()) continue;
    fmt::print(stream, "{} {} passed when run again; at first: {}\n",
               painted(stream, Colour::yellow, "FLAKY"), text::printable(result.name),
               results::headline({.reason = result.flaky}));
  }
}

void print_summary(std::FILE* stream, const results::Run& run, double seconds) {
  print_skips(stream, run);
  std::vector<const CaseResult*> all;
  bool has_trouble = false;
  bool has_what_if = false;
  for (const CaseResult& result : run.cases) {
    all.push_back(&result);
    has_trouble |= is_unexpected(result.status);
    has_what_if |= result.what_if;
  }
  if (has_what_if) {
    fmt::print(stream, "what-if: built for another ROCm release, and so with its workarounds\n");
  }
  const Colour colour = has_trouble         ? Colour::red
                        : executed_any(run) ? Colour::green
                                            : Colour::yellow;
  fmt::print(stream, "{}  ({}; {:.1f} s)\n", painted(stream, colour, results::tally(run.cases)),
             circumstances(run, all), seconds);
}

void mention_untried_abis(const std::set<int>& abis) {
  for (const int abi : abis) {
    if (abi <= installation::newest_tried_abi) continue;
    say(fmt::format("ABI {} is untried, so a finding may be the simulator's own fault", abi));
  }
}

std::string pasteable(const std::string& replay) {
  std::error_code ignored;
  if (equivalent(find_on_path("understudy"), installation::program(), ignored)) return replay;
  const std::string near = proximate(installation::program(), ignored);
  const bool is_below = near.find('/') != std::string::npos && !near.starts_with("..");
  return text::shell_quoted(is_below ? near : installation::program().string()) +
         replay.substr(replay.find(' '));
}

bool executed_any(const results::Run& run) {
  return results::count(run.cases, Status::skip) != run.cases.size();
}

}  // namespace understudy::cli
