#include <bit>

#include "adapters/ur-hip/commands/command.hpp"
#include "adapters/ur-hip/commands/transfers.hpp"
#include "adapters/ur-hip/common/ranges.hpp"
#include "adapters/ur-hip/memory/buffer.hpp"

namespace understudy::adapters::ur_hip {
namespace {

/// Declares a range of a buffer that a command touches. Its address is known once the work runs.
class Range {
 public:
  Range(Command& command, ur_mem_handle_t buffer, Access access, std::size_t offset,
        std::size_t size_bytes)
      : buffer_(Buffer::of(buffer)), device_(command.device()), offset_(offset) {
    buffer_.check_range(offset, size_bytes);
    command.uses(*buffer_.storage(), access);
  }

  [[nodiscard]] std::byte* address() const { return buffer_.address_on(device_) + offset_; }

 private:
  const Buffer& buffer_;
  const Device& device_;
  std::size_t offset_;
};

/// Where one side of a rectangular copy lies.
struct Layout {
  Layout(ur_rect_offset_t origin, ur_rect_region_t region, std::size_t row, std::size_t slice)
      : row_pitch(row != 0 ? row : region.width),
        slice_pitch(slice != 0 ? slice : stride(region.height, row_pitch, 0)) {
    require(region.width != 0 && region.height != 0 && region.depth != 0,
            UR_RESULT_ERROR_INVALID_SIZE, "the region is empty");
    require(row_pitch >= region.width && slice_pitch / row_pitch >= region.height &&
                slice_pitch % row_pitch == 0,
            UR_RESULT_ERROR_INVALID_SIZE, "the pitches do not fit the region");
    offset = stride(origin.z, slice_pitch, stride(origin.y, row_pitch, origin.x));
    span_bytes =
        stride(region.depth - 1, slice_pitch, stride(region.height - 1, row_pitch, region.width));
  }

  std::size_t row_pitch;
  std::size_t slice_pitch;
  std::size_t offset;
  std::size_t span_bytes;  ///< From the region's first byte to its last.
};

void copy_region(const Stream& stream, std::byte* destination, const Layout& to,
                 const std::byte* source, const Layout& from, ur_rect_region_t region) {
  for (std::size_t slice = 0; slice < region.depth; ++slice) {
    copy_rows(stream, destination + slice * to.slice_pitch, to.row_pitch,
              source + slice * from.slice_pitch, from.row_pitch, region.width, region.height);
  }
}

}  // namespace

extern "C" {

ur_result_t urEnqueueMemBufferRead(ur_queue_handle_t queue, ur_mem_handle_t buffer, bool blocking,
                                   size_t offset, size_t size_bytes, void* destination,
                                   uint32_t wait_count, const ur_event_handle_t* wait_list,
                                   ur_event_handle_t* event) {
  return guarded([&] {
    Command command(queue, UR_COMMAND_MEM_BUFFER_READ, {wait_count, wait_list, event});
    const Range source(command, buffer, Access::read, offset, size_bytes);
    command.blocks_if(blocking).submit(
        [&](const Stream& stream) { copy(stream, destination, source.address(), size_bytes); });
  });
}

ur_result_t urEnqueueMemBufferWrite(ur_queue_handle_t queue, ur_mem_handle_t buffer, bool blocking,
                                    size_t offset, size_t size_bytes, const void* source,
                                    uint32_t wait_count, const ur_event_handle_t* wait_list,
                                    ur_event_handle_t* event) {
  return guarded([&] {
    Command command(queue, UR_COMMAND_MEM_BUFFER_WRITE, {wait_count, wait_list, event});
    const Range destination(command, buffer, Access::write, offset, size_bytes);
    command.blocks_if(blocking).submit(
        [&](const Stream& stream) { copy(stream, destination.address(), source, size_bytes); });
  });
}

ur_result_t urEnqueueMemBufferCopy(ur_queue_handle_t queue, ur_mem_handle_t source_buffer,
                                   ur_mem_handle_t destination_buffer, size_t source_offset,
                                   size_t destination_offset, size_t size_bytes,
                                   uint32_t wait_count, const ur_event_handle_t* wait_list,
                                   ur_event_handle_t* event) {
  return guarded([&] {
    Command command(queue, UR_COMMAND_MEM_BUFFER_COPY, {wait_count, wait_list, event});
    const Range source(command, source_buffer, Access::read, source_offset, size_bytes);
    const Range destination(command, destination_buffer, Access::write, destination_offset,
                            size_bytes);
    command.submit([&](const Stream& stream) {
      copy(stream, destination.address(), source.address(), size_bytes);
    });
  });
}

ur_result_t urEnqueueMemBufferFill(ur_queue_handle_t queue, ur_mem_handle_t buffer,
                                   const void* pattern_data, size_t pattern_bytes, size_t offset,
                                   size_t size_bytes, uint32_t wait_count,
                                   const ur_event_handle_t* wait_list, ur_event_handle_t* event) {
  return guarded([&] {
    Command command(queue, UR_COMMAND_MEM_BUFFER_FILL, {wait_count, wait_list, event});
    const Pattern pattern = checked_pattern(pattern_data, pattern_bytes, size_bytes);
    require(std::has_single_bit(pattern_bytes) && offset % pattern_bytes == 0,
            UR_RESULT_ERROR_INVALID_SIZE,
            "the pattern's size is not a power of two that divides the offset");
    const Range destination(command, buffer, Access::write, offset, size_bytes);
    command.submit(
        [&](const Stream& stream) { fill(stream, destination.address(), pattern, size_bytes); });
  });
}

ur_result_t urEnqueueMemBufferReadRect(ur_queue_handle_t queue, ur_mem_handle_t buffer,
                                       bool blocking, ur_rect_offset_t buffer_origin,
                                       ur_rect_offset_t host_origin, ur_rect_region_t region,
                                       size_t buffer_row_pitch, size_t buffer_slice_pitch,
                                       size_t host_row_pitch, size_t host_slice_pitch, void* host,
                                       uint32_t wait_count, const ur_event_handle_t* wait_list,
                                       ur_event_handle_t* event) {
  return guarded([&] {
    Command command(queue, UR_COMMAND_MEM_BUFFER_READ_RECT, {wait_count, wait_list, event});
    const Layout from(buffer_origin, region, buffer_row_pitch, buffer_slice_pitch);
    const Layout to(host_origin, region, host_row_pitch, host_slice_pitch);
    const Range source(command, buffer, Access::read, from.offset, from.span_bytes);
    command.blocks_if(blocking).submit([&](const Stream& stream) {
      copy_region(stream, static_cast<std::byte*>(host) + to.offset, to, source.address(), from,
                  region);
    });
  });
}

ur_result_t urEnqueueMemBufferWriteRect(ur_queue_handle_t queue, ur_mem_handle_t buffer,
                                        bool blocking, ur_rect_offset_t buffer_origin,
                                        ur_rect_offset_t host_origin, ur_rect_region_t region,
                                        size_t buffer_row_pitch, size_t buffer_slice_pitch,
                                        size_t host_row_pitch, size_t host_slice_pitch, void* host,
                                        uint32_t wait_count, const ur_event_handle_t* wait_list,
                                        ur_event_handle_t* event) {
  return guarded([&] {
    Command command(queue, UR_COMMAND_MEM_BUFFER_WRITE_RECT, {wait_count, wait_list, event});
    const Layout from(host_origin, region, host_row_pitch, host_slice_pitch);
    const Layout to(buffer_origin, region, buffer_row_pitch, buffer_slice_pitch);
    const Range destination(command, buffer, Access::write, to.offset, to.span_bytes);
    command.blocks_if(blocking).submit([&](const Stream& stream) {
      copy_region(stream, destination.address(), to, static_cast<std::byte*>(host) + from.offset,
                  from, region);
    });
  });
}

ur_result_t urEnqueueMemBufferCopyRect(ur_queue_handle_t queue, ur_mem_handle_t source_buffer,
                                       ur_mem_handle_t destination_buffer,
                                       ur_rect_offset_t source_origin,
                                       ur_rect_offset_t destination_origin, ur_rect_region_t region,
                                       size_t source_row_pitch, size_t source_slice_pitch,
                                       size_t destination_row_pitch, size_t destination_slice_pitch,
                                       uint32_t wait_count, const ur_event_handle_t* wait_list,
                                       ur_event_handle_t* event) {
  return guarded([&] {
    Command command(queue, UR_COMMAND_MEM_BUFFER_COPY_RECT, {wait_count, wait_list, event});
    const Layout from(source_origin, region, source_row_pitch, source_slice_pitch);
    const Layout to(destination_origin, region, destination_row_pitch, destination_slice_pitch);
    const Range source(command, source_buffer, Access::read, from.offset, from.span_bytes);
    const Range destination(command, destination_buffer, Access::write, to.offset, to.span_bytes);
    command.submit([&](const Stream& stream) {
      copy_region(stream, destination.address(), to, source.address(), from, region);
    });
  });
}

ur_result_t urEnqueueMemBufferMap(ur_queue_handle_t queue, ur_mem_handle_t handle, bool blocking,
                                  ur_map_flags_t flags, size_t offset, size_t size_bytes,
                                  uint32_t wait_count, const ur_event_handle_t* wait_list,
                                  ur_event_handle_t* event, void** mapped) {
  return guarded([&] {
    Command command(queue, UR_COMMAND_MEM_BUFFER_MAP, {wait_count, wait_list, event});
    require((flags & UR_MAP_FLAGS_MASK) == 0, UR_RESULT_ERROR_INVALID_ENUMERATION,
            "there is no such map flag");
    const Buffer& buffer = Buffer::of(handle);
    buffer.check_range(offset, size_bytes);
    Storage& storage = *buffer.storage();
    void* address = nullptr;
    command.uses(storage, Access::read).blocks_if(blocking).submit([&](const Stream& stream) {
      address = storage.mappings().map(command.device(), stream, buffer.origin() + offset,
                                       size_bytes, flags);
    });
    *mapped = address;
  });
}

ur_result_t urEnqueueMemUnmap(ur_queue_handle_t queue, ur_mem_handle_t buffer, void* mapped,
                              uint32_t wait_count, const ur_event_handle_t* wait_list,
                              ur_event_handle_t* event) {
  return guarded([&] {
    Command command(queue, UR_COMMAND_MEM_UNMAP, {wait_count, wait_list, event});
    Storage& storage = *Buffer::of(buffer).storage();
    auto lock = storage.lock();
    const bool writes = storage.mappings().is_writable(mapped);
    lock.unlock();
    command.uses(storage, writes ? Access::write : Access::read).submit([&](const Stream& stream) {
      storage.mappings().unmap(command.device(), stream, mapped);
    });
  });
}

}  // extern "C"
}  // namespace understudy::adapters::ur_hip
