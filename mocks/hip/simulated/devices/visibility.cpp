#include "mocks/hip/simulated/devices/visibility.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <string_view>
#include <tuple>

#include "harness/support/containers.hpp"
#include "harness/support/text.hpp"
#include "mocks/hip/simulated/releases.hpp"

namespace understudy::mocks::hip {
namespace {

using machine_file::DeviceSpec;
using machine_file::LinkSpec;
using machine_file::MachineSpec;
using Indices = std::vector<int>;

std::optional<std::string> variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

// ROCR-Runtime 6.2, amd_filter_device.cpp.
std::optional<int> rocr_device(const MachineSpec& machine, std::string_view raw_token) {
  const std::string token = text::lower_case(text::trimmed(raw_token));
  const int count = static_cast<int>(machine.devices.size());
  if (token.starts_with("gpu-") && token.size() > 4) {
    Indices matches;
    for (int index = 0; index < count; ++index) {
      if (machine.devices[index].uuid.starts_with(token.substr(4))) matches.push_back(index);
    }
    return matches.size() == 1 ? std::optional(matches.front()) : std::nullopt;
  }
  char* end = nullptr;
  const long index = std::strtol(token.c_str(), &end, 0);
  if (token.empty() || *end != '\0' || index < 0 || index >= count) return std::nullopt;
  return static_cast<int>(index);
}

Indices filter_as_rocr(const MachineSpec& machine, const std::string& list) {
  Indices chosen;
  for (const std::string_view token : text::split(list, ',')) {
    const auto index = rocr_device(machine, token);
    if (!index || contains(chosen, *index)) break;
    chosen.push_back(*index);
  }
  return chosen;
}

// clr 5.7.1 and 6.2.2, rocdevice.cpp.
std::optional<int> hip_device(const MachineSpec& machine, const Indices& candidates,
                              std::string_view token, RocmVersion rocm) {
  const bool is_uuid =
      releases::hip_visible_devices_takes_uuids.in(rocm) && token.starts_with("GPU-");
  for (std::size_t place = 0; place < candidates.size(); ++place) {
    const std::string& uuid = machine.devices[candidates[place]].uuid;
    if (is_uuid ? uuid.starts_with(token.substr(4)) : token == std::to_string(place)) {
      return candidates[place];
    }
  }
  return std::nullopt;
}

Indices filter_as_hip(const MachineSpec& machine, const Indices& candidates,
                      const std::string& list, RocmVersion rocm) {
  Indices chosen;
  for (const std::string_view token : text::split(list, ',')) {
    const auto index = hip_device(machine, candidates, token, rocm);
    if (!index) break;
    add_once(chosen, *index);
  }
  return chosen;
}

Indices visible_indices(const MachineSpec& machine, const DeviceEnvironment& environment,
                        RocmVersion rocm) {
  Indices indices(machine.devices.size());
  std::iota(indices.begin(), indices.end(), 0);
  if (environment.rocr_visible_devices) {
    indices = filter_as_rocr(machine, *environment.rocr_visible_devices);
  }
  const auto& list = environment.hip_visible_devices ? environment.hip_visible_devices
                                                     : environment.cuda_visible_devices;
  return list ? filter_as_hip(machine, indices, *list, rocm) : indices;
}

/// ROCR-Runtime 6.3, topology.c and amd_gpu_agent.cpp. False where the driver's library refuses the
/// text, and so finds no GPU at all.
bool override_version(std::vector<DeviceSpec>& devices, const std::string& version) {
  unsigned major = 0;
  unsigned minor = 0;
  unsigned stepping = 0;
  char more = 0;
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): it is how ROCm reads it.
  if (std::sscanf(version.c_str(), "%u.%u.%u%c", &major, &minor, &stepping, &more) != 3 ||
      major > 63 || minor > 255 || stepping > 255) {
    return false;
  }
  const std::string processor = fmt::format("gfx{}{:x}{:x}", major, minor, stepping);
  const bool has_sramecc = processor == "gfx906" || processor == "gfx908" ||
                           processor == "gfx90a" || (major == 9 && minor >= 4);
  const bool has_xnack =
      processor == "gfx801" || processor == "gfx810" || major == 9 || (major == 10 && minor == 1);
  for (DeviceSpec& device : devices) {
    if (!device.architecture.starts_with("gfx")) continue;
    const auto feature = [&](bool exists, const std::string& name) {
      const bool is_on = device.architecture.find(name + '+') != std::string::npos;
      return exists ? name + (is_on ? '+' : '-') : "";
    };
    device.architecture =
        processor + feature(has_sramecc, ":sramecc") + feature(has_xnack, ":xnack");
    device.major = static_cast<int>(major);
    device.minor = static_cast<int>(minor);
  }
  return true;
}

// Kernels reach pageable memory only if every GPU retries faults, hidden ones included.
void set_xnack(std::vector<DeviceSpec>& devices, bool on) {
  constexpr std::string_view feature = ":xnack";
  std::vector<DeviceSpec*> capable;
  for (DeviceSpec& device : devices) {
    const std::size_t at = device.architecture.find(feature);
    if (at == std::string::npos) continue;
    device.architecture.replace(at + feature.size(), 1, 1, on ? '+' : '-');
    capable.push_back(&device);
  }
  for (DeviceSpec* device : capable) {
    device->pageable_access = on && capable.size() == devices.size();
  }
}

std::vector<LinkSpec> renumbered_links(const MachineSpec& whole, const Indices& physical_index) {
  Indices ordinal_of(whole.devices.size(), -1);
  for (std::size_t ordinal = 0; ordinal < physical_index.size(); ++ordinal) {
    ordinal_of[physical_index[ordinal]] = static_cast<int>(ordinal);
  }
  std::vector<LinkSpec> links;
  for (LinkSpec link : whole.links) {
    link.from = ordinal_of.at(link.from);
    link.to = ordinal_of.at(link.to);
    if (link.from >= 0 && link.to >= 0) links.push_back(link);
  }
  std::ranges::sort(links, {}, [](const LinkSpec& link) { return std::tuple(link.from, link.to); });
  return links;
}

}  // namespace

DeviceEnvironment DeviceEnvironment::of_this_process() {
  return {variable("ROCR_VISIBLE_DEVICES"), variable("HIP_VISIBLE_DEVICES"),
          variable("CUDA_VISIBLE_DEVICES"), variable("HSA_XNACK"),
          variable("HSA_OVERRIDE_GFX_VERSION")};
}

MachineSpec visible_machine(const MachineSpec& whole, const DeviceEnvironment& environment,
                            RocmVersion rocm) {
  std::vector<DeviceSpec> devices = whole.devices;
  if (environment.hsa_xnack == "0" || environment.hsa_xnack == "1") {
    set_xnack(devices, environment.hsa_xnack == "1");
  }
  const auto& version = environment.hsa_override_gfx_version;
  const bool starts = !version || override_version(devices, *version);
  const Indices indices = starts ? visible_indices(whole, environment, rocm) : Indices{};
  MachineSpec visible{.name = whole.name, .description = whole.description};
  for (const int index : indices) visible.devices.push_back(devices[index]);
  visible.links = renumbered_links(whole, indices);
  return visible;
}

}  // namespace understudy::mocks::hip
