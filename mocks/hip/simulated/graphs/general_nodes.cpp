// The calls that take a node of any kind, the driver's descriptions, and batches. ROCm 5 has none.
// Evidence: clr 6.3, hip_graph.cpp; 6.4.3's header for batches.

#include "mocks/hip/simulated/graphs/nodes.hpp"
#include "mocks/hip/simulated/streams/values.hpp"

namespace understudy::mocks::hip {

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
