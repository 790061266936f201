// The checker over a runtime that it cannot see into. CI runs this under `understudy run
// --forwarded`; it must pass under `--tier device` too.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <chrono>
#include <semaphore>
#include <thread>
#include <understudy/call_log.hpp>
#include <understudy/finding.hpp>
#include <understudy/hip.hpp>

#include "harness/runtime/simulator.hpp"

#define OK(call) ASSERT_EQ(call, hipSuccess)

namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

constexpr std::size_t size = 256;

std::vector<std::string> rules() {
  std::vector<std::string> ids;
  for (const understudy::Finding& finding : understudy::take_findings())
    ids.push_back(finding.rule);
  return ids;
}

class Forwarder : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_TRUE(understudy::controls::has_forwarder());
    OK(hipSetDevice(0));
    OK(hipMalloc(&memory, size));
    OK(hipStreamCreateWithFlags(&first, hipStreamNonBlocking));
    OK(hipStreamCreateWithFlags(&second, hipStreamNonBlocking));
    OK(hipEventCreate(&event));
    // CUDA loads what fills need at their first use, and waits for the device then.
    OK(hipMemsetAsync(memory, 0, size, first));
    OK(hipMemset2DAsync(memory, 16, 0, 8, 16, first));
    OK(hipStreamSynchronize(first));
  }

  void TearDown() override {
    open();
    OK(hipEventDestroy(event));
    OK(hipStreamDestroy(first));
    OK(hipStreamDestroy(second));
    OK(hipFree(memory));
    understudy::controls::leak_watch()->report_leaks();
    EXPECT_THAT(rules(), IsEmpty());
  }

  /// What follows on the stream stays pending until `open`.
  void hold(hipStream_t stream) {
    const auto wait = [](void* gate) {
      static_cast<std::binary_semaphore*>(gate)->try_acquire_for(std::chrono::seconds(20));
    };
    OK(hipLaunchHostFunc(stream, wait, &gate_));
    is_held_ = true;
  }
  void open() {
    if (std::exchange(is_held_, false)) gate_.release();
    OK(hipDeviceSynchronize());
  }

  char* memory = nullptr;
  hipStream_t first = nullptr;
  hipStream_t second = nullptr;
  hipEvent_t event = nullptr;

 private:
  std::binary_semaphore gate_{0};
  bool is_held_ = false;
};

TEST_F(Forwarder, NamesARaceWithPendingWork) {
  hold(first);
  OK(hipMemsetAsync(memory, 1, size, first));
  OK(hipMemsetAsync(memory + 8, 2, 8, second));
  const std::vector<understudy::Finding> findings = understudy::take_findings();
  ASSERT_EQ(findings.size(), 1);
  EXPECT_THAT(findings[0].message,
              testing::MatchesRegex("hipMemsetAsync on stream#[0-9]+ writes buffer#[0-9]+.8, .*"));
  EXPECT_EQ(findings[0].origin.stack.at(0).line + 1, findings[0].call.stack.at(0).line);
}

TEST_F(Forwarder, NamesARaceWithWorkThatIsNotTheLastOfItsStream) {
  hold(first);
  OK(hipMemsetAsync(memory, 1, 64, first));
  OK(hipMemsetAsync(memory + 64, 1, 64, first));
  OK(hipMemsetAsync(memory, 2, 64, second));
  EXPECT_THAT(rules(), ElementsAre("race"));
}

TEST_F(Forwarder, NamesARaceWithWorkThatOnlyMarkersFollow) {
  hold(first);
  OK(hipMemsetAsync(memory, 1, size, first));
  OK(hipEventRecord(event, first));
  OK(hipStreamQuery(second));
  OK(hipMemsetAsync(memory, 2, size, second));
  EXPECT_THAT(rules(), ElementsAre("race"));
}

TEST_F(Forwarder, TellsRowsFromTheGapsBetweenThem) {
  hold(first);
  OK(hipMemset2DAsync(memory, 16, 1, 8, 16, first));
  OK(hipMemset2DAsync(memory + 8, 16, 2, 8, 15, second));
  EXPECT_THAT(rules(), IsEmpty());
  OK(hipMemset2DAsync(memory + 4, 16, 2, 8, 15, second));
  EXPECT_THAT(rules(), ElementsAre("race"));
}

TEST_F(Forwarder, AnEventOrdersStreams) {
  hold(first);
  OK(hipMemsetAsync(memory, 1, size, first));
  OK(hipEventRecord(event, first));
  OK(hipStreamWaitEvent(second, event, 0));
  OK(hipMemsetAsync(memory, 2, size, second));
}

TEST_F(Forwarder, TheNullStreamOrdersOnlyBlockingStreams) {
  hipStream_t blocking = nullptr;
  OK(hipStreamCreate(&blocking));
  hold(blocking);
  OK(hipMemsetAsync(memory, 1, size, blocking));
  OK(hipMemsetAsync(memory, 2, size, nullptr));
  OK(hipMemsetAsync(memory, 3, size, hipStreamPerThread));
  EXPECT_THAT(rules(), IsEmpty());
  OK(hipMemsetAsync(memory, 4, size, first));
  EXPECT_THAT(rules(), ElementsAre("race"));
  open();
  OK(hipStreamDestroy(blocking));
}

TEST_F(Forwarder, AFlagOrdersWorkWhileItsStreamIsStillBusy) {
  std::atomic<bool> is_done = false;
  OK(hipMemsetAsync(memory, 1, size, first));
  OK(hipLaunchHostFunc(
      first, [](void* flag) { *static_cast<std::atomic<bool>*>(flag) = true; }, &is_done));
  hold(first);
  while (!is_done) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  OK(hipMemsetAsync(memory, 2, size, second));
}

TEST_F(Forwarder, AWaitForAValueOrdersStreams) {
  std::uint32_t* flag = nullptr;
  OK(hipHostMalloc(&flag, sizeof *flag));
  *flag = 0;
  OK(hipStreamWaitValue32(second, flag, 1, hipStreamWaitValueEq));
  OK(hipMemsetAsync(memory, 2, size, second));
  OK(hipMemsetAsync(memory, 1, size, first));
  OK(hipStreamWriteValue32(first, flag, 1, 0));
  OK(hipStreamSynchronize(second));
  OK(hipHostFree(flag));
  EXPECT_THAT(rules(), IsEmpty());

  hold(first);
  OK(hipMemsetAsync(memory, 1, size, first));
  OK(hipMemsetAsync(memory, 2, size, second));
  EXPECT_THAT(rules(), ElementsAre("race"));
}

TEST_F(Forwarder, CapturedWorkDoesNotRun) {
  hold(first);
  OK(hipMemsetAsync(memory, 1, size, first));
  void* of_graph = nullptr;
  hipGraph_t graph = nullptr;
  OK(hipStreamBeginCapture(second, hipStreamCaptureModeGlobal));
  OK(hipMemsetAsync(memory, 2, size, second));
  OK(hipMallocAsync(&of_graph, size, second));
  OK(hipFreeAsync(of_graph, second));
  OK(hipStreamEndCapture(second, &graph));
  open();
  OK(hipGraphDestroy(graph));
}

TEST_F(Forwarder, NamesEachLeak) {
  void* lost = nullptr;
  hipEvent_t lost_event = nullptr;
  hipStream_t lost_stream = nullptr;
  hipGraph_t lost_graph = nullptr;
  understudy::controls::leak_watch()->begin_leak_scope();
  OK(hipHostMalloc(&lost, size));
  OK(hipEventCreate(&lost_event));
  OK(hipStreamCreate(&lost_stream));
  OK(hipGraphCreate(&lost_graph, 0));
  understudy::controls::leak_watch()->report_leaks();
  EXPECT_THAT(rules(),
              UnorderedElementsAre("leak-memory", "leak-event", "leak-stream", "leak-graph"));
}

TEST_F(Forwarder, NamesAnArrayATextureOrAUserObjectOnlyWhileItIsTheProgramsToRelease) {
  for (const bool releases : {true, false}) {
    understudy::controls::leak_watch()->begin_leak_scope();
    const hipChannelFormatDesc format{8, 0, 0, 0, hipChannelFormatKindUnsigned};
    hipResourceDesc resource{.resType = hipResourceTypeArray};
    const hipTextureDesc sampling{};
    hipTextureObject_t texture = nullptr;
    hipUserObject_t object = nullptr;
    hipGraph_t graph = nullptr;
    OK(hipMallocArray(&resource.res.array.array, &format, 8, 8, 0));
    OK(hipCreateTextureObject(&texture, &resource, &sampling, nullptr));
    OK(hipUserObjectCreate(&object, this, [](void* /*data*/) {}, 2, hipUserObjectNoDestructorSync));
    OK(hipGraphCreate(&graph, 0));
    OK(hipGraphRetainUserObject(graph, object, 1, hipGraphUserObjectMove));
    OK(hipGraphDestroy(graph));
    if (releases) {
      OK(hipUserObjectRelease(object, 1));
      OK(hipDestroyTextureObject(texture));
      OK(hipFreeArray(resource.res.array.array));
    }
    understudy::controls::leak_watch()->report_leaks();
    if (releases) {
      EXPECT_THAT(rules(), IsEmpty());
    }
  }
  EXPECT_THAT(rules(), UnorderedElementsAre("leak-memory", "leak-handle", "leak-handle"));
}

TEST_F(Forwarder, NamesVirtualMemoryThatIsLeft) {
  hipMemAllocationProp properties{};
  properties.type = hipMemAllocationTypePinned;
  properties.location = {hipMemLocationTypeDevice, 0};
  std::size_t granule = 0;
  OK(hipMemGetAllocationGranularity(&granule, &properties, hipMemAllocationGranularityMinimum));
  void* range = nullptr;
  hipMemGenericAllocationHandle_t physical = nullptr;
  understudy::controls::leak_watch()->begin_leak_scope();
  OK(hipMemAddressReserve(&range, granule, 0, nullptr, 0));
  OK(hipMemCreate(&physical, granule, &properties, 0));
  understudy::controls::leak_watch()->report_leaks();
  EXPECT_THAT(rules(), ElementsAre("leak-memory", "leak-memory"));
}

TEST_F(Forwarder, RefusesFreedMemoryAndNamesASecondFree) {
  void* gone = nullptr;
  OK(hipMalloc(&gone, size));
  OK(hipFree(gone));
  EXPECT_EQ(hipMemset(gone, 0, size), hipErrorInvalidValue);
  EXPECT_EQ(hipFree(gone), hipErrorInvalidValue);
  EXPECT_THAT(rules(), ElementsAre("use-after-free", "bad-free"));
}

TEST_F(Forwarder, RefusesBytesPastTheEnd) {
  OK(hipMemset(memory + 1, 0, size - 1));
  EXPECT_EQ(hipMemset(memory + 1, 0, size), hipErrorInvalidValue);
  EXPECT_THAT(rules(), ElementsAre("out-of-bounds"));
}

TEST_F(Forwarder, RefusesADeadHandleUntilItsAddressIsGivenOutAgain) {
  OK(hipStreamDestroy(second));
  EXPECT_EQ(hipStreamSynchronize(second), hipErrorContextIsDestroyed);
  EXPECT_THAT(rules(), ElementsAre("use-after-free"));
  OK(hipStreamCreate(&second));
  OK(hipStreamSynchronize(second));
}

TEST_F(Forwarder, NamesAnEventOfAnotherDevice) {
  if (hipSetDevice(1) != hipSuccess) GTEST_SKIP() << "needs two devices";
  EXPECT_EQ(hipEventRecord(event, nullptr), hipErrorInvalidHandle);
  EXPECT_THAT(rules(), ElementsAre("wrong-device"));
  OK(hipSetDevice(0));
}

TEST_F(Forwarder, AHookRunsOnceAndItsErrorIsTheLastError) {
  int calls = 0;
  const auto counter = understudy::before<"hipStreamQuery">([&](hipStream_t) { ++calls; });
  OK(hipStreamQuery(first));
  EXPECT_EQ(calls, 1);

  const auto refusal =
      understudy::before<"hipMalloc">([](void**, size_t) { return hipErrorOutOfMemory; });
  void* none = nullptr;
  EXPECT_EQ(hipMalloc(&none, size), hipErrorOutOfMemory);
  EXPECT_EQ(hipPeekAtLastError(), hipErrorOutOfMemory);
  EXPECT_EQ(hipGetLastError(), hipErrorOutOfMemory);
  EXPECT_EQ(hipGetLastError(), hipSuccess);
}

TEST_F(Forwarder, ItsOwnCallsAreNotInTheLog) {
  const understudy::CallLog log;
  OK(hipMemsetAsync(memory, 1, 64, first));
  OK(hipMemsetAsync(memory + 64, 1, 64, first));
  EXPECT_EQ(log.calls().size(), 2);
}

}  // namespace
