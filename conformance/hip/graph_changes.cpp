#include <atomic>
#include <chrono>
#include <thread>

#include "conformance/hip/graphs.hpp"

namespace understudy::conformance::hip {
namespace {

using graph_changes = WithDevice;

TEST_F(graph_changes, LeaveACloneAsItWas) {
  checks("hipGraphClone: the clone has its own nodes, which hipGraphNodeFindInClone finds");
  const Buffer target(Memory::device);
  Graph graph;
  hipGraphNode_t first = graph.fill({}, target, 1);
  hipGraphNode_t second = graph.fill({first}, target, 2);
  OwnedGraph clone;
  HIP_OK(hipGraphClone(clone.out(), graph));
  hipGraphNode_t copy = nullptr;
  HIP_OK(hipGraphNodeFindInClone(&copy, second, clone));
  hipMemsetParams fill{};
  HIP_OK(hipGraphMemsetNodeGetParams(copy, &fill));
  answer("value_in_clone", fill.value, 2);
  HIP_OK(hipGraphDestroyNode(second));
  answer("edges", edge_count(graph), 0);
  answer("edges_of_clone", edge_count(clone), 1);
  Executable(graph).run();
  EXPECT_TRUE(same_bytes(target.read(), Bytes(odd_size, 1)));
  Executable(clone).run();
  EXPECT_TRUE(same_bytes(target.read(), Bytes(odd_size, 2)));
}

TEST_F(graph_changes, ReachAnExecutableOnlyByAnUpdate) {
  checks("hipGraphExecUpdate: it takes new parameters, and refuses another shape");
  const Buffer target(Memory::device);
  Graph graph;
  hipGraphNode_t node = graph.fill({}, target, 1);
  const Executable executable(graph);
  const hipMemsetParams next = Graph::rows_of(target.data(), 1, 5, odd_size, 1, odd_size);
  HIP_OK(hipGraphMemsetNodeSetParams(node, &next));
  executable.run();
  EXPECT_TRUE(same_bytes(target.read(), Bytes(odd_size, 1)));

  hipGraphNode_t faulty = nullptr;
  hipGraphExecUpdateResult result{};
  answer("same_shape", hipGraphExecUpdate(executable, graph, &faulty, &result), hipSuccess);
  executable.run();
  EXPECT_TRUE(same_bytes(target.read(), Bytes(odd_size, 5)));
  graph.fill({node}, target, 6);
  answer("more_nodes", hipGraphExecUpdate(executable, graph, &faulty, &result),
         hipErrorGraphExecUpdateFailure);
  answer("names_topology", result == hipGraphExecUpdateErrorTopologyChanged, true);
}

TEST_F(graph_changes, CanSwitchANodeOff) {
  checks("hipGraphNodeSetEnabled: a node that is off does nothing, and those after it still run");
  const Buffer skipped(Memory::device);
  const Buffer later(Memory::device);
  Graph graph;
  hipGraphNode_t node = graph.fill({}, skipped, 1);
  graph.fill({node}, later, 2);
  const Executable executable(graph);
  HIP_OK(hipGraphNodeSetEnabled(executable, node, 0));
  executable.run();
  EXPECT_TRUE(same_bytes(skipped.read(), Bytes(odd_size)));
  EXPECT_TRUE(same_bytes(later.read(), Bytes(odd_size, 2)));
}

TEST_F(graph_changes, AnEventNodeOrdersOtherStreams) {
  checks("hipGraphAddEventRecordNode: each launch records the event at that point");
  const Buffer target(Memory::device);
  const Buffer result(Memory::pinned);
  const Event event;
  const Stream launcher;
  const Stream reader;
  Graph graph;
  hipGraphNode_t fill = graph.fill({}, target, 8);
  HIP_OK(hipGraphAddEventRecordNode(&graph.latest, graph, &fill, 1, event));
  const Executable executable(graph);
  HIP_OK(hipGraphLaunch(executable, launcher));
  HIP_OK(hipStreamWaitEvent(reader, event, 0));
  HIP_OK(hipMemcpyAsync(result.data(), target.data(), odd_size, hipMemcpyDefault, reader));
  HIP_OK(hipStreamSynchronize(reader));
  EXPECT_TRUE(same_bytes(result.read(), Bytes(odd_size, 8)));
  HIP_OK(hipStreamSynchronize(launcher));
}

TEST_F(graph_changes, AUserObjectLivesAsLongAsItsGraph) {
  checks("hipGraphRetainUserObject: the destructor runs once, after the last reference has gone");
  static std::atomic<int> destructions;
  destructions = 0;
  hipUserObject_t object = nullptr;
  HIP_OK(hipUserObjectCreate(
      &object, &destructions, [](void*) { ++destructions; }, 1, hipUserObjectNoDestructorSync));
  Graph graph;
  HIP_OK(hipGraphRetainUserObject(graph, object, 1, 0));
  HIP_OK(hipUserObjectRelease(object, 1));
  answer("while_the_graph_lives", destructions.load(), 0);
  HIP_OK(graph.release());
  // CUDA calls it on a thread of its own.
  for (int tries = 0; destructions == 0 && tries < 1000; ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  answer("afterwards", destructions.load(), 1);
}

}  // namespace
}  // namespace understudy::conformance::hip
