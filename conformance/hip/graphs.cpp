#include "conformance/hip/graphs.hpp"

#include <algorithm>

namespace understudy::conformance::hip {
namespace {

using graphs = WithDevice;

TEST_F(graphs, RunAtEachLaunchAndNotBefore) {
  checks("hipGraphLaunch: the nodes run in the order of their edges, on the bytes of that moment");
  for (const Memory kind : {Memory::pinned, Memory::pageable}) {
    const Buffer source(kind, pattern(odd_size, 1));
    const Buffer stop(Memory::device);
    const Buffer result(kind);
    Graph graph;
    graph.copy({graph.copy({}, stop, source)}, result, stop);
    const Executable executable(graph);
    HIP_OK(hipDeviceSynchronize());
    EXPECT_TRUE(same_bytes(result.read(), Bytes(odd_size))) << to_text(kind);
    for (const unsigned salt : {2, 3}) {
      std::ranges::copy(pattern(odd_size, salt), source.data());
      executable.run();
      EXPECT_TRUE(same_bytes(result.read(), pattern(odd_size, salt))) << to_text(kind);
    }
  }
}

TEST_F(graphs, EveryBranchKeepsTheLaunchsPlaceInItsStream) {
  checks("hipGraphLaunch: all of the graph follows earlier work, and later work follows all of it");
  const Buffer source(Memory::device);
  const Buffer left(Memory::pinned);
  const Buffer right(Memory::pinned);
  Graph graph;
  graph.copy({}, left, source);
  graph.copy({}, right, source);
  const Executable executable(graph);
  const Stream stream;
  Gate gate(stream);
  HIP_OK(hipMemsetAsync(source.data(), 1, odd_size, stream));
  HIP_OK(hipGraphLaunch(executable, stream));
  HIP_OK(hipMemsetAsync(source.data(), 2, odd_size, stream));
  gate.open();
  HIP_OK(hipStreamSynchronize(stream));
  EXPECT_TRUE(same_bytes(left.read(), Bytes(odd_size, 1)));
  EXPECT_TRUE(same_bytes(right.read(), Bytes(odd_size, 1)));
}

TEST_F(graphs, AnEdgeMayBeAddedLaterAndPointBackwards) {
  checks("hipGraphAddDependencies: `to` waits for `from`, and an edge exists only once");
  const Buffer memory(Memory::device);
  const Buffer result(Memory::pinned);
  Graph graph;
  hipGraphNode_t to = graph.copy({}, result, memory);
  hipGraphNode_t from = graph.fill({}, memory, 3);
  HIP_OK(hipGraphAddDependencies(graph, &from, &to, 1));
  answer("again", hipGraphAddDependencies(graph, &from, &to, 1), hipErrorInvalidValue);
  answer("to itself", hipGraphAddDependencies(graph, &to, &to, 1), hipErrorInvalidValue);
  Executable(graph).run();
  EXPECT_TRUE(same_bytes(result.read(), Bytes(odd_size, 3)));
}

TEST_F(graphs, AFillSetsRowsOfElements) {
  checks("hipGraphAddMemsetNode: the width is in elements, and the pitch in bytes");
  const Buffer memory(Memory::device, 16);
  Graph graph;
  HIP_OK(graph.try_fill({}, Graph::rows_of(memory.data(), 2, 0x0201, 3, 2, 8)));
  Executable(graph).run();
  EXPECT_TRUE(same_bytes(memory.read(), {1, 2, 1, 2, 1, 2, 0, 0, 1, 2, 1, 2, 1, 2, 0, 0}));
}

TEST_F(graphs, ACopyTakesABoxOutOfABlock) {
  checks("hipGraphAddMemcpyNode: copies as hipMemcpy3D does");
  const Buffer block(Memory::device, pattern(64));
  const Buffer box(Memory::pinned, 4);
  hipMemcpy3DParms copy{};
  copy.srcPtr = {block.data(), 4, 4, 4};
  copy.srcPos = {1, 2, 1};
  copy.dstPtr = {box.data(), 2, 2, 1};
  copy.extent = {2, 1, 2};
  copy.kind = hipMemcpyDeviceToHost;
  Graph graph;
  HIP_OK(hipGraphAddMemcpyNode(&graph.latest, graph, nullptr, 0, &copy));
  Executable(graph).run();
  const Bytes all = pattern(64);
  EXPECT_TRUE(same_bytes(box.read(), {all[25], all[26], all[41], all[42]}));
}

TEST_F(graphs, AChildIsCopiedAndRunsWholeBetweenItsNeighbours) {
  checks("hipGraphAddChildGraphNode, hipGraphAddHostNode: the node's edges hold for all the child");
  const Buffer source(Memory::device);
  const Buffer left(Memory::pinned);
  const Buffer right(Memory::pinned);
  Graph child;
  child.copy({}, left, source);
  child.copy({}, right, source);
  struct Sum {
    const std::uint8_t *left, *right;
    int value;
  } sum{left.data(), right.data(), 0};
  const hipHostNodeParams add{[](void* data) {
                                auto& each = *static_cast<Sum*>(data);
                                each.value = *each.left + *each.right;
                              },
                              &sum};
  Graph graph;
  hipGraphNode_t before = graph.fill({}, source, 4);
  hipGraphNode_t middle = nullptr;
  HIP_OK(hipGraphAddChildGraphNode(&middle, graph, &before, 1, child));
  HIP_OK(child.release());
  HIP_OK(hipGraphAddHostNode(&graph.latest, graph, &middle, 1, &add));
  Executable(graph).run();
  EXPECT_EQ(sum.value, 8);
}

TEST_F(graphs, AnExecutableOutlivesItsGraphUnchanged) {
  checks("hipGraphInstantiate: takes a copy of the graph");
  const Buffer memory(Memory::device);
  Graph graph;
  hipGraphNode_t first = graph.fill({}, memory, 1);
  const Executable executable(graph);
  graph.fill({first}, memory, 2);
  HIP_OK(graph.release());
  executable.run();
  EXPECT_TRUE(same_bytes(memory.read(), Bytes(odd_size, 1)));
}

TEST_F(graphs, BadNodesAreRefused) {
  checks("hipGraphAdd...Node: a node that cannot run is hipErrorInvalidValue");
  const Buffer memory(Memory::device);
  Graph other;
  hipGraphNode_t foreign = other.fill({}, memory, 1);
  Graph graph;
  hipGraphNode_t own = graph.fill({}, memory, 1);
  const auto empty_after = [&](const Nodes& after) {
    return hipGraphAddEmptyNode(&graph.latest, graph, after.data(), after.size());
  };
  answer("own dependency", empty_after({own}), hipSuccess);
  answer("foreign dependency", empty_after({foreign}), hipErrorInvalidValue);
  answer("repeated dependency", empty_after({own, own}), hipErrorInvalidValue);
  answer("element of 3 bytes", graph.try_fill({}, Graph::rows_of(memory.data(), 3, 0, 1, 1, 3)),
         hipErrorInvalidValue);
  answer("no rows", graph.try_fill({}, Graph::rows_of(memory.data(), 1, 0, 1, 0, 1)),
         hipErrorInvalidValue);
  answer("no bytes",
         hipGraphAddMemcpyNode1D(&graph.latest, graph, nullptr, 0, memory.data(), memory.data() + 1,
                                 0, hipMemcpyDefault),
         hipErrorInvalidValue);
}

}  // namespace
}  // namespace understudy::conformance::hip
