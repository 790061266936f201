#include <fmt/format.h>

#include <atomic>
#include <understudy/detail/hook_core.hpp>
#include <understudy/hip_machine.hpp>
#include <understudy/input_error.hpp>

#include "harness/formats/machine_file/machine_spec.hpp"
#include "harness/runtime/settings.hpp"
#include "harness/runtime/simulator.hpp"
#include "harness/runtime/test_support/machine_holder.hpp"

namespace understudy {
namespace {

std::atomic<MachineHolder> machine_holder = MachineHolder::none;
std::atomic<int> machines_alive = 0;

controls::Simulator& loaded_simulator() {
  if (controls::Simulator* simulator = controls::simulator()) return *simulator;
  throw InputError(
      "the HIP simulator is not loaded: link Understudy::hip_mock, and keep AMD's libamdhip64 out "
      "of LD_LIBRARY_PATH");
}

}  // namespace

void set_machine_holder(MachineHolder holder) { machine_holder = holder; }

void require_no_machine_holder(const char* type) {
  if (machine_holder == MachineHolder::adapter) {
    throw InputError(fmt::format(
        "this {} comes while an AdapterUnderTest lives; make the HipMachine first, then one "
        "adapter",
        type));
  }
  if (machine_holder == MachineHolder::sycl) {
    throw InputError(fmt::format(
        "this {} comes too late: the SYCL runtime keeps an earlier adapter until the process "
        "exits; link Understudy::sycl_mock, which gives each test a process",
        type));
  }
}

bool is_a_hip_machine_alive() { return machines_alive > 0; }

struct HipMachine::Scope {
  controls::Simulator& simulator = loaded_simulator();
  machine_file::MachineSpec outer_machine = simulator.machine();
  RocmVersion outer_rocm = simulator.rocm();
};

HipMachine::HipMachine(const std::string& name_or_file, const HipMachineOptions& options,
                       const detail::Statement& made)
    : no_temporary_("HipMachine", made), scope_(std::make_unique<Scope>()) {
  require_no_machine_holder("HipMachine");
  const RocmVersion rocm =
      options.rocm.empty() ? scope_->outer_rocm : parse_rocm_version(options.rocm);
  scope_->simulator.reset(machine_file::load_machine(name_or_file), rocm, options.seed);
  const Checks& given = process_settings().checks;
  scope_->simulator.set_checks({given.runs_kernels && !options.skip_kernels,
                                given.finds_uninitialized || options.find_uninitialized});
  ++machines_alive;
}

HipMachine::~HipMachine() {
  --machines_alive;
  if (machine_holder == MachineHolder::sycl) {
    scope_->simulator.report_leaks_at_exit();
  } else if (machine_holder == MachineHolder::adapter) {
    fail_test("a HipMachine ended before the AdapterUnderTest that runs on it");
  } else {
    report_leaks();
    scope_->simulator.reset(scope_->outer_machine, scope_->outer_rocm, process_settings().seed);
  }
}

void HipMachine::hold(ihipStream_t* stream) { scope_->simulator.hold_stream(stream); }

void HipMachine::release(ihipStream_t* stream) { scope_->simulator.release_stream(stream); }

void HipMachine::set_kernel_body(const std::string& name, KernelBody body) {
  scope_->simulator.set_kernel_body(name, std::move(body));
}

void HipMachine::report_leaks() { scope_->simulator.report_leaks(); }

}  // namespace understudy
