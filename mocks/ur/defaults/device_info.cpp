// A query that is not named here is answered with zero, false, no text or an empty list, which is
// what a GPU without that feature says.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>

#include "mocks/ur/calls/call.hpp"
#include "mocks/ur/defaults/ur_releases.hpp"

namespace understudy::mocks::ur {
namespace {

using machine_file::DeviceSpec;

constexpr uint64_t every_usm_access =
    UR_DEVICE_USM_ACCESS_CAPABILITY_FLAG_ATOMIC_CONCURRENT_ACCESS * 2 - 1;
constexpr uint64_t every_hardware_float = UR_DEVICE_FP_CAPABILITY_FLAG_SOFT_FLOAT - 1;
constexpr uint64_t queue_flags =
    UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE | UR_QUEUE_FLAG_PROFILING_ENABLE;

std::optional<uint64_t> number(const DeviceSpec& spec, ur_device_info_t query) {
  if (query >= UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_CHAR &&
      query <= UR_DEVICE_INFO_NATIVE_VECTOR_WIDTH_HALF)
    return 1;
  using Row = std::pair<ur_device_info_t, uint64_t>;
  const Row rows[] = {
      // The same for every device
      {UR_DEVICE_INFO_AVAILABLE, true},
      {UR_DEVICE_INFO_COMPILER_AVAILABLE, true},
      {UR_DEVICE_INFO_LINKER_AVAILABLE, true},
      {UR_DEVICE_INFO_ENDIAN_LITTLE, true},
      {UR_DEVICE_INFO_PREFERRED_INTEROP_USER_SYNC, true},
      {UR_DEVICE_INFO_ATOMIC_64, true},
      {UR_DEVICE_INFO_VIRTUAL_MEMORY_SUPPORT, true},
      {UR_DEVICE_INFO_GLOBAL_VARIABLE_SUPPORT, true},
      {UR_DEVICE_INFO_USM_POOL_SUPPORT, true},
      {UR_DEVICE_INFO_COMMAND_BUFFER_SUPPORT_EXP, true},
      {UR_DEVICE_INFO_TIMESTAMP_RECORDING_SUPPORT_EXP, true},
      {UR_DEVICE_INFO_ENQUEUE_NATIVE_COMMAND_SUPPORT_EXP, true},
      {UR_DEVICE_INFO_GLOBAL_MEM_CACHE_TYPE, UR_DEVICE_MEM_CACHE_TYPE_READ_WRITE_CACHE},
      {UR_DEVICE_INFO_LOCAL_MEM_TYPE, UR_DEVICE_LOCAL_MEM_TYPE_LOCAL},
      {UR_DEVICE_INFO_EXECUTION_CAPABILITIES, UR_DEVICE_EXEC_CAPABILITY_FLAG_KERNEL},
      {UR_DEVICE_INFO_SINGLE_FP_CONFIG, every_hardware_float},
      {UR_DEVICE_INFO_HALF_FP_CONFIG, every_hardware_float},
      {UR_DEVICE_INFO_DOUBLE_FP_CONFIG, every_hardware_float},
      {UR_DEVICE_INFO_QUEUE_PROPERTIES, queue_flags},
      {UR_DEVICE_INFO_QUEUE_ON_HOST_PROPERTIES, queue_flags},
      {UR_DEVICE_INFO_USM_HOST_SUPPORT, every_usm_access},
      {UR_DEVICE_INFO_USM_DEVICE_SUPPORT, every_usm_access},
      {UR_DEVICE_INFO_ATOMIC_MEMORY_ORDER_CAPABILITIES, every_memory_order},
      {UR_DEVICE_INFO_ATOMIC_FENCE_ORDER_CAPABILITIES, every_memory_order},
      {UR_DEVICE_INFO_ATOMIC_MEMORY_SCOPE_CAPABILITIES, every_memory_scope},
      {UR_DEVICE_INFO_ATOMIC_FENCE_SCOPE_CAPABILITIES, every_memory_scope},
      {UR_DEVICE_INFO_COMMAND_BUFFER_UPDATE_CAPABILITIES_EXP,
       UR_DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAG_EVENTS - 1},  // all about kernels
      {UR_DEVICE_INFO_MAX_WORK_ITEM_DIMENSIONS, 3},
      {UR_DEVICE_INFO_MAX_WORK_GROUP_SIZE, work_group_items},
      {UR_DEVICE_INFO_ADDRESS_BITS, 64},
      {UR_DEVICE_INFO_GLOBAL_MEM_CACHELINE_SIZE, 128},
      {UR_DEVICE_INFO_MAX_PARAMETER_SIZE, 4096},
      {UR_DEVICE_INFO_MEM_BASE_ADDR_ALIGN, 1024},  // bits
      {UR_DEVICE_INFO_MAX_CONSTANT_ARGS, 8},
      {UR_DEVICE_INFO_MAX_CONSTANT_BUFFER_SIZE, 65536},
      {UR_DEVICE_INFO_MAX_REGISTERS_PER_WORK_GROUP, 65536},
      {UR_DEVICE_INFO_IMAGE_MAX_BUFFER_SIZE, 65536},
      {UR_DEVICE_INFO_PRINTF_BUFFER_SIZE, 1 << 20},
      {UR_DEVICE_INFO_PROFILING_TIMER_RESOLUTION, 1000},
      {UR_DEVICE_INFO_REFERENCE_COUNT, 1},
      {UR_DEVICE_INFO_MAX_COMPUTE_QUEUE_INDICES, 1},
      {UR_DEVICE_INFO_MAX_READ_IMAGE_ARGS, 128},
      {UR_DEVICE_INFO_MAX_WRITE_IMAGE_ARGS, 128},
      {UR_DEVICE_INFO_MAX_READ_WRITE_IMAGE_ARGS, 128},
      {UR_DEVICE_INFO_MAX_SAMPLERS, 128},
      {UR_DEVICE_INFO_IMAGE2D_MAX_WIDTH, 16384},
      {UR_DEVICE_INFO_IMAGE2D_MAX_HEIGHT, 16384},
      {UR_DEVICE_INFO_IMAGE3D_MAX_WIDTH, 2048},
      {UR_DEVICE_INFO_IMAGE3D_MAX_HEIGHT, 2048},
      {UR_DEVICE_INFO_IMAGE3D_MAX_DEPTH, 2048},
      {UR_DEVICE_INFO_IMAGE_MAX_ARRAY_SIZE, 2048},

      // From the machine file
      {UR_DEVICE_INFO_VENDOR_ID, spec.architecture.starts_with("gfx") ? 0x1002 : 0xffff},
      {UR_DEVICE_INFO_MAX_COMPUTE_UNITS, spec.multiprocessors},
      {UR_DEVICE_INFO_MAX_CLOCK_FREQUENCY, spec.clock_khz / 1000},
      {UR_DEVICE_INFO_MEMORY_CLOCK_RATE, spec.memory_clock_khz / 1000},
      {UR_DEVICE_INFO_MEMORY_BUS_WIDTH, spec.memory_bus_bits},
      {UR_DEVICE_INFO_MAX_MEMORY_BANDWIDTH,
       uint64_t{2000} * spec.memory_clock_khz * spec.memory_bus_bits / 8},
      {UR_DEVICE_INFO_GLOBAL_MEM_SIZE, spec.memory_bytes},
      {UR_DEVICE_INFO_MAX_MEM_ALLOC_SIZE, spec.memory_bytes},
      {UR_DEVICE_INFO_GLOBAL_MEM_CACHE_SIZE, spec.l2_cache_bytes},
      {UR_DEVICE_INFO_LOCAL_MEM_SIZE, spec.shared_memory_bytes},
      {UR_DEVICE_INFO_HOST_UNIFIED_MEMORY, spec.integrated},
      {UR_DEVICE_INFO_MAX_NUM_SUB_GROUPS, work_group_items / spec.warp_size},
      {UR_DEVICE_INFO_USM_SINGLE_SHARED_SUPPORT, spec.managed_memory ? every_usm_access : 0},
      {UR_DEVICE_INFO_USM_CROSS_SHARED_SUPPORT, spec.managed_memory ? every_usm_access : 0},
      {UR_DEVICE_INFO_USM_SYSTEM_SHARED_SUPPORT, spec.pageable_access ? every_usm_access : 0},
  };
  const Row* row = std::ranges::find(rows, query, &Row::first);
  return row != std::end(rows) ? std::optional(row->second) : std::nullopt;
}

}  // namespace

void Defaults::urDeviceGetInfo(ur_device_handle_t device, ur_device_info_t query,
                               UNDERSTUDY_ANSWER_PARAMETERS) {
  const Info info;
  const DeviceSpec& spec = adapter().spec_of(device);
  if (const auto answer = number(spec, query)) return info.number(*answer);
  const std::map<ur_device_info_t, std::string> texts{
      {UR_DEVICE_INFO_NAME, spec.name},
      {UR_DEVICE_INFO_VENDOR, "Understudy"},
      {UR_DEVICE_INFO_PROFILE, "FULL_PROFILE"},
      {UR_DEVICE_INFO_VERSION, spec.architecture},
      {UR_DEVICE_INFO_DRIVER_VERSION, "1.0"},
      {UR_DEVICE_INFO_BACKEND_RUNTIME_VERSION, fmt::format("{}.{}", spec.major, spec.minor)},
      {UR_DEVICE_INFO_IL_VERSION, "SPIR-V_1.0"},
      {UR_DEVICE_INFO_PCI_ADDRESS, to_text(spec.pci)},
  };
  if (texts.contains(query)) return info.text(texts.at(query));

  switch (query) {
    case UR_DEVICE_INFO_PLATFORM:
      return info.record(adapter().platforms()[adapter().placement_of(device).platform]);
    case UR_DEVICE_INFO_TYPE:
      return info.number(adapter().placement_of(device).type);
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
      return answer_by_release(spec, query, info);
  }
}

}  // namespace understudy::mocks::ur
