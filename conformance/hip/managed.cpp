#include "conformance/hip/answers.hpp"

namespace understudy::conformance::hip {
namespace {

class managed : public WithDevice {
  void SetUp() override {
    NEEDS(managed_memory());
    WithDevice::SetUp();
  }
};

constexpr std::size_t page = 4096;

int range_attribute(const Buffer& buffer, hipMemRangeAttribute attribute) {
  int value = -99;
  HIP_OK(hipMemRangeGetAttribute(&value, sizeof value, attribute, buffer.data(), buffer.size()));
  return value;
}

TEST_F(managed, HostAndDeviceSeeEachOthersWrites) {
  checks("hipMallocManaged: one address for the host and the device");
  const Buffer buffer(Memory::managed, pattern(odd_size));
  const Buffer copy(Memory::device);
  HIP_OK(hipMemcpy(copy.data(), buffer.data(), odd_size, hipMemcpyDefault));
  HIP_OK(hipMemset(buffer.data(), 0x5a, odd_size));
  HIP_OK(hipDeviceSynchronize());
  EXPECT_TRUE(same_bytes(copy.read(), pattern(odd_size)));
  EXPECT_TRUE(same_bytes(buffer.read(), Bytes(odd_size, 0x5a)));
}

TEST_F(managed, AllocationRefusesBadArguments) {
  checks("hipMallocManaged: null, size 0 and unknown flags are hipErrorInvalidValue");
  void* memory = nullptr;
  answer("null result", hipMallocManaged(nullptr, 64, hipMemAttachGlobal), hipErrorInvalidValue);
  answer("empty", hipMallocManaged(&memory, 0, hipMemAttachGlobal), hipErrorInvalidValue);
  answer("flags", hipMallocManaged(&memory, 64, 0x40), hipErrorInvalidValue);
}

TEST_F(managed, PrefetchKeepsTheBytes) {
  checks("hipMemPrefetchAsync: moves memory, and changes none of it");
  const Buffer buffer(Memory::managed, pattern(page));
  const Stream stream;
  answer("to device", hipMemPrefetchAsync(buffer.data(), page, 0, stream), hipSuccess);
  answer("to host", hipMemPrefetchAsync(buffer.data(), page, hipCpuDeviceId, stream), hipSuccess);
  HIP_OK(hipStreamSynchronize(stream));
  EXPECT_TRUE(same_bytes(buffer.read(), pattern(page)));
  answer("last location", range_attribute(buffer, hipMemRangeAttributeLastPrefetchLocation),
         hipCpuDeviceId);
}

TEST_F(managed, AdviceCanBeReadBack) {
  checks("hipMemRangeGetAttribute: reports what hipMemAdvise set");
  const Buffer buffer(Memory::managed, page);
  const auto advise = [&](hipMemoryAdvise advice, int device) {
    HIP_OK(hipMemAdvise(buffer.data(), page, advice, device));
  };
  answer("read mostly at first", range_attribute(buffer, hipMemRangeAttributeReadMostly), 0);
  advise(hipMemAdviseSetReadMostly, 0);
  answer("read mostly", range_attribute(buffer, hipMemRangeAttributeReadMostly), 1);
  advise(hipMemAdviseUnsetReadMostly, 0);
  answer("read mostly unset", range_attribute(buffer, hipMemRangeAttributeReadMostly), 0);
  advise(hipMemAdviseSetPreferredLocation, device_count() - 1);
  answer("location", range_attribute(buffer, hipMemRangeAttributePreferredLocation),
         device_count() - 1);
}

TEST_F(managed, HintsRefuseBadArguments) {
  checks("hipMemAdvise, hipMemPrefetchAsync: the range must not be empty, and the device exist");
  const Buffer buffer(Memory::managed, page);
  const int missing = device_count();
  constexpr auto advice = hipMemAdviseSetPreferredLocation;
  answer("advise null", hipMemAdvise(nullptr, page, advice, 0), hipErrorInvalidValue);
  answer("advise nothing", hipMemAdvise(buffer.data(), 0, advice, 0), hipErrorInvalidValue);
  answer("advise device", hipMemAdvise(buffer.data(), page, advice, missing),
         hipErrorInvalidDevice);
  answer("prefetch null", hipMemPrefetchAsync(nullptr, page, 0, nullptr), hipErrorInvalidValue);
  answer("prefetch device", hipMemPrefetchAsync(buffer.data(), page, missing, nullptr),
         hipErrorInvalidDevice);
}

}  // namespace
}  // namespace understudy::conformance::hip
