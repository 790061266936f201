#include "mocks/ur/calls/function_info.hpp"

#include <algorithm>
#include <set>

#include "generated/ur_defaults.hpp"

namespace understudy::mocks::ur {
namespace {

using Kind = registry::Type::Kind;
using Role = FunctionInfo::Role;

Role role_of(const FunctionInfo& function) {
  const auto says = [&](std::string_view word) {
    return function.name().find(word) != std::string::npos;
  };
  const bool ends_with_handle =
      function.binding->signature.parameters.back().type->kind == Kind::handle;
  if (ends_with_handle && says("Retain")) return Role::retain;
  if (ends_with_handle && (says("Release") || says("Destroy") || says("Close")))
    return Role::release;
  if (says("GetNativeHandle")) return Role::to_native;
  if (says("WithNativeHandle")) return Role::from_native;
  return function.position_of("pPropSizeRet") >= 0 ? Role::query : Role::other;
}

FunctionInfo describe(const registry::Binding& binding) {
  FunctionInfo function{.binding = &binding,
                        .command = event_commands[&binding - bindings().data()]};
  function.role = role_of(function);
  for (int position = 0; position < std::ssize(binding.signature.parameters); ++position) {
    const registry::Parameter& parameter = function.parameter(position);
    const registry::Type* pointee = parameter.type->pointee;
    if (parameter.type->kind == Kind::handle) function.handles.push_back(position);
    if (pointee == nullptr) continue;
    if (parameter.count_index >= 0) {
      if (!parameter.is_output && pointee->kind == Kind::handle)
        function.handle_lists.push_back(position);
    } else if (parameter.is_output) {
      function.outputs.push_back(position);
      const bool can_be_owned = pointee->kind == Kind::handle || pointee->kind == Kind::address;
      if (can_be_owned && function.role != Role::to_native) function.given.push_back(position);
    }
  }
  if (function.role == Role::retain || function.role == Role::release) {
    function.owned = function.handles.back();
  } else if (function.name().find("Free") != std::string_view::npos) {
    function.owned = function.position_of("pMem");
  }
  return function;
}

}  // namespace

int FunctionInfo::position_of(std::string_view parameter_name) const {
  for (int position = 0; position < std::ssize(binding->signature.parameters); ++position) {
    if (parameter(position).name == parameter_name) return position;
  }
  return -1;
}

const std::vector<FunctionInfo>& all_functions() {
  static const auto* const all = [] {
    auto* made = new std::vector<FunctionInfo>;
    for (const registry::Binding& binding : bindings()) made->push_back(describe(binding));
    return made;
  }();
  return *all;
}

const FunctionInfo* find_function(std::string_view name) {
  const auto found = std::ranges::find(all_functions(), name, &FunctionInfo::name);
  return found == all_functions().end() ? nullptr : &*found;
}

bool can_be_released(std::string_view type_name) {
  static const auto* const types = [] {
    auto* found = new std::set<std::string_view>;
    for (const FunctionInfo& function : all_functions()) {
      if (function.role == Role::release)
        found->insert(function.parameter(function.owned).type->name);
    }
    return found;
  }();
  return types->contains(type_name);
}

}  // namespace understudy::mocks::ur
