#include <fmt/format.h>

#include <limits>

#include "harness/formats/machine_file/attributes.hpp"
#include "harness/formats/machine_file/values.hpp"
#include "harness/support/numbers.hpp"
#include "harness/support/text.hpp"

namespace understudy::machine_file {
namespace {

using toml_file::refuse;

constexpr std::int64_t kib = 1 << 10;
constexpr std::int64_t mib = 1 << 20;
constexpr std::int64_t gib = 1 << 30;
constexpr std::size_t longest_text = 255;  // what hipDeviceProp_t holds

DeviceSpec typical_device() {
  return {.multiprocessors = 104,
          .shared_memory_bytes = 64 * kib,
          .l2_cache_bytes = 8 * mib,
          .clock_khz = 1'700'000,
          .memory_clock_khz = 1'600'000,
          .memory_bus_bits = 4096};
}

std::string short_text(const toml::node& node, std::string_view key, std::string value) {
  if (value.empty() || value.size() > longest_text) {
    refuse(node, fmt::format("\"{}\" must have 1 to {} characters", key, longest_text));
  }
  return value;
}

void check_features(const toml::node& node, std::string_view architecture) {
  for (auto colon = architecture.find(':'); colon != std::string_view::npos;) {
    const auto next = architecture.find(':', colon + 1);
    const std::string_view feature = architecture.substr(colon + 1, next - colon - 1);
    if (!feature.ends_with('+') && !feature.ends_with('-')) {
      refuse(node, fmt::format("the feature \"{}\" must end in + or -", text::printable(feature)));
    }
    colon = next;
  }
}

// "gfx90a" is version 9.0, stepping 0xa.
void read_architecture(const toml::node& node, DeviceSpec& device) {
  device.architecture = short_text(node, "architecture", word_in(node, "architecture"));
  check_features(node, device.architecture);
  const std::string processor = device.architecture.substr(0, device.architecture.find(':'));
  const bool is_amd = processor.starts_with("gfx") && processor.size() >= 6;
  device.major = device.minor = 0;
  if (is_amd) {
    device.major = text::leading_number(processor.substr(3, processor.size() - 5));
    device.minor =
        text::parse_number<int>(processor.substr(processor.size() - 2, 1), 16).value_or(0);
  }
  device.warp_size = is_amd && device.major < 10 ? 64 : 32;
  device.pageable_access = device.architecture.find(":xnack+") != std::string::npos;
  if (device.name.empty()) device.name = processor;
}

// Without its unit, 1700 is far more likely to mean MHz than the kHz that it would be read as.
void read_clock(const toml::table& entry, std::string_view key, int& clock_khz) {
  const toml::node* node = entry.get(key);
  const std::int64_t lowest = node != nullptr && is_plain_number(*node) ? 10'000 : 0;
  read_number(entry, key, {lowest, 100'000'000, clock_units}, clock_khz);
}

std::string attribute_named(std::string_view key, const toml::node& where) {
  constexpr std::string_view prefix = "hipdeviceattribute";
  std::string wanted = text::lower_case(key);
  std::erase_if(wanted, [](char letter) { return letter == '_' || letter == '-'; });
  if (wanted.starts_with(prefix)) wanted.erase(0, prefix.size());
  for (const std::string& name : attribute_names()) {
    if (text::lower_case(name) == wanted) return name;
  }
  refuse(where, fmt::format("unknown attribute \"{}\"; the nearest is \"{}\"", text::printable(key),
                            text::nearest(wanted, attribute_names())));
}

void read_attributes(const toml::node& node, DeviceSpec& device) {
  if (!node.is_table()) refuse(node, "\"attributes\" must be a table, as in [device.attributes]");
  constexpr Range any_int{std::numeric_limits<int>::min(), std::numeric_limits<int>::max()};
  for (const auto& [key, value] : *node.as_table()) {
    const std::string name = attribute_named(key.str(), value);
    if (const auto* flag = value.as_boolean()) {
      device.attributes[name] = flag->get() ? 1 : 0;
    } else if (value.is_string() && word_in(value, name) == "refused") {
      device.attributes[name] = std::nullopt;
    } else {
      device.attributes[name] = static_cast<int>(number_in(value, name, any_int));
    }
  }
}

void read_fields(const toml::table& entry, DeviceSpec& device) {
  if (const auto name = toml_file::optional_text(entry, "name")) {
    device.name = short_text(*entry.get("name"), "name", *name);
  }
  if (const toml::node* node = entry.get("architecture")) read_architecture(*node, device);
  read_number(entry, "major", {0, 1000}, device.major);
  read_number(entry, "minor", {0, 1000}, device.minor);
  read_number(entry, "multiprocessors", {1, 65536}, device.multiprocessors);
  read_number(entry, "warp_size", {1, 1024}, device.warp_size);
  read_number(entry, "memory", {mib, 4096 * gib, size_units}, device.memory_bytes);
  read_number(entry, "shared_memory", {kib, gib, size_units}, device.shared_memory_bytes);
  read_number(entry, "l2_cache", {0, gib, size_units}, device.l2_cache_bytes);
  read_clock(entry, "clock", device.clock_khz);
  read_clock(entry, "memory_clock", device.memory_clock_khz);
  read_number(entry, "memory_bus", {0, 1 << 20, width_units}, device.memory_bus_bits);
  read_flag(entry, "integrated", device.integrated);
  read_flag(entry, "managed_memory", device.managed_memory);
  read_flag(entry, "direct_managed_access", device.direct_managed_access);
  read_flag(entry, "large_bar", device.large_bar);
  read_flag(entry, "pageable_access", device.pageable_access);
  if (const toml::node* node = entry.get("attributes")) read_attributes(*node, device);
}

/// Empty if the key is absent.
std::vector<const toml::node*> one_for_each_device(const toml::table& entry, std::string_view key,
                                                   std::size_t count) {
  const toml::node* node = entry.get(key);
  if (node == nullptr) return {};
  auto values = elements(*node);
  if (values.size() != count) {
    refuse(*node, fmt::format("\"{}\" needs one value for each device of this entry: {}, not {}",
                              key, count, values.size()));
  }
  return values;
}

PciAddress pci_address_in(const toml::node& node) {
  const auto address = parse_pci_address(word_in(node, "pci"));
  if (!address) refuse(node, "\"pci\" must be an address such as \"0000:c1:00.0\"");
  return *address;
}

std::string uuid_in(const toml::node& node) {
  std::string uuid = word_in(node, "uuid");
  if (uuid.starts_with("gpu-")) uuid.erase(0, 4);
  if (uuid == "xx") return "XX";  // what ROCm says of a GPU that has none
  if (uuid.size() != 16 || uuid.find_first_not_of("0123456789abcdef") != std::string::npos) {
    refuse(node,
           "\"uuid\" must be 16 hexadecimal digits or XX, with or without \"GPU-\" before them");
  }
  return uuid;
}

void read_identities(const toml::table& entry, const std::vector<int>& indices,
                     MachineSpec& machine) {
  const auto addresses = one_for_each_device(entry, "pci", indices.size());
  for (std::size_t place = 0; place < addresses.size(); ++place) {
    machine.devices[indices[place]].pci = pci_address_in(*addresses[place]);
  }
  const auto uuids = one_for_each_device(entry, "uuid", indices.size());
  for (std::size_t place = 0; place < uuids.size(); ++place) {
    machine.devices[indices[place]].uuid = uuid_in(*uuids[place]);
  }
}

std::vector<int> add_devices(const toml::table& entry, MachineSpec& machine) {
  for (const std::string_view key : {"architecture", "memory"}) {
    if (entry.contains(key) || entry.contains("like")) continue;
    refuse(entry,
           fmt::format("a new device needs \"{}\", or \"like\" to copy a built-in one{}", key,
                       machine.devices.empty() ? "" : "; \"index\" changes an earlier one"));
  }
  int count = 1;
  read_number(entry, "count", {1, max_devices}, count);
  if (machine.devices.size() + count > max_devices) {
    refuse(entry, fmt::format("a machine may have at most {} devices, and this makes {}",
                              max_devices, machine.devices.size() + count));
  }
  std::vector<int> indices;
  while (count-- > 0) {
    indices.push_back(static_cast<int>(machine.devices.size()));
    DeviceSpec& device = machine.devices.emplace_back(typical_device());
    device.pci = default_pci_address(indices.back());
    device.uuid = default_uuid(indices.back());
  }
  return indices;
}

void copy_model(const toml::table& entry, const std::vector<int>& indices, MachineSpec& machine) {
  const auto model = built_in_named_by(entry, "like");
  if (!model) return;
  if (model->devices.empty()) {
    refuse(*entry.get("like"), fmt::format("\"{}\" has no device to copy", model->name));
  }
  for (const int index : indices) {
    DeviceSpec copy = model->devices.front();
    copy.pci = machine.devices[index].pci;
    copy.uuid = machine.devices[index].uuid;
    machine.devices[index] = std::move(copy);
  }
  machine.unverified.insert(machine.unverified.end(), model->unverified.begin(),
                            model->unverified.end());
}

}  // namespace

void read_device_entry(const toml::table& entry, MachineSpec& machine) {
  // clang-format off
  toml_file::allow_only(entry, {
      "count", "index", "like", "name", "architecture", "major", "minor", "multiprocessors",
      "warp_size", "memory", "shared_memory", "l2_cache", "clock", "memory_clock", "memory_bus",
      "integrated", "managed_memory", "direct_managed_access", "large_bar", "pageable_access",
      "pci", "uuid", "attributes"});
  // clang-format on
  const toml::node* index = entry.get("index");
  if (index != nullptr && entry.contains("count")) {
    refuse(*index, "\"index\" changes earlier devices and \"count\" adds new ones; give only one");
  }
  const std::vector<int> indices = index != nullptr
                                       ? devices_in(*index, "index", machine.devices.size())
                                       : add_devices(entry, machine);
  copy_model(entry, indices, machine);
  for (const int changed : indices) read_fields(entry, machine.devices[changed]);
  read_identities(entry, indices, machine);
}

}  // namespace understudy::machine_file
