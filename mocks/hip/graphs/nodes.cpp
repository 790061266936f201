// What each kind of node does. It is checked when it is added, and again at each launch.
// Evidence: clr 5.7.1 and 6.3, hip_graph.cpp and hip_graph_internal.{hpp,cpp}.

#include "mocks/hip/graphs/graph.hpp"
#include "mocks/hip/memory/copies.hpp"
#include "mocks/hip/modules/fat_binary.hpp"
#include "mocks/hip/modules/launch.hpp"

namespace understudy::mocks::hip {
namespace {

using machine::Work;

machine::Step tried_now(std::function<Work(int device)> make_work) {
  make_work(this_thread().device);
  return {.make_work = std::move(make_work)};
}

// Unlike a plain copy, a node must name the direction where just one side is pageable.
Work plain_copy(void* dst, const void* src, size_t size, hipMemcpyKind kind) {
  require(size != 0 && dst != nullptr && src != nullptr);
  require_known_kind(kind);
  const machine::Access to = checked({address_of(dst), size}, Use::write);
  const machine::Access from = checked({address_of(src), size}, Use::read);
  require_honest_kind(to, from, kind);
  if (kind != hipMemcpyDefault && !to.allocation != !from.allocation) {
    require(kind == (to.allocation ? hipMemcpyHostToDevice : hipMemcpyDeviceToHost));
  }
  return machine::copy_work(to, from);
}

Work fill_of(const hipMemsetParams& fill) {
  const unsigned element_bytes = fill.elementSize;
  require(element_bytes == 1 || element_bytes == 2 || element_bytes == 4);
  const auto width_bytes = machine::multiply_add(fill.width, element_bytes);
  require(fill.dst != nullptr && fill.width != 0 && fill.height != 0 && width_bytes);
  require(fill.height == 1 || fill.pitch >= *width_bytes);
  const machine::Access to =
      checked({address_of(fill.dst), *width_bytes, fill.height, fill.pitch}, Use::write);
  // ROCm asks this whatever the offset, and although the last row needs no gap after it.
  require(to.allocation && machine::multiply_add(fill.height, fill.pitch).value_or(UINT64_MAX) <=
                               to.allocation->size_bytes);
  const std::uint32_t element_mask = UINT32_MAX >> (32 - 8 * element_bytes);
  return machine::fill_work(to, (fill.value & element_mask) * (UINT32_MAX / element_mask));
}

/// A node names its kernel by a module's function, or by its stand-in on the host.
const Function& kernel_named(const void* name, int device) {
  if (the_machine().objects().name_of(address_of(name)).empty()) {
    return registered_function(name, device);
  }
  return object_of<Function>(name, hipErrorInvalidDeviceFunction);
}

std::function<Work(int device)> kernel_of(const hipKernelNodeParams* kernel) {
  require(kernel != nullptr && kernel->func != nullptr);
  Launch request =
      in_blocks(kernel->gridDim, kernel->blockDim, kernel->sharedMemBytes, kernel->kernelParams);
  request.extra = kernel->extra;
  const int current = this_thread().device;
  auto values = accepted_launch(kernel_named(kernel->func, current), current, request).arguments;
  request.extra = nullptr;

  return [name = kernel->func, request, values = std::move(values)](int device) mutable {
    std::vector<void*> pointers;
    pointers.reserve(values.size());
    for (auto& value : values) pointers.push_back(value.data());
    request.parameters = pointers.data();
    const Function& function = kernel_named(name, device);
    return work_of(function, accepted_launch(function, device, request));
  };
}

}  // namespace

hipError_t Runtime::hipGraphAddEmptyNode(hipGraphNode_t* node, hipGraph_t graph,
                                         const hipGraphNode_t* after, size_t count) {
  return NewNode(node, graph, after, count).add({});
}

hipError_t Runtime::hipGraphAddMemcpyNode1D(hipGraphNode_t* node, hipGraph_t graph,
                                            const hipGraphNode_t* after, size_t count, void* dst,
                                            const void* src, size_t size, hipMemcpyKind kind) {
  NewNode added(node, graph, after, count);
  return added.add(tried_now([=](int) { return plain_copy(dst, src, size, kind); }));
}

hipError_t Runtime::hipGraphAddMemcpyNode(hipGraphNode_t* node, hipGraph_t graph,
                                          const hipGraphNode_t* after, size_t count,
                                          const hipMemcpy3DParms* copy) {
  NewNode added(node, graph, after, count);
  require(copy != nullptr);
  return added.add(tried_now([kept = *copy](int) { return work_of_3d_copy(kept); }));
}

hipError_t Runtime::hipGraphAddMemsetNode(hipGraphNode_t* node, hipGraph_t graph,
                                          const hipGraphNode_t* after, size_t count,
                                          const hipMemsetParams* fill) {
  NewNode added(node, graph, after, count);
  require(fill != nullptr);
  return added.add(tried_now([kept = *fill](int) { return fill_of(kept); }));
}

hipError_t Runtime::hipGraphAddHostNode(hipGraphNode_t* node, hipGraph_t graph,
                                        const hipGraphNode_t* after, size_t count,
                                        const hipHostNodeParams* call) {
  NewNode added(node, graph, after, count);
  require(call != nullptr && call->fn != nullptr);
  const auto body = [kept = *call](machine::Operation&) { kept.fn(kept.userData); };
  return added.add({.make_work = [body](int) { return Work{.host_body = body}; }});
}

hipError_t Runtime::hipGraphAddChildGraphNode(hipGraphNode_t* node, hipGraph_t graph,
                                              const hipGraphNode_t* after, size_t count,
                                              hipGraph_t child) {
  NewNode added(node, graph, after, count);
  return added.add_child(graph_of(child));
}

hipError_t Runtime::hipGraphAddKernelNode(hipGraphNode_t* node, hipGraph_t graph,
                                          const hipGraphNode_t* after, size_t count,
                                          const hipKernelNodeParams* kernel) {
  NewNode added(node, graph, after, count);
  return added.add({.make_work = kernel_of(kernel), .is_kernel = true});
}

// Launches that are pending keep what they were made with.
hipError_t Runtime::hipGraphExecKernelNodeSetParams(hipGraphExec_t handle, hipGraphNode_t node,
                                                    const hipKernelNodeParams* kernel) {
  auto& executable = object_of<machine::Executable>(handle, hipErrorInvalidValue);
  machine::Step* step = executable.step_of(node_of(node));
  require(step != nullptr && step->is_kernel);
  step->make_work = kernel_of(kernel);
  return hipSuccess;
}

}  // namespace understudy::mocks::hip
