// A query that is not named here is answered with zero, false, no text or an empty list, which is
// what a GPU without that feature says.

#include <fmt/core.h>

#include <array>
#include <optional>

#include "generated/ur_defaults.hpp"
#include "mocks/ur/calls/call.hpp"
#include "mocks/ur/calls/info.hpp"
#include "mocks/ur/defaults/ur_releases.hpp"

namespace understudy::mocks::ur {
namespace {

using machine_file::DeviceSpec;

constexpr uint64_t every_usm_access =
    UR_DEVICE_USM_ACCESS_CAPABILITY_FLAG_ATOMIC_CONCURRENT_ACCESS * 2 - 1;

/// What every device of the mock can do.
bool is_supported(ur_device_info_t query) {
  switch (query) {
    case UR_DEVICE_INFO_AVAILABLE:
    case UR_DEVICE_INFO_COMPILER_AVAILABLE:
    case UR_DEVICE_INFO_LINKER_AVAILABLE:
    case UR_DEVICE_INFO_ENDIAN_LITTLE:
    case UR_DEVICE_INFO_PREFERRED_INTEROP_USER_SYNC:
    case UR_DEVICE_INFO_ATOMIC_64:
    case UR_DEVICE_INFO_VIRTUAL_MEMORY_SUPPORT:
    case UR_DEVICE_INFO_GLOBAL_VARIABLE_SUPPORT:
    case UR_DEVICE_INFO_USM_POOL_SUPPORT:
    case UR_DEVICE_INFO_COMMAND_BUFFER_SUPPORT_EXP:
    case UR_DEVICE_INFO_TIMESTAMP_RECORDING_SUPPORT_EXP:
    case UR_DEVICE_INFO_ENQUEUE_NATIVE_COMMAND_SUPPORT_EXP:
      return true;
    default:
      return false;
  }
}

std::optional<uint64_t> capabilities(ur_device_info_t query) {
  switch (query) {
    case UR_DEVICE_INFO_TYPE:
      return UR_DEVICE_TYPE_GPU;
    case UR_DEVICE_INFO_GLOBAL_MEM_CACHE_TYPE:
      return UR_DEVICE_MEM_CACHE_TYPE_READ_WRITE_CACHE;
    case UR_DEVICE_INFO_LOCAL_MEM_TYPE:
      return UR_DEVICE_LOCAL_MEM_TYPE_LOCAL;
    case UR_DEVICE_INFO_EXECUTION_CAPABILITIES:
      return UR_DEVICE_EXEC_CAPABILITY_FLAG_KERNEL;
    case UR_DEVICE_INFO_SINGLE_FP_CONFIG:
    case UR_DEVICE_INFO_HALF_FP_CONFIG:
    case UR_DEVICE_INFO_DOUBLE_FP_CONFIG:
      return UR_DEVICE_FP_CAPABILITY_FLAG_SOFT_FLOAT - 1;  // all that hardware can do
    case UR_DEVICE_INFO_QUEUE_PROPERTIES:
    case UR_DEVICE_INFO_QUEUE_ON_HOST_PROPERTIES:
      return UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE | UR_QUEUE_FLAG_PROFILING_ENABLE;
    case UR_DEVICE_INFO_USM_HOST_SUPPORT:
    case UR_DEVICE_INFO_USM_DEVICE_SUPPORT:
      return every_usm_access;
    case UR_DEVICE_INFO_ATOMIC_MEMORY_ORDER_CAPABILITIES:
    case UR_DEVICE_INFO_ATOMIC_FENCE_ORDER_CAPABILITIES:
      return every_memory_order;
    case UR_DEVICE_INFO_ATOMIC_MEMORY_SCOPE_CAPABILITIES:
    case UR_DEVICE_INFO_ATOMIC_FENCE_SCOPE_CAPABILITIES:
      return every_memory_scope;
    case UR_DEVICE_INFO_COMMAND_BUFFER_UPDATE_CAPABILITIES_EXP:
      return UR_DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_EVENTS - 1;  // all about kernels
    default:
      return {};
  }
}

std::optional<uint64_t> limit(ur_device_info_t query) {
  if (query >= UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_CHAR &&
      query <= UR_DEVICE_INFO_NATIVE_VECTOR_WIDTH_HALF)
    return 1;
  switch (query) {
    case UR_DEVICE_INFO_MAX_WORK_ITEM_DIMENSIONS:
      return 3;
    case UR_DEVICE_INFO_MAX_WORK_GROUP_SIZE:
      return work_group_items;
    case UR_DEVICE_INFO_ADDRESS_BITS:
      return 64;
    case UR_DEVICE_INFO_GLOBAL_MEM_CACHELINE_SIZE:
      return 128;
    case UR_DEVICE_INFO_MAX_PARAMETER_SIZE:
      return 4096;
    case UR_DEVICE_INFO_MEM_BASE_ADDR_ALIGN:
      return 1024;  // bits
    case UR_DEVICE_INFO_MAX_CONSTANT_ARGS:
      return 8;
    case UR_DEVICE_INFO_MAX_CONSTANT_BUFFER_SIZE:
    case UR_DEVICE_INFO_MAX_REGISTERS_PER_WORK_GROUP:
    case UR_DEVICE_INFO_IMAGE_MAX_BUFFER_SIZE:
      return 65536;
    case UR_DEVICE_INFO_PRINTF_BUFFER_SIZE:
      return 1 << 20;
    case UR_DEVICE_INFO_PROFILING_TIMER_RESOLUTION:
      return 1000;
    case UR_DEVICE_INFO_REFERENCE_COUNT:
    case UR_DEVICE_INFO_MAX_COMPUTE_QUEUE_INDICES:
      return 1;
    case UR_DEVICE_INFO_MAX_READ_IMAGE_ARGS:
    case UR_DEVICE_INFO_MAX_WRITE_IMAGE_ARGS:
    case UR_DEVICE_INFO_MAX_READ_WRITE_IMAGE_ARGS:
    case UR_DEVICE_INFO_MAX_SAMPLERS:
      return 128;
    case UR_DEVICE_INFO_IMAGE2D_MAX_WIDTH:
    case UR_DEVICE_INFO_IMAGE2D_MAX_HEIGHT:
      return 16384;
    case UR_DEVICE_INFO_IMAGE3D_MAX_WIDTH:
    case UR_DEVICE_INFO_IMAGE3D_MAX_HEIGHT:
    case UR_DEVICE_INFO_IMAGE3D_MAX_DEPTH:
    case UR_DEVICE_INFO_IMAGE_MAX_ARRAY_SIZE:
      return 2048;
    default:
      return {};
  }
}

std::optional<uint64_t> figure(const DeviceSpec& spec, ur_device_info_t query) {
  switch (query) {
    case UR_DEVICE_INFO_VENDOR_ID:
      return spec.architecture.starts_with("gfx") ? 0x1002 : 0xffff;
    case UR_DEVICE_INFO_MAX_COMPUTE_UNITS:
      return spec.multiprocessors;
    case UR_DEVICE_INFO_MAX_CLOCK_FREQUENCY:
      return spec.clock_khz / 1000;
    case UR_DEVICE_INFO_MEMORY_CLOCK_RATE:
      return spec.memory_clock_khz / 1000;
    case UR_DEVICE_INFO_MEMORY_BUS_WIDTH:
      return spec.memory_bus_bits;
    case UR_DEVICE_INFO_MAX_MEMORY_BANDWIDTH:
      return uint64_t{2000} * spec.memory_clock_khz * spec.memory_bus_bits / 8;
    case UR_DEVICE_INFO_GLOBAL_MEM_SIZE:
    case UR_DEVICE_INFO_MAX_MEM_ALLOC_SIZE:
      return spec.memory_bytes;
    case UR_DEVICE_INFO_GLOBAL_MEM_CACHE_SIZE:
      return spec.l2_cache_bytes;
    case UR_DEVICE_INFO_LOCAL_MEM_SIZE:
      return spec.shared_memory_bytes;
    case UR_DEVICE_INFO_HOST_UNIFIED_MEMORY:
      return spec.integrated;
    case UR_DEVICE_INFO_MAX_NUM_SUB_GROUPS:
      return work_group_items / spec.warp_size;
    case UR_DEVICE_INFO_USM_SINGLE_SHARED_SUPPORT:
    case UR_DEVICE_INFO_USM_CROSS_SHARED_SUPPORT:
      return spec.managed_memory ? every_usm_access : 0;
    case UR_DEVICE_INFO_USM_SYSTEM_SHARED_SUPPORT:
      return spec.pageable_access ? every_usm_access : 0;
    default:
      return {};
  }
}

std::optional<std::string> text(const DeviceSpec& spec, ur_device_info_t query) {
  switch (query) {
    case UR_DEVICE_INFO_NAME:
      return spec.name;
    case UR_DEVICE_INFO_VENDOR:
      return "Understudy";
    case UR_DEVICE_INFO_PROFILE:
      return "FULL_PROFILE";
    case UR_DEVICE_INFO_VERSION:
      return spec.architecture;
    case UR_DEVICE_INFO_DRIVER_VERSION:
      return "1.0";
    case UR_DEVICE_INFO_BACKEND_RUNTIME_VERSION:
      return fmt::format("{}.{}", spec.major, spec.minor);
    case UR_DEVICE_INFO_IL_VERSION:
      return "SPIR-V_1.0";
    case UR_DEVICE_INFO_PCI_ADDRESS:
      return to_text(spec.pci);
    default:
      return {};
  }
}

}  // namespace

ur_result_t Defaults::urDeviceGetInfo(ur_device_handle_t device, ur_device_info_t query,
                                      size_t size, void* value, size_t* size_ret) {
  const Info info(size, value, size_ret);
  const DeviceSpec& spec = adapter().spec_of(device);
  if (is_supported(query)) return info.number(true);
  for (const auto& number : {capabilities(query), limit(query), figure(spec, query)}) {
    if (number) return info.number(*number);
  }
  if (const auto answer = text(spec, query)) return info.text(*answer);

  switch (query) {
    case UR_DEVICE_INFO_PLATFORM:
      return info.handle(&adapter().platform);
    case UR_DEVICE_INFO_DEVICE_ID:
      return info.number(adapter().index_of(device).value_or(0));
    case UR_DEVICE_INFO_GLOBAL_MEM_FREE:
      return info.number(adapter().free_bytes(device));
    case UR_DEVICE_INFO_UUID:
      return info.list(spec.uuid);
    case UR_DEVICE_INFO_SUB_GROUP_SIZES_INTEL:
      return info.record(static_cast<uint32_t>(spec.warp_size));
    case UR_DEVICE_INFO_MAX_WORK_ITEM_SIZES:
      return info.list(std::array<size_t, 3>{work_group_items, work_group_items, work_group_items});
    case UR_DEVICE_INFO_MAX_WORK_GROUPS_3D:
      return info.list(std::array<size_t, 3>{INT32_MAX, UINT16_MAX, UINT16_MAX});
    default:
      return release::answer(spec, query, info);
  }
}

}  // namespace understudy::mocks::ur
