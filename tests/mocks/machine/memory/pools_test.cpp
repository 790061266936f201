#include "tests/mocks/machine/machine.hpp"

namespace {

class Pools : public OnMachine {
 protected:
  static hipMemPool_t create_on(int device, std::size_t limit_bytes = 0) {
    hipMemPoolProps properties{.allocType = hipMemAllocationTypePinned,
                               .location = {hipMemLocationTypeDevice, device}};
    properties.maxSize = limit_bytes;
    hipMemPool_t pool = nullptr;
    EXPECT_OK(hipMemPoolCreate(&pool, &properties));
    return pool;
  }

  static std::uint64_t figure(hipMemPool_t pool, hipMemPoolAttr attribute) {
    std::uint64_t value = 99;
    EXPECT_OK(hipMemPoolGetAttribute(pool, attribute, &value));
    return value;
  }
};

TEST_F(Pools, AnAllocationComesFromTheCurrentPoolOfTheStreamsDevice) {
  hipStream_t elsewhere = stream(hipStreamDefault, 1);
  hipMemPool_t own = create_on(1);
  void* pointer = nullptr;
  EXPECT_OK(hipDeviceSetMemPool(1, own));
  EXPECT_OK(hipMallocAsync(&pointer, size, elsewhere));
  EXPECT_EQ(attributes_of(pointer).device, 1);
  EXPECT_EQ(figure(own, hipMemPoolAttrUsedMemCurrent), size);
  EXPECT_OK(hipFreeAsync(pointer, elsewhere));
  EXPECT_OK(hipMemPoolDestroy(own));

  hipMemPool_t current = nullptr;
  hipMemPool_t by_default = nullptr;
  EXPECT_OK(hipDeviceGetMemPool(&current, 1));
  EXPECT_OK(hipDeviceGetDefaultMemPool(&by_default, 1));
  EXPECT_EQ(current, by_default);
  EXPECT_EQ(hipMemPoolDestroy(by_default), hipErrorInvalidValue);
}

TEST_F(Pools, KeepFreedMemoryUpToTheThresholdUntilTrimmed) {
  hipMemPool_t pool = create_on(0, 2 * size);
  std::uint64_t threshold = size;
  void* pointer = nullptr;
  EXPECT_OK(hipMemPoolSetAttribute(pool, hipMemPoolAttrReleaseThreshold, &threshold));
  EXPECT_EQ(hipMallocFromPoolAsync(&pointer, 2 * size + 1, pool, nullptr), hipErrorOutOfMemory);
  EXPECT_OK(hipMallocFromPoolAsync(&pointer, 2 * size, pool, nullptr));
  EXPECT_OK(hipFreeAsync(pointer, nullptr));
  EXPECT_EQ(figure(pool, hipMemPoolAttrReservedMemCurrent), 2 * size);
  EXPECT_OK(hipStreamSynchronize(nullptr));
  EXPECT_EQ(figure(pool, hipMemPoolAttrReservedMemCurrent), 0);  // a block goes whole
  EXPECT_OK(hipMemPoolTrimTo(pool, 0));
  EXPECT_EQ(figure(pool, hipMemPoolAttrReservedMemCurrent), 0);
  EXPECT_EQ(figure(pool, hipMemPoolAttrUsedMemHigh), 2 * size);
  EXPECT_EQ(hipMemPoolSetAttribute(pool, hipMemPoolAttrUsedMemHigh, &threshold),
            hipErrorInvalidValue);
  EXPECT_OK(hipMemPoolDestroy(pool));
}

TEST_F(Pools, WorkBeforeAnAsyncFreeStillHasTheBytes) {
  hipStream_t own = stream();
  std::uint8_t* result = pinned();
  void* pointer = nullptr;
  EXPECT_OK(hipMallocAsync(&pointer, size, own));
  EXPECT_OK(hipMemsetAsync(pointer, 3, size, own));
  EXPECT_OK(hipMemcpyAsync(result, pointer, size, hipMemcpyDeviceToHost, own));
  EXPECT_OK(hipFreeAsync(pointer, own));
  EXPECT_OK(hipStreamSynchronize(own));
  EXPECT_EQ(Bytes(result, result + size), Bytes(size, 3));
}

TEST_F(Pools, FreeingNullIsAcceptedFromRocm7) {
  EXPECT_EQ(hipFreeAsync(nullptr, nullptr), hipErrorInvalidValue);
  start("pair", "7");
  EXPECT_OK(hipFreeAsync(nullptr, nullptr));
}

}  // namespace
