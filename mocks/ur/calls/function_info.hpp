#pragma once

#include <ur_api.h>

#include <cstdint>
#include <string_view>
#include <vector>

#include "harness/runtime/registry/dispatch.hpp"

namespace understudy::mocks::ur {

/// What an entry point's name and signature say about it. So a function that a new release of UR
/// adds behaves sensibly without a line of ours.
struct FunctionInfo {
  enum class Role : std::uint8_t { other, retain, release, query, to_native, from_native };

  const registry::Binding* binding = nullptr;
  Role role = Role::other;
  ur_command_t command = UR_COMMAND_EVENTS_WAIT;

  // Positions of parameters.
  std::vector<int> handles;
  std::vector<int> handle_lists;
  std::vector<int> outputs;
  std::vector<int> given;  // the outputs that give the caller a handle or memory
  int owned = -1;          // what it retains, releases or frees

  [[nodiscard]] std::string_view name() const { return binding->signature.name; }
  [[nodiscard]] const registry::Parameter& parameter(int position) const {
    return binding->signature.parameters[position];
  }
  /// -1 where there is none.
  [[nodiscard]] int position_of(std::string_view parameter_name) const;
};

/// In the order of bindings().
const std::vector<FunctionInfo>& all_functions();
const FunctionInfo* find_function(std::string_view name);

/// Whether the API can release a handle of this type, so that not doing so is a leak.
bool can_be_released(std::string_view type_name);

}  // namespace understudy::mocks::ur
