#include "harness/formats/machine_file/attributes.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>

namespace understudy::machine_file {
namespace {

using Answer = std::optional<int>;
using Rule = Answer (*)(const DeviceSpec&);

constexpr int largest = std::numeric_limits<int>::max();

int clamped(std::uint64_t value) {
  return static_cast<int>(std::min<std::uint64_t>(value, largest));
}

template <int value>
Answer always(const DeviceSpec& /*device*/) {
  return value;
}

template <auto member>
Answer field(const DeviceSpec& device) {
  return clamped(device.*member);
}

template <int PciAddress::* member>
Answer pci(const DeviceSpec& device) {
  return device.pci.*member;
}

Answer refused(const DeviceSpec& /*device*/) { return std::nullopt; }

// A compute unit holds 40 waves before gfx90a, and 32 since.
Answer resident_threads(const DeviceSpec& device) {
  const std::string_view processor = std::string_view(device.architecture).substr(0, 6);
  return processor.starts_with("gfx") && device.major < 10 && processor < "gfx90a" ? 2560 : 2048;
}

Answer shared_memory_of_all_units(const DeviceSpec& device) {
  return clamped(device.shared_memory_bytes * device.multiprocessors);
}

bool is_cdna3_or_later(const DeviceSpec& device) {
  return device.architecture.starts_with("gfx94") || device.architecture.starts_with("gfx95");
}

// Those have no texture units.
template <int value>
Answer with_images(const DeviceSpec& device) {
  return is_cdna3_or_later(device) ? 0 : value;
}

// Each has 38 compute units, or 32 on gfx950.
Answer compute_dies(const DeviceSpec& device) {
  return is_cdna3_or_later(device)
             ? std::max(
                   1, device.multiprocessors / (device.architecture.starts_with("gfx95") ? 32 : 38))
             : 1;
}

Answer vector_registers(const DeviceSpec& device) {
  return is_cdna3_or_later(device) || device.architecture.starts_with("gfx90a") ? 512 : 256;
}

// As clr 6.3 answers, in hip_device.cpp, hip_device_runtime.cpp and rocdevice.cpp.
const std::map<std::string_view, Rule>& rules() {
  // Never destroyed, since programs call HIP from their exit handlers.
  static const auto& table = *new std::map<std::string_view, Rule>{
      {"AccessPolicyMaxWindowSize", always<0>},
      {"AsicRevision", always<0>},
      {"AsyncEngineCount", always<8>},
      {"CanMapHostMemory", always<1>},
      {"CanUseHostPointerForRegisteredMem", field<&DeviceSpec::integrated>},
      {"CanUseStreamWaitValue", always<1>},
      {"ClockInstructionRate", refused},
      {"ClockRate", field<&DeviceSpec::clock_khz>},
      {"ComputeCapabilityMajor", field<&DeviceSpec::major>},
      {"ComputeCapabilityMinor", field<&DeviceSpec::minor>},
      {"ComputeMode", always<0>},
      {"ComputePreemptionSupported", always<0>},
      {"ConcurrentKernels", always<1>},
      {"ConcurrentManagedAccess", field<&DeviceSpec::managed_memory>},
      {"CooperativeLaunch", always<1>},
      {"CooperativeMultiDeviceLaunch", always<1>},
      {"CooperativeMultiDeviceUnmatchedBlockDim", always<1>},
      {"CooperativeMultiDeviceUnmatchedFunc", always<1>},
      {"CooperativeMultiDeviceUnmatchedGridDim", always<1>},
      {"CooperativeMultiDeviceUnmatchedSharedMem", always<1>},
      {"DeviceOverlap", always<1>},
      {"DirectManagedMemAccessFromHost", field<&DeviceSpec::direct_managed_access>},
      {"EccEnabled", always<0>},
      {"FineGrainSupport", always<1>},
      {"GlobalL1CacheSupported", always<1>},
      {"HdpMemFlushCntl", always<0>},
      {"HdpRegFlushCntl", always<0>},
      {"HostNativeAtomicSupported", always<1>},
      {"HostNumaId", always<0>},
      {"HostRegisterSupported", always<1>},
      {"ImageSupport", with_images<1>},
      {"Integrated", field<&DeviceSpec::integrated>},
      {"IsLargeBar", field<&DeviceSpec::large_bar>},
      {"IsMultiGpuBoard", always<0>},
      {"KernelExecTimeout", always<0>},
      {"L2CacheSize", field<&DeviceSpec::l2_cache_bytes>},
      {"LocalL1CacheSupported", always<1>},
      {"Luid", refused},
      {"LuidDeviceNodeMask", always<0>},
      {"ManagedMemory", field<&DeviceSpec::managed_memory>},
      {"MaxAvailableVgprsPerThread", vector_registers},
      {"MaxBlockDimX", always<1024>},
      {"MaxBlockDimY", always<1024>},
      {"MaxBlockDimZ", always<1024>},
      {"MaxBlocksPerMultiProcessor", always<2>},
      {"MaxGridDimX", always<largest>},
      {"MaxGridDimY", always<65536>},
      {"MaxGridDimZ", always<65536>},
      {"MaxPitch", field<&DeviceSpec::memory_bytes>},
      {"MaxRegistersPerBlock", always<65536>},
      {"MaxRegistersPerMultiprocessor", always<65536>},
      {"MaxSharedMemoryPerBlock", field<&DeviceSpec::shared_memory_bytes>},
      {"MaxSharedMemoryPerMultiprocessor", field<&DeviceSpec::shared_memory_bytes>},
      {"MaxSurface1D", with_images<16384>},
      {"MaxSurface1DLayered", refused},
      {"MaxSurface2D", refused},
      {"MaxSurface2DLayered", refused},
      {"MaxSurface3D", refused},
      {"MaxSurfaceCubemap", refused},
      {"MaxSurfaceCubemapLayered", refused},
      {"MaxTexture1DLayered", refused},
      {"MaxTexture1DLinear", with_images<largest>},
      {"MaxTexture1DMipmap", with_images<largest>},
      {"MaxTexture1DWidth", with_images<16384>},
      {"MaxTexture2DGather", refused},
      {"MaxTexture2DHeight", with_images<16384>},
      {"MaxTexture2DLayered", refused},
      {"MaxTexture2DLinear", refused},
      {"MaxTexture2DMipmap", refused},
      {"MaxTexture2DWidth", with_images<16384>},
      {"MaxTexture3DAlt", refused},
      {"MaxTexture3DDepth", with_images<8192>},
      {"MaxTexture3DHeight", with_images<16384>},
      {"MaxTexture3DWidth", with_images<16384>},
      {"MaxTextureCubemap", always<0>},
      {"MaxTextureCubemapLayered", refused},
      {"MaxThreadsDim", refused},
      {"MaxThreadsPerBlock", always<1024>},
      {"MaxThreadsPerMultiProcessor", resident_threads},
      {"MemoryBusWidth", field<&DeviceSpec::memory_bus_bits>},
      {"MemoryClockRate", field<&DeviceSpec::memory_clock_khz>},
      {"MemoryPoolSupportedHandleTypes", always<1>},
      {"MemoryPoolsSupported", always<1>},
      {"MultiGpuBoardGroupID", pci<&PciAddress::device>},
      {"MultiprocessorCount", field<&DeviceSpec::multiprocessors>},
      {"NumberOfXccs", compute_dies},
      {"PageableMemoryAccess", field<&DeviceSpec::pageable_access>},
      {"PageableMemoryAccessUsesHostPageTables", always<0>},
      {"PciBusId", pci<&PciAddress::bus>},
      {"PciChipId", always<0>},
      {"PciDeviceId", pci<&PciAddress::device>},
      {"PciDomainID", pci<&PciAddress::domain>},
      {"PersistingL2CacheMaxSize", field<&DeviceSpec::l2_cache_bytes>},
      {"PhysicalMultiProcessorCount", field<&DeviceSpec::multiprocessors>},
      {"ReservedSharedMemPerBlock", always<0>},
      {"SharedMemPerBlockOptin", field<&DeviceSpec::shared_memory_bytes>},
      {"SharedMemPerMultiprocessor", shared_memory_of_all_units},
      {"SingleToDoublePrecisionPerfRatio", refused},
      {"StreamPrioritiesSupported", always<1>},
      {"SurfaceAlignment", always<256>},
      {"TccDriver", refused},
      {"TextureAlignment", always<256>},
      {"TexturePitchAlignment", always<256>},
      {"TotalConstantMemory", field<&DeviceSpec::memory_bytes>},
      {"TotalGlobalMem", field<&DeviceSpec::memory_bytes>},
      {"UnifiedAddressing", always<1>},
      {"VirtualMemoryManagementSupported", always<1>},
      {"WallClockRate", always<100'000>},  // unverified
      {"WarpSize", field<&DeviceSpec::warp_size>},
  };
  return table;
}

}  // namespace

const std::vector<std::string>& attribute_names() {
  static const auto& names = *[] {
    auto* all = new std::vector<std::string>;
    for (const auto& [name, rule] : rules()) all->emplace_back(name);
    return all;
  }();
  return names;
}

std::optional<int> attribute(const DeviceSpec& device, std::string_view name) {
  if (const auto own = device.attributes.find(name); own != device.attributes.end()) {
    return own->second;
  }
  const auto rule = rules().find(name);
  return rule == rules().end() ? std::nullopt : rule->second(device);
}

void record_attribute(DeviceSpec& device, std::string_view name, std::optional<int> answer) {
  const auto rule = rules().find(name);
  if (rule == rules().end()) return;
  if (rule->second(device) == answer) {
    device.attributes.erase(std::string(name));
  } else {
    device.attributes[std::string(name)] = answer;
  }
}

}  // namespace understudy::machine_file
