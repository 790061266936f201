#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "harness/report/report.hpp"
#include "harness/results/wording.hpp"
#include "harness/support/text.hpp"

namespace understudy::report {
namespace {

constexpr std::size_t most_listed = 20;

/// A code span, in which nothing is markup, a mention or a link.
std::string whole_code(std::string_view bytes) {
  std::string line = text::printable(bytes);
  std::ranges::replace(line, '\n', ' ');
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
  for (std::size_t index = 0; index < std::min(items.size(), most_listed); ++index)
    lines += fmt::format("- {}\n", items[index]);
  if (items.size() > most_listed)
    lines += fmt::format("- and {} more\n", items.size() - most_listed);
  return lines;
}

std::vector<std::string> tiers(const Survey& survey) {
  std::map<std::string, std::vector<results::CaseResult>> by_tier{{"device", {}}, {"mock", {}}};
  for (std::size_t position = 0; position < survey.cases.size(); ++position) {
    const results::CaseResult& result = survey.cases[position];
    by_tier[survey.run_of(position).tier].push_back(
        {.status = result.status, .flaky = result.flaky});
  }
  std::vector<std::string> items;
  items.reserve(by_tier.size());
  for (const auto& [tier, cases] : by_tier) {
    items.push_back(code(tier) + ": " + (cases.empty() ? "missing" : results::tally(cases)));
  }
  return items;
}

std::vector<std::string> failures(const Survey& survey) {
  std::vector<std::string> items;
  for (const auto& group : results::group_by_cause(survey.cases)) {
    const results::CaseResult& first = *group.front();
    items.push_back(fmt::format(
        "{} {} on {}{}: {}\n  - replay: {}", name_of(first.status), code(first.name),
        code(first.machine), group.size() > 1 ? fmt::format(" and {} alike", group.size() - 1) : "",
        code(results::headline(first)), whole_code(first.replay)));
  }
  return items;
}

}  // namespace

std::string to_markdown(const Survey& survey) {
  std::vector<std::string> gaps;
  std::ranges::transform(survey.gaps, std::back_inserter(gaps), code);
  std::vector<std::string> disagreements;
  disagreements.reserve(survey.disagreements.size());
  for (const Disagreement& each : survey.disagreements) {
    disagreements.push_back(code(survey.cases[each.device].name) + ": " + code(each.difference));
  }
  return fmt::format("## {}: {}\n", survey.verdict(), results::tally(survey.cases)) +
         section("Missing results", gaps) + section("Tiers", tiers(survey)) +
         section("Failures", failures(survey)) + section("Where the tiers disagree", disagreements);
}

}  // namespace understudy::report
