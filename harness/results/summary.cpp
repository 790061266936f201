#include "harness/results/summary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>
#include <unordered_map>

#include "harness/results/causes/identity.hpp"
#include "harness/results/result_text.hpp"
#include "harness/support/containers.hpp"
#include "harness/support/text.hpp"

namespace understudy::results {
namespace {

/// The best example is a red one that has little else wrong with it.
auto rank_as_example(const Failure& failure, const CaseResult& result) {
  return std::tuple(!fails_the_run(failure, result), !result.fault.empty(), result.varies,
                    result.unchecked, result.failures.size());
}

struct CauseBuilder {
  Cause cause;
  std::set<std::string_view> names;
  std::set<std::string_view> red_names;
  std::set<std::string> within;

  void add(const Failure& failure, const CaseResult& result) {
    if (cause.results.empty() ||
        rank_as_example(failure, result) < rank_as_example(*cause.failure, *cause.example)) {
      cause.failure = &failure;
      cause.example = &result;
    }
    cause.results.push_back(&result);
    if (names.insert(result.name).second) cause.cases.push_back(result.name);
    if (fails_the_run(failure, result)) red_names.insert(result.name);
    if (!failure.within.empty() && failure.within != "main") within.insert(failure.within);
  }

  Cause finish(bool anything_is_known) && {
    constexpr std::size_t most_named = 2;
    cause.red_cases = red_names.size();
    cause.is_red = !red_names.empty();
    cause.standing = cause.failure->standing;
    cause.within.assign(within.begin(), within.end());
    cause.title = cause.failure->title;
    if (!within.empty() && within.size() <= most_named &&
        !within.contains(cause.failure->function)) {
      cause.title += fmt::format(", under {}", fmt::join(within, " and "));
    }
    const Status status = cause.example->status;
    cause.label = text::upper_case(is_of_kind(cause.id(), stale_entry_kind) ? name_of(Status::xpass)
                                   : anything_is_known ? name_of(cause.standing)
                                                       : name_of(status));
    return std::move(cause);
  }
};

std::vector<Cause> causes_in(std::span<const CaseResult* const> results, bool has_base) {
  std::vector<CauseBuilder> all;
  std::unordered_map<std::string_view, std::size_t> positions;
  bool anything_is_known = has_base && std::ranges::any_of(results, [](const CaseResult* each) {
                             return each->change != Change::none && fails_the_run(*each);
                           });
  for (const CaseResult* result : results) {
    for (const Failure& failure : result->failures) {
      const auto [entry, is_new] = positions.try_emplace(failure.cause, all.size());
      if (is_new) all.emplace_back();
      all[entry->second].add(failure, *result);
      anything_is_known |= failure.standing != Standing::unknown;
    }
  }
  std::vector<Cause> causes;
  causes.reserve(all.size());
  for (CauseBuilder& each : all) causes.push_back(std::move(each).finish(anything_is_known));
  std::ranges::stable_sort(causes, std::greater{}, [](const Cause& cause) {
    return std::tuple(cause.is_red, cause.is_bug(), cause.red_cases,
                      cause.standing == Standing::unknown, cause.cases.size(),
                      cause.results.size());
  });
  return causes;
}

std::vector<std::string> notices_of(std::span<const Run* const> runs,
                                    std::span<const CaseResult* const> results) {
  std::map<Notice, std::vector<const CaseResult*>> sightings;
  for (const Run* run : runs) {
    for (const Notice& notice : run->notices) sightings.try_emplace(notice);
  }
  for (const CaseResult* result : results) {
    // Some cases give bad code on purpose, so there it is news only beside a new failure.
    const bool has_known_bug = !result->failures.empty() && !fails_the_run(*result);
    for (const Notice& notice : result->notices) {
      if (!has_known_bug || notice.kind != "invalid-image") sightings[notice].push_back(result);
    }
  }
  std::vector<std::string> lines;
  for (const auto& [notice, in] : sightings) {
    lines.push_back(notice.message);
    if (in.size() > 1)
      lines.back() += fmt::format(" ({} results, such as {})", in.size(), in.front()->name);
  }
  return lines;
}

void add_base(std::span<const Run* const> runs, Summary& summary) {
  std::set<std::string_view> seen;
  for (const Cause& cause : summary.causes) seen.insert(cause.id());
  for (const Run* run : runs) {
    for (const Failure& fixed : run->base.fixed) {
      if (seen.insert(fixed.cause).second) summary.fixed.push_back(&fixed);
    }
  }
  for (const CaseResult* result : summary.results) {
    if (result->change != Change::none) ++summary.changes[result->change];
  }
}

std::vector<std::string> subjects_of(std::span<const Run* const> runs) {
  std::set<std::string> theirs;
  std::set<std::string> ours;
  for (const Run* run : runs) {
    for (const Subject& subject : run->subjects) {
      if (subject.path.empty() && run->tier == "device") {
        theirs.insert("the real HIP runtime");
      } else if (subject.path.empty()) {
        ours.insert("HIP simulator");
      } else if (subject.is_ours) {
        ours.insert(std::filesystem::path(subject.path).filename());
      } else {
        theirs.insert(subject.path);
      }
    }
  }
  std::vector<std::string> names(theirs.begin(), theirs.end());
  if (!ours.empty()) names.push_back(fmt::format("Understudy's own {}", fmt::join(ours, ", ")));
  return names;
}

/// Optimised code may have a file and no line.
std::string with_line(const std::string& file, int line) {
  return line == 0 ? file : fmt::format("{}:{}", file, line);
}

std::string biggest(const Cause& cause, bool has_others, Quoting quoted) {
  const Failure& failure = *cause.failure;
  const std::string file = std::filesystem::path(failure.file).filename();
  const std::string line = file.empty() ? "" : with_line(file, failure.line);
  if (failure.function.empty() && line.empty()) return "";
  return fmt::format("{} {}", has_others ? "; the biggest is in" : ", in",
                     quoted(failure.function.empty() || line.empty()
                                ? failure.function + line
                                : fmt::format("{} ({})", failure.function, line)));
}

}  // namespace

std::string_view name_of(Verdict verdict) {
  constexpr std::array names{"passed", "failed", "incomplete"};
  return names.at(static_cast<std::size_t>(verdict));
}

bool fails_the_run(const Failure& failure, const CaseResult& result) {
  return failure.standing != Standing::known && fails_the_run(result);
}

bool fails_the_run(const CaseResult& result) {
  const auto is_known = [](const Failure& failure) { return failure.standing == Standing::known; };
  if (result.status == Status::xfail) return false;
  if (!result.failures.empty() && std::ranges::all_of(result.failures, is_known)) return false;
  if (result.change != Change::none) {
    return result.change == Change::broke || result.change == Change::worse;
  }
  return is_failure(result.status) || result.status == Status::xpass;
}

bool Cause::is_bug() const { return !is_of_kind(id(), stale_entry_kind); }

Summary summarise(std::span<const Run* const> runs, std::vector<std::string> problems) {
  const bool has_gaps = !problems.empty();
  const bool is_whole = !has_gaps && std::ranges::all_of(runs, &Run::complete);
  Summary summary;
  for (const Run* run : runs) {
    for (const CaseResult& result : run->cases) summary.results.push_back(&result);
    summary.new_on_simulator += std::ranges::count(run->notices, latent_notice, &Notice::kind);
    if (!run->base.source.empty()) summary.base = run->base.source;
    if (!run->complete && has_gaps) continue;  // which name it
    problems.insert(problems.end(), run->problems.begin(), run->problems.end());
    if (!run->complete && run->problems.empty()) problems.emplace_back("a run did not finish");
  }
  const auto is_skip = [](const CaseResult* result) { return result->status == Status::skip; };
  if (problems.empty() && std::ranges::all_of(summary.results, is_skip)) {
    problems.emplace_back("no case executed: all were skipped");
  }
  for (const std::string& problem : problems) add_once(summary.problems, problem);
  summary.subjects = subjects_of(runs);
  summary.causes = causes_in(summary.results, !summary.base.empty());
  summary.notices = notices_of(runs, summary.results);
  for (const CaseResult* result : summary.results) summary.suppressed += result->suppressed;
  add_base(runs, summary);

  // What could not be compared with its base may not be the change's doing.
  const auto has_failed = [](const Run* run) {
    return std::ranges::any_of(run->cases, [&](const CaseResult& result) {
      return fails_the_run(result) &&
             (run->base.source.empty() || result.change != Change::none || run->problems.empty());
    });
  };
  if (is_whole && std::ranges::any_of(runs, has_failed)) {
    summary.verdict = Verdict::failed;
  } else if (!summary.problems.empty()) {
    summary.verdict = Verdict::incomplete;
  }
  return summary;
}

Summary summarise(const Run& run) { return summarise(std::array{&run}); }

std::string Summary::headline(Quoting quoted) const {
  const auto is_red_bug = [](const Cause& cause) { return cause.is_red && cause.is_bug(); };
  const std::size_t red = std::ranges::count_if(causes, is_red_bug);
  const std::size_t known = std::ranges::count_if(causes, &Cause::is_bug) - red;
  const std::size_t stale = std::ranges::count_if(causes, &Cause::is_red) - red;
  std::vector<std::string> parts;
  if (verdict == Verdict::incomplete) parts.push_back(quoted(problems.front()));
  if (red != 0) {
    const bool is_news =
        verdict == Verdict::failed &&
        (!base.empty() || known != 0 || causes.front().standing == Standing::spread);
    const bool has_spread = is_news && std::ranges::any_of(causes, [&](const Cause& cause) {
                              return is_red_bug(cause) && cause.standing == Standing::spread;
                            });
    parts.push_back(counted(red, has_spread ? "new or spreading cause"
                                 : is_news  ? "new cause"
                                            : "cause") +
                    biggest(causes.front(), red > 1, quoted));
  } else if (verdict == Verdict::passed) {
    parts.emplace_back(!base.empty()     ? "nothing is worse than in the base"
                       : known != 0      ? "nothing new"
                       : suppressed != 0 ? "no failures"
                                         : "no failures, no findings");
  }
  if (new_on_simulator != 0) {
    if (verdict == Verdict::passed) parts = {"nothing new on the GPU"};
    parts.push_back(counted(new_on_simulator, "new cause") + " on the simulator only");
  }
  if (stale != 0) parts.push_back(counted(stale, "listed failure") + " gone, so run --accept");
  if (known != 0) parts.push_back(counted(known, "known cause"));
  if (suppressed != 0) parts.push_back(counted(suppressed, "finding") + " suppressed");
  std::string word(name_of(verdict));
  word.front() = text::upper_case(word).front();
  return fmt::format("{}: {}", word, fmt::join(parts, "; "));
}

std::string Summary::tested(Quoting quoted) const {
  constexpr std::size_t most_named = 6;
  if (subjects.empty()) return "Tested: nothing that the results name";
  return "Tested: " + text::first_few(each_as(subjects, quoted), most_named, "; ");
}

std::string Summary::against_base() const {
  if (base.empty()) return "";
  constexpr std::array<std::pair<Change, std::string_view>, 5> words = {
      {{Change::broke, "broke"},
       {Change::worse, "got worse"},
       {Change::better, "got better"},
       {Change::fixed, "fixed"},
       {Change::same, "the same"}}};
  std::vector<std::string> parts;
  for (const auto& [change, word] : words) {
    if (changes.contains(change)) parts.push_back(fmt::format("{} {}", changes.at(change), word));
  }
  if (parts.empty()) parts.emplace_back("nothing compared");
  return fmt::format("Against the base: {}", fmt::join(parts, ", "));
}

std::string place_of(const Failure& failure) {
  if (failure.file.empty()) return failure.function;
  return fmt::format("{}{}{}", failure.function, failure.function.empty() ? "" : "  ",
                     with_line(failure.file, failure.line));
}

std::string extent_of(const Cause& cause) {
  const std::size_t faults = std::ranges::count_if(
      cause.results, [](const CaseResult* result) { return !result->fault.empty(); });
  // A program's sweep names each result after its fault.
  if (faults == cause.results.size() && cause.example->name.ends_with(cause.example->fault)) {
    return counted(faults, "fault");
  }
  std::string extent = counted(cause.cases.size(), "case");
  if (cause.is_red && cause.red_cases != cause.cases.size()) {
    extent = fmt::format("new or worse in {} of {}", cause.red_cases, extent);
  }
  return faults == 0 ? extent : extent + ", " + counted(faults, "fault");
}

}  // namespace understudy::results
