// --accept: bringing an expectation file in line with a run, with an entry for each cause.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "harness/results/expectations/expectations.hpp"
#include "harness/results/result_text.hpp"
#include "harness/support/files.hpp"
#include "harness/support/text.hpp"

namespace understudy::results {
namespace {

using Names = std::vector<std::string>;
using Entries = std::vector<Expectation>;
using Results = std::vector<const CaseResult*>;

constexpr std::string_view new_file =
    "# Known failures. Each entry excuses one cause, in the cases that it lists.\n"
    "format = 1\n";

void add_names(Names& names, const Names& more) {
  std::set<std::string> known(names.begin(), names.end());
  for (const std::string& name : more) {
    if (!name.empty() && known.insert(name).second) names.push_back(name);
  }
}

/// Adds the entry, or its cases to one that says the same of others.
void join(Entries& entries, const Expectation& entry) {
  const auto what_it_says = [](const Expectation& each) {
    return std::tie(each.ids, each.machines, each.tiers, each.rocms, each.faults, each.cause,
                    each.may_pass, each.reason);
  };
  const auto twin = std::ranges::find(entries, what_it_says(entry), what_it_says);
  if (twin == entries.end()) return entries.push_back(entry);
  add_names(twin->cases, entry.cases);
  add_names(twin->within, entry.within);
  add_names(twin->failed_calls, entry.failed_calls);
  twin->count = std::max(twin->count, entry.count);
}

/// The scope of `model`, pinned to what this result showed.
Expectation pinned_to(const Failure& failure, const CaseResult& result, Expectation model) {
  // Several ids are the forms that one bug takes in different builds.
  if (std::ranges::count(model.ids, failure.cause) == 0) model.ids = {failure.cause};
  model.cause.clear();
  add_names(model.within, {failure.within});
  add_names(model.failed_calls, {failed_place_of(failure, result)});
  if (!result.varies && (model.ids.size() == 1 || model.count != 0))
    model.count = std::max(model.count, failure.count);
  return model;
}

class Acceptance {
 public:
  Acceptance(const Run& run, std::span<const std::string> all_cases, Entries entries)
      : run_(run), all_cases_(all_cases), entries_(std::move(entries)) {
    for (const CaseResult& result : run.cases) {
      add_names(machines_, {text::lower_case(result.machine)});
      releases_.insert(result.rocm);
      selected_.insert(result.name);
    }
  }

  /// The entries that replace this one. It is kept for whatever the run did not try.
  [[nodiscard]] Entries revised(const Expectation& entry) const {
    std::map<std::string, Results> by_case;
    for (const CaseResult& result : run_.cases) {
      if (result.status != Status::skip && entry.covers(result, run_.tier)) {
        by_case[result.name].push_back(&result);
      }
    }
    if (by_case.empty()) return {entry};
    if (entry.may_pass || !entry.faults.empty()) return revised_as_a_whole(entry, by_case);

    Expectation spelt_out = entry;
    spelt_out.cases = cases_of(entry);
    Entries parts;
    for (const std::string& name : spelt_out.cases) {
      Expectation part = entry;
      part.cases = {name};
      const auto results = by_case.find(name);
      if (results == by_case.end()) {
        join(parts, part);
      } else {
        revise_case(entry, part, results->second, parts);
      }
    }
    return parts == Entries{spelt_out} ? Entries{entry} : parts;
  }

  /// Entries for the failures that `current` does not excuse. They claim only what was seen.
  [[nodiscard]] Entries additions(const Expectations& current) const {
    std::map<std::tuple<std::string, std::string, std::string, bool>, Expectation> by_case;
    for (const CaseResult& result : run_.cases) {
      for (const Failure& failure : result.failures) {
        if (current.excuse_for(run_.tier, failure, result) != nullptr) continue;
        const auto [slot, is_new] =
            by_case.try_emplace({failure.cause, result.name, result.rocm, result.fault.empty()});
        Expectation& entry = slot->second;
        if (is_new) entry = first_entry_for(failure, result, current.entries());
        entry = pinned_to(failure, result, entry);
        add_names(entry.machines, {text::lower_case(result.machine)});
      }
    }
    Entries added;
    for (auto& [key, entry] : by_case) {
      // The cases of one cause may differ in their titles.
      const auto twin = std::ranges::find(added, entry.ids, &Expectation::ids);
      if (twin != added.end()) entry.reason = twin->reason;
      join(added, entry);
    }
    return added;
  }

  [[nodiscard]] const Entries& entries() const { return entries_.entries(); }

 private:
  [[nodiscard]] Names cases_of(const Expectation& entry) const {
    Names names;
    for (const std::string& glob : entry.cases) {
      Names matches;
      std::ranges::copy_if(all_cases_, std::back_inserter(matches), [&](const std::string& name) {
        return text::matches_any({&glob, 1}, name);
      });
      add_names(names, matches.empty() ? Names{glob} : matches);
    }
    return names;
  }

  [[nodiscard]] bool excuses(const Expectation& entry, const Failure& failure,
                             const CaseResult& result) const {
    return entry.ids.empty() ? entries_.excuse_for(run_.tier, failure, result) == &entry
                             : entry.pins(failure, result);
  }

  [[nodiscard]] Names untried_machines(const Expectation& entry) const {
    Names untried;
    for (const std::string& glob : entry.machines) {
      const auto is_meant = [&](const std::string& name) { return text::matches_glob(glob, name); };
      if (std::ranges::none_of(machines_, is_meant)) untried.push_back(glob);
    }
    return untried;
  }

  void revise_case(const Expectation& entry, Expectation part, const Results& results,
                   Entries& parts) const {
    std::map<std::string, std::vector<std::pair<const Failure*, const CaseResult*>>> seen;
    for (const CaseResult* result : results) {
      for (const Failure& failure : result->failures) {
        if (excuses(entry, failure, *result)) seen[failure.cause].emplace_back(&failure, result);
      }
    }
    // A what-if says nothing of the release that the subject was built for.
    const auto is_telling = [&](const CaseResult* result) {
      return (entry.ids.empty() || shows_absence(*result, entry.ids.front())) &&
             !(result->what_if && entry.rocms.empty());
    };
    if (seen.empty() && std::ranges::none_of(results, is_telling)) return join(parts, part);

    bool is_narrowed = seen.empty();
    if (!entry.machines.empty() && untried_machines(entry).empty()) part.count = 0;
    for (const auto& [id, sightings] : seen) {
      const bool is_everywhere = std::ranges::all_of(results, [&](const CaseResult* result) {
        return !(entry.ids.empty() || shows_absence(*result, entry.ids.front())) ||
               std::ranges::count(sightings, result,
                                  [](const auto& each) { return each.second; }) != 0;
      });
      is_narrowed |= !is_everywhere;
      std::map<std::string, Expectation> by_release;
      for (const auto& [failure, result] : sightings) {
        const bool names_release = !is_everywhere && releases_.size() > 1;
        const auto [slot, is_new] = by_release.try_emplace(names_release ? result->rocm : "", part);
        Expectation& pinned = slot->second = pinned_to(*failure, *result, slot->second);
        if (is_everywhere) continue;
        if (is_new) pinned.machines.clear();
        add_names(pinned.machines, {text::lower_case(result->machine)});
        if (names_release) pinned.rocms = {result->rocm};
      }
      for (const auto& [release, pinned] : by_release) join(parts, pinned);
    }
    part.count = entry.count;
    if (is_narrowed) keep_untried(part, parts);
  }

  /// The entry, once for each of its lists that has values which the run did not try.
  void keep_untried(const Expectation& entry, Entries& parts) const {
    const auto keep = [&](Names Expectation::* list, Names untried) {
      Expectation part = entry;
      part.*list = std::move(untried);
      if (!(part.*list).empty()) join(parts, part);
    };
    keep(&Expectation::machines, untried_machines(entry));
    // Hardware shows fewer findings, so a pass there says nothing of the mock tier.
    Names tiers = entry.tiers.empty() && run_.tier == "device" ? Names{"mock"} : entry.tiers;
    std::erase(tiers, run_.tier);
    keep(&Expectation::tiers, tiers);
    Names rocms = entry.rocms;
    std::erase_if(rocms, [&](const std::string& rocm) {
      return std::ranges::any_of(releases_, [&](const std::string& tried) {
        return (tried + '.').starts_with(rocm + '.');
      });
    });
    keep(&Expectation::rocms, rocms);
  }

  // These promise nothing of any one case, so only a run of all their cases can speak for them.
  [[nodiscard]] Entries revised_as_a_whole(const Expectation& entry,
                                           const std::map<std::string, Results>& by_case) const {
    const auto was_selected = [&](const std::string& name) { return selected_.contains(name); };
    const bool is_tried_whole = std::ranges::all_of(cases_of(entry), was_selected) &&
                                untried_machines(entry).empty() && !run_.inputs.contains("--fail");
    if (!is_tried_whole && !entry.ids.empty()) return {entry};
    Expectation model = entry;
    model.within = model.failed_calls = {};
    if (entry.may_pass) model.ids.clear();
    Entries parts;
    for (const auto& [name, results] : by_case) {
      for (const CaseResult* result : results) {
        for (const Failure& failure : result->failures) {
          if (excuses(entry, failure, *result)) join(parts, pinned_to(failure, *result, model));
        }
      }
    }
    if (entry.may_pass && !parts.empty()) {
      for (const Expectation& part : parts) add_names(parts.front().ids, part.ids);
      parts.resize(1);
      parts.front().count = 0;
      std::ranges::sort(parts.front().ids);
    }
    // A sweep with fewer repeats reaches fewer calls.
    if (parts.size() == 1 && parts.front().ids == entry.ids) {
      Entries kept{entry};
      join(kept, parts.front());
      return kept;
    }
    const bool may_be_unreached =
        !is_tried_whole || entry.may_pass || (entry.ids.empty() && !entry.cause.empty());
    return parts.empty() && may_be_unreached ? Entries{entry} : parts;
  }

  [[nodiscard]] Expectation first_entry_for(const Failure& failure, const CaseResult& result,
                                            const Entries& current) const {
    const auto twin = std::ranges::find(current, Names{failure.cause}, &Expectation::ids);
    Expectation entry{
        .cases = {result.name},
        .tiers = {run_.tier},
        .reason = twin != current.end() ? twin->reason : "Not yet explained. " + failure.title};
    entry.may_pass = failure.cause == crash_after_others;
    // Which case meets a call site first, and its number there, change with the subject.
    if (!result.fault.empty()) entry.faults = {"*"};
    if (entry.may_pass || !entry.faults.empty())
      entry.cases = {result.name.substr(0, result.name.find('.')) + ".*"};
    if (!result.rocm.empty() && (result.what_if || releases_.size() > 1))
      entry.rocms = {result.rocm};
    return entry;
  }

  const Run& run_;
  std::span<const std::string> all_cases_;
  Expectations entries_;
  Names machines_;
  std::set<std::string> releases_;
  std::set<std::string> selected_;
};

std::string change_to(const Expectation& entry, const Entries& parts) {
  const auto is_pinned = [](const Expectation& part) { return !part.ids.empty(); };
  const std::size_t pinned = std::ranges::count_if(parts, is_pinned);
  if (parts.empty()) return fmt::format("removed {}, which no longer fails", entry.place());
  if (entry.ids.empty() && pinned != 0) {
    return fmt::format("pinned {} to what it excused in this run", entry.place());
  }
  return fmt::format("updated the cases of {}", entry.place());
}

std::size_t causes_in(const Run& run) {
  std::set<std::string_view> causes;
  for (const CaseResult& result : run.cases) {
    for (const Failure& failure : result.failures) causes.insert(failure.cause);
  }
  return causes.size();
}

}  // namespace

std::vector<std::string> accept(Run run, std::span<const std::string> all_cases,
                                const std::filesystem::path& file) {
  const std::size_t shown = causes_in(run);
  for (CaseResult& result : run.cases) result = with_latent_shown(std::move(result));
  std::error_code ignored;
  std::string content = std::filesystem::exists(file, ignored) ? files::read_text(file) : "";
  const bool is_new = text::trimmed(content).empty();
  if (is_new) content = new_file;
  const Acceptance acceptance(run, all_cases, parse_expectations(content, file.string()));

  // Every entry stands where the first part of it came from.
  Entries after;
  for (const Expectation& entry : acceptance.entries()) {
    const Entries parts = acceptance.revised(entry);
    for (const Expectation& part : parts) {
      if (parts == Entries{entry}) {
        after.push_back(part);
      } else {
        join(after, part);
      }
    }
  }
  const Entries additions = acceptance.additions(Expectations(after));
  for (const Expectation& entry : additions) join(after, entry);

  Replacements replacements;
  for (const Expectation& entry : acceptance.entries()) replacements[entry.line];
  for (const Expectation& entry : after) replacements[entry.line].push_back(entry);
  std::vector<std::string> lines;
  for (const Expectation& entry : acceptance.entries()) {
    const Entries& parts = replacements[entry.line];
    if (parts == Entries{entry}) {
      replacements.erase(entry.line);
    } else {
      const bool was_joined = parts.empty() && !acceptance.revised(entry).empty();
      lines.push_back(was_joined ? fmt::format("joined {} to its twin", entry.place())
                                 : change_to(entry, parts));
    }
  }
  if (is_new || !replacements.empty()) replace_entries(file, content, replacements);
  lines.push_back(fmt::format("added {} to {}", counted(additions.size(), "entry"), file.string()));
  if (const std::size_t latent = causes_in(run) - shown; latent != 0) {
    lines.push_back(
        fmt::format("it also lists {} that only the simulator showed, since the GPU may lose such "
                    "a race on any night",
                    counted(latent, "cause")));
  }
  return lines;
}

}  // namespace understudy::results
