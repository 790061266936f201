#include "adapters/ur-hip/commands/command.hpp"
#include "adapters/ur-hip/commands/transfers.hpp"
#include "adapters/ur-hip/common/ranges.hpp"
#include "adapters/ur-hip/program/program.hpp"

namespace understudy::adapters::ur_hip {
namespace {

std::byte* address_in(const Command& command, Program& program, const char* name,
                      std::size_t offset, std::size_t size_bytes) {
  const std::span<std::byte> variable = program.global(command.device(), name);
  require(fits(offset, size_bytes, variable.size()), UR_RESULT_ERROR_INVALID_VALUE,
          "the range goes past the end of the variable");
  program.note_use();
  return variable.data() + offset;
}

}  // namespace

extern "C" {

ur_result_t urEnqueueDeviceGlobalVariableWrite(ur_queue_handle_t queue, ur_program_handle_t program,
                                               const char* name, bool blocking, size_t size_bytes,
                                               size_t offset, const void* source,
                                               uint32_t wait_count,
                                               const ur_event_handle_t* wait_list,
                                               ur_event_handle_t* event) {
  return guarded([&] {
    Command command(queue, UR_COMMAND_DEVICE_GLOBAL_VARIABLE_WRITE, {wait_count, wait_list, event});
    std::byte* destination = address_in(command, Program::of(program), name, offset, size_bytes);
    command.blocks_if(blocking).submit(
        [&](const Stream& stream) { copy(stream, destination, source, size_bytes); });
  });
}

ur_result_t urEnqueueDeviceGlobalVariableRead(ur_queue_handle_t queue, ur_program_handle_t program,
                                              const char* name, bool blocking, size_t size_bytes,
                                              size_t offset, void* destination, uint32_t wait_count,
                                              const ur_event_handle_t* wait_list,
                                              ur_event_handle_t* event) {
  return guarded([&] {
    Command command(queue, UR_COMMAND_DEVICE_GLOBAL_VARIABLE_READ, {wait_count, wait_list, event});
    const std::byte* source = address_in(command, Program::of(program), name, offset, size_bytes);
    command.blocks_if(blocking).submit(
        [&](const Stream& stream) { copy(stream, destination, source, size_bytes); });
  });
}

}  // extern "C"
}  // namespace understudy::adapters::ur_hip
