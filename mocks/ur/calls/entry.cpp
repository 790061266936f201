#include "mocks/ur/calls/entry.hpp"

#include <understudy/detail/hook_core.hpp>

#include "generated/ur_defaults.hpp"
#include "harness/runtime/registry/bypass.hpp"
#include "harness/runtime/settings.hpp"

namespace understudy::mocks::ur {

constinit std::atomic<const registry::Seam*> current_seam = nullptr;

namespace {

std::atomic<const detail::AdapterLibrary*> subject = nullptr;
std::atomic<int> references_to_subject = 0;

const FunctionInfo& info_of(const registry::Binding& binding) {
  return all_functions()[&binding - bindings().data()];
}

[[gnu::constructor(102)]] void prepare() {
  process_settings();
  registry::add_seam("ur", &subject);
  stand_in_front_of(nullptr);
}

// A program that has loaded an adapter itself, and then calls us, takes us for that adapter.
void require_that_the_mock_is_meant() {
  if (registry::are_tables_taken()) return;
  for (const std::string& rival : registry::rival_libraries("urAdapterGet")) {
    fail_test("the program has loaded " + rival +
              ", but its UR calls go to the mock adapter; load yours with "
              "understudy::AdapterUnderTest");
  }
}

registry::Status default_behaviour(const registry::Binding& binding, void** arguments) {
  const FunctionInfo& function = info_of(binding);
  if (function.name() == "urAdapterGet") require_that_the_mock_is_meant();
  return run_default({function, arguments});
}

std::string name_of(const registry::Type& /*type*/, std::uintptr_t value) {
  const Lock lock;
  const auto* address = reinterpret_cast<const void*>(value);
  if (const Allocation* allocation = adapter().usm.find(address))
    return allocation->name_of(address);
  const Object* object = adapter().handles.find(address);
  return object != nullptr ? object->name : "";
}

constexpr registry::Seam mock_seam{.default_behaviour = default_behaviour,
                                   .hook_threw = UR_RESULT_ERROR_UNKNOWN,
                                   .name_of = name_of};

// With no name_of, the registry numbers the adapter's handles.
constexpr registry::Seam subject_seam{
    .default_behaviour = [](const registry::Binding& binding, void** arguments)
        -> registry::Status { return call_adapter(info_of(binding), arguments); },
    .hook_threw = UR_RESULT_ERROR_UNKNOWN};

int change_in_references(std::string_view name, void** arguments) {
  if (name == "urAdapterGet") return *static_cast<void**>(arguments[1]) != nullptr ? 1 : 0;
  if (name == "urAdapterRetain") return 1;
  return name == "urAdapterRelease" ? -1 : 0;
}

}  // namespace

void stand_in_front_of(const detail::AdapterLibrary* library) {
  subject = library;
  current_seam = library != nullptr ? &subject_seam : &mock_seam;
  references_to_subject = 0;
  for (registry::Binding& binding : bindings()) {
    const FunctionInfo& function = info_of(binding);
    const bool affects_ownership = function.owned >= 0 || !function.given.empty();
    binding.watch = library == nullptr && affects_ownership ? &function : nullptr;
  }
}

int subject_references() { return references_to_subject; }

ur_result_t call_adapter(const FunctionInfo& function, void** arguments) {
  const detail::AdapterLibrary* const library = subject;
  if (library == nullptr) return run_default({function, arguments});
  try {
    const ur_result_t result = library->call(&function - all_functions().data(), arguments);
    if (result == UR_RESULT_SUCCESS) {
      references_to_subject += change_in_references(function.name(), arguments);
    }
    return result;
  } catch (const detail::AdapterLibrary::Escape& escape) {
    fail_test(escape.what());
    return UR_RESULT_ERROR_UNKNOWN;
  }
}

}  // namespace understudy::mocks::ur
