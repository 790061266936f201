// device-probe: writes what the HIP runtime shows to standard output, as one line of JSON.
// `understudy` loads no GPU runtime itself, so that a broken driver cannot take it down.

#include <iostream>
#include <nlohmann/json.hpp>

#include "harness/controls/simulator.hpp"
#include "real-device/probe/capture.hpp"
#include "real-device/probe/platform.hpp"

int main() {
  using namespace understudy;
  nlohmann::json report{{"format", 1}, {"simulated", controls::simulator() != nullptr}};
  try {
    report["runtime"] = real_device::describe_runtime();
    report["machine"] = machine_file::to_toml(real_device::capture_machine());
  } catch (const std::exception& error) {
    report["error"] = error.what();
  }
  std::cout << '\n' << report.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) << '\n';
}
