// The real SYCL runtime, on two devices of which only the first can reach the other.

#include <gtest/gtest.h>

#include <sycl/device.hpp>
#include <understudy/ur_machine.hpp>

TEST(SyclPeerAccess, FollowsTheMachinesLinks) {
  const understudy::UrMachine machine("one-way-peer");
  auto devices = sycl::device::get_devices();
  ASSERT_EQ(devices.size(), 2);
  EXPECT_TRUE(devices[0].ext_oneapi_can_access_peer(devices[1]));
  EXPECT_FALSE(devices[1].ext_oneapi_can_access_peer(devices[0]));

  devices[0].ext_oneapi_enable_peer_access(devices[1]);
  EXPECT_TRUE(machine.peer_access_enabled(0, 1));
  EXPECT_THROW(devices[1].ext_oneapi_enable_peer_access(devices[0]), sycl::exception);
  devices[0].ext_oneapi_disable_peer_access(devices[1]);
  EXPECT_FALSE(machine.peer_access_enabled(0, 1));
}
