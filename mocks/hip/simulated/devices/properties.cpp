// hipDeviceProp_t in its old and new layouts, filled from the attributes so that the two agree.
// Evidence: clr 5.6.1 to 6.4.3, hip_device.cpp and hip_device_runtime.cpp.

#include <cstdlib>
#include <type_traits>

#include "harness/formats/code_object/target.hpp"
#include "harness/formats/machine_file/attributes.hpp"
#include "mocks/hip/simulated/devices/device_state.hpp"

namespace understudy::mocks::hip {
namespace {

using machine_file::DeviceSpec;

/// A field has its value even in a release that refuses the attribute.
struct Attributes {
  const DeviceSpec& device;

  int operator()(std::string_view name) const {
    const auto reported = reported_attribute(device, name);
    return reported ? *reported : machine_file::attribute(device, name).value_or(0);
  }
};

constexpr hipDeviceArch_t instruction_set_features{.hasGlobalInt32Atomics = 1,
                                                   .hasGlobalFloatAtomicExch = 1,
                                                   .hasSharedInt32Atomics = 1,
                                                   .hasSharedFloatAtomicExch = 1,
                                                   .hasFloatAtomicAdd = 1,
                                                   .hasGlobalInt64Atomics = 1,
                                                   .hasSharedInt64Atomics = 1,
                                                   .hasDoubles = 1,
                                                   .hasWarpVote = 1,
                                                   .hasWarpBallot = 1,
                                                   .hasWarpShuffle = 1,
                                                   .hasThreadFenceSystem = 1,
                                                   .has3dGrid = 1};

template <class Properties>
void fill_new_fields(Properties& out, Attributes of) {
  of.device.uuid.copy(out.uuid.bytes, sizeof out.uuid.bytes);
  out.accessPolicyMaxWindowSize = of("AccessPolicyMaxWindowSize");
  out.asyncEngineCount = of("AsyncEngineCount");
  out.canUseHostPointerForRegisteredMem = of("CanUseHostPointerForRegisteredMem");
  out.computePreemptionSupported = of("ComputePreemptionSupported");
  out.deviceOverlap = of("DeviceOverlap");
  out.globalL1CacheSupported = of("GlobalL1CacheSupported");
  out.hostNativeAtomicSupported = of("HostNativeAtomicSupported");
  out.hostRegisterSupported = of("HostRegisterSupported");
  out.ipcEventSupported = 1;
  out.localL1CacheSupported = of("LocalL1CacheSupported");
  out.luidDeviceNodeMask = of("LuidDeviceNodeMask");
  out.maxBlocksPerMultiProcessor = of("MaxBlocksPerMultiProcessor");
  out.maxSurface1D = of("MaxSurface1D");
  out.maxSurface2D[0] = out.maxTexture1DLayered[0] = out.maxSurface1DLayered[0] =
      of("MaxTexture2DWidth");
  out.maxSurface2D[1] = of("MaxTexture2DHeight");
  out.maxTexture1DLayered[1] = out.maxSurface1DLayered[1] = of("MaxTexture3DDepth");
  constexpr std::array axes{"MaxTexture3DWidth", "MaxTexture3DHeight", "MaxTexture3DDepth"};
  for (std::size_t axis = 0; axis < axes.size(); ++axis)
    out.maxSurface3D[axis] = out.maxTexture2DLayered[axis] = of(axes[axis]);
  std::copy_n(out.maxTexture2DLayered, std::size(out.maxSurface2DLayered), out.maxSurface2DLayered);
  out.maxTexture1DMipmap = of("MaxTexture1DMipmap");
  out.maxTextureCubemap = of("MaxTextureCubemap");
  out.memoryPoolSupportedHandleTypes = of("MemoryPoolSupportedHandleTypes");
  out.memoryPoolsSupported = of("MemoryPoolsSupported");
  out.multiGpuBoardGroupID = of("MultiGpuBoardGroupID");
  out.persistingL2CacheMaxSize = of("PersistingL2CacheMaxSize");
  out.regsPerMultiprocessor = of("MaxRegistersPerMultiprocessor");
  out.reservedSharedMemPerBlock = of("ReservedSharedMemPerBlock");
  out.sharedMemPerBlockOptin = of("SharedMemPerBlockOptin");
  out.sharedMemPerMultiprocessor = of("SharedMemPerMultiprocessor");
  out.singleToDoublePrecisionPerfRatio = of("SingleToDoublePrecisionPerfRatio");
  out.streamPrioritiesSupported = of("StreamPrioritiesSupported");
  out.surfaceAlignment = of("SurfaceAlignment");
  // Not the attribute of that name, which ROCm answers with 1 whatever this field says.
  out.unifiedAddressing = of("DirectManagedMemAccessFromHost");
}

// gfx90a is 910: the stepping is a hexadecimal digit.
int architecture_number(const DeviceSpec& device) {
  const std::string processor(code_object::processor_of(device.architecture));
  if (!processor.starts_with("gfx")) return 0;
  const auto stepping = static_cast<int>(std::strtol(&processor.back(), nullptr, 16));
  return device.major * 100 + device.minor * 10 + stepping;
}

template <class Properties>
Properties properties_of(const DeviceSpec& device) {
  const Attributes of{device};
  Properties out{};
  device.name.copy(out.name, sizeof out.name - 1);
  device.architecture.copy(out.gcnArchName, sizeof out.gcnArchName - 1);
  out.pciDomainID = of("PciDomainID");
  out.pciBusID = of("PciBusId");
  out.pciDeviceID = of("PciDeviceId");
  out.isMultiGpuBoard = of("IsMultiGpuBoard");
  out.tccDriver = of("TccDriver");

  out.major = of("ComputeCapabilityMajor");
  out.minor = of("ComputeCapabilityMinor");
  out.arch = instruction_set_features;
  out.asicRevision = of("AsicRevision");
  out.multiProcessorCount = of("MultiprocessorCount");
  out.warpSize = of("WarpSize");
  out.regsPerBlock = of("MaxRegistersPerBlock");
  out.maxThreadsPerBlock = of("MaxThreadsPerBlock");
  out.maxThreadsPerMultiProcessor = of("MaxThreadsPerMultiProcessor");
  out.maxThreadsDim[0] = of("MaxBlockDimX");
  out.maxThreadsDim[1] = of("MaxBlockDimY");
  out.maxThreadsDim[2] = of("MaxBlockDimZ");
  out.maxGridSize[0] = of("MaxGridDimX");
  out.maxGridSize[1] = of("MaxGridDimY");
  out.maxGridSize[2] = of("MaxGridDimZ");
  out.clockRate = of("ClockRate");
  out.clockInstructionRate = 1'000'000;
  out.computeMode = of("ComputeMode");
  out.concurrentKernels = of("ConcurrentKernels");
  out.kernelExecTimeoutEnabled = of("KernelExecTimeout");
  out.cooperativeLaunch = of("CooperativeLaunch");
  out.cooperativeMultiDeviceLaunch = of("CooperativeMultiDeviceLaunch");
  out.cooperativeMultiDeviceUnmatchedFunc = of("CooperativeMultiDeviceUnmatchedFunc");
  out.cooperativeMultiDeviceUnmatchedGridDim = of("CooperativeMultiDeviceUnmatchedGridDim");
  out.cooperativeMultiDeviceUnmatchedBlockDim = of("CooperativeMultiDeviceUnmatchedBlockDim");
  out.cooperativeMultiDeviceUnmatchedSharedMem = of("CooperativeMultiDeviceUnmatchedSharedMem");

  out.totalGlobalMem = of.device.memory_bytes;
  out.totalConstMem = of("TotalConstantMemory");
  out.sharedMemPerBlock = of("MaxSharedMemoryPerBlock");
  out.maxSharedMemoryPerMultiProcessor = of("MaxSharedMemoryPerMultiprocessor");
  out.l2CacheSize = of("L2CacheSize");
  out.memPitch = of("MaxPitch");
  out.memoryClockRate = of("MemoryClockRate");
  out.memoryBusWidth = of("MemoryBusWidth");
  out.ECCEnabled = of("EccEnabled");
  out.isLargeBar = of("IsLargeBar");
  out.canMapHostMemory = of("CanMapHostMemory");
  out.managedMemory = of("ManagedMemory");
  out.concurrentManagedAccess = of("ConcurrentManagedAccess");
  out.directManagedMemAccessFromHost = of("DirectManagedMemAccessFromHost");
  out.pageableMemoryAccess = of("PageableMemoryAccess");
  out.pageableMemoryAccessUsesHostPageTables = of("PageableMemoryAccessUsesHostPageTables");
  // ROCm 6 leaves it 0 in the old layout.
  if (std::is_same_v<Properties, hipDeviceProp_t>) out.integrated = of("Integrated");

  out.textureAlignment = of("TextureAlignment");
  out.texturePitchAlignment = of("TexturePitchAlignment");
  out.maxTexture1D = of("MaxTexture1DWidth");
  out.maxTexture1DLinear = of("MaxTexture1DLinear");
  out.maxTexture2D[0] = of("MaxTexture2DWidth");
  out.maxTexture2D[1] = of("MaxTexture2DHeight");
  out.maxTexture3D[0] = of("MaxTexture3DWidth");
  out.maxTexture3D[1] = of("MaxTexture3DHeight");
  out.maxTexture3D[2] = of("MaxTexture3DDepth");
  if constexpr (requires { out.gcnArch; }) {
    out.gcnArch = architecture_number(device);
  } else {
    fill_new_fields(out, of);
  }
  return out;
}

template <class Properties>
hipError_t get_properties(Properties* properties, int ordinal) {
  require(properties != nullptr);
  *properties = properties_of<Properties>(device_at(ordinal).spec);
  return hipSuccess;
}

template <class P>
bool satisfies(const P& offered, const P& wanted) {
  const auto at_least = [&](auto... field) { return ((offered.*field >= wanted.*field) && ...); };
  return at_least(&P::major, &P::minor, &P::totalGlobalMem, &P::sharedMemPerBlock,
                  &P::maxThreadsPerBlock, &P::totalConstMem, &P::multiProcessorCount,
                  &P::maxThreadsPerMultiProcessor, &P::memoryClockRate, &P::memoryBusWidth,
                  &P::l2CacheSize, &P::regsPerBlock, &P::maxSharedMemoryPerMultiProcessor,
                  &P::warpSize);
}

/// The first device that has all that is wanted, or else device 0.
template <class Properties>
hipError_t choose_device(int* chosen, const Properties* wanted) {
  require(chosen != nullptr && wanted != nullptr);
  *chosen = 0;
  for (int ordinal = 0; ordinal < the_machine().device_count(); ++ordinal) {
    if (satisfies(properties_of<Properties>(the_machine().device(ordinal).spec), *wanted)) {
      *chosen = ordinal;
      break;
    }
  }
  return hipSuccess;
}

}  // namespace

hipError_t Runtime::hipGetDeviceProperties(hipDeviceProp_t* properties, int ordinal) {
  return get_properties(properties, ordinal);
}

hipError_t Runtime::hipChooseDevice(int* chosen, const hipDeviceProp_t* wanted) {
  return choose_device(chosen, wanted);
}

#ifdef UNDERSTUDY_HIP_HAS_hipGetDevicePropertiesR0000
hipError_t Runtime::hipGetDevicePropertiesR0000(hipDeviceProp_tR0000* properties, int ordinal) {
  return get_properties(properties, ordinal);
}

hipError_t Runtime::hipChooseDeviceR0000(int* chosen, const hipDeviceProp_tR0000* wanted) {
  return choose_device(chosen, wanted);
}
#endif

}  // namespace understudy::mocks::hip
