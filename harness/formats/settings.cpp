#include "harness/formats/settings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <understudy/input_error.hpp>

#include "harness/formats/journal_file.h"
#include "harness/support/numbers.hpp"
#include "harness/support/text.hpp"

namespace understudy {
namespace {

using text::variable;

constexpr const char* machine_variable = "UNDERSTUDY_MACHINE";
constexpr const char* rocm_variable = "UNDERSTUDY_ROCM";
constexpr const char* seed_variable = "UNDERSTUDY_SEED";
constexpr const char* kernels_variable = "UNDERSTUDY_KERNELS";
constexpr const char* enable_variable = "UNDERSTUDY_ENABLE";
constexpr const char* faults_variable = "UNDERSTUDY_FAIL";
constexpr const char* suppressions_variable = "UNDERSTUDY_SUPPRESS";
constexpr const char* journal_variable = UNDERSTUDY_JOURNAL_VARIABLE;
constexpr const char* trace_variable = "UNDERSTUDY_TRACE";
constexpr const char* leaks_variable = "UNDERSTUDY_LEAKS_AT_EXIT";
constexpr const char* sites_variable = "UNDERSTUDY_RECORD_SITES";

// A list has one item a line, since faults and paths may hold any other separator.
template <class Item>
std::vector<Item> split_lines(std::string_view lines) {
  std::vector<Item> items;
  for (const std::string_view line : text::split(lines, '\n')) {
    if (!line.empty()) items.emplace_back(line);
  }
  return items;
}

std::string join_lines(const auto& items) {
  return fmt::to_string(fmt::join(std::vector<std::string>(items.begin(), items.end()), "\n"));
}

}  // namespace

Settings Settings::from_environment() {
  Settings settings;
  if (const std::string name = variable(machine_variable); !name.empty()) settings.machine = name;
  if (const std::string version = variable(rocm_variable); !version.empty()) {
    settings.rocm = parse_rocm_version(version);
  }
  if (const std::string digits = variable(seed_variable); !digits.empty()) {
    const auto seed = text::parse_number<std::uint64_t>(digits);
    if (!seed)
      throw InputError(fmt::format("{} must be a whole number, not {}", seed_variable, digits));
    settings.seed = *seed;
  }
  settings.checks = {variable(kernels_variable) != "skip",
                     variable(enable_variable) == "uninitialized"};
  settings.faults = split_lines<std::string>(variable(faults_variable));
  settings.suppression_files = split_lines<std::filesystem::path>(variable(suppressions_variable));
  settings.journal_file = variable(journal_variable);
  settings.trace_file = variable(trace_variable);
  settings.leaks_at_exit = variable(leaks_variable) == "1";
  settings.site_repeats = text::leading_number(variable(sites_variable));
  return settings;
}

std::vector<std::pair<std::string, std::string>> Settings::to_environment() const {
  return {{machine_variable, machine},
          {rocm_variable, rocm ? to_text(*rocm) : ""},
          {seed_variable, std::to_string(seed)},
          {kernels_variable, checks.runs_kernels ? "" : "skip"},
          {enable_variable, checks.finds_uninitialized ? "uninitialized" : ""},
          {faults_variable, join_lines(faults)},
          {suppressions_variable, join_lines(suppression_files)},
          {journal_variable, journal_file},
          {trace_variable, trace_file},
          {leaks_variable, leaks_at_exit ? "1" : ""},
          {sites_variable, site_repeats != 0 ? std::to_string(site_repeats) : ""}};
}

}  // namespace understudy
