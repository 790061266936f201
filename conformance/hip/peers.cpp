#include "conformance/hip/answers.hpp"

namespace understudy::conformance::hip {
namespace {

using peers = WithDevice;

/// Enabled for as long as it lives, since the state outlasts a case.
class PeerAccess {
 public:
  explicit PeerAccess(DevicePair pair) : pair_(pair) {
    const OnDevice from(pair.from);
    HIP_OK(hipDeviceEnablePeerAccess(pair.to, 0));
  }
  ~PeerAccess() {
    const OnDevice from(pair_.from);
    expect_released(hipDeviceDisablePeerAccess(pair_.to), "hipDeviceDisablePeerAccess");
  }
  PeerAccess(const PeerAccess&) = delete;
  PeerAccess& operator=(const PeerAccess&) = delete;

 private:
  DevicePair pair_;
};

std::string text_of(DevicePair pair) {
  return ", " + as_text(pair.from) + " to " + as_text(pair.to);
}

TEST_F(peers, DeviceIsNotItsOwnPeer) {
  checks("hipDeviceCanAccessPeer: 0 for a device and itself, which cannot be enabled");
  int value = -1;
  answer("can access", can_access(0, 0), false);
  answer("enable", hipDeviceEnablePeerAccess(0, 0), hipErrorInvalidDevice);
  answer("disable", hipDeviceDisablePeerAccess(0), hipErrorInvalidDevice);
  answer("attribute", hipDeviceGetP2PAttribute(&value, hipDevP2PAttrAccessSupported, 0, 0),
         hipErrorInvalidDevice);
}

TEST_F(peers, MissingDeviceIsRefused) {
  checks("peer calls: an ordinal out of range is hipErrorInvalidDevice");
  const int missing = device_count();
  int value = -1;
  answer("as peer", hipDeviceCanAccessPeer(&value, 0, missing), hipErrorInvalidDevice);
  answer("as device", hipDeviceCanAccessPeer(&value, missing, 0), hipErrorInvalidDevice);
  answer("as both", hipDeviceCanAccessPeer(&value, missing, missing), hipSuccess);
  answer("enable", hipDeviceEnablePeerAccess(missing, 0), hipErrorInvalidDevice);
  answer("disable", hipDeviceDisablePeerAccess(missing), hipErrorInvalidDevice);
  answer("attribute", hipDeviceGetP2PAttribute(&value, hipDevP2PAttrAccessSupported, 0, missing),
         hipErrorInvalidDevice);
  answer("null result", hipDeviceCanAccessPeer(nullptr, 0, 0), hipErrorInvalidValue);
}

TEST_F(peers, AttributesAgreeWithCanAccess) {
  checks("hipDeviceGetP2PAttribute: AccessSupported is hipDeviceCanAccessPeer's answer");
  NEEDS(two_devices());
  for (const int from : sample_devices()) {
    const OnDevice elsewhere(other_device(from));
    for (int to = 0; to < device_count(); ++to) {
      if (to == from) continue;
      int supported = -1;
      HIP_OK(hipDeviceGetP2PAttribute(&supported, hipDevP2PAttrAccessSupported, from, to));
      EXPECT_EQ(supported != 0, can_access(from, to)) << from << " to " << to;
    }
  }
}

TEST_F(peers, EnableAndDisableAlternate) {
  checks("hipDeviceEnablePeerAccess, hipDeviceDisablePeerAccess: a repeat is refused");
  NEEDS(peer_link());
  for (const DevicePair link : device_pairs(true)) {
    const OnDevice from(link.from);
    const auto key = [&](const char* step) { return step + text_of(link); };
    answer(key("disable first"), hipDeviceDisablePeerAccess(link.to), hipErrorPeerAccessNotEnabled);
    answer(key("flags"), hipDeviceEnablePeerAccess(link.to, 1), hipErrorInvalidValue);
    answer(key("enable"), hipDeviceEnablePeerAccess(link.to, 0), hipSuccess);
    answer(key("enable again"), hipDeviceEnablePeerAccess(link.to, 0),
           hipErrorPeerAccessAlreadyEnabled);
    answer(key("disable"), hipDeviceDisablePeerAccess(link.to), hipSuccess);
    answer(key("disable again"), hipDeviceDisablePeerAccess(link.to), hipErrorPeerAccessNotEnabled);
  }
}

TEST_F(peers, AccessGoesOneWay) {
  checks("hipDeviceEnablePeerAccess: from the current device to the peer, not back");
  NEEDS(peer_link());
  for (const DevicePair link : device_pairs(true)) {
    const PeerAccess enabled(link);
    const OnDevice peer(link.to);
    answer("disable the way back" + text_of(link), hipDeviceDisablePeerAccess(link.from),
           can_access(link.to, link.from) ? hipErrorPeerAccessNotEnabled : hipErrorInvalidDevice);
  }
}

TEST_F(peers, AccessIsSharedByThreads) {
  checks("hipDeviceEnablePeerAccess: the state belongs to the device");
  NEEDS(peer_link());
  const DevicePair link = device_pairs(true).back();
  const PeerAccess enabled(link);
  on_another_thread([&] {
    const OnDevice from(link.from);
    answer("enable again", hipDeviceEnablePeerAccess(link.to, 0), hipErrorPeerAccessAlreadyEnabled);
  });
}

TEST_F(peers, CannotBeEnabledWithoutALink) {
  checks("hipDeviceEnablePeerAccess: hipErrorInvalidDevice where hipDeviceCanAccessPeer says 0");
  NEEDS(unlinked_devices());
  for (const DevicePair pair : device_pairs(false)) {
    const OnDevice from(pair.from);
    answer("enable" + text_of(pair), hipDeviceEnablePeerAccess(pair.to, 0), hipErrorInvalidDevice);
    answer("disable" + text_of(pair), hipDeviceDisablePeerAccess(pair.to), hipErrorInvalidDevice);
  }
}

TEST_F(peers, CopiesNeedNoAccess) {
  checks("hipMemcpyPeer: works whether or not peer access is enabled, or possible");
  std::vector<DevicePair> pairs = device_pairs(true);
  std::ranges::copy(device_pairs(false), std::back_inserter(pairs));
  if (pairs.empty()) pairs = {{0, 0}};
  // A simulated machine may have thousands, which are all alike.
  if (cases::simulator().met) pairs = {pairs.front(), pairs.back()};
  for (const auto [from, to] : pairs) {
    const Buffer source = Buffer::on_device(from, Memory::device, pattern(odd_size));
    const Buffer destination = Buffer::on_device(to, Memory::device, Bytes(odd_size));
    const OnDevice receiver(to);
    HIP_OK(hipMemcpyPeer(destination.data(), to, source.data(), from, odd_size));
    EXPECT_TRUE(same_bytes(destination.read(), pattern(odd_size))) << from << " to " << to;
  }
}

TEST_F(peers, AsyncCopyFollowsItsStream) {
  checks("hipMemcpyPeerAsync: runs after the stream's earlier work");
  const int to = other_device(0);
  const Buffer source(Memory::device);
  const Buffer destination = Buffer::on_device(to, Memory::device, Bytes(odd_size));
  const Stream stream;
  HIP_OK(hipMemsetAsync(source.data(), 0x5a, odd_size, stream));
  HIP_OK(hipMemcpyPeerAsync(destination.data(), to, source.data(), 0, odd_size, stream));
  HIP_OK(hipStreamSynchronize(stream));
  EXPECT_TRUE(same_bytes(destination.read(), Bytes(odd_size, 0x5a)));
}

TEST_F(peers, CopyRefusesAMissingDevice) {
  checks("hipMemcpyPeer: an ordinal out of range is hipErrorInvalidDevice");
  const Buffer source(Memory::device);
  const Buffer destination(Memory::device);
  answer("status", hipMemcpyPeer(destination.data(), device_count(), source.data(), 0, odd_size),
         hipErrorInvalidDevice);
}

}  // namespace
}  // namespace understudy::conformance::hip
