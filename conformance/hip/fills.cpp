#include <chrono>
#include <cstring>
#include <thread>

#include "conformance/hip/answers.hpp"

namespace understudy::conformance::hip {
namespace {

using fills = WithDevice;

/// Zeroes, but for `count` copies of the element from `offset` on.
template <class Element>
Bytes filled(std::size_t offset, Element element, std::size_t count) {
  Bytes bytes(odd_size);
  for (std::size_t i = 0; i < count; ++i) {
    std::memcpy(&bytes[offset + i * sizeof element], &element, sizeof element);
  }
  return bytes;
}

TEST_F(fills, SetTheirRangeInEveryKindOfMemory) {
  checks("hipMemset: sets `size` bytes to the value's low byte");
  for (const Memory kind : known_kinds()) {
    const Buffer buffer(kind);
    answer(to_text(kind), hipMemset(buffer.data() + 3, 0x1a5, 101), hipSuccess);
    HIP_OK(hipDeviceSynchronize());
    EXPECT_TRUE(same_bytes(buffer.read(), filled<std::uint8_t>(3, 0xa5, 101))) << to_text(kind);
  }
}

TEST_F(fills, CountElements) {
  checks("hipMemsetD8, hipMemsetD16, hipMemsetD32: the count is of elements, not bytes");
  const Buffer narrow(Memory::device);
  const Buffer middle(Memory::device);
  const Buffer wide(Memory::device);
  HIP_OK(hipMemsetD8(narrow.data() + 8, 0x12, 5));
  HIP_OK(hipMemsetD16(middle.data() + 8, 0x1234, 5));
  HIP_OK(hipMemsetD32(wide.data() + 8, 0x12345678, 5));
  EXPECT_TRUE(same_bytes(narrow.read(), filled<std::uint8_t>(8, 0x12, 5)));
  EXPECT_TRUE(same_bytes(middle.read(), filled<std::uint16_t>(8, 0x1234, 5)));
  EXPECT_TRUE(same_bytes(wide.read(), filled<std::uint32_t>(8, 0x12345678, 5)));
}

TEST_F(fills, KeepTheOrderOfTheirStream) {
  checks("hipMemsetD8Async, hipMemsetD16Async, hipMemsetD32Async: a later fill wins");
  const Buffer buffer(Memory::device, 12);
  const Stream stream;
  HIP_OK(hipMemsetD32Async(buffer.data(), 0x04030201, 3, stream));
  HIP_OK(hipMemsetD16Async(buffer.data(), 0x0605, 3, stream));
  HIP_OK(hipMemsetD8Async(buffer.data(), 0x07, 3, stream));
  HIP_OK(hipStreamSynchronize(stream));
  EXPECT_TRUE(same_bytes(buffer.read(), {7, 7, 7, 6, 5, 6, 3, 4, 1, 2, 3, 4}));
}

TEST_F(fills, OfHostMemoryAreDoneOnReturn) {
  checks("hipMemset: waits where the host can see the memory");
  const Buffer buffer(Memory::pinned);
  HIP_OK(hipMemset(buffer.data(), 0x5a, odd_size));
  EXPECT_TRUE(same_bytes(buffer.read(), Bytes(odd_size, 0x5a)));
}

TEST_F(fills, AtAnOffsetAreDoneOnReturn) {
  checks("hipMemset: waits, unless it begins where its device memory does");
  const Buffer buffer(Memory::device);
  const auto take_a_while = [](hipStream_t, hipError_t, void*) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  };
  HIP_OK(hipStreamAddCallback(nullptr, take_a_while, nullptr, 0));
  HIP_OK(hipMemset(buffer.data() + 1, 0x5a, odd_size - 1));
  EXPECT_EQ(hipStreamQuery(nullptr), hipSuccess);
  HIP_OK(hipDeviceSynchronize());
}

TEST_F(fills, WorkOnEachDeviceFromAnotherThread) {
  checks("hipMemsetAsync: runs on its stream's device, whichever is current");
  for (const int device : sample_devices()) {
    const OnDevice owner(device);
    const Buffer buffer(Memory::device);
    const Stream stream;
    on_another_thread([&] {
      HIP_OK(hipMemsetAsync(buffer.data(), 0x5a, odd_size, stream));
      HIP_OK(hipStreamSynchronize(stream));
    });
    EXPECT_TRUE(same_bytes(buffer.read(), Bytes(odd_size, 0x5a))) << "device " << device;
  }
}

TEST_F(fills, NeedMemoryThatTheRuntimeKnows) {
  checks("hipMemset: null and pageable memory are hipErrorInvalidValue, unless the size is 0");
  const Buffer pageable(Memory::pageable);
  answer("nothing", hipMemset(nullptr, 1, 0), hipSuccess);
  answer("null", hipMemset(nullptr, 1, 8), hipErrorInvalidValue);
  answer("pageable", hipMemset(pageable.data(), 1, 8), hipErrorInvalidValue);
}

TEST_F(fills, PastTheEndAreRefusedWhole) {
  checks("hipMemset: a range that leaves its allocation is hipErrorInvalidValue");
  expect_finding("out-of-bounds");
  const Buffer buffer(Memory::device);
  answer("bytes", hipMemset(buffer.data() + 1, 1, odd_size), hipErrorInvalidValue);
  answer("elements", hipMemsetD32(buffer.data(), 1, odd_size / 4 + 1), hipErrorInvalidValue);
  EXPECT_TRUE(same_bytes(buffer.read(), Bytes(odd_size)));
}

}  // namespace
}  // namespace understudy::conformance::hip
