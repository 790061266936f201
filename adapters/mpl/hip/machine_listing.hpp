#pragma once

#include <array>
#include <string>
#include <vector>

#include "adapters/mpl/hip/calls.hpp"

namespace understudy::adapters::mpl {

/// One word that is the same in every process. Some cards have no UUID, and the partitions of one
/// may share a PCI address, so it holds both.
inline std::string device_identity(int device) {
  std::array<char, 32> address{};
  hipUUID uuid{};
  check(hipDeviceGetPCIBusId(address.data(), address.size(), device));
  check(hipDeviceGetUuid(&uuid, device));
  std::string identity = address.data();
  for (const char byte : uuid.bytes) identity += "-" + std::to_string(byte);
  return identity;
}

/// The identity of every device in global order, from a process that has none hidden.
std::vector<std::string> list_whole_machine();

}  // namespace understudy::adapters::mpl
