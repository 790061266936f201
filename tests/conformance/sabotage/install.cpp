// A library that depends on this and on an adapter offers its tables, with the chosen sabotages.

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "harness/runtime/registry/dispatch.hpp"
#include "harness/support/text.hpp"
#include "tests/conformance/sabotage/sabotage.hpp"

namespace understudy::sabotage {
namespace {

std::vector<Hook> install_the_chosen() {
  const char* const chosen = std::getenv(variable);
  std::vector<Hook> hooks;
  for (const std::string_view name : text::split(chosen == nullptr ? "" : chosen, ',')) {
    for (const auto list : {in_hip_calls(), in_ur_calls(), in_the_mock_adapter()}) {
      const auto found = std::ranges::find(list, name, &Sabotage::name);
      if (found != list.end()) hooks.push_back(found->install());
    }
  }
  return hooks;
}

const std::vector<Hook> installed = install_the_chosen();

}  // namespace

bool made_by(std::string_view ur_call) {
  const registry::Call* const caller = registry::current_call()->outer;
  return caller != nullptr &&
         std::string_view(caller->binding->signature.name).starts_with(ur_call);
}

}  // namespace understudy::sabotage
