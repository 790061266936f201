#include "harness/results/result_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "harness/results/summary.hpp"
#include "harness/support/text.hpp"

namespace understudy::results {
namespace {

constexpr std::size_t label_width = 9;
constexpr std::size_t shown_of_a_kind = 8;

std::string field(std::string_view label, const std::vector<std::string>& lines) {
  return results::field(label, fmt::to_string(fmt::join(lines, "\n")));
}

template <class Item>
std::string first_fields(std::string_view label, const std::vector<Item>& items, auto text_of) {
  std::string lines;
  for (const Item& item : std::span(items).first(std::min(shown_of_a_kind, items.size()))) {
    lines += results::field(label, text_of(item));
  }
  if (items.size() <= shown_of_a_kind) return lines;
  return lines + results::field(label, fmt::format("and {} more", items.size() - shown_of_a_kind));
}

std::string cause_text(const Failure& failure) {
  const std::string place = place_of(failure);
  return fmt::format("{}{}{}{}", failure.title,
                     failure.standing == Standing::known ? " (known)" : "",
                     failure.file.empty() ? "" : "\n  in ", failure.file.empty() ? "" : place);
}

}  // namespace

std::string one_line(std::string_view text) {
  constexpr std::size_t longest_bytes = 200;
  std::string line;
  for (const char letter : text::trimmed(text)) {
    const bool is_space = std::isspace(static_cast<unsigned char>(letter)) != 0;
    if (!is_space || !line.ends_with(' ')) line += is_space ? ' ' : letter;
    if (line.size() > longest_bytes + 4) break;
  }
  return text::printable(text::shortened(line, longest_bytes));
}

std::string headline(const CaseResult& result) {
  const auto first = std::ranges::min_element(result.failures, {}, &Failure::standing);
  return first == result.failures.end() ? one_line(result.reason) : first->title;
}

std::string reason_for(std::span<const Finding> findings) {
  std::string first = fmt::format("{}: {}", findings.front().rule, findings.front().message);
  if (findings.size() == 1) return first;
  return fmt::format("{} (and {})", first, counted(findings.size() - 1, "other finding"));
}

std::string field(std::string_view label, std::string_view content) {
  std::string lines;
  while (content.ends_with('\n')) content.remove_suffix(1);
  if (content.empty()) return lines;
  for (const std::string_view line : text::split(content, '\n')) {
    lines += fmt::format("  {:{}}{}\n", lines.empty() ? label : "", label_width, line);
  }
  return lines;
}

std::string mock_label(std::span<const Failure> failures) {
  if (failures.empty() || failures.front().on_simulator.empty())
    return "to try it on the simulator";
  const auto shown = std::ranges::count(failures, reproduced, &Failure::on_simulator);
  if (shown == 0) return failures.front().on_simulator + " on the simulator";
  return fmt::format("{}reproduced on the simulator",
                     shown == std::ssize(failures) ? "" : "partly ");
}

std::string details(const CaseResult& result) {
  const bool repeats_a_finding =
      !result.findings.empty() && result.reason == reason_for(result.findings);
  const std::string where = result.failed_call.empty() ? "" : "  (" + result.failed_call + ")";
  std::string lines =
      field("checks", result.checks) + field("fault", result.fault + where) +
      first_fields("cause", result.failures, cause_text) +
      field("seen", repeats_a_finding ? "" : result.reason) + field("listed", result.expectation) +
      field("stack", result.stack) +
      first_fields("finding", result.findings, [](const Finding& each) { return to_text(each); }) +
      field("calls", result.last_calls) + field("output", result.output) +
      first_fields("note", result.notices, [](const Notice& each) { return each.message; });
  // In one piece, so that a word with a newline in it can be pasted.
  lines += fmt::format("  {:{}}{}\n", "replay", label_width, result.replay);
  if (!result.mock_replay.empty())
    lines += fmt::format("  {:{}}{}: {}\n", "mock", label_width, mock_label(result.failures),
                         result.mock_replay);
  return text::printable(lines);
}

std::string tally(std::span<const CaseResult* const> results) {
  constexpr std::array<std::pair<Status, std::string_view>, 6> others = {{
      {Status::fail, "failed"},
      {Status::crash, "crashed"},
      {Status::timeout, "timed out"},
      {Status::xpass, "passed unexpectedly"},
      {Status::xfail, "failed as expected"},
      {Status::skip, "skipped"},
  }};
  const auto how_many = [&](auto holds) -> std::size_t {
    return std::ranges::count_if(results, [&](const CaseResult* each) { return holds(*each); });
  };
  const auto with = [&](Status status) {
    return how_many([=](const CaseResult& each) { return each.status == status; });
  };
  std::string line = fmt::format("{} passed", with(Status::pass));
  if (const auto flaky = how_many([](const CaseResult& each) { return !each.flaky.empty(); })) {
    line += fmt::format(" ({} flaky)", flaky);
  }
  for (const auto& [status, words] : others) {
    if (const std::size_t found = with(status)) line += fmt::format(", {} {}", found, words);
  }
  const std::size_t unchecked = how_many([](const CaseResult& each) {
    return each.unchecked && each.fault.empty() && !fails_the_run(each);
  });
  if (unchecked != 0)
    line += fmt::format("; {} unchecked, since a known bug comes first", unchecked);
  return line;
}

}  // namespace understudy::results
