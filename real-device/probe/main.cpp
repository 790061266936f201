// device-probe FILE: writes what the HIP runtime shows, as the results of a run with no cases.
// `understudy` loads no GPU runtime itself, so that a broken driver cannot take it down.

#include <cstdio>
#include <cstdlib>
#include <understudy/input_error.hpp>

#include "harness/results/results.hpp"
#include "harness/runtime/simulator.hpp"
#include "harness/support/files.hpp"
#include "real-device/probe/capture.hpp"
#include "real-device/probe/platform.hpp"

int main(int argc, char** argv) {
  using namespace understudy;
  try {
    if (argc != 2) throw InputError("usage: device-probe FILE");
    const machine_file::MachineSpec machine = real_device::capture_machine();
    const results::Run run{.command = "capture",
                           .tier = controls::is_any_simulator_loaded() ? "mock" : "device",
                           .ran_on = real_device::describe_runtime(),
                           .machines = {{machine.name, to_toml(machine)}}};
    files::write_atomically(argv[1], to_json(run));
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return EXIT_FAILURE;
  }
}
