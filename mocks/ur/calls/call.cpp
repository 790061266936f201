#include "mocks/ur/calls/call.hpp"

#include <span>
#include <utility>

#include "mocks/ur/calls/ownership.hpp"

namespace understudy::mocks::ur {
namespace {

const Call* running = nullptr;  // guarded by the lock

ur_result_t invalid_handle_error(std::string_view type_name) {
  if (type_name == "context") return UR_RESULT_ERROR_INVALID_CONTEXT;
  if (type_name == "queue") return UR_RESULT_ERROR_INVALID_QUEUE;
  if (type_name == "event") return UR_RESULT_ERROR_INVALID_EVENT;
  if (type_name == "mem") return UR_RESULT_ERROR_INVALID_MEM_OBJECT;
  if (type_name == "program") return UR_RESULT_ERROR_INVALID_PROGRAM;
  if (type_name == "kernel") return UR_RESULT_ERROR_INVALID_KERNEL;
  if (type_name == "sampler") return UR_RESULT_ERROR_INVALID_SAMPLER;
  if (type_name == "device") return UR_RESULT_ERROR_INVALID_DEVICE;
  return UR_RESULT_ERROR_INVALID_ARGUMENT;
}

void check_handle(const void* handle, const registry::Type& type) {
  const Object* object = adapter().handles.find(handle);
  const bool is_of_another_kind = object && object->is_ours() && object->type_name != type.name;
  if (!adapter().handles.check_alive(handle) || is_of_another_kind)
    throw ApiError{invalid_handle_error(type.name)};
}

void check_handles(const Call& call) {
  for (const int position : call.function.handles) {
    check_handle(call.pointer(position), *call.function.parameter(position).type);
  }
  for (const int position : call.function.handle_lists) {
    const registry::Parameter& list = call.function.parameter(position);
    auto* const* handles = static_cast<void* const*>(call.pointer(position));
    if (handles == nullptr) continue;
    for (const void* handle : std::span(handles, call.integer(list.count_index))) {
      check_handle(handle, *list.type->pointee);
    }
  }
}

ur_result_t run_checked(const Call& call) try {
  check_handles(call);
  if (const registry::Behaviour own = call.function.binding->behaviour) {
    own(call.arguments);
  } else {
    general_default(call);
  }
  fill_command_outputs(call);
  return UR_RESULT_SUCCESS;
} catch (const ApiError& error) {
  return error.result;
} catch (const std::bad_alloc&) {
  return UR_RESULT_ERROR_OUT_OF_HOST_MEMORY;
}

std::string_view type_of_output(const void* output) {
  require(output != nullptr, UR_RESULT_ERROR_INVALID_NULL_POINTER);
  for (const int position : running->function.outputs) {
    const registry::Type& type = *running->function.parameter(position).type->pointee;
    if (type.kind == registry::Type::Kind::handle && running->pointer(position) == output) {
      return type.name;
    }
  }
  throw ApiError{UR_RESULT_ERROR_UNKNOWN};
}

Object& store_handle(Object& object, void* output) {
  std::memcpy(output, static_cast<const void*>(&object.address), sizeof object.address);
  return object;
}

}  // namespace

ur_result_t run_default(const Call& call) {
  std::optional<Lock> lock(std::in_place);
  running = &call;
  const ur_result_t result = run_checked(call);
  running = nullptr;
  const auto due = std::exchange(adapter().pending_callbacks, {});
  lock.reset();
  for (const auto& callback : due) callback();
  note_default_run(call, result);
  return result;
}

const Call& this_call() { return *running; }

Object& create(void* output) {
  const std::string_view type_name = type_of_output(output);
  Object& object = adapter().handles.create(std::string(type_name));
  const bool is_borrowed = running->function.name().find("Get") != std::string_view::npos;
  object.count_is_known = can_be_released(type_name) && !is_borrowed;
  for (const int position : running->function.handles) {
    if (const void* source = running->pointer(position)) {
      object.sources.emplace_back(running->function.parameter(position).type->name,
                                  object_of(source).shared_from_this());
    }
  }
  return store_handle(object, output);
}

Object& create_from_native(ur_native_handle_t native, void* output) {
  const std::string_view type_name = type_of_output(output);
  const auto* address = reinterpret_cast<const void*>(native);
  if (type_name == "device" || type_name == "platform")
    return store_handle(object_of(address), output);
  Object* known = adapter().handles.find(address);
  if (known && known->block && (!known->is_ours() || known->type_name == type_name)) {
    require(adapter().handles.check_alive(address), invalid_handle_error(type_name));
    adapter().handles.retain(*known);
    return store_handle(*known, output);
  }
  Object& object = create(output);
  object.native = native;
  return object;
}

void call_back(std::function<void()> callback) {
  adapter().pending_callbacks.push_back(std::move(callback));
}

}  // namespace understudy::mocks::ur
