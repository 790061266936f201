// Graphs, their nodes and their edges.
// Evidence: clr 5.6.1 to 6.4.3, hip_graph.cpp.

#include "mocks/hip/simulated/graphs/graph.hpp"

#include <set>

#include "harness/support/containers.hpp"
#include "mocks/hip/simulated/graphs/capture.hpp"
#include "mocks/hip/simulated/memory/pointers.hpp"

namespace understudy::mocks::hip {
namespace {

Node& node_in(const Graph& graph, hipGraphNode_t handle) {
  Node& node = node_of(handle);
  require(node.graph == &graph);
  return node;
}

void link(Node& from, Node& to) {
  from.dependents.push_back(&to);
  to.dependencies.push_back(&from);
}

/// With no array, it only counts them.
hipError_t list(const std::vector<Node*>& nodes, hipGraphNode_t* array, size_t* count) {
  require(count != nullptr);
  if (array != nullptr) checked_array(array, *count);
  for (std::size_t index = 0; array != nullptr && index < *count; ++index)
    array[index] = index < nodes.size() ? handle_of<hipGraphNode_t>(*nodes[index]) : nullptr;
  *count = array != nullptr ? std::min(*count, nodes.size()) : nodes.size();
  return hipSuccess;
}

}  // namespace

void Node::set(Work next) {
  if (next.type == hipGraphNodeTypeMemAlloc) ++next.memory->block.graph_nodes;
  const Work former = std::exchange(work, std::move(next));
  if (former.type == hipGraphNodeTypeMemAlloc && --former.memory->block.graph_nodes == 0)
    the_machine().memory().release_block(*former.memory);
  if (former.child) former.child->destroy();
}

Node& Graph::add(Work work, std::span<Node* const> dependencies) {
  Node& node = *nodes.emplace_back(
      role == Role::executable ? std::make_shared<Node>()
                               : the_machine().objects().create<Node>(device, std::nullopt));
  node.graph = this;
  node.first_original = node.handle;
  node.set(std::move(work));
  for (Node* each : dependencies) link(*each, node);
  return node;
}

void Graph::remove(Node& node) {
  for (Node* each : node.dependencies) std::erase(each->dependents, &node);
  for (Node* each : node.dependents) std::erase(each->dependencies, &node);
  const auto place = std::ranges::find(nodes, &node, &std::shared_ptr<Node>::get);
  const std::shared_ptr<Node> keep = std::move(*place);
  nodes.erase(place);
  the_machine().objects().destroy(node);
  node.set({});
}

std::shared_ptr<Graph> Graph::copy(Role as) const {
  const auto result =
      as == Role::executable
          ? std::make_shared<Graph>()
          : the_machine().objects().create<Graph>(
                device, as == Role::programs ? std::optional(Rule::leak_graph) : std::nullopt);
  result->device = device;
  result->role = as;
  result->is_clone = true;
  std::unordered_map<const Node*, Node*> copies;
  for (const auto& node : nodes) {
    Work work = node->work;
    if (work.child) work.child = work.child->copy(as == Role::executable ? as : Role::child);
    Node& copy = *(copies[node.get()] = &result->add(std::move(work), {}));
    if (as == Role::executable) copy.handle = node->handle;
    copy.first_original = node->first_original;
    copy.attributes = node->attributes;
  }
  for (const auto& node : nodes) {
    for (const Node* later : node->dependents)
      copies[node.get()]->dependents.push_back(copies[later]);
    for (const Node* earlier : node->dependencies)
      copies[node.get()]->dependencies.push_back(copies[earlier]);
  }
  for (const auto& [object, count] : user_objects) {
    if (object->references != 0) object->references += result->user_objects[object] = count;
  }
  return result;
}

std::vector<Node*> Graph::in_order() const {
  std::vector<Node*> order;
  std::unordered_map<const Node*, std::size_t> placed_dependencies;
  for (const auto& node : nodes) {
    if (node->dependencies.empty()) order.push_back(node.get());
  }
  for (std::size_t next = 0; next < order.size(); ++next) {
    for (Node* later : order[next]->dependents) {
      const std::size_t count = later->dependencies.size();
      if (count == 1 || ++placed_dependencies[later] == count) order.push_back(later);
    }
  }
  require(order.size() == nodes.size());
  return order;
}

bool Graph::has_memory_nodes() const {
  return std::ranges::any_of(nodes, [](const auto& node) { return node->work.memory != nullptr; });
}

void Graph::destroy() {
  const auto keep = shared_from_this();
  if (role != Role::executable) {
    for (const auto& node : nodes) the_machine().objects().destroy(*node);
    the_machine().objects().destroy(*this);
  }
  for (const auto& node : std::exchange(nodes, {})) node->set({});
  for (const auto& [object, count] : std::exchange(user_objects, {})) object->release(count);
}

std::vector<Node*> nodes_in(const Graph& graph, const hipGraphNode_t* handles, std::size_t count) {
  require(count == 0 || handles != nullptr);
  std::vector<Node*> nodes;
  for (std::size_t index = 0; index < count; ++index)
    nodes.push_back(&node_in(graph, handles[index]));
  require(std::set(nodes.begin(), nodes.end()).size() == count);
  return nodes;
}

hipError_t Runtime::hipGraphCreate(hipGraph_t* graph, unsigned flags) {
  require(graph != nullptr && flags == 0);
  *graph = handle_of<hipGraph_t>(
      *the_machine().objects().create<Graph>(this_thread().device, Rule::leak_graph));
  return hipSuccess;
}

hipError_t Runtime::hipGraphDestroy(hipGraph_t handle) {
  require(handle != nullptr);
  auto& graph = object_of<Graph>(handle, hipErrorIllegalState);
  if (graph.role == Graph::Role::child) {
    return reject(hipErrorIllegalState, Rule::bad_free,
                  simulation().name_of(graph.handle) + " belongs to a node of another graph");
  }
  spoil_capture_into(graph);
  graph.destroy();
  return hipSuccess;
}

hipError_t Runtime::hipGraphClone(hipGraph_t* clone, hipGraph_t handle) {
  require(clone != nullptr);
  const Graph& graph = graph_of(handle);
  require(!graph.has_memory_nodes(), hipErrorNotSupported);
  *clone = handle_of<hipGraph_t>(*graph.copy(Graph::Role::programs));
  return hipSuccess;
}

hipError_t Runtime::hipGraphNodeFindInClone(hipGraphNode_t* result, hipGraphNode_t original,
                                            hipGraph_t handle) {
  const Graph& clone = graph_of(handle);
  require(result != nullptr && clone.is_clone);
  const auto found =
      std::ranges::find(clone.nodes, node_of(original).first_original, &Node::first_original);
  require(found != clone.nodes.end());
  *result = handle_of<hipGraphNode_t>(**found);
  return hipSuccess;
}

hipError_t Runtime::hipGraphDestroyNode(hipGraphNode_t handle) {
  Node& node = node_of(handle);
  require(node.work.memory == nullptr, hipErrorNotSupported);
  node.graph->remove(node);
  return hipSuccess;
}

// As in ROCm, the edges before one that exists already are added.
hipError_t Runtime::hipGraphAddDependencies(hipGraph_t handle, const hipGraphNode_t* from,
                                            const hipGraphNode_t* to, size_t count) {
  const Graph& graph = graph_of(handle);
  require(count == 0 || (from != nullptr && to != nullptr));
  for (std::size_t index = 0; index < count; ++index) {
    require(&node_in(graph, from[index]) != &node_in(graph, to[index]));
  }
  for (std::size_t index = 0; index < count; ++index) {
    require(!contains(node_of(to[index]).dependencies, &node_of(from[index])));
    link(node_of(from[index]), node_of(to[index]));
  }
  return hipSuccess;
}

hipError_t Runtime::hipGraphRemoveDependencies(hipGraph_t handle, const hipGraphNode_t* from,
                                               const hipGraphNode_t* to, size_t count) {
  const Graph& graph = graph_of(handle);
  require(count == 0 || (from != nullptr && to != nullptr));
  for (std::size_t index = 0; index < count; ++index) {
    Node& earlier = node_in(graph, from[index]);
    Node& later = node_in(graph, to[index]);
    require(std::erase(later.dependencies, &earlier) == 1);
    std::erase(earlier.dependents, &later);
  }
  return hipSuccess;
}

hipError_t Runtime::hipGraphGetEdges(hipGraph_t handle, hipGraphNode_t* from, hipGraphNode_t* to,
                                     size_t* count) {
  require(count != nullptr && (from == nullptr) == (to == nullptr));
  std::vector<Node*> starts;
  std::vector<Node*> ends;
  for (const auto& node : graph_of(handle).nodes) {
    starts.insert(starts.end(), node->dependents.size(), node.get());
    ends.insert(ends.end(), node->dependents.begin(), node->dependents.end());
  }
  std::size_t room = *count;
  (void)list(starts, from, &room);
  return list(ends, to, count);
}

hipError_t Runtime::hipGraphGetNodes(hipGraph_t graph, hipGraphNode_t* nodes, size_t* count) {
  return list(graph_of(graph).in_order(), nodes, count);
}

hipError_t Runtime::hipGraphGetRootNodes(hipGraph_t graph, hipGraphNode_t* nodes, size_t* count) {
  std::vector<Node*> roots;
  for (const auto& node : graph_of(graph).nodes) {
    if (node->dependencies.empty()) roots.push_back(node.get());
  }
  return list(roots, nodes, count);
}

hipError_t Runtime::hipGraphNodeGetDependencies(hipGraphNode_t node, hipGraphNode_t* nodes,
                                                size_t* count) {
  return list(node_of(node).dependencies, nodes, count);
}

hipError_t Runtime::hipGraphNodeGetDependentNodes(hipGraphNode_t node, hipGraphNode_t* nodes,
                                                  size_t* count) {
  return list(node_of(node).dependents, nodes, count);
}

hipError_t Runtime::hipGraphNodeGetType(hipGraphNode_t node, hipGraphNodeType* type) {
  require(type != nullptr);
  *type = node_of(node).work.type;
  return hipSuccess;
}

}  // namespace understudy::mocks::hip
