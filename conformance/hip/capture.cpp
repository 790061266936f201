#include "conformance/hip/graphs.hpp"

namespace understudy::conformance::hip {
namespace {

using capture = WithDevice;

hipStreamCaptureStatus status_of(hipStream_t stream) {
  hipStreamCaptureStatus status{};
  HIP_OK(hipStreamIsCapturing(stream, &status));
  return status;
}

/// Only the simulator names a spoiled capture.
void expect_spoiled_capture() {
  if (cases::simulator().met) expect_finding("spoiled-capture");
}

TEST_F(capture, RunsNothingUntilEachLaunch) {
  checks("hipStreamBeginCapture: the stream's work becomes nodes, and runs when the graph does");
  const Buffer target(Memory::device);
  const Buffer result(Memory::pinned);
  const Stream stream;
  OwnedGraph graph;
  HIP_OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  answer("is_active", status_of(stream) == hipStreamCaptureStatusActive, true);
  HIP_OK(hipMemsetAsync(target.data(), 7, odd_size, stream));
  HIP_OK(hipMemcpyAsync(result.data(), target.data(), odd_size, hipMemcpyDefault, stream));
  HIP_OK(hipStreamEndCapture(stream, graph.out()));
  answer("has_ended", status_of(stream) == hipStreamCaptureStatusNone, true);
  answer("nodes", node_count(graph), 2);
  HIP_OK(hipDeviceSynchronize());
  EXPECT_TRUE(same_bytes(target.read(), Bytes(odd_size)));
  Executable(graph).run();
  EXPECT_TRUE(same_bytes(result.read(), Bytes(odd_size, 7)));
}

TEST_F(capture, ForksAndJoinsByEvents) {
  checks("hipStreamWaitEvent: a stream that waits for a captured event joins the capture");
  const Buffer first(Memory::device);
  const Buffer left(Memory::device);
  const Buffer right(Memory::device);
  const Stream origin;
  const Stream branch;
  const Event fork;
  const Event join;
  OwnedGraph graph;
  HIP_OK(hipStreamBeginCapture(origin, hipStreamCaptureModeThreadLocal));
  HIP_OK(hipMemsetAsync(first.data(), 3, odd_size, origin));
  HIP_OK(hipEventRecord(fork, origin));
  HIP_OK(hipStreamWaitEvent(branch, fork, 0));
  HIP_OK(hipMemcpyAsync(left.data(), first.data(), odd_size, hipMemcpyDefault, origin));
  HIP_OK(hipMemcpyAsync(right.data(), first.data(), odd_size, hipMemcpyDefault, branch));
  HIP_OK(hipEventRecord(join, branch));
  HIP_OK(hipStreamWaitEvent(origin, join, 0));
  HIP_OK(hipMemsetAsync(first.data(), 4, odd_size, origin));
  HIP_OK(hipStreamEndCapture(origin, graph.out()));
  answer("branch_has_left", status_of(branch) == hipStreamCaptureStatusNone, true);
  answer("edges", edge_count(graph), 4);
  Executable(graph).run();
  EXPECT_TRUE(same_bytes(left.read(), Bytes(odd_size, 3)));
  EXPECT_TRUE(same_bytes(right.read(), Bytes(odd_size, 3)));
  EXPECT_TRUE(same_bytes(first.read(), Bytes(odd_size, 4)));
}

TEST_F(capture, IsSpoiledByAQuery) {
  checks("hipStreamQuery: a capturing stream refuses it, and the capture then gives no graph");
  expect_spoiled_capture();
  const Stream stream;
  hipGraph_t graph = nullptr;
  HIP_OK(hipStreamBeginCapture(stream, hipStreamCaptureModeRelaxed));
  answer("query", hipStreamQuery(stream), hipErrorStreamCaptureUnsupported);
  answer("is_invalidated", status_of(stream) == hipStreamCaptureStatusInvalidated, true);
  answer("end", hipStreamEndCapture(stream, &graph), hipErrorStreamCaptureInvalidated);
  answer("has_graph", graph != nullptr, false);
}

TEST_F(capture, AllowsAnAllocationOnlyWhenRelaxed) {
  checks("hipThreadExchangeStreamCaptureMode: the thread's mode decides whether hipMalloc spoils");
  expect_spoiled_capture();
  const Stream stream;
  void* allowed = nullptr;
  void* refused = nullptr;
  hipGraph_t graph = nullptr;
  hipStreamCaptureMode mode = hipStreamCaptureModeRelaxed;
  HIP_OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  HIP_OK(hipThreadExchangeStreamCaptureMode(&mode));
  answer("relaxed", hipMalloc(&allowed, odd_size), hipSuccess);
  HIP_OK(hipThreadExchangeStreamCaptureMode(&mode));
  answer("global", hipMalloc(&refused, odd_size), hipErrorStreamCaptureUnsupported);
  answer("end", hipStreamEndCapture(stream, &graph), hipErrorStreamCaptureInvalidated);
  HIP_OK(hipFree(allowed));
}

TEST_F(capture, RefusesToBeginOrEndOutOfTurn) {
  checks("hipStreamBeginCapture: not on the null stream, and not twice; no end without a start");
  const Stream stream;
  OwnedGraph graph;
  hipGraph_t none = nullptr;
  answer("null", hipStreamBeginCapture(nullptr, hipStreamCaptureModeGlobal),
         hipErrorStreamCaptureUnsupported);
  answer("early_end", hipStreamEndCapture(stream, &none), hipErrorIllegalState);
  HIP_OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  answer("twice", hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal), hipErrorIllegalState);
  HIP_OK(hipStreamEndCapture(stream, graph.out()));
}

TEST_F(capture, TurnsAllocationsIntoNodes) {
  checks("hipMallocAsync: under capture, the memory lives from its node to that of its free");
  NEEDS(memory_pools());
  const Buffer result(Memory::device);
  const Stream stream;
  OwnedGraph graph;
  void* scratch = nullptr;
  HIP_OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  HIP_OK(hipMallocAsync(&scratch, odd_size, stream));
  HIP_OK(hipMemsetAsync(scratch, 9, odd_size, stream));
  HIP_OK(hipMemcpyAsync(result.data(), scratch, odd_size, hipMemcpyDeviceToDevice, stream));
  HIP_OK(hipFreeAsync(scratch, stream));
  HIP_OK(hipStreamEndCapture(stream, graph.out()));
  answer("nodes", node_count(graph), 4);
  const Executable executable(graph);
  for (int launch = 0; launch < 2; ++launch) {
    write_bytes(result.data(), Bytes(odd_size));
    executable.run();
    EXPECT_TRUE(same_bytes(result.read(), Bytes(odd_size, 9)));
  }
}

}  // namespace
}  // namespace understudy::conformance::hip
