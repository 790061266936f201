// The call log knows which device was current.

#include <understudy/hip.hpp>
#include <understudy/hip_machine.hpp>
#include <understudy/matchers.hpp>

TEST(HipPeerAccess, ALinkCanWorkInOneDirectionOnly) {
  const understudy::HipMachine machine("one-way-peer");
  const understudy::CallLog log;
  EXPECT_EQ(hipDeviceEnablePeerAccess(1, 0), hipSuccess);
  ASSERT_EQ(hipSetDevice(1), hipSuccess);
  EXPECT_EQ(hipDeviceEnablePeerAccess(0, 0), hipErrorInvalidDevice);

  const auto enable = understudy::CallTo<"hipDeviceEnablePeerAccess">();
  EXPECT_THAT(log, HasCallsInOrder(enable.on_device(0).returning(hipSuccess), enable.on_device(1)));
}
