#include "mocks/machine/machine.hpp"

#include <algorithm>

#include "harness/formats/machine_file/attributes.hpp"
#include "mocks/machine/memory/pool.hpp"

namespace understudy::mocks::machine {
namespace {

std::vector<Device> devices_of(const machine_file::MachineSpec& spec,
                               const machine_file::MachineSpec& whole) {
  std::vector<Device> devices(spec.devices.size());
  for (std::size_t ordinal = 0; ordinal < devices.size(); ++ordinal) {
    Device& device = devices[ordinal];
    device.ordinal = static_cast<int>(ordinal);
    device.spec = spec.devices[ordinal];
    const auto is_it = [&](const machine_file::DeviceSpec& each) {
      return each.pci == device.spec.pci && each.uuid == device.spec.uuid;
    };
    device.index =
        static_cast<int>(std::ranges::find_if(whole.devices, is_it) - whole.devices.begin());
    const auto has = [&](std::string_view feature) {
      return machine_file::attribute(device.spec, feature).value_or(0) != 0;
    };
    device.reaches_pageable_memory = has("PageableMemoryAccess");
    device.takes_registered_host_address = has("CanUseHostPointerForRegisteredMem");
    device.has_large_bar = machine_file::attribute(device.spec, "IsLargeBar")
                               .value_or(device.spec.large_bar ? 1 : 0) != 0;
  }
  return devices;
}

}  // namespace

Machine::Machine(const machine_file::MachineSpec& whole, machine_file::MachineSpec visible,
                 std::uint64_t seed, const std::filesystem::path& run_file)
    : spec_(std::move(visible)),
      seed_(seed),
      devices_(devices_of(spec_, whole)),
      run_(run_file),
      scheduler_(timeline_, objects_, memory_, checker_, seed) {}

bool Machine::destroy_stream(Stream& stream) {
  // Nobody could release it afterwards.
  scheduler_.hold(stream, false);
  const auto keep = stream.shared_from_this();
  objects_.destroy(stream);
  if (!scheduler_.wait({stream.latest})) return false;
  timeline_.forget(stream);
  return true;
}

bool Machine::share(const Allocation& allocation) {
  Backing& backing = *allocation.mapping.backing;
  const bool is_new = !backing.shared;
  watch_.give_up(allocation.id);
  if (!backing.share()) return false;
  memory_.budgets().share(backing.charge, backing.shared->inode());

  Positions writes;
  for (const Position& each : timeline_.pending_where([&](const Operation& operation) {
         return std::ranges::count(operation.command.accesses, allocation.id,
                                   &Access::allocation) != 0;
       })) {
    Operation& operation = *timeline_.pending(each.id);
    if (is_new) shared_work_.submitted(operation);
    const Access& first = operation.command.accesses.front();
    if (first.writes && first.allocation == allocation.id) writes.push_back(each);
  }
  // Another process cannot make our work run.
  scheduler_.run_early(writes);
  return true;
}

void Machine::after_fork() {
  run_.leave();
  watch_.give_up_all();
  scheduler_.after_fork();
  leaks().forget_since(0);
  checker_.host_races().forget_reads();
}

bool Machine::reset_device(int ordinal) {
  if (!synchronize_device(ordinal)) return false;
  for (const auto& object : objects_.alive()) {
    if (object->device != ordinal) continue;
    leaks().forget(object->handle);
    const void* handle = pointer_to(object->handle);
    if (Pool* pool = objects_.find<Pool>(handle)) memory_.close(*pool);
    if (objects_.find<Stream>(handle) != nullptr || objects_.find<Pool>(handle) != nullptr) {
      objects_.destroy(*object);
    }
  }
  for (const auto& allocation : memory_.alive()) {
    if (allocation->device == ordinal && allocation->is_programs() && !allocation->mapped) {
      memory_.free(*allocation);
    }
  }
  device(ordinal).default_pool.reset();
  device(ordinal).current_pool.reset();
  return true;
}

}  // namespace understudy::mocks::machine
