#include "conformance/hip/answers.hpp"

namespace understudy::conformance::hip {
namespace {

class virtual_memory : public WithDevice {
 protected:
  void SetUp() override {
    NEEDS(a_device_with(hipDeviceAttributeVirtualMemoryManagementSupported, "virtual memory"));
    WithDevice::SetUp();
    properties.type = hipMemAllocationTypePinned;
    properties.location.type = hipMemLocationTypeDevice;
    HIP_OK(
        hipMemGetAllocationGranularity(&granule, &properties, hipMemAllocationGranularityMinimum));
  }

  [[nodiscard]] std::uint8_t* reserve(std::size_t granules) const {
    void* start = nullptr;
    HIP_OK(hipMemAddressReserve(&start, granules * granule, 0, nullptr, 0));
    return static_cast<std::uint8_t*>(start);
  }

  [[nodiscard]] hipMemGenericAllocationHandle_t create() const {
    hipMemGenericAllocationHandle_t handle{};
    HIP_OK(hipMemCreate(&handle, granule, &properties, 0));
    return handle;
  }

  void map(std::uint8_t* where, hipMemGenericAllocationHandle_t handle) const {
    HIP_OK(hipMemMap(where, granule, 0, handle, 0));
    const hipMemAccessDesc grant{properties.location, hipMemAccessFlagsProtReadWrite};
    HIP_OK(hipMemSetAccess(where, granule, &grant, 1));
  }

  void unmap_and_free(std::uint8_t* start, std::size_t granules) const {
    HIP_OK(hipDeviceSynchronize());
    for (std::size_t index = 0; index < granules; ++index)
      HIP_OK(hipMemUnmap(start + index * granule, granule));
    HIP_OK(hipMemAddressFree(start, granules * granule));
  }

  hipMemAllocationProp properties{};
  std::size_t granule = 0;
};

TEST_F(virtual_memory, KeepsItsBytesAtAnotherAddress) {
  checks("hipMemMap: the bytes belong to the memory, not to the addresses");
  std::uint8_t* first = reserve(1);
  std::uint8_t* second = reserve(1);
  const auto handle = create();
  map(first, handle);
  write_bytes(first, pattern(odd_size));
  unmap_and_free(first, 1);
  map(second, handle);
  HIP_OK(hipMemRelease(handle));
  EXPECT_TRUE(same_bytes(read_bytes(second, odd_size), pattern(odd_size)));
  unmap_and_free(second, 1);
}

TEST_F(virtual_memory, ReportsTheRightsThatWereSet) {
  checks("hipMemGetAccess: it gives what hipMemSetAccess has set");
  std::uint8_t* start = reserve(1);
  const auto handle = create();
  map(start, handle);
  unsigned long long rights = 0;
  HIP_OK(hipMemGetAccess(&rights, &properties.location, start));
  answer("reads_and_writes", rights == hipMemAccessFlagsProtReadWrite, true);
  unmap_and_free(start, 1);
  HIP_OK(hipMemRelease(handle));
}

TEST_F(virtual_memory, RefusesWhatItCannotMap) {
  checks("hipMemCreate, hipMemAddressReserve: no empty memory, and no flags");
  hipMemGenericAllocationHandle_t handle{};
  void* start = nullptr;
  answer("empty", hipMemCreate(&handle, 0, &properties, 0), hipErrorInvalidValue);
  answer("flags", hipMemAddressReserve(&start, granule, 0, nullptr, 1), hipErrorInvalidValue);
}

}  // namespace
}  // namespace understudy::conformance::hip
