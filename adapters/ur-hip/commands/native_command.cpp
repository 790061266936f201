#include "adapters/ur-hip/commands/command.hpp"
#include "adapters/ur-hip/memory/buffer.hpp"

namespace understudy::adapters::ur_hip {

extern "C" ur_result_t urEnqueueNativeCommandExp(
    ur_queue_handle_t queue, ur_exp_enqueue_native_command_function_t function, void* user_data,
    uint32_t buffer_count, const ur_mem_handle_t* buffer_list,
    const ur_exp_enqueue_native_command_properties_t*, uint32_t wait_count,
    const ur_event_handle_t* wait_list, ur_event_handle_t* event) {
  return guarded([&] {
    Command command(queue, UR_COMMAND_ENQUEUE_NATIVE_EXP, {wait_count, wait_list, event});
    const std::span buffers(buffer_list, buffer_count);
    for (ur_mem_handle_t buffer : buffers) {
      command.uses(*Buffer::of(buffer).storage(), Access::write);
    }
    command.ordered({.on_native_stream = true}).submit([&](const Stream&) {
      const NativeCommandScope scope(command.device(), buffers);
      function(queue, user_data);
    });
  });
}

}  // namespace understudy::adapters::ur_hip
