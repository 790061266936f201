#include "tests/mocks/machine/machine.hpp"

namespace {

class Advice : public OnMachine {
 protected:
  static constexpr std::size_t page = 4096;

  static int of(hipMemRangeAttribute attribute, const void* pointer, std::size_t size_bytes) {
    int value = 99;
    EXPECT_OK(hipMemRangeGetAttribute(&value, sizeof value, attribute, pointer, size_bytes));
    return value;
  }
};

TEST_F(Advice, HoldsForARangeOnlyIfItHoldsForEveryPage) {
  std::uint8_t* pages = managed(2 * page);
  EXPECT_OK(hipMemAdvise(pages, page, hipMemAdviseSetReadMostly, 0));
  EXPECT_OK(hipMemAdvise(pages, 2 * page, hipMemAdviseSetPreferredLocation, 1));
  EXPECT_OK(hipMemAdvise(pages + page, 1, hipMemAdviseSetAccessedBy, 1));
  EXPECT_OK(hipMemPrefetchAsync(pages, page, hipCpuDeviceId));
  EXPECT_EQ(of(hipMemRangeAttributeReadMostly, pages, page), 1);
  EXPECT_EQ(of(hipMemRangeAttributeReadMostly, pages, 2 * page), 0);
  EXPECT_EQ(of(hipMemRangeAttributePreferredLocation, pages, 2 * page), 1);
  EXPECT_EQ(of(hipMemRangeAttributeAccessedBy, pages + page, page), 1);
  EXPECT_EQ(of(hipMemRangeAttributeAccessedBy, pages, 2 * page), hipInvalidDeviceId);
  EXPECT_EQ(of(hipMemRangeAttributeLastPrefetchLocation, pages, page), hipCpuDeviceId);

  EXPECT_OK(hipMemAdvise(pages, page, hipMemAdviseUnsetPreferredLocation, 1));
  EXPECT_OK(hipMemAdvise(pages, page, hipMemAdviseSetCoarseGrain, 0));
  EXPECT_EQ(of(hipMemRangeAttributePreferredLocation, pages, page), hipInvalidDeviceId);
  EXPECT_EQ(of(hipMemRangeAttributeCoherencyMode, pages, page),
            hipMemRangeCoherencyModeCoarseGrain);
  EXPECT_EQ(hipMemAdvise(buffer(), size, hipMemAdviseSetReadMostly, 0), hipErrorInvalidValue);
  EXPECT_EQ(hipMemAdvise(pages, page, hipMemAdviseSetAccessedBy, 2), hipErrorInvalidDevice);
}

TEST_F(Advice, OfDeviceMemoryOnlyTheCoherencyIsKnown) {
  int value = 0;
  std::uint8_t* memory = buffer();
  EXPECT_EQ(
      hipMemRangeGetAttribute(&value, sizeof value, hipMemRangeAttributeReadMostly, memory, size),
      hipErrorInvalidValue);
  EXPECT_EQ(of(hipMemRangeAttributeCoherencyMode, memory, size),
            hipMemRangeCoherencyModeCoarseGrain);
}

TEST_F(Advice, PrefetchingPageableMemoryIsRefusedAsEachReleaseDoes) {
  const Bytes pageable(size);
  EXPECT_EQ(hipMemPrefetchAsync(pageable.data(), size, 0), hipErrorNotSupported);
  start("pair", "5.7");
  EXPECT_EQ(hipMemPrefetchAsync(pageable.data(), size, 0), hipErrorInvalidValue);
}

}  // namespace
