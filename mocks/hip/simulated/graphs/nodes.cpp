// What each kind of node does. It is checked when it is added, and again at each launch.
// Evidence: clr 5.6.1 to 6.4.3, hip_graph.cpp and hip_graph_internal.{hpp,cpp}.

#include "mocks/hip/simulated/graphs/graph.hpp"
#include "mocks/hip/simulated/memory/copies.hpp"
#include "mocks/hip/simulated/modules/fat_binary.hpp"
#include "mocks/hip/simulated/modules/launch.hpp"

namespace understudy::mocks::hip {
namespace {

// Unlike a plain copy, a node must name the direction where just one side is pageable.
Command plain_copy(void* dst, const void* src, size_t size, hipMemcpyKind kind) {
  Command copy = command_of_copy(dst, src, size, kind);
  const bool from_pageable = copy.accesses[1].is_pageable();
  require(kind == hipMemcpyDefault || copy.accesses[0].is_pageable() == from_pageable ||
          kind == (from_pageable ? hipMemcpyHostToDevice : hipMemcpyDeviceToHost));
  return copy;
}

Command fill_of(const hipMemsetParams* parameters) {
  require(parameters != nullptr);
  const hipMemsetParams& fill = *parameters;
  const unsigned element_bytes = fill.elementSize;
  require(element_bytes == 1 || element_bytes == 2 || element_bytes == 4);
  const auto width_bytes = multiply_add(fill.width, element_bytes);
  require(fill.dst != nullptr && fill.width != 0 && fill.height != 0 && width_bytes);
  require(fill.height == 1 || fill.pitch >= *width_bytes);
  const Access to =
      checked_access({address_of(fill.dst), *width_bytes, fill.height, fill.pitch}, Use::write);
  // ROCm asks this whatever the offset, and although the last row needs no gap after it.
  const Allocation* target = memory().allocation_of(to);
  require(target != nullptr &&
          multiply_add(fill.height, fill.pitch).value_or(UINT64_MAX) <= target->size_bytes());
  const std::uint32_t element_mask = UINT32_MAX >> (32 - 8 * element_bytes);
  return {Fill{(fill.value & element_mask) * (UINT32_MAX / element_mask)}, {to}};
}

Launch kernel_of(const hipKernelNodeParams* kernel) {
  require(kernel != nullptr && kernel->func != nullptr);
  LaunchRequest request =
      in_blocks(kernel->gridDim, kernel->blockDim, kernel->sharedMemBytes, kernel->kernelParams);
  request.extra = kernel->extra;
  const int current = this_thread().device;
  Launch launch = accepted_launch(function_named(kernel->func, current), current, request);
  launch.function = kernel->func;
  return launch;
}

}  // namespace

void prepare_launch(Command& node, int device) {
  for (Access& access : node.accesses) {
    access = checked_access(access.region, access.writes ? Use::write : Use::read);
    require(node.as<Fill>() == nullptr || !access.is_pageable());
  }
  auto* kernel = std::get_if<Launch>(&node.kind);
  if (kernel == nullptr) return;
  std::vector<void*> pointers;
  for (auto& value : kernel->arguments) pointers.push_back(value.data());
  const auto size = [](const auto& axes) { return dim3(axes[0], axes[1], axes[2]); };
  const LaunchRequest request = in_blocks(size(kernel->grid_blocks()), size(kernel->block_threads),
                                          kernel->shared_bytes, pointers.data());
  const Function& function = function_named(kernel->function, device);
  node.kind = command_of(function, accepted_launch(function, device, request)).kind;
}

hipError_t Runtime::hipGraphAddEmptyNode(hipGraphNode_t* node, hipGraph_t graph,
                                         const hipGraphNode_t* after, size_t count) {
  return NewNode(node, graph, after, count).add({});
}

hipError_t Runtime::hipGraphAddMemcpyNode1D(hipGraphNode_t* node, hipGraph_t graph,
                                            const hipGraphNode_t* after, size_t count, void* dst,
                                            const void* src, size_t size, hipMemcpyKind kind) {
  return NewNode(node, graph, after, count).add(plain_copy(dst, src, size, kind));
}

hipError_t Runtime::hipGraphAddMemcpyNode(hipGraphNode_t* node, hipGraph_t graph,
                                          const hipGraphNode_t* after, size_t count,
                                          const hipMemcpy3DParms* copy) {
  return NewNode(node, graph, after, count).add(command_of_3d_copy(copy));
}

hipError_t Runtime::hipGraphAddMemsetNode(hipGraphNode_t* node, hipGraph_t graph,
                                          const hipGraphNode_t* after, size_t count,
                                          const hipMemsetParams* fill) {
  return NewNode(node, graph, after, count).add(fill_of(fill));
}

hipError_t Runtime::hipGraphAddHostNode(hipGraphNode_t* node, hipGraph_t graph,
                                        const hipGraphNode_t* after, size_t count,
                                        const hipHostNodeParams* call) {
  NewNode added(node, graph, after, count);
  require(call != nullptr && call->fn != nullptr);
  return added.add({HostFunction{call->userData, reinterpret_cast<void (*)()>(call->fn)}});
}

hipError_t Runtime::hipGraphAddChildGraphNode(hipGraphNode_t* node, hipGraph_t graph,
                                              const hipGraphNode_t* after, size_t count,
                                              hipGraph_t child) {
  return NewNode(node, graph, after, count).add_child(graph_of(child));
}

hipError_t Runtime::hipGraphAddKernelNode(hipGraphNode_t* node, hipGraph_t graph,
                                          const hipGraphNode_t* after, size_t count,
                                          const hipKernelNodeParams* kernel) {
  return NewNode(node, graph, after, count).add({kernel_of(kernel)});
}

// Launches that are pending keep what they were made with.
hipError_t Runtime::hipGraphExecKernelNodeSetParams(hipGraphExec_t handle, hipGraphNode_t node,
                                                    const hipKernelNodeParams* kernel) {
  auto& executable = object_of<Executable>(handle, hipErrorInvalidValue);
  const Node& changed = node_of(node);
  require(changed.graph == executable.graph && changed.last_step < executable.steps.size());
  Command& command = executable.steps[changed.last_step].command;
  require(command.as<Launch>() != nullptr);
  command.kind = kernel_of(kernel);
  return hipSuccess;
}

}  // namespace understudy::mocks::hip
