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

std::string observed(const CaseResult& result, const std::string& key) {
  const auto found = result.observations.find(key);
  return found == result.observations.end() ? "(not observed)" : found->second;
}

struct Side {
  const Run* run;
  const CaseResult* result;
};

/// Whether `listed` failed as expected, and `other` has no failure beyond those.
bool explains(const CaseResult& listed, const CaseResult& other) {
  if (listed.status != Status::xfail) return false;
  const auto is_listed = [&](const results::Failure& failure) {
    return std::ranges::count(listed.failures, failure.cause, &results::Failure::cause) != 0;
  };
  return !results::is_failure(other.status) || std::ranges::all_of(other.failures, is_listed);
}

void add_statuses(const std::string& label, const CaseResult& first, const CaseResult& second,
                  Comparison& into) {
  ++into.cases;
  if (first.status == second.status) return;
  into.mismatches.push_back({&first,
                             &second,
                             label,
                             {},
                             std::string(name_of(first.status)),
                             std::string(name_of(second.status))});
  if (explains(first, second)) into.mismatches.back().explanation = first.expectation;
  if (explains(second, first)) into.mismatches.back().explanation = second.expectation;
}

void add_values(const std::string& label, Side first, Side second,
                const std::vector<Difference>& differences, Comparison& into) {
  std::set<std::string> keys;
  for (const Side& side : {first, second}) {
    for (const auto& [key, value] : side.result->observations) keys.insert(key);
  }
  for (const std::string& key : keys) {
    Mismatch values{first.result,
                    second.result,
                    label,
                    key,
                    observed(*first.result, key),
                    observed(*second.result, key)};
    // The simulator was told these, so a match says nothing of it.
    const bool is_of_machine =
        first.result->machine_keys.contains(key) || second.result->machine_keys.contains(key);
    const bool matches = values.in_first == values.in_second;
    ++(is_of_machine && matches ? into.machine_values : into.values);
    if (matches) continue;
    if (const bool is_first = is_on_nvidia(*first.run); is_first != is_on_nvidia(*second.run)) {
      const Difference* difference = find_difference(differences, first.result->name, key,
                                                     is_first ? values.in_second : values.in_first,
                                                     is_first ? values.in_first : values.in_second);
      if (difference != nullptr) values.explanation = difference->title;
    }
    into.mismatches.push_back(std::move(values));
  }
}

/// Each tier has a build of its own, so a library is known by its name. Ours have none.
std::string subject_of(Side side) {
  const auto has = [&](const char* option) {
    return side.result->replay.find(option) != std::string::npos;
  };
  if (!has(" --adapter ") && !has(" --subject ")) return "";
  for (const results::Subject& subject : side.run->subjects) {
    const std::string name = std::filesystem::path(subject.path).filename();
    if (side.result->name.starts_with(subject.suite + '.')) return name.substr(0, name.find(".so"));
  }
  return "unknown";
}

Side closest_to(Side device, std::vector<Side> peers) {
  const auto is_elsewhere = [&](Side peer) {
    return peer.result->machine != device.result->machine;
  };
  if (!std::ranges::all_of(peers, is_elsewhere)) std::erase_if(peers, is_elsewhere);
  return std::ranges::min(peers, {}, [&](Side peer) {
    Comparison statuses;
    Comparison values;
    add_statuses("", *device.result, *peer.result, statuses);
    add_values("", device, peer, declared_differences(), values);
    return std::pair(statuses.unexplained().size(), values.unexplained().size());
  });
}

std::vector<Mismatch> those_with(bool explanation, std::vector<Mismatch> all) {
  std::erase_if(all,
                [&](const Mismatch& each) { return each.explanation.has_value() != explanation; });
  return all;
}

}  // namespace

std::vector<Mismatch> Comparison::declared() const { return those_with(true, mismatches); }

std::vector<Mismatch> Comparison::unexplained() const { return those_with(false, mismatches); }

Comparison compare(const Run& first, const Run& second,
                   const std::vector<Difference>& differences) {
  const bool with_machine = !has_one_machine(first) || !has_one_machine(second);
  const bool with_release =
      has_a_case_on_several_releases(first) || has_a_case_on_several_releases(second);
  auto others = by_label(second, with_machine, with_release);
  Comparison comparison;
  for (const auto& [label, result] : by_label(first, with_machine, with_release)) {
    const auto other = others.extract(label);
    if (other.empty()) {
      ++comparison.unpaired;
    } else if (result->status == Status::skip || other.mapped()->status == Status::skip) {
      ++comparison.skipped;
    } else {
      add_statuses(label, *result, *other.mapped(), comparison);
      add_values(label, {&first, result}, {&second, other.mapped()}, differences, comparison);
    }
  }
  comparison.unpaired += others.size();
  return comparison;
}

Comparison compare_tiers(std::span<const Run* const> runs) {
  std::map<std::string_view, std::vector<Side>> mocked;
  std::vector<Side> on_devices;
  for (const Run* run : runs) {
    for (const CaseResult& result : run->cases) {
      if (result.status == Status::skip || !result.fault.empty()) continue;
      (run->tier == "mock" ? mocked[result.name] : on_devices).push_back({run, &result});
    }
  }
  Comparison comparison;
  for (const Side device : on_devices) {
    std::vector<Side> peers = mocked[device.result->name];
    std::erase_if(peers, [&](Side peer) { return subject_of(peer) != subject_of(device); });
    if (peers.empty()) continue;
    const Side mock = closest_to(device, std::move(peers));
    add_statuses(device.result->name, *device.result, *mock.result, comparison);
    // A case that ended early has observed less.
    if (device.result->status != mock.result->status) continue;
    add_values(device.result->name, device, mock, declared_differences(), comparison);
  }
  return comparison;
}

}  // namespace understudy::comparison
