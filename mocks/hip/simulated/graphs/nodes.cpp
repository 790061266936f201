// Adding, reading and changing each kind of node.
// Evidence: clr 5.6.1 to 6.4.3, hip_graph.cpp and hip_graph_internal.{hpp,cpp}.

#include "mocks/hip/simulated/graphs/nodes.hpp"

#include <set>

#include "mocks/hip/simulated/devices/device_state.hpp"
#include "mocks/hip/simulated/memory/pointers.hpp"
#include "mocks/hip/simulated/modules/fat_binary.hpp"

namespace understudy::mocks::hip {
namespace {

Work other_copy(void* dst, const void* src, size_t size, hipMemcpyKind kind) {
  require(dst != src);
  return plain_copy(dst, src, size, kind);
}

Work copy_from_symbol(void* dst, const void* symbol, size_t size, size_t offset,
                      hipMemcpyKind kind) {
  require(dst != nullptr && size != 0 && dst != symbol);
  void* source = address_in_variable(symbol, size, offset);
  require(kind != hipMemcpyHostToHost && kind != hipMemcpyHostToDevice,
          hipErrorInvalidMemcpyDirection);
  return plain_copy(dst, source, size, kind);
}

Work copy_to_symbol(const void* symbol, const void* src, size_t size, size_t offset,
                    hipMemcpyKind kind) {
  require(src != nullptr && size != 0 && src != symbol);
  void* target = address_in_variable(symbol, size, offset);
  require(kind != hipMemcpyHostToHost && kind != hipMemcpyDeviceToHost);
  return plain_copy(target, src, size, kind);
}

/// Only a graph's memory, and only once.
Work free_of_graph_memory(void* pointer) {
  const Allocation* block = memory().find_near(address_of(pointer));
  require(block != nullptr && block->block.graph_nodes > 0 && block->base() == address_of(pointer));
  struct Claimed : std::set<AllocationId> {};
  require(simulation().state<Claimed>().insert(block->id).second);
  return free_of(pointer);
}

constexpr int priority_attribute = 8;  // older headers lack it

auto& attributes_of(hipGraphNode_t node, int attribute, const void* value) {
  require(attribute == hipKernelNodeAttributeAccessPolicyWindow ||
          attribute == hipKernelNodeAttributeCooperative || attribute == priority_attribute);
  return node_to_read(node, hipGraphNodeTypeKernel, value).attributes;
}

}  // namespace

hipError_t Runtime::hipGraphAddEmptyNode(hipGraphNode_t* node, hipGraph_t graph,
                                         const hipGraphNode_t* after, size_t count) {
  return NewNode(node, graph, after, count).add({});
}

hipError_t Runtime::hipGraphAddKernelNode(hipGraphNode_t* node, hipGraph_t graph,
                                          const hipGraphNode_t* after, size_t count,
                                          const hipKernelNodeParams* kernel) {
  return NewNode(node, graph, after, count).add(work_of(kernel));
}

hipError_t Runtime::hipGraphKernelNodeSetParams(hipGraphNode_t node,
                                                const hipKernelNodeParams* kernel) {
  return change(node, work_of(kernel));
}

hipError_t Runtime::hipGraphExecKernelNodeSetParams(hipGraphExec_t executable, hipGraphNode_t node,
                                                    const hipKernelNodeParams* kernel) {
  return change(executable, node, work_of(kernel));
}

hipError_t Runtime::hipGraphKernelNodeGetParams(hipGraphNode_t handle,
                                                hipKernelNodeParams* kernel) {
  Node& node = node_to_read(handle, hipGraphNodeTypeKernel, kernel);
  auto& launch = std::get<Launch>(node.work.commands[0].kind);
  node.argument_pointers.clear();
  for (auto& value : launch.arguments) node.argument_pointers.push_back(value.data());
  const auto size = [](const auto& axes) { return dim3(axes[0], axes[1], axes[2]); };
  *kernel = {.blockDim = size(launch.block_threads),
             .extra = nullptr,
             .func = const_cast<void*>(launch.function),
             .gridDim = size(launch.grid_blocks()),
             .kernelParams = node.argument_pointers.data(),
             .sharedMemBytes = static_cast<unsigned>(launch.shared_bytes)};
  return hipSuccess;
}

hipError_t Runtime::hipGraphKernelNodeSetAttribute(hipGraphNode_t node,
                                                   hipKernelNodeAttrID attribute,
                                                   const hipKernelNodeAttrValue* value) {
  auto& attributes = attributes_of(node, attribute, value);
  if (attribute == hipKernelNodeAttributeAccessPolicyWindow) {
    const hipAccessPolicyWindow& window = value->accessPolicyWindow;
    require(window.hitRatio >= 0 && window.hitRatio <= 1 &&
            window.missProp != hipAccessPropertyPersisting);
    require(window.num_bytes == 0 || window.hitRatio > 0);
    require(std::cmp_less_equal(
        window.num_bytes,
        reported_attribute(current_device().spec, "AccessPolicyMaxWindowSize").value_or(0)));
  }
  // ROCm keeps only the latest.
  attributes = {{attribute, *value}};
  return hipSuccess;
}

hipError_t Runtime::hipGraphKernelNodeGetAttribute(hipGraphNode_t node,
                                                   hipKernelNodeAttrID attribute,
                                                   hipKernelNodeAttrValue* value) {
  const auto& attributes = attributes_of(node, attribute, value);
  require(attributes.empty() || attributes.contains(attribute));
  *value = attributes.empty() ? hipKernelNodeAttrValue{} : attributes.at(attribute);
  return hipSuccess;
}

hipError_t Runtime::hipGraphKernelNodeCopyAttributes(hipGraphNode_t from, hipGraphNode_t to) {
  const auto& source = of_type(node_of(from), hipGraphNodeTypeKernel).attributes;
  auto& target = of_type(node_of(to), hipGraphNodeTypeKernel).attributes;
  require(target.empty() || source.contains(target.begin()->first), hipErrorInvalidContext);
  target = source;
  return hipSuccess;
}

hipError_t Runtime::hipGraphAddMemcpyNode(hipGraphNode_t* node, hipGraph_t graph,
                                          const hipGraphNode_t* after, size_t count,
                                          const hipMemcpy3DParms* copy) {
  return NewNode(node, graph, after, count).add(work_of(copy));
}

hipError_t Runtime::hipGraphMemcpyNodeSetParams(hipGraphNode_t node, const hipMemcpy3DParms* copy) {
  return change(node, work_of(copy));
}

hipError_t Runtime::hipGraphExecMemcpyNodeSetParams(hipGraphExec_t executable, hipGraphNode_t node,
                                                    hipMemcpy3DParms* copy) {
  try {
    return change(executable, node, work_of(copy));
  } catch (const ApiError&) {
    return hipErrorInvalidValue;  // whatever is wrong with it
  }
}

hipError_t Runtime::hipGraphMemcpyNodeGetParams(hipGraphNode_t node, hipMemcpy3DParms* copy) {
  const Work& work = node_to_read(node, hipGraphNodeTypeMemcpy, copy).work;
  *copy = copy_parameters(work);
  return hipSuccess;
}

hipError_t Runtime::hipGraphAddMemcpyNode1D(hipGraphNode_t* node, hipGraph_t graph,
                                            const hipGraphNode_t* after, size_t count, void* dst,
                                            const void* src, size_t size, hipMemcpyKind kind) {
  return NewNode(node, graph, after, count).add(plain_copy(dst, src, size, kind));
}

hipError_t Runtime::hipGraphMemcpyNodeSetParams1D(hipGraphNode_t node, void* dst, const void* src,
                                                  size_t size, hipMemcpyKind kind) {
  return change(node, other_copy(dst, src, size, kind));
}

hipError_t Runtime::hipGraphExecMemcpyNodeSetParams1D(hipGraphExec_t executable,
                                                      hipGraphNode_t node, void* dst,
                                                      const void* src, size_t size,
                                                      hipMemcpyKind kind) {
  return change(executable, node, other_copy(dst, src, size, kind));
}

hipError_t Runtime::hipGraphAddMemcpyNodeFromSymbol(hipGraphNode_t* node, hipGraph_t graph,
                                                    const hipGraphNode_t* after, size_t count,
                                                    void* dst, const void* symbol, size_t size,
                                                    size_t offset, hipMemcpyKind kind) {
  return NewNode(node, graph, after, count).add(copy_from_symbol(dst, symbol, size, offset, kind));
}

hipError_t Runtime::hipGraphMemcpyNodeSetParamsFromSymbol(hipGraphNode_t node, void* dst,
                                                          const void* symbol, size_t size,
                                                          size_t offset, hipMemcpyKind kind) {
  require(symbol != nullptr, hipErrorInvalidSymbol);
  return change(node, copy_from_symbol(dst, symbol, size, offset, kind));
}

hipError_t Runtime::hipGraphExecMemcpyNodeSetParamsFromSymbol(hipGraphExec_t executable,
                                                              hipGraphNode_t node, void* dst,
                                                              const void* symbol, size_t size,
                                                              size_t offset, hipMemcpyKind kind) {
  require(symbol != nullptr, hipErrorInvalidSymbol);
  require(executable_of(executable).copy_of(node).work.direction.value_or(kind) == kind);
  return change(executable, node, copy_from_symbol(dst, symbol, size, offset, kind));
}

hipError_t Runtime::hipGraphAddMemcpyNodeToSymbol(hipGraphNode_t* node, hipGraph_t graph,
                                                  const hipGraphNode_t* after, size_t count,
                                                  const void* symbol, const void* src, size_t size,
                                                  size_t offset, hipMemcpyKind kind) {
  return NewNode(node, graph, after, count).add(copy_to_symbol(symbol, src, size, offset, kind));
}

hipError_t Runtime::hipGraphMemcpyNodeSetParamsToSymbol(hipGraphNode_t node, const void* symbol,
                                                        const void* src, size_t size, size_t offset,
                                                        hipMemcpyKind kind) {
  require(symbol != nullptr, hipErrorInvalidSymbol);
  return change(node, copy_to_symbol(symbol, src, size, offset, kind));
}

hipError_t Runtime::hipGraphExecMemcpyNodeSetParamsToSymbol(hipGraphExec_t executable,
                                                            hipGraphNode_t node, const void* symbol,
                                                            const void* src, size_t size,
                                                            size_t offset, hipMemcpyKind kind) {
  require(symbol != nullptr, hipErrorInvalidSymbol);
  require(executable_of(executable).copy_of(node).work.direction.value_or(kind) == kind);
  return change(executable, node, copy_to_symbol(symbol, src, size, offset, kind));
}

hipError_t Runtime::hipGraphAddMemsetNode(hipGraphNode_t* node, hipGraph_t graph,
                                          const hipGraphNode_t* after, size_t count,
                                          const hipMemsetParams* fill) {
  return NewNode(node, graph, after, count).add(work_of(fill));
}

hipError_t Runtime::hipGraphMemsetNodeSetParams(hipGraphNode_t node, const hipMemsetParams* fill) {
  return change(node, work_of(fill));
}

hipError_t Runtime::hipGraphExecMemsetNodeSetParams(hipGraphExec_t executable, hipGraphNode_t node,
                                                    const hipMemsetParams* fill) {
  return change(executable, node, work_of(fill));
}

hipError_t Runtime::hipGraphMemsetNodeGetParams(hipGraphNode_t node, hipMemsetParams* fill) {
  const Work& work = node_to_read(node, hipGraphNodeTypeMemset, fill).work;
  *fill = fill_parameters(work);
  return hipSuccess;
}

hipError_t Runtime::hipGraphAddHostNode(hipGraphNode_t* node, hipGraph_t graph,
                                        const hipGraphNode_t* after, size_t count,
                                        const hipHostNodeParams* call) {
  return NewNode(node, graph, after, count).add(work_of(call));
}

hipError_t Runtime::hipGraphHostNodeSetParams(hipGraphNode_t node, const hipHostNodeParams* call) {
  return change(node, work_of(call));
}

hipError_t Runtime::hipGraphExecHostNodeSetParams(hipGraphExec_t executable, hipGraphNode_t node,
                                                  const hipHostNodeParams* call) {
  return change(executable, node, work_of(call));
}

hipError_t Runtime::hipGraphHostNodeGetParams(hipGraphNode_t node, hipHostNodeParams* call) {
  const auto& host =
      *node_to_read(node, hipGraphNodeTypeHost, call).work.commands[0].as<HostFunction>();
  *call = {reinterpret_cast<hipHostFn_t>(host.function), host.data};
  return hipSuccess;
}

hipError_t Runtime::hipGraphAddEventRecordNode(hipGraphNode_t* node, hipGraph_t graph,
                                               const hipGraphNode_t* after, size_t count,
                                               hipEvent_t event) {
  return NewNode(node, graph, after, count).add(work_of(hipGraphNodeTypeEventRecord, event));
}

hipError_t Runtime::hipGraphEventRecordNodeSetEvent(hipGraphNode_t node, hipEvent_t event) {
  return change(node, work_of(hipGraphNodeTypeEventRecord, event));
}

hipError_t Runtime::hipGraphExecEventRecordNodeSetEvent(hipGraphExec_t executable,
                                                        hipGraphNode_t node, hipEvent_t event) {
  return change(executable, node, work_of(hipGraphNodeTypeEventRecord, event));
}

hipError_t Runtime::hipGraphEventRecordNodeGetEvent(hipGraphNode_t node, hipEvent_t* event) {
  *event = node_to_read(node, hipGraphNodeTypeEventRecord, event).work.event;
  return hipSuccess;
}

hipError_t Runtime::hipGraphAddEventWaitNode(hipGraphNode_t* node, hipGraph_t graph,
                                             const hipGraphNode_t* after, size_t count,
                                             hipEvent_t event) {
  return NewNode(node, graph, after, count).add(work_of(hipGraphNodeTypeWaitEvent, event));
}

hipError_t Runtime::hipGraphEventWaitNodeSetEvent(hipGraphNode_t node, hipEvent_t event) {
  return change(node, work_of(hipGraphNodeTypeWaitEvent, event));
}

hipError_t Runtime::hipGraphExecEventWaitNodeSetEvent(hipGraphExec_t executable,
                                                      hipGraphNode_t node, hipEvent_t event) {
  return change(executable, node, work_of(hipGraphNodeTypeWaitEvent, event));
}

hipError_t Runtime::hipGraphEventWaitNodeGetEvent(hipGraphNode_t node, hipEvent_t* event) {
  *event = node_to_read(node, hipGraphNodeTypeWaitEvent, event).work.event;
  return hipSuccess;
}

hipError_t Runtime::hipGraphAddChildGraphNode(hipGraphNode_t* node, hipGraph_t graph,
                                              const hipGraphNode_t* after, size_t count,
                                              hipGraph_t child) {
  return NewNode(node, graph, after, count).add(work_of(child));
}

hipError_t Runtime::hipGraphChildGraphNodeGetGraph(hipGraphNode_t node, hipGraph_t* child) {
  *child = handle_of<hipGraph_t>(*node_to_read(node, hipGraphNodeTypeGraph, child).work.child);
  return hipSuccess;
}

hipError_t Runtime::hipGraphExecChildGraphNodeSetParams(hipGraphExec_t executable,
                                                        hipGraphNode_t node, hipGraph_t handle) {
  Node& copy = executable_of(executable).copy_of(node);
  Graph& child = graph_of(handle);
  require(&child != node_of(node).graph, hipErrorUnknown);
  update(copy, {.type = hipGraphNodeTypeGraph, .child = child.shared_from_this()});
  return hipSuccess;
}

hipError_t Runtime::hipGraphAddMemAllocNode(hipGraphNode_t* node, hipGraph_t graph,
                                            const hipGraphNode_t* after, size_t count,
                                            hipMemAllocNodeParams* parameters) {
  return NewNode(node, graph, after, count).add(allocation_of(parameters));
}

hipError_t Runtime::hipGraphMemAllocNodeGetParams(hipGraphNode_t node,
                                                  hipMemAllocNodeParams* parameters) {
  *parameters = std::any_cast<hipMemAllocNodeParams>(
      node_to_read(node, hipGraphNodeTypeMemAlloc, parameters).work.given);
  return hipSuccess;
}

hipError_t Runtime::hipGraphAddMemFreeNode(hipGraphNode_t* node, hipGraph_t graph,
                                           const hipGraphNode_t* after, size_t count,
                                           void* pointer) {
  require(after == nullptr || count != 0);
  return NewNode(node, graph, after, count).add(free_of_graph_memory(pointer));
}

hipError_t Runtime::hipGraphMemFreeNodeGetParams(hipGraphNode_t node, void* pointer) {
  *static_cast<void**>(pointer) =
      std::any_cast<void*>(node_to_read(node, hipGraphNodeTypeMemFree, pointer).work.given);
  return hipSuccess;
}

}  // namespace understudy::mocks::hip
