// What spoils a capture, and what a graph's memory may do.

#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <sstream>
#include <thread>

#include "tests/mocks/machine/machine.hpp"

namespace {

using testing::HasSubstr;

class Capture : public OnMachine {
 protected:
  void SetUp() override {
    OnMachine::SetUp();
    origin = stream();
    memory = buffer();
  }

  void TearDown() override {
    EXPECT_OK(executable != nullptr ? hipGraphExecDestroy(executable) : hipSuccess);
    EXPECT_OK(graph != nullptr ? hipGraphDestroy(graph) : hipSuccess);
    OnMachine::TearDown();
  }

  void begin(hipStreamCaptureMode mode = hipStreamCaptureModeGlobal) {
    EXPECT_OK(hipStreamBeginCapture(origin, mode));
  }
  hipError_t end() { return hipStreamEndCapture(origin, &graph); }
  void instantiate(unsigned flags = 0) {
    EXPECT_OK(end());
    EXPECT_OK(hipGraphInstantiateWithFlags(&executable, graph, flags));
  }

  void expect_spoiled_by(const std::string& call) {
    EXPECT_EQ(end(), hipErrorStreamCaptureInvalidated);
    const understudy::Finding finding = take_finding();
    EXPECT_EQ(finding.rule, "spoiled-capture");
    EXPECT_EQ(finding.call.name, call);
    EXPECT_EQ(finding.origin.name, "hipStreamBeginCapture");
  }

  hipStream_t origin = nullptr;
  std::uint8_t* memory = nullptr;
  hipGraph_t graph = nullptr;
  hipGraphExec_t executable = nullptr;
};

TEST_F(Capture, IsSpoiledByEachIllegalCallWhichTheFindingNames) {
  hipEvent_t captured = event();
  void* pointer = nullptr;
  struct Illegal {
    const char* name;
    hipError_t error;
    std::function<hipError_t()> call;
  };
  for (const auto& [name, error, call] : std::vector<Illegal>{
           {"hipMalloc", hipErrorStreamCaptureUnsupported,
            [&] { return hipMalloc(&pointer, size); }},
           {"hipMemset", hipErrorStreamCaptureImplicit, [&] { return hipMemset(memory, 0, size); }},
           {"hipDeviceSynchronize", hipErrorStreamCaptureUnsupported, hipDeviceSynchronize},
           {"hipStreamSynchronize", hipErrorStreamCaptureUnsupported,
            [&] { return hipStreamSynchronize(origin); }},
           {"hipEventQuery", hipErrorCapturedEvent, [&] { return hipEventQuery(captured); }}}) {
    begin();
    EXPECT_OK(hipEventRecord(captured, origin));
    EXPECT_EQ(call(), error) << name;
    EXPECT_EQ(hipMemsetAsync(memory, 0, size, origin), hipErrorStreamCaptureInvalidated);
    expect_spoiled_by(name);
  }
}

TEST_F(Capture, BindsAnotherThreadOnlyInTheGlobalMode) {
  const auto free_on_another_thread = [] {
    hipError_t result = hipSuccess;
    std::thread([&] { result = hipFree(nullptr); }).join();
    return result;
  };
  begin();
  EXPECT_EQ(free_on_another_thread(), hipErrorStreamCaptureUnsupported);
  expect_spoiled_by("hipFree");
  begin(hipStreamCaptureModeThreadLocal);
  EXPECT_OK(free_on_another_thread());
  EXPECT_OK(end());
}

TEST_F(Capture, NamesAStreamThatWasNotJoined) {
  hipStream_t branch = stream();
  begin();
  EXPECT_OK(hipStreamWaitEvent(branch, record(origin), 0));
  EXPECT_OK(hipMemsetAsync(memory, 0, size, branch));
  EXPECT_EQ(hipStreamEndCapture(branch, &graph), hipErrorStreamCaptureUnmatched);
  EXPECT_EQ(end(), hipErrorStreamCaptureUnjoined);
  EXPECT_THAT(take_finding().message, HasSubstr("has not waited for the last work of stream#2"));
}

TEST_F(Capture, OfTwoBranchesWithoutAnEdgeIsARace) {
  hipStream_t branch = stream();
  begin();
  EXPECT_OK(hipStreamWaitEvent(branch, record(origin), 0));
  EXPECT_OK(hipMemsetAsync(memory, 1, size, branch));
  EXPECT_OK(hipMemsetAsync(memory, 2, size, origin));
  EXPECT_OK(hipStreamWaitEvent(origin, record(branch), 0));
  instantiate();
  EXPECT_EQ(take_rules(), Rules{});
  EXPECT_OK(hipGraphLaunch(executable, origin));
  EXPECT_EQ(take_rules(), Rules{"race"});
}

TEST_F(Capture, MemoryOfAGraphLivesOnlyBetweenItsNodes) {
  void* scratch = nullptr;
  begin();
  EXPECT_OK(hipMallocAsync(&scratch, size, origin));
  EXPECT_OK(hipMemsetAsync(scratch, 1, size, origin));
  EXPECT_OK(hipFreeAsync(scratch, origin));
  instantiate();
  for (int launch = 0; launch < 2; ++launch) {
    EXPECT_EQ(hipMemsetAsync(scratch, 0, size, origin), hipErrorInvalidValue);
    EXPECT_EQ(take_rules(), Rules{"use-after-free"});
    EXPECT_OK(hipGraphLaunch(executable, origin));
  }
}

TEST_F(Capture, ANodeAfterTheFreeIsAUseAfterFree) {
  void* scratch = nullptr;
  begin();
  EXPECT_OK(hipMallocAsync(&scratch, size, origin));
  EXPECT_OK(hipFreeAsync(scratch, origin));
  EXPECT_OK(hipMemsetAsync(scratch, 1, size, origin));
  instantiate();
  EXPECT_EQ(hipGraphLaunch(executable, origin), hipErrorInvalidValue);
  EXPECT_EQ(take_rules(), Rules{"use-after-free"});
}

TEST_F(Capture, MemoryThatAGraphLeavesIsThePrograms) {
  void* kept = nullptr;
  begin();
  EXPECT_OK(hipMallocAsync(&kept, size, origin));
  EXPECT_OK(hipMemsetAsync(kept, 4, size, origin));
  instantiate();
  for (int launch = 0; launch < 2; ++launch) {
    EXPECT_OK(hipGraphLaunch(executable, origin));
    EXPECT_EQ(hipGraphLaunch(executable, origin), hipErrorInvalidValue);
    EXPECT_OK(hipStreamSynchronize(origin));
    EXPECT_EQ(read(kept, size), Bytes(size, 4));
    EXPECT_OK(hipFree(kept));
  }
}

TEST_F(Capture, PrintsAsDot) {
  begin();
  EXPECT_OK(hipMemsetAsync(memory, 1, size, origin));
  EXPECT_OK(hipMemsetAsync(memory, 2, size, origin));
  EXPECT_OK(end());
  const std::string path = testing::TempDir() + "graph-" + std::to_string(getpid()) + ".dot";
  EXPECT_OK(hipGraphDebugDotPrint(graph, path.c_str(), hipGraphDebugDotFlagsVerbose));
  std::stringstream text;
  text << std::ifstream(path).rdbuf();
  std::filesystem::remove(path);
  EXPECT_THAT(text.str(), HasSubstr(R"("node#1" -> "node#2")"));
  EXPECT_THAT(text.str(), HasSubstr(R"(MEMSET\n(2,256)\nbuffer#1)"));
}

}  // namespace
