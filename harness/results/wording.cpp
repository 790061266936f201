#include "harness/results/wording.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <map>

#include "harness/support/text.hpp"

namespace understudy::results {
namespace {

constexpr std::size_t label_width = 9;
constexpr std::size_t shown_findings = 5;

std::string_view first_line(std::string_view text) { return text.substr(0, text.find('\n')); }

std::string field(std::string_view label, std::string_view content) {
  std::string lines;
  while (content.ends_with('\n')) content.remove_suffix(1);
  while (!content.empty()) {
    const std::string_view line = first_line(content);
    lines += fmt::format("  {:{}}{}\n", lines.empty() ? label : "", label_width, line);
    content.remove_prefix(std::min(content.size(), line.size() + 1));
  }
  return lines;
}

std::string field(std::string_view label, const std::vector<std::string>& lines) {
  std::string content;
  for (const std::string& line : lines) content += line + '\n';
  return field(label, content);
}

std::string without_numbers(std::string_view text) {
  std::string rest;
  bool in_number = false;
  for (const unsigned char letter : text) {
    in_number =
        std::isdigit(letter) != 0 || (in_number && (std::isxdigit(letter) != 0 || letter == 'x'));
    if (!in_number) rest += static_cast<char>(letter);
  }
  return rest;
}

std::string place_of(const CallRecord& call, std::size_t frames) {
  std::string place = call.name + ' ' + call.within;
  for (std::size_t index = 0; index < std::min(frames, call.stack.size()); ++index) {
    const Frame& frame = call.stack[index];
    place += frame.line != 0 ? fmt::format(" {}:{}", frame.file, frame.line)
                             : fmt::format(" {}+{}", frame.module, frame.offset);
  }
  return place;
}

// One case fails alike on two machines when only numbers differ. The faults of a sweep also share
// a cause across cases, and across the errors and calls that lead down one path.
std::string cause_of(const CaseResult& result) {
  constexpr std::size_t telling_frames = 2;
  std::string cause(name_of(result.status));
  const bool swept = !result.fault.empty() && result.status != Status::xpass;
  if (!swept) cause += result.name;
  if (swept && !result.stack.empty()) return cause + result.stack.front();
  if (swept && result.findings.empty()) return cause + result.reason;
  if (!swept) cause += without_numbers(first_line(result.reason));
  for (const Finding& finding : result.findings) {
    cause += finding.rule + place_of(finding.call, telling_frames);
  }
  return cause;
}

}  // namespace

std::string headline(const CaseResult& result) {
  constexpr std::size_t longest_bytes = 200;
  std::string line;
  for (const char letter : text::trimmed(result.reason)) {
    const bool is_space = std::isspace(static_cast<unsigned char>(letter)) != 0;
    if (!is_space || !line.ends_with(' ')) line += is_space ? ' ' : letter;
  }
  return text::printable(text::shortened(line, longest_bytes));
}

std::string summarise(std::span<const Finding> findings) {
  std::string first = fmt::format("{}: {}", findings.front().rule, findings.front().message);
  if (findings.size() == 1) return first;
  return fmt::format("{} (and {})", first, counted(findings.size() - 1, "other finding"));
}

std::string details(const CaseResult& result) {
  std::string lines = field("checks", result.checks) + field("fault", result.fault) +
                      field("cause", result.reason) + field("listed", result.expectation) +
                      field("stack", result.stack);
  for (std::size_t index = 0; index < std::min(shown_findings, result.findings.size()); ++index) {
    lines += field("finding", to_text(result.findings[index]));
  }
  if (result.findings.size() > shown_findings) {
    lines += field("finding", fmt::format("and {} more", result.findings.size() - shown_findings));
  }
  lines += field("calls", result.last_calls) + field("output", result.output);
  if (result.idle_thread_acted) {
    lines += field("note", "work ran while the program was idle, so a replay may differ");
  }
  // In one piece, so that a word with a newline in it can be pasted.
  lines += fmt::format("  {:{}}{}\n", "replay", label_width, result.replay);
  return text::printable(lines);
}

std::string tally(std::span<const CaseResult> cases) {
  constexpr std::array<std::pair<Status, std::string_view>, 6> others = {{
      {Status::fail, "failed"},
      {Status::crash, "crashed"},
      {Status::timeout, "timed out"},
      {Status::xpass, "passed unexpectedly"},
      {Status::xfail, "failed as expected"},
      {Status::skip, "skipped"},
  }};
  std::string line = fmt::format("{} passed", count(cases, Status::pass));
  const auto is_flaky = [](const CaseResult& result) { return !result.flaky.empty(); };
  if (const auto flaky = std::ranges::count_if(cases, is_flaky)) {
    line += fmt::format(" ({} flaky)", flaky);
  }
  for (const auto& [status, words] : others) {
    if (const std::size_t found = count(cases, status))
      line += fmt::format(", {} {}", found, words);
  }
  return line;
}

std::string counted(std::size_t count, std::string_view noun) {
  const std::string_view plural = noun.ends_with('s') ? "es" : "s";
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : plural);
}

std::vector<std::vector<const CaseResult*>> group_by_cause(std::span<const CaseResult> cases) {
  std::vector<std::vector<const CaseResult*>> groups;
  std::map<std::string, std::size_t> index_of;
  for (const CaseResult& result : cases) {
    if (!is_unexpected(result.status)) continue;
    const auto [entry, is_new] = index_of.emplace(cause_of(result), groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(&result);
  }
  return groups;
}

}  // namespace understudy::results
