// A case that passed leaves its entry. Wherever it still failed, or the entry names something that
// the run did not try, it gets a narrower entry with the same cause and reason.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "harness/machine_file/machine_spec.hpp"
#include "harness/results/accept.hpp"
#include "harness/results/expectation_text.hpp"
#include "harness/results/wording.hpp"
#include "harness/support/files.hpp"
#include "harness/support/text.hpp"

namespace understudy::results {
namespace {

using Names = std::vector<std::string>;
/// What one case gave under one entry, without the skips.
using Outcomes = std::vector<const CaseResult*>;

bool has_passed(const CaseResult* result) { return result->status == Status::xpass; }

std::map<std::string, Outcomes> cases_that_passed(const Expectation& entry, const Run& run) {
  std::map<std::string, Outcomes> cases;
  for (const CaseResult& result : run.cases) {
    if (result.status != Status::skip && entry.promises_failure() &&
        entry.covers(result, run.tier)) {
      cases[result.name].push_back(&result);
    }
  }
  std::erase_if(cases,
                [](const auto& each) { return std::ranges::none_of(each.second, has_passed); });
  return cases;
}

/// With each glob that stands for a machine of the run spelt out, as far as the built-in ones go.
Names machines_of(const Expectation& entry, const Outcomes& outcomes) {
  Names machines;
  for (const std::string& glob : entry.machines) {
    const auto is_meant = [&](const std::string& name) {
      return text::matches_any({&glob, 1}, text::lower_case(name));
    };
    if (std::ranges::none_of(outcomes, is_meant, &CaseResult::machine)) {
      machines.push_back(glob);
    } else if (glob != "*") {
      std::ranges::copy_if(machine_file::built_in_machine_names(), std::back_inserter(machines),
                           is_meant);
    }
  }
  return machines;
}

/// The entry, once for each of its lists that has values under which the case did not run.
std::vector<Expectation> untried_parts(Expectation entry, const Outcomes& outcomes,
                                       const std::string& tier) {
  // Hardware raises no findings, so a pass there says nothing of the mock tier.
  const Names tiers = entry.tiers.empty() && tier == "device" ? Names{"mock"} : entry.tiers;
  std::vector<Expectation> parts;
  for (const auto& [list, values] :
       {std::pair{&Expectation::machines, machines_of(entry, outcomes)},
        {&Expectation::tiers, tiers},
        {&Expectation::rocms, entry.rocms},
        {&Expectation::faults, entry.faults}}) {
    Expectation part = entry;
    Names untried;
    for (const std::string& value : values) {
      part.*list = {value};
      const auto is_covered = [&](const CaseResult* result) { return part.covers(*result, tier); };
      if (std::ranges::none_of(outcomes, is_covered)) untried.push_back(value);
    }
    part.*list = untried;
    if (!untried.empty()) parts.push_back(part);
  }
  return parts;
}

std::vector<Expectation> failing_parts(const Expectation& entry, const Outcomes& outcomes) {
  const auto differ_in = [&](std::string CaseResult::* field) {
    return std::ranges::any_of(
        outcomes, [&](const CaseResult* each) { return each->*field != outcomes.front()->*field; });
  };
  std::vector<Expectation> parts;
  for (const CaseResult* result : outcomes) {
    if (has_passed(result)) continue;
    Expectation& part = parts.emplace_back(entry);
    if (!entry.machines.empty() || differ_in(&CaseResult::machine)) {
      part.machines = {text::lower_case(result->machine)};
    }
    if (differ_in(&CaseResult::rocm)) part.rocms = {result->rocm};
    if (!result->fault.empty()) part.faults = {result->fault};
  }
  return parts;
}

/// Makes one of the parts that differ only in this list.
void join_on(Names Expectation::* list, std::vector<Expectation>& parts) {
  std::vector<Expectation> joined;
  for (const Expectation& part : parts) {
    const auto twin = std::ranges::find_if(joined, [&](Expectation other) {
      if ((other.*list).empty() != (part.*list).empty()) return false;
      other.*list = part.*list;
      return other == part;
    });
    if (twin == joined.end()) {
      joined.push_back(part);
      continue;
    }
    Names& values = (*twin).*list;
    for (const std::string& value : part.*list) {
      if (std::ranges::find(values, value) == values.end()) values.push_back(value);
    }
  }
  parts = std::move(joined);
}

std::vector<Expectation> remainder_of(Expectation entry,
                                      const std::map<std::string, Outcomes>& passed,
                                      const std::string& tier) {
  std::vector<Expectation> parts;
  for (const auto& [name, outcomes] : passed) {
    entry.cases = {name};
    std::ranges::move(failing_parts(entry, outcomes), std::back_inserter(parts));
    std::ranges::move(untried_parts(entry, outcomes, tier), std::back_inserter(parts));
  }
  for (const auto list : {&Expectation::machines, &Expectation::faults, &Expectation::cases}) {
    join_on(list, parts);
  }
  return parts;
}

/// Empty where the run shows enough to narrow the entry.
std::string obstacle_to_narrowing(const Expectation& entry,
                                  const std::map<std::string, Outcomes>& passed) {
  for (const auto& [name, outcomes] : passed) {
    if (entry.rocms.empty() && std::ranges::all_of(outcomes, &CaseResult::what_if)) {
      return name + " passed only as a what-if, so give the entry a `rocm`";
    }
    const std::string suite = name.substr(0, name.find('.') + 1);
    for (const std::string& glob : entry.cases) {
      if (text::matches_glob(glob, name) && !glob.starts_with(suite)) {
        return fmt::format("'{}' may also mean cases of other suites, so begin it with '{}'", glob,
                           suite);
      }
    }
  }
  return "";
}

CaseReplacement without(const std::map<std::string, Outcomes>& passed,
                        std::span<const std::string> all_cases) {
  return [&passed, all_cases](const std::string& glob) {
    const auto is_meant = [&](const std::string& name) {
      return text::matches_any({&glob, 1}, name);
    };
    if (std::ranges::none_of(std::views::keys(passed), is_meant)) return Names{glob};
    Names others;
    for (const std::string& name : all_cases) {
      if (is_meant(name) && !passed.contains(name)) others.push_back(name);
    }
    return others;
  };
}

}  // namespace

Withdrawal withdraw_passes(const Run& run, std::span<const std::string> all_cases,
                           const std::filesystem::path& file) {
  Withdrawal withdrawal;
  if (count(run.cases, Status::xpass) == 0) return withdrawal;
  std::string content = files::read_text(file);
  const std::vector<Expectation> entries = parse_expectations(content, file.string());
  // From the last, so that each entry is still at its line.
  for (const Expectation& entry : std::views::reverse(entries)) {
    const std::map<std::string, Outcomes> passed = cases_that_passed(entry, run);
    if (passed.empty()) continue;
    const std::vector<Expectation> remainder = remainder_of(entry, passed, run.tier);
    const auto changed =
        with_entry_changed(content, entry.line, without(passed, all_cases), remainder);
    const std::string obstacle =
        changed ? obstacle_to_narrowing(entry, passed) : "write it as an [[expect]] section";
    if (!obstacle.empty()) {
      withdrawal.left.push_back(fmt::format("{} was left as it is: {}", entry.place(), obstacle));
      continue;
    }
    content = *changed;
    withdrawal.done.push_back(fmt::format(
        "took {} out of {}{}",
        passed.size() == 1 ? passed.begin()->first : counted(passed.size(), "case"), entry.place(),
        remainder.empty() ? "" : ", except where it failed or did not run"));
  }
  if (!withdrawal.done.empty()) save_expectations(content, file);
  std::ranges::reverse(withdrawal.done);
  std::ranges::reverse(withdrawal.left);
  return withdrawal;
}

}  // namespace understudy::results
