#include "harness/cli/run/program.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <understudy/input_error.hpp>

#include "harness/cli/common/elf_file.hpp"
#include "harness/cli/common/environment.hpp"
#include "harness/cli/common/installation.hpp"
#include "harness/cli/device/runtime.hpp"
#include "harness/cli/loader/variables.h"
#include "harness/support/containers.hpp"
#include "harness/support/files.hpp"
#include "harness/support/text.hpp"

namespace understudy::cli {
namespace {

namespace fs = std::filesystem;

void require_runnable(const std::string& name) {
  const fs::path file = name.find('/') == std::string::npos ? find_on_path(name) : fs::path(name);
  if (file.empty()) {
    std::error_code ignored;
    throw InputError(fmt::format("cannot run '{}': it is not on the PATH{}", name,
                                 fs::exists(name, ignored) ? "; try ./" + name : ""));
  }
  if (access(file.c_str(), X_OK) != 0) {
    throw InputError(fmt::format("cannot run {}: {}", name, std::strerror(errno)));
  }
  if (is_directory(file)) throw InputError(fmt::format("cannot run {}: it is a folder", name));
}

constexpr std::string_view filter_option = "--gtest_filter=";

std::string filter_in(const std::vector<std::string>& command) {
  const char* variable = std::getenv("GTEST_FILTER");
  std::string filter = variable == nullptr ? "*" : variable;
  for (const std::string& word : command) {
    if (word.starts_with(filter_option)) filter = word.substr(filter_option.size());
  }
  return filter;
}

Scenario only_scenario(const SimulationOptions& options) {
  std::vector<Scenario> scenarios = scenarios_in_tier(options, false);
  if (scenarios.size() != 1) throw InputError("only `check` takes several machines or releases");
  scenarios.front().settings.leaks_at_exit = true;
  return std::move(scenarios.front());
}

}  // namespace

Program::Program(std::vector<std::string> words, const SimulationOptions& options)
    : command(std::move(words)), scenario(only_scenario(options)) {
  require_runnable(command.front());
}

Program Program::base(const std::string& build) const {
  Program other = *this;
  other.is_base_ = true;
  if (files::start_of(build).starts_with("#!") || !read_elf(build).is_library) {
    // Under a launcher, the program is the word with its name.
    const auto is_it = [&](const std::string& word) {
      return fs::path(word).filename() == fs::path(build).filename();
    };
    const auto named = std::ranges::find_if(other.command, is_it);
    (named == other.command.end() ? other.command.front() : *named) = fs::absolute(build);
    require_runnable(fs::absolute(build));
  } else {
    other.substitute_ = fs::absolute(build);
  }
  return other;
}

isolation::Service Program::service(int foreground_group) const {
  // How long the program's own children get to finish after it.
  const isolation::Supervision supervision{.foreground_group = foreground_group,
                                           .straggler_seconds = 2};
  return [=, this](MessageSocket& owner, const fs::path& scratch) {
    serve(owner, supervision,
          [&](const runner::Request& request) { return exec(request, scratch); });
  };
}

int Program::exec(const runner::Request& request, const fs::path& scratch) const {
  Settings settings = scenario.settings;
  settings.faults = request.faults;
  settings.site_repeats = request.site_repeats;
  export_settings(settings, scratch);
  use_runtime(scenario, std::nullopt);
  setenv(UNDERSTUDY_TEST_EVENTS_VARIABLE, "1", 1);
  setenv(UNDERSTUDY_SUBSTITUTE_VARIABLE, substitute_.c_str(), 1);
  if (is_base_) {
    keep_coverage_in(scratch);
    files::redirect({STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}, "/dev/null");
  }
  std::vector<std::string> words = command;
  if (!begun_tests_.empty()) {
    const std::string given = filter_in(command);
    const std::string filter =
        fmt::format("{}{}{}", given, given.find('-') == std::string::npos ? '-' : ':',
                    fmt::join(begun_tests_, ":"));
    // A launcher may pass on only one of the two.
    setenv("GTEST_FILTER", filter.c_str(), 1);
    for (std::string& word : words) {
      if (word.starts_with(filter_option)) word = std::string(filter_option) + filter;
    }
  }
  return execute(words);
}

bool Program::leave_out_tests_of(const TestProcess& process) {
  // Another filter would deal the tests out to other shards.
  if (process.tests.empty() || std::getenv("GTEST_TOTAL_SHARDS") != nullptr) return false;
  // Something between us and the program has a filter of its own.
  if (text::matches_any(begun_tests_, process.tests[0].suite + '.' + process.tests[0].name))
    return false;
  for (const ProgramTest& test : process.tests) {
    const bool is_last_suite = test.suite == process.tests.back().suite;
    const std::string pattern = test.suite + '.' + (is_last_suite ? test.name : "*");
    if (begun_tests_.empty() || begun_tests_.back() != pattern) begun_tests_.push_back(pattern);
  }
  constexpr std::size_t longest_variable_bytes = 100'000;
  return fmt::formatted_size("{}", fmt::join(begun_tests_, ":")) < longest_variable_bytes;
}

std::string Program::replay(const std::vector<std::string>& faults, const std::string& test) const {
  std::vector<std::string> words = scenario.arguments();
  words.insert(words.begin(), "run");
  for (const std::string& fault : faults) words.insert(words.end(), {"--fail", fault});
  words.emplace_back("--");
  // A fault's number counts the calls of all tests.
  const bool is_of_one_test = !test.empty() && faults.empty();
  std::ranges::copy_if(command, std::back_inserter(words), [&](const std::string& word) {
    return !is_of_one_test || !word.starts_with(filter_option);
  });
  if (is_of_one_test) words.push_back(std::string(filter_option) + test);
  return replay_command(words);
}

void Program::describe_in(results::Run& heading) const {
  heading.subjects = {{.suite = heading.command, .path = command.front()}};
  heading.machines = {scenario.machine};
  for (const auto& [key, value] : scenario.real_runtime) heading.ran_on[key] = value;
  if (!scenario.why_no_gpu.empty())
    add_once(heading.notices, results::Notice{"no-gpu", scenario.why_no_gpu});
  heading.inputs["command"] = replay_command(command).substr(std::strlen("understudy "));
}

std::string Program::case_name(const std::string& verb) const {
  return verb + '.' + fs::path(command.front()).filename().string();
}

results::CaseResult Program::blank_result(const std::string& name, const Journal& journal,
                                          const std::vector<std::string>& faults) const {
  results::CaseResult result{.name = name,
                             .machine = scenario.machine.name,
                             .seed = scenario.settings.seed,
                             .replay = replay(faults),
                             .idle_thread_acted = journal.has(journal::keys::idle_thread_acted)};
  const std::set<int> abis = journal.simulated_abis();
  if (!scenario.is_simulated) {
    const auto rocm = scenario.real_runtime.find("rocm");
    if (rocm != scenario.real_runtime.end()) result.rocm = rocm->second;
  } else if (const std::optional<RocmVersion>& rocm = scenario.settings.rocm) {
    result.rocm = to_text(*rocm);
    result.what_if = std::ranges::any_of(abis, [&](int abi) { return abi != rocm->major; });
  } else if (!abis.empty()) {
    result.rocm = to_text(default_rocm_version(*abis.begin()));
  }
  return result;
}

std::optional<std::string> Program::why_unchecked(const Journal& journal) const {
  if (const auto causes = journal.values(journal::keys::cannot_run); !causes.empty())
    return "the run proves nothing: " + causes.front();
  if (const auto real = journal.values(UNDERSTUDY_REAL_RUNTIME_NOTE); !real.empty()) {
    return fmt::format(
        "the real HIP runtime was loaded, {}, and only ABI {} can be simulated; set "
        "HIP_ROOT to that ROCm and build again",
        real.front(), fmt::join(installation::hip_abis(), " and "));
  }
  if (journal.simulated_abis().empty()) {
    return fmt::format(
        "no process loaded the {}, so nothing was checked: the program does not use "
        "libamdhip64, could not start, or clears its environment first",
        scenario.is_simulated ? "simulator" : "forwarder");
  }
  return std::nullopt;
}

std::optional<std::string> Program::problem_with(const Journal& journal) const {
  if (std::optional<std::string> why = why_unchecked(journal)) return why;
  if (!substitute_.empty() && !journal.has(UNDERSTUDY_SUBSTITUTED_NOTE)) {
    return fmt::format("the program loads no library named {}",
                       fs::path(substitute_).filename().string());
  }
  const auto has_run = [](const TestProcess& process) {
    return std::ranges::any_of(process.tests, [](const ProgramTest& test) {
      return test.outcome != ProgramTest::Outcome::skipped;
    });
  };
  if (begun_tests_.empty() && !journal.test_processes.empty() &&
      std::ranges::none_of(journal.test_processes, has_run)) {
    return "no test executed: none was selected, or all were skipped";
  }
  return std::nullopt;
}

}  // namespace understudy::cli
