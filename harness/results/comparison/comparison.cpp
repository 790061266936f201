#include "harness/results/comparison/comparison.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace understudy::comparison {
namespace {

using results::CaseResult;
using results::Run;
using results::Status;

bool is_on_nvidia(const Run& run) {
  const auto platform = run.ran_on.find("platform");
  return platform != run.ran_on.end() && platform->second == "nvidia";
}

bool has_one_machine(const Run& run) {
  return std::ranges::all_of(run.cases, [&](const CaseResult& result) {
    return result.machine == run.cases.front().machine;
  });
}

bool has_a_case_on_several_releases(const Run& run) {
  std::map<std::string_view, std::string_view> releases;
  return std::ranges::any_of(run.cases, [&](const CaseResult& result) {
    return releases.emplace(result.name, result.rocm).first->second != result.rocm;
  });
}

std::map<std::string, const CaseResult*> by_label(const Run& run, bool with_machine,
                                                  bool with_release) {
  std::map<std::string, const CaseResult*> labelled;
  for (const CaseResult& result : run.cases) {
    std::string label = result.name;
    if (with_machine) label += " on " + result.machine;
    if (with_release) label += " under ROCm " + result.rocm;
    if (!result.fault.empty()) label += " with --fail " + result.fault;
    labelled[label] = &result;
  }
  return labelled;
}

void declare(Counts& counts, const std::string& title, Mismatch mismatch) {
  auto group = std::ranges::find(counts.declared, title, &DeclaredMismatches::title);
  if (group == counts.declared.end()) group = counts.declared.insert(group, {title, {}});
  group->mismatches.push_back(std::move(mismatch));
}

void compare_outcomes(Counts& counts, const std::string& label, const CaseResult& first,
                      const CaseResult& second) {
  const Mismatch mismatch{label, std::string(name_of(first.status)),
                          std::string(name_of(second.status))};
  const CaseResult& listed = first.status == Status::xfail ? first : second;
  if (first.status == second.status) {
    ++counts.equal;
  } else if (listed.status == Status::xfail) {
    declare(counts, listed.expectation, mismatch);
  } else {
    counts.different.push_back(mismatch);
  }
}

std::string observed(const CaseResult& result, const std::string& key) {
  const auto found = result.observations.find(key);
  return found == result.observations.end() ? "(not observed)" : found->second;
}

/// Finds the declared difference that two values are, if they are one.
struct Explainer {
  const std::vector<Difference>& differences;
  bool first_is_nvidia;
  bool second_is_nvidia;

  [[nodiscard]] const Difference* explain(const std::string& case_name, const std::string& key,
                                          const Mismatch& values) const {
    if (first_is_nvidia == second_is_nvidia) return nullptr;
    const std::string& amd = first_is_nvidia ? values.second : values.first;
    const std::string& nvidia = first_is_nvidia ? values.first : values.second;
    const Difference* difference = find_difference(differences, case_name, key, amd);
    return difference && difference->nvidia == nvidia ? difference : nullptr;
  }
};

void compare_values(Counts& counts, const std::string& label, const CaseResult& first,
                    const CaseResult& second, const Explainer& explainer) {
  std::set<std::string> keys;
  for (const CaseResult* result : {&first, &second}) {
    for (const auto& [key, value] : result->observations) keys.insert(key);
  }
  for (const std::string& key : keys) {
    Mismatch values{std::string(label).append("/" + key), observed(first, key),
                    observed(second, key)};
    if (values.first == values.second) {
      ++counts.equal;
    } else if (const Difference* difference = explainer.explain(first.name, key, values)) {
      declare(counts, difference->title, std::move(values));
    } else {
      counts.different.push_back(std::move(values));
    }
  }
}

}  // namespace

std::size_t Counts::declared_count() const {
  std::size_t count = 0;
  for (const DeclaredMismatches& group : declared) count += group.mismatches.size();
  return count;
}

std::size_t Counts::compared() const { return equal + different.size() + declared_count(); }

Comparison compare(const Run& first, const Run& second,
                   const std::vector<Difference>& differences) {
  const bool with_machine = !has_one_machine(first) || !has_one_machine(second);
  const bool with_release =
      has_a_case_on_several_releases(first) || has_a_case_on_several_releases(second);
  const Explainer explainer{differences, is_on_nvidia(first), is_on_nvidia(second)};
  auto others = by_label(second, with_machine, with_release);
  Comparison comparison;
  for (const auto& [label, result] : by_label(first, with_machine, with_release)) {
    const auto other = others.extract(label);
    if (other.empty()) {
      ++comparison.unpaired;
    } else if (result->status == Status::skip || other.mapped()->status == Status::skip) {
      ++comparison.skipped;
    } else {
      compare_outcomes(comparison.cases, label, *result, *other.mapped());
      compare_values(comparison.values, label, *result, *other.mapped(), explainer);
    }
  }
  comparison.unpaired += others.size();
  return comparison;
}

Comparison compare(const Run& first, const CaseResult& of_first, const Run& second,
                   const CaseResult& of_second) {
  Comparison comparison;
  compare_outcomes(comparison.cases, "", of_first, of_second);
  compare_values(comparison.values, "", of_first, of_second,
                 {declared_differences(), is_on_nvidia(first), is_on_nvidia(second)});
  return comparison;
}

}  // namespace understudy::comparison
