#include "harness/formats/machine_file/describe.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/formats/machine_file/groups.hpp"
#include "harness/formats/machine_file/quantity.hpp"
#include "harness/support/text.hpp"

namespace understudy::machine_file {
namespace {

/// "0-3, 6"
std::string numbers(const std::vector<int>& sorted) {
  std::vector<std::string> runs;
  for (std::size_t first = 0; first < sorted.size();) {
    std::size_t last = first;
    while (last + 1 < sorted.size() && sorted[last + 1] == sorted[last] + 1) ++last;
    runs.push_back(first == last ? std::to_string(sorted[first])
                                 : fmt::format("{}-{}", sorted[first], sorted[last]));
    first = last + 1;
  }
  return fmt::to_string(fmt::join(runs, ", "));
}

std::string row(std::string_view label, std::string_view value) {
  return fmt::format("  {:<14}{}\n", label, value);
}

std::string memory_features(const DeviceSpec& device) {
  std::string features = device.large_bar ? "the CPU can reach it" : "the CPU cannot reach it";
  if (device.integrated) features += ", integrated";
  features += device.managed_memory ? ", managed memory" : ", no managed memory";
  if (device.direct_managed_access) features += ", direct managed access";
  if (device.pageable_access) features += ", pageable access";
  return features;
}

std::string describe_devices(const MachineSpec& machine, const std::vector<int>& group) {
  const DeviceSpec& device = machine.devices[group.front()];
  std::string out =
      fmt::format("\ndevice{} {}: {}\n", group.size() == 1 ? "" : "s", numbers(group), device.name);
  out += row("architecture",
             fmt::format("{}, version {}.{}", device.architecture, device.major, device.minor));
  out +=
      row("compute", fmt::format("{} multiprocessors at {}, warps of {}", device.multiprocessors,
                                 format_quantity(device.clock_khz, clock_units), device.warp_size));
  out += row(
      "memory",
      fmt::format("{} at {}, {} bits wide", format_quantity(device.memory_bytes, size_units),
                  format_quantity(device.memory_clock_khz, clock_units), device.memory_bus_bits));
  out += row("", memory_features(device));
  out += row("on chip", fmt::format("{} shared memory, {} L2 cache",
                                    format_quantity(device.shared_memory_bytes, size_units),
                                    format_quantity(device.l2_cache_bytes, size_units)));
  for (const auto& [name, answer] : device.attributes) {
    out += row("attribute", name + " " + (answer ? std::to_string(*answer) : "is refused"));
  }
  for (const int index : group) {
    const DeviceSpec& one = machine.devices[index];
    out += row(fmt::format("device {}", index), to_text(one.pci) + "  GPU-" + one.uuid);
  }
  return out;
}

std::string describe_links(const LinkGroup& group) {
  const std::string ends = group.is_mutual() ? "between " + numbers(group.from)
                                             : numbers(group.from) + " to " + numbers(group.to);
  const LinkSpec& link = group.link;
  return fmt::format("  {}: {}, {}{}\n", ends, link.type == LinkType::xgmi ? "XGMI" : "PCIe",
                     text::counted(link.hops, "hop"), link.atomics ? "" : ", no atomics");
}

}  // namespace

std::string describe_built_in_machines() {
  std::string out;
  for (const std::string& name : built_in_machine_names()) {
    const MachineSpec machine = load_machine(name);
    out += fmt::format("{:<14}{:<12}{}\n", name, text::counted(machine.devices.size(), "device"),
                       machine.description);
  }
  return out;
}

std::string describe(const MachineSpec& machine) {
  std::string out =
      fmt::format("{}: {}\n", machine.name, text::counted(machine.devices.size(), "device"));
  if (!machine.description.empty()) out += machine.description + "\n";
  for (const auto& group : device_groups(machine)) out += describe_devices(machine, group);
  if (machine.devices.size() > 1) {
    out += machine.links.empty() ? "\nno peer access\n" : "\npeer access\n";
  }
  for (const LinkGroup& group : link_groups(machine)) out += describe_links(group);
  if (!machine.unverified.empty()) {
    out += fmt::format("\nunverified: {}\n", fmt::join(machine.unverified, ", "));
  }
  return text::printable(out);
}

}  // namespace understudy::machine_file
