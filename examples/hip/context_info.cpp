// A replacement that captures, and calls the behaviour under it.

#include <gmock/gmock.h>

#include <understudy/hip.hpp>
#include <understudy/hip_machine.hpp>

TEST(HipContextInfo, MemoryBelongsToTheDeviceThatWasCurrent) {
  const understudy::HipMachine machine("pair");
  size_t requested_bytes = 0;
  const auto hook =
      understudy::replace<"hipMalloc">([&](auto next, void** memory, size_t size_bytes) {
        requested_bytes += size_bytes;
        return next(memory, size_bytes);
      });
  ASSERT_EQ(hipSetDevice(1), hipSuccess);
  void* memory = nullptr;
  ASSERT_EQ(hipMalloc(&memory, 64), hipSuccess);

  hipPointerAttribute_t attributes{};
  EXPECT_EQ(hipPointerGetAttributes(&attributes, memory), hipSuccess);
  EXPECT_EQ(attributes.device, 1);
  EXPECT_EQ(requested_bytes, 64);
  EXPECT_EQ(hipFree(memory), hipSuccess);
}
