#include "tests/mocks/machine/machine.hpp"

namespace {

using understudy::Finding;

using Unmodelled = OnMachine;

TEST_F(Unmodelled, IsRaisedForAGapWhichNeverSucceeds) {
  EXPECT_EQ(hipDestroyExternalSemaphore(nullptr), hipErrorNotSupported);
  const Finding finding = take_finding();
  EXPECT_EQ(finding.rule, "unmodelled");
  EXPECT_EQ(finding.call.name, "hipDestroyExternalSemaphore");
}

TEST_F(Unmodelled, IsNotForWhatRocmItselfDoesNotSupport) {
  void* context = nullptr;
  hipStreamCaptureStatus status = hipStreamCaptureStatusActive;
  EXPECT_EQ(hipPointerGetAttribute(&context, HIP_POINTER_ATTRIBUTE_CONTEXT, buffer()),
            hipErrorNotSupported);
  EXPECT_OK(hipStreamIsCapturing(stream(), &status));
  EXPECT_EQ(status, hipStreamCaptureStatusNone);
}

}  // namespace
