// EXPECT_CALL with no mock class: the first call fails, and the second falls through.

#include <understudy/mock_call.hpp>
#include <understudy/ur.hpp>
#include <understudy/ur_machine.hpp>

TEST(UrPeerAccess, ARetryEnablesIt) {
  const understudy::UrMachine machine(2);
  const auto devices = machine.devices();
  understudy::MockCall<"urUsmP2PEnablePeerAccessExp"> enable;
  EXPECT_CALL(enable, Call(devices[0], devices[1]))
      .WillOnce(testing::Return(UR_RESULT_ERROR_OUT_OF_RESOURCES))
      .WillOnce(testing::DoDefault());

  EXPECT_EQ(urUsmP2PEnablePeerAccessExp(devices[0], devices[1]), UR_RESULT_ERROR_OUT_OF_RESOURCES);
  EXPECT_FALSE(machine.peer_access_enabled(0, 1));
  EXPECT_EQ(urUsmP2PEnablePeerAccessExp(devices[0], devices[1]), UR_RESULT_SUCCESS);
  EXPECT_TRUE(machine.peer_access_enabled(0, 1));
}
