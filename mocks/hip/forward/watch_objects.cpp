// The making and the end of handles, and the choice of device.

#include "mocks/hip/forward/call.hpp"

namespace understudy::mocks::hip::forward {
namespace {

Object& create_output(const Call& call, std::size_t index, std::optional<Rule> leak_rule) {
  Objects& objects = call.watch.objects;
  return objects.create(objects.family(call[index].type->pointee->name), call.output(index),
                        current_device, leak_rule);
}

Watcher creates(Rule leak_rule) {
  return [leak_rule](Call& call) {
    const Status status = call.forward();
    if (status == hipSuccess) create_output(call, 0, leak_rule);
    return status;
  };
}

Status destroy_object(Call& call) {
  Family& family = call.watch.objects.family(call[0].type->name);
  const Address real = call[0].word();
  const Object* object = family.find(real);
  const Handle handle = object == nullptr ? 0 : object->handle;
  const Status status = call.forward();
  if (status != hipSuccess || handle == 0) return status;
  call.watch.objects.destroy(family, real, handle);
  call.watch.streams.destroyed(real, handle);
  return status;
}

template <bool has_flags>
Status create_stream(Call& call) {
  const Status status = call.forward();
  if (status != hipSuccess) return status;
  call.watch.streams.created(call.output(0), create_output(call, 0, Rule::leak_stream).handle,
                             !has_flags || (call[1].word() & hipStreamNonBlocking) == 0);
  return status;
}

Status create_event(Call& call) {
  const Status status = call.forward();
  if (status != hipSuccess) return status;
  create_output(call, 0, Rule::leak_event).is_shared =
      call.name() == "hipIpcOpenEventHandle" || (call[1].word() & hipEventInterprocess) != 0;
  return status;
}

Status get_function(Call& call) {
  const Status status = call.forward();
  Objects& objects = call.watch.objects;
  const Object* module = objects.family("module").find(call[1].word());
  if (status != hipSuccess || module == nullptr) return status;
  Object* function = objects.family("function").find(call.output(0));
  if (function == nullptr || function->module != module->handle) {
    function = &create_output(call, 0, std::nullopt);
    *function = {function->handle, module->device, true, module->created};
    function->module = module->handle;
  }
  return status;
}

Status end_capture(Call& call) {
  const std::shared_ptr<Stream> stream = call.stream();
  const Status status = call.forward();
  const bool goes_on = status == hipErrorStreamCaptureWrongThread || status == hipErrorInvalidValue;
  if (stream && !goes_on) call.watch.streams.capture_ended(*stream);
  if (status == hipSuccess && call[1].word() != 0 && call.output(1) != 0) {
    create_output(call, 1, Rule::leak_graph);
  }
  return status;
}

Status count_devices(Call& call) {
  const Status status = call.forward();
  if (status == hipSuccess) call.watch.device_count = static_cast<int>(call.output(0));
  return status;
}

Status set_device(Call& call) {
  const Status status = call.forward();
  if (status == hipSuccess) current_device = static_cast<int>(call[0].word());
  return status;
}

Status choose_device_otherwise(Call& call) {
  const Status status = call.forward();
  if (status == hipSuccess) std::ignore = REAL_CALL(hipGetDevice, &current_device);
  return status;
}

Status reset_device(Call& call, int device) {
  const Status status = call.forward();
  if (status != hipSuccess) return status;
  call.watch.streams.forget_device(device);
  call.watch.objects.forget_device(device);
  call.watch.memory.forget_device(device);
  return status;
}

}  // namespace

void add_object_watchers(Watchers& watchers) {
  watchers.insert({
      {"hipStreamCreate", create_stream<false>},
      {"hipExtStreamCreateWithCUMask", create_stream<false>},
      {"hipStreamCreateWithFlags", create_stream<true>},
      {"hipStreamCreateWithPriority", create_stream<true>},
      {"hipEventCreate", creates(Rule::leak_event)},
      {"hipEventCreateWithFlags", create_event},
      {"hipIpcOpenEventHandle", create_event},
      {"hipModuleGetFunction", get_function},
      {"hipStreamEndCapture", end_capture},
      {"hipGetDeviceCount", count_devices},
      {"hipSetDevice", set_device},
      {"hipDeviceReset", [](Call& call) { return reset_device(call, current_device); }},
      {"hipDevicePrimaryCtxReset",
       [](Call& call) { return reset_device(call, static_cast<int>(call[0].word())); }},
  });
  const auto add = [&](const Watcher& watcher, std::initializer_list<const char*> names) {
    for (const char* name : names) watchers.emplace(name, watcher);
  };
  add(creates(Rule::leak_module), {"hipModuleLoad", "hipModuleLoadData", "hipModuleLoadDataEx"});
  add(creates(Rule::leak_graph), {"hipGraphCreate", "hipGraphClone", "hipGraphInstantiate",
                                  "hipGraphInstantiateWithFlags", "hipGraphInstantiateWithParams"});
  add(creates(Rule::leak_handle), {"hipMemPoolCreate", "hipMemPoolImportFromShareableHandle"});
  add(destroy_object, {"hipStreamDestroy", "hipEventDestroy", "hipModuleUnload", "hipGraphDestroy",
                       "hipGraphExecDestroy", "hipMemPoolDestroy"});
  add(choose_device_otherwise, {"hipCtxCreate", "hipCtxDestroy", "hipCtxSetCurrent",
                                "hipCtxPushCurrent", "hipCtxPopCurrent", "hipSetValidDevices"});
}

}  // namespace understudy::mocks::hip::forward
