#include <fmt/core.h>

#include <map>
#include <mutex>
#include <understudy/detail/hook_core.hpp>
#include <utility>
#include <vector>

#include "harness/faults/fault.hpp"
#include "harness/journal/journal.hpp"
#include "harness/registry/dispatch.hpp"
#include "harness/support/fatal.hpp"
#include "harness/support/immortal.hpp"
#include "harness/support/numbers.hpp"

namespace understudy::faults {
namespace {

std::string_view likeliest_error(std::string_view call) {
  if (call.starts_with("ur")) return "UR_RESULT_ERROR_OUT_OF_RESOURCES";
  for (const char* allocates : {"alloc", "Alloc", "Create", "HostRegister", "ModuleLoad"}) {
    if (call.find(allocates) != std::string_view::npos) return "hipErrorOutOfMemory";
  }
  return "hipErrorUnknown";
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
  void add(const Fault& fault) {
    const std::scoped_lock lock(mutex_);
    planned_.push_back({fault});
  }

  int run(const detail::Invocation& invocation) override {
    const std::scoped_lock lock(mutex_);
    ++calls_;
    registry::Status status = 0;
    for (auto& [fault, reached] : planned_) {
      if (calls_ < fault.nth || (calls_ > fault.nth && !fault.persists)) continue;
      if (!std::exchange(reached, true)) journal::note(fault_reached_note, to_text(fault));
      status = status_of(fault, invocation.call->binding->signature);
    }
    return status;
  }

 private:
  struct Planned {
    Fault fault;
    bool reached = false;
  };

  std::mutex mutex_;
  std::vector<Planned> planned_;
  std::uint64_t calls_ = 0;
};

struct Injectors {
  struct Installed {
    Injector* injector = nullptr;
    Hook hook;
  };

  std::mutex mutex;
  std::map<std::string, Installed> by_call;
};

}  // namespace

void inject(const Fault& fault) {
  auto& injectors = immortal<Injectors>();
  const std::scoped_lock lock(injectors.mutex);
  auto& [injector, hook] = injectors.by_call[fault.call];
  if (injector == nullptr) {
    auto body = std::make_unique<Injector>();
    injector = body.get();
    hook = detail::add_hook(fault.call, detail::HookKind::before, std::move(body));
  }
  injector->add(fault);
}

}  // namespace understudy::faults
