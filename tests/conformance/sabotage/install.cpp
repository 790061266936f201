// This library depends on our adapter, and so offers its tables, with one sabotage in place.

#include <cstdlib>

#include "harness/registry/dispatch.hpp"
#include "tests/conformance/sabotage/sabotage.hpp"

namespace understudy::sabotage {
namespace {

Hook install_the_chosen() {
  const char* const chosen = std::getenv(variable);
  if (chosen == nullptr) return {};
  for (const auto list : {in_hip_calls(), in_ur_calls()}) {
    for (const Sabotage& sabotage : list) {
      if (sabotage.name == std::string_view(chosen)) return sabotage.install();
    }
  }
  return {};
}

const Hook installed = install_the_chosen();

}  // namespace

bool made_by(std::string_view ur_call) {
  const registry::Call* const caller = registry::current_call()->outer;
  return caller != nullptr &&
         std::string_view(caller->binding->signature.name).starts_with(ur_call);
}

}  // namespace understudy::sabotage
