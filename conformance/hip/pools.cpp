#include "conformance/hip/answers.hpp"

namespace understudy::conformance::hip {
namespace {

class pools : public WithDevice {
  void SetUp() override {
    NEEDS(memory_pools());
    WithDevice::SetUp();
  }
};

struct Pool : Owned<hipMemPool_t, hipMemPoolDestroy> {
  explicit Pool(int device) {
    hipMemPoolProps properties{};
    properties.allocType = hipMemAllocationTypePinned;
    properties.location.type = hipMemLocationTypeDevice;
    properties.location.id = device;
    HIP_OK(hipMemPoolCreate(out(), &properties));
  }
};

std::uint64_t pool_attribute(hipMemPool_t pool, hipMemPoolAttr attribute) {
  std::uint64_t value = 0;
  HIP_OK(hipMemPoolGetAttribute(pool, attribute, &value));
  return value;
}

hipMemPool_t current_pool() {
  hipMemPool_t pool = nullptr;
  HIP_OK(hipDeviceGetMemPool(&pool, 0));
  return pool;
}

hipMemPool_t default_pool() {
  hipMemPool_t pool = nullptr;
  HIP_OK(hipDeviceGetDefaultMemPool(&pool, 0));
  return pool;
}

TEST_F(pools, MemoryLivesFromItsAllocationToItsFreeOnTheStream) {
  checks("hipMallocAsync, hipFreeAsync: both are ordered by the stream");
  const Buffer result(Memory::pinned);
  const Stream stream;
  void* memory = nullptr;
  HIP_OK(hipMallocAsync(&memory, odd_size, stream));
  HIP_OK(hipMemsetAsync(memory, 0x5a, odd_size, stream));
  HIP_OK(hipMemcpyAsync(result.data(), memory, odd_size, hipMemcpyDeviceToHost, stream));
  answer("free", hipFreeAsync(memory, stream), hipSuccess);
  HIP_OK(hipStreamSynchronize(stream));
  EXPECT_TRUE(same_bytes(result.read(), Bytes(odd_size, 0x5a)));
}

TEST_F(pools, MemoryLandsOnTheStreamsDevice) {
  checks("hipMallocAsync: uses the pool of the stream's device, not of the current one");
  for (const int device : sample_devices()) {
    const OnDevice owner(device);
    const Stream stream;
    const OnDevice elsewhere(other_device(device));
    void* memory = nullptr;
    HIP_OK(hipMallocAsync(&memory, odd_size, stream));
    const Buffer buffer = Buffer::adopt(Memory::device, memory, odd_size);
    HIP_OK(hipStreamSynchronize(stream));
    EXPECT_EQ(owning_device(memory), device);
  }
}

TEST_F(pools, CountWhatIsInUse) {
  checks("hipMemPoolGetAttribute: used memory rises and falls, and its high mark stays");
  constexpr std::size_t size_bytes = 4096;
  const Pool pool(0);
  const Stream stream;
  void* memory = nullptr;
  HIP_OK(hipMallocFromPoolAsync(&memory, size_bytes, pool, stream));
  HIP_OK(hipStreamSynchronize(stream));
  answer("in use", pool_attribute(pool, hipMemPoolAttrUsedMemCurrent), size_bytes);
  EXPECT_GE(pool_attribute(pool, hipMemPoolAttrReservedMemCurrent), size_bytes);
  HIP_OK(hipFreeAsync(memory, stream));
  HIP_OK(hipStreamSynchronize(stream));
  answer("after the free", pool_attribute(pool, hipMemPoolAttrUsedMemCurrent), 0);
  answer("high mark", pool_attribute(pool, hipMemPoolAttrUsedMemHigh), size_bytes);
}

TEST_F(pools, KeepSettingsAndRefuseCounters) {
  checks("hipMemPoolSetAttribute: counters cannot be set, and a high mark only to 0");
  const Pool pool(0);
  std::uint64_t value = 1 << 20;
  const auto set = [&](hipMemPoolAttr which) {
    return hipMemPoolSetAttribute(pool, which, &value);
  };
  answer("threshold at first", pool_attribute(pool, hipMemPoolAttrReleaseThreshold), 0);
  HIP_OK(set(hipMemPoolAttrReleaseThreshold));
  answer("threshold", pool_attribute(pool, hipMemPoolAttrReleaseThreshold), value);
  answer("counter", set(hipMemPoolAttrUsedMemCurrent), hipErrorInvalidValue);
  answer("high mark", set(hipMemPoolAttrUsedMemHigh), hipErrorInvalidValue);
}

TEST_F(pools, DefaultReturnsWhenTheCurrentOneIsDestroyed) {
  checks("hipMemPoolDestroy: the device falls back to its default pool, which cannot go");
  Pool pool(0);
  HIP_OK(hipDeviceSetMemPool(0, pool));
  EXPECT_EQ(current_pool(), pool);
  HIP_OK(pool.release());
  EXPECT_EQ(current_pool(), default_pool());
  answer("destroy the default", hipMemPoolDestroy(default_pool()), hipErrorInvalidValue);
}

TEST_F(pools, FreeOfNullIsRefusedBeforeRocm7) {
  checks("hipFreeAsync: accepts null from ROCm 7");
  answer("status", hipFreeAsync(nullptr, nullptr), since({7, 0}, hipSuccess, hipErrorInvalidValue));
}

TEST_F(pools, GiveAFreedBlockOutAgainAndKeepIt) {
  checks(
      "hipMallocAsync: a stream gets the block that it freed; above the threshold, a wait releases "
      "it");
  constexpr std::size_t size = 1 << 20;
  const Pool pool(0);
  const Stream stream;
  std::uint64_t keep_all = UINT64_MAX;
  HIP_OK(hipMemPoolSetAttribute(pool, hipMemPoolAttrReleaseThreshold, &keep_all));
  void* first = nullptr;
  void* second = nullptr;
  HIP_OK(hipMallocFromPoolAsync(&first, size, pool, stream));
  HIP_OK(hipFreeAsync(first, stream));
  HIP_OK(hipMallocFromPoolAsync(&second, size, pool, stream));
  answer("same_block", first == second, true);
  HIP_OK(hipFreeAsync(second, stream));
  HIP_OK(hipStreamSynchronize(stream));
  answer("keeps_it", pool_attribute(pool, hipMemPoolAttrReservedMemCurrent) >= size, true);
  HIP_OK(hipMemPoolTrimTo(pool, 0));
  answer("after_a_trim", pool_attribute(pool, hipMemPoolAttrReservedMemCurrent), 0);
}

}  // namespace
}  // namespace understudy::conformance::hip
