#pragma once

// UR's info queries, behind one signature.

#include <ur_api.h>

#include <cstring>
#include <functional>
#include <string>
#include <vector>

#include "conformance/ur/probe/hip_probe.hpp"
#include "conformance/ur/support/bytes.hpp"
#include "generated/ur_queries.hpp"

namespace understudy::conformance::ur {

/// One info function, bound to its objects.
struct InfoSource {
  const char* function;
  std::span<const ur_facts::Query> queries;
  std::function<ur_result_t(int query, std::size_t size, void* value, std::size_t* size_out)> ask;
};

InfoSource info_source(ur_adapter_handle_t adapter);
InfoSource info_source(ur_platform_handle_t platform);
InfoSource info_source(ur_device_handle_t device);
InfoSource info_source(ur_context_handle_t context);
InfoSource info_source(ur_queue_handle_t queue);
InfoSource info_source(ur_event_handle_t event);
InfoSource info_source(ur_mem_handle_t buffer);
InfoSource info_source(ur_usm_pool_handle_t pool);
InfoSource info_source(ur_program_handle_t program);
InfoSource info_source(ur_kernel_handle_t kernel);
InfoSource info_source(ur_sampler_handle_t sampler);
InfoSource info_source(ur_exp_command_buffer_handle_t commands);
inline InfoSource info_source(InfoSource source) { return source; }
InfoSource image_info(ur_mem_handle_t image);
InfoSource peer_info(ur_device_handle_t from, ur_device_handle_t to);
InfoSource allocation_info(ur_context_handle_t context, const void* memory);
InfoSource profiling_info(ur_event_handle_t event);
InfoSource build_info(ur_program_handle_t program, ur_device_handle_t device);
InfoSource group_info(ur_kernel_handle_t kernel, ur_device_handle_t device);
InfoSource sub_group_info(ur_kernel_handle_t kernel, ur_device_handle_t device);

/// As the header spells it.
std::string query_name(const InfoSource& source, int query);

/// For a query that not every release has. Skips the case where the header lacks it.
int query_named(const InfoSource& source, std::string_view name);

/// Marked optional, or part of an experimental feature.
bool is_optional(const ur_facts::Query& query);

/// False only where the adapter declines the query. Any other error counts as an answer.
bool answers(const InfoSource& source, int query);

/// An optional query that the adapter declines skips the case; any other error fails it.
void read_info(const InfoSource& source, int query, std::size_t size, void* value, Where where);
Bytes info_bytes(const InfoSource& source, int query, Where where = Where::current());

template <class T, class Object>
T info(const Object& object, int query, Where where = Where::current()) {
  T value{};  // NOLINT(bugprone-invalid-enum-default-initialization): the answer replaces it.
  // NOLINTNEXTLINE(bugprone-sizeof-expression): handles are pointers.
  read_info(info_source(object), query, sizeof(T), &value, where);
  return value;
}

std::string info_text(const InfoSource& source, int query, Where where = Where::current());
std::vector<ur_device_handle_t> info_devices(const InfoSource& source, int query,
                                             Where where = Where::current());

inline std::uint64_t time_of(ur_event_handle_t event, ur_profiling_info_t moment,
                             Where where = Where::current()) {
  return info<std::uint64_t>(profiling_info(event), moment, where);
}

bool supports(ur_device_handle_t device, MemoryKind kind);

}  // namespace understudy::conformance::ur
