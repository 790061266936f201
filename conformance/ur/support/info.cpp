#include "conformance/ur/support/info.hpp"

#include <algorithm>

namespace understudy::conformance::ur {
namespace {

template <class Enumeration, class Function, class... Objects>
InfoSource bound(const char* name, Function function, Objects... objects) {
  // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): only its type counts.
  return {name, ur_facts::queries(Enumeration{}),
          [=](int query, std::size_t size, void* value, std::size_t* size_out) {
            return function(objects..., static_cast<Enumeration>(query), size, value, size_out);
          }};
}

#define BOUND(Enumeration, function, ...) bound<Enumeration>(#function, function, __VA_ARGS__)

const ur_facts::Query* find_query(const InfoSource& source, int query) {
  for (const ur_facts::Query& each : source.queries) {
    if (each.value == static_cast<std::uint32_t>(query)) return &each;
  }
  return nullptr;
}

void must_answer(ur_result_t result, const InfoSource& source, int query, const Where& where) {
  if (result == UR_RESULT_SUCCESS) return;
  const ur_facts::Query* facts = find_query(source, query);
  if (result == UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION && facts != nullptr &&
      is_optional(*facts)) {
    skip_case("the adapter declines " + query_name(source, query));
  }
  must_succeed(result, source.function + (" for " + query_name(source, query)), where);
}

}  // namespace

InfoSource info_source(ur_adapter_handle_t adapter) {
  return BOUND(ur_adapter_info_t, urAdapterGetInfo, adapter);
}
InfoSource info_source(ur_platform_handle_t platform) {
  return BOUND(ur_platform_info_t, urPlatformGetInfo, platform);
}
InfoSource info_source(ur_device_handle_t device) {
  return BOUND(ur_device_info_t, urDeviceGetInfo, device);
}
InfoSource info_source(ur_context_handle_t context) {
  return BOUND(ur_context_info_t, urContextGetInfo, context);
}
InfoSource info_source(ur_queue_handle_t queue) {
  return BOUND(ur_queue_info_t, urQueueGetInfo, queue);
}
InfoSource info_source(ur_event_handle_t event) {
  return BOUND(ur_event_info_t, urEventGetInfo, event);
}
InfoSource info_source(ur_mem_handle_t buffer) {
  return BOUND(ur_mem_info_t, urMemGetInfo, buffer);
}
InfoSource info_source(ur_usm_pool_handle_t pool) {
  return BOUND(ur_usm_pool_info_t, urUSMPoolGetInfo, pool);
}
InfoSource info_source(ur_program_handle_t program) {
  return BOUND(ur_program_info_t, urProgramGetInfo, program);
}
InfoSource info_source(ur_kernel_handle_t kernel) {
  return BOUND(ur_kernel_info_t, urKernelGetInfo, kernel);
}
InfoSource info_source(ur_sampler_handle_t sampler) {
  return BOUND(ur_sampler_info_t, urSamplerGetInfo, sampler);
}
InfoSource info_source(ur_exp_command_buffer_handle_t commands) {
  return BOUND(ur_exp_command_buffer_info_t, urCommandBufferGetInfoExp, commands);
}
InfoSource image_info(ur_mem_handle_t image) {
  return BOUND(ur_image_info_t, urMemImageGetInfo, image);
}
InfoSource peer_info(ur_device_handle_t from, ur_device_handle_t to) {
  return BOUND(ur_exp_peer_info_t, urUsmP2PPeerAccessGetInfoExp, from, to);
}
InfoSource allocation_info(ur_context_handle_t context, const void* memory) {
  return BOUND(ur_usm_alloc_info_t, urUSMGetMemAllocInfo, context, memory);
}
InfoSource profiling_info(ur_event_handle_t event) {
  return BOUND(ur_profiling_info_t, urEventGetProfilingInfo, event);
}
InfoSource build_info(ur_program_handle_t program, ur_device_handle_t device) {
  return BOUND(ur_program_build_info_t, urProgramGetBuildInfo, program, device);
}
InfoSource group_info(ur_kernel_handle_t kernel, ur_device_handle_t device) {
  return BOUND(ur_kernel_group_info_t, urKernelGetGroupInfo, kernel, device);
}
InfoSource sub_group_info(ur_kernel_handle_t kernel, ur_device_handle_t device) {
  return BOUND(ur_kernel_sub_group_info_t, urKernelGetSubGroupInfo, kernel, device);
}

std::string query_name(const InfoSource& source, int query) {
  const ur_facts::Query* facts = find_query(source, query);
  return facts != nullptr ? facts->name : "query " + std::to_string(query);
}

int query_named(const InfoSource& source, std::string_view name) {
  for (const ur_facts::Query& query : source.queries) {
    if (query.name == name) return static_cast<int>(query.value);
  }
  skip_case("needs a release of UR with " + std::string(name));
}

bool is_optional(const ur_facts::Query& query) {
  return query.optional || std::string_view(query.name).ends_with("_EXP");
}

bool answers(const InfoSource& source, int query) {
  std::size_t size = 0;
  const ur_result_t result = source.ask(query, 0, nullptr, &size);
  // The second is the wrong code, which is one failure, in the cases on info queries.
  return result != UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION &&
         result != UR_RESULT_ERROR_INVALID_ENUMERATION;
}

void read_info(const InfoSource& source, int query, std::size_t size, void* value, Where where) {
  must_answer(source.ask(query, size, value, nullptr), source, query, where);
}

Bytes info_bytes(const InfoSource& source, int query, Where where) {
  std::size_t size = 0;
  must_answer(source.ask(query, 0, nullptr, &size), source, query, where);
  Bytes bytes(size);
  if (size > 0) read_info(source, query, size, bytes.data(), where);
  return bytes;
}

std::string info_text(const InfoSource& source, int query, Where where) {
  const Bytes bytes = info_bytes(source, query, where);
  return {bytes.begin(), std::find(bytes.begin(), bytes.end(), 0)};
}

std::vector<ur_device_handle_t> info_devices(const InfoSource& source, int query, Where where) {
  const Bytes bytes = info_bytes(source, query, where);
  const auto* first = reinterpret_cast<const ur_device_handle_t*>(bytes.data());
  const std::size_t count = bytes.size() / sizeof(void*);
  return {first, first + count};
}

bool supports(ur_device_handle_t device, MemoryKind kind) {
  if (kind == MemoryKind::pageable) return true;
  const auto query = kind == MemoryKind::host     ? UR_DEVICE_INFO_USM_HOST_SUPPORT
                     : kind == MemoryKind::device ? UR_DEVICE_INFO_USM_DEVICE_SUPPORT
                                                  : UR_DEVICE_INFO_USM_SINGLE_SHARED_SUPPORT;
  return info<ur_device_usm_access_capability_flags_t>(device, query) != 0;
}

}  // namespace understudy::conformance::ur
