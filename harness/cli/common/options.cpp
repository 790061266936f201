#include "harness/cli/common/options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <understudy/input_error.hpp>

#include "harness/formats/machine_file/machine_spec.hpp"
#include "harness/formats/suppressions.hpp"
#include "harness/support/containers.hpp"
#include "harness/support/files.hpp"
#include "harness/support/processors.hpp"
#include "harness/support/text.hpp"

namespace understudy::cli {
namespace {

namespace fs = std::filesystem;

/// Built-in names in lower case, and files by their absolute paths.
std::vector<std::string> machine_sources(const std::vector<std::string>& typed) {
  const std::vector<std::string> built_in = machine_file::built_in_machine_names();
  std::vector<std::string> sources;
  for (const std::string& machine : typed) {
    const std::string name = text::lower_case(machine);
    std::error_code ignored;
    if (name == "all") {
      for (const std::string& each : built_in) add_once(sources, each);
    } else if (contains(built_in, name)) {
      add_once(sources, name);
    } else if (!fs::exists(machine, ignored)) {
      add_once(sources, machine_file::load_machine(machine).name);
    } else if (fs::is_fifo(machine, ignored)) {
      throw InputError(
          fmt::format("{} is a pipe, but every process reads the machine file anew", machine));
    } else {
      add_once(sources, fs::absolute(machine).string());
    }
  }
  if (sources.empty()) sources.push_back(Settings().machine);
  return sources;
}

std::vector<std::optional<RocmVersion>> releases(const std::vector<std::string>& typed) {
  std::vector<std::optional<RocmVersion>> parsed;
  for (const std::string& rocm : typed) add_once(parsed, std::optional(parse_rocm_version(rocm)));
  if (parsed.empty()) parsed.emplace_back();
  return parsed;
}

}  // namespace

std::vector<std::string> Scenario::arguments() const {
  std::vector<std::string> words = {"--machine", settings.machine};
  if (!is_simulated) words = {"--tier", "device"};
  if (is_forwarded) words.emplace_back("--forwarded");
  if (settings.rocm) words.insert(words.end(), {"--rocm", to_text(*settings.rocm)});
  words.insert(words.end(), {"--seed", std::to_string(settings.seed)});
  if (!settings.checks.runs_kernels) words.insert(words.end(), {"--kernels", "skip"});
  if (settings.checks.finds_uninitialized) words.insert(words.end(), {"--enable", "uninitialized"});
  for (const fs::path& file : settings.suppression_files) {
    words.insert(words.end(), {"--suppress", file.string()});
  }
  return words;
}

std::vector<Scenario> scenarios_of(const SimulationOptions& options) {
  Settings settings{.seed = options.seed,
                    .checks = {options.kernels == "run", !options.enabled_rule.empty()}};
  for (const std::string& file : options.suppression_files) {
    findings::load_suppressions(file);
    settings.suppression_files.push_back(fs::absolute(file));
  }

  std::vector<Scenario> scenarios;
  std::vector<std::string> names;
  for (const std::string& source : machine_sources(options.machines)) {
    const machine_file::MachineSpec spec = machine_file::load_machine(source);
    // Results of two machines must never look alike.
    const bool is_taken = contains(names, spec.name);
    names.push_back(!is_taken ? spec.name : source == spec.name ? source + "-built-in" : source);
    settings.machine = source;
    for (const std::optional<RocmVersion>& rocm : releases(options.rocms)) {
      settings.rocm = rocm;
      scenarios.push_back({{names.back(), machine_file::to_toml(spec)}, settings});
      scenarios.back().is_forwarded = options.is_forwarded;
    }
  }
  return scenarios;
}

std::map<std::string, std::string> inputs_of(const SimulationOptions& options) {
  const auto checksums = [](const std::vector<std::string>& names) {
    std::set<std::string> sums;
    for (const std::string& name : names) {
      std::error_code ignored;
      if (fs::is_regular_file(name, ignored)) sums.insert(text::checksum(files::read_text(name)));
    }
    return fmt::to_string(fmt::join(sums, " "));
  };
  std::set<std::string> rocms;
  for (const auto& rocm : releases(options.rocms)) rocms.insert(rocm ? to_text(*rocm) : "");
  std::map<std::string, std::string> inputs = {
      {"--seed", std::to_string(options.seed)},
      {"--rocm", fmt::to_string(fmt::join(rocms, " "))},
      {"--forwarded", options.is_forwarded ? "yes" : ""},
      {"--kernels", options.kernels == "run" ? "" : options.kernels},
      {"--enable", options.enabled_rule},
      {"--fail", fmt::to_string(fmt::join(options.faults, " "))},
      {"--suppress", checksums(options.suppression_files)},
      {"--expect", checksums(options.expectation_files)}};
  std::erase_if(inputs, [](const auto& each) { return each.second.empty(); });
  return inputs;
}

bool is_a_build(const std::string& base) {
  const std::string start = files::start_of(base);
  return start.starts_with("\177ELF") || start.starts_with("#!") || start.starts_with("!<arch>");
}

std::string with_option(std::string replay, std::string_view option, const std::string& value) {
  const std::size_t verb_end = replay.find(' ', replay.find(' ') + 1);
  return replay.insert(std::min(verb_end, replay.size()),
                       fmt::format(" {} {}", option, text::shell_quoted(value)));
}

std::string replay_command(const std::vector<std::string>& words) {
  std::string line = "understudy";
  for (const std::string& word : words) line += ' ' + text::shell_quoted(word);
  return line;
}

int jobs_for(int asked, const SimulationOptions& options) {
  // Runs that share a real GPU would disturb each other.
  return asked != 0 ? asked : options.is_mock_tier() ? processor_count() : 1;
}

}  // namespace understudy::cli
