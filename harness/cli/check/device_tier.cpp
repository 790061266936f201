#include "harness/cli/check/device_tier.hpp"

#include <fmt/core.h>

#include <cstdlib>

#include "harness/cli/common/environment.hpp"
#include "harness/support/input_error.hpp"

namespace understudy::cli::device_tier {
namespace {

namespace fs = std::filesystem;

void refuse_if(bool is_given, std::string_view option) {
  if (is_given) throw InputError(fmt::format("{} needs the simulator, not --tier device", option));
}

std::vector<fs::path> runtime_folders() {
  std::vector<fs::path> folders;
  for (const char* variable : {"HIP_ROOT", "ROCM_PATH"}) {
    if (const char* root = std::getenv(variable)) folders.push_back(fs::path(root) / "lib");
  }
  folders.insert(folders.end(), {"/opt/rocm/lib", "/usr/lib/x86_64-linux-gnu", "/usr/lib64"});
  return folders;
}

}  // namespace

Scenario this_machine(const CheckOptions& options) {
  refuse_if(!options.simulation.machines.empty(), "--machine");
  refuse_if(!options.simulation.rocms.empty(), "--rocm");
  refuse_if(!options.simulation.faults.empty(), "--fail");
  refuse_if(options.sweep, "--sweep");
  if (!fs::exists("/dev/kfd") && !fs::exists("/dev/nvidiactl") && !fs::exists("/dev/dxg")) {
    throw InputError("there is no GPU driver here: neither /dev/kfd nor /dev/nvidiactl exists");
  }
  return {.machine = {.name = "device"},
          .settings = {.seed = options.simulation.seed},
          .is_simulated = false};
}

// A suite's RUNPATH leads to the simulator, and the library path comes before it.
void offer_real_runtime(std::optional<int> hip_abi) {
  if (!hip_abi) return;
  for (const fs::path& folder : runtime_folders()) {
    if (exists(folder / fmt::format("libamdhip64.so.{}", *hip_abi))) {
      return prepend_to_variable("LD_LIBRARY_PATH", folder);
    }
  }
}

}  // namespace understudy::cli::device_tier
