#pragma once

#include <ur_api.h>

namespace understudy::mocks::ur {

ur_result_t list_platforms(uint32_t room, ur_platform_handle_t* platforms, uint32_t* count);

}  // namespace understudy::mocks::ur
