#include "harness/runtime/injection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <understudy/detail/hook_core.hpp>
#include <utility>
#include <vector>

#include "harness/formats/fallible_calls.hpp"
#include "harness/formats/fault.hpp"
#include "harness/formats/packing.hpp"
#include "harness/runtime/cannot_run.hpp"
#include "harness/runtime/registry/observer.hpp"
#include "harness/runtime/simulator.hpp"
#include "harness/support/fork_safety.hpp"
#include "harness/support/immortal.hpp"
#include "harness/support/numbers.hpp"

namespace understudy::faults {
namespace {

std::atomic<bool> sparing = false;

constinit ForkSafeMutex hits_mutex;
constinit ForkSafeMutex injectors_mutex;
std::atomic<std::uint64_t> hits_so_far = 0;

std::string_view likeliest_error(std::string_view call) {
  if (!is_hip_call(call)) return "UR_RESULT_ERROR_OUT_OF_RESOURCES";
  const std::vector<std::string_view> errors = errors_of(call);
  return errors.empty() ? "hipErrorUnknown" : errors.front();
}

bool is_spared(stacks::StackId stack_of_hip_call) {
  if (!sparing) return false;
  const std::vector<Frame> frames = addresses_of(stack_of_hip_call);
  return !frames.empty() && frames.front().module == stacks::main_program();
}

void count_hit(const Fault& fault) {
  const std::scoped_lock lock(hits_mutex);
  if (hits_so_far++ != 0) return;
  auto& first = immortal<std::optional<Hit>>();
  first = {.call = findings::CallSite::here(),
           .error = fault.error.empty() ? std::string(likeliest_error(fault.call)) : fault.error};
  // Not its record(), since naming the arguments takes the seam's lock.
  const findings::CallSite& site = first->call;
  const CallRecord call{fault.call, "", site.within(), addresses_of(site.stack())};
  journal::note(journal::keys::first_hit, "", pack(journal::FirstHit{call, site.context().test}));
}

// Its owner did all that it could to release the object.
void forgive_leak(const registry::Call& call) {
  const registry::Signature& signature = call.binding->signature;
  controls::LeakWatch* leaks = controls::leak_watch();
  if (leaks == nullptr || !is_hip_call(signature.name)) return;
  if (role_of(signature.name) != Role::release) return;
  if (signature.parameters.empty()) return leaks->begin_leak_scope();  // a reset
  leaks->forgive_leak(
      reinterpret_cast<const void*>(load_word(*signature.parameters[0].type, call.arguments[0])));
}

registry::Status status_of(const Fault& fault, const registry::Signature& signature) {
  const std::string_view error = fault.error.empty() ? likeliest_error(fault.call) : fault.error;
  const registry::Enumerator* named = registry::find_enumerator(*signature.result, error);
  const int status = named != nullptr ? static_cast<int>(named->value)
                                      : text::parse_number<int>(error).value_or(0);
  if (status == 0 || !signature.returns_status) {
    cannot_run(fmt::format("--fail {}: {} cannot fail with {}", to_text(fault), fault.call, error));
  }
  return status;
}

// All faults of one entry point share a count, so that one does not hide a call from another.
class Injector final : public detail::HookBody {
 public:
  Hook hook;  // its own, which never ends

  void add(const Fault& fault) {
    const std::scoped_lock lock(mutex_);
    planned_.push_back({fault});
  }

  int run(const detail::Invocation& invocation) override {
    const registry::Call& call = *invocation.call;
    if (registry::Unobserved::is_on()) return 0;
    if (sparing && is_hip_call(call.binding->signature.name) &&
        is_spared(stacks::capture_stack())) {
      return 0;
    }
    const registry::Status status = count_call(call);
    if (status != 0) forgive_leak(call);
    return status;
  }

 private:
  registry::Status count_call(const registry::Call& call) {
    const std::scoped_lock lock(mutex_);
    ++calls_;
    registry::Status status = 0;
    for (auto& [fault, reached] : planned_) {
      if (calls_ < fault.nth || (calls_ > fault.nth && !fault.persists)) continue;
      if (!std::exchange(reached, true))
        journal::note(journal::keys::fault_reached, to_text(fault));
      status = status_of(fault, call.binding->signature);
      count_hit(fault);
    }
    return status;
  }

  struct Planned {
    Fault fault;
    bool reached = false;
  };

  ForkSafeMutex mutex_;
  std::vector<Planned> planned_;
  std::uint64_t calls_ = 0;
};

void inject(const Fault& fault) {
  const std::scoped_lock lock(injectors_mutex);
  Injector*& injector = immortal<std::map<std::string, Injector*>>()[fault.call];
  if (injector == nullptr) {
    auto body = std::make_unique<Injector>();
    injector = body.get();
    injector->hook = detail::add_hook(fault.call, detail::HookKind::before, std::move(body));
  }
  injector->add(fault);
}

// The second may be the caller of one of HIP's own templates.
std::vector<Frame> innermost_callers(stacks::StackId stack) {
  std::vector<Frame> frames = addresses_of(stack);
  frames.resize(std::min<std::size_t>(frames.size(), 2));
  return frames;
}

class Omitter final : public detail::HookBody {
 public:
  explicit Omitter(std::vector<Frame> callers) : callers_(std::move(callers)) {}

  int run(const detail::Invocation& invocation) override {
    const std::vector<Frame> callers = innermost_callers(stacks::capture_stack());
    if (std::ranges::find_first_of(callers, callers_) != callers.end()) return 0;
    return invocation.call_next(invocation.arguments);
  }

 private:
  std::vector<Frame> callers_;
};

/// Equal for the same stack in any process of one program, wherever its modules were loaded.
std::uint64_t identity_of(stacks::StackId stack) {
  // In a suite, a stack ends at the line that calls the subject, which the wrappers of UR make the
  // fifth frame. With the frames beyond, the set-up that all cases share would be swept for each.
  std::size_t own_frames = sparing ? 5 : SIZE_MAX;
  std::string places;
  for (const Frame& frame : addresses_of(stack)) {
    places += frame.module + std::to_string(frame.offset);
    if (frame.module == stacks::main_program() && --own_frames == 0) break;
  }
  return std::hash<std::string>()(places);
}

// Observers are called one at a time.
class SiteRecorder final : public registry::Observer {
 public:
  explicit SiteRecorder(int repeats) : repeats_(repeats) {}

  void began(const registry::Call& call, const LoggedCall& logged) override {
    if (!call.binding->signature.returns_status || !is_hip_call(logged.name)) return;
    const stacks::StackId stack = stacks::capture_stack();
    if (is_spared(stack)) return;
    const std::uint64_t nth = ++calls_[logged.name];
    if (++calls_by_site_[{logged.name, stack}] > repeats_) return;
    journal::note(
        journal::keys::call_site, "",
        pack(journal::CallSite{logged.name, nth, identity_of(stack), innermost_callers(stack)}));
  }

 private:
  std::uint64_t repeats_;
  std::map<std::string, std::uint64_t> calls_;
  std::map<std::pair<std::string, stacks::StackId>, std::uint64_t> calls_by_site_;
};

}  // namespace

void arm(std::span<const std::string> faults, int site_repeats) {
  for (const std::string& fault : faults) inject(parse_fault(fault));
  if (site_repeats != 0) registry::add_observer(*new SiteRecorder(site_repeats));
}

void omit(const std::string& call, std::vector<Frame> callers) {
  immortal<std::vector<Hook>>().push_back(detail::add_hook(
      call, detail::HookKind::replace, std::make_unique<Omitter>(std::move(callers))));
}

void spare_the_main_program() { sparing = true; }

std::uint64_t hit_count() { return hits_so_far; }

std::optional<Hit> first_hit() {
  const std::scoped_lock lock(hits_mutex);
  return immortal<std::optional<Hit>>();
}

}  // namespace understudy::faults
