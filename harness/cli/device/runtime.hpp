#pragma once

// The real HIP runtime of the machine that we are on, which only other processes ever load.

#include <filesystem>
#include <optional>

#include "harness/cli/common/options.hpp"
#include "harness/results/results.hpp"

namespace understudy::cli {

/// The build of one of our programs that fits this machine's runtime. Throws InputError.
std::filesystem::path built_for_real_runtime(const std::filesystem::path& program);

/// Sets the variables that give this process's programs the real runtime of that ABI, with no seam.
void use_real_runtime(std::optional<int> hip_abi);

/// The same for the scenario's seam: the simulator, or the forwarder and what is beneath it.
void use_runtime(const Scenario& scenario, std::optional<int> hip_abi);

struct ProbedMachine {
  results::Machine machine;
  std::map<std::string, std::string> runtime;  // "platform", "rocm" on AMD, and other versions
  std::size_t device_count = 0;
  bool is_simulated = false;
};

/// Asks the runtime what it has. Throws InputError where none can be started, and Interrupted.
ProbedMachine probe_machine();

/// Throws InputError with the likeliest cause, unless it is real and has a device.
void require_real_gpu(const ProbedMachine& probed);

/// The pre-flight check, and the machine that we are on. Throws InputError where the device tier
/// cannot run, or where an option needs the simulator.
Scenario real_scenario(const SimulationOptions& options, bool needs_gpu);

/// That one, or in the mock tier those that the options name. Throws InputError.
std::vector<Scenario> scenarios_in_tier(const SimulationOptions& options, bool needs_gpu);

/// The options that simulate a real scenario, with a machine file that is put into `scratch`.
SimulationOptions simulation_of(const Scenario& real, SimulationOptions options,
                                const std::filesystem::path& scratch);

}  // namespace understudy::cli
