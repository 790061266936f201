#include "harness/results/expectation_text.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "harness/support/files.hpp"
#include "harness/support/input_error.hpp"
#include "harness/support/text.hpp"

namespace understudy::results {
namespace {

std::string toml_text(std::string_view value) {
  std::ostringstream out;
  out << toml::toml_formatter(toml::value(text::printable(value)),
                              toml::format_flags::allow_unicode_strings);
  return std::move(out).str();
}

std::string toml_items(const std::vector<std::string>& values, std::string_view separator) {
  std::vector<std::string> items;
  std::ranges::transform(values, std::back_inserter(items), toml_text);
  return fmt::to_string(fmt::join(items, separator));
}

std::string toml_value(const std::vector<std::string>& values) {
  constexpr std::size_t widest_list = 80;
  std::string items = toml_items(values, ", ");
  if (values.size() == 1) return items;
  if (items.size() <= widest_list) return '[' + items + ']';
  return "[\n  " + toml_items(values, ",\n  ") + ",\n]";
}

std::string toml_line(std::string_view key, const std::vector<std::string>& values) {
  return values.empty() ? "" : fmt::format("{} = {}\n", key, toml_value(values));
}

/// Its strings, its comments, and each other character alone.
using Tokens = std::vector<std::string>;

bool is_string(const std::string& token) {
  return token.starts_with('"') || token.starts_with('\'');
}

bool is_comment(const std::string& token) { return token.starts_with('#'); }

std::size_t token_length(std::string_view rest) {
  const char first = rest.front();
  if (first == '#') return std::min(rest.find('\n'), rest.size());
  if (first != '"' && first != '\'') return 1;
  const std::string quotes(rest.starts_with(std::string(3, first)) ? 3 : 1, first);
  std::size_t end = quotes.size();
  while (end < rest.size() && !rest.substr(end).starts_with(quotes)) {
    end += first == '"' && rest[end] == '\\' ? 2 : 1;
  }
  // A string of several lines may end in quotes of its own.
  return std::min(rest.find_first_not_of(first, end), rest.size());
}

/// A line, or the several that a list or a string takes.
struct Statement {
  std::size_t line;
  Tokens tokens;

  [[nodiscard]] std::string whole() const { return fmt::to_string(fmt::join(tokens, "")); }
  [[nodiscard]] bool is_blank() const { return text::trimmed(whole()).empty(); }
  [[nodiscard]] bool begins_with(char letter) const {
    return text::trimmed(whole()).starts_with(letter);
  }
  [[nodiscard]] bool lists_cases() const {
    std::string key = text::lower_case(whole().substr(0, whole().find('=')));
    std::erase_if(key, [](char letter) {
      return std::string_view(" \t'\"").find(letter) != std::string::npos;
    });
    return key == "case" || key == "cases";
  }

  void keep_only_comments() {
    Tokens kept;
    for (const std::string& token : tokens) {
      if (is_comment(token)) kept.insert(kept.end(), {token, "\n"});
    }
    tokens = kept;
  }
};

std::vector<Statement> statements_of(std::string_view rest) {
  std::vector<Statement> statements = {{.line = 1}};
  std::size_t line = 1;
  for (int depth = 0; !rest.empty();) {
    const std::string token(rest.substr(0, token_length(rest)));
    rest.remove_prefix(token.size());
    statements.back().tokens.push_back(token);
    line += std::ranges::count(token, '\n');
    depth += static_cast<int>(token == "[") - static_cast<int>(token == "]");
    if (token == "\n" && depth == 0 && !rest.empty()) statements.push_back({.line = line});
  }
  return statements;
}

/// Empties the item, one comma beside it, and its line if that was all.
void erase_item(Tokens& tokens, Tokens::iterator item) {
  const auto is_space = [](const std::string& token) {
    return token.empty() || token == " " || token == "\t";
  };
  auto first = item;
  auto end = std::find_if_not(item + 1, tokens.end(), [&](const std::string& token) {
    return is_space(token) || token == "\n" || is_comment(token);
  });
  const bool has_comma = end != tokens.end() && *end == ",";
  if (has_comma) end->clear();
  end = std::find_if_not(item + 1, tokens.end(), is_space);
  while (is_space(first[-1])) --first;
  if (first[-1] == "\n" && *end == "\n") {
    ++end;
  } else if (first[-1] == "," && !has_comma) {
    --first;
  } else if (end != tokens.end() && *end != "\n") {
    first = item;
  }
  std::fill(first, end, "");
}

/// False where no case is left.
bool replace_cases(Tokens& tokens, const CaseReplacement& replace) {
  const auto equals = std::ranges::find(tokens, "=");
  const bool is_list = std::find(equals, tokens.end(), "[") != tokens.end();
  bool has_cases = false;
  for (auto token = equals; token != tokens.end(); ++token) {
    if (!is_string(*token)) continue;
    const std::string glob(
        text::trimmed(toml::parse("case = " + *token)["case"].value_or(std::string())));
    const std::vector<std::string> names = replace(glob);
    has_cases |= !names.empty();
    if (names.empty()) {
      erase_item(tokens, token);
    } else if (names != std::vector{glob}) {
      *token = is_list ? toml_items(names, ",\n  ") : toml_value(names);
    }
  }
  return has_cases;
}

std::string with_line_endings_of(const std::filesystem::path& file, const std::string& content) {
  std::ifstream in(file, std::ios::binary);
  std::string first_line;
  if (!std::getline(in, first_line) || !first_line.ends_with('\r')) return content;
  std::string converted;
  for (const char letter : content) {
    if (letter == '\n') converted += '\r';
    converted += letter;
  }
  return converted;
}

}  // namespace

std::string to_toml(const Expectation& entry) {
  return "[[expect]]\n" + toml_line("case", entry.cases) + toml_line("fault", entry.faults) +
         toml_line("machine", entry.machines) + toml_line("tier", entry.tiers) +
         toml_line("rocm", entry.rocms) +
         (entry.cause.empty() ? "" : toml_line("cause", {entry.cause})) +
         (entry.may_pass ? "may_pass = true\n" : "") + toml_line("reason", {entry.reason});
}

std::optional<std::string> with_entry_changed(const std::string& content, std::size_t line,
                                              const CaseReplacement& replace,
                                              std::span<const Expectation> additions) {
  std::vector<Statement> all = statements_of(content.ends_with('\n') ? content : content + '\n');
  const auto is_header = [](const Statement& each) { return each.begins_with('['); };
  const auto header = std::ranges::find(all, line, &Statement::line);
  if (header == all.end() || !is_header(*header)) return std::nullopt;
  // The comments before the next header are about that one.
  auto end = std::find_if(header + 1, all.end(), is_header);
  while (end[-1].is_blank() || end[-1].begins_with('#')) --end;

  bool has_cases = false;
  for (Statement& each : std::span(header, end)) {
    if (!each.lists_cases()) continue;
    if (replace_cases(each.tokens, replace)) {
      has_cases = true;
    } else {
      each.keep_only_comments();
    }
  }

  std::string entry;
  for (Statement& each : std::span(header, end)) {
    if (!has_cases) each.keep_only_comments();
    entry += each.whole();
  }
  for (const Expectation& addition : additions) {
    entry += (std::exchange(has_cases, true) ? "\n" : "") + to_toml(addition);
  }
  const bool leaves_a_gap = entry.empty() && header != all.begin() && header[-1].is_blank();

  std::string changed;
  for (const Statement& each : std::span(all.begin(), leaves_a_gap ? header - 1 : header)) {
    changed += each.whole();
  }
  changed += entry;
  for (const Statement& each : std::span(end, all.end())) changed += each.whole();
  return changed;
}

void save_expectations(const std::string& content, const std::filesystem::path& file) {
  try {
    parse_expectations(content, file.string());
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot change {}, whose entries must all be [[expect]]: {}",
                                 file.string(), error.what()));
  }
  files::write_atomically(file, with_line_endings_of(file, content));
}

}  // namespace understudy::results
