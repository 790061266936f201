#include "harness/cli/check/device_tier.hpp"

#include <fmt/core.h>

#include "harness/cli/device/runtime.hpp"
#include "harness/results/wording.hpp"
#include "harness/support/input_error.hpp"

namespace understudy::cli::device_tier {
namespace {

void refuse_if(bool is_given, std::string_view option) {
  if (is_given) throw InputError(fmt::format("{} needs the simulator, not --tier device", option));
}

}  // namespace

Scenario this_machine(const CheckOptions& options) {
  refuse_if(!options.simulation.machines.empty(), "--machine");
  refuse_if(!options.simulation.rocms.empty(), "--rocm");
  refuse_if(!options.simulation.faults.empty(), "--fail");
  refuse_if(options.sweep, "--sweep");

  const ProbedMachine probed = probe_machine();
  require_real_gpu(probed);
  if (probed.device_count < options.required_devices) {
    throw InputError(fmt::format("--require-devices is {}, but the runtime has {}",
                                 options.required_devices,
                                 results::counted(probed.device_count, "device")));
  }
  return {.machine = probed.machine,
          .settings = {.seed = options.simulation.seed},
          .is_simulated = false,
          .real_runtime = probed.runtime};
}

}  // namespace understudy::cli::device_tier
