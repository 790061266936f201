#pragma once

// What the calls that add, read and change a node share.

#include "mocks/hip/simulated/graphs/graph.hpp"

namespace understudy::mocks::hip {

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

inline hipError_t change(hipGraphNode_t node, Work work) {
  of_type(node_of(node), work.type).set(std::move(work));
  return hipSuccess;
}

// Launches that are pending keep what they were made with.
inline hipError_t change(hipGraphExec_t executable, hipGraphNode_t node, Work work) {
  update(executable_of(executable).copy_of(node), std::move(work));
  return hipSuccess;
}

/// For a call that writes its answer to `result`.
inline Node& node_to_read(hipGraphNode_t node, hipGraphNodeType type, const void* result) {
  require(result != nullptr);
  return of_type(node_of(node), type);
}

}  // namespace understudy::mocks::hip
