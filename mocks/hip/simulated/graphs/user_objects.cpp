// The program's own things, whose life is tied to that of graphs.
// Evidence: clr 6.3, hip_graph.cpp.

#include "mocks/hip/simulated/graphs/graph.hpp"

namespace understudy::mocks::hip {
namespace {

/// Null for one that is gone, which ROCm takes without an error, as AMD's own tests expect.
std::shared_ptr<UserObject> user_object_of(hipUserObject_t handle, unsigned count) {
  const machine::Objects& objects = the_machine().objects();
  require(objects.name_of(address_of(handle)).starts_with("user object"));
  require(count != 0 && count <= INT32_MAX);
  auto* object = objects.find<UserObject>(handle);
  if (object == nullptr) objects.report_if_dead(handle);
  return object != nullptr ? object->shared_from_this() : nullptr;
}

}  // namespace

void UserObject::release(std::uint64_t count) {
  if (references == 0) return;
  references -= std::min(count, references);
  if (references != 0) return;
  const auto keep = shared_from_this();
  the_machine().objects().destroy(*this);
  const Unlock unlocked;
  destructor(data);
}

hipError_t Runtime::hipUserObjectCreate(hipUserObject_t* handle, void* data, hipHostFn_t destructor,
                                        unsigned references, unsigned flags) {
  require(handle != nullptr && destructor != nullptr && flags == hipUserObjectNoDestructorSync);
  require(references != 0 && references <= INT32_MAX);
  const auto object =
      the_machine().objects().create<UserObject>(this_thread().device, Rule::leak_handle);
  object->data = data;
  object->destructor = destructor;
  object->references = references;
  *handle = handle_of<hipUserObject_t>(*object);
  return hipSuccess;
}

hipError_t Runtime::hipUserObjectRetain(hipUserObject_t handle, unsigned count) {
  const auto object = user_object_of(handle, count);
  if (object && !object->is_moved) object->references += count;
  return hipSuccess;
}

hipError_t Runtime::hipUserObjectRelease(hipUserObject_t handle, unsigned count) {
  const auto object = user_object_of(handle, count);
  if (object && !object->is_moved && count <= object->references) object->release(count);
  return hipSuccess;
}

hipError_t Runtime::hipGraphRetainUserObject(hipGraph_t graph_handle, hipUserObject_t handle,
                                             unsigned count, unsigned flags) {
  Graph& graph = graph_of(graph_handle);
  require(flags == 0 || flags == hipGraphUserObjectMove);
  const auto object = user_object_of(handle, count);
  if (!object) return hipSuccess;
  graph.user_objects[object] += count;
  if (flags == 0) object->references += count;
  object->is_moved |= flags != 0 && graph.user_objects[object] >= object->references;
  return hipSuccess;
}

hipError_t Runtime::hipGraphReleaseUserObject(hipGraph_t graph_handle, hipUserObject_t handle,
                                              unsigned count) {
  Graph& graph = graph_of(graph_handle);
  const auto object = user_object_of(handle, count);
  const auto held = graph.user_objects.find(object);
  if (held == graph.user_objects.end() || count > object->references) return hipSuccess;
  held->second -= std::min<std::uint64_t>(count, held->second);
  if (held->second == 0) graph.user_objects.erase(held);
  object->release(count);
  return hipSuccess;
}

}  // namespace understudy::mocks::hip
