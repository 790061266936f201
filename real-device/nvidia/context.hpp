#pragma once

// ROCm starts at any first call, and every thread has a device. CUDA's driver calls, which half of
// HIP's are here, need both to be asked for.

#include "real-device/nvidia/hip_on_cuda.hpp"

namespace understudy::nvidia {

void start_driver();

/// False where the thread has one already, or none can be had.
bool give_thread_a_context();

inline hipError_t as_status(hipError_t status) { return status; }
inline hipError_t as_status(cudaError_t status) { return hipCUDAErrorTohipError(status); }
inline hipError_t as_status(CUresult status) { return hipCUResultTohipError(status); }

/// A context takes memory on its device, so a thread gets one only once a call has missed it.
hipError_t call_with_context(const auto& call) {
  start_driver();
  const hipError_t status = as_status(call());
  return status == hipErrorInvalidContext && give_thread_a_context() ? as_status(call()) : status;
}

}  // namespace understudy::nvidia
