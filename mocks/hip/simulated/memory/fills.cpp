// Fills.
// Evidence: clr 5.6.1 to 6.4.3, hip_memory.cpp.

#include <algorithm>

#include "mocks/hip/simulated/memory/pointers.hpp"

namespace understudy::mocks::hip {
namespace {

hipError_t fill(const Region& region, std::uint32_t word, hipStream_t handle, HostWaits waits) {
  require(region.start != 0);
  const Access to = checked_access(region, Use::write);
  const Allocation* target = memory().allocation_of(to);
  require(target != nullptr);
  // However many slices follow (5.7.1 to 6.3, ihipMemset3D_validate).
  require(!target->shape || region.row_pitch_bytes != target->shape->pitch_bytes ||
          region.rows <= target->shape->rows);
  const bool from_plain_base =
      is_device_memory(target) && !target->fine_grained && region.start == target->base();
  if (from_plain_base && releases::device_fill_returns_early.in(rocm())) waits = HostWaits::no;
  return submit(stream_of(handle), {Fill{word}, {to}}, waits);
}

template <class Element>
std::uint32_t word_of(Element value) {
  return value * (UINT32_MAX / static_cast<Element>(-1));
}

template <class Element>
hipError_t fill_elements(void* dst, Element value, size_t count, hipStream_t stream,
                         HostWaits waits) {
  if (count == 0) return hipSuccess;
  // The opposite of what the attribute is for, but so it is in ihipMemset.
  if (waits == HostWaits::yes && releases::sync_memops_makes_fill_return_early.in(rocm())) {
    const Allocation* target = allocation_at(dst);
    if (target != nullptr && target->synchronous_operations) waits = HostWaits::no;
  }
  const std::uint64_t size = multiply_add(count, sizeof value).value_or(UINT64_MAX);
  return fill({address_of(dst), size}, word_of(value), stream, waits);
}

template <class Element>
hipError_t fill_rows(void* dst, size_t pitch, Element value, size_t count, size_t rows,
                     hipStream_t stream, HostWaits waits) {
  if (count == 0 || rows == 0) return hipSuccess;
  require(count <= pitch / sizeof value);
  return fill({address_of(dst), count * sizeof value, rows, pitch}, word_of(value), stream, waits);
}

hipError_t fill_3d(const hipPitchedPtr& dst, int value, hipExtent extent, hipStream_t stream,
                   HostWaits waits) {
  if (extent.width == 0 || extent.height == 0 || extent.depth == 0) return hipSuccess;
  // Where the rows have no gap, ROCm leaves none between slices either (ihipMemset3DCommand).
  const size_t rows =
      dst.pitch == extent.width ? extent.height : std::max(dst.ysize, extent.height);
  const auto slice_pitch = multiply_add(rows, dst.pitch);
  require(dst.pitch >= extent.width && slice_pitch);
  // There the CPU fills such memory, with a function that knows no pitch.
  if (const Allocation* target = allocation_at(dst.ptr);
      target != nullptr && dst.pitch != extent.width &&
      (target->kind == MemoryKind::pinned || target->kind == MemoryKind::registered) &&
      releases::pitched_fill_of_host_memory_does_one_row.in(rocm())) {
    extent.height = extent.depth = 1;
  }
  return fill(
      {address_of(dst.ptr), extent.width, extent.height, dst.pitch, extent.depth, *slice_pitch},
      word_of<std::uint8_t>(value), stream, waits);
}

}  // namespace

hipError_t Runtime::hipMemset(void* dst, int value, size_t size) {
  return fill_elements<std::uint8_t>(dst, value, size, nullptr, HostWaits::yes);
}

hipError_t Runtime::hipMemsetAsync(void* dst, int value, size_t size, hipStream_t stream) {
  return fill_elements<std::uint8_t>(dst, value, size, stream, HostWaits::no);
}

hipError_t Runtime::hipMemsetD8(hipDeviceptr_t dst, unsigned char value, size_t count) {
  return fill_elements(dst, value, count, nullptr, HostWaits::yes);
}

hipError_t Runtime::hipMemsetD8Async(hipDeviceptr_t dst, unsigned char value, size_t count,
                                     hipStream_t stream) {
  return fill_elements(dst, value, count, stream, HostWaits::no);
}

hipError_t Runtime::hipMemsetD16(hipDeviceptr_t dst, unsigned short value, size_t count) {
  return fill_elements(dst, value, count, nullptr, HostWaits::yes);
}

hipError_t Runtime::hipMemsetD16Async(hipDeviceptr_t dst, unsigned short value, size_t count,
                                      hipStream_t stream) {
  return fill_elements(dst, value, count, stream, HostWaits::no);
}

hipError_t Runtime::hipMemsetD32(hipDeviceptr_t dst, int value, size_t count) {
  return fill_elements<std::uint32_t>(dst, value, count, nullptr, HostWaits::yes);
}

hipError_t Runtime::hipMemsetD32Async(hipDeviceptr_t dst, int value, size_t count,
                                      hipStream_t stream) {
  return fill_elements<std::uint32_t>(dst, value, count, stream, HostWaits::no);
}

hipError_t Runtime::hipMemset2D(void* dst, size_t pitch, int value, size_t width, size_t height) {
  return hipMemset3D({dst, pitch, width, height}, value, {width, height, 1});
}

hipError_t Runtime::hipMemset2DAsync(void* dst, size_t pitch, int value, size_t width,
                                     size_t height, hipStream_t stream) {
  return hipMemset3DAsync({dst, pitch, width, height}, value, {width, height, 1}, stream);
}

#ifdef UNDERSTUDY_HIP_HAS_hipMemsetD2D8
hipError_t Runtime::hipMemsetD2D8(hipDeviceptr_t dst, size_t pitch, unsigned char value,
                                  size_t width, size_t height) {
  return fill_rows(dst, pitch, value, width, height, nullptr, HostWaits::yes);
}

hipError_t Runtime::hipMemsetD2D8Async(hipDeviceptr_t dst, size_t pitch, unsigned char value,
                                       size_t width, size_t height, hipStream_t stream) {
  return fill_rows(dst, pitch, value, width, height, stream, HostWaits::no);
}

hipError_t Runtime::hipMemsetD2D16(hipDeviceptr_t dst, size_t pitch, unsigned short value,
                                   size_t width, size_t height) {
  return fill_rows(dst, pitch, value, width, height, nullptr, HostWaits::yes);
}

hipError_t Runtime::hipMemsetD2D16Async(hipDeviceptr_t dst, size_t pitch, unsigned short value,
                                        size_t width, size_t height, hipStream_t stream) {
  return fill_rows(dst, pitch, value, width, height, stream, HostWaits::no);
}

hipError_t Runtime::hipMemsetD2D32(hipDeviceptr_t dst, size_t pitch, unsigned value, size_t width,
                                   size_t height) {
  return fill_rows(dst, pitch, value, width, height, nullptr, HostWaits::yes);
}

hipError_t Runtime::hipMemsetD2D32Async(hipDeviceptr_t dst, size_t pitch, unsigned value,
                                        size_t width, size_t height, hipStream_t stream) {
  return fill_rows(dst, pitch, value, width, height, stream, HostWaits::no);
}
#endif

hipError_t Runtime::hipMemset3D(hipPitchedPtr dst, int value, hipExtent extent) {
  return fill_3d(dst, value, extent, nullptr, HostWaits::yes);
}

hipError_t Runtime::hipMemset3DAsync(hipPitchedPtr dst, int value, hipExtent extent,
                                     hipStream_t stream) {
  return fill_3d(dst, value, extent, stream, HostWaits::no);
}

}  // namespace understudy::mocks::hip
