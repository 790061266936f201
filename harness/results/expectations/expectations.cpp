#include "harness/results/expectations/expectations.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <understudy/input_error.hpp>

#include "harness/formats/fallible_calls.hpp"
#include "harness/formats/rocm_version.hpp"
#include "harness/results/causes/identity.hpp"
#include "harness/results/result_text.hpp"
#include "harness/support/containers.hpp"
#include "harness/support/files.hpp"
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

std::string read_id(const toml::node& node) {
  std::string id = read_word(node);
  if (id.find('@') == std::string::npos) {
    toml_file::refuse(node, fmt::format("'{}' is no cause's id; --accept writes them", id));
  }
  return id;
}

std::uint64_t read_count(const toml::table& entry) {
  const toml::node* value = entry.get("count");
  if (value == nullptr) return 0;
  if (!value->is_integer() || value->as_integer()->get() < 1) {
    toml_file::refuse(*value, "`count` must be a whole number from 1");
  }
  return value->as_integer()->get();
}

Expectation read_entry(const toml::table& entry, const std::string& source) {
  toml_file::allow_only(entry, {"case", "cases", "machine", "machines", "tier", "tiers", "rocm",
                                "fault", "faults", "cause", "may_pass", "reason", "id", "ids",
                                "within", "count", "failed_call", "failed_calls"});
  Expectation expectation{
      .ids = read_list(entry, "id", read_id),
      .within = read_list(entry, "within", read_word),
      .count = read_count(entry),
      .cases = read_list(entry, "case", read_word),
      .machines = read_list(entry, "machine", read_machine),
      .tiers = read_list(entry, "tier", read_tier),
      .rocms = read_list(entry, "rocm", read_rocm),
      .faults = read_list(entry, "fault", read_word),
      .failed_calls = read_list(entry, "failed_call", read_word),
      .cause = toml_file::optional_text(entry, "cause").value_or(""),
      .may_pass = read_may_pass(entry),
      .reason = std::string(text::trimmed(toml_file::required_text(entry, "reason"))),
      .source = source,
      .line = entry.source().begin.line};
  if (expectation.cases.empty()) toml_file::refuse(entry, "this entry names no `case`");
  if (expectation.may_pass && expectation.ids.empty() && text::trimmed(expectation.cause).empty()) {
    toml_file::refuse(entry,
                      "`may_pass` needs a `cause` or an `id`, or nothing could fail these cases");
  }
  return expectation;
}

/// How well an entry that covers the result fits one of its failures.
enum class Fit : std::uint8_t { none, any_failure, words_of_the_case, own_words, pinned };

Fit fit_of(const Expectation& entry, const Failure& failure, const CaseResult& result) {
  const auto is_the_place = [&](const std::string& place) {
    return place == result.failed_call || place == failed_place_of(failure, result) ||
           (failure.failed_place == 0 && place.starts_with(result.failed_call + " ("));
  };
  if (!entry.failed_calls.empty() && std::ranges::none_of(entry.failed_calls, is_the_place)) {
    return Fit::none;
  }
  if (entry.count != 0 && !result.varies && failure.count > entry.count) return Fit::none;
  const bool has_words = failure.full_text.find(entry.cause) != std::string::npos;
  if (!entry.ids.empty()) return has_words && entry.pins(failure, result) ? Fit::pinned : Fit::none;

  // A subject that cannot even start would pass such an entry with every case.
  const bool stops_every_case =
      faults::role_of(failure.function) == faults::Role::start || failure.function == "urDeviceGet";
  if (entry.may_pass && result.unchecked && stops_every_case) return Fit::none;
  if (entry.cause.empty()) return Fit::any_failure;
  if (has_words) return Fit::own_words;
  const bool is_finding = std::ranges::any_of(result.findings, [&](const Finding& finding) {
    return is_of_kind(failure.cause, finding.rule);
  });
  return !is_finding && result.reason.find(entry.cause) != std::string::npos
             ? Fit::words_of_the_case
             : Fit::none;
}

void mark_stale(const Expectation& entry, CaseResult& result) {
  result.reason = fmt::format("{}, but {} lists it as failing; --accept takes it out",
                              result.failures.empty() ? "it passed" : "one of its causes is gone",
                              entry.place());
  result.status = Status::xpass;
  result.expectation = entry.reason;
  result.failures.push_back(
      {.cause = fmt::format("{}:{}@", stale_entry_kind, text::checksum(entry.reason)),
       .title = one_line("No longer fails: " + entry.reason),
       .file = entry.source,
       .line = static_cast<int>(entry.line),
       .message = result.reason});
}

}  // namespace

std::string Expectation::place() const { return fmt::format("{}:{}", source, line); }

// One bug spoils some of a call's faults, so an entry with a cause says nothing of the rest.
bool Expectation::promises_failure() const {
  return !may_pass && (faults.empty() || (cause.empty() && ids.empty()));
}

bool Expectation::covers(const CaseResult& result, std::string_view tier) const {
  const auto is_release = [&](const std::string& rocm) {
    return result.rocm == rocm || result.rocm.starts_with(rocm + '.');
  };
  return (result.fault.empty() ? faults.empty() : text::matches_any(faults, result.fault)) &&
         text::matches_any(cases, result.name) &&
         (machines.empty() || text::matches_any(machines, text::lower_case(result.machine))) &&
         (tiers.empty() || contains(tiers, tier)) &&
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

bool Expectation::pins(const Failure& failure, const CaseResult& result) const {
  return std::ranges::any_of(
      ids, [&](const std::string& id) { return is_known_as(id, within, failure, result); });
}

Expectations::Expectations(std::vector<Expectation> entries) : entries_(std::move(entries)) {
  for (std::size_t at = 0; at < entries_.size(); ++at) {
    const Expectation& entry = entries_[at];
    for (const std::string& id : entry.ids) pinned_.add(at, id, entry.within);
    if (entry.ids.empty()) unpinned_.push_back(at);
    for (const std::string& name : entry.cases)
      by_case_.emplace(name.find_first_of("*?[\\") == std::string::npos ? name : "*", at);
  }
}

const Expectation* Expectations::excuse_for(std::string_view tier, const Failure& failure,
                                            const CaseResult& result) const {
  const Expectation* best = nullptr;
  Fit best_fit = Fit::none;
  for (const std::vector<std::size_t>& positions : {pinned_.candidates(failure), unpinned_}) {
    for (const std::size_t at : positions) {
      const Fit fit = fit_of(entries_[at], failure, result);
      if (fit > best_fit && entries_[at].covers(result, tier)) {
        best = &entries_[at];
        best_fit = fit;
      }
    }
  }
  return best;
}

std::string failed_place_of(const Failure& failure, const CaseResult& result) {
  if (failure.failed_place == 0) return result.failed_call;
  return fmt::format("{} (place {})", result.failed_call, failure.failed_place);
}

void Expectations::mark_spread(std::string_view tier, Failure& failure,
                               const CaseResult& result) const {
  for (const std::size_t at : pinned_.candidates(failure)) {
    const Expectation& entry = entries_[at];
    if (entry.faults.empty() != result.fault.empty() || !contains(entry.ids, failure.cause))
      continue;
    failure.standing = Standing::spread;
    if (entry.count == 0 || failure.count <= entry.count || !entry.covers(result, tier)) continue;
    failure.message +=
        fmt::format(" (its count is {}, and {} in {})", failure.count, entry.count, entry.place());
  }
}

const Expectation* Expectations::stale_entry(std::string_view tier,
                                             const CaseResult& result) const {
  if (!result.latent.empty()) return stale_entry(tier, with_latent_shown(result));
  std::set<std::size_t> suspects;
  for (const std::string& name : {result.name, std::string("*")}) {
    for (auto [each, end] = by_case_.equal_range(name); each != end; ++each)
      suspects.insert(each->second);
  }
  for (const Failure& failure : result.failures) {
    for (const std::size_t at : pinned_.candidates(failure)) {
      if (entries_[at].pins(failure, result)) suspects.erase(at);
    }
  }
  for (const std::size_t at : suspects) {
    const Expectation& entry = entries_[at];
    const bool shows_it_gone = entry.ids.empty() ? result.status == Status::pass
                                                 : shows_absence(result, entry.ids.front());
    if (entry.promises_failure() && shows_it_gone && entry.covers(result, tier)) return &entry;
  }
  return nullptr;
}

void Expectations::apply(std::string_view tier, CaseResult& result) const {
  std::vector<std::string_view> reasons;
  std::set<std::string_view> given;
  bool is_all_known = true;
  for (Failure& failure : result.failures) {
    if (const Expectation* excuse = excuse_for(tier, failure, result)) {
      failure.standing = Standing::known;
      if (given.insert(excuse->reason).second) reasons.emplace_back(excuse->reason);
    } else {
      is_all_known = false;
      mark_spread(tier, failure, result);
    }
  }
  result.expectation = fmt::to_string(fmt::join(reasons, "\n"));
  if (!is_all_known) return;
  if (const Expectation* stale = stale_entry(tier, result)) return mark_stale(*stale, result);
  if (is_failure(result.status) && !result.failures.empty()) result.status = Status::xfail;
}

}  // namespace understudy::results
