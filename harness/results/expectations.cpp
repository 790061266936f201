#include "harness/results/expectations.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "harness/results/wording.hpp"
#include "harness/settings/rocm_version.hpp"
#include "harness/support/files.hpp"
#include "harness/support/input_error.hpp"
#include "harness/support/text.hpp"
#include "harness/support/toml_file.hpp"

namespace understudy::results {
namespace {

constexpr int newest_format = 1;

using ReadValue = std::string (*)(const toml::node&);

std::string read_word(const toml::node& node) {
  const auto* word = node.as_string();
  if (word == nullptr || text::trimmed(word->get()).empty()) {
    toml_file::refuse(node, "expected text in quotes, or a list of such");
  }
  return std::string(text::trimmed(word->get()));
}

std::string read_machine(const toml::node& node) {
  const std::string machine = text::lower_case(read_word(node));
  return machine == "all" ? "*" : machine;
}

std::string read_tier(const toml::node& node) {
  std::string tier = text::lower_case(read_word(node));
  if (tier != "mock" && tier != "device") {
    toml_file::refuse(node, fmt::format("the tier is '{}', not mock or device", tier));
  }
  return tier;
}

std::string read_rocm(const toml::node& node) {
  std::string version;
  if (const auto* whole = node.as_integer()) {
    version = std::to_string(whole->get());
  } else if (const auto* decimal = node.as_floating_point()) {
    version = fmt::format("{:#}", decimal->get());
  } else {
    version = read_word(node);
  }
  try {
    const RocmVersion parsed = parse_rocm_version(version);
    return version.find('.') == std::string::npos ? std::to_string(parsed.major) : to_text(parsed);
  } catch (const InputError& error) {
    toml_file::refuse(node, error.what());
  }
}

/// One value or a list, under the key or its plural.
std::vector<std::string> read_list(const toml::table& entry, const std::string& key,
                                   ReadValue read) {
  std::vector<std::string> values;
  for (const toml::node* node : {entry.get(key), entry.get(key + 's')}) {
    if (node == nullptr) continue;
    if (const toml::array* list = node->as_array()) {
      if (list->empty()) toml_file::refuse(*node, fmt::format("the list of {}s is empty", key));
      for (const toml::node& item : *list) values.push_back(read(item));
    } else {
      values.push_back(read(*node));
    }
  }
  return values;
}

bool read_may_pass(const toml::table& entry) {
  const toml::node* value = entry.get("may_pass");
  if (value == nullptr) return false;
  if (!value->is_boolean()) toml_file::refuse(*value, "`may_pass` must be true or false");
  return value->as_boolean()->get();
}

Expectation read_entry(const toml::table& entry, const std::string& source) {
  toml_file::allow_only(entry, {"case", "cases", "machine", "machines", "tier", "tiers", "rocm",
                                "fault", "faults", "cause", "may_pass", "reason"});
  Expectation expectation{
      .cases = read_list(entry, "case", read_word),
      .machines = read_list(entry, "machine", read_machine),
      .tiers = read_list(entry, "tier", read_tier),
      .rocms = read_list(entry, "rocm", read_rocm),
      .faults = read_list(entry, "fault", read_word),
      .cause = toml_file::optional_text(entry, "cause").value_or(""),
      .may_pass = read_may_pass(entry),
      .reason = std::string(text::trimmed(toml_file::required_text(entry, "reason"))),
      .source = source,
      .line = entry.source().begin.line};
  if (expectation.cases.empty()) toml_file::refuse(entry, "this entry names no `case`");
  if (expectation.may_pass && text::trimmed(expectation.cause).empty()) {
    toml_file::refuse(entry, "`may_pass` needs a `cause`, or no result could fail these cases");
  }
  return expectation;
}

/// What went wrong, each as text: every finding, and the failed check or the crash.
std::vector<std::string> symptoms_of(const CaseResult& result) {
  std::vector<std::string> symptoms;
  for (const Finding& finding : result.findings) symptoms.push_back(to_text(finding));
  if (result.findings.empty() || result.reason != summarise(result.findings)) {
    symptoms.push_back(result.reason);
  }
  return symptoms;
}

}  // namespace

std::string Expectation::place() const { return fmt::format("{}:{}", source, line); }

// One bug spoils some of a call's faults, so an entry with a cause says nothing of the rest.
bool Expectation::promises_failure() const {
  return !may_pass && (faults.empty() || cause.empty());
}

bool Expectation::covers(const CaseResult& result, std::string_view tier) const {
  const auto is_release = [&](const std::string& rocm) {
    return result.rocm == rocm || result.rocm.starts_with(rocm + '.');
  };
  return (result.fault.empty() ? faults.empty() : text::matches_any(faults, result.fault)) &&
         text::matches_any(cases, result.name) &&
         (machines.empty() || text::matches_any(machines, text::lower_case(result.machine))) &&
         (tiers.empty() || std::ranges::find(tiers, tier) != tiers.end()) &&
         (rocms.empty() || std::ranges::any_of(rocms, is_release));
}

std::vector<Expectation> parse_expectations(std::string_view text, const std::string& source) {
  const toml::table file = toml_file::parse(text, source, newest_format);
  toml_file::allow_only(file, {"format", "expect"});
  std::vector<Expectation> expectations;
  for (const toml::table* entry : toml_file::tables(file, "expect")) {
    expectations.push_back(read_entry(*entry, source));
  }
  return expectations;
}

std::vector<Expectation> load_expectations(const std::filesystem::path& file) {
  return parse_expectations(files::read_text(file), file.string());
}

void apply_expectations(std::span<const Expectation> expectations, std::string_view tier,
                        CaseResult& result) {
  // A known leak must not hide wrong bytes, so each symptom needs an entry that explains it.
  std::vector<std::string> unexplained;
  if (is_failure(result.status)) unexplained = symptoms_of(result);
  std::string reasons;
  for (const Expectation& expectation : expectations) {
    if (!expectation.covers(result, tier)) continue;
    if (result.status == Status::pass && expectation.promises_failure()) {
      result.status = Status::xpass;
      result.reason = fmt::format("it passed, but {} lists it as failing; remove or narrow that",
                                  expectation.place());
      result.expectation = expectation.reason;
      return;
    }
    const auto explains = [&](const std::string& symptom) {
      return symptom.find(expectation.cause) != std::string::npos;
    };
    if (std::erase_if(unexplained, explains) == 0) continue;
    reasons += (reasons.empty() ? "" : "\n") + expectation.reason;
    if (unexplained.empty()) {
      result.status = Status::xfail;
      result.expectation = reasons;
      return;
    }
  }
}

}  // namespace understudy::results
