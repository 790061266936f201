#include "real-device/probe/capture.hpp"

#include <array>
#include <optional>

#include "harness/formats/machine_file/attributes.hpp"
#include "real-device/probe/platform.hpp"

namespace understudy::real_device {
namespace {

using machine_file::DeviceSpec;
using machine_file::LinkSpec;
using machine_file::LinkType;

struct Attribute {
  const char* name;
  hipDeviceAttribute_t id;
};

// What the hardware decides and no field of a device holds. Textures, virtual memory and the like
// are left out, since the simulator offers those as far as it models them.
#define ATTRIBUTE(name) {#name, hipDeviceAttribute##name}
constexpr Attribute further_attributes[] = {
    ATTRIBUTE(CanMapHostMemory),
    ATTRIBUTE(ComputeMode),
    ATTRIBUTE(ConcurrentKernels),
    ATTRIBUTE(ConcurrentManagedAccess),
    ATTRIBUTE(EccEnabled),
    ATTRIBUTE(HostNativeAtomicSupported),
    ATTRIBUTE(IsMultiGpuBoard),
    ATTRIBUTE(KernelExecTimeout),
    ATTRIBUTE(MaxBlockDimX),
    ATTRIBUTE(MaxBlockDimY),
    ATTRIBUTE(MaxBlockDimZ),
    ATTRIBUTE(MaxGridDimX),
    ATTRIBUTE(MaxGridDimY),
    ATTRIBUTE(MaxGridDimZ),
    ATTRIBUTE(MaxPitch),
    ATTRIBUTE(MaxRegistersPerBlock),
    ATTRIBUTE(MaxSharedMemoryPerMultiprocessor),
    ATTRIBUTE(MaxThreadsPerBlock),
    ATTRIBUTE(MaxThreadsPerMultiProcessor),
    ATTRIBUTE(PageableMemoryAccessUsesHostPageTables),
    ATTRIBUTE(PhysicalMultiProcessorCount),
    ATTRIBUTE(TotalConstantMemory),
};
#undef ATTRIBUTE

std::optional<int> attribute(hipDeviceAttribute_t id, int device) {
  int value = 0;
  if (hipDeviceGetAttribute(&value, id, device) != hipSuccess) return std::nullopt;
  return value;
}

bool has(hipDeviceAttribute_t feature, int device) {
  return attribute(feature, device).value_or(0) != 0;
}

machine_file::PciAddress pci_address(int device) {
  std::array<char, 32> text{};
  check(hipDeviceGetPCIBusId(text.data(), text.size(), device), "hipDeviceGetPCIBusId");
  return machine_file::parse_pci_address(text.data())
      .value_or(machine_file::default_pci_address(device));
}

DeviceSpec capture_device(int device) {
  hipDeviceProp_t properties{};
  check(hipGetDeviceProperties(&properties, device), "hipGetDeviceProperties");
  DeviceSpec spec{
      .name = properties.name,
      .architecture = properties.gcnArchName,
      .major = properties.major,
      .minor = properties.minor,
      .multiprocessors = properties.multiProcessorCount,
      .warp_size = properties.warpSize,
      .memory_bytes = properties.totalGlobalMem,
      .shared_memory_bytes = properties.sharedMemPerBlock,
      .l2_cache_bytes = static_cast<std::uint64_t>(properties.l2CacheSize),
      .clock_khz = properties.clockRate,
      .integrated = properties.integrated != 0,
      .managed_memory = has(hipDeviceAttributeManagedMemory, device),
      .direct_managed_access = has(hipDeviceAttributeDirectManagedMemAccessFromHost, device),
      .large_bar = properties.isLargeBar != 0,
      .pageable_access = has(hipDeviceAttributePageableMemoryAccess, device),
      .memory_clock_khz = properties.memoryClockRate,
      .memory_bus_bits = properties.memoryBusWidth,
      .pci = pci_address(device),
      .uuid = machine_file::default_uuid(device),
  };
  for (const auto& [name, id] : further_attributes) {
    // A refusal tells of the runtime, not of the machine.
    if (const auto value = attribute(id, device)) machine_file::record_attribute(spec, name, value);
  }
  return spec;
}

std::optional<LinkSpec> capture_link(int from, int to) {
  int linked = 0;
  check(hipDeviceCanAccessPeer(&linked, from, to), "hipDeviceCanAccessPeer");
  if (linked == 0) return std::nullopt;
  int atomics = 0;
  check(hipDeviceGetP2PAttribute(&atomics, hipDevP2PAttrNativeAtomicSupported, from, to),
        "hipDeviceGetP2PAttribute");
  constexpr std::uint32_t hsa_xgmi = 4;
  std::uint32_t type = 0;
  std::uint32_t hops = 0;
  check(hipExtGetLinkTypeAndHopCount(from, to, &type, &hops), "hipExtGetLinkTypeAndHopCount");
  return LinkSpec{.from = from,
                  .to = to,
                  .type = type == hsa_xgmi ? LinkType::xgmi : LinkType::pcie,
                  .hops = static_cast<int>(hops),
                  .atomics = atomics != 0};
}

}  // namespace

machine_file::MachineSpec capture_machine() {
  int count = 0;
  if (const hipError_t status = hipGetDeviceCount(&count); status != hipErrorNoDevice) {
    check(status, "hipGetDeviceCount");
  }
  machine_file::MachineSpec machine{.name = "device"};
  for (int from = 0; from < count; ++from) {
    machine.devices.push_back(capture_device(from));
    for (int to = 0; to < count; ++to) {
      if (to == from) continue;
      if (const auto link = capture_link(from, to)) machine.links.push_back(*link);
    }
  }
  return machine;
}

}  // namespace understudy::real_device
