// Holding a stream keeps its work pending for as long as the test likes.

#include <gmock/gmock.h>

#include <understudy/hip.hpp>
#include <understudy/hip_machine.hpp>

TEST(HipPoolOperations, WorkOnPoolMemoryWaitsForItsStream) {
  understudy::HipMachine machine;
  hipStream_t stream = nullptr;
  ASSERT_EQ(hipStreamCreate(&stream), hipSuccess);
  hipMemPool_t pool = nullptr;
  ASSERT_EQ(hipDeviceGetDefaultMemPool(&pool, 0), hipSuccess);

  machine.hold(stream);
  void* memory = nullptr;
  ASSERT_EQ(hipMallocFromPoolAsync(&memory, 256, pool, stream), hipSuccess);
  EXPECT_EQ(hipMemsetAsync(memory, 0, 256, stream), hipSuccess);
  EXPECT_EQ(hipFreeAsync(memory, stream), hipSuccess);
  EXPECT_EQ(hipStreamQuery(stream), hipErrorNotReady);

  machine.release(stream);
  EXPECT_EQ(hipStreamSynchronize(stream), hipSuccess);
  EXPECT_EQ(hipStreamDestroy(stream), hipSuccess);
}
