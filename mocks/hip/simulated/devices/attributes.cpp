// Evidence: clr 5.6.1 to 6.4.3, hip_device_runtime.cpp.

#include "harness/formats/machine_file/attributes.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <unordered_map>

#include "harness/support/containers.hpp"
#include "mocks/hip/simulated/devices/device_state.hpp"

namespace understudy::mocks::hip {
namespace {

constexpr auto later_attributes =
    std::to_array<std::string_view>({"AsyncEngineCount",
                                     "CanUseHostPointerForRegisteredMem",
                                     "ComputePreemptionSupported",
                                     "DeviceOverlap",
                                     "GlobalL1CacheSupported",
                                     "HostNativeAtomicSupported",
                                     "HostRegisterSupported",
                                     "IsLargeBar",
                                     "LocalL1CacheSupported",
                                     "LuidDeviceNodeMask",
                                     "MaxBlocksPerMultiProcessor",
                                     "MaxRegistersPerMultiprocessor",
                                     "MaxSurface1D",
                                     "MaxTexture1DLinear",
                                     "MaxTexture1DMipmap",
                                     "MaxTextureCubemap",
                                     "MultiGpuBoardGroupID",
                                     "PciDomainID",
                                     "PersistingL2CacheMaxSize",
                                     "ReservedSharedMemPerBlock",
                                     "SharedMemPerBlockOptin",
                                     "SharedMemPerMultiprocessor",
                                     "StreamPrioritiesSupported",
                                     "SurfaceAlignment",
                                     "TotalGlobalMem"});

bool is_unknown_in_this_release(std::string_view name) {
  if (name == "AccessPolicyMaxWindowSize")
    return !releases::answers_access_policy_window.in(rocm());
  if (name == "MemoryPoolSupportedHandleTypes")
    return !releases::answers_pool_handle_types.in(rocm());
  return !releases::answers_later_attributes.in(rocm()) && contains(later_attributes, name);
}

bool is_zero_in_this_release(std::string_view name) {
  return (name == "Integrated" && !releases::reports_integrated.in(rocm())) ||
         (name == "MemoryPoolsSupported" && !releases::announces_memory_pools.in(rocm())) ||
         (name == "SharedMemPerBlockOptin" && !releases::reports_opt_in_shared_memory.in(rocm()));
}

using Names = std::unordered_map<std::int64_t, std::string_view>;

/// The headers' enumerators, less those that only mark a range or an unused number.
Names attribute_names_by_number() {
  constexpr std::string_view prefix = "hipDeviceAttribute";
  const auto query = std::ranges::find_if(bindings(), [](const registry::Binding& binding) {
    return std::strcmp(binding.signature.name, "hipDeviceGetAttribute") == 0;
  });
  Names names;
  for (const registry::Enumerator& enumerator : query->signature.parameters[1].type->enumerators) {
    const std::string_view name = std::string_view(enumerator.name).substr(prefix.size());
    if (!name.ends_with("Begin") && !name.ends_with("End") && !name.starts_with("Unused")) {
      names[enumerator.value] = name == "PciDomainId" ? "PciDomainID" : name;  // ROCm 7's spelling
    }
  }
  return names;
}

/// In ROCm 5's headers, for what is not a number. ROCm refuses them.
bool is_retired(std::string_view name) {
  return name == "Name" || name == "Uuid" || name == "Arch" || name.starts_with("GcnArch");
}

}  // namespace

std::optional<int> reported_attribute(const machine_file::DeviceSpec& device,
                                      std::string_view name) {
  // What a file states outright holds in every release.
  if (!device.attributes.contains(name)) {
    if (is_unknown_in_this_release(name)) return std::nullopt;
    if (is_zero_in_this_release(name)) return 0;
    if (!releases::reports_grid_y_and_z_of_65536.in(rocm()) && name.starts_with("MaxGridDim")) {
      return INT32_MAX;
    }
    if (releases::unified_addressing_means_integrated.in(rocm()) && name == "UnifiedAddressing") {
      return device.integrated ? 1 : 0;
    }
  }
  return machine_file::attribute(device, name);
}

hipError_t Runtime::hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int ordinal) {
  require(value != nullptr);
  const auto& device = device_at(ordinal).spec;
  static const Names& names = *new Names(attribute_names_by_number());
  const auto found = names.find(attribute);
  require(found != names.end() && !is_retired(found->second));
  const std::string_view name = found->second;
  const auto answer = reported_attribute(device, name);
  if (!answer && !std::ranges::binary_search(machine_file::attribute_names(), name)) {
    return unmodelled("the attribute " + std::string(name));
  }
  require(answer.has_value());
  if (name.starts_with("Hdp")) {
    std::memset(value, 0, sizeof(void*));  // the address of a register, which this device lacks
  } else {
    *value = *answer;
  }
  return hipSuccess;
}

}  // namespace understudy::mocks::hip
