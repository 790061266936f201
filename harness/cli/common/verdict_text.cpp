#include "harness/cli/common/verdict_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>

#include "harness/cli/common/environment.hpp"
#include "harness/cli/common/installation.hpp"
#include "harness/cli/common/terminal.hpp"
#include "harness/results/report/report.hpp"
#include "harness/results/result_text.hpp"
#include "harness/results/summary.hpp"
#include "harness/support/files.hpp"
#include "harness/support/text.hpp"

namespace understudy::cli {
namespace {

using results::CaseResult;
using results::Cause;
using results::field;
using results::Status;
using results::Summary;
using text::counted;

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

std::string mock_line(const CaseResult& result, std::span<const results::Failure> failures) {
  if (result.mock_replay.empty()) return "";
  return text::printable(
      field("mock", mock_label(failures) + ": " + pasteable(result.mock_replay)));
}

void print_cause(std::FILE* stream, const Cause& cause) {
  const CaseResult& example = *cause.example;
  const std::string fault =
      example.failed_call.empty() ? "" : ", after a failed " + example.failed_call;
  fmt::print(
      stream, "{} {}  ({})\n{}  {:9}{}\n{}\n",
      painted(stream, cause.is_bug() ? Colour::red : Colour::yellow, cause.label),
      text::printable(cause.title), extent_of(cause),
      text::printable(field("at", place_of(*cause.failure)) +
                      field("example", example.name + fault + ": " + cause.failure->message)),
      "replay", text::printable(pasteable(example.replay)), mock_line(example, {cause.failure, 1}));
}

void print_in_full(std::FILE* stream, const results::Run& run, CaseResult result) {
  const CaseResult* only = &result;
  const bool is_red = fails_the_run(result) && result.status != Status::xpass;
  result.replay = pasteable(result.replay);
  if (!result.mock_replay.empty()) result.mock_replay = pasteable(result.mock_replay);
  fmt::print(stream, "{} {}  ({})\n{}\n",
             painted(stream, is_red ? Colour::red : Colour::yellow,
                     text::upper_case(name_of(result.status))),
             text::printable(result.name), circumstances(run, {&only, 1}), details(result));
}

/// All that a program without tests of its own did wrong.
void print_findings(std::FILE* stream, const CaseResult& result) {
  for (const Finding& finding : result.findings) {
    fmt::print(stream, "{} {}\n", painted(stream, Colour::red, "FINDING"), to_text(finding));
  }
  if (result.findings.empty() || result.reason != results::reason_for(result.findings)) {
    std::ranges::for_each(text::split(result.reason, '\n'), say);
  }
  fmt::print(stream, "{}  {:9}{}\n{}",
             text::printable(field("stack", fmt::to_string(fmt::join(result.stack, "\n")))),
             "replay", text::printable(pasteable(result.replay)),
             mock_line(result, result.failures));
}

void print_causes(std::FILE* stream, const results::Run& run, const Summary& summary,
                  bool verbose) {
  // One result is a replay, or a program: there is room for all of it.
  const bool is_alone = run.cases.size() == 1 && fails_the_run(run.cases.front()) &&
                        std::ranges::all_of(summary.causes, &Cause::is_red);
  const bool is_all_new = std::ranges::all_of(summary.causes, [](const Cause& cause) {
    return cause.is_bug() && cause.standing == results::Standing::unknown;
  });
  if (is_alone && is_all_new && run.command == "run")
    return print_findings(stream, run.cases.front());
  if (is_alone || verbose) {
    for (const CaseResult& result : run.cases) {
      if (!result.failures.empty()) print_in_full(stream, run, result);
    }
    return;
  }
  for (const Cause& cause : summary.causes) {
    if (cause.is_red) print_cause(stream, cause);
  }
}

void print_skips(std::FILE* stream, const results::Run& run) {
  constexpr std::size_t most_shown = 5;
  std::map<std::string, std::size_t> counts;
  for (const CaseResult& result : run.cases) {
    if (result.status == Status::skip) ++counts[results::one_line(result.reason)];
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

void print_limits(std::FILE* stream, const results::Run& run, const Summary& summary) {
  for (const results::Failure* fixed : summary.fixed) {
    fmt::print(stream, "{} {}\n", painted(stream, Colour::green, "FIXED"),
               text::printable(fixed->title));
  }
  print_skips(stream, run);
  for (const std::string& notice : summary.notices) {
    fmt::print(stream, "note: {}\n", text::printable(notice));
  }
}

}  // namespace

void print_causes(std::FILE* stream, const results::Run& run, bool verbose) {
  print_causes(stream, run, summarise(run), verbose);
}

void print_verdict(std::FILE* stream, const results::Run& run, bool verbose, double seconds) {
  const Summary summary = summarise(run);
  const bool shares_the_stream = stream == stderr;
  if (shares_the_stream && summary.verdict == results::Verdict::incomplete) {
    std::ranges::for_each(summary.problems, say);
    return;
  }
  const bool annotates = text::variable("GITHUB_ACTIONS") == "true";
  // The runner would obey a line of the subject's that looks like a command.
  const auto token = std::random_device()();
  if (annotates) fmt::print(stream, "::stop-commands::understudy{}\n", token);
  print_causes(stream, run, summary, verbose);
  print_limits(stream, run, summary);
  if (annotates) fmt::print(stream, "::understudy{}::\n{}", token, report::to_annotations(summary));
  std::ranges::for_each(summary.problems, say);

  const std::string_view prefix = shares_the_stream ? "understudy: " : "";
  fmt::print(stream, "{}{}\n", prefix, summary.tested());
  fmt::print(stream, "{}{}  ({}; {:.1f} s)\n", prefix, results::tally(summary.results),
             circumstances(run, summary.results), seconds);
  if (!summary.base.empty()) fmt::print(stream, "{}{}\n", prefix, summary.against_base());
  constexpr std::array colours{Colour::green, Colour::red, Colour::yellow};
  fmt::print(
      stream, "{}{}\n", prefix,
      painted(stream, colours.at(static_cast<std::size_t>(summary.verdict)), summary.headline()));
}

std::string pasteable(const std::string& replay) {
  static const std::string program = [] {
    if (files::is_same(find_on_path("understudy"), installation::program()))
      return std::string("understudy");
    std::error_code ignored;
    const std::string near = proximate(installation::program(), ignored);
    const bool is_below = near.find('/') != std::string::npos && !near.starts_with("..");
    return text::shell_quoted(is_below ? near : installation::program().string());
  }();
  return program + replay.substr(std::min(replay.find(' '), replay.size()));
}

}  // namespace understudy::cli
