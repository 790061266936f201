#pragma once

// What differs between releases of Unified Runtime is in ur_releases.cpp. Only pools.cpp and
// exports.cpp stand apart: older releases lack their whole subjects.

#include "harness/formats/machine_file/machine_spec.hpp"
#include "mocks/ur/calls/info.hpp"
#include "mocks/ur/state/memory_file.hpp"

namespace understudy::mocks::ur {

// What those three files need from the other defaults.

struct PhysicalMemory {
  MemoryFile file;  // null where a callback made the handle
  std::size_t size_bytes = 0;
  ur_physical_mem_properties_t properties{};
};

struct UsmRequest {
  ur_usm_type_t type;
  const void* device = nullptr;
  const void* pool = nullptr;
  const ur_usm_desc_t* description = nullptr;
  size_t size_bytes;
};

void allocate(const UsmRequest& request, void** memory);
void deallocate(void* memory);
void list_platforms(uint32_t room, ur_platform_handle_t* platforms, uint32_t* count);
const ur_exp_command_buffer_desc_t& description_of(ur_exp_command_buffer_handle_t handle);
void run_command_buffer(ur_exp_command_buffer_handle_t handle);

// For the queries that not every release has in the same form, and for all that are left over.
void answer_by_release(ur_platform_handle_t platform, ur_platform_info_t query, const Info& info);
void answer_by_release(ur_context_handle_t context, ur_context_info_t query, const Info& info);
void answer_by_release(const machine_file::DeviceSpec& spec, ur_device_info_t query,
                       const Info& info);

}  // namespace understudy::mocks::ur
