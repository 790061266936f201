#pragma once

// Work that is described once, with what waits for what, and launched many times.

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "mocks/machine/machine.hpp"
#include "mocks/machine/streams/stream.hpp"

namespace understudy::mocks::machine {

struct Step {
  /// Asked at each launch, since the memory or the kernel may be gone by then. Unset: a marker.
  std::function<Work(int device)> make_work;
  bool is_kernel = false;
  std::vector<std::size_t> after;
};

/// One step; or, for a child graph, the two markers that enclose its steps.
struct Node : Object {
  static constexpr Kind kind = Kind::node;

  Handle graph = 0;
  std::size_t first_step = 0;
  std::size_t last_step = 0;
};

struct Graph : Object {
  static constexpr Kind kind = Kind::graph;

  std::vector<Step> steps;
  std::vector<std::shared_ptr<Node>> nodes;
};

/// Carries the steps that need not wait for those on the launch's own stream.
struct Branch : Stream {
  static constexpr Kind kind = Kind::branch;
};

/// A copy of a graph's steps, which later changes to the graph leave alone.
class Executable : public Object {
 public:
  static constexpr Kind kind = Kind::executable;

  /// False if the steps wait for each other in a circle.
  [[nodiscard]] bool take_steps_of(const Graph& graph);
  /// Null unless the graph had the node when its steps were taken.
  Step* step_of(const Node& node);

  /// Steps that nothing orders run on different streams, so a missing edge is a race. False after
  /// a deadlock. This may let go of the lock.
  bool launch(Machine& machine, Stream& stream);
  void destroy(Objects& objects);

 private:
  void assign_lanes();
  std::vector<std::shared_ptr<Stream>> lanes_for(Objects& objects, Stream& stream);

  Handle graph_ = 0;
  std::vector<Step> steps_;
  std::vector<std::size_t> order_;    // each step after all that it waits for
  std::vector<std::size_t> lane_of_;  // by step; 0 is the launch's stream
  std::size_t lane_count_ = 0;
  std::map<int, std::vector<std::shared_ptr<Branch>>> branches_by_device_;
};

}  // namespace understudy::mocks::machine
