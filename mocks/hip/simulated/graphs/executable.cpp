// Executable graphs: making them, and changing them afterwards.
// Evidence: clr 5.6.1 to 6.4.3, hip_graph.cpp.

#include "mocks/hip/simulated/graphs/graph.hpp"
#include "mocks/hip/simulated/memory/pointers.hpp"

namespace understudy::mocks::hip {
namespace {

constexpr unsigned use_node_priority = 8;  // older headers lack it

void require_no_cycle(const Graph& graph) {
  for (const Node* node : graph.in_order()) {
    if (node->work.child) require_no_cycle(*node->work.child);
  }
}

hipError_t instantiate(hipGraphExec_t* result, Graph& graph, std::uint64_t flags) {
  require(!graph.is_instantiated || !graph.has_memory_nodes(), hipErrorNotSupported);
  require_no_cycle(graph);
  const auto executable =
      the_machine().objects().create<Executable>(this_thread().device, Rule::leak_graph);
  executable->graph = graph.copy(Graph::Role::executable);
  executable->flags = flags;
  for (const auto& node : executable->graph->nodes) executable->copies[node->handle] = node.get();
  graph.is_instantiated = true;
  *result = handle_of<hipGraphExec_t>(*executable);
  return hipSuccess;
}

Node& switchable(hipGraphExec_t executable, hipGraphNode_t original) {
  Node& copy = executable_of(executable).copy_of(original);
  const hipGraphNodeType type = copy.work.type;
  require(type == hipGraphNodeTypeKernel || type == hipGraphNodeTypeMemcpy ||
          type == hipGraphNodeTypeMemset);
  return copy;
}

/// A fill stays on its device, and keeps its shape unless it is of one row.
bool can_replace_fill(const Access& next, const Access& former) {
  const Allocation* was = memory().allocation_of(former);
  const bool is_on_same_device = was == nullptr || was->id != former.allocation ||
                                 was->device == memory().allocation_of(next)->device;
  return is_on_same_device &&
         (next.region.rows == 1 || (next.region.rows == former.region.rows &&
                                    next.region.width_bytes == former.region.width_bytes));
}

hipGraphExecUpdateResult update_from(const Node& source, Node& copy) {
  const hipGraphNodeType type = source.work.type;
  if (type != copy.work.type) return hipGraphExecUpdateErrorNodeTypeChanged;
  if (type != hipGraphNodeTypeHost && type != hipGraphNodeTypeEmpty &&
      source.graph->device != copy.graph->device)
    return hipGraphExecUpdateErrorUnsupportedFunctionChange;
  if (source.dependencies.size() != copy.dependencies.size())
    return hipGraphExecUpdateErrorTopologyChanged;
  try {
    update(copy, source.work);
  } catch (const ApiError& refusal) {
    return refusal.error == hipErrorInvalidValue ? hipGraphExecUpdateErrorParametersChanged
                                                 : hipGraphExecUpdateErrorNotSupported;
  }
  return hipGraphExecUpdateSuccess;
}

}  // namespace

Node& Executable::copy_of(hipGraphNode_t original) const {
  const auto found = copies.find(node_of(original).handle);
  require(found != copies.end());
  return *found->second;
}

void update(Node& copy, Work work) {
  const Work& former = of_type(copy, work.type).work;
  require(!former.direction || !work.direction || former.direction == work.direction);
  if (work.type == hipGraphNodeTypeMemset) {
    const Access& next = work.commands[0].accesses[0];
    require(memory().allocation_of(next) != nullptr &&
            can_replace_fill(next, former.commands[0].accesses[0]));
  }
  if (!work.child) return copy.set(std::move(work));
  const std::vector<Node*> sources = work.child->in_order();
  const std::vector<Node*> copies = former.child->in_order();
  const auto type_of = [](const Node* node) { return node->work.type; };
  require(std::ranges::equal(sources, copies, {}, type_of, type_of), hipErrorUnknown);
  for (std::size_t index = 0; index < copies.size(); ++index)
    update(*copies[index], sources[index]->work);
}

hipError_t Runtime::hipGraphInstantiate(hipGraphExec_t* executable, hipGraph_t graph,
                                        hipGraphNode_t* /*faulty_node*/, char* /*log*/,
                                        size_t /*log_bytes*/) {
  return hipGraphInstantiateWithFlags(executable, graph, 0);
}

hipError_t Runtime::hipGraphInstantiateWithFlags(hipGraphExec_t* result, hipGraph_t handle,
                                                 unsigned long long flags) {
  require(result != nullptr);
  Graph& graph = graph_of(handle);
  require(flags == 0 || flags == hipGraphInstantiateFlagAutoFreeOnLaunch ||
          (flags == use_node_priority && releases::graph_takes_node_priority.in(rocm())));
  return instantiate(result, graph, flags);
}

#ifdef UNDERSTUDY_HIP_HAS_hipGraphInstantiateWithParams
hipError_t Runtime::hipGraphInstantiateWithParams(hipGraphExec_t* result, hipGraph_t handle,
                                                  hipGraphInstantiateParams* parameters) {
  require(result != nullptr && parameters != nullptr);
  Graph& graph = graph_of(handle);
  const std::uint64_t flags = parameters->flags;
  parameters->result_out = hipGraphInstantiateError;
  require(flags <= use_node_priority && (flags & (flags - 1)) == 0);
  if (flags == hipGraphInstantiateFlagUpload) stream_of(parameters->uploadStream);
  (void)instantiate(result, graph, flags);  // it fails only by ending the call
  parameters->result_out = hipGraphInstantiateSuccess;
  parameters->errNode_out = nullptr;
  return hipSuccess;
}

hipError_t Runtime::hipGraphExecGetFlags(hipGraphExec_t executable, unsigned long long* flags) {
  require(flags != nullptr);
  *flags = executable_of(executable).flags;
  return hipSuccess;
}
#endif

hipError_t Runtime::hipGraphUpload(hipGraphExec_t executable, hipStream_t stream) {
  executable_of(executable);
  stream_of(stream);
  return hipSuccess;
}

// As in ROCm, the nodes before the one that fails are updated.
hipError_t Runtime::hipGraphExecUpdate(hipGraphExec_t executable, hipGraph_t graph,
                                       hipGraphNode_t* faulty_node,
                                       hipGraphExecUpdateResult* result) {
  require(faulty_node != nullptr && result != nullptr);
  const std::vector<Node*> copies = executable_of(executable).graph->in_order();
  const std::vector<Node*> sources = graph_of(graph).in_order();
  *faulty_node = nullptr;
  *result = copies.size() == sources.size() ? hipGraphExecUpdateSuccess
                                            : hipGraphExecUpdateErrorTopologyChanged;
  for (std::size_t index = 0; index < copies.size() && *result == hipGraphExecUpdateSuccess;
       ++index) {
    *result = update_from(*sources[index], *copies[index]);
    if (*result != hipGraphExecUpdateSuccess)
      *faulty_node = handle_of<hipGraphNode_t>(*sources[index]);
  }
  return *result == hipGraphExecUpdateSuccess ? hipSuccess : hipErrorGraphExecUpdateFailure;
}

hipError_t Runtime::hipGraphNodeSetEnabled(hipGraphExec_t executable, hipGraphNode_t node,
                                           unsigned is_enabled) {
  switchable(executable, node).is_enabled = is_enabled != 0;
  return hipSuccess;
}

hipError_t Runtime::hipGraphNodeGetEnabled(hipGraphExec_t executable, hipGraphNode_t node,
                                           unsigned* is_enabled) {
  require(is_enabled != nullptr);
  *is_enabled = switchable(executable, node).is_enabled ? 1 : 0;
  return hipSuccess;
}

// Launches that are pending still run, and its user objects outlive them.
hipError_t Runtime::hipGraphExecDestroy(hipGraphExec_t handle) {
  const auto executable = executable_of(handle).shared_from_this();
  the_machine().objects().destroy(*executable);
  Graph& graph = *executable->graph;
  if (!graph.user_objects.empty() && !scheduler().run_early({executable->latest_launch})) {
    for (const auto& [object, count] : std::exchange(graph.user_objects, {}))
      the_machine().leaks().forget(object->handle);
  }
  graph.destroy();
  return hipSuccess;
}

}  // namespace understudy::mocks::hip
