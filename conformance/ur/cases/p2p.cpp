#include <understudy/conformance.hpp>

namespace understudy::conformance::ur {
namespace {

/// Peer access belongs to the process, and on hardware later cases share that.
class PeerAccess {
 public:
  PeerAccess(Device from, Device to) : from_(from), to_(to) {
    const InfoSource link = peer_info(from, to);
    int access = 0;
    const bool is_announced = link.ask(UR_EXP_PEER_INFO_UR_PEER_ACCESS_SUPPORT, sizeof access,
                                       &access, nullptr) == UR_RESULT_SUCCESS &&
                              access == 1;
    MAY_DECLINE_UNLESS(
        (Need{is_announced, query_name(link, UR_EXP_PEER_INFO_UR_PEER_ACCESS_SUPPORT)}),
        urUsmP2PEnablePeerAccessExp(from, to));
  }
  PeerAccess(const PeerAccess&) = delete;
  PeerAccess& operator=(const PeerAccess&) = delete;
  ~PeerAccess() {
    if (enabled_) SHOULD(urUsmP2PDisablePeerAccessExp(from_, to_));
  }

  void disable() {
    enabled_ = false;
    MUST(urUsmP2PDisablePeerAccessExp(from_, to_));
  }

 private:
  Device from_;
  Device to_;
  bool enabled_ = true;
};

bool is_enabled(Device from, Device to) {
  return hip().peer_is_enabled(ordinal_of(from), ordinal_of(to));
}

void expect_enable_and_disable(Device from, Device to, Device current) {
  checks(
      "urUsmP2PEnablePeerAccessExp: the command device may access the peer, until it is disabled");
  if (current != nullptr) hip().make_current(ordinal_of(current));
  PeerAccess access(from, to);
  EXPECT_TRUE(is_enabled(from, to)) << "HIP has not enabled it";
  if (current != nullptr) hip().make_current(ordinal_of(current));
  access.disable();
  suspect({"urUsmP2PDisablePeerAccessExp"});
  EXPECT_FALSE(is_enabled(from, to)) << "HIP still has it enabled";
}

TEST(p2p, EnablesFromTheCommandDevice) {
  const auto [from, to] = linked_pair();
  expect_enable_and_disable(from, to, from);
}

TEST(p2p, EnablesWhileThePeerIsCurrent) {
  const auto [from, to] = linked_pair();
  expect_enable_and_disable(from, to, to);
}

TEST(p2p, EnablesFromASecondThread) {
  const auto pair = linked_pair();
  on_second_thread([&] { expect_enable_and_disable(pair.first, pair.second, nullptr); });
}

TEST(p2p, EnablesBesideAContextWithOnlyThePeer) {
  const auto [from, to] = linked_pair();
  const Bench bench({to}, to);
  expect_enable_and_disable(from, to, to);
}

TEST(p2p, LeavesOtherPeersAlone) {
  checks("urUsmP2PEnablePeerAccessExp: enables access to the peer device");
  NEEDS(devices(3));
  const auto [from, to] = linked_pair();
  const PeerAccess access(from, to);
  for (Device other : all_devices()) {
    if (other == from || other == to) continue;
    EXPECT_FALSE(is_enabled(from, other) || is_enabled(other, to))
        << "device " << ordinal_of(other);
  }
}

TEST(p2p, CanBeEnabledAgainAfterDisabling) {
  checks("urUsmP2PEnablePeerAccessExp: access is guaranteed once it has succeeded");
  const auto [from, to] = linked_pair();
  PeerAccess(from, to).disable();
  const PeerAccess access(from, to);
  EXPECT_TRUE(is_enabled(from, to));
}

// What a repeated call returns is left to the adapter; what it does is not.
TEST(p2p, EnablingTwiceKeepsAccess) {
  checks("urUsmP2PEnablePeerAccessExp: access lasts until urUsmP2PDisablePeerAccessExp");
  const auto [from, to] = linked_pair();
  const PeerAccess access(from, to);
  static_cast<void>(urUsmP2PEnablePeerAccessExp(from, to));
  EXPECT_TRUE(is_enabled(from, to));
}

TEST(p2p, DisablingWhatIsOffKeepsItOff) {
  checks("urUsmP2PDisablePeerAccessExp: afterwards the command device has no access");
  const auto [from, to] = linked_pair();
  static_cast<void>(urUsmP2PDisablePeerAccessExp(from, to));
  EXPECT_FALSE(is_enabled(from, to));
}

TEST(p2p, EnablingWithoutALinkIsRefused) {
  checks("urUsmP2PEnablePeerAccessExp: success guarantees access, which needs a link");
  const auto [from, to] = unlinked_pair();
  EXPECT_REFUSED(urUsmP2PEnablePeerAccessExp(from, to));
}

TEST_IN_EACH_SETTING(p2p, InfoDescribesEachLinkInItsDirection) {
  checks("urUsmP2PPeerAccessGetInfoExp: the capabilities from the command device to the peer");
  NEEDS(devices(2));
  NEEDS(hip_runtime());
  const int from = ordinal_of(setting.device);
  for (Device peer : all_devices()) {
    const int to = ordinal_of(peer);
    if (to == from) continue;
    SCOPED_TRACE("from device " + std::to_string(from) + " to " + std::to_string(to));
    const InfoSource link = peer_info(setting.device, peer);
    const bool linked = hip().can_access_peer(from, to);
    setting.distract();
    EXPECT_EQ(info<int>(link, UR_EXP_PEER_INFO_UR_PEER_ACCESS_SUPPORT) == 1, linked);
    if (!linked) continue;
    EXPECT_EQ(info<int>(link, UR_EXP_PEER_INFO_UR_PEER_ATOMICS_SUPPORT) == 1,
              hip().has_peer_atomics(from, to));
  }
}

TEST(p2p, InfoAboutItselfIsAnAnswerOrAnError) {
  checks("urUsmP2PPeerAccessGetInfoExp: an answer for the two devices, or an error");
  NEEDS(hip_runtime());
  int access = -1;
  if (peer_info(last_device(), last_device())
          .ask(UR_EXP_PEER_INFO_UR_PEER_ACCESS_SUPPORT, sizeof access, &access, nullptr) ==
      UR_RESULT_SUCCESS) {
    EXPECT_TRUE(access == 0 || access == 1) << "it succeeded, and answered " << access;
  }
}

TEST(p2p, CopyReachesThePeersMemory) {
  checks("urUsmP2PEnablePeerAccessExp: the command device can write the peer's allocations");
  const auto [from, to] = linked_pair();
  const Bench bench({to, from}, from);
  const PeerAccess access(from, to);
  const Bytes content = noise(512, 1);
  const Memory local = bench.memory(MemoryKind::device, content);
  const Memory remote(bench.context, to, {MemoryKind::device, content.size()});
  wait_for(start_copy(bench.queue, remote, local));
  expect_bytes(read(make_queue(bench.context, to), remote.at(), remote.size()), content);
}

TEST(p2p, KernelReachesThePeersMemory) {
  checks("urUsmP2PEnablePeerAccessExp: the command device can access the peer's allocations");
  NEEDS(kernels());
  const auto [from, to] = linked_pair();
  const Bench owner({from, to}, to);
  const Bytes content = noise(64, 1);
  const Memory remote = owner.memory(MemoryKind::device, content);
  const Queue queue = make_queue(owner.context, from);
  const BuiltKernel add(owner.context, from, "add");
  const PeerAccess access(from, to);
  wait_for(launch_add(queue, add, pointer_argument(remote.at()), remote.size(), 3));
  expect_bytes(owner.content(remote), increased(content, 3));
}

}  // namespace
}  // namespace understudy::conformance::ur
