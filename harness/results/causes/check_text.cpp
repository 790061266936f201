#include "harness/results/causes/check_text.hpp"

#include <fmt/format.h>

#include <array>
#include <regex>
#include <span>
#include <vector>

#include "harness/results/result_text.hpp"
#include "harness/support/text.hpp"

namespace understudy::results {
namespace {

using Lines = std::span<const std::string_view>;

/// The rest of the first line, which is then taken off, if it begins so.
bool take(Lines& lines, std::string_view start, std::string_view& rest) {
  if (lines.empty() || !lines.front().starts_with(start)) return false;
  rest = lines.front().substr(start.size());
  lines = lines.subspan(1);
  return true;
}

CheckText read_equality(Lines& lines) {
  std::array<std::string_view, 2> sources;
  std::array<std::string_view, 2> values;
  for (std::size_t side = 0; side < 2; ++side) {
    take(lines, "  ", sources[side]);
    take(lines, "    Which is: ", values[side]);
  }
  // A literal has no value but its own name, and is what was expected.
  const bool is_literal =
      values[0].empty() || (!values[1].empty() && values[0].size() > 4 &&
                            sources[0].find(values[0]) != std::string_view::npos);
  const std::size_t seen = is_literal ? 1 : 0;
  const std::size_t other = 1 - seen;
  return {fmt::format("{} == {}", sources[0], sources[1]),
          values[seen].empty()
              ? fmt::format("{} is not {}", sources[0], sources[1])
              : fmt::format("{} is {}, not {}", sources[seen], values[seen],
                            values[other].empty() ? sources[other] : values[other])};
}

CheckText read_value(std::string_view source, Lines& lines) {
  std::string_view actual;
  std::string_view expected;
  while (take(lines, "  Actual: ", actual) || take(lines, "Expected: ", expected)) continue;
  const bool is_obvious = expected == "true" || expected == "false";
  return {std::string(source),
          fmt::format("{} is {}{}{}", source, actual, is_obvious ? "" : ", though it should ",
                      is_obvious                    ? ""
                      : expected.starts_with("is ") ? "be" + std::string(expected.substr(2))
                                                    : "match: " + std::string(expected))};
}

CheckText read_comparison(std::string_view line) {
  constexpr std::string_view divider = ", actual: ";
  const std::size_t at = std::min(line.rfind(divider), line.size());
  const std::string_view source = line.substr(0, at);
  const std::string_view values = line.substr(std::min(at + divider.size(), line.size()));
  return {std::string(source), fmt::format("{} does not hold: {}", source, values)};
}

}  // namespace

CheckText read_check(std::string_view message) {
  const std::vector<std::string_view> all = text::split(message, '\n');
  Lines lines = all;
  std::string_view rest;
  CheckText check;
  if (take(lines, "Expected equality of these values:", rest)) {
    check = read_equality(lines);
  } else if (take(lines, "Value of: ", rest)) {
    check = read_value(rest, lines);
  } else if (take(lines, "Expected: ", rest)) {
    check = read_comparison(rest);
  } else if (take(lines, "Death test: ", rest)) {
    check = {std::string(rest), fmt::format("{} did not end as the test expects", rest)};
    lines = {};
  } else if (!lines.empty() && lines.front() == "Failed") {
    lines = lines.subspan(1);
  }
  for (const std::string_view line : lines) {
    if (line == "With diff:" || line == "Google Test trace:" || line.starts_with("at ")) break;
    check.remark += fmt::format("{} ", line);
  }
  check.remark = one_line(check.remark);
  check.sentence = one_line(check.sentence);
  return check;
}

std::string without_handles(std::string_view text) {
  static const std::regex handle(R"(#\d+|0x[0-9a-f]{12}\b)");
  return one_line(std::regex_replace(one_line(text), handle, ""));
}

std::string without_values(std::string_view text) {
  static const std::regex value(R"(\S*/\S+|\b(0x)?[0-9a-f]*\d[0-9a-f]*\b)");
  return one_line(std::regex_replace(without_handles(text), value, ""));
}

}  // namespace understudy::results
