#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <set>
#include <sstream>

#include "harness/results/expectations.hpp"
#include "harness/results/wording.hpp"
#include "harness/support/files.hpp"
#include "harness/support/input_error.hpp"
#include "harness/support/text.hpp"

namespace understudy::results {
namespace {

constexpr std::string_view new_file =
    "# Known failures. A case that is listed here and passes fails the run.\n"
    "format = 1\n";

std::string toml_text(std::string_view value) {
  std::ostringstream out;
  out << toml::toml_formatter(toml::value(text::printable(value)),
                              toml::format_flags::allow_unicode_strings);
  return std::move(out).str();
}

std::string toml_line(std::string_view key, const std::set<std::string>& values) {
  std::string list;
  for (const std::string& value : values) list += (list.empty() ? "" : ", ") + toml_text(value);
  return fmt::format("{} = {}\n", key, values.size() == 1 ? list : '[' + list + ']');
}

struct Failure {
  std::set<std::string> machines;
  std::string reason;
};

// An entry claims only what was seen, so that the same command then passes.
std::vector<std::string> entries_for(const Run& run) {
  std::set<std::string> releases;
  std::map<std::tuple<std::string, std::string, std::string, bool>, Failure> failures;
  for (const CaseResult& result : run.cases) {
    releases.insert(result.rocm);
    if (!is_failure(result.status)) continue;
    Failure& failure = failures[{result.name, result.fault, result.rocm, result.what_if}];
    failure.machines.insert(result.machine);
    if (failure.reason.empty()) failure.reason = headline(result);
  }

  std::vector<std::string> entries;
  for (const auto& [key, failure] : failures) {
    const auto& [name, fault, rocm, what_if] = key;
    std::string entry = "\n[[expect]]\n" + toml_line("case", {name});
    if (!fault.empty()) entry += toml_line("fault", {fault});
    entry += toml_line("machine", failure.machines) + toml_line("tier", {run.tier});
    if (!rocm.empty() && (what_if || releases.size() > 1)) entry += toml_line("rocm", {rocm});
    entries.push_back(entry + toml_line("reason", {"Not yet explained. " + failure.reason}));
  }
  return entries;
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

std::size_t accept_failures(const Run& run, const std::filesystem::path& file) {
  std::error_code ignored;
  std::string content = std::filesystem::exists(file, ignored) ? files::read_text(file) : "";
  const std::vector<std::string> entries = entries_for(run);
  if (text::trimmed(content).empty()) {
    content = new_file;
  } else if (entries.empty()) {
    return 0;
  }

  if (!content.ends_with('\n')) content += '\n';
  for (const std::string& entry : entries) content += entry;
  try {
    parse_expectations(content, file.string());
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot add to {}, whose entries must all be [[expect]]: {}",
                                 file.string(), error.what()));
  }
  files::write_atomically(file, with_line_endings_of(file, content));
  return entries.size();
}

}  // namespace understudy::results
