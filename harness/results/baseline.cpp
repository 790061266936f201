#include "harness/results/baseline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <understudy/input_error.hpp>

#include "harness/results/causes/check_text.hpp"
#include "harness/results/causes/identity.hpp"
#include "harness/results/causes/matching.hpp"
#include "harness/results/redaction.hpp"
#include "harness/results/result_text.hpp"
#include "harness/results/summary.hpp"
#include "harness/support/containers.hpp"
#include "harness/support/text.hpp"

namespace understudy::results {
namespace {

bool is_bug(const Failure& failure) {
  return !is_of_kind(failure.cause, stale_entry_kind) && !is_of_kind(failure.cause, skip_kind);
}

bool is_a_test(const CaseResult& result) { return result.fault.empty(); }

bool has_bugs(const CaseResult& result) { return std::ranges::any_of(result.failures, is_bug); }

/// For each of the result's failures, those of the base that it is.
std::vector<std::vector<const Failure*>> matches_in(const CaseResult& before,
                                                    const CaseResult& result) {
  CauseIndex index;
  for (std::size_t at = 0; at < before.failures.size(); ++at)
    index.add(at, before.failures[at].cause, {&before.failures[at].within, 1});
  return each_as(result.failures, [&](const Failure& failure) {
    std::vector<const Failure*> matches;
    for (const std::size_t at : index.candidates(failure)) {
      const Failure& earlier = before.failures[at];
      if (is_known_as(earlier.cause, {&earlier.within, 1}, failure, result))
        matches.push_back(&earlier);
    }
    return matches;
  });
}

/// The best of a failure's matches; null if none is on its error path.
const Failure* counterpart(const Failure& failure, std::span<const Failure* const> matches) {
  const Failure* found = nullptr;
  for (const Failure* earlier : matches) {
    if (earlier->failed_place != 0 && failure.failed_place > earlier->failed_place) continue;
    if (found == nullptr || earlier->cause == failure.cause) found = earlier;
  }
  return found;
}

/// Such a case checked no more than one that skips.
bool was_only_declined(const CaseResult& result) {
  return has_bugs(result) && std::ranges::all_of(result.failures, [](const Failure& failure) {
           return is_of_kind(failure.cause, "UNSUPPORTED_FEATURE");
         });
}

/// The base's failures that are no longer there, and had the chance to be.
std::set<const Failure*> gone_from(const CaseResult& before, const CaseResult& result) {
  if (result.status == Status::crash || result.status == Status::timeout) return {};
  if (!result.latent.empty()) return gone_from(before, with_latent_shown(result));
  const CaseResult outcome{
      .status = has_bugs(result) ? Status::fail : Status::pass,
      .notices = result.notices,
      .suppressed = result.suppressed > before.suppressed ? 1U : 0U,
      .unchecked = result.unchecked && (!before.unchecked || result.change == Change::worse)};
  const bool is_skip = result.status == Status::skip;
  std::set<const Failure*> gone;
  for (const Failure& earlier : before.failures) {
    if (is_skip ? result.change == Change::fixed : shows_absence(outcome, earlier.cause))
      gone.insert(&earlier);
  }
  if (is_skip) return gone;
  for (const std::vector<const Failure*>& matches : matches_in(before, result)) {
    for (const Failure* earlier : matches) gone.erase(earlier);
  }
  return gone;
}

void blame_the_skip(CaseResult& result) {
  const std::string function = text::first_api_function(result.reason);
  result.failures.push_back(
      {.cause = fmt::format("{}:{}@{}", skip_kind, text::checksum(result.reason), function),
       .title = one_line("Cases that ran in the base now skip: " + result.reason),
       .function = function,
       .message = one_line(result.reason)});
}

/// A copy of a program may have another name, which its results begin with.
void rename_program(Run& run, const Run& heading) {
  if (run.subjects.empty() || heading.subjects.empty()) return;
  const auto name_in = [](const Run& each) {
    return each.command + '.' +
           std::filesystem::path(each.subjects.front().path).filename().string();
  };
  const std::string theirs = name_in(run);
  for (CaseResult& result : run.cases) {
    if ((result.name + '.').starts_with(theirs + '.')) {
      result.name.replace(0, theirs.size(), name_in(heading));
    }
  }
}

std::string some_of(const std::set<std::string>& names) {
  return text::first_few({names.begin(), names.end()}, 3, ", ");
}

}  // namespace

Baseline::Key Baseline::key_of(const CaseResult& result) {
  return {result.fault.empty() ? result.name : result.failed_call, result.machine, result.rocm,
          result.seed};
}

Baseline::Baseline(std::string source, std::vector<Run> runs, const Run& heading)
    : source_(std::move(source)),
      runs_(std::move(runs)),
      is_of_a_program_(heading.command != "check") {
  const auto is_alike = [&](const Run& run) {
    return run.command == heading.command && run.tier == heading.tier;
  };
  if (std::ranges::none_of(runs_, is_alike)) {
    throw InputError(
        fmt::format("the base {} is of `{}` in the {} tier, not of `{}` in the {} tier", source_,
                    runs_.front().command, runs_.front().tier, heading.command, heading.tier));
  }
  for (Run& run : runs_) {
    if (!is_alike(run)) continue;
    if (!run.complete) throw InputError(fmt::format("the base {} did not finish", source_));
    if (is_of_a_program_) rename_program(run, heading);
    add(run, heading);
  }
}

void Baseline::add(const Run& run, const Run& heading) {
  has_causes_ &= !run.inputs.empty();
  for (const Machine& machine : run.machines) {
    const auto ours = std::ranges::find(heading.machines, machine.name, &Machine::name);
    if (run.tier == "mock" && ours != heading.machines.end() && ours->file != machine.file) {
      other_machines_.insert(machine.name);
    }
  }
  for (const std::string input : {"--fail", "--suppress"}) {
    if (run.input(input) != heading.input(input)) {
      notices_.push_back({"base-differs", "the base was run with another " + input});
    }
  }
  for (const CaseResult& result : run.cases) {
    if (other_machines_.contains(result.machine)) continue;
    for (const Failure& failure : result.failures)
      causes_.emplace(failure.cause, !result.fault.empty());
    if (!result.fault.empty()) {
      trials_.emplace(key_of(result), &result);
      swept_.insert({"", result.machine, result.rocm, result.seed});
    } else if (!cases_.emplace(key_of(result), &result).second) {
      throw InputError(fmt::format("the base {} has {} on {} twice; name the folder of one run",
                                   source_, result.name, result.machine));
    }
  }
}

std::string Baseline::difference_from(const CaseResult& result) const {
  if (other_machines_.contains(result.machine)) return "another machine named " + result.machine;
  std::vector<const CaseResult*> alike;
  for (const Run& run : runs_) {
    for (const CaseResult& earlier : run.cases) alike.push_back(&earlier);
  }
  const auto none_has = [&](auto field) {
    std::erase_if(alike, [&](const CaseResult* each) { return each->*field != result.*field; });
    return alike.empty();
  };
  if (none_has(&CaseResult::machine)) return "no results on the machine " + result.machine;
  if (none_has(&CaseResult::seed)) return fmt::format("no results with seed {}", result.seed);
  if (!result.rocm.empty() && none_has(&CaseResult::rocm))
    return "no results for ROCm " + result.rocm;
  return !result.fault.empty() ? "no sweep" : "other cases";
}

void Baseline::require_overlap(std::span<const CaseResult> planned) const {
  const auto is_shared = [&](const CaseResult& result) { return cases_.contains(key_of(result)); };
  if (std::ranges::none_of(planned, is_shared)) {
    throw InputError(fmt::format("nothing can be compared with the base {}: it has {}", source_,
                                 difference_from(planned.front())));
  }
}

void Baseline::mark_known(const CaseResult& before, CaseResult& result) const {
  if (!before.latent.empty()) return mark_known(with_latent_shown(before), result);
  const bool counts_tell = !result.varies && !before.varies;
  const auto matches = matches_in(before, result);
  for (Failure& failure : result.failures) {
    const Failure* earlier = counterpart(failure, matches[&failure - result.failures.data()]);
    if (earlier != nullptr && (!counts_tell || failure.count <= earlier->count)) {
      failure.standing = Standing::known;
      if (counts_tell && is_of_kind(failure.cause, "check") &&
          failure.message != earlier->message &&
          without_handles(without_home(failure.message)) !=
              without_handles(without_home(earlier->message))) {
        result.notices.push_back(
            {"known-differs", fmt::format("a known failure of {} has changed: {}; in the base: {}",
                                          result.name, failure.message, earlier->message)});
      }
    } else if (earlier != nullptr && failure.standing != Standing::known && result.fault.empty()) {
      failure.message +=
          fmt::format(" (its count is {}, and {} in the base)", failure.count, earlier->count);
    }
  }
}

// A change renumbers the calls, so trials are matched by where their fault hit.
void Baseline::compare_trial(CaseResult& result) const {
  if (!swept_.contains({"", result.machine, result.rocm, result.seed})) return;
  if (has_bugs(result) && !has_causes_) return;
  bool failed_before = false;
  for (auto [trial, end] = trials_.equal_range(key_of(result)); trial != end; ++trial) {
    mark_known(*trial->second, result);
    failed_before |= has_bugs(*trial->second);
  }
  const bool has_news = std::ranges::any_of(result.failures, [](const Failure& failure) {
    return is_bug(failure) && failure.standing != Standing::known;
  });
  result.change = !has_news ? Change::same : failed_before ? Change::worse : Change::broke;
}

void Baseline::compare(CaseResult& result) const {
  for (Failure& failure : result.failures) {
    if (failure.standing == Standing::unknown &&
        causes_.contains({failure.cause, !result.fault.empty()})) {
      failure.standing = Standing::spread;
    }
  }
  if (!result.fault.empty()) return compare_trial(result);
  const auto found = cases_.find(key_of(result));
  if (found == cases_.end()) {
    // A program's tests are part of the change, and a sweep stores no clean run that passed.
    const bool is_comparable = difference_from(result) == "other cases";
    if (is_of_a_program_ && is_comparable)
      result.change = has_bugs(result) ? Change::broke : Change::same;
    return;
  }
  const CaseResult& before = *found->second;
  if (result.status == Status::skip && (before.also_skipped || was_only_declined(before))) {
    result.change = Change::fixed;
  } else if (result.status == Status::skip) {
    result.change = before.status == Status::skip ? Change::same
                    : has_bugs(before)            ? Change::worse
                                                  : Change::broke;
    if (result.change != Change::same) blame_the_skip(result);
  } else if (!has_bugs(result)) {
    const auto is_fixed = [](const Failure* earlier) { return is_bug(*earlier); };
    result.change = std::ranges::any_of(gone_from(before, result), is_fixed) ? Change::fixed
                    : before.status == Status::skip                          ? Change::better
                                                                             : Change::same;
  } else if (!has_bugs(before) && before.latent.empty()) {
    result.change = Change::broke;
  } else if (has_causes_) {
    // Apart from what an expectation file says.
    CaseResult alone = result;
    std::erase_if(alone.failures, [](const Failure& failure) { return !is_bug(failure); });
    for (Failure& failure : alone.failures) failure.standing = Standing::unknown;
    mark_known(before, alone);
    mark_known(before, result);
    const auto total = [](const CaseResult& each) {
      std::uint64_t sum = 0;
      for (const Failure& failure : each.failures) {
        if (is_bug(failure)) sum += each.varies ? 1 : failure.count;
      }
      return sum;
    };
    result.change = std::ranges::count(alone.failures, Standing::unknown, &Failure::standing) != 0
                        ? (has_bugs(before) ? Change::worse : Change::broke)
                    : total(alone) < total(before) ? Change::better
                                                   : Change::same;
  }
}

// Where a program went through its tests, one that is missing was deleted or filtered out.
void Baseline::add_tests_that_did_not_run(std::map<Key, const CaseResult*>& missing,
                                          Run& run) const {
  if (run.cases.empty() ||
      (run.problems.empty() && std::ranges::count_if(run.cases, is_a_test) > 1))
    return;
  const CaseResult program = run.cases.front();
  std::erase_if(missing, [&](const auto& each) {
    CaseResult result{.name = each.second->name,
                      .machine = program.machine,
                      .rocm = program.rocm,
                      .seed = program.seed,
                      .status = Status::skip,
                      .reason = "the program did not run it",
                      .replay = program.replay};
    if (key_of(result) != each.first) return false;
    compare(result);
    run.cases.push_back(std::move(result));
    return true;
  });
}

void Baseline::conclude(Run& run) const {
  run.base.source = source_;
  run.notices.insert(run.notices.end(), notices_.begin(), notices_.end());
  std::map<Key, const CaseResult*> unmatched = cases_;
  std::set<std::string> left_out;
  const CaseResult* undecided = nullptr;
  std::set<std::string> remaining;
  std::vector<const Failure*> gone;
  std::set<Key> hit_places;
  for (const CaseResult& result : run.cases) {
    for (const Failure& failure : result.failures) remaining.insert(failure.cause);
    if (result.change == Change::none) {
      left_out.insert(result.fault.empty() ? result.name + " on " + result.machine : "the faults");
      if (undecided == nullptr && fails_the_run(result)) undecided = &result;
    }
    if (!result.fault.empty() && result.status != Status::skip) hit_places.insert(key_of(result));
    const auto before =
        result.fault.empty() ? unmatched.extract(key_of(result)) : decltype(unmatched)::node_type();
    if (before.empty()) continue;
    const std::set<const Failure*> absent = gone_from(*before.mapped(), result);
    for (const Failure& failure : before.mapped()->failures) {
      if (result.change != Change::none && absent.contains(&failure)) {
        gone.push_back(&failure);
      } else {
        remaining.insert(failure.cause);
      }
    }
  }
  for (const auto& [key, trial] : trials_) {
    for (const Failure& failure : trial->failures) {
      const auto is_it = [&](const std::string& cause) {
        return cause.substr(0, cause.rfind('@')) ==
               failure.cause.substr(0, failure.cause.rfind('@'));
      };
      if (hit_places.contains(key) &&
          (!text::is_api_function(failure.within) || std::ranges::none_of(remaining, is_it))) {
        gone.push_back(&failure);
      }
    }
  }
  for (const Failure* failure : gone) {
    if (is_bug(*failure) && remaining.insert(failure->cause).second)
      run.base.fixed.push_back(*failure);
  }

  if (!left_out.empty()) {
    run.notices.push_back({"not-compared", "not compared with the base: " + some_of(left_out)});
  }
  if (is_of_a_program_ && unmatched.size() + 1 == cases_.size() && !unmatched.empty() &&
      std::ranges::count_if(run.cases, is_a_test) > 1) {
    throw InputError(
        fmt::format("nothing can be compared with the base {}: it has other tests", source_));
  }
  const std::string undecided_problem = problem_with(undecided, run);
  if (is_of_a_program_) add_tests_that_did_not_run(unmatched, run);
  if (!undecided_problem.empty()) run.problems.push_back(undecided_problem);
  std::set<std::string> only_in_base;
  for (const auto& [key, before] : unmatched)
    only_in_base.insert(before->name + " on " + before->machine);
  for (const auto& [key, trial] : trials_) {
    if (!hit_places.empty() && !hit_places.contains(key) && trial->status != Status::skip) {
      only_in_base.insert("a failed " + trial->failed_call);
    }
  }
  if (!only_in_base.empty() && run.shard.count == 1) {
    run.notices.push_back({"not-compared", "only in the base: " + some_of(only_in_base)});
  }
}

std::string Baseline::problem_with(const CaseResult* undecided, const Run& run) const {
  const auto is_compared = [](const CaseResult& result) { return result.change != Change::none; };
  if (undecided == nullptr && !run.cases.empty() && std::ranges::none_of(run.cases, is_compared)) {
    undecided = run.cases.data();
  }
  if (undecided == nullptr) return "";
  const bool is_old =
      !has_causes_ && (cases_.contains(key_of(*undecided)) || !undecided->fault.empty());
  return fmt::format("{} cannot be compared with the base {}: it has {}", undecided->name, source_,
                     is_old ? "no causes, since an earlier release stored it; run it again"
                            : difference_from(*undecided));
}

}  // namespace understudy::results
