// Each command is recorded as the call that enqueues it. Its sizes are checked by that call.

#include "adapters/ur-hip/command_buffer/command_buffer.hpp"
#include "adapters/ur-hip/commands/transfers.hpp"

namespace understudy::adapters::ur_hip {
namespace {

ur_result_t record(ur_exp_command_buffer_handle_t commands, const Placement& placement,
                   std::initializer_list<ur_mem_handle_t> buffers, const auto& replay) {
  return guarded([&] { CommandBuffer::of(commands).append(placement, replay, buffers); });
}

/// `replay` also takes the pattern, which is copied now.
ur_result_t record_fill(ur_exp_command_buffer_handle_t commands, const Placement& placement,
                        std::initializer_list<ur_mem_handle_t> buffers, const void* pattern_data,
                        size_t pattern_bytes, size_t size_bytes, const auto& replay) {
  return guarded([&] {
    const Pattern pattern = checked_pattern(pattern_data, pattern_bytes, size_bytes);
    CommandBuffer::of(commands).append(
        placement,
        [replay, kept = std::vector(pattern.begin(), pattern.end())](ur_queue_handle_t queue) {
          return replay(queue, kept.data());
        },
        buffers);
  });
}

}  // namespace

extern "C" {

ur_result_t urCommandBufferAppendKernelLaunchExp(ur_exp_command_buffer_handle_t commands,
                                                 ur_kernel_handle_t handle, uint32_t dimensions,
                                                 const size_t* offset, const size_t* global,
                                                 const size_t* local, uint32_t alternative_count,
                                                 ur_kernel_handle_t* alternatives,
                                                 PLACEMENT_PARAMETERS) {
  return guarded([&] {
    Kernel& kernel = Kernel::of(handle);
    CommandBuffer::of(commands).append(
        PLACEMENT, RecordedLaunch(kernel, kernel.arguments(), {dimensions, offset, global, local},
                                  {alternatives, alternative_count}));
  });
}

ur_result_t urCommandBufferAppendUSMMemcpyExp(ur_exp_command_buffer_handle_t commands,
                                              void* destination, const void* source,
                                              size_t size_bytes, PLACEMENT_PARAMETERS) {
  return record(commands, PLACEMENT, {}, [=](ur_queue_handle_t queue) {
    return urEnqueueUSMMemcpy(queue, false, destination, source, size_bytes, 0, nullptr, nullptr);
  });
}

ur_result_t urCommandBufferAppendUSMFillExp(ur_exp_command_buffer_handle_t commands,
                                            void* destination, const void* pattern,
                                            size_t pattern_bytes, size_t size_bytes,
                                            PLACEMENT_PARAMETERS) {
  return record_fill(commands, PLACEMENT, {}, pattern, pattern_bytes, size_bytes,
                     [=](ur_queue_handle_t queue, const void* kept) {
                       return urEnqueueUSMFill(queue, destination, pattern_bytes, kept, size_bytes,
                                               0, nullptr, nullptr);
                     });
}

ur_result_t urCommandBufferAppendUSMPrefetchExp(ur_exp_command_buffer_handle_t commands,
                                                const void* pointer, size_t size_bytes,
                                                ur_usm_migration_flags_t flags,
                                                PLACEMENT_PARAMETERS) {
  return record(commands, PLACEMENT, {}, [=](ur_queue_handle_t queue) {
    return urEnqueueUSMPrefetch(queue, pointer, size_bytes, flags, 0, nullptr, nullptr);
  });
}

ur_result_t urCommandBufferAppendUSMAdviseExp(ur_exp_command_buffer_handle_t commands,
                                              const void* pointer, size_t size_bytes,
                                              ur_usm_advice_flags_t flags, PLACEMENT_PARAMETERS) {
  return record(commands, PLACEMENT, {}, [=](ur_queue_handle_t queue) {
    return urEnqueueUSMAdvise(queue, pointer, size_bytes, flags, nullptr);
  });
}

ur_result_t urCommandBufferAppendMemBufferReadExp(ur_exp_command_buffer_handle_t commands,
                                                  ur_mem_handle_t buffer, size_t offset,
                                                  size_t size_bytes, void* destination,
                                                  PLACEMENT_PARAMETERS) {
  return record(commands, PLACEMENT, {buffer}, [=](ur_queue_handle_t queue) {
    return urEnqueueMemBufferRead(queue, buffer, false, offset, size_bytes, destination, 0, nullptr,
                                  nullptr);
  });
}

ur_result_t urCommandBufferAppendMemBufferWriteExp(ur_exp_command_buffer_handle_t commands,
                                                   ur_mem_handle_t buffer, size_t offset,
                                                   size_t size_bytes, const void* source,
                                                   PLACEMENT_PARAMETERS) {
  return record(commands, PLACEMENT, {buffer}, [=](ur_queue_handle_t queue) {
    return urEnqueueMemBufferWrite(queue, buffer, false, offset, size_bytes, source, 0, nullptr,
                                   nullptr);
  });
}

ur_result_t urCommandBufferAppendMemBufferCopyExp(ur_exp_command_buffer_handle_t commands,
                                                  ur_mem_handle_t source,
                                                  ur_mem_handle_t destination, size_t source_offset,
                                                  size_t destination_offset, size_t size_bytes,
                                                  PLACEMENT_PARAMETERS) {
  return record(commands, PLACEMENT, {source, destination}, [=](ur_queue_handle_t queue) {
    return urEnqueueMemBufferCopy(queue, source, destination, source_offset, destination_offset,
                                  size_bytes, 0, nullptr, nullptr);
  });
}

ur_result_t urCommandBufferAppendMemBufferFillExp(ur_exp_command_buffer_handle_t commands,
                                                  ur_mem_handle_t buffer, const void* pattern,
                                                  size_t pattern_bytes, size_t offset,
                                                  size_t size_bytes, PLACEMENT_PARAMETERS) {
  return record_fill(commands, PLACEMENT, {buffer}, pattern, pattern_bytes, size_bytes,
                     [=](ur_queue_handle_t queue, const void* kept) {
                       return urEnqueueMemBufferFill(queue, buffer, kept, pattern_bytes, offset,
                                                     size_bytes, 0, nullptr, nullptr);
                     });
}

ur_result_t urCommandBufferAppendMemBufferReadRectExp(
    ur_exp_command_buffer_handle_t commands, ur_mem_handle_t buffer, ur_rect_offset_t buffer_origin,
    ur_rect_offset_t host_origin, ur_rect_region_t region, size_t buffer_row_pitch,
    size_t buffer_slice_pitch, size_t host_row_pitch, size_t host_slice_pitch, void* host,
    PLACEMENT_PARAMETERS) {
  return record(commands, PLACEMENT, {buffer}, [=](ur_queue_handle_t queue) {
    return urEnqueueMemBufferReadRect(queue, buffer, false, buffer_origin, host_origin, region,
                                      buffer_row_pitch, buffer_slice_pitch, host_row_pitch,
                                      host_slice_pitch, host, 0, nullptr, nullptr);
  });
}

ur_result_t urCommandBufferAppendMemBufferWriteRectExp(
    ur_exp_command_buffer_handle_t commands, ur_mem_handle_t buffer, ur_rect_offset_t buffer_origin,
    ur_rect_offset_t host_origin, ur_rect_region_t region, size_t buffer_row_pitch,
    size_t buffer_slice_pitch, size_t host_row_pitch, size_t host_slice_pitch, void* host,
    PLACEMENT_PARAMETERS) {
  return record(commands, PLACEMENT, {buffer}, [=](ur_queue_handle_t queue) {
    return urEnqueueMemBufferWriteRect(queue, buffer, false, buffer_origin, host_origin, region,
                                       buffer_row_pitch, buffer_slice_pitch, host_row_pitch,
                                       host_slice_pitch, host, 0, nullptr, nullptr);
  });
}

ur_result_t urCommandBufferAppendMemBufferCopyRectExp(
    ur_exp_command_buffer_handle_t commands, ur_mem_handle_t source, ur_mem_handle_t destination,
    ur_rect_offset_t source_origin, ur_rect_offset_t destination_origin, ur_rect_region_t region,
    size_t source_row_pitch, size_t source_slice_pitch, size_t destination_row_pitch,
    size_t destination_slice_pitch, PLACEMENT_PARAMETERS) {
  return record(commands, PLACEMENT, {source, destination}, [=](ur_queue_handle_t queue) {
    return urEnqueueMemBufferCopyRect(
        queue, source, destination, source_origin, destination_origin, region, source_row_pitch,
        source_slice_pitch, destination_row_pitch, destination_slice_pitch, 0, nullptr, nullptr);
  });
}

}  // extern "C"
}  // namespace understudy::adapters::ur_hip
