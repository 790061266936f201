#include "harness/results/redaction.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <understudy/child_process.hpp>

#include "harness/support/text.hpp"

namespace understudy::results {
namespace {

struct Variable {
  std::string name;
  std::string value;
  std::string before = {};  // what must stand before the value, and stays
};

bool is_of_a_name(unsigned char letter) {
  return std::isalnum(letter) != 0 || letter == '_' || letter == '-' || letter == '.';
}

/// The length of the home folder that begins at `at`, ours or another user's; 0 if none does.
std::size_t home_at(std::string_view text, std::size_t at) {
  static const std::string home = [] {
    std::string path = text::variable("HOME");
    while (path.ends_with('/')) path.pop_back();
    return path;
  }();
  const bool follows_an_option =
      at >= 2 && text[at - 2] == '-' && (at == 2 || !is_of_a_name(text[at - 3]));
  if (text[at] != '/' || (at != 0 && is_of_a_name(text[at - 1]) && !follows_an_option)) return 0;
  const std::string_view rest = text.substr(at);
  const auto ends_at = [&](std::size_t end) {
    return end == rest.size() || !is_of_a_name(rest[end]);
  };
  if (!home.empty() && rest.starts_with(home) && ends_at(home.size())) return home.size();
  constexpr std::string_view homes = "/home/";
  if (!rest.starts_with(homes) || ends_at(homes.size())) return 0;
  return std::find_if_not(rest.begin() + homes.size(), rest.end(), is_of_a_name) - rest.begin();
}

/// The words of a command that text::shell_quoted wrote.
std::vector<std::string> words_of(std::string_view command) {
  std::vector<std::string> words(1);
  bool is_quoted = false;
  for (std::size_t at = 0; at < command.size(); ++at) {
    if (command[at] == '\'') {
      is_quoted = !is_quoted;
    } else if (command[at] == ' ' && !is_quoted) {
      words.emplace_back();
    } else {
      if (command[at] == '\\' && !is_quoted && at + 1 < command.size()) ++at;
      words.back() += command[at];
    }
  }
  return words;
}

/// Each NAME=value in a word, which may be a script or an option such as --env=NAME=value.
void add_assignments(std::string_view word, bool follows_env, std::vector<Variable>& found) {
  for (const std::string_view name : text::identifiers(word)) {
    const std::size_t start = name.data() - word.data();
    std::string_view value = word.substr(start + name.size());
    const bool is_variable = text::upper_case(name) == name || (follows_env && start == 0);
    if (!value.starts_with('=') || !is_variable || (start != 0 && word[start - 1] == '-')) continue;
    value.remove_prefix(1);
    std::string before = std::string(name) + '=';
    if (value.starts_with('"') || value.starts_with('\'')) {
      before += value.front();
      value = value.substr(1, value.find(value.front(), 1) - 1);
    } else if (start != 0 || !follows_env) {
      value = value.substr(0, value.find_first_of(" \t\n;&|"));
    }
    if (value.empty() || value.starts_with('$') || value.starts_with("\"$")) continue;
    found.push_back({std::string(name), std::string(value), before});
    constexpr std::size_t shortest_telling = 4;
    if (value.size() >= shortest_telling) found.push_back({std::string(name), std::string(value)});
  }
}

// A short value would match by chance, and a path is needed to replay.
bool may_be_secret(const Variable& variable) {
  constexpr std::size_t shortest = 4;
  constexpr std::size_t long_enough = 8;
  const std::string name = text::upper_case(variable.name);
  const bool is_named_so =
      std::ranges::any_of(std::array{"TOKEN", "SECRET", "KEY", "PASS", "AUTH", "CREDENTIAL"},
                          [&](const char* word) { return name.find(word) != std::string::npos; });
  std::error_code ignored;
  return variable.value.size() >= (is_named_so ? shortest : long_enough) &&
         !(variable.value.starts_with('/') && std::filesystem::exists(variable.value, ignored));
}

std::vector<Variable> variables_of(const Run& run) {
  std::vector<Variable> found;
  for (const std::string& entry : current_environment()) {
    const std::size_t equals = entry.find('=');
    const Variable variable{entry.substr(0, equals), entry.substr(equals + 1)};
    if (may_be_secret(variable)) found.push_back(variable);
  }
  std::string line = run.input("command");
  if (line.empty() && run.command != "check" && !run.cases.empty()) line = run.cases.front().replay;
  bool follows_env = false;
  bool follows_option = false;
  for (const std::string& word : words_of(line)) {
    add_assignments(word, follows_env, found);
    // The command that env starts ends its list of variables.
    const bool is_of_env =
        word.starts_with('-') || word.find('=') != std::string::npos || follows_option;
    follows_option = word == "-u" || word == "-C";
    follows_env = (follows_env && is_of_env) || word == "env" || word.ends_with("/env");
  }
  for (std::size_t index = found.size(); index-- > 0;) {
    // As a test prints it.
    const std::string quoted = fmt::format("{:?}", found[index].value);
    const std::string escaped = quoted.substr(1, quoted.size() - 2);
    if (escaped != found[index].value && found[index].before.empty())
      found.push_back({found[index].name, escaped});
  }
  std::ranges::stable_sort(found, std::greater{}, [](const Variable& each) {
    return each.before.size() + each.value.size();
  });
  return found;
}

/// In a command, what replaces a value is outside the quotes, so that a shell expands it.
std::string redacted(std::string_view text, std::span<const Variable> variables, bool is_command) {
  std::string result;
  const auto expand = [&](const std::string& name) {
    const auto is_quote = [&](const char& letter) {
      return letter == '\'' && !std::string_view(result.data(), &letter).ends_with("'\\");
    };
    const bool is_quoted = std::ranges::count_if(result, is_quote) % 2 == 1;
    result += !is_command ? '$' + name : is_quoted ? "'\"$" + name + "\"'" : "\"$" + name + '"';
  };
  const auto as_written = [&](const std::string& part) {
    const std::string quoted = text::shell_quoted(part);
    return is_command && quoted.starts_with('\'') ? quoted.substr(1, quoted.size() - 2) : part;
  };
  std::vector<std::string> sought;
  for (const Variable& variable : variables)
    sought.push_back(as_written(variable.before + variable.value));
  for (std::size_t at = 0; at < text.size();) {
    const auto match = std::ranges::find_if(
        sought, [&](const std::string& each) { return text.substr(at).starts_with(each); });
    if (match != sought.end()) {
      const Variable& variable = variables[match - sought.begin()];
      if (!variable.before.empty()) result += as_written(variable.before);
      expand(variable.name);
      at += match->size();
    } else if (const std::size_t length = home_at(text, at)) {
      if (is_command) {
        expand("HOME");
      } else {
        result += '~';
      }
      at += length;
    } else {
      result += text[at++];
    }
  }
  return result;
}

/// Our own options hold no secret, and must stay as they are.
std::string redacted_replay(std::string_view replay, std::span<const Variable> variables) {
  const std::size_t dashes = std::min(replay.find(" -- "), replay.size());
  const std::string ours = redacted(replay.substr(0, dashes), {}, true);
  return dashes == replay.size() ? ours : ours + redacted(replay.substr(dashes), variables, true);
}

}  // namespace

std::string without_home(std::string text) {
  return text.find('/') == std::string::npos ? std::move(text) : redacted(text, {}, false);
}

void redact(Run& run) {
  const std::vector<Variable> variables = variables_of(run);
  const auto hide_values = [&](std::string& text) {
    const auto is_in_it = [&](const Variable& each) {
      return text.find(each.value) != std::string::npos;
    };
    if (!text.empty() && std::ranges::any_of(variables, is_in_it))
      text = redacted(text, variables, false);
  };
  if (run.inputs.contains("command")) {
    run.inputs["command"] = redacted(run.inputs["command"], variables, true);
  }
  std::ranges::for_each(run.problems, hide_values);
  for (CaseResult& result : run.cases) {
    result.replay = redacted_replay(result.replay, variables);
    result.mock_replay = redacted_replay(result.mock_replay, variables);
    for (std::string* said : {&result.output, &result.reason, &result.flaky}) hide_values(*said);
    for (Notice& notice : result.notices) hide_values(notice.message);
    for (Failure& failure : result.failures) {
      hide_values(failure.message);
      hide_values(failure.title);
    }
  }
  for_each_text(run, [](std::string& text) { text = without_home(std::move(text)); });
}

}  // namespace understudy::results
