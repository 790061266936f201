#include <gmock/gmock.h>
#include <unistd.h>

#include "tests/mocks/machine/machine.hpp"

namespace {

using testing::HasSubstr;

class PoolReuse : public OnMachine {
 protected:
  static void* allocate(hipStream_t on, std::size_t size_bytes = mebibyte) {
    void* block = nullptr;
    EXPECT_OK(hipMallocAsync(&block, size_bytes, on));
    return block;
  }

  /// Allocates and frees one.
  static void* next_block(hipStream_t on, std::size_t size_bytes = mebibyte) {
    void* block = allocate(on, size_bytes);
    EXPECT_OK(hipFreeAsync(block, on));
    return block;
  }

  static std::size_t taken_bytes() {
    std::size_t free = 0;
    std::size_t total = 0;
    EXPECT_OK(hipMemGetInfo(&free, &total));
    return total - free;
  }
};

TEST_F(PoolReuse, NeedsAnOrderAndALikeSize) {
  hipStream_t first = stream();
  hipStream_t follower = stream();
  void* block = next_block(first);
  EXPECT_NE(next_block(stream()), block);
  EXPECT_NE(next_block(first, mebibyte / 2), block);
  EXPECT_EQ(next_block(first, mebibyte - 1000), block);
  EXPECT_OK(hipStreamWaitEvent(follower, record(first), 0));
  EXPECT_EQ(next_block(follower), block);
}

TEST_F(PoolReuse, WhatIsKeptIsTakenAndStillFreed) {
  hipMemPool_t pool = nullptr;
  std::uint64_t threshold = mebibyte;
  EXPECT_OK(hipDeviceGetDefaultMemPool(&pool, 0));
  EXPECT_OK(hipMemPoolSetAttribute(pool, hipMemPoolAttrReleaseThreshold, &threshold));
  const std::size_t before = taken_bytes();
  void* block = next_block(nullptr);
  EXPECT_OK(hipDeviceSynchronize());
  EXPECT_EQ(taken_bytes(), before + mebibyte);
  EXPECT_EQ(hipMemset(block, 0, size), hipErrorInvalidValue);
  EXPECT_EQ(hipFree(block), hipErrorInvalidValue);
  EXPECT_EQ(take_rules(), (Rules{"use-after-free", "bad-free"}));
  EXPECT_OK(hipMemPoolTrimTo(pool, 0));
  EXPECT_EQ(taken_bytes(), before);
}

TEST_F(PoolReuse, ASmallerUseOfABlockHasItsOwnBounds) {
  next_block(nullptr);
  void* smaller = allocate(nullptr, mebibyte - 8);
  EXPECT_OK(hipDeviceSynchronize());
  EXPECT_EQ(hipMemset(smaller, 0, mebibyte), hipErrorInvalidValue);
  EXPECT_THAT(take_finding().message, HasSubstr("has only 1048568 bytes"));
  machine().report_leaks();
  EXPECT_EQ(take_rules(), Rules{"leak-memory"});
}

TEST_F(PoolReuse, AnExportedBlockIsShared) {
  const hipMemPoolProps properties{.allocType = hipMemAllocationTypePinned,
                                   .handleTypes = hipMemHandleTypePosixFileDescriptor,
                                   .location = {hipMemLocationTypeDevice, 0}};
  hipMemPool_t pool = nullptr;
  hipMemPool_t imported = nullptr;
  int descriptor = -1;
  EXPECT_OK(hipMemPoolCreate(&pool, &properties));
  EXPECT_OK(hipMemPoolExportToShareableHandle(&descriptor, pool, properties.handleTypes, 0));
  EXPECT_OK(hipMemPoolImportFromShareableHandle(
      &imported, reinterpret_cast<void*>(std::intptr_t{descriptor}), properties.handleTypes, 0));
  close(descriptor);
  void* block = nullptr;
  void* same = nullptr;
  hipMemPoolPtrExportData data{};
  EXPECT_OK(hipMallocFromPoolAsync(&block, size, pool, nullptr));
  EXPECT_OK(hipMemPoolExportPointer(&data, block));
  EXPECT_OK(hipMemPoolImportPointer(&same, imported, &data));
  write(block, Bytes(size, 3));
  EXPECT_EQ(read(same, size), Bytes(size, 3));
  for (void* each : {same, block}) EXPECT_OK(hipFreeAsync(each, nullptr));
  for (hipMemPool_t each : {imported, pool}) EXPECT_OK(hipMemPoolDestroy(each));
}

}  // namespace
