#include "adapters/ur-hip/common/reply.hpp"
#include "adapters/ur-hip/platform/platform.hpp"
#include "adapters/ur-hip/queue/callbacks.hpp"
#include "adapters/ur-hip/ur_releases.hpp"

namespace understudy::adapters::ur_hip {
namespace {

std::atomic<std::uint32_t> references;

void answer(ur_adapter_info_t query, const Reply& reply) {
  switch (query) {
    case UR_ADAPTER_INFO_REFERENCE_COUNT:
      return reply.value<uint32_t>(references);
    case UR_ADAPTER_INFO_VERSION:
      return reply.value<uint32_t>(1);
    default:
      return release::answer(query, reply);
  }
}

}  // namespace

ur_adapter_handle_t adapter_handle() {
  static ur_adapter_handle_t_ adapter;
  return &adapter;
}

extern "C" {

ur_result_t urAdapterGet(uint32_t capacity, ur_adapter_handle_t* adapters, uint32_t* count) {
  return guarded([&] {
    list_handles({adapter_handle()}, capacity, adapters, count);
    if (adapters != nullptr) ++references;
  });
}

ur_result_t urAdapterRetain(ur_adapter_handle_t) {
  ++references;
  return UR_RESULT_SUCCESS;
}

ur_result_t urAdapterRelease(ur_adapter_handle_t) {
  return guarded([] {
    if (--references == 0) callbacks::finish();
  });
}

ur_result_t urAdapterGetLastError(ur_adapter_handle_t, const char** message, int32_t* error) {
  *message = last_error().message;
  *error = last_error().hip_error;
  return UR_RESULT_SUCCESS;
}

ur_result_t urAdapterGetInfo(ur_adapter_handle_t, ur_adapter_info_t query, size_t capacity,
                             void* value, size_t* size) {
  return guarded([&] { answer(query, {capacity, value, size}); });
}

}  // extern "C"
}  // namespace understudy::adapters::ur_hip
