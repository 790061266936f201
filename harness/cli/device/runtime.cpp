#include "harness/cli/device/runtime.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <understudy/input_error.hpp>

#include "harness/cli/common/elf_file.hpp"
#include "harness/cli/common/environment.hpp"
#include "harness/cli/common/installation.hpp"
#include "harness/cli/loader/variables.h"
#include "harness/formats/machine_file/machine_spec.hpp"
#include "harness/runner/isolation/workers.hpp"
#include "harness/support/text.hpp"

namespace understudy::cli {
namespace {

namespace fs = std::filesystem;

// A large node whose driver is not kept loaded takes most of a minute to start.
constexpr double probe_seconds = 120;

std::string library_name(int abi) { return fmt::format("libamdhip64.so.{}", abi); }

/// HIP's own variable decides; without it, and with no ROCm named, whose driver is here.
bool is_nvidia_machine() {
  if (const std::string platform = text::variable("HIP_PLATFORM"); !platform.empty()) {
    return platform == "nvidia";
  }
  return text::variable("ROCM_PATH").empty() && access("/dev/kfd", F_OK) != 0 &&
         access("/dev/nvidiactl", F_OK) == 0;
}

/// A ROCm that the user names is the only one tried, so a typing error never tests another.
std::vector<fs::path> runtime_folders() {
  if (is_nvidia_machine()) return {installation::nvidia_folder()};
  const std::string library_path = text::variable("LD_LIBRARY_PATH");
  std::vector<fs::path> folders;
  for (const std::string_view entry : text::split(library_path, ':')) {
    if (entry != installation::forwarders_folder()) folders.emplace_back(entry);
  }

  std::vector<fs::path> roots = {"/opt/rocm", "/usr"};
  for (const char* variable : {"HIP_ROOT", "ROCM_PATH"}) {
    if (const std::string root = text::variable(variable); !root.empty()) roots = {root};
  }
  for (const fs::path& root : roots) {
    for (const char* folder : {"lib", "lib64", "lib/x86_64-linux-gnu"}) {
      folders.push_back(root / folder);
    }
  }
  return folders;
}

std::optional<fs::path> runtime_folder(int abi) {
  std::error_code ignored;
  for (const fs::path& folder : runtime_folders()) {
    if (exists(folder / library_name(abi), ignored)) return absolute(folder);
  }
  return std::nullopt;
}

/// The default ABI if the machine has it, or else the newest that it has. Unset for none.
std::optional<int> runtime_abi() {
  std::vector<int> abis = installation::hip_abis();
  // There the simulator answers, whatever is installed.
  if (std::getenv(UNDERSTUDY_SIMULATORS_VARIABLE) != nullptr) return abis.front();
  std::sort(abis.begin() + 1, abis.end(), std::greater{});
  const auto found =
      std::ranges::find_if(abis, [](int abi) { return runtime_folder(abi).has_value(); });
  return found != abis.end() ? std::optional(*found) : std::nullopt;
}

ExitStatus run_probe(const fs::path& answer) {
  const fs::path probe = built_for_real_runtime(installation::suites_folder() / "device-probe");
  const std::optional<int> abi = read_elf(probe).hip_abi();
  return isolation::run_once(probe_seconds, [&] {
    use_real_runtime(abi);
    return execute({probe, answer});
  });
}

[[noreturn]] void refuse_missing_runtime() {
  if (is_nvidia_machine()) {
    throw InputError(
        "this build has no HIP runtime for NVIDIA GPUs; in a clone, run `scripts/setup nvidia`, "
        "and build again");
  }
  std::vector<int> abis = installation::hip_abis();
  std::ranges::sort(abis);
  throw InputError(
      fmt::format("there is no HIP runtime here: libamdhip64.so.{} was not found; set ROCM_PATH to "
                  "a ROCm install",
                  fmt::join(abis, " or .")));
}

[[noreturn]] void explain_failure(const ExitStatus& exit) {
  const std::string_view output = text::trimmed(exit.output);
  const std::string_view last_line = output.substr(output.rfind('\n') + 1);
  const auto cannot_find = [&](const std::string& library) {
    return last_line.find(library + ": cannot open") != std::string_view::npos;
  };
  if (cannot_find("libcuda.so.1")) {
    throw InputError("there is no NVIDIA driver here: libcuda.so.1 was not found");
  }
  if (cannot_find("libcudart.so.12")) {
    throw InputError(
        "CUDA 12's runtime, libcudart.so.12, was not found; put its folder on LD_LIBRARY_PATH. It "
        "comes with the CUDA toolkit, and as conda-forge's cuda-cudart");
  }
  if (cannot_find(library_name(installation::hip_abis().front()))) refuse_missing_runtime();
  const bool has_explained = exit.has_exited() && !last_line.empty();
  throw InputError(fmt::format(
      "the GPU runtime does not work here: {}",
      has_explained ? std::string(last_line) : "the process that asked it " + to_text(exit)));
}

std::string why_no_device(const ProbedMachine& probed) {
  const char* node = probed.runtime.at("platform") == "nvidia" ? "/dev/nvidiactl" : "/dev/kfd";
  for (const char* name : {"ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"}) {
    if (const char* value = std::getenv(name)) return fmt::format("{} is '{}'", name, value);
  }
  if (access(node, F_OK) != 0) return fmt::format("there is no driver, since {} is missing", node);
  if (access(node, R_OK | W_OK) != 0) return fmt::format("this user may not open {}", node);
  return "its driver is there, but has none that it supports";
}

std::string no_gpu_text(const ProbedMachine& probed) {
  return fmt::format("{} finds no GPU: {}", probed.runtime.at("runtime"), why_no_device(probed));
}

void require_real_runtime(const ProbedMachine& probed) {
  if (!probed.is_simulated) return;
  if (!runtime_abi()) refuse_missing_runtime();
  throw InputError(
      "the simulator was loaded in place of the real HIP runtime; look for it in "
      "LD_LIBRARY_PATH, LD_PRELOAD, LD_AUDIT and ROCM_PATH");
}

void refuse_if(bool is_given, std::string_view option) {
  if (is_given) throw InputError(fmt::format("{} needs the simulator, not --tier device", option));
}

}  // namespace

fs::path built_for_real_runtime(const fs::path& program) {
  const int abi = runtime_abi().value_or(installation::hip_abis().front());
  if (abi == installation::hip_abis().front()) return program;
  fs::path build =
      installation::device_tier_prefix(abi) / "libexec/understudy" / program.filename();
  if (exists(build)) return build;
  throw InputError(
      fmt::format("the HIP runtime here is {}, for which {} was not built; `scripts/check --tier "
                  "device` builds it",
                  library_name(abi), program.filename().string()));
}

// A suite's RUNPATH leads to the simulator, and the library path comes before it.
void use_real_runtime(std::optional<int> hip_abi) {
  if (!hip_abi) return;
  if (const auto folder = runtime_folder(*hip_abi)) prepend_to_variable("LD_LIBRARY_PATH", *folder);
  if (*hip_abi != installation::hip_abis().front()) {
    prepend_to_variable("LD_LIBRARY_PATH", installation::device_tier_prefix(*hip_abi) / "lib");
  }
}

void use_runtime(const Scenario& scenario, std::optional<int> hip_abi) {
  if (scenario.is_simulated && !scenario.is_forwarded) return use_simulator();
  std::vector<std::string> files;
  for (const int abi : installation::hip_abis()) {
    if (const auto folder =
            scenario.is_simulated ? installation::simulators_folder() : runtime_folder(abi)) {
      files.push_back(folder->string() + UNDERSTUDY_REAL_RUNTIME_MARK + library_name(abi));
      // Such a runtime, as conda's is, needs its own C++ library, and ours would be loaded first.
      if (exists(*folder / "libstdc++.so.6") && !folder->string().starts_with("/usr/")) {
        prepend_to_variable("LD_LIBRARY_PATH", *folder);
      }
    }
  }
  setenv(UNDERSTUDY_REAL_RUNTIMES_VARIABLE, fmt::to_string(fmt::join(files, ":")).c_str(), 1);
  if (!scenario.is_simulated) use_real_runtime(hip_abi);
  use_seam(installation::forwarders_folder());
}

ProbedMachine probe_machine() {
  const files::ScratchFolder scratch;
  const fs::path answer = scratch.path() / "machine.json";
  if (const ExitStatus exit = run_probe(answer); !exit.is_success()) {
    explain_failure(exit);
  }
  const results::Run seen = results::load(answer);
  const results::Machine& machine = seen.machines.at(0);
  return {.machine = machine,
          .runtime = seen.ran_on,
          .device_count = machine_file::parse_machine(machine.file, machine.name).devices.size(),
          .is_simulated = seen.tier == "mock"};
}

void require_real_gpu(const ProbedMachine& probed) {
  require_real_runtime(probed);
  if (probed.device_count == 0) throw InputError(no_gpu_text(probed));
}

Scenario real_scenario(const SimulationOptions& options, bool needs_gpu) {
  refuse_if(!options.machines.empty(), "--machine");
  refuse_if(!options.rocms.empty(), "--rocm");
  refuse_if(options.is_forwarded, "--forwarded");
  Scenario scenario = scenarios_of(options).front();

  const ProbedMachine probed = probe_machine();
  needs_gpu || options.required_devices != 0 ? require_real_gpu(probed)
                                             : require_real_runtime(probed);
  if (probed.device_count < options.required_devices) {
    throw InputError(fmt::format("--require-devices is {}, but the runtime has {}",
                                 options.required_devices,
                                 text::counted(probed.device_count, "device")));
  }
  scenario.machine = probed.machine;
  scenario.is_simulated = false;
  scenario.real_runtime = probed.runtime;
  if (probed.device_count == 0) scenario.why_no_gpu = no_gpu_text(probed);
  return scenario;
}

std::vector<Scenario> scenarios_in_tier(const SimulationOptions& options, bool needs_gpu) {
  if (options.is_mock_tier() && options.required_devices != 0) {
    throw InputError("--require-devices needs --tier device");
  }
  std::vector<Scenario> scenarios = options.is_mock_tier()
                                        ? scenarios_of(options)
                                        : std::vector{real_scenario(options, needs_gpu)};
  if (options.is_mock_tier()) require_seam(installation::simulators_folder());
  if (!options.is_mock_tier() || options.is_forwarded)
    require_seam(installation::forwarders_folder());
  return scenarios;
}

SimulationOptions simulation_of(const Scenario& real, SimulationOptions options,
                                const fs::path& scratch) {
  const fs::path file = scratch / (real.machine.name + ".toml");
  files::write_atomically(file, real.machine.file);
  options.tier = "mock";
  options.required_devices = 0;
  options.machines = {file};
  if (real.real_runtime.contains("rocm")) options.rocms = {real.real_runtime.at("rocm")};
  return options;
}

}  // namespace understudy::cli
