#include "harness/runtime/simulator.hpp"

#include <atomic>

#include "harness/formats/machine_file/machine_spec.hpp"

namespace understudy::controls {
namespace {

std::atomic<Simulator*> latest_simulator = nullptr;
std::atomic<LeakWatch*> latest_forwarder = nullptr;

}  // namespace

std::size_t Simulator::device_count() const { return machine().devices.size(); }

void set_simulator(Simulator& simulator) { latest_simulator = &simulator; }

Simulator* simulator() { return has_forwarder() ? nullptr : latest_simulator.load(); }

void set_forwarder(LeakWatch& forwarder) { latest_forwarder = &forwarder; }

bool has_forwarder() { return latest_forwarder != nullptr; }

bool is_any_simulator_loaded() { return latest_simulator != nullptr; }

LeakWatch* leak_watch() { return has_forwarder() ? latest_forwarder.load() : simulator(); }

}  // namespace understudy::controls
