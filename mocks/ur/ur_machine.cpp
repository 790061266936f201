#include <dlfcn.h>
#include <fmt/core.h>

#include <atomic>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <understudy/ur_machine.hpp>

#include "harness/support/input_error.hpp"
#include "mocks/ur/state/adapter.hpp"

namespace understudy {
namespace {

namespace ur = mocks::ur;

constexpr const char* force_load = "UR_ADAPTERS_FORCE_LOAD";

std::atomic<bool> serves_sycl = false;

/// Returns what the variable held.
std::optional<std::string> force_loading() {
  std::optional<std::string> earlier;
  if (const char* value = std::getenv(force_load)) earlier = value;
  Dl_info library{};
  dladdr(&serves_sycl, &library);
  // The loader splits the value at commas and colons, except within quotes.
  const auto path = std::filesystem::absolute(library.dli_fname).lexically_normal();
  setenv(force_load, fmt::format("\"{}\"", path.string()).c_str(), 1);
  return earlier;
}

void report_leaks_at_exit(int /*status*/, void* /*data*/) {
  ur::Adapter& state = ur::adapter();
  const std::scoped_lock lock(state.mutex);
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

}  // namespace

struct UrMachine::Scope {
  ur::Hardware outer;
  ur::Handles::Mark handles;
  std::uint64_t allocations;
  std::optional<std::string> outer_adapters = force_loading();

  explicit Scope(machine_file::MachineSpec machine) {
    ur::Adapter& state = ur::adapter();
    const std::scoped_lock lock(state.mutex);
    outer = state.hardware;
    handles = state.handles.mark();
    allocations = state.usm.mark();
    state.hardware = {.machine = std::move(machine), .backend = outer.backend};
  }
};

UrMachine::UrMachine(int device_count)
    : scope_(std::make_unique<Scope>(checked_gpus(device_count))) {}

UrMachine::UrMachine(const std::string& name_or_file)
    : scope_(std::make_unique<Scope>(machine_file::load_machine(name_or_file))) {}

UrMachine::~UrMachine() {
  ur::Adapter& state = ur::adapter();
  const std::scoped_lock lock(state.mutex);
  if (serves_sycl) {
    state.reports_leaks_at_exit = true;
    return;
  }
  report_leaks();
  state.usm.roll_back(scope_->allocations);
  state.handles.roll_back(scope_->handles);
  state.hardware = std::move(scope_->outer);
  if (scope_->outer_adapters) {
    setenv(force_load, scope_->outer_adapters->c_str(), 1);
  } else {
    unsetenv(force_load);
  }
}

ur_adapter_handle_t UrMachine::adapter() const {
  return ur::adapter().object.handle<ur_adapter_handle_t>();
}

ur_platform_handle_t UrMachine::platform() const {
  return ur::adapter().platform.handle<ur_platform_handle_t>();
}

std::vector<ur_device_handle_t> UrMachine::devices() const {
  const std::scoped_lock lock(ur::adapter().mutex);
  return ur::adapter().devices();
}

bool UrMachine::peer_access_enabled(int device, int peer) const {
  const std::scoped_lock lock(ur::adapter().mutex);
  const auto all = devices();
  return ur::adapter().hardware.enabled_peers.contains({all.at(device), all.at(peer)});
}

void UrMachine::report_leaks() {
  const std::scoped_lock lock(ur::adapter().mutex);
  ur::adapter().handles.report_leaks(scope_->handles);
  ur::adapter().usm.report_leaks(scope_->allocations);
}

void detail::ur_mock::prepare_for_sycl() {
  if (!serves_sycl.exchange(true)) force_loading();
}

void detail::ur_mock::set_backend(int backend) {
  const std::scoped_lock lock(ur::adapter().mutex);
  ur::adapter().hardware.backend = backend;
}

}  // namespace understudy
