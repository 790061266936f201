// A machine in one line, and a hook that fails one device.

#include <gmock/gmock.h>

#include <understudy/ur.hpp>
#include <understudy/ur_machine.hpp>

TEST(UrDeviceEnumeration, OneLostDeviceLeavesTheOthersUsable) {
  const understudy::UrMachine machine("mi250x-node");
  uint32_t count = 0;
  ASSERT_EQ(urDeviceGet(machine.platform(), UR_DEVICE_TYPE_GPU, 0, nullptr, &count),
            UR_RESULT_SUCCESS);
  ASSERT_EQ(count, 8);

  const auto devices = machine.devices();
  const auto hook = understudy::fail<"urDeviceGetInfo">(UR_RESULT_ERROR_DEVICE_LOST,
                                                        understudy::on_device(devices[3]));
  size_t size = 0;
  EXPECT_EQ(urDeviceGetInfo(devices[3], UR_DEVICE_INFO_NAME, 0, nullptr, &size),
            UR_RESULT_ERROR_DEVICE_LOST);
  EXPECT_EQ(urDeviceGetInfo(devices[4], UR_DEVICE_INFO_NAME, 0, nullptr, &size), UR_RESULT_SUCCESS);
}
