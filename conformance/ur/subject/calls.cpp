#include "conformance/ur/subject/calls.hpp"

#include <stdexcept>

#include "generated/ur_subject.hpp"

namespace understudy::conformance::ur {
namespace {

thread_local registry::Status last_result = UR_RESULT_SUCCESS;

[[noreturn]] void report_escape(const registry::Binding& binding, const std::string& what) {
  throw std::runtime_error(std::string(binding.signature.name) +
                           " let an exception out of the C API: " + what);
}

registry::Status call_subject(const registry::Binding& binding, void** arguments) {
  if (subject_functions()[&binding - bindings().data()] == nullptr) {
    // Leaving out an experimental function declines it. For the rest, this is the loader's answer.
    return std::string_view(binding.signature.name).ends_with("Exp")
               ? UR_RESULT_ERROR_UNSUPPORTED_FEATURE
               : UR_RESULT_ERROR_UNINITIALIZED;
  }
  try {
    return binding.behaviour(arguments);
  } catch (const ur_result_t result) {
    report_escape(binding, name_of(result));
  } catch (const std::exception& error) {
    report_escape(binding, error.what());
  }
}

constexpr registry::Seam seam{.default_behaviour = call_subject,
                              .hook_threw = UR_RESULT_ERROR_UNKNOWN};

}  // namespace

registry::Status enter(registry::Binding& binding, void** arguments) {
  last_result = registry::dispatch(seam, binding, arguments);
  return last_result;
}

std::string name_of(ur_result_t result) {
  const auto* enumerator = registry::find_enumerator(*bindings().front().signature.result, result);
  return enumerator != nullptr ? enumerator->name : "ur_result_t " + std::to_string(result);
}

bool last_call_failed() { return last_result != UR_RESULT_SUCCESS; }

}  // namespace understudy::conformance::ur
