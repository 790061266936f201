// The defaults keep state, so this needs no hook. Without the release, it fails with a leak.

#include <gmock/gmock.h>

#include <understudy/ur.hpp>
#include <understudy/ur_machine.hpp>

TEST(UrContextInfo, AContextRemembersItsDevices) {
  const understudy::UrMachine machine(3);
  const auto devices = machine.devices();
  ur_context_handle_t context = nullptr;
  ASSERT_EQ(urContextCreate(2, &devices[1], nullptr, &context), UR_RESULT_SUCCESS);

  ur_device_handle_t members[2]{};
  EXPECT_EQ(urContextGetInfo(context, UR_CONTEXT_INFO_DEVICES, sizeof members,
                             static_cast<void*>(members), nullptr),
            UR_RESULT_SUCCESS);
  EXPECT_THAT(members, testing::ElementsAre(devices[1], devices[2]));
  EXPECT_EQ(urContextRelease(context), UR_RESULT_SUCCESS);
}
