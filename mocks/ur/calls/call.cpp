#include "mocks/ur/calls/call.hpp"

#include <span>
#include <utility>

#include "mocks/ur/calls/ownership.hpp"

namespace understudy::mocks::ur {
namespace {

const Call* running = nullptr;  // guarded by the adapter's mutex

ur_result_t invalid(std::string_view noun) {
  if (noun == "context") return UR_RESULT_ERROR_INVALID_CONTEXT;
  if (noun == "queue") return UR_RESULT_ERROR_INVALID_QUEUE;
  if (noun == "event") return UR_RESULT_ERROR_INVALID_EVENT;
  if (noun == "mem") return UR_RESULT_ERROR_INVALID_MEM_OBJECT;
  if (noun == "program") return UR_RESULT_ERROR_INVALID_PROGRAM;
  if (noun == "kernel") return UR_RESULT_ERROR_INVALID_KERNEL;
  if (noun == "sampler") return UR_RESULT_ERROR_INVALID_SAMPLER;
  if (noun == "device") return UR_RESULT_ERROR_INVALID_DEVICE;
  return UR_RESULT_ERROR_INVALID_ARGUMENT;
}

void check_handle(const void* handle, const registry::Type& type) {
  const Object* object = adapter().handles.find(handle);
  const bool is_of_another_kind = object && object->is_ours() && object->noun != type.name;
  if (!adapter().handles.check_alive(handle) || is_of_another_kind)
    throw Refusal{invalid(type.name)};
}

void check_handles(const Call& call) {
  for (const int position : call.plan.handles) {
    check_handle(call.pointer(position), *call.plan.parameter(position).type);
  }
  for (const int position : call.plan.handle_lists) {
    const registry::Parameter& list = call.plan.parameter(position);
    auto* const* handles = static_cast<void* const*>(call.pointer(position));
    if (handles == nullptr) continue;
    for (const void* handle : std::span(handles, call.integer(list.count_index))) {
      check_handle(handle, *list.type->pointee);
    }
  }
}

ur_result_t behave(const Call& call) try {
  check_handles(call);
  const registry::Behaviour own = call.plan.binding->behaviour;
  const auto result = own ? static_cast<ur_result_t>(own(call.arguments)) : general_default(call);
  if (result == UR_RESULT_SUCCESS) fill_command_outputs(call);
  return result;
} catch (const Refusal& refusal) {
  return refusal.result;
} catch (const std::bad_alloc&) {
  return UR_RESULT_ERROR_OUT_OF_HOST_MEMORY;
}

std::string_view noun_of_output(const void* output) {
  require(output != nullptr, UR_RESULT_ERROR_INVALID_NULL_POINTER);
  for (const int position : running->plan.outputs) {
    const registry::Type& type = *running->plan.parameter(position).type->pointee;
    if (type.kind == registry::Type::Kind::handle && running->pointer(position) == output) {
      return type.name;
    }
  }
  throw Refusal{UR_RESULT_ERROR_UNKNOWN};
}

Object& give(Object& object, void* output) {
  std::memcpy(output, static_cast<const void*>(&object.address), sizeof object.address);
  return object;
}

}  // namespace

ur_result_t run_default(const Call& call) {
  std::unique_lock lock(adapter().mutex);
  running = &call;
  const ur_result_t result = behave(call);
  running = nullptr;
  OwnershipWatch::default_ran(call, result);
  const auto due = std::exchange(adapter().due_callbacks, {});
  lock.unlock();
  for (const auto& callback : due) callback();
  return result;
}

const Call& this_call() { return *running; }

Object& create(void* output) {
  const std::string_view noun = noun_of_output(output);
  Object& object = adapter().handles.create(std::string(noun));
  const bool is_borrowed = running->plan.name().find("Get") != std::string_view::npos;
  object.count_is_known = can_be_released(noun) && !is_borrowed;
  for (const int position : running->plan.handles) {
    if (const void* source = running->pointer(position)) {
      object.sources.emplace_back(running->plan.parameter(position).type->name,
                                  object_of(source).shared_from_this());
    }
  }
  return give(object, output);
}

Object& create_from_native(ur_native_handle_t native, void* output) {
  const std::string_view noun = noun_of_output(output);
  const auto* address = reinterpret_cast<const void*>(native);
  if (noun == "device" || noun == "platform") return give(object_of(address), output);
  Object* known = adapter().handles.find(address);
  if (known && known->block && (!known->is_ours() || known->noun == noun)) {
    require(adapter().handles.check_alive(address), invalid(noun));
    adapter().handles.retain(*known);
    return give(*known, output);
  }
  Object& object = create(output);
  object.native = native;
  return object;
}

void call_back(std::function<void()> callback) {
  adapter().due_callbacks.push_back(std::move(callback));
}

}  // namespace understudy::mocks::ur
