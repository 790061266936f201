#include <algorithm>

#include "conformance/hip/answers.hpp"

namespace understudy::conformance::hip {
namespace {

using copies = WithDevice;

TEST_F(copies, GoBetweenAllKindsOfMemory) {
  checks("hipMemcpy: with hipMemcpyDefault the pointers give the direction");
  for (const Memory from : all_kinds()) {
    for (const Memory to : all_kinds()) {
      const Buffer source(from, pattern(odd_size));
      const Buffer destination(to);
      HIP_OK(hipMemcpy(destination.data(), source.data(), odd_size, hipMemcpyDefault));
      HIP_OK(hipDeviceSynchronize());
      EXPECT_TRUE(same_bytes(destination.read(), pattern(odd_size)))
          << to_text(from) << " to " << to_text(to);
    }
  }
}

TEST_F(copies, GoBetweenAllKindsOfMemoryOnAStream) {
  checks("hipMemcpyAsync: done once the stream has been waited for");
  const Stream stream;
  for (const Memory from : all_kinds()) {
    for (const Memory to : all_kinds()) {
      const Buffer source(from, pattern(odd_size));
      const Buffer destination(to);
      HIP_OK(hipMemcpyAsync(destination.data(), source.data(), odd_size, hipMemcpyDefault, stream));
      HIP_OK(hipStreamSynchronize(stream));
      EXPECT_TRUE(same_bytes(destination.read(), pattern(odd_size)))
          << to_text(from) << " to " << to_text(to);
    }
  }
}

TEST_F(copies, TouchOnlyTheirRange) {
  checks("hipMemcpy: from and to any byte of an allocation");
  const Bytes content = pattern(odd_size);
  const Buffer source(Memory::device, content);
  const Buffer destination(Memory::device);
  HIP_OK(hipMemcpy(destination.data() + 301, source.data() + 7, 99, hipMemcpyDeviceToDevice));
  Bytes expected(odd_size);
  std::copy_n(content.begin() + 7, 99, expected.begin() + 301);
  EXPECT_TRUE(same_bytes(destination.read(), expected));
}

TEST_F(copies, DirectedFormsMakeARoundTrip) {
  checks("hipMemcpyHtoD, hipMemcpyDtoD, hipMemcpyDtoH");
  Bytes sent = pattern(odd_size);
  Bytes received(odd_size);
  const Buffer first(Memory::device);
  const Buffer second(Memory::device);
  HIP_OK(hipMemcpyHtoD(first.data(), sent.data(), odd_size));
  HIP_OK(hipMemcpyDtoD(second.data(), first.data(), odd_size));
  HIP_OK(hipMemcpyDtoH(received.data(), second.data(), odd_size));
  EXPECT_TRUE(same_bytes(received, sent));
}

TEST_F(copies, DirectedFormsKeepTheOrderOfTheirStream) {
  checks("hipMemcpyHtoDAsync, hipMemcpyDtoDAsync, hipMemcpyDtoHAsync");
  const Buffer sent(Memory::pinned, pattern(odd_size));
  const Buffer received(Memory::pinned);
  const Buffer first(Memory::device);
  const Buffer second(Memory::device);
  const Stream stream;
  HIP_OK(hipMemcpyHtoDAsync(first.data(), sent.data(), odd_size, stream));
  HIP_OK(hipMemcpyDtoDAsync(second.data(), first.data(), odd_size, stream));
  HIP_OK(hipMemcpyDtoHAsync(received.data(), second.data(), odd_size, stream));
  HIP_OK(hipStreamSynchronize(stream));
  EXPECT_TRUE(same_bytes(received.read(), pattern(odd_size)));
}

TEST_F(copies, ReachAnotherDeviceFromAnotherThread) {
  checks("hipMemcpy: the pointers name the devices, not the current one");
  NEEDS(two_devices());
  const Buffer source = Buffer::on_device(device_count() - 1, Memory::device, pattern(odd_size));
  const Buffer destination(Memory::device);
  on_another_thread([&] {
    HIP_OK(hipMemcpy(destination.data(), source.data(), odd_size, hipMemcpyDeviceToDevice));
    HIP_OK(hipDeviceSynchronize());
  });
  EXPECT_TRUE(same_bytes(destination.read(), pattern(odd_size)));
}

TEST_F(copies, OfPinnedMemoryDoNotBlockTheHost) {
  checks("hipMemcpyAsync: returns before the copy, and reads its source when it runs");
  const Buffer source(Memory::pinned);
  const Buffer destination(Memory::device);
  const Stream stream;
  Gate gate(stream);
  HIP_OK(hipMemcpyAsync(destination.data(), source.data(), odd_size, hipMemcpyDefault, stream));
  std::ranges::copy(pattern(odd_size), source.data());
  gate.open();
  HIP_OK(hipStreamSynchronize(stream));
  EXPECT_TRUE(same_bytes(destination.read(), pattern(odd_size)));
}

TEST_F(copies, ToPageableMemoryAreDoneOnReturn) {
  checks("hipMemcpyAsync: with pageable memory it waits, for the stream's earlier work too");
  const Buffer source(Memory::device);
  const Stream stream;
  Bytes received(odd_size);
  HIP_OK(hipMemsetAsync(source.data(), 0x5a, odd_size, stream));
  HIP_OK(hipMemcpyAsync(received.data(), source.data(), odd_size, hipMemcpyDeviceToHost, stream));
  const bool done = received == Bytes(odd_size, 0x5a);
  HIP_OK(hipStreamSynchronize(stream));
  // ROCm 7 leaves it to its lower layers, and promises nothing.
  EXPECT_TRUE(done || release() >= (Release{7, 0}));
  EXPECT_TRUE(same_bytes(received, Bytes(odd_size, 0x5a)));
}

TEST_F(copies, FromPageableMemoryAreDoneOnReturn) {
  checks("hipMemcpy: once it has returned, any stream may use what it copied from the host");
  constexpr std::size_t size = 500'000;  // a few bytes would travel inside their command
  constexpr std::size_t large_size = 4'000'000;
  const Buffer large_source(Memory::pinned, large_size);
  const Buffer large_destination(Memory::device, large_size);
  const Buffer on_device(Memory::device, size);
  const Buffer received(Memory::pinned, size);
  const Bytes sent = pattern(size);
  const Stream busy;
  const Stream other;
  // A runtime that only starts the copy must wait for its turn on the link.
  for (int round = 0; round < 8; ++round) {
    HIP_OK(hipMemcpyAsync(large_destination.data(), large_source.data(), large_size,
                          hipMemcpyDefault, busy));
  }
  HIP_OK(hipMemcpy(on_device.data(), sent.data(), size, hipMemcpyHostToDevice));
  EXPECT_EQ(hipStreamQuery(nullptr), hipSuccess);
  HIP_OK(hipMemcpyAsync(received.data(), on_device.data(), size, hipMemcpyDeviceToHost, other));
  HIP_OK(hipDeviceSynchronize());
  EXPECT_TRUE(same_bytes(received.read(), sent));
}

TEST_F(copies, WithStreamWaitForIt) {
  checks("hipMemcpyWithStream: follows the stream's work, and is done on return");
  const Buffer source(Memory::device);
  const Buffer destination(Memory::pinned);
  const Stream stream;
  HIP_OK(hipMemsetAsync(source.data(), 0x5a, odd_size, stream));
  HIP_OK(
      hipMemcpyWithStream(destination.data(), source.data(), odd_size, hipMemcpyDefault, stream));
  EXPECT_TRUE(same_bytes(destination.read(), Bytes(odd_size, 0x5a)));
}

TEST_F(copies, OfNothingSucceed) {
  checks("hipMemcpy: size 0 succeeds, even with null pointers");
  answer("blocking", hipMemcpy(nullptr, nullptr, 0, hipMemcpyDefault), hipSuccess);
  answer("async", hipMemcpyAsync(nullptr, nullptr, 0, hipMemcpyDefault, nullptr), hipSuccess);
}

TEST_F(copies, RefuseNull) {
  checks("hipMemcpy: a null pointer is hipErrorInvalidValue");
  const Buffer buffer(Memory::device);
  answer("source", hipMemcpy(buffer.data(), nullptr, 8, hipMemcpyHostToDevice),
         hipErrorInvalidValue);
  answer("destination", hipMemcpy(nullptr, buffer.data(), 8, hipMemcpyDeviceToHost),
         hipErrorInvalidValue);
}

TEST_F(copies, RefuseAnUnknownKind) {
  checks("hipMemcpy: from ROCm 6.1 an unknown kind is hipErrorInvalidMemcpyDirection");
  const Buffer source(Memory::pinned);
  const Buffer destination(Memory::device);
  answer("status", hipMemcpy(destination.data(), source.data(), 8, static_cast<hipMemcpyKind>(7)),
         since({6, 1}, hipErrorInvalidMemcpyDirection, hipSuccess));
}

TEST_F(copies, PastTheEndAreRefusedWhole) {
  checks("hipMemcpy: a range that leaves its allocation is hipErrorInvalidValue");
  expect_finding("out-of-bounds");
  const Buffer buffer(Memory::device);
  Bytes larger = pattern(odd_size + 1);
  answer("write", hipMemcpy(buffer.data(), larger.data(), larger.size(), hipMemcpyHostToDevice),
         hipErrorInvalidValue);
  answer("read", hipMemcpy(larger.data(), buffer.data() + 1, odd_size, hipMemcpyDeviceToHost),
         hipErrorInvalidValue);
  EXPECT_TRUE(same_bytes(buffer.read(), Bytes(odd_size)));
  EXPECT_TRUE(same_bytes(larger, pattern(odd_size + 1)));
}

}  // namespace
}  // namespace understudy::conformance::hip
