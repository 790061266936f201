#include "mocks/machine/simulation.hpp"

#include <pthread.h>

#include <cstdlib>
#include <stdexcept>
#include <understudy/finding.hpp>
#include <understudy/input_error.hpp>
#include <understudy/text.hpp>

#include "harness/runtime/cannot_run.hpp"
#include "harness/runtime/death_tests.hpp"
#include "harness/runtime/findings.hpp"
#include "harness/runtime/journal.hpp"
#include "harness/runtime/process_end.hpp"
#include "harness/runtime/settings.hpp"
#include "harness/support/immortal.hpp"
#include "harness/support/text.hpp"
#include "mocks/machine/host/buffers.hpp"
#include "mocks/machine/host/heap.hpp"
#include "mocks/machine/host/imports.hpp"
#include "mocks/machine/host/signals.hpp"
#include "mocks/machine/host/sleeps.hpp"
#include "mocks/machine/kernels/loaded_code.hpp"

namespace understudy::mocks::machine {
namespace {

constinit Simulation* instance = nullptr;
constinit bool reports_leaks_at_exit = false;

// A key, since the destructor of a thread_local would run before the main thread's exit handlers.
constinit pthread_key_t thread_states_key{};

/// A thread's own streams end with it.
struct PerThreadStreams {
  ~PerThreadStreams() {
    const Lock lock;
    for (const auto& [device, handle] : by_device) {
      Machine* machine = instance->if_running();
      auto* stream = machine ? machine->objects().find<Stream>(pointer_to(handle)) : nullptr;
      if (stream != nullptr) machine->destroy_stream(*stream);
    }
  }

  std::map<int, Handle> by_device;
};

void report_leaks_last(int /*status*/) {
  if (!reports_leaks_at_exit) return host::on_end();
  instance->report_leaks();
  journal::note(journal::keys::leaks_checked);
}

/// Calls it under the lock, if there is a machine.
void with_machine(const auto& function) {
  const Lock lock;
  if (Machine* machine = instance->if_running()) function(*machine);
}

}  // namespace

host::AfterFault host::on_fault(const Fault& fault) {
  const bool is_in_call = Lock::is_held();
  AfterFault after = AfterFault::pass_on;
  with_machine([&](Machine& machine) { after = machine.cpu().faulted(fault, is_in_call); });
  return after;
}

void host::on_step() {
  with_machine([](Machine& machine) { machine.cpu().stepped(); });
}

void host::on_branch() {
  with_machine([](Machine& machine) { machine.checker().host_races().branched(); });
}

void host::on_transfer(const Range& bytes, bool writes, const char* function) {
  const int programs_errno = errno;
  with_machine([&](Machine& machine) { machine.cpu().transfers(bytes, writes, function); });
  errno = programs_errno;
}

void host::on_system_call(const Range& bytes, bool writes) {
  with_machine([&](Machine& machine) { machine.cpu().enters_system_call(bytes, writes); });
}

void host::on_release(const Range& bytes, const char* function) {
  with_machine([&](Machine& machine) { machine.cpu().releases(bytes, function); });
}

void host::on_end() {
  if (Lock::is_held()) return;
  with_machine([](Machine& machine) { machine.cpu().ends(); });
}

Simulation::Simulation(int abi, VisibleDevices visible_devices)
    : visible_devices_(visible_devices),
      rocm_(process_settings().rocm.value_or(default_rocm_version(abi))),
      seed_(process_settings().seed),
      checks_(process_settings().checks) {
  instance = this;
  reports_leaks_at_exit = process_settings().leaks_at_exit && !controls::has_forwarder();
  pthread_key_create(&thread_states_key, [](void* own) { delete static_cast<States*>(own); });
  // Findings are raised under our lock, so a fork must take theirs second: it is registered first.
  current_findings();
  pthread_atfork(Lock::acquire, Lock::release, [] {
    if (instance->machine_) {
      instance->machine_->after_fork();
      instance->stage_ = Stage::forked;
    }
    Lock::release();
  });
  at_process_end(report_leaks_last);
  host::find_heaps();
  // There is one address to rewrite for each of the program's imports, so only the first can.
  if (controls::simulator() == nullptr) {
    const Lock lock;
    host::follow_signal_calls();
    host::follow_sleeps();
    host::follow_system_calls();
    host::redirect_in_new_libraries();
  }
  controls::set_simulator(*this);
  journal::note(journal::keys::simulator_loaded, std::to_string(abi));
}

const machine_file::MachineSpec& Simulation::machine() const {
  const Lock lock;
  try {
    if (!spec_) spec_ = machine_file::load_machine(process_settings().machine);
  } catch (const InputError& error) {
    cannot_run(error.what());
  }
  return *spec_;
}

Machine& Simulation::start() {
  // A test that has made a machine has it to itself.
  std::filesystem::path run_file = generation_ == 0 ? process_settings().journal_file : "";
  if (!run_file.empty())
    run_file.replace_filename("machine-" + text::checksum(process_settings().machine));
  machine_ =
      std::make_unique<Machine>(machine(), visible_devices_(machine(), rocm_), seed_, run_file);
  machine_->memory().tracks_contents = checks_.finds_uninitialized;
  host::redirect_in_new_libraries();
  started_ = findings::CallSite::here();
  has_devices_ = machine_->device_count() > 0;
  journal::note(journal::keys::simulator_started, to_text(rocm_));
  return *machine_;
}

void Simulation::reset(const machine_file::MachineSpec& machine, RocmVersion rocm,
                       std::uint64_t seed) {
  const Lock lock;
  const bool no_thread_inside = !machine_ || machine_->scheduler().shut_down();
  states_.clear();
  kernel_bodies_.clear();
  if (machine_) machine_->watch().give_up_all();
  if (!no_thread_inside) {
    // A host body is stuck in the user's code, and will come back to this machine if ever.
    immortal<std::vector<std::unique_ptr<Machine>>>().push_back(std::move(machine_));
  }
  has_devices_ = false;
  machine_.reset();
  spec_ = machine_file::MachineSpec(machine);  // which may be our own
  rocm_ = rocm;
  seed_ = seed;
  checks_ = process_settings().checks;
  if (stage_ == Stage::forked) stage_ = Stage::usable;
  ++generation_;
}

void Simulation::set_checks(const Checks& checks) {
  const Lock lock;
  checks_ = checks;
}

void Simulation::tear_down() {
  const Lock lock;
  if (machine_ && stage_ == Stage::usable) stage_ = Stage::torn_down;
}

void Simulation::report_stage() {
  if (stage_ == Stage::torn_down) {
    findings::raise(findings::Rule::after_teardown,
                    "the process is exiting, and the runtime has shut down already");
  } else if (!findings::death_tests::is_under_any()) {
    findings::raise(findings::Rule::after_fork,
                    "the parent started HIP before it forked, so this child cannot use it",
                    findings::CallSite::here(), started_);
  }
  // All later calls are the same mistake.
  stage_ = Stage::usable;
}

std::string Simulation::name_of(std::uintptr_t value) {
  const Lock lock;
  if (!machine_) return {};
  if (const Allocation* allocation = machine_->memory().find_near(value)) {
    return allocation->name(value);
  }
  return machine_->objects().name_of(value);
}

Simulation::States& Simulation::states_of_this_thread() {
  auto* own = static_cast<States*>(pthread_getspecific(thread_states_key));
  if (own == nullptr) pthread_setspecific(thread_states_key, own = new States);
  if (!std::exchange(this_thread().has_states, true)) own->clear();
  return *own;
}

Stream& Simulation::per_thread_stream(int device) {
  Handle& handle = thread_state<PerThreadStreams>().by_device[device];
  if (auto* stream = running().objects().find<Stream>(pointer_to(handle))) return *stream;
  const auto stream = running().objects().create<Stream>(device, std::nullopt);
  stream->role = Stream::Role::per_thread;
  handle = stream->handle;
  return *stream;
}

Stream* Simulation::find_stream(const void* handle) {
  Machine& machine = running();
  if (address_of(handle) > per_thread_stream_handle) return machine.objects().find<Stream>(handle);
  const int device = this_thread().device;
  if (!machine.has_device(device)) return nullptr;
  return address_of(handle) <= legacy_stream_handle ? &machine.timeline().null_stream(device)
                                                    : &per_thread_stream(device);
}

void Simulation::hold_stream(void* handle) {
  const Lock lock;
  Stream* stream = find_stream(handle);
  if (stream == nullptr) throw std::invalid_argument("only a live stream can be held");
  running().scheduler().hold(*stream, true);
}

void Simulation::release_stream(void* handle) {
  const Lock lock;
  // Destroying a stream has released it, so a guard that outlives it is harmless.
  if (Stream* stream = find_stream(handle)) running().scheduler().hold(*stream, false);
}

std::shared_ptr<const KernelBody> Simulation::kernel_body(const std::string& name) const {
  const auto found = kernel_bodies_.find(name);
  return found == kernel_bodies_.end() ? nullptr : found->second;
}

bool Simulation::runs_code_for(const std::string& processor) const {
  return obstacle_to_running(processor).empty();
}

void Simulation::set_kernel_body(const std::string& name, KernelBody body) {
  const Lock lock;
  if (body) {
    kernel_bodies_[name] = std::make_shared<const KernelBody>(std::move(body));
  } else {
    kernel_bodies_.erase(name);
  }
}

void Simulation::begin_leak_scope() {
  const Lock lock;
  if (machine_) machine_->leaks().forget_since(0);
}

void Simulation::forgive_leak(const void* object) {
  const Lock lock;
  if (!machine_) return;
  const Allocation* allocation = machine_->memory().find(address_of(object));
  machine_->leaks().forget(allocation != nullptr ? allocation->id : address_of(object));
}

void Simulation::forgive_leaks_of(const std::function<void()>& work) {
  const Lock lock;
  const std::uint64_t serial = checker::Leaks::next_serial();
  {
    const Unlock unlocked;
    work();
  }
  if (machine_) machine_->leaks().forget_since(serial);
}

void Simulation::report_leaks_at_exit() { reports_leaks_at_exit = true; }

void Simulation::report_leaks_within(std::string_view call_prefix) {
  const Lock lock;
  if (!machine_) return;
  machine_->cpu().ends();
  machine_->leaks().report(call_prefix);
}

}  // namespace understudy::mocks::machine
