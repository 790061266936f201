// What a program calls when it is built with HIP_API_PER_THREAD_DEFAULT_STREAM.
// Evidence: clr 5.7.1, 6.2.2 and 6.3, hip_internal.hpp.

#include "mocks/hip/call.hpp"

namespace understudy::mocks::hip {

hipError_t Runtime::hipMemcpy_spt(void* dst, const void* src, size_t size, hipMemcpyKind kind) {
  return hipMemcpyWithStream(dst, src, size, kind, hipStreamPerThread);
}

hipError_t Runtime::hipMemcpyAsync_spt(void* dst, const void* src, size_t size, hipMemcpyKind kind,
                                       hipStream_t stream) {
  return hipMemcpyAsync(dst, src, size, kind, per_thread_by_default(stream));
}

hipError_t Runtime::hipMemset2D_spt(void* dst, size_t pitch, int value, size_t width,
                                    size_t height) {
  return hipMemset3D_spt({dst, pitch, width, height}, value, {width, height, 1});
}

hipError_t Runtime::hipStreamGetFlags_spt(hipStream_t stream, unsigned* flags) {
  return hipStreamGetFlags(per_thread_by_default(stream), flags);
}

hipError_t Runtime::hipStreamGetPriority_spt(hipStream_t stream, int* priority) {
  return hipStreamGetPriority(per_thread_by_default(stream), priority);
}

hipError_t Runtime::hipStreamQuery_spt(hipStream_t stream) {
  return hipStreamQuery(per_thread_by_default(stream));
}

hipError_t Runtime::hipStreamSynchronize_spt(hipStream_t stream) {
  return hipStreamSynchronize(per_thread_by_default(stream));
}

hipError_t Runtime::hipStreamWaitEvent_spt(hipStream_t stream, hipEvent_t event, unsigned flags) {
  return hipStreamWaitEvent(per_thread_by_default(stream), event, flags);
}

#ifdef UNDERSTUDY_HIP_HAS_hipEventRecord_spt
hipError_t Runtime::hipEventRecord_spt(hipEvent_t event, hipStream_t stream) {
  return hipEventRecord(event, per_thread_by_default(stream));
}
#endif

#ifdef UNDERSTUDY_HIP_HAS_hipLaunchHostFunc_spt
hipError_t Runtime::hipLaunchHostFunc_spt(hipStream_t stream, hipHostFn_t function, void* data) {
  return hipLaunchHostFunc(per_thread_by_default(stream), function, data);
}
#endif

#ifdef UNDERSTUDY_HIP_HAS_hipStreamAddCallback_spt
hipError_t Runtime::hipStreamAddCallback_spt(hipStream_t stream, hipStreamCallback_t callback,
                                             void* data, unsigned flags) {
  return hipStreamAddCallback(per_thread_by_default(stream), callback, data, flags);
}
#endif

#ifdef UNDERSTUDY_HIP_HAS_hipStreamIsCapturing_spt
hipError_t Runtime::hipStreamIsCapturing_spt(hipStream_t stream, hipStreamCaptureStatus* status) {
  return hipStreamIsCapturing(per_thread_by_default(stream), status);
}
#endif

#ifdef UNDERSTUDY_HIP_HAS_hipStreamGetCaptureInfo_spt
hipError_t Runtime::hipStreamGetCaptureInfo_spt(hipStream_t stream, hipStreamCaptureStatus* status,
                                                unsigned long long* id) {
  return hipStreamGetCaptureInfo(per_thread_by_default(stream), status, id);
}
#endif

#ifdef UNDERSTUDY_HIP_HAS_hipMemcpy2DAsync_spt
hipError_t Runtime::hipMemcpy2DAsync_spt(void* dst, size_t dst_pitch, const void* src,
                                         size_t src_pitch, size_t width, size_t height,
                                         hipMemcpyKind kind, hipStream_t stream) {
  return hipMemcpy2DAsync(dst, dst_pitch, src, src_pitch, width, height, kind,
                          per_thread_by_default(stream));
}
#endif

#ifdef UNDERSTUDY_HIP_HAS_hipMemcpy3DAsync_spt
hipError_t Runtime::hipMemcpy3DAsync_spt(const hipMemcpy3DParms* p, hipStream_t stream) {
  return hipMemcpy3DAsync(p, per_thread_by_default(stream));
}
#endif

#ifdef UNDERSTUDY_HIP_HAS_hipMemsetAsync_spt
hipError_t Runtime::hipMemsetAsync_spt(void* dst, int value, size_t size, hipStream_t stream) {
  return hipMemsetAsync(dst, value, size, per_thread_by_default(stream));
}
#endif

#ifdef UNDERSTUDY_HIP_HAS_hipMemset2DAsync_spt
hipError_t Runtime::hipMemset2DAsync_spt(void* dst, size_t pitch, int value, size_t width,
                                         size_t height, hipStream_t stream) {
  return hipMemset2DAsync(dst, pitch, value, width, height, per_thread_by_default(stream));
}
#endif

#ifdef UNDERSTUDY_HIP_HAS_hipMemset3DAsync_spt
hipError_t Runtime::hipMemset3DAsync_spt(hipPitchedPtr dst, int value, hipExtent extent,
                                         hipStream_t stream) {
  return hipMemset3DAsync(dst, value, extent, per_thread_by_default(stream));
}
#endif

}  // namespace understudy::mocks::hip
