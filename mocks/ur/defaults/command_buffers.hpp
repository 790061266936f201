#pragma once

#include <ur_api.h>

namespace understudy::mocks::ur {

const ur_exp_command_buffer_desc_t& description_of(ur_exp_command_buffer_handle_t handle);
ur_result_t run_command_buffer(ur_exp_command_buffer_handle_t handle);

}  // namespace understudy::mocks::ur
