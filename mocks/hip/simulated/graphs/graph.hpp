#pragma once

// What the calls on graphs share.

#include <algorithm>
#include <map>
#include <span>
#include <unordered_map>
#include <vector>

#include "mocks/hip/simulated/graphs/work.hpp"

namespace understudy::mocks::hip {

struct Node : machine::Object {
  static constexpr machine::Kind kind = machine::Kind::node;

  /// Gives up what it holds for its work until now.
  void set(Work next);

  Graph* graph = nullptr;
  Handle first_original = 0;  // its own handle, unless it is a copy
  Work work;
  std::vector<Node*> dependencies;
  std::vector<Node*> dependents;
  bool is_enabled = true;
  std::map<int, hipKernelNodeAttrValue> attributes;
  std::vector<void*> argument_pointers;  // that the program was last given
};

struct UserObject : machine::Object, std::enable_shared_from_this<UserObject> {
  static constexpr machine::Kind kind = machine::Kind::user_object;

  /// The last one calls the program's destructor, without the lock.
  void release(std::uint64_t count);

  void* data = nullptr;
  hipHostFn_t destructor = nullptr;
  std::uint64_t references = 0;
  bool is_moved = false;  // to a graph, so that the program's own releases do nothing
};

/// An executable's copy has no handles of its own: it and its nodes carry those of the original.
struct Graph : machine::Object, std::enable_shared_from_this<Graph> {
  static constexpr machine::Kind kind = machine::Kind::graph;

  enum class Role : std::uint8_t { programs, child, executable };

  /// The dependencies are its own nodes.
  Node& add(Work work, std::span<Node* const> dependencies);
  void remove(Node& node);
  [[nodiscard]] std::shared_ptr<Graph> copy(Role as) const;
  /// Each after its dependencies. Ends the call where there is a cycle.
  [[nodiscard]] std::vector<Node*> in_order() const;
  [[nodiscard]] bool has_memory_nodes() const;
  /// May let go of the lock.
  void destroy();

  Role role = Role::programs;
  std::vector<std::shared_ptr<Node>> nodes;                           // oldest first
  std::map<std::shared_ptr<UserObject>, std::uint64_t> user_objects;  // with its references
  bool is_clone = false;
  bool is_instantiated = false;
};

struct Executable : machine::Object, std::enable_shared_from_this<Executable> {
  static constexpr machine::Kind kind = machine::Kind::executable;

  /// Its copy of that node. Ends the call where it has none.
  [[nodiscard]] Node& copy_of(hipGraphNode_t original) const;

  std::shared_ptr<Graph> graph;
  std::unordered_map<Handle, Node*> copies;
  std::uint64_t flags = 0;
  Position latest_launch;
};

inline Graph& graph_of(hipGraph_t handle) { return object_of<Graph>(handle, hipErrorInvalidValue); }

inline Node& node_of(hipGraphNode_t handle) {
  return object_of<Node>(handle, hipErrorInvalidValue);
}

inline Node& of_type(Node& node, hipGraphNodeType type) {
  require(node.work.type == type);
  return node;
}

inline Executable& executable_of(hipGraphExec_t handle) {
  return object_of<Executable>(handle, hipErrorInvalidValue);
}

/// Ends the call unless they are nodes of that graph, each given once.
std::vector<Node*> nodes_in(const Graph& graph, const hipGraphNode_t* handles, std::size_t count);

/// Changes an executable's copy of a node. Ends the call where ROCm would not.
void update(Node& copy, Work work);

}  // namespace understudy::mocks::hip
