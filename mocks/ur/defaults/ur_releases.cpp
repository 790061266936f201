#include "mocks/ur/defaults/ur_releases.hpp"

#include "mocks/ur/calls/call.hpp"
#include "mocks/ur/defaults/transfers.hpp"

namespace understudy::mocks::ur {

// Queries

void answer_by_release(ur_platform_handle_t platform, [[maybe_unused]] ur_platform_info_t query,
                       const Info& info) {
#ifdef UNDERSTUDY_UR_HAS_UR_PLATFORM_INFO_ADAPTER
  if (query == UR_PLATFORM_INFO_ADAPTER) return info.handle(&adapter().object);
#endif
  info.common(platform);
}

void answer_by_release(ur_context_handle_t context, [[maybe_unused]] ur_context_info_t query,
                       const Info& info) {
#ifdef UNDERSTUDY_UR_HAS_UR_CONTEXT_INFO_ATOMIC_MEMORY_ORDER_CAPABILITIES
  if (query == UR_CONTEXT_INFO_ATOMIC_MEMORY_ORDER_CAPABILITIES ||
      query == UR_CONTEXT_INFO_ATOMIC_FENCE_ORDER_CAPABILITIES) {
    return info.number(every_memory_order);
  }
  if (query == UR_CONTEXT_INFO_ATOMIC_MEMORY_SCOPE_CAPABILITIES ||
      query == UR_CONTEXT_INFO_ATOMIC_FENCE_SCOPE_CAPABILITIES) {
    return info.number(every_memory_scope);
  }
#endif
  info.common(context);
}

void answer_by_release([[maybe_unused]] const machine_file::DeviceSpec& spec,
                       ur_device_info_t query, const Info& info) {
  switch (query) {
#ifdef UNDERSTUDY_UR_HAS_UR_DEVICE_INFO_USM_P2P_SUPPORT_EXP
    case UR_DEVICE_INFO_IMAGE_SUPPORT:
    case UR_DEVICE_INFO_USM_P2P_SUPPORT_EXP:
    case UR_DEVICE_INFO_ASYNC_USM_ALLOCATIONS_SUPPORT_EXP:
    case UR_DEVICE_INFO_USM_CONTEXT_MEMCPY_SUPPORT_EXP:
    case UR_DEVICE_INFO_MULTI_DEVICE_COMPILE_SUPPORT_EXP:
    case UR_DEVICE_INFO_MEMORY_EXPORT_EXPORTABLE_DEVICE_MEM_EXP:
#else
    case UR_DEVICE_INFO_IMAGE_SUPPORTED:
#endif
      return info.number(true);
    case UR_DEVICE_INFO_EXTENSIONS:
#ifdef UNDERSTUDY_UR_HAS_UR_DEVICE_INFO_USM_P2P_SUPPORT_EXP
      return info.text("cl_khr_fp16 cl_khr_fp64 cl_khr_il_program");
#else  // before such features had queries of their own
      return info.text(
          "cl_khr_fp16 cl_khr_fp64 cl_khr_il_program ur_exp_command_buffer ur_exp_usm_p2p");
#endif
#ifdef UNDERSTUDY_UR_HAS_UR_DEVICE_INFO_NUM_COMPUTE_UNITS
    case UR_DEVICE_INFO_NUM_COMPUTE_UNITS:
      return info.number(spec.multiprocessors);
#endif
#ifdef UNDERSTUDY_UR_HAS_UR_DEVICE_INFO_IS_INTEGRATED_GPU
    case UR_DEVICE_INFO_IS_INTEGRATED_GPU:
      return info.number(spec.integrated);
#endif
#ifdef UNDERSTUDY_UR_HAS_UR_DEVICE_INFO_MAX_WORK_GROUPS
    case UR_DEVICE_INFO_MAX_WORK_GROUPS:
      return info.number(INT32_MAX);
#endif
    default:
      return info.nothing();
  }
}

// Entry points whose name or parameters have changed

#ifdef UNDERSTUDY_UR_HAS_ur_backend_t
#define ADAPTER_PARAMETERS ur_adapter_handle_t
#define GRANULARITY_PARAMETERS size_t, ur_virtual_mem_granularity_info_t
#else
#define ADAPTER_PARAMETERS ur_adapter_handle_t*, uint32_t
#define GRANULARITY_PARAMETERS ur_virtual_mem_granularity_info_t
#endif

void Defaults::urPlatformGet(ADAPTER_PARAMETERS, uint32_t room, ur_platform_handle_t* platforms,
                             uint32_t* count) {
  list_platforms(room, platforms, count);
}

void Defaults::urVirtualMemGranularityGetInfo(ur_context_handle_t, ur_device_handle_t,
                                              GRANULARITY_PARAMETERS,
                                              UNDERSTUDY_ANSWER_PARAMETERS) {
  Info().number(page_bytes());
}

#ifdef UNDERSTUDY_UR_HAS_urKernelSuggestMaxCooperativeGroupCount
void Defaults::urKernelSuggestMaxCooperativeGroupCount(ur_kernel_handle_t, ur_device_handle_t,
                                                       uint32_t, const size_t*, size_t,
                                                       uint32_t* count) {
#else
void Defaults::urKernelSuggestMaxCooperativeGroupCountExp(ur_kernel_handle_t, uint32_t,
                                                          const size_t*, size_t, uint32_t* count) {
#endif
  required(count) = 1;
}

#ifdef UNDERSTUDY_UR_HAS_urEnqueueCommandBufferExp
void Defaults::urEnqueueCommandBufferExp(ur_queue_handle_t, ur_exp_command_buffer_handle_t handle,
                                         UNDERSTUDY_EVENT_PARAMETERS) {
#else
void Defaults::urCommandBufferEnqueueExp(ur_exp_command_buffer_handle_t handle, ur_queue_handle_t,
                                         UNDERSTUDY_EVENT_PARAMETERS) {
#endif
  run_command_buffer(handle);
}

#ifdef UNDERSTUDY_UR_HAS_ur_exp_program_flags_t
#define DEVICE_PARAMETERS uint32_t, ur_device_handle_t*, ur_exp_program_flags_t
#else
#define DEVICE_PARAMETERS uint32_t, ur_device_handle_t*
#endif

void Defaults::urProgramBuildExp(ur_program_handle_t program, DEVICE_PARAMETERS,
                                 const char* options) {
  urProgramBuild(nullptr, program, options);
}

void Defaults::urProgramCompileExp(ur_program_handle_t program, DEVICE_PARAMETERS,
                                   const char* options) {
  urProgramCompile(nullptr, program, options);
}

void Defaults::urProgramLinkExp(ur_context_handle_t context, DEVICE_PARAMETERS, uint32_t count,
                                const ur_program_handle_t* parts, const char* options,
                                ur_program_handle_t* program) {
  urProgramLink(context, count, parts, options, program);
}

// Entry points that have been added

#ifdef UNDERSTUDY_UR_HAS_urPhysicalMemGetInfo
void Defaults::urPhysicalMemGetInfo(ur_physical_mem_handle_t physical, ur_physical_mem_info_t query,
                                    UNDERSTUDY_ANSWER_PARAMETERS) {
  const Info info;
  const auto& memory = object_of(physical).as<PhysicalMemory>();
  switch (query) {
    case UR_PHYSICAL_MEM_INFO_SIZE:
      return info.number(memory.size_bytes);
    case UR_PHYSICAL_MEM_INFO_PROPERTIES:
      return info.record(memory.properties);
    default:
      return info.common(physical);
  }
}
#endif

#ifdef UNDERSTUDY_UR_HAS_urUSMContextMemcpyExp
void Defaults::urUSMContextMemcpyExp(ur_context_handle_t, void* to, const void* from, size_t size) {
  run(copy(location_of(to), location_of(from), size));
}
#endif

#ifdef UNDERSTUDY_UR_HAS_UR_EXP_COMMAND_BUFFER_INFO_DESCRIPTOR
void Defaults::urCommandBufferGetInfoExp(ur_exp_command_buffer_handle_t handle,
                                         ur_exp_command_buffer_info_t query,
                                         UNDERSTUDY_ANSWER_PARAMETERS) {
  const Info info;
  if (query == UR_EXP_COMMAND_BUFFER_INFO_DESCRIPTOR) return info.record(description_of(handle));
  info.common(handle);
}
#endif

#ifdef UNDERSTUDY_UR_HAS_urEnqueueHostTaskExp
void Defaults::urEnqueueHostTaskExp(ur_queue_handle_t, ur_exp_host_task_function_t task, void* data,
                                    const ur_exp_host_task_properties_t*,
                                    UNDERSTUDY_EVENT_PARAMETERS) {
  require(task != nullptr, UR_RESULT_ERROR_INVALID_NULL_POINTER);
  call_back([=] { task(data); });
}
#endif

}  // namespace understudy::mocks::ur
