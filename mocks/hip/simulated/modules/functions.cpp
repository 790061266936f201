// What can be asked about a kernel: its name, its attributes and its occupancy.
// Evidence: clr 5.6.1 to 6.4.3, hip_module.cpp, hip_global.cpp and hip_platform.cpp.

#include "mocks/hip/simulated/devices/device_state.hpp"
#include "mocks/hip/simulated/modules/fat_binary.hpp"
#include "mocks/hip/simulated/modules/occupancy.hpp"

namespace understudy::mocks::hip {
namespace {

// ROCm looks the kernel up on the current device, and does not check that it found one.
const Function& function_to_query(hipFunction_t handle, hipError_t otherwise) {
  const auto& function = object_of<Function>(handle, otherwise);
  require_loaded_on(function, this_thread().device, "crashes");
  return function;
}

hipFunction_t registered_handle(const void* host_function) {
  return handle_of<hipFunction_t>(registered_function(host_function, this_thread().device));
}

hipFuncAttributes attributes_of(const code_object::Kernel& kernel) {
  hipFuncAttributes attributes{};
  attributes.binaryVersion = 2;  // unverified: the version of ROCm's own signature format
  attributes.ptxVersion = 30;
  if (releases::function_versions_are_the_architecture.in(rocm())) {
    const machine_file::DeviceSpec& device = current_device().spec;
    attributes.binaryVersion = attributes.ptxVersion = device.major * 10 + device.minor;
  }
  attributes.localSizeBytes = kernel.private_bytes;
  attributes.sharedSizeBytes = kernel.shared_bytes;
  attributes.maxDynamicSharedSizeBytes =
      static_cast<int>(current_device().spec.shared_memory_bytes - kernel.shared_bytes);
  attributes.maxThreadsPerBlock = static_cast<int>(kernel.max_block_threads);
  attributes.numRegs = static_cast<int>(kernel.vector_registers);
  return attributes;
}

int attribute_in(const hipFuncAttributes& all, hipFunction_attribute attribute) {
  const std::map<int, int> values{
      {HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, all.maxThreadsPerBlock},
      {HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, all.sharedSizeBytes},
      {HIP_FUNC_ATTRIBUTE_CONST_SIZE_BYTES, all.constSizeBytes},
      {HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, all.localSizeBytes},
      {HIP_FUNC_ATTRIBUTE_NUM_REGS, all.numRegs},
      {HIP_FUNC_ATTRIBUTE_PTX_VERSION, all.ptxVersion},
      {HIP_FUNC_ATTRIBUTE_BINARY_VERSION, all.binaryVersion},
      {HIP_FUNC_ATTRIBUTE_CACHE_MODE_CA, all.cacheModeCA},
      {HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, all.maxDynamicSharedSizeBytes},
      {HIP_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, all.preferredShmemCarveout},
  };
  require(values.contains(attribute));
  return values.at(attribute);
}

void check_occupancy_flags(unsigned flags) {
  constexpr unsigned disable_caching_override = 1;
  require(flags == hipOccupancyDefault || flags == disable_caching_override);
}

}  // namespace

const char* Runtime::hipKernelNameRef(hipFunction_t handle) {
  const auto* function = the_machine().objects().find<Function>(handle);
  return function != nullptr ? function->kernel.name.c_str() : nullptr;
}

#ifdef UNDERSTUDY_HIP_HAS_hipGetFuncBySymbol
hipError_t Runtime::hipGetFuncBySymbol(hipFunction_t* handle, const void* host_function) {
  require(handle != nullptr, hipErrorInvalidDeviceFunction);
  *handle = registered_handle(host_function);
  return hipSuccess;
}
#endif

hipError_t Runtime::hipFuncGetAttribute(int* value, hipFunction_attribute attribute,
                                        hipFunction_t handle) {
  require(value != nullptr);
  const Function& function = function_to_query(handle, hipErrorInvalidHandle);
  *value = attribute_in(attributes_of(function.kernel), attribute);
  return hipSuccess;
}

hipError_t Runtime::hipFuncGetAttributes(hipFuncAttributes* attributes, const void* host_function) {
  require(attributes != nullptr);
  require(host_function != nullptr, hipErrorInvalidDeviceFunction);
  const Function& function =
      registered_function(host_function, this_thread().device, Purpose::other,
                          hipErrorInvalidSymbol, hipErrorInvalidKernelFile);
  *attributes = attributes_of(function.kernel);
  attributes->maxDynamicSharedSizeBytes =
      function.dynamic_shared_bytes.value_or(attributes->maxDynamicSharedSizeBytes);
  return hipSuccess;
}

// No launch heeds these three.
hipError_t Runtime::hipFuncSetAttribute(const void* name, hipFuncAttribute attribute, int value) {
  if (!releases::checks_cache_and_function_settings.in(rocm())) return hipSuccess;
  require(name != nullptr, hipErrorInvalidDeviceFunction);
  require(static_cast<unsigned>(attribute) <= hipFuncAttributeMax);
  Function& function = function_named(name, this_thread().device);
  if (attribute == hipFuncAttributeMaxDynamicSharedMemorySize) {
    require(value >= 0 && value <= attributes_of(function.kernel).maxDynamicSharedSizeBytes);
    function.dynamic_shared_bytes = value;
  }
  require(attribute != hipFuncAttributePreferredSharedMemoryCarveout ||
          (value >= -1 && value <= 100));
  return hipSuccess;
}

hipError_t Runtime::hipFuncSetCacheConfig(const void* name, hipFuncCache_t preference) {
  require(name != nullptr || !releases::checks_cache_and_function_settings.in(rocm()),
          hipErrorInvalidDeviceFunction);
  return hipDeviceSetCacheConfig(preference);
}

hipError_t Runtime::hipFuncSetSharedMemConfig(const void* name, hipSharedMemConfig banks) {
  if (!releases::checks_cache_and_function_settings.in(rocm())) return hipSuccess;
  require(name != nullptr, hipErrorInvalidDeviceFunction);
  return hipDeviceSetSharedMemConfig(banks);
}

hipError_t Runtime::hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks,
                                                                       hipFunction_t handle,
                                                                       int block_threads,
                                                                       size_t shared_bytes) {
  require(blocks != nullptr);
  const Function& function = function_to_query(handle, hipErrorInvalidValue);
  *blocks = 0;
  require(block_threads > 0);
  if (block_threads <= largest_block_threads(current_device().spec)) {
    *blocks = occupancy_of(function.kernel, current_device().spec, block_threads, shared_bytes)
                  .blocks_per_multiprocessor;
  }
  return hipSuccess;
}

// As in ROCm, the answer may be above the kernel's own launch bound.
hipError_t Runtime::hipModuleOccupancyMaxPotentialBlockSize(int* grid_blocks, int* block_threads,
                                                            hipFunction_t handle,
                                                            size_t shared_bytes, int limit) {
  require(grid_blocks != nullptr && block_threads != nullptr);
  const Function& function = function_to_query(handle, hipErrorInvalidValue);
  const int largest = largest_block_threads(current_device().spec);
  require(largest > 0, hipErrorUnknown);
  if (limit <= 0 || limit > largest) limit = largest;
  const Occupancy best = occupancy_of(function.kernel, current_device().spec, limit, shared_bytes);
  require(best.best_block_threads > 0, hipErrorUnknown);
  *grid_blocks = best.best_grid_blocks;
  *block_threads = best.best_block_threads;
  return hipSuccess;
}

hipError_t Runtime::hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int* blocks, hipFunction_t handle, int block_threads, size_t shared_bytes, unsigned int flags) {
  check_occupancy_flags(flags);
  return hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(blocks, handle, block_threads,
                                                            shared_bytes);
}

hipError_t Runtime::hipModuleOccupancyMaxPotentialBlockSizeWithFlags(int* grid_blocks,
                                                                     int* block_threads,
                                                                     hipFunction_t handle,
                                                                     size_t shared_bytes, int limit,
                                                                     unsigned int flags) {
  check_occupancy_flags(flags);
  return hipModuleOccupancyMaxPotentialBlockSize(grid_blocks, block_threads, handle, shared_bytes,
                                                 limit);
}

hipError_t Runtime::hipOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks,
                                                                 const void* host_function,
                                                                 int block_threads,
                                                                 size_t shared_bytes) {
  require(blocks != nullptr);
  return hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(
      blocks, registered_handle(host_function), block_threads, shared_bytes);
}

hipError_t Runtime::hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks,
                                                                          const void* host_function,
                                                                          int block_threads,
                                                                          size_t shared_bytes,
                                                                          unsigned int flags) {
  check_occupancy_flags(flags);
  return hipOccupancyMaxActiveBlocksPerMultiprocessor(blocks, host_function, block_threads,
                                                      shared_bytes);
}

#ifdef UNDERSTUDY_HIP_HAS_hipOccupancyAvailableDynamicSMemPerBlock
hipError_t Runtime::hipOccupancyAvailableDynamicSMemPerBlock(size_t* size_bytes,
                                                             const void* host_function, int blocks,
                                                             int block_threads) {
  require(size_bytes != nullptr && blocks > 0 && block_threads > 0);
  const code_object::Kernel& kernel = function_named(host_function, this_thread().device).kernel;
  const machine_file::DeviceSpec& device = current_device().spec;
  const int resident = std::clamp(
      occupancy_of(kernel, device, block_threads, 0).blocks_per_multiprocessor, 1, blocks);
  const std::uint64_t share = device.shared_memory_bytes / resident;
  *size_bytes = share - std::min<std::uint64_t>(share, kernel.shared_bytes);
  return hipSuccess;
}
#endif

hipError_t Runtime::hipOccupancyMaxPotentialBlockSize(int* grid_blocks, int* block_threads,
                                                      const void* host_function,
                                                      size_t shared_bytes, int limit) {
  require(grid_blocks != nullptr && block_threads != nullptr);
  return hipModuleOccupancyMaxPotentialBlockSize(
      grid_blocks, block_threads, registered_handle(host_function), shared_bytes, limit);
}

}  // namespace understudy::mocks::hip
