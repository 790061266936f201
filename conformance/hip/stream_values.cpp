#include "conformance/hip/answers.hpp"

namespace understudy::conformance::hip {
namespace {

class stream_values : public WithDevice {
  void SetUp() override {
    NEEDS(a_device_with(hipDeviceAttributeCanUseStreamWaitValue, "waits for a value"));
    WithDevice::SetUp();
  }
};

TEST_F(stream_values, AreWrittenAtTheirOwnWidth) {
  checks("hipStreamWriteValue32, hipStreamWriteValue64: four and eight bytes, and no more");
  const Buffer words(Memory::device, 16);
  const Stream stream;
  HIP_OK(hipStreamWriteValue64(stream, words.data(), 0x0807060504030201, 0));
  HIP_OK(hipStreamWriteValue32(stream, words.data() + 8, 0x0c0b0a09, 0));
  HIP_OK(hipStreamSynchronize(stream));
  EXPECT_TRUE(same_bytes(words.read(), {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 0, 0, 0, 0}));
}

TEST_F(stream_values, OrderTwoStreams) {
  checks("hipStreamWaitValue32: later work waits until another stream has written the value");
  const Buffer flag(Memory::device, 4);
  const Buffer data(Memory::device);
  const Buffer result(Memory::pinned);
  const Stream producer;
  const Stream consumer;
  HIP_OK(hipMemsetAsync(data.data(), 6, odd_size, producer));
  HIP_OK(hipStreamWriteValue32(producer, flag.data(), 2, 0));
  HIP_OK(hipStreamWaitValue32(consumer, flag.data(), 1, hipStreamWaitValueGte, UINT32_MAX));
  HIP_OK(hipMemcpyAsync(result.data(), data.data(), odd_size, hipMemcpyDefault, consumer));
  HIP_OK(hipStreamSynchronize(consumer));
  EXPECT_TRUE(same_bytes(result.read(), Bytes(odd_size, 6)));
  HIP_OK(hipStreamSynchronize(producer));
}

}  // namespace
}  // namespace understudy::conformance::hip
