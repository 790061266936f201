#include <understudy/conformance.hpp>

#ifdef UNDERSTUDY_UR_HAS_urEnqueueGraphExp

namespace understudy::conformance::ur {
namespace {

// A graph is made by capturing the commands of a queue. A command buffer is the older way.

constexpr std::size_t captured_bytes = 256;

Need graphs(Device device) {
  return feature(device, UR_DEVICE_INFO_GRAPH_RECORD_AND_REPLAY_SUPPORT_EXP);
}

bool is_capturing(ur_queue_handle_t queue) {
  bool answer = false;
  MUST(urQueueIsGraphCaptureEnabledExp(queue, &answer));
  return answer;
}

bool is_empty(ur_exp_graph_handle_t graph) {
  bool answer = false;
  MUST(urGraphIsEmptyExp(graph, &answer));
  return answer;
}

TEST(graph, CapturedWorkRunsAtEachLaunchAndNotBefore) {
  checks("urQueueBeginGraphCaptureExp, urEnqueueGraphExp: captured commands run only in a graph");
  const Bench bench;
  const Memory source = bench.memory(MemoryKind::device, Bytes(captured_bytes, 9));
  const Memory result = bench.memory(MemoryKind::host, Bytes(captured_bytes));
  const Queue other = bench.another_queue();
  MAY_DECLINE_UNLESS(graphs(bench.device), urQueueBeginGraphCaptureExp(bench.queue));
  EXPECT_TRUE(is_capturing(bench.queue));
  EXPECT_FALSE(is_capturing(other));
  SHOULD(urEnqueueUSMMemcpy(bench.queue, false, result.at(), source.at(), captured_bytes, 0,
                            nullptr, nullptr));
  ur_exp_graph_handle_t graph = nullptr;
  MUST(urQueueEndGraphCaptureExp(bench.queue, &graph));
  const AtEnd destroy_graph([&] { SHOULD(urGraphDestroyExp(graph)); });
  EXPECT_FALSE(is_capturing(bench.queue));
  EXPECT_FALSE(is_empty(graph));
  bench.finish();
  expect_bytes(result.seen_by_host(), Bytes(captured_bytes));

  ur_exp_executable_graph_handle_t executable = nullptr;
  MUST(urGraphInstantiateGraphExp(graph, &executable));
  const AtEnd destroy_executable([&] {
    SHOULD(urQueueFinish(bench.queue));
    SHOULD(urGraphExecutableGraphDestroyExp(executable));
  });
  for (const std::uint8_t value : {1, 2}) {
    const Event filled = start_fill(other, source, value);
    Event done;
    MUST(urEnqueueGraphExp(bench.queue, executable, 1, filled.list(), done.out()));
    wait_for(done);
    expect_bytes(result.seen_by_host(), Bytes(captured_bytes, value));
  }
}

TEST(graph, ACaptureIntoOneGivesItBack) {
  checks("urQueueBeginCaptureIntoGraphExp, urQueueEndGraphCaptureExp: the same graph");
  const Bench bench;
  ur_exp_graph_handle_t graph = nullptr;
  MAY_DECLINE_UNLESS(graphs(bench.device), urGraphCreateExp(bench.context, &graph));
  const AtEnd destroy([&] { SHOULD(urGraphDestroyExp(graph)); });
  EXPECT_TRUE(is_empty(graph));
  MUST(urQueueBeginCaptureIntoGraphExp(bench.queue, graph));
  ur_exp_graph_handle_t captured = nullptr;
  MUST(urQueueEndGraphCaptureExp(bench.queue, &captured));
  EXPECT_EQ(captured, graph);
}

}  // namespace
}  // namespace understudy::conformance::ur

#endif
