// The way into every export of the forwarder, and what holds for all of them.

#include <pthread.h>

#include <atomic>
#include <understudy/finding.hpp>

#include "harness/runtime/journal.hpp"
#include "harness/runtime/process_end.hpp"
#include "harness/runtime/registry/bypass.hpp"
#include "harness/runtime/settings.hpp"
#include "harness/runtime/simulator.hpp"
#include "harness/support/immortal.hpp"
#include "mocks/hip/forward/call.hpp"

namespace understudy::mocks::hip {
namespace forward {
namespace {

using registry::Binding;
using Kind = registry::Type::Kind;

/// The last error, where a hook, a fault or we gave it, and the real runtime knows nothing of it.
[[gnu::tls_model("initial-exec")]] thread_local Status own_last_error = hipSuccess;
[[gnu::tls_model("initial-exec")]] thread_local Status real_result = hipSuccess;

/// What there is to do for one entry point, as its name and its signature tell.
struct Plan {
  struct HandleParameter {
    std::size_t index;
    Family* family;
  };

  [[nodiscard]] bool only_forwards() const {
    return !watcher && handles_in.empty() && handles_out.empty() && addresses_out.empty();
  }

  Watcher watcher;
  std::vector<HandleParameter> handles_in;
  std::vector<HandleParameter> handles_out;
  std::vector<std::size_t> addresses_out;
  int stream_index = -1;
  bool is_per_thread = false;
  bool reads_last_error = false;
};

bool has_one_of(std::string_view name, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](auto part) { return name.find(part) != name.npos; });
}

Plan plan_for(const registry::Signature& signature, const Watchers& watchers, Objects& objects) {
  Plan plan;
  std::string_view name = signature.name;
  if (!signature.returns_status) return plan;
  plan.is_per_thread = name.ends_with("_spt");
  if (plan.is_per_thread) name.remove_suffix(std::string_view("_spt").size());
  plan.reads_last_error = name.ends_with("LastError");
  if (const auto found = watchers.find(name); found != watchers.end()) plan.watcher = found->second;

  // Behind these pointers lie arrays, which may be empty.
  const bool has_arrays = has_one_of(
      name, {"Nodes", "Edges", "Dependencies", "Resources", "Launch", "Attributes", "Batch"});
  for (std::size_t index = 0; index < signature.parameters.size(); ++index) {
    const registry::Parameter& parameter = signature.parameters[index];
    const registry::Type& type = *parameter.type;
    if (type.kind == Kind::handle) {
      plan.handles_in.push_back({index, &objects.family(type.name)});
      if (type.name == std::string_view("stream")) plan.stream_index = static_cast<int>(index);
    } else if (parameter.is_output && !has_arrays && type.pointee->kind == Kind::handle) {
      plan.handles_out.push_back({index, &objects.family(type.pointee->name)});
    } else if (parameter.is_output && !has_arrays && type.pointee->kind == Kind::address &&
               !plan.watcher) {
      plan.addresses_out.push_back(index);
    }
  }
  const bool is_work = plan.stream_index >= 0
                           ? !has_one_of(name, {"Get", "Capture", "Capturing", "Configur"})
                           : name.starts_with("hipMemcpy") || name.starts_with("hipMemset");
  if (is_work && !plan.watcher) plan.watcher = submit_marker;
  return plan;
}

class Forwarder final : public controls::LeakWatch {
 public:
  Forwarder() {
    Watchers watchers;
    add_memory_watchers(watchers);
    add_transfer_watchers(watchers);
    add_object_watchers(watchers);
    add_stream_watchers(watchers);
    for (const Binding& binding : bindings()) {
      plans_.push_back(plan_for(binding.signature, watchers, watch.objects));
    }
    reports_at_exit = process_settings().leaks_at_exit;
  }

  [[nodiscard]] const Plan& plan_of(const Binding& binding) const {
    return plans_[&binding - first_];
  }

  [[nodiscard]] std::size_t device_count() const override { return watch.device_count; }
  void begin_leak_scope() override { forget_leaks_since(0); }
  void forgive_leak(const void* object) override {
    const std::scoped_lock lock(watch.mutex);
    watch.objects.forgive_leak(address_of(object));
    if (const Allocation* memory = watch.memory.find(address_of(object))) {
      watch.checker.leaks().forget(memory->id);
    }
  }
  void forgive_leaks_of(const std::function<void()>& work) override {
    std::unique_lock lock(watch.mutex);
    const std::uint64_t serial = checker::Leaks::next_serial();
    lock.unlock();
    work();
    forget_leaks_since(serial);
  }
  void report_leaks_at_exit() override { reports_at_exit = true; }
  void report_leaks() override { report_leaks_within(""); }
  void report_leaks_of_ur_calls() override { report_leaks_within("ur"); }

  Watch watch;
  bool reports_at_exit = false;
  std::atomic<bool> has_started = false;

 private:
  void forget_leaks_since(std::uint64_t serial) {
    const std::scoped_lock lock(watch.mutex);
    watch.checker.leaks().forget_since(serial);
  }
  void report_leaks_within(std::string_view call_prefix) {
    const std::scoped_lock lock(watch.mutex);
    watch.checker.leaks().report(call_prefix);
  }

  const Binding* first_ = bindings().data();
  std::vector<Plan> plans_;
};

constinit Forwarder* instance = nullptr;

void report_leaks_last(int /*status*/) {
  if (!instance->reports_at_exit) return;
  instance->report_leaks();
  journal::note(journal::keys::leaks_checked);
}

// At load, so that the real runtime is torn down when it would be without us.
[[gnu::constructor]] void start() {
  if (instance != nullptr) return;
  instance = &immortal<Forwarder>();
  registry::add_seam("hip", &instance);
  controls::set_forwarder(*instance);
  // Findings are raised under our lock, so a fork must take theirs second: it is registered first.
  current_findings();
  pthread_atfork([] { instance->watch.mutex.lock(); }, [] { instance->watch.mutex.unlock(); },
                 [] {
                   // Its owner has another id here, and so could not unlock it.
                   new (&instance->watch.mutex) std::recursive_mutex;
                   instance->begin_leak_scope();
                 });
  at_process_end(report_leaks_last);
  journal::note(journal::keys::simulator_loaded, std::to_string(forwarded_abi));
  load_real_runtime();
}

/// A real runtime may crash on a dead handle, so such a call gets an error in its place.
Status refuse_dead_handles(const Call& call, const Plan& plan) {
  for (const auto& [index, family] : plan.handles_in) {
    const Object* object = family->find(call[index].word());
    if (object == nullptr || object->is_alive) continue;
    call.watch.checker.lifetimes().check_dead_handle(object->handle);
    return family->type_name == "stream" ? hipErrorContextIsDestroyed : hipErrorInvalidHandle;
  }
  return hipSuccess;
}

/// What a call gives out is alive, whatever had its address before.
void note_outputs(const Call& call, const Plan& plan) {
  for (const auto& [index, family] : plan.handles_out) {
    if (call[index].word() == 0 || call.output(index) == 0) continue;
    const Object* known = family->find(call.output(index));
    if (known != nullptr && known->is_alive) continue;
    call.watch.objects.create(*family, call.output(index), current_device, std::nullopt);
  }
  for (const std::size_t index : plan.addresses_out) {
    if (call[index].word() != 0 && call.watch.memory.find_alive(call.output(index)) == nullptr) {
      call.watch.memory.forget_freed();
    }
  }
}

Status run_body(const Binding& binding, void** arguments) {
  const Plan& plan = instance->plan_of(binding);
  if (plan.only_forwards()) {
    real_result = call_real(binding, arguments);
    if (!plan.reads_last_error || own_last_error == hipSuccess) return real_result;
    const bool peeks = binding.signature.name == std::string_view("hipPeekAtLastError");
    return peeks ? own_last_error : std::exchange(own_last_error, hipSuccess);
  }
  const std::scoped_lock lock(instance->watch.mutex);
  Call call{instance->watch, binding, arguments, plan.stream_index, plan.is_per_thread};
  Status status = refuse_dead_handles(call, plan);
  if (status == hipSuccess) status = plan.watcher ? plan.watcher(call) : call.forward();
  if (status == hipSuccess) note_outputs(call, plan);
  if (call.was_forwarded) real_result = status;
  return status;
}

std::string name_of(const registry::Type& type, std::uintptr_t value) {
  Watch& watch = instance->watch;
  const std::scoped_lock lock(watch.mutex);
  if (type.kind == Kind::handle) {
    const Object* object = watch.objects.family(type.name).find(value);
    return object == nullptr ? "" : watch.objects.name_of(object->handle);
  }
  const Allocation* allocation = watch.memory.find(value);
  return allocation == nullptr ? "" : allocation->name(value);
}

constexpr registry::Seam seam{.default_behaviour = run_body,
                              .hook_threw = hipErrorUnknown,
                              .current_device = [] { return current_device; },
                              .name_of = name_of};

Status enter_from_program(Binding& binding, void** arguments) {
  if (instance == nullptr) start();
  if (!instance->has_started.load(std::memory_order_relaxed) && binding.signature.returns_status &&
      !instance->has_started.exchange(true)) {
    journal::note(journal::keys::simulator_started);
  }
  real_result = hipSuccess;
  const Status status = registry::dispatch(seam, binding, arguments);
  if (status == real_result && own_last_error == hipSuccess) return status;
  if (!binding.signature.returns_status || instance->plan_of(binding).reads_last_error)
    return status;
  if (status != hipSuccess && status != hipErrorNotReady) {
    own_last_error = status == real_result ? hipSuccess : status;
  } else if (success_clears_last_error()) {
    own_last_error = hipSuccess;
  }
  return status;
}

}  // namespace
}  // namespace forward

registry::Status enter(registry::Binding& binding, void** arguments) {
  return forward::InRealRuntime::is_on() ? forward::call_real(binding, arguments)
                                         : forward::enter_from_program(binding, arguments);
}

}  // namespace understudy::mocks::hip
