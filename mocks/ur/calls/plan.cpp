#include "mocks/ur/calls/plan.hpp"

#include <algorithm>
#include <set>

#include "generated/ur_defaults.hpp"
#include "mocks/ur/defaults/events.hpp"

namespace understudy::mocks::ur {
namespace {

using Kind = registry::Type::Kind;
using Role = Plan::Role;

Role role_of(const Plan& plan) {
  const auto says = [&](std::string_view word) {
    return plan.name().find(word) != std::string::npos;
  };
  const bool ends_with_handle =
      plan.binding->signature.parameters.back().type->kind == Kind::handle;
  if (ends_with_handle && says("Retain")) return Role::retain;
  if (ends_with_handle && (says("Release") || says("Destroy") || says("Close")))
    return Role::release;
  if (says("USMFree")) return Role::free;
  if (says("GetNativeHandle")) return Role::to_native;
  if (says("WithNativeHandle")) return Role::from_native;
  return plan.position_of("pPropSizeRet") >= 0 ? Role::query : Role::other;
}

Plan make_plan(const registry::Binding& binding) {
  Plan plan{.binding = &binding, .command = command_of(binding.signature.name)};
  for (int position = 0; position < std::ssize(binding.signature.parameters); ++position) {
    const registry::Parameter& parameter = plan.parameter(position);
    const registry::Type* pointee = parameter.type->pointee;
    if (parameter.type->kind == Kind::handle) plan.handles.push_back(position);
    if (pointee == nullptr) continue;
    if (parameter.count_index >= 0) {
      if (!parameter.is_output && pointee->kind == Kind::handle)
        plan.handle_lists.push_back(position);
    } else if (parameter.is_output) {
      plan.outputs.push_back(position);
      plan.affects_ownership |= pointee->kind == Kind::handle || pointee->kind == Kind::address;
    }
  }
  plan.role = role_of(plan);
  plan.affects_ownership |=
      plan.role == Role::retain || plan.role == Role::release || plan.role == Role::free;
  return plan;
}

}  // namespace

int Plan::position_of(std::string_view parameter_name) const {
  for (int position = 0; position < std::ssize(binding->signature.parameters); ++position) {
    if (parameter(position).name == parameter_name) return position;
  }
  return -1;
}

const std::vector<Plan>& plans() {
  static const auto* const all = [] {
    auto* made = new std::vector<Plan>;
    for (const registry::Binding& binding : bindings()) made->push_back(make_plan(binding));
    return made;
  }();
  return *all;
}

const Plan* find_plan(std::string_view function) {
  const auto found = std::ranges::find(plans(), function, &Plan::name);
  return found == plans().end() ? nullptr : &*found;
}

bool can_be_released(std::string_view noun) {
  static const auto* const nouns = [] {
    auto* found = new std::set<std::string_view>;
    for (const Plan& plan : plans()) {
      if (plan.role == Role::release) found->insert(plan.parameter(plan.handles.back()).type->name);
    }
    return found;
  }();
  return nouns->contains(noun);
}

}  // namespace understudy::mocks::ur
