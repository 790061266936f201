// The behaviour of an entry point that has no default of its own.

#include "mocks/ur/calls/call.hpp"

namespace understudy::mocks::ur {
namespace {

using Kind = registry::Type::Kind;
using Role = FunctionInfo::Role;

bool is_command_output(const FunctionInfo& function, int position) {
  const std::string_view name = function.parameter(position).name;
  const bool is_command =
      function.position_of("hQueue") >= 0 || function.position_of("hCommandBuffer") >= 0;
  return is_command && (name == "phEvent" || name == "pSyncPoint" || name == "phCommand");
}

/// An address that nothing else has, with as many bytes behind it as the call names.
void* spare_memory(const Call& call) {
  const int size = call.function.position_of("size");
  const std::size_t size_bytes = size < 0 ? page_bytes() : call.integer(size);
  return adapter().usm.add({.pages = std::make_unique<Pages>(std::max<std::size_t>(size_bytes, 1)),
                            .type = UR_USM_TYPE_DEVICE,
                            .can_leak = false});
}

void fill_output(const Call& call, const registry::Parameter& parameter, void* output) {
  const registry::Type& type = *parameter.type->pointee;
  const bool is_native_handle = std::string_view(parameter.name).starts_with("ph");
  if (type.kind == Kind::handle) {
    create(output);
  } else if (type.kind == Kind::text) {
    *static_cast<const char**>(output) = "";
  } else if (type.kind == Kind::address || (is_native_handle && type.size_bytes == sizeof(void*))) {
    const void* address = spare_memory(call);
    std::memcpy(output, static_cast<const void*>(&address), sizeof address);
  } else if (type.kind != Kind::record) {
    std::memset(output, 0, type.size_bytes);
  }
}

}  // namespace

void general_default(const Call& call) {
  const FunctionInfo& function = call.function;
  switch (function.role) {
    case Role::query:
      if (function.handles.empty()) return Info().nothing();
      return Info().common(call.pointer(function.handles.front()));
    case Role::retain:
      adapter().handles.retain(object_of(call.pointer(function.owned)));
      break;
    case Role::release:
      adapter().handles.release(object_of(call.pointer(function.owned)));
      break;
    case Role::to_native: {
      const Object& object = object_of(call.pointer(function.handles.front()));
      required(static_cast<ur_native_handle_t*>(call.pointer(function.outputs.back()))) =
          object.native.value_or(reinterpret_cast<ur_native_handle_t>(object.address));
      break;
    }
    case Role::from_native:
      create_from_native(call.integer(0), call.pointer(function.outputs.back()));
      break;
    default:
      for (const int position : function.outputs) {
        void* output = call.pointer(position);
        if (output && !is_command_output(function, position))
          fill_output(call, function.parameter(position), output);
      }
  }
}

void fill_command_outputs(const Call& call) {
  for (const int position : call.function.outputs) {
    void* output = call.pointer(position);
    if (output == nullptr || !is_command_output(call.function, position)) continue;
    const std::string_view name = call.function.parameter(position).name;
    if (name == "phEvent") {
      create_event(call.function.command, static_cast<ur_event_handle_t*>(output));
    } else if (name == "pSyncPoint") {
      using SyncPoint = ur_exp_command_buffer_sync_point_t;
      *static_cast<SyncPoint*>(output) = object_of(call.pointer(0)).as<SyncPoint>()++;
    } else {
      create(output);
    }
  }
}

}  // namespace understudy::mocks::ur
