#pragma once

#include <ur_api.h>

namespace understudy::mocks::ur {

struct UsmRequest {
  ur_usm_type_t type;
  const void* device = nullptr;
  const void* pool = nullptr;
  const ur_usm_desc_t* description = nullptr;
  size_t size_bytes;
};

ur_result_t allocate(const UsmRequest& request, void** memory);
ur_result_t deallocate(void* memory);

}  // namespace understudy::mocks::ur
