#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "harness/results/output_files.hpp"
#include "harness/results/report/report.hpp"
#include "harness/results/result_text.hpp"
#include "harness/support/containers.hpp"
#include "harness/support/text.hpp"

namespace understudy::report {
namespace {

constexpr std::size_t most_listed = 10;
// GitHub takes a comment of 65,536 characters at most, and coverage adds to ours.
constexpr std::size_t longest_section_bytes = 12'000;

/// A code span, in which nothing is markup, a mention or a link.
std::string whole_code(std::string_view bytes) {
  const std::string line = text::printable_line(bytes);
  std::string fence = "`";
  while (line.find(fence) != std::string::npos) fence += '`';
  return fmt::format("{0} {1} {0}", fence, line);
}

std::string code(std::string_view bytes) {
  constexpr std::size_t longest_bytes = 400;
  return whole_code(text::shortened(bytes, longest_bytes));
}

std::string section(std::string_view title, const std::vector<std::string>& items) {
  if (items.empty()) return "";
  std::string lines = fmt::format("\n### {}\n\n", title);
  std::size_t listed = 0;
  for (const std::string& item : std::span(items).first(std::min(items.size(), most_listed))) {
    if (lines.size() + item.size() > longest_section_bytes) break;
    lines += fmt::format("- {}\n", item);
    ++listed;
  }
  if (listed == items.size()) return lines;
  return lines + fmt::format("- and {} more, on the page\n", items.size() - listed);
}

std::vector<std::string> tiers(const Contents& contents) {
  std::map<std::string, std::vector<const results::CaseResult*>> by_tier{{"device", {}},
                                                                         {"mock", {}}};
  for (const results::StoredRun& stored : contents.runs) {
    auto& cases = by_tier[stored.run.tier];
    for (const results::CaseResult& result : stored.run.cases) cases.push_back(&result);
  }
  return each_as(by_tier, [](const auto& tier) {
    return code(tier.first) + ": " +
           (tier.second.empty() ? "not run" : results::tally(tier.second));
  });
}

std::string cause_text(const results::Cause& cause) {
  const results::CaseResult& example = *cause.example;
  const std::string place = place_of(*cause.failure);
  return fmt::format("**{}** {} ({}){}\n  - example: {} on {}: {}\n  - replay: {}{}", cause.label,
                     code(cause.title), extent_of(cause),
                     place.empty() ? "" : "\n  - at " + code(place), code(example.name),
                     code(example.machine), code(cause.failure->message),
                     whole_code(example.replay),
                     example.mock_replay.empty()
                         ? ""
                         : fmt::format("\n  - {}: {}", results::mock_label({cause.failure, 1}),
                                       whole_code(example.mock_replay)));
}

std::string disagreement_text(const comparison::Mismatch& each) {
  return code(each.label) + ": " + code(between_tiers(each));
}

}  // namespace

std::string to_markdown(const Contents& contents) {
  const results::Summary& summary = contents.summary;
  std::vector<std::string> causes;
  for (const results::Cause& cause : summary.causes) {
    if (cause.is_red) causes.push_back(cause_text(cause));
  }
  std::vector<std::string> notes = each_as(summary.notices, code);
  if (const std::size_t declared = contents.tiers.declared().size()) {
    notes.push_back(text::counted(declared, "declared difference") + " between the tiers");
  }
  const auto title_of = [](const results::Failure* fixed) { return code(fixed->title); };
  return fmt::format("{}## {}\n\n{}\n\n{}\n", results::markdown_first_line, summary.headline(code),
                     summary.tested(code), results::tally(summary.results)) +
         (summary.base.empty() ? "" : "\n" + summary.against_base() + "\n") +
         section("Missing results", each_as(summary.problems, code)) +
         section(summary.base.empty() ? "Causes" : "New or spreading causes", causes) +
         section("Fixed", each_as(summary.fixed, title_of)) +
         section("Where the tiers disagree",
                 each_as(contents.tiers.unexplained(), disagreement_text)) +
         section("Notes", notes) + section("Tiers", tiers(contents));
}

}  // namespace understudy::report
