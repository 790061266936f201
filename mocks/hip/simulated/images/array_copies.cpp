// The copies that have an array as an argument.
// Evidence: clr 6.3, hip_memory.cpp.

#include "mocks/hip/simulated/images/array.hpp"
#include "mocks/hip/simulated/memory/copies.hpp"

namespace understudy::mocks::hip {
namespace {

CopySide in_array(hipArray_const_t array, size_t x, size_t y = 0) {
  return {hipMemoryTypeArray, array, {x, y, 0}};
}

CopySide rows_of_array(hipArray_const_t array, size_t x, size_t y) {
  require(array != nullptr, hipErrorInvalidHandle);
  return in_array(array, x, y);
}

CopySide rows_at(const void* pointer, size_t pitch, size_t width, hipMemcpyKind kind,
                 hipMemcpyKind only_this_side_on_host) {
  require_known_kind(kind);
  require(pointer != nullptr);
  require(pitch != 0 && pitch >= width, hipErrorInvalidPitchValue);
  return {type_by_kind(kind, only_this_side_on_host), pointer, {}, pitch};
}

PitchedCopy to_array(hipArray_t dst, size_t x, size_t y, const void* src, size_t pitch,
                     size_t width, size_t height, hipMemcpyKind kind) {
  const CopySide from = rows_at(src, pitch, width, kind, hipMemcpyHostToDevice);
  return {rows_of_array(dst, x, y), from, {width, height, 1}};
}

PitchedCopy from_array(void* dst, size_t pitch, hipArray_const_t src, size_t x, size_t y,
                       size_t width, size_t height, hipMemcpyKind kind) {
  const CopySide from = rows_of_array(src, x, y);
  return {rows_at(dst, pitch, width, kind, hipMemcpyDeviceToHost), from, {width, height, 1}};
}

/// How ROCm lays a number of bytes over an array, which is right only for all of it.
hipExtent rows_for(size_t size, hipArray_const_t handle) {
  const Array& array = array_of(handle);
  return {size / std::max<size_t>(array.shape.Height, 1),
          size / array.shape.Width / array.element_bytes(), 1};
}

hipError_t copy_row(const CopySide& to, const CopySide& from, size_t size,
                    hipStream_t stream = nullptr, HostWaits waits = HostWaits::yes) {
  require(to.pointer != nullptr && from.pointer != nullptr);
  return run_copy({to, from, {size, 1, 1}}, stream, waits);
}

}  // namespace

hipError_t Runtime::hipMemcpy2DToArray(hipArray_t dst, size_t x, size_t y, const void* src,
                                       size_t pitch, size_t width, size_t height,
                                       hipMemcpyKind kind) {
  return run_copy(to_array(dst, x, y, src, pitch, width, height, kind), nullptr, HostWaits::yes);
}

hipError_t Runtime::hipMemcpy2DToArrayAsync(hipArray_t dst, size_t x, size_t y, const void* src,
                                            size_t pitch, size_t width, size_t height,
                                            hipMemcpyKind kind, hipStream_t stream) {
  stream_of(stream, hipErrorInvalidValue);
  return run_copy(to_array(dst, x, y, src, pitch, width, height, kind), stream, HostWaits::no);
}

hipError_t Runtime::hipMemcpy2DFromArray(void* dst, size_t pitch, hipArray_const_t src, size_t x,
                                         size_t y, size_t width, size_t height,
                                         hipMemcpyKind kind) {
  return run_copy(from_array(dst, pitch, src, x, y, width, height, kind), nullptr, HostWaits::yes);
}

hipError_t Runtime::hipMemcpy2DFromArrayAsync(void* dst, size_t pitch, hipArray_const_t src,
                                              size_t x, size_t y, size_t width, size_t height,
                                              hipMemcpyKind kind, hipStream_t stream) {
  stream_of(stream, hipErrorInvalidValue);
  return run_copy(from_array(dst, pitch, src, x, y, width, height, kind), stream, HostWaits::no);
}

hipError_t Runtime::hipMemcpyToArray(hipArray_t dst, size_t x, size_t y, const void* src,
                                     size_t size, hipMemcpyKind kind) {
  return run_copy(
      {in_array(dst, x, y), {type_by_kind(kind, hipMemcpyHostToDevice), src}, rows_for(size, dst)},
      nullptr, HostWaits::yes);
}

hipError_t Runtime::hipMemcpyFromArray(void* dst, hipArray_const_t src, size_t x, size_t y,
                                       size_t size, hipMemcpyKind kind) {
  return run_copy(
      {{type_by_kind(kind, hipMemcpyDeviceToHost), dst}, in_array(src, x, y), rows_for(size, src)},
      nullptr, HostWaits::yes);
}

hipError_t Runtime::hipMemcpyHtoA(hipArray_t dst, size_t x, const void* src, size_t size) {
  return copy_row(in_array(dst, x), {hipMemoryTypeHost, src}, size);
}

hipError_t Runtime::hipMemcpyAtoH(void* dst, hipArray_t src, size_t x, size_t size) {
  return copy_row({hipMemoryTypeHost, dst}, in_array(src, x), size);
}

#ifdef UNDERSTUDY_HIP_HAS_hipMemcpyAtoA
hipError_t Runtime::hipMemcpyHtoAAsync(hipArray_t dst, size_t x, const void* src, size_t size,
                                       hipStream_t stream) {
  return copy_row(in_array(dst, x), {hipMemoryTypeHost, src}, size, stream, HostWaits::no);
}

hipError_t Runtime::hipMemcpyAtoHAsync(void* dst, hipArray_t src, size_t x, size_t size,
                                       hipStream_t stream) {
  return copy_row({hipMemoryTypeHost, dst}, in_array(src, x), size, stream, HostWaits::no);
}

hipError_t Runtime::hipMemcpyDtoA(hipArray_t dst, size_t x, hipDeviceptr_t src, size_t size) {
  return copy_row(in_array(dst, x), {hipMemoryTypeDevice, src}, size);
}

hipError_t Runtime::hipMemcpyAtoD(hipDeviceptr_t dst, hipArray_t src, size_t x, size_t size) {
  return copy_row({hipMemoryTypeDevice, dst}, in_array(src, x), size);
}

hipError_t Runtime::hipMemcpyAtoA(hipArray_t dst, size_t dst_x, hipArray_t src, size_t src_x,
                                  size_t size) {
  return copy_row(in_array(dst, dst_x), in_array(src, src_x), size);
}

hipError_t Runtime::hipMemcpy2DArrayToArray(hipArray_t dst, size_t dst_x, size_t dst_y,
                                            hipArray_const_t src, size_t src_x, size_t src_y,
                                            size_t width, size_t height, hipMemcpyKind kind) {
  require_known_kind(kind);
  return run_copy(
      {rows_of_array(dst, dst_x, dst_y), rows_of_array(src, src_x, src_y), {width, height, 1}},
      nullptr, HostWaits::yes);
}
#endif

}  // namespace understudy::mocks::hip
