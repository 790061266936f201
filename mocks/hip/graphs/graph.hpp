#pragma once

// What the calls on graphs share.

#include <span>

#include "mocks/hip/call.hpp"
#include "mocks/machine/streams/graphs.hpp"

namespace understudy::mocks::hip {

inline machine::Graph& graph_of(hipGraph_t handle) {
  return object_of<machine::Graph>(handle, hipErrorInvalidValue);
}

inline machine::Node& node_of(hipGraphNode_t handle) {
  return object_of<machine::Node>(handle, hipErrorInvalidValue);
}

/// The first four arguments of each call that adds a node. Ends the call where one is bad.
class NewNode {
 public:
  NewNode(hipGraphNode_t* result, hipGraph_t graph, const hipGraphNode_t* dependencies,
          std::size_t count);

  hipError_t add(machine::Step step);
  hipError_t add_child(const machine::Graph& child);

 private:
  hipError_t name_steps_from(std::size_t first_step);

  hipGraphNode_t* result_;
  machine::Graph& graph_;
  std::vector<std::size_t> after_;
};

}  // namespace understudy::mocks::hip
