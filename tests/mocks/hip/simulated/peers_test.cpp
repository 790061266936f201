#include <thread>

#include "tests/mocks/hip/simulated/simulated.hpp"

namespace {

using ::testing::ElementsAre;
using Peers = Simulated;

TEST_F(Peers, AccessIsEnabledInOneDirectionForAllThreads) {
  EXPECT_EQ(hipDeviceEnablePeerAccess(1, 1), hipErrorInvalidValue);
  EXPECT_EQ(hipDeviceEnablePeerAccess(0, 0), hipErrorInvalidDevice);
  EXPECT_EQ(hipDeviceEnablePeerAccess(2, 0), hipErrorInvalidDevice);
  std::thread([] { EXPECT_EQ(hipDeviceEnablePeerAccess(1, 0), hipSuccess); }).join();
  EXPECT_EQ(hipDeviceEnablePeerAccess(1, 0), hipErrorPeerAccessAlreadyEnabled);
  ASSERT_OK(hipSetDevice(1));
  EXPECT_EQ(hipDeviceDisablePeerAccess(0), hipErrorPeerAccessNotEnabled);
  ASSERT_OK(hipSetDevice(0));
  EXPECT_EQ(hipDeviceDisablePeerAccess(1), hipSuccess);
  EXPECT_EQ(hipDeviceDisablePeerAccess(1), hipErrorPeerAccessNotEnabled);
}

TEST_F(Peers, QueriesFollowTheLinksDirection) {
  start("one-way-peer");
  const auto answers = [](int from, int to) {
    std::vector<int> values(4, -9);
    EXPECT_EQ(hipDeviceCanAccessPeer(values.data(), from, to), hipSuccess);
    EXPECT_EQ(hipDeviceGetP2PAttribute(&values[1], hipDevP2PAttrAccessSupported, from, to),
              hipSuccess);
    EXPECT_EQ(hipDeviceGetP2PAttribute(&values[2], hipDevP2PAttrPerformanceRank, from, to),
              hipSuccess);
    EXPECT_EQ(hipDeviceGetP2PAttribute(&values[3], hipDevP2PAttrNativeAtomicSupported, from, to),
              hipSuccess);
    return values;
  };
  EXPECT_THAT(answers(0, 1), ElementsAre(1, 1, 2, 0));
  EXPECT_THAT(answers(1, 0), ElementsAre(0, 0, -1, 1));
  ASSERT_OK(hipSetDevice(1));
  EXPECT_EQ(hipDeviceEnablePeerAccess(0, 0), hipErrorInvalidDevice);
}

TEST_F(Peers, ArraysAreReachedOnlyOverALinkBetweenEqualGpus) {
  const auto answer = [](int from, int to) {
    int value = -1;
    EXPECT_OK(hipDeviceGetP2PAttribute(&value, hipDevP2PAttrHipArrayAccessSupported, from, to));
    return value;
  };
  auto machine = understudy::machine_file::load_machine("one-way-peer");
  simulator().reset(machine, {6, 3}, 0);
  EXPECT_EQ(answer(0, 1), 1);
  EXPECT_EQ(answer(1, 0), 0);
  machine.devices[1].architecture = "gfx906";
  simulator().reset(machine, {6, 3}, 0);
  EXPECT_EQ(answer(0, 1), 0);
}

TEST_F(Peers, EqualOrdinalsAreAnsweredEvenOutOfRange) {
  int answer = 1;
  ASSERT_OK(hipDeviceCanAccessPeer(&answer, 9, 9));
  EXPECT_EQ(answer, 0);
  EXPECT_EQ(hipDeviceCanAccessPeer(&answer, 0, 9), hipErrorInvalidDevice);
  EXPECT_EQ(hipDeviceGetP2PAttribute(&answer, hipDevP2PAttrAccessSupported, 0, 0),
            hipErrorInvalidDevice);
}

TEST_F(Peers, HopsComeFromTheTopology) {
  start("mi250x-node");
  uint32_t type = 0;
  uint32_t hops = 0;
  ASSERT_OK(hipExtGetLinkTypeAndHopCount(0, 7, &type, &hops));
  EXPECT_EQ(type, 4U);
  EXPECT_EQ(hops, 2U);
  EXPECT_EQ(hipExtGetLinkTypeAndHopCount(-1, 0, &type, &hops), hipErrorInvalidValue);
  EXPECT_EQ(hipExtGetLinkTypeAndHopCount(8, 0, &type, &hops), hipErrorInvalidDevice);
}

}  // namespace
