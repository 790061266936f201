#include <gmock/gmock.h>
#include <unistd.h>

#include "tests/mocks/machine/machine.hpp"

namespace {

using testing::HasSubstr;

constexpr std::size_t granule = 4096;
constexpr hipMemLocation first_device{hipMemLocationTypeDevice, 0};

class VirtualMemory : public OnMachine {
 protected:
  void SetUp() override {
    OnMachine::SetUp();
    hipMemAllocationProp properties{.type = hipMemAllocationTypePinned, .location = first_device};
    properties.requestedHandleType = hipMemHandleTypePosixFileDescriptor;
    EXPECT_OK(
        hipMemAddressReserve(reinterpret_cast<void**>(&range), 2 * granule, mebibyte, nullptr, 0));
    EXPECT_OK(hipMemCreate(&handle, granule, &properties, 0));
    EXPECT_OK(hipMemMap(range, granule, 0, handle, 0));
  }

  void release_all() {
    EXPECT_OK(hipMemUnmap(range, granule));
    EXPECT_OK(hipMemRelease(handle));
    EXPECT_OK(hipMemAddressFree(range, 2 * granule));
  }

  static void allow(void* start, hipMemAccessFlags rights = hipMemAccessFlagsProtReadWrite) {
    const hipMemAccessDesc grant{first_device, rights};
    EXPECT_OK(hipMemSetAccess(start, granule, &grant, 1));
  }

  static std::size_t free_bytes() {
    std::size_t free = 0;
    EXPECT_OK(hipMemGetInfo(&free, nullptr));
    return free;
  }

  std::uint8_t* range = nullptr;
  hipMemGenericAllocationHandle_t handle{};
};

TEST_F(VirtualMemory, NeedsAMappingAndRights) {
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(range) % mebibyte, 0U);
  allow(range, hipMemAccessFlagsProtRead);
  EXPECT_EQ(read(range, size).size(), size);
  EXPECT_EQ(hipMemset(range, 1, size), hipErrorInvalidValue);
  EXPECT_EQ(take_rules(), Rules{"no-peer-access"});
  allow(range);
  EXPECT_OK(hipMemset(range, 1, granule));
  EXPECT_EQ(hipMemset(range, 1, granule + 1), hipErrorInvalidValue);
  EXPECT_THAT(take_finding().message,
              HasSubstr("buffer#1+4096, which is reserved, but has no memory"));
  release_all();
}

TEST_F(VirtualMemory, IsTakenUntilItIsBothReleasedAndUnmapped) {
  const std::size_t before = free_bytes();
  EXPECT_OK(hipMemRelease(handle));
  EXPECT_EQ(free_bytes(), before);
  EXPECT_OK(hipMemUnmap(range, granule));
  EXPECT_EQ(free_bytes(), before + granule);
  EXPECT_OK(hipMemAddressFree(range, 2 * granule));
  EXPECT_EQ(hipMemAddressFree(range, 2 * granule), hipErrorInvalidValue);
  EXPECT_EQ(take_rules(), Rules{"bad-free"});
}

TEST_F(VirtualMemory, MustNotBeUnmappedUnderPendingWork) {
  allow(range);
  EXPECT_OK(hipMemsetAsync(range, 1, granule, stream()));
  release_all();
  EXPECT_EQ(take_rules(), Rules{"use-after-free"});
}

TEST_F(VirtualMemory, LeaksItsRangeAndItsMemory) {
  machine().report_leaks();
  EXPECT_EQ(take_rules(), (Rules{"leak-memory", "leak-memory"}));
}

TEST_F(VirtualMemory, IsTheSameBehindItsDescriptor) {
  int descriptor = -1;
  hipMemGenericAllocationHandle_t imported{};
  EXPECT_OK(
      hipMemExportToShareableHandle(&descriptor, handle, hipMemHandleTypePosixFileDescriptor, 0));
  EXPECT_OK(
      hipMemImportFromShareableHandle(&imported, &descriptor, hipMemHandleTypePosixFileDescriptor));
  EXPECT_OK(hipMemMap(range + granule, granule, 0, imported, 0));
  allow(range);
  allow(range + granule);
  write(range, Bytes(granule, 7));
  EXPECT_EQ(read(range + granule - 8, 16), Bytes(16, 7));

  hipExternalMemoryHandleDesc source{.type = hipExternalMemoryHandleTypeOpaqueFd, .size = granule};
  source.handle.fd = descriptor;
  const hipExternalMemoryBufferDesc part{.offset = size, .size = size};
  hipExternalMemory_t external = nullptr;
  void* mapped = nullptr;
  EXPECT_OK(hipImportExternalMemory(&external, &source));
  EXPECT_OK(hipExternalMemoryGetMappedBuffer(&mapped, external, &part));
  EXPECT_EQ(read(mapped, size), Bytes(size, 7));
  EXPECT_OK(hipFree(mapped));
  EXPECT_OK(hipDestroyExternalMemory(external));
  close(descriptor);
  EXPECT_OK(hipMemUnmap(range + granule, granule));
  EXPECT_OK(hipMemRelease(imported));
  release_all();
}

}  // namespace
