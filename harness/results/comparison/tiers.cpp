#include "harness/results/comparison/tiers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "harness/results/comparison/comparison.hpp"

namespace understudy::comparison {
namespace {

struct Executed {
  const results::Run* run;
  const results::CaseResult* result;
};

/// Each tier has a build of its own, so a library is known by its name. Ours have none.
std::string subject_of(const Executed& executed) {
  const auto& [run, result] = executed;
  const auto has = [&](const char* option) {
    return executed.result->replay.find(option) != std::string::npos;
  };
  if (!has(" --adapter ") && !has(" --subject ")) return "";
  for (const results::Subject& subject : run->subjects) {
    const std::string name = std::filesystem::path(subject.path).filename();
    if (result->name.starts_with(subject.suite + '.')) return name.substr(0, name.find(".so"));
  }
  return "unknown";
}

std::string in_words(const Mismatch& mismatch) {
  const std::string value = mismatch.what.empty() ? "" : mismatch.what.substr(1) + " is ";
  return fmt::format("{}{} on the device, {} on the mock", value, mismatch.first, mismatch.second);
}

void add_closest(const Executed& device, std::vector<Executed> peers, Tiers& tiers) {
  const auto is_elsewhere = [&](const Executed& peer) {
    return peer.result->machine != device.result->machine;
  };
  if (!std::ranges::all_of(peers, is_elsewhere)) std::erase_if(peers, is_elsewhere);
  const auto against = [&](const Executed& peer) {
    return compare(*device.run, *device.result, *peer.run, *peer.result);
  };
  const Executed closest = std::ranges::min(peers, {}, [&](const Executed& peer) {
    const Comparison found = against(peer);
    return std::pair(found.cases.different.size(), found.values.different.size());
  });
  const Comparison found = against(closest);
  ++tiers.compared;
  for (const Counts* counts : {&found.cases, &found.values}) {
    for (const Mismatch& mismatch : counts->different) {
      tiers.unexplained.push_back({device.result, closest.result, in_words(mismatch)});
    }
    for (const DeclaredMismatches& group : counts->declared) {
      for (const Mismatch& mismatch : group.mismatches) {
        tiers.declared.push_back(
            {device.result, closest.result, in_words(mismatch) + ": " + group.title});
      }
    }
    // A case that ended early has observed less.
    if (device.result->status != closest.result->status) break;
  }
}

}  // namespace

Tiers compare_tiers(std::span<const results::Run* const> runs) {
  std::multimap<std::string_view, Executed> mocked;
  std::vector<Executed> on_devices;
  for (const results::Run* run : runs) {
    for (const results::CaseResult& result : run->cases) {
      if (result.status == results::Status::skip || !result.fault.empty()) continue;
      if (run->tier == "mock") {
        mocked.emplace(result.name, Executed{run, &result});
      } else {
        on_devices.push_back({run, &result});
      }
    }
  }
  Tiers tiers;
  for (const Executed& device : on_devices) {
    std::vector<Executed> peers;
    for (auto [peer, end] = mocked.equal_range(device.result->name); peer != end; ++peer) {
      if (subject_of(peer->second) == subject_of(device)) peers.push_back(peer->second);
    }
    if (!peers.empty()) add_closest(device, std::move(peers), tiers);
  }
  return tiers;
}

}  // namespace understudy::comparison
