#include "mocks/ur/state/adapter.hpp"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <understudy/finding.hpp>

#include "harness/runtime/settings.hpp"
#include "harness/support/text.hpp"

namespace understudy::mocks::ur {
namespace {

using machine_file::DeviceSpec;
using machine_file::MachineSpec;

// Findings are raised under our lock, so a fork must take theirs second: it is registered first.
[[gnu::constructor]] void hold_the_lock_over_forks() {
  current_findings();
  pthread_atfork(Lock::acquire, Lock::release, Lock::release);
}

DeviceSpec mock_gpu(int index) {
  return {.name = "Mock device",
          .architecture = "mock",
          .major = 1,
          .multiprocessors = 64,
          .warp_size = 32,
          .memory_bytes = std::uint64_t{16} << 30,
          .shared_memory_bytes = 64 << 10,
          .l2_cache_bytes = 4 << 20,
          .clock_khz = 1'500'000,
          .memory_clock_khz = 1'000'000,
          .memory_bus_bits = 1024,
          .pci = machine_file::default_pci_address(index),
          .uuid = machine_file::default_uuid(index)};
}

MachineSpec first_machine() {
  if (text::variable("UNDERSTUDY_MACHINE").empty()) return linked_gpus(1);
  return machine_file::load_machine(process_settings().machine);
}

}  // namespace

MachineSpec linked_gpus(int count) {
  MachineSpec machine{.name = "mock"};
  for (int from = 0; from < count; ++from) {
    machine.devices.push_back(mock_gpu(from));
    for (int to = 0; to < count; ++to) {
      if (to != from) machine.links.push_back({.from = from, .to = to});
    }
  }
  return machine;
}

Adapter::Adapter()
    : hardware{.machine = first_machine()},
      object(handles.create_permanent("adapter", 1)),
      platform(handles.create_permanent("platform", 1)),
      reports_leaks_at_exit(process_settings().leaks_at_exit) {
  object.block->MRefCounter = 0;
}

std::vector<ur_device_handle_t> Adapter::devices() {
  const std::size_t count = hardware.machine.devices.size();
  while (devices_.size() < count) {
    // Numbered from 0, as in the machine file.
    const Object& device = handles.create_permanent("device", devices_.size());
    devices_.push_back(device.handle<ur_device_handle_t>());
  }
  return {devices_.begin(), devices_.begin() + static_cast<std::ptrdiff_t>(count)};
}

std::vector<ur_platform_handle_t> Adapter::platforms() {
  const std::size_t count = std::max<std::size_t>(hardware.backends.size(), 1);
  while (platforms_.size() < count) {
    const Object& next =
        platforms_.empty() ? platform : handles.create_permanent("platform", platforms_.size() + 1);
    platforms_.push_back(next.handle<ur_platform_handle_t>());
  }
  return {platforms_.begin(), platforms_.begin() + static_cast<std::ptrdiff_t>(count)};
}

int Adapter::backend_of(ur_platform_handle_t handle) {
  if (hardware.backends.empty()) return hardware.backend;
  const std::vector all = platforms();
  const auto found = std::ranges::find(all, handle);
  return hardware.backends[found == all.end() ? 0 : found - all.begin()];
}

Hardware::Placement Adapter::placement_of(const void* device) const {
  const std::optional<int> index = index_of(device);
  return index && !hardware.placements.empty() ? hardware.placements[*index]
                                               : Hardware::Placement();
}

std::optional<int> Adapter::index_of(const void* device) const {
  const auto index = std::ranges::find(devices_, device) - devices_.begin();
  if (index >= std::ssize(devices_) || index >= std::ssize(hardware.machine.devices)) return {};
  return static_cast<int>(index);
}

const DeviceSpec& Adapter::spec_of(const void* device) const {
  static const DeviceSpec* const spare = new DeviceSpec(mock_gpu(0));
  const auto& specs = hardware.machine.devices;
  return specs.empty() ? *spare : specs[index_of(device).value_or(0)];
}

std::uint64_t Adapter::free_bytes(const void* device) {
  const std::uint64_t total_bytes = spec_of(device).memory_bytes;
  return total_bytes - std::min(total_bytes, handles[device].as<Usage>().current_bytes);
}

Adapter& adapter() {
  // Made under our lock, since a fork would not wait for the one around making a static.
  static constinit std::atomic<Adapter*> instance = nullptr;
  if (instance == nullptr) [[unlikely]] {
    const Lock lock;
    if (instance == nullptr) instance = new Adapter;
  }
  return *instance;
}

}  // namespace understudy::mocks::ur
