#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace understudy::machine_file {

struct DeviceSpec {
  std::string name;
  std::string architecture;  // "gfx90a:sramecc+:xnack-"
  int major = 0;
  int minor = 0;
  int multiprocessors = 0;
  int warp_size = 0;
  std::uint64_t memory_bytes = 0;
  std::uint64_t shared_memory_bytes = 0;
  std::uint64_t l2_cache_bytes = 0;
  int clock_khz = 0;
  bool integrated = false;
  bool managed_memory = true;
  bool direct_managed_access = false;
  bool large_bar = false;  // the CPU can reach its memory

  friend bool operator==(const DeviceSpec&, const DeviceSpec&) = default;
};

enum class LinkType : std::uint8_t { pcie, xgmi };

/// One direction: `from` can access the memory of `to`.
struct LinkSpec {
  int from = 0;
  int to = 0;
  LinkType type = LinkType::pcie;
  int hops = 1;
  bool atomics = true;

  friend bool operator==(const LinkSpec&, const LinkSpec&) = default;
};

struct MachineSpec {
  std::string name;
  std::string description;
  std::vector<DeviceSpec> devices;
  std::vector<LinkSpec> links;

  friend bool operator==(const MachineSpec&, const MachineSpec&) = default;
};

/// A built-in machine by name, or a file. Throws InputError.
MachineSpec load_machine(const std::string& name_or_file);

std::vector<std::string> built_in_machine_names();

}  // namespace understudy::machine_file
