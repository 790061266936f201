#include "harness/report/survey.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "harness/support/input_error.hpp"

namespace understudy::report {
namespace {

namespace fs = std::filesystem;
using results::CaseResult;
using results::Status;

constexpr const char* results_name = "results.json";

std::set<fs::path> results_under(const fs::path& folder) {
  std::error_code error;
  if (!fs::is_directory(folder, error)) return {folder};
  if (fs::exists(folder / results_name, error)) return {folder / results_name};
  std::set<fs::path> files;
  for (fs::recursive_directory_iterator entry(folder, error), end; entry != end;
       entry.increment(error)) {
    if (entry->path().filename() == results_name) files.insert(entry->path());
  }
  if (error) throw InputError(fmt::format("{}: {}", folder.string(), error.message()));
  if (files.empty()) throw InputError(fmt::format("{} holds no {}", folder.string(), results_name));
  return files;
}

/// Equal for the shards of one command line. Real machines may each have a name of their own.
std::string family_of(const results::Run& run) {
  std::string family = fmt::format("the {} tier's {}", run.tier, run.command);
  if (run.tier != "mock" || run.machines.empty()) return family;
  for (const results::Machine& machine : run.machines) {
    family += (&machine == &run.machines.front() ? " on " : ", ") + machine.name;
  }
  return family;
}

std::vector<std::string> find_gaps(const std::vector<Source>& sources) {
  std::vector<std::string> gaps;
  std::map<std::pair<std::string, int>, std::multiset<int>> families;
  for (const auto& [file, run] : sources) {
    if (!run.complete) gaps.push_back(file.string() + " is of a run that did not finish");
    families[{family_of(run), run.shard.count}].insert(run.shard.index);
  }
  for (const auto& [family, indices] : families) {
    // Two sharded runs of one family, as on two ROCm releases, need each shard twice.
    std::size_t needed = 0;
    for (const int index : indices) needed = std::max(needed, indices.count(index));
    constexpr int most_named = 20;
    std::string missing;
    for (int index = 1, named = 0; index <= family.second && named <= most_named; ++index) {
      if (indices.count(index) == needed) continue;
      missing += ++named > most_named
                     ? " and more"
                     : fmt::format("{}{}/{}", named > 1 ? ", " : "", index, family.second);
    }
    if (!missing.empty()) gaps.push_back(fmt::format("{} lacks shard {}", family.first, missing));
  }
  return gaps;
}

bool held(const CaseResult& result) {
  return result.status == Status::pass || result.status == Status::xpass;
}

/// Empty where they agree. What was observed on another machine may rightly differ.
std::string difference(const CaseResult& device, const CaseResult& mock) {
  if (held(device) != held(mock)) {
    return fmt::format("{} on the device, {} on the mock", name_of(device.status),
                       name_of(mock.status));
  }
  if (device.machine != mock.machine) return "";
  for (const auto& [key, value] : device.observations) {
    const auto other = mock.observations.find(key);
    if (other != mock.observations.end() && other->second != value) {
      return fmt::format("{} is {} on the device, {} on the mock", key, value, other->second);
    }
  }
  return "";
}

/// A device result is held against the mock's on the same machine, or else against all of them.
std::vector<Disagreement> find_disagreements(const Survey& all) {
  std::map<std::string_view, std::vector<std::size_t>> mocked;
  std::vector<std::size_t> on_devices;
  for (std::size_t position = 0; position < all.cases.size(); ++position) {
    const CaseResult& result = all.cases[position];
    if (result.status == Status::skip || !result.fault.empty()) continue;
    (all.run_of(position).tier == "mock" ? mocked[result.name] : on_devices).push_back(position);
  }
  std::vector<Disagreement> found;
  for (const std::size_t position : on_devices) {
    const CaseResult& device = all.cases[position];
    std::vector<std::size_t> peers = mocked[device.name];
    const auto is_elsewhere = [&](std::size_t peer) {
      return all.cases[peer].machine != device.machine;
    };
    if (!std::ranges::all_of(peers, is_elsewhere)) std::erase_if(peers, is_elsewhere);
    const auto agrees = [&](std::size_t peer) {
      return difference(device, all.cases[peer]).empty();
    };
    if (!peers.empty() && std::ranges::none_of(peers, agrees)) {
      found.push_back({position, peers.front(), difference(device, all.cases[peers.front()])});
    }
  }
  return found;
}

}  // namespace

std::string Survey::verdict() const {
  if (std::ranges::any_of(cases, results::is_unexpected, &CaseResult::status)) return "Failed";
  if (!gaps.empty()) return "Incomplete";
  return results::count(cases, Status::skip) == cases.size() ? "Nothing ran" : "Passed";
}

Survey survey(std::span<const std::string> folders) {
  Survey all;
  for (const std::string& folder : folders) {
    for (const fs::path& file : results_under(folder)) {
      results::Run run = results::load(file);
      if (std::ranges::find(all.sources, run, &Source::run) != all.sources.end()) continue;
      all.cases.insert(all.cases.end(), run.cases.begin(), run.cases.end());
      all.source_of.resize(all.cases.size(), all.sources.size());
      all.sources.push_back({file, std::move(run)});
    }
  }
  all.gaps = find_gaps(all.sources);
  all.disagreements = find_disagreements(all);
  return all;
}

}  // namespace understudy::report
