#include <tuple>

#include "conformance/hip/answers.hpp"

namespace understudy::conformance::hip {
namespace {

// Misuse that real hardware lets pass, or punishes at random. A case that does not raise the
// finding that it expects fails, and so does any other case that raises one.
class findings : public WithDevice {
  void SetUp() override {
    NEEDS(cases::simulator());
    WithDevice::SetUp();
  }
};

TEST_F(findings, LeakedMemoryIsReported) {
  checks("leak-memory: an allocation is alive after the case");
  expect_finding("leak-memory");
  Buffer(Memory::device).forget();
}

TEST_F(findings, LeakedPinnedMemoryIsReported) {
  checks("leak-memory: an allocation is alive after the case");
  expect_finding("leak-memory");
  Buffer(Memory::pinned).forget();
}

TEST_F(findings, LeakedRegistrationIsReported) {
  checks("leak-registration: host memory is still registered after the case");
  expect_finding("leak-registration");
  static std::uint8_t memory[64];
  HIP_OK(hipHostRegister(memory, sizeof memory, hipHostRegisterDefault));
}

TEST_F(findings, LeakedStreamIsReported) {
  checks("leak-stream: a stream is alive after the case");
  expect_finding("leak-stream");
  hipStream_t stream = nullptr;
  HIP_OK(hipStreamCreate(&stream));
}

TEST_F(findings, LeakedEventIsReported) {
  checks("leak-event: an event is alive after the case");
  expect_finding("leak-event");
  hipEvent_t event = nullptr;
  HIP_OK(hipEventCreate(&event));
}

TEST_F(findings, CopyFromFreedMemoryIsReported) {
  checks("use-after-free: an operation on dead memory");
  expect_finding("use-after-free");
  const Buffer destination(Memory::device);
  Buffer source(Memory::device);
  HIP_OK(source.release());
  std::ignore = hipMemcpy(destination.data(), source.data(), odd_size, hipMemcpyDeviceToDevice);
}

TEST_F(findings, WaitForADeadStreamIsReported) {
  checks("use-after-free: an operation on a dead handle");
  expect_finding("use-after-free");
  Stream stream;
  hipStream_t dead = stream;
  HIP_OK(stream.release());
  EXPECT_NE(hipStreamSynchronize(dead), hipSuccess);
}

TEST_F(findings, MissingWaitIsReported) {
  checks("race: two unordered operations on the same bytes, one a write");
  expect_finding("race");
  const Buffer shared(Memory::device);
  const Buffer result(Memory::pinned);
  const Stream producer;
  const Stream consumer;
  HIP_OK(hipMemsetAsync(shared.data(), 1, odd_size, producer));
  HIP_OK(hipMemcpyAsync(result.data(), shared.data(), odd_size, hipMemcpyDefault, consumer));
  HIP_OK(hipDeviceSynchronize());
}

TEST_F(findings, UnorderedWorkOnNeighbouringBytesIsLegal) {
  checks("race: not for operations that share no byte");
  const Buffer shared(Memory::device, 2);
  const Stream first;
  const Stream second;
  HIP_OK(hipMemsetAsync(shared.data(), 1, 1, first));
  HIP_OK(hipMemsetAsync(shared.data() + 1, 2, 1, second));
  HIP_OK(hipDeviceSynchronize());
  EXPECT_TRUE(same_bytes(shared.read(), {1, 2}));
}

}  // namespace
}  // namespace understudy::conformance::hip
