#pragma once

// CUDA returns from a blocking copy or fill that is still under way. ROCm does so only for a copy
// from device memory to device memory, and for a fill from the start of device memory. A program
// for ROCm counts on that, and would race here.

#include "real-device/nvidia/hip_on_cuda.hpp"

namespace understudy::nvidia {

// `status` is the call's. A side is null where the call does not take it as a plain pointer.
hipError_t finish_copy(hipError_t status, const void* target, const void* source);
hipError_t finish_fill(hipError_t status, const void* target);

}  // namespace understudy::nvidia
