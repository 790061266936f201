#include "harness/results/causes/identity.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "harness/results/causes/check_text.hpp"
#include "harness/results/causes/places.hpp"
#include "harness/results/causes/titles.hpp"
#include "harness/results/result_text.hpp"
#include "harness/stacks/filter.hpp"
#include "harness/support/containers.hpp"
#include "harness/support/text.hpp"

namespace understudy::results {
namespace {

using stacks::subject_frames;

std::string identity(std::string_view kind, std::string_view function) {
  return fmt::format("{}@{}", kind, unqualified(function));
}

/// Gathers a case's failures, one for each cause, in the order in which they came.
class Collector {
 public:
  explicit Collector(const Symptoms& symptoms) : symptoms_(symptoms) {}

  void add(Failure failure) {
    if (failure.file.empty() && symptoms_.locate)
      place(failure, symptoms_.locate(failure.function));
    const auto [entry, is_new] = positions_.try_emplace(failure.cause, failures_.size());
    if (is_new) return failures_.push_back(std::move(failure));
    Failure& first = failures_[entry->second];
    first.count += failure.count;
    if (first.file.empty()) {
      first.file = std::move(failure.file);
      first.line = failure.line;
    }
    constexpr std::size_t enough_bytes = 1 << 16;
    if (first.full_text.size() < enough_bytes) first.full_text += '\n' + failure.full_text;
  }

  Failure of_death(const Death& death) const {
    const std::vector<Frame> frames = subject_frames(death.stack, symptoms_.harness_module);
    // Where a hang is caught is chance, and an exception's stack is that of its last throw.
    const bool is_by_entry_point = death.kind == "timeout" || death.kind == "exception";
    Failure failure{
        .function = is_by_entry_point && !death.within.empty() ? "" : function_of(frames),
        .within = death.within,
        .message = one_line(death.message),
        .full_text = death.message};
    if (death.kind == "timeout" && death.within.empty()) {
      failure.function = frames.empty() ? "" : function_of({&frames.back(), 1});
    }
    if (failure.function.empty()) failure.function = fallback(death.within);
    if (!frames.empty()) place(failure, frames.front());
    failure.cause = identity(death.kind, failure.function);
    failure.title = title_of_death(death.kind, failure.function);
    return failure;
  }

  /// `names_query` is false where the check fails for so many queries that the bug is in none.
  Failure of_check(const FailedCheck& check, bool names_query) const {
    const cases::Blame& blame = check.blame;
    const CheckText said = read_check(check.message);
    Failure failure{.function = blame.function,
                    .file = in_checkout(check.file),
                    .line = check.line,
                    .message = said.sentence.empty() || said.remark.empty()
                                   ? said.sentence + said.remark
                                   : said.remark + ": " + said.sentence,
                    .count = blame.extent,
                    .full_text = check.message};
    failure.title = title_of_check(blame, said, symptoms_.claim, names_query);
    const std::string query = names_query && !blame.query.empty() ? ':' + blame.query : "";
    // In a test's own code, the file tells apart checks that read alike.
    failure.cause =
        identity(kind_of_check(check) + query,
                 !blame.function.empty() ? blame.function
                                         : std::filesystem::path(check.file).filename().string());
    return failure;
  }

  std::string kind_of_check(const FailedCheck& check) const {
    const cases::Blame& blame = check.blame;
    if (!blame.kind.empty()) return kind_under_claim(blame.kind, blame.is_of_claim);
    const CheckText said = read_check(check.message);
    std::string words = said.expression.empty() ? without_values(said.remark) : said.expression;
    if (const std::size_t at = words.find(blame.query); at != std::string::npos) {
      words.erase(at, blame.query.size());
    }
    // Another error code is another bug, unlike another number.
    for (const std::string_view word : text::identifiers(said.sentence)) {
      const bool is_code =
          word.starts_with("UR_RESULT_") || word.starts_with("hipError") || word == "hipSuccess";
      if (is_code && words.find(word) == std::string::npos) words += word;
    }
    return "check:" + text::checksum(words);
  }

  Failure of_finding(const Finding& finding) {
    const std::vector<Frame> frames = subject_frames(finding.call.stack, symptoms_.harness_module);
    const auto given = symptoms_.blame_by_message.find(finding.message);
    const cases::Blame blame =
        given == symptoms_.blame_by_message.end() ? cases::Blame{} : given->second;
    Failure failure{.function = function_of(frames),
                    .message = one_line(finding.rule + ": " + finding.message),
                    .count = finding.count,
                    .full_text = to_text(finding)};
    if (blame.is_the_cases_own) {
      failure.function = "the case";
      failure.cause = owners_cause_ = identity(blame.kind, blame.function);
      failure.title = with_function(blame.title, blame.function);
      if (finding.call.within == blame.function && !finding.call.stack.empty() &&
          finding.call.stack.back().line != 0)
        place(failure, finding.call.stack.back());
      return failure;
    }
    if (!blame.kind.empty() && is_its_owners(finding.call, frames)) {
      failure.function = blame.function;
      failure.cause = owners_cause_ = identity(blame.kind, failure.function);
      failure.title = with_function(blame.title, failure.function);
      return failure;
    }

    failure.within = finding.call.within.empty() ? entry_point_in(frames) : finding.call.within;
    const std::string& suspect = suspect_for(finding);
    if (failure.function.empty())
      failure.function = failure.within.empty() ? suspect : failure.within;
    if (!frames.empty()) place(failure, frames.front());
    const bool is_cases_own = frames.empty() && failure.within.empty();
    const std::string call = finding.call.name.empty() ? "" : ':' + finding.call.name;
    failure.cause = identity(kind_under_claim(finding.rule + call, is_cases_own), failure.function);
    failure.title = title_of_finding(
        finding, is_cases_own ? "the case" : failure.function,
        function_of(subject_frames(finding.origin.stack, symptoms_.harness_module)),
        is_cases_own ? suspect : blame.other_suspects);
    if (failure.within.empty() && is_in_a_program(finding, frames))
      failure.within = caller_in(frames);
    number(failure, site_of(finding, frames));
    // A suite's kernels are sound, so there the fault is the subject's, which launched them.
    if (finding.in_kernel.line != 0 && symptoms_.harness_module.empty()) {
      failure.function = finding.in_kernel.function;
      place(failure, finding.in_kernel);
    }
    return failure;
  }

  /// How many objects a leaked owner holds is beside the point.
  [[nodiscard]] bool counts_once(const Failure& failure) const {
    return failure.cause == owners_cause_;
  }

  std::vector<Failure> take() {
    for (Failure& failure : failures_) {
      if (counts_once(failure)) failure.count = 1;
    }
    return std::move(failures_);
  }

 private:
  // An owner makes its objects in one way. What a command makes for itself is another leak.
  bool is_its_owners(const CallRecord& call, std::span<const Frame> frames) {
    // Without debug information, an inlined function has its caller's name.
    const std::string maker = frames.empty() || frames.front().line == 0 ? "" : function_of(frames);
    if (unqualified(maker) == call.within && call.within.find("Create") == std::string::npos) {
      return false;
    }
    if (owners_way_.empty()) owners_way_ = call.name + maker;
    return owners_way_ == call.name + maker;
  }

  [[nodiscard]] std::string kind_under_claim(const std::string& kind, bool is_of_claim) const {
    return is_of_claim ? kind + ':' + text::checksum(symptoms_.claim) : kind;
  }

  /// Of several functions that a claim is about, the one whose work is still pending.
  [[nodiscard]] const std::string& suspect_for(const Finding& finding) const {
    if (finding.rule != "host-race") return symptoms_.suspect;
    const std::string_view claim = symptoms_.claim;
    const std::vector<std::string_view> claimed =
        text::identifiers(claim.substr(0, claim.find(": ")));
    const bool is_another =
        contains(claimed, symptoms_.suspect) && contains(claimed, finding.origin.within);
    return is_another ? finding.origin.within : symptoms_.suspect;
  }

  [[nodiscard]] std::string fallback(const std::string& within) const {
    return within.empty() ? symptoms_.suspect : within;
  }

  static void place(Failure& failure, const Frame& frame) {
    failure.file = in_checkout(frame.file);
    failure.line = frame.line;
  }

  static std::string line_of(std::span<const Frame> frames) {
    if (frames.empty()) return "";
    const Frame& frame = frames.front();
    return frame.line != 0 ? fmt::format("{}:{}", frame.file, frame.line)
                           : std::to_string(frame.offset);
  }

  [[nodiscard]] bool is_in_a_program(const Finding& finding, std::span<const Frame> frames) const {
    return !frames.empty() && finding.call.within.empty() && symptoms_.harness_module.empty() &&
           frames.front().module == frames.back().module;
  }

  /// For an adapter that a program calls past the registry.
  static std::string entry_point_in(std::span<const Frame> frames) {
    std::string outermost;
    for (const Frame& frame : frames) {
      if (frame.module != frames.front().module) break;
      const std::string name(unqualified(function_of({&frame, 1})));
      if (text::is_api_function(name)) outermost = name;
    }
    return outermost;
  }

  /// Only with debug information is it the same whatever was inlined.
  static std::string caller_in(std::span<const Frame> frames) {
    const std::string own = function_of(frames);
    for (; !frames.empty() && frames.front().line != 0; frames = frames.subspan(1)) {
      const std::string function = function_of(frames);
      if (function != own)
        return function.starts_with("testing::") ? "" : std::string(unqualified(function));
    }
    return "";
  }

  // In a library, one line is one bug whoever calls it. In a program it may be a thin wrapper.
  [[nodiscard]] std::string site_of(const Finding& finding, std::span<const Frame> frames) const {
    std::string site = line_of(frames) + ' ' +
                       line_of(subject_frames(finding.origin.stack, symptoms_.harness_module));
    if (finding.rule == "unmodelled") site += without_values(finding.message);
    if (is_in_a_program(finding, frames)) {
      for (const Frame& frame : frames) site += ' ' + frame.function;
    }
    return site;
  }

  // Lines move, so the sites that one function has in a case are told apart by their order.
  void number(Failure& failure, const std::string& site) {
    std::map<std::string, std::size_t>& sites = sites_[failure.cause];
    const std::size_t ordinal = sites.try_emplace(site, sites.size() + 1).first->second;
    if (ordinal == 1) return;
    failure.cause += fmt::format("+{}", ordinal);
    failure.title += fmt::format(" (place {} of that kind there)", ordinal);
  }

  const Symptoms& symptoms_;
  std::string owners_way_;
  std::string owners_cause_;
  std::vector<Failure> failures_;
  std::map<std::string, std::size_t> positions_;
  std::map<std::string, std::map<std::string, std::size_t>> sites_;
};

void add_checks(const Symptoms& symptoms, Collector& collector) {
  constexpr std::size_t most_queries = 5;
  const auto family_of = [&](const FailedCheck& check) {
    return identity(collector.kind_of_check(check), check.blame.function);
  };
  std::map<std::string, std::set<std::string>> queries;
  for (const FailedCheck& check : symptoms.checks)
    queries[family_of(check)].insert(check.blame.query);
  for (const FailedCheck& check : symptoms.checks) {
    collector.add(collector.of_check(check, queries[family_of(check)].size() <= most_queries));
  }
}

void add_findings(const Symptoms& symptoms, Collector& collector, CaseResult& result) {
  std::map<std::string, std::uint64_t> usual;
  for (const Finding& clean : symptoms.clean_findings) {
    usual[collector.of_finding(clean).cause] += clean.count;
  }
  for (Finding finding : symptoms.findings) {
    Failure failure = collector.of_finding(finding);
    std::uint64_t& allowed = usual[failure.cause];
    if (allowed != 0 && collector.counts_once(failure)) continue;
    const std::uint64_t shared = std::min(allowed, finding.count);
    allowed -= shared;
    failure.count = finding.count -= shared;
    if (finding.count == 0) continue;
    // A case reads its memory to check it, so an early read only explains the check that failed.
    const bool explains_a_check =
        finding.cpu_access == CpuAccess::early_read && !symptoms.checks.empty() &&
        !symptoms.harness_module.empty() &&
        subject_frames(finding.call.stack, symptoms.harness_module).empty();
    if (!explains_a_check) collector.add(std::move(failure));
    result.findings.push_back(std::move(finding));
  }
}

bool stops_short_of_claim(const Symptoms& symptoms) {
  const std::vector<std::string_view> claimed = text::identifiers(symptoms.claim);
  const auto is_claimed = [&](const std::string& word) {
    return !word.empty() && (word == symptoms.suspect || contains(claimed, word));
  };
  if (symptoms.death && !is_claimed(symptoms.death->within)) return true;
  return std::ranges::any_of(symptoms.checks, [&](const FailedCheck& check) {
    return check.blame.ends_case && !is_claimed(check.blame.function) &&
           !is_claimed(check.blame.query);
  });
}

void add_failures(const Symptoms& symptoms, CaseResult& result) {
  Collector collector(symptoms);
  result.findings.clear();
  if (symptoms.death) collector.add(collector.of_death(*symptoms.death));
  add_checks(symptoms, collector);
  add_findings(symptoms, collector, result);
  result.failures = collector.take();
  result.unchecked = stops_short_of_claim(symptoms);
}

Status status_after(const Death& death) {
  if (death.kind == "timeout") return Status::timeout;
  return death.kind.starts_with("exit-") ? Status::fail : Status::crash;
}

}  // namespace

void conclude(const Symptoms& symptoms, CaseResult& result) {
  add_failures(symptoms, result);
  result.also_skipped = symptoms.skipped && !result.failures.empty();
  if (symptoms.skipped && result.failures.empty()) {
    result.status = Status::skip;
    result.reason = symptoms.skipped->empty() ? "no reason was given" : *symptoms.skipped;
  }
  if (result.failures.empty()) return;
  result.status = symptoms.death ? status_after(*symptoms.death) : Status::fail;

  constexpr std::size_t shown = 3;
  constexpr std::size_t shown_frames = 8;
  std::vector<std::string> reasons;
  if (symptoms.death) {
    reasons.push_back(symptoms.death->message);
    result.stack = stacks::stack_lines(symptoms.death->stack, shown_frames);
  }
  for (const FailedCheck& check : symptoms.checks) reasons.push_back(check.message);
  if (const std::size_t count = reasons.size(); count > shown) {
    reasons.resize(shown);
    reasons.push_back(fmt::format("and {} more", count - shown));
  }
  result.reason =
      reasons.empty() ? reason_for(result.findings) : fmt::to_string(fmt::join(reasons, "\n"));
}

void add_failures_from_text(CaseResult& result) {
  Symptoms symptoms{.findings = result.findings};
  if (result.findings.empty() || !result.reason.starts_with(result.findings.front().rule + ':')) {
    const std::string family = result.name.substr(0, result.name.find('/'));
    symptoms.checks.push_back({result.reason, {.function = family}});
  }
  add_failures(symptoms, result);
  for (Failure& failure : result.failures) {
    if (result.status == Status::xpass) failure.cause = identity(stale_entry_kind, result.name);
    if (result.status == Status::xfail) failure.standing = Standing::known;
    failure.full_text.clear();
  }
}

bool is_of_kind(std::string_view cause, std::string_view kind) {
  return cause.substr(0, cause.find_first_of(":@")) == kind;
}

void number_failed_places(std::span<CaseResult> results) {
  using Key = std::tuple<std::string, std::string, std::string, std::string>;
  std::map<Key, std::map<std::string, std::size_t>> lines;
  for (CaseResult& result : results) {
    if (result.failed_line.empty()) continue;
    for (Failure& failure : result.failures) {
      auto& seen = lines[{result.machine, result.rocm, result.failed_call, failure.cause}];
      failure.failed_place = seen.try_emplace(result.failed_line, seen.size() + 1).first->second;
    }
  }
}

}  // namespace understudy::results
