// Evidence: clr 5.6.1 to 6.4.3, hip_peer.cpp and rocdevice.cpp.

#include "mocks/hip/simulated/devices/device_state.hpp"

namespace understudy::mocks::hip {
namespace {

/// As HSA numbers them.
struct LinkReport {
  int type;
  int hops;
  bool atomics;
};

// With no link there are no hops, which ROCm takes for a device's own memory: hence the atomics.
LinkReport report_of(int from, int to) {
  const auto* link = the_machine().link(device_at(from).ordinal, device_at(to).ordinal);
  if (link == nullptr) return {.type = -1, .hops = 0, .atomics = true};
  return {link->type == machine_file::LinkType::xgmi ? 4 : 2, link->hops, link->atomics};
}

bool can_access(int from, int to) { return the_machine().link(from, to) != nullptr; }

}  // namespace

hipError_t Runtime::hipDeviceCanAccessPeer(int* answer, int from, int to) {
  require(answer != nullptr);
  // Equal ordinals are answered before either is checked.
  *answer = from != to && can_access(device_at(from).ordinal, device_at(to).ordinal) ? 1 : 0;
  return hipSuccess;
}

hipError_t Runtime::hipDeviceEnablePeerAccess(int peer, unsigned int flags) {
  require(flags == 0);
  require(can_access(this_thread().device, peer), hipErrorInvalidDevice);
  const bool added = device_at(peer)
                         .peer_access.emplace(this_thread().device, hipMemAccessFlagsProtReadWrite)
                         .second;
  return added ? hipSuccess : hipErrorPeerAccessAlreadyEnabled;
}

hipError_t Runtime::hipDeviceDisablePeerAccess(int peer) {
  require(can_access(this_thread().device, peer), hipErrorInvalidDevice);
  const bool removed = device_at(peer).peer_access.erase(this_thread().device) != 0;
  return removed ? hipSuccess : hipErrorPeerAccessNotEnabled;
}

hipError_t Runtime::hipDeviceGetP2PAttribute(int* value, hipDeviceP2PAttr attribute, int from,
                                             int to) {
  require(value != nullptr);
  require(from != to, hipErrorInvalidDevice);
  const LinkReport link = report_of(from, to);
  switch (attribute) {
    case hipDevP2PAttrPerformanceRank:
      *value = link.type;
      return hipSuccess;
    case hipDevP2PAttrAccessSupported:
      *value = can_access(from, to) ? 1 : 0;
      return hipSuccess;
    case hipDevP2PAttrNativeAtomicSupported:
      *value = link.atomics ? 1 : 0;
      return hipSuccess;
    case hipDevP2PAttrHipArrayAccessSupported:
      *value = can_access(from, to) &&
                       device_at(from).spec.architecture == device_at(to).spec.architecture
                   ? 1
                   : 0;
      return hipSuccess;
  }
  return hipErrorInvalidValue;
}

hipError_t Runtime::hipExtGetLinkTypeAndHopCount(int from, int to, uint32_t* type, uint32_t* hops) {
  require(type != nullptr && hops != nullptr && from != to && from >= 0 && to >= 0);
  const LinkReport link = report_of(from, to);
  *type = static_cast<uint32_t>(link.type);
  *hops = static_cast<uint32_t>(link.hops);
  return hipSuccess;
}

}  // namespace understudy::mocks::hip
