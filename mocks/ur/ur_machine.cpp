#include <fmt/format.h>

#include <atomic>
#include <cstdlib>
#include <understudy/input_error.hpp>
#include <understudy/ur_machine.hpp>

#include "harness/runtime/test_support/machine_holder.hpp"
#include "harness/support/immortal.hpp"
#include "mocks/ur/forced_loading.hpp"
#include "mocks/ur/state/adapter.hpp"

namespace understudy {
namespace {

namespace ur = mocks::ur;

std::atomic<bool> serves_sycl = false;

void report_leaks_at_exit(int /*status*/, void* /*data*/) {
  ur::Adapter& state = ur::adapter();
  const mocks::Lock lock;
  if (!state.reports_leaks_at_exit) return;
  state.handles.report_leaks({});
  state.usm.report_leaks(0);
}

// A handler that is registered this late runs after every library's destructors.
[[gnu::destructor]] void at_unload() { on_exit(report_leaks_at_exit, nullptr); }

machine_file::MachineSpec checked_gpus(int count) {
  if (count < 0 || count > machine_file::max_devices) {
    throw InputError(
        fmt::format("a machine has 0 to {} devices, not {}", machine_file::max_devices, count));
  }
  return ur::linked_gpus(count);
}

int device_count_of(std::initializer_list<UrPlatform> platforms) {
  if (platforms.size() == 0) throw InputError("a UrMachine needs at least one platform");
  int count = 0;
  for (const UrPlatform& platform : platforms) {
    for (const ur_device_type_t type : platform.devices) {
      if (type == UR_DEVICE_TYPE_ALL || type == UR_DEVICE_TYPE_DEFAULT) {
        throw InputError(
            "UR_DEVICE_TYPE_ALL and _DEFAULT select devices, and are the type of none");
      }
      ++count;
    }
  }
  return count;
}

}  // namespace

struct UrMachine::Scope {
  ur::Hardware outer;
  ur::Handles::Checkpoint handles;
  std::uint64_t allocations;
  ur::ForcedLoading loading;

  explicit Scope(machine_file::MachineSpec machine) {
    require_no_machine_holder("UrMachine");
    ur::Adapter& state = ur::adapter();
    const mocks::Lock lock;
    outer = state.hardware;
    handles = state.handles.checkpoint();
    allocations = state.usm.checkpoint();
    state.hardware = {.machine = std::move(machine), .backend = outer.backend};
  }
};

UrMachine::UrMachine(int device_count, const detail::Statement& made)
    : no_temporary_("UrMachine", made),
      scope_(std::make_unique<Scope>(checked_gpus(device_count))) {}

UrMachine::UrMachine(const std::string& name_or_file, const detail::Statement& made)
    : no_temporary_("UrMachine", made),
      scope_(std::make_unique<Scope>(machine_file::load_machine(name_or_file))) {}

UrMachine::UrMachine(std::initializer_list<UrPlatform> platforms, const detail::Statement& made)
    : no_temporary_("UrMachine", made),
      scope_(std::make_unique<Scope>(checked_gpus(device_count_of(platforms)))) {
  const mocks::Lock lock;
  ur::Hardware& hardware = ur::adapter().hardware;
  std::vector<ur::Hardware::Placement>& placements = hardware.placements;
  for (const UrPlatform& platform : platforms) {
    for (const ur_device_type_t type : platform.devices) {
      placements.push_back({hardware.backends.size(), type});
    }
    hardware.backends.push_back(platform.backend);
  }
  std::erase_if(hardware.machine.links, [&](const machine_file::LinkSpec& link) {
    return placements[link.from] != placements[link.to] ||
           placements[link.from].type != UR_DEVICE_TYPE_GPU;
  });
}

UrMachine::~UrMachine() {
  ur::Adapter& state = ur::adapter();
  const mocks::Lock lock;
  if (serves_sycl) {
    state.reports_leaks_at_exit = true;
    return;
  }
  report_leaks();
  state.usm.roll_back(scope_->allocations);
  state.handles.roll_back(scope_->handles);
  state.hardware = std::move(scope_->outer);
}

ur_adapter_handle_t UrMachine::adapter() const {
  return ur::adapter().object.handle<ur_adapter_handle_t>();
}

ur_platform_handle_t UrMachine::platform() const { return platforms().front(); }

std::vector<ur_platform_handle_t> UrMachine::platforms() const {
  const mocks::Lock lock;
  return ur::adapter().platforms();
}

std::vector<ur_device_handle_t> UrMachine::devices() const {
  const mocks::Lock lock;
  return ur::adapter().devices();
}

bool UrMachine::peer_access_enabled(int device, int peer) const {
  const mocks::Lock lock;
  const auto all = devices();
  return ur::adapter().hardware.enabled_peers.contains({all.at(device), all.at(peer)});
}

void UrMachine::report_leaks() {
  const mocks::Lock lock;
  ur::adapter().handles.report_leaks(scope_->handles);
  ur::adapter().usm.report_leaks(scope_->allocations);
}

void detail::ur_mock::prepare_for_sycl() {
  serves_sycl = true;
  immortal<ur::ForcedLoading>();
}

void detail::ur_mock::set_backend(int backend) {
  const mocks::Lock lock;
  ur::adapter().hardware.backend = backend;
}

}  // namespace understudy
