// Adding, reading and changing each kind of node.
// Evidence: clr 5.6.1 to 6.4.3, hip_graph.cpp and hip_graph_internal.{hpp,cpp}.

#include <set>

#include "mocks/hip/simulated/devices/device_state.hpp"
#include "mocks/hip/simulated/graphs/graph.hpp"
#include "mocks/hip/simulated/memory/pointers.hpp"
#include "mocks/hip/simulated/modules/fat_binary.hpp"
#include "mocks/hip/simulated/streams/values.hpp"

namespace understudy::mocks::hip {
namespace {

/// The first four arguments of each call that adds a node. Ends the call where one is bad.
class NewNode {
 public:
  NewNode(hipGraphNode_t* result, hipGraph_t graph, const hipGraphNode_t* after, std::size_t count)
      : result_(result), graph_(graph_of(graph)), after_(nodes_in(graph_, after, count)) {
    require(result != nullptr);
  }

  hipError_t add(Work work) {
    *result_ = handle_of<hipGraphNode_t>(graph_.add(std::move(work), after_));
    return hipSuccess;
  }

 private:
  hipGraphNode_t* result_;
  Graph& graph_;
  std::vector<Node*> after_;
};

hipError_t change(hipGraphNode_t node, Work work) {
  of_type(node_of(node), work.type).set(std::move(work));
  return hipSuccess;
}

// Launches that are pending keep what they were made with.
hipError_t change(hipGraphExec_t executable, hipGraphNode_t node, Work work) {
  update(executable_of(executable).copy_of(node), std::move(work));
  return hipSuccess;
}

/// For a call that writes its answer to `result`.
Node& node_to_read(hipGraphNode_t node, hipGraphNodeType type, const void* result) {
  require(result != nullptr);
  return of_type(node_of(node), type);
}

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

#ifdef UNDERSTUDY_HIP_HAS_hipGraphAddNode
namespace {

// ROCm 7 takes the runtime's description of a fill, in place of one with the same fields.
template <class Description>
Description description_taken_by(hipError_t (*)(hipGraphExec_t, hipGraphNode_t, const Description*,
                                                hipCtx_t));
using DriverFill = decltype(description_taken_by(&Runtime::hipDrvGraphExecMemsetNodeSetParams));

Work driver_fill(const DriverFill* fill) {
  require(fill != nullptr);
  const hipMemsetParams same{fill->dst,   fill->elementSize, fill->height,
                             fill->pitch, fill->value,       fill->width};
  return work_of(&same);
}

struct Batch {
  hipBatchMemOpNodeParams parameters;
  std::vector<hipStreamBatchMemOpParams> operations;
};

Work batch_of(const hipBatchMemOpNodeParams* batch) {
  require(batch != nullptr && batch->ctx != nullptr);
  const DescribingGraph describing;
  std::vector<Command> commands = commands_of_batch(batch->paramArray, batch->count, batch->flags);
  return {batch_node_type, std::move(commands),
          Batch{*batch, {batch->paramArray, batch->paramArray + batch->count}}};
}

/// All but those that can only be added.
Work changeable_work(const hipGraphNodeParams* any) {
  require(any != nullptr);
  switch (any->type) {
    case hipGraphNodeTypeKernel:
      return work_of(&any->kernel);
    case hipGraphNodeTypeMemcpy:
      return work_of(&any->memcpy.copyParams);
    case hipGraphNodeTypeMemset:
      return work_of(&any->memset);
    case hipGraphNodeTypeHost:
      return work_of(&any->host);
    case hipGraphNodeTypeGraph:
      return {.type = any->type, .child = graph_of(any->graph.graph).shared_from_this()};
    case hipGraphNodeTypeWaitEvent:
      return work_of(any->type, any->eventWait.event);
    case hipGraphNodeTypeEventRecord:
      return work_of(any->type, any->eventRecord.event);
    case hipGraphNodeTypeExtSemaphoreSignal:
    case hipGraphNodeTypeExtSemaphoreWait:
    case hipGraphNodeTypeMemAlloc:
    case hipGraphNodeTypeMemFree:
      throw ApiError{hipErrorNotSupported};
    default:
      throw ApiError{hipErrorInvalidValue};
  }
}

Work with_own_child(Work work) {
  if (work.child) work.child = work.child->copy(Graph::Role::child);
  return work;
}

}  // namespace

hipError_t Runtime::hipGraphAddNode(hipGraphNode_t* node, hipGraph_t graph,
                                    const hipGraphNode_t* after, size_t count,
                                    hipGraphNodeParams* any) {
  NewNode added(node, graph, after, count);
  require(any != nullptr);
  if (any->type == hipGraphNodeTypeMemAlloc) return added.add(allocation_of(&any->alloc));
  if (any->type == hipGraphNodeTypeMemFree) return added.add(free_of(any->free.dptr));
  return added.add(with_own_child(changeable_work(any)));
}

hipError_t Runtime::hipGraphNodeSetParams(hipGraphNode_t node, hipGraphNodeParams* any) {
  Work work = changeable_work(any);
  of_type(node_of(node), work.type);
  return change(node, with_own_child(std::move(work)));
}

hipError_t Runtime::hipGraphExecNodeSetParams(hipGraphExec_t executable, hipGraphNode_t node,
                                              hipGraphNodeParams* any) {
  return change(executable, node, changeable_work(any));
}

hipError_t Runtime::hipDrvGraphAddMemcpyNode(hipGraphNode_t* node, hipGraph_t graph,
                                             const hipGraphNode_t* after, size_t count,
                                             const HIP_MEMCPY3D* copy, hipCtx_t context) {
  require(context != nullptr);
  return NewNode(node, graph, after, count).add(work_of(copy));
}

hipError_t Runtime::hipDrvGraphMemcpyNodeSetParams(hipGraphNode_t node, const HIP_MEMCPY3D* copy) {
  return change(node, work_of(copy));
}

hipError_t Runtime::hipDrvGraphExecMemcpyNodeSetParams(hipGraphExec_t executable,
                                                       hipGraphNode_t node,
                                                       const HIP_MEMCPY3D* copy,
                                                       hipCtx_t /*context*/) {
  return change(executable, node, work_of(copy));
}

hipError_t Runtime::hipDrvGraphMemcpyNodeGetParams(hipGraphNode_t node, HIP_MEMCPY3D* copy) {
  const auto* given =
      std::any_cast<HIP_MEMCPY3D>(&node_to_read(node, hipGraphNodeTypeMemcpy, copy).work.given);
  require(given != nullptr);
  *copy = *given;
  return hipSuccess;
}

hipError_t Runtime::hipDrvGraphAddMemsetNode(hipGraphNode_t* node, hipGraph_t graph,
                                             const hipGraphNode_t* after, size_t count,
                                             const DriverFill* fill, hipCtx_t /*context*/) {
  return NewNode(node, graph, after, count).add(driver_fill(fill));
}

hipError_t Runtime::hipDrvGraphExecMemsetNodeSetParams(hipGraphExec_t executable,
                                                       hipGraphNode_t node, const DriverFill* fill,
                                                       hipCtx_t /*context*/) {
  return change(executable, node, driver_fill(fill));
}

hipError_t Runtime::hipDrvGraphAddMemFreeNode(hipGraphNode_t* node, hipGraph_t graph,
                                              const hipGraphNode_t* after, size_t count,
                                              hipDeviceptr_t pointer) {
  require(after == nullptr || count != 0);
  return NewNode(node, graph, after, count).add(free_of(pointer));
}

hipError_t Runtime::hipGraphAddBatchMemOpNode(hipGraphNode_t* node, hipGraph_t graph,
                                              const hipGraphNode_t* after, size_t count,
                                              const hipBatchMemOpNodeParams* batch) {
  return NewNode(node, graph, after, count).add(batch_of(batch));
}

hipError_t Runtime::hipGraphExecBatchMemOpNodeSetParams(hipGraphExec_t executable,
                                                        hipGraphNode_t node,
                                                        const hipBatchMemOpNodeParams* batch) {
  return change(executable, node, batch_of(batch));
}

hipError_t Runtime::hipGraphBatchMemOpNodeSetParams(hipGraphNode_t node,
                                                    hipBatchMemOpNodeParams* batch) {
  return change(node, batch_of(batch));
}

hipError_t Runtime::hipGraphBatchMemOpNodeGetParams(hipGraphNode_t node,
                                                    hipBatchMemOpNodeParams* batch) {
  auto* given = std::any_cast<Batch>(&node_to_read(node, batch_node_type, batch).work.given);
  require(given != nullptr);
  *batch = given->parameters;
  batch->paramArray = given->operations.data();
  return hipSuccess;
}
#endif

}  // namespace understudy::mocks::hip
