#include "adapters/ur-hip/platform/device_info.hpp"

#include <array>

#include "adapters/ur-hip/common/hip_platforms.hpp"
#include "adapters/ur-hip/memory/umf.hpp"
#include "adapters/ur-hip/platform/platform.hpp"
#include "adapters/ur-hip/ur_releases.hpp"

// The queries are answered in groups. Each group hands what is not its own to the next.

namespace understudy::adapters::ur_hip {
namespace {

using UsmAccess = ur_device_usm_access_capability_flags_t;
constexpr UsmAccess plain_access = UR_DEVICE_USM_ACCESS_CAPABILITY_FLAG_ACCESS;
constexpr UsmAccess atomic_access = UR_DEVICE_USM_ACCESS_CAPABILITY_FLAG_ATOMIC_ACCESS;
constexpr UsmAccess concurrent_access = UR_DEVICE_USM_ACCESS_CAPABILITY_FLAG_CONCURRENT_ACCESS;

constexpr ur_device_fp_capability_flags_t ieee_754 =
    UR_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_NEAREST | UR_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_ZERO |
    UR_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_INF | UR_DEVICE_FP_CAPABILITY_FLAG_INF_NAN |
    UR_DEVICE_FP_CAPABILITY_FLAG_DENORM | UR_DEVICE_FP_CAPABILITY_FLAG_FMA;

std::array<size_t, 3> sizes(const int (&limits)[3]) {
  return {static_cast<size_t>(limits[0]), static_cast<size_t>(limits[1]),
          static_cast<size_t>(limits[2])};
}

UsmAccess shared_access(const Device& device) {
  if (!device.has(hipDeviceAttributeManagedMemory)) return 0;
  const bool concurrent = device.has(hipDeviceAttributeConcurrentManagedAccess);
  return plain_access | atomic_access | (concurrent ? concurrent_access : 0);
}

size_t free_bytes(const Device& device) {
  const DeviceScope scope(device);
  size_t free = 0;
  size_t total = 0;
  CHECK_HIP(hipMemGetInfo(&free, &total));
  return free;
}

std::string driver_version() {
  int version = 0;
  CHECK_HIP(hipDriverGetVersion(&version));
  return hip_platform::version_text(version);
}

std::string pci_address(const Device& device) {
  std::array<char, 32> text{};
  CHECK_HIP(hipDeviceGetPCIBusId(text.data(), text.size() - 1, device.ordinal()));
  return text.data();
}

hipUUID uuid(const Device& device) {
  hipUUID result{};
  CHECK_HIP(hipDeviceGetUuid(&result, device.ordinal()));
  return result;
}

void answer_about_absent_features(const Device& device, ur_device_info_t query,
                                  const Reply& reply) {
  switch (query) {
    case UR_DEVICE_INFO_MAX_READ_IMAGE_ARGS:
    case UR_DEVICE_INFO_MAX_WRITE_IMAGE_ARGS:
    case UR_DEVICE_INFO_MAX_READ_WRITE_IMAGE_ARGS:
    case UR_DEVICE_INFO_MAX_SAMPLERS:
    case UR_DEVICE_INFO_IMAGE_PITCH_ALIGN_EXP:
    case UR_DEVICE_INFO_MIPMAP_MAX_ANISOTROPY_EXP:
    case UR_DEVICE_INFO_PARTITION_MAX_SUB_DEVICES:
      return reply.value<uint32_t>(0);
    case UR_DEVICE_INFO_IMAGE2D_MAX_WIDTH:
    case UR_DEVICE_INFO_IMAGE2D_MAX_HEIGHT:
    case UR_DEVICE_INFO_IMAGE3D_MAX_WIDTH:
    case UR_DEVICE_INFO_IMAGE3D_MAX_HEIGHT:
    case UR_DEVICE_INFO_IMAGE3D_MAX_DEPTH:
    case UR_DEVICE_INFO_IMAGE_MAX_BUFFER_SIZE:
    case UR_DEVICE_INFO_IMAGE_MAX_ARRAY_SIZE:
    case UR_DEVICE_INFO_MAX_IMAGE_LINEAR_WIDTH_EXP:
    case UR_DEVICE_INFO_MAX_IMAGE_LINEAR_HEIGHT_EXP:
    case UR_DEVICE_INFO_MAX_IMAGE_LINEAR_PITCH_EXP:
      return reply.value<size_t>(0);
    case UR_DEVICE_INFO_PARENT_DEVICE:
      return reply.value<ur_device_handle_t>(nullptr);
    case UR_DEVICE_INFO_SUPPORTED_PARTITIONS:
    case UR_DEVICE_INFO_PARTITION_TYPE:
      return reply.bytes(nullptr, 0);
    case UR_DEVICE_INFO_BUILT_IN_KERNELS:
    case UR_DEVICE_INFO_IL_VERSION:
      return reply.text("");
    default:
      return release::answer(device, query, reply);
  }
}

void answer_about_memory(const Device& device, ur_device_info_t query, const Reply& reply) {
  const hipDeviceProp_t& hip = device.properties();
  switch (query) {
    case UR_DEVICE_INFO_ADDRESS_BITS:
      return reply.value<uint32_t>(64);
    case UR_DEVICE_INFO_GLOBAL_MEM_SIZE:
      return reply.value<uint64_t>(hip.totalGlobalMem);
    case UR_DEVICE_INFO_GLOBAL_MEM_FREE:
      return reply.value<uint64_t>(free_bytes(device));
    case UR_DEVICE_INFO_MAX_MEM_ALLOC_SIZE:
      return reply.value<uint64_t>(device.max_allocation_bytes());
    case UR_DEVICE_INFO_MEM_BASE_ADDR_ALIGN:  // in bits
      return reply.value<uint32_t>(256 * 8);
    case UR_DEVICE_INFO_MEMORY_CLOCK_RATE:
      return reply.value<uint32_t>(hip.memoryClockRate / 1000);
    case UR_DEVICE_INFO_MEMORY_BUS_WIDTH:
      return reply.value<uint32_t>(hip.memoryBusWidth);
    case UR_DEVICE_INFO_GLOBAL_MEM_CACHE_TYPE:
      return reply.value<ur_device_mem_cache_type_t>(UR_DEVICE_MEM_CACHE_TYPE_READ_WRITE_CACHE);
    case UR_DEVICE_INFO_GLOBAL_MEM_CACHELINE_SIZE:  // HIP does not say; the lines are 64 or 128
      return reply.value<uint32_t>(128);
    case UR_DEVICE_INFO_GLOBAL_MEM_CACHE_SIZE:
      return reply.value<uint64_t>(hip.l2CacheSize);
    case UR_DEVICE_INFO_MAX_CONSTANT_BUFFER_SIZE:
      return reply.value<uint64_t>(hip.totalConstMem);
    case UR_DEVICE_INFO_LOCAL_MEM_TYPE:
      return reply.value<ur_device_local_mem_type_t>(UR_DEVICE_LOCAL_MEM_TYPE_LOCAL);
    case UR_DEVICE_INFO_LOCAL_MEM_SIZE:
      return reply.value<uint64_t>(hip.sharedMemPerBlock);
    case UR_DEVICE_INFO_ERROR_CORRECTION_SUPPORT:
      return reply.boolean(hip.ECCEnabled != 0);
    case UR_DEVICE_INFO_HOST_UNIFIED_MEMORY:
      return reply.boolean(hip.integrated != 0);
    case UR_DEVICE_INFO_USM_HOST_SUPPORT:
      return reply.value<UsmAccess>(plain_access | concurrent_access);
    case UR_DEVICE_INFO_USM_DEVICE_SUPPORT:
      return reply.value<UsmAccess>(plain_access | atomic_access);
    case UR_DEVICE_INFO_USM_SINGLE_SHARED_SUPPORT:
      return reply.value<UsmAccess>(shared_access(device));
    case UR_DEVICE_INFO_USM_CROSS_SHARED_SUPPORT:  // atomics between devices depend on their link
      return reply.value<UsmAccess>(shared_access(device) & ~atomic_access);
    case UR_DEVICE_INFO_USM_SYSTEM_SHARED_SUPPORT:
      return reply.value<UsmAccess>(
          device.has(hipDeviceAttributePageableMemoryAccess) ? plain_access : 0);
    case UR_DEVICE_INFO_USM_POOL_SUPPORT:
      return reply.boolean(has_umf());
    case UR_DEVICE_INFO_GLOBAL_VARIABLE_SUPPORT:
    case UR_DEVICE_INFO_ENDIAN_LITTLE:
      return reply.boolean(true);
    default:
      return answer_about_absent_features(device, query, reply);
  }
}

void answer_about_arithmetic(const Device& device, ur_device_info_t query, const Reply& reply) {
  switch (query) {
    case UR_DEVICE_INFO_SINGLE_FP_CONFIG:
      return reply.value<ur_device_fp_capability_flags_t>(
          ieee_754 | UR_DEVICE_FP_CAPABILITY_FLAG_CORRECTLY_ROUNDED_DIVIDE_SQRT);
    case UR_DEVICE_INFO_HALF_FP_CONFIG:
    case UR_DEVICE_INFO_DOUBLE_FP_CONFIG:
      return reply.value<ur_device_fp_capability_flags_t>(ieee_754);
    case UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_CHAR:
    case UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_SHORT:
    case UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_INT:
    case UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_LONG:
    case UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_FLOAT:
    case UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_DOUBLE:
    case UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_HALF:
    case UR_DEVICE_INFO_NATIVE_VECTOR_WIDTH_CHAR:
    case UR_DEVICE_INFO_NATIVE_VECTOR_WIDTH_SHORT:
    case UR_DEVICE_INFO_NATIVE_VECTOR_WIDTH_INT:
    case UR_DEVICE_INFO_NATIVE_VECTOR_WIDTH_LONG:
    case UR_DEVICE_INFO_NATIVE_VECTOR_WIDTH_FLOAT:
    case UR_DEVICE_INFO_NATIVE_VECTOR_WIDTH_DOUBLE:
    case UR_DEVICE_INFO_NATIVE_VECTOR_WIDTH_HALF:
      return reply.value<uint32_t>(1);
    case UR_DEVICE_INFO_ATOMIC_64:
      return reply.boolean(device.properties().arch.hasGlobalInt64Atomics != 0 &&
                           device.properties().arch.hasSharedInt64Atomics != 0);
    case UR_DEVICE_INFO_ATOMIC_MEMORY_ORDER_CAPABILITIES:
    case UR_DEVICE_INFO_ATOMIC_FENCE_ORDER_CAPABILITIES:
      return reply.value<ur_memory_order_capability_flags_t>(memory_orders);
    case UR_DEVICE_INFO_ATOMIC_MEMORY_SCOPE_CAPABILITIES:
    case UR_DEVICE_INFO_ATOMIC_FENCE_SCOPE_CAPABILITIES:
      return reply.value<ur_memory_scope_capability_flags_t>(memory_scopes);
    default:
      return answer_about_memory(device, query, reply);
  }
}

void answer_about_execution(const Device& device, ur_device_info_t query, const Reply& reply) {
  const hipDeviceProp_t& hip = device.properties();
  switch (query) {
    case UR_DEVICE_INFO_MAX_COMPUTE_UNITS:
      return reply.value<uint32_t>(hip.multiProcessorCount);
    case UR_DEVICE_INFO_MAX_CLOCK_FREQUENCY:
      return reply.value<uint32_t>(hip.clockRate / 1000);
    case UR_DEVICE_INFO_MAX_WORK_ITEM_DIMENSIONS:
      return reply.value<uint32_t>(3);
    case UR_DEVICE_INFO_MAX_WORK_ITEM_SIZES:
      return reply.array(sizes(hip.maxThreadsDim));
    case UR_DEVICE_INFO_MAX_WORK_GROUP_SIZE:
      return reply.value<size_t>(hip.maxThreadsPerBlock);
    case UR_DEVICE_INFO_MAX_WORK_GROUPS_3D:
      return reply.array(sizes(hip.maxGridSize));
    case UR_DEVICE_INFO_MAX_NUM_SUB_GROUPS:
      return reply.value<uint32_t>(hip.maxThreadsPerBlock / hip.warpSize);
    case UR_DEVICE_INFO_SUB_GROUP_SIZES_INTEL:
      return reply.value<uint32_t>(hip.warpSize);
    case UR_DEVICE_INFO_MAX_REGISTERS_PER_WORK_GROUP:
      return reply.value<uint32_t>(hip.regsPerBlock);
    case UR_DEVICE_INFO_MAX_PARAMETER_SIZE:
      return reply.value<size_t>(max_parameter_bytes);
    case UR_DEVICE_INFO_MAX_CONSTANT_ARGS:  // they are pointers like any other
      return reply.value<uint32_t>(max_parameter_bytes / sizeof(void*));
    case UR_DEVICE_INFO_PRINTF_BUFFER_SIZE:  // HIP does not say; this is OpenCL's minimum
      return reply.value<size_t>(1024 * 1024);
    case UR_DEVICE_INFO_EXECUTION_CAPABILITIES:
      return reply.value<ur_device_exec_capability_flags_t>(UR_DEVICE_EXEC_CAPABILITY_FLAG_KERNEL);
    case UR_DEVICE_INFO_QUEUE_PROPERTIES:
    case UR_DEVICE_INFO_QUEUE_ON_HOST_PROPERTIES:
      return reply.value<ur_queue_flags_t>(UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE |
                                           UR_QUEUE_FLAG_PROFILING_ENABLE);
    case UR_DEVICE_INFO_MAX_COMPUTE_QUEUE_INDICES:
      return reply.value<uint32_t>(1);
    case UR_DEVICE_INFO_PROFILING_TIMER_RESOLUTION:  // that of hipEventElapsedTime
      return reply.value<size_t>(1000);
    case UR_DEVICE_INFO_COMMAND_BUFFER_SUPPORT_EXP:
    case UR_DEVICE_INFO_TIMESTAMP_RECORDING_SUPPORT_EXP:
    case UR_DEVICE_INFO_ENQUEUE_NATIVE_COMMAND_SUPPORT_EXP:
    case UR_DEVICE_INFO_PREFERRED_INTEROP_USER_SYNC:
      return reply.boolean(true);
    default:
      return answer_about_arithmetic(device, query, reply);
  }
}

void answer(const Device& device, ur_device_info_t query, const Reply& reply) {
  switch (query) {
    case UR_DEVICE_INFO_TYPE:
      return reply.value<ur_device_type_t>(UR_DEVICE_TYPE_GPU);
    case UR_DEVICE_INFO_NAME:
      return reply.text(device.properties().name);
    case UR_DEVICE_INFO_VENDOR:
      return reply.text(hip_platform::vendor);
    case UR_DEVICE_INFO_VENDOR_ID:
      return reply.value<uint32_t>(hip_platform::pci_vendor_id);
    case UR_DEVICE_INFO_VERSION:  // SYCL reads the architecture from this
      return reply.text(hip_platform::architecture(device.properties()));
    case UR_DEVICE_INFO_DRIVER_VERSION:
      return reply.text(driver_version());
    case UR_DEVICE_INFO_BACKEND_RUNTIME_VERSION:
      return reply.text(runtime_version());
    case UR_DEVICE_INFO_PROFILE:
      return reply.text("FULL_PROFILE");
    case UR_DEVICE_INFO_EXTENSIONS:  // SYCL reads its fp16 and fp64 aspects from this
      return reply.text("cl_khr_fp16 cl_khr_fp64");
    case UR_DEVICE_INFO_UUID:
      return reply.value<hipUUID>(uuid(device));
    case UR_DEVICE_INFO_PCI_ADDRESS:
      return reply.text(pci_address(device));
    case UR_DEVICE_INFO_PLATFORM:
      return reply.value<ur_platform_handle_t>(Platform::instance().handle());
    case UR_DEVICE_INFO_REFERENCE_COUNT:
      return reply.value<uint32_t>(1);
    case UR_DEVICE_INFO_AVAILABLE:
      return reply.boolean(true);
    default:
      return answer_about_execution(device, query, reply);
  }
}

}  // namespace

std::uint64_t memory_bytes_per_second(const Device& device) {
  const std::uint64_t clock_khz = device.properties().memoryClockRate;
  const std::uint64_t bus_bytes = device.properties().memoryBusWidth / 8;
  if (clock_khz == 0 || bus_bytes == 0) unsupported_query();
  constexpr std::uint64_t transfers_per_cycle = 2;
  return clock_khz * 1000 * transfers_per_cycle * bus_bytes;
}

extern "C" ur_result_t urDeviceGetInfo(ur_device_handle_t device, ur_device_info_t query,
                                       size_t capacity, void* value, size_t* size) {
  return guarded([&] { answer(Device::of(device), query, {capacity, value, size}); });
}

}  // namespace understudy::adapters::ur_hip
