#include "harness/cli/run/program.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "harness/cli/common/environment.hpp"
#include "harness/cli/common/installation.hpp"
#include "harness/cli/common/recorder.hpp"
#include "harness/cli/common/terminal.hpp"
#include "harness/controls/simulator.hpp"
#include "harness/support/input_error.hpp"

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

Scenario only_scenario(const SimulationOptions& options) {
  std::vector<Scenario> scenarios = scenarios_of(options);
  if (scenarios.size() != 1) throw InputError("only `check` takes several machines or releases");
  scenarios.front().settings.leaks_at_exit = true;
  scenarios.front().settings.records_crashes = true;
  return std::move(scenarios.front());
}

}  // namespace

Program::Program(std::vector<std::string> words, const SimulationOptions& options)
    : command(std::move(words)), scenario(only_scenario(options)) {
  require_runnable(command.front());
  require_simulator();
}

int Program::become(const Settings& settings, const fs::path& scratch) const {
  offer_simulator(settings, scratch);
  execute(command);
  say(fmt::format("cannot run {}: {}", command.front(), std::strerror(errno)));
  return could_not_run;
}

std::string Program::replay(const std::vector<std::string>& faults) const {
  std::vector<std::string> words = scenario.arguments();
  words.insert(words.begin(), "run");
  for (const std::string& fault : faults) words.insert(words.end(), {"--fail", fault});
  words.emplace_back("--");
  words.insert(words.end(), command.begin(), command.end());
  return replay_command(words);
}

results::Run Program::heading(const std::string& our_command) const {
  results::Run run = heading_for(our_command);
  run.subjects = {{.suite = our_command, .path = command.front()}};
  run.machines = {scenario.machine};
  return run;
}

results::CaseResult Program::blank_result(const std::string& name, const Evidence& evidence,
                                          const std::vector<std::string>& faults) const {
  results::CaseResult result{
      .name = name,
      .machine = scenario.machine.name,
      .seed = scenario.settings.seed,
      .replay = replay(faults),
      .idle_thread_acted = !evidence.notes(controls::idle_thread_note).empty()};
  const std::set<int> abis = evidence.simulated_abis();
  if (const std::optional<RocmVersion>& rocm = scenario.settings.rocm) {
    result.rocm = to_text(*rocm);
    result.what_if = std::ranges::any_of(abis, [&](int abi) { return abi != rocm->major; });
  } else if (!abis.empty()) {
    result.rocm = to_text(default_rocm_version(*abis.begin()));
  }
  return result;
}

const crashes::Crash* crash_behind(const isolation::Ending& ending,
                                   const std::vector<crashes::Crash>& crashes) {
  const bool was_killed = ending.kind != isolation::Ending::Kind::exited;
  // Earlier ones may have been meant, as a death test's are.
  const auto last = std::find_if(crashes.rbegin(), crashes.rend(), [&](const auto& crash) {
    return !was_killed || crash.signal == ending.code;
  });
  return last == crashes.rend() ? nullptr : &*last;
}

std::string describe_death(const isolation::Ending& ending, const crashes::Crash* crash) {
  if (crash == nullptr || ending.kind != isolation::Ending::Kind::exited) {
    return "the program " + to_text(ending);
  }
  return "a process of the program " +
         to_text(
             isolation::Ending{.kind = isolation::Ending::Kind::signalled, .code = crash->signal});
}

std::optional<std::string> doubt_about_simulation(const Evidence& evidence) {
  if (!evidence.real_runtime.empty()) {
    return fmt::format(
        "the real HIP runtime was loaded, {}, and only ABI {} can be simulated; set "
        "HIP_ROOT to that ROCm and build again",
        evidence.real_runtime, fmt::join(installation::hip_abis(), " and "));
  }
  if (evidence.simulated_abis().empty()) {
    return "no process loaded the simulator, so nothing was checked: the program does not use "
           "libamdhip64, or clears its environment first";
  }
  return std::nullopt;
}

}  // namespace understudy::cli
