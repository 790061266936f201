// The making and the end of handles, and the choice of device.

#include "mocks/hip/forward/call.hpp"

namespace understudy::mocks::hip::forward {
namespace {

/// Not every ABI has a handle type for every kind of object, so some watchers name the family.
Object& create_output(const Call& call, std::size_t index, std::optional<Rule> leak_rule,
                      const char* family = nullptr) {
  Objects& objects = call.watch.objects;
  return objects.create(
      objects.family(family != nullptr ? family : call[index].type->pointee->name),
      call.output(index), current_device, leak_rule);
}

Watcher creates(Rule leak_rule, const char* family = nullptr) {
  return [=](Call& call) {
    const Status status = call.forward();
    if (status == hipSuccess && call.output(0) != 0) create_output(call, 0, leak_rule, family);
    return status;
  };
}

Status destroy_object(Call& call, const char* family_name) {
  Family& family =
      call.watch.objects.family(family_name != nullptr ? family_name : call[0].type->name);
  const Address real = call[0].word();
  const Object* object = family.find(real);
  const Handle handle = object == nullptr ? 0 : object->handle;
  const Status status = call.forward();
  if (status != hipSuccess || handle == 0) return status;
  call.watch.objects.destroy(family, real, handle);
  if (family.type_name == "stream") call.watch.streams.destroyed(real, handle);
  return status;
}

Watcher destroys(const char* family = nullptr) {
  return [=](Call& call) { return destroy_object(call, family); };
}

/// For an object that the runtime counts, and that may outlive the program's last reference.
Status count_references(Call& call, std::size_t index, std::int64_t change) {
  Family& family = call.watch.objects.family(call[index].type->name);
  const Object* before = family.find(call[index].word());
  const Handle handle = before == nullptr ? 0 : before->handle;
  const Status status = call.forward();
  Object* object = family.find(call[index].word());
  if (status != hipSuccess || object == nullptr || object->handle != handle) return status;
  object->references += change;
  if (object->references <= 0) call.watch.checker.leaks().forget(handle);
  return status;
}

std::int64_t count_in(const Call& call, std::size_t index) {
  return static_cast<std::int64_t>(call[index].word());
}

Status create_user_object(Call& call) {
  const Status status = call.forward();
  if (status == hipSuccess)
    create_output(call, 0, Rule::leak_handle).references = count_in(call, 3);
  return status;
}

Status give_to_graph(Call& call) {
  return count_references(call, 1,
                          (call[3].word() & hipGraphUserObjectMove) != 0 ? -count_in(call, 2) : 0);
}

Status reserve_addresses(Call& call) {
  const Status status = call.forward();
  if (status != hipSuccess) return status;
  create_output(call, 0, Rule::leak_memory, "reservation");
  call.watch.memory.forget_freed();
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
      {"hipUserObjectCreate", create_user_object},
      {"hipUserObjectRetain",
       [](Call& call) { return count_references(call, 0, count_in(call, 1)); }},
      {"hipUserObjectRelease",
       [](Call& call) { return count_references(call, 0, -count_in(call, 1)); }},
      {"hipGraphRetainUserObject", give_to_graph},
      {"hipMemAddressReserve", reserve_addresses},
      {"hipMemAddressFree", destroys("reservation")},
      // One is enough, since only some releases count hipMemRetainAllocationHandle.
      {"hipMemRelease", [](Call& call) { return count_references(call, 0, -1); }},
      {"hipGetDeviceCount", count_devices},
      {"hipSetDevice", set_device},
      {"hipDeviceReset", [](Call& call) { return reset_device(call, current_device); }},
      {"hipDevicePrimaryCtxReset",
       [](Call& call) { return reset_device(call, static_cast<int>(call[0].word())); }},
  });
  watchers.add(creates(Rule::leak_module),
               {"hipModuleLoad", "hipModuleLoadData", "hipModuleLoadDataEx"});
  watchers.add(creates(Rule::leak_graph),
               {"hipGraphCreate", "hipGraphClone", "hipGraphInstantiate",
                "hipGraphInstantiateWithFlags", "hipGraphInstantiateWithParams"});
  watchers.add(creates(Rule::leak_handle),
               {"hipMemPoolCreate", "hipMemPoolImportFromShareableHandle"});
  watchers.add(creates(Rule::leak_memory), {"hipMemCreate", "hipMemImportFromShareableHandle"});
  watchers.add(creates(Rule::leak_memory, "array"),
               {"hipMallocArray", "hipMalloc3DArray", "hipArrayCreate", "hipArray3DCreate"});
  watchers.add(destroys("array"), {"hipFreeArray", "hipArrayDestroy"});
  watchers.add(creates(Rule::leak_memory, "mipmap"),
               {"hipMallocMipmappedArray", "hipMipmappedArrayCreate"});
  watchers.add(destroys("mipmap"), {"hipFreeMipmappedArray", "hipMipmappedArrayDestroy"});
  watchers.add(creates(Rule::leak_handle, "texture_object"),
               {"hipCreateTextureObject", "hipTexObjectCreate"});
  watchers.add(destroys("texture_object"), {"hipDestroyTextureObject", "hipTexObjectDestroy"});
  watchers.add(creates(Rule::leak_handle, "surface_object"), {"hipCreateSurfaceObject"});
  watchers.add(destroys("surface_object"), {"hipDestroySurfaceObject"});
  watchers.add(destroys(), {"hipStreamDestroy", "hipEventDestroy", "hipModuleUnload",
                            "hipGraphDestroy", "hipGraphExecDestroy", "hipMemPoolDestroy"});
  watchers.add(choose_device_otherwise,
               {"hipCtxCreate", "hipCtxDestroy", "hipCtxSetCurrent", "hipCtxPushCurrent",
                "hipCtxPopCurrent", "hipSetValidDevices"});
}

}  // namespace understudy::mocks::hip::forward
