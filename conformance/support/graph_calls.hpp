#pragma once

// HIP's NVIDIA headers show their graph calls to nvcc alone. Each is CUDA's call of the same name.

#include <hip/hip_runtime_api.h>

#if defined(__HIP_PLATFORM_NVIDIA__) && !defined(__CUDACC__)

namespace understudy::conformance {

template <auto cuda_call>
inline constexpr auto as_hip_call =
    [](auto&&... arguments) { return hipCUDAErrorTohipError(cuda_call(arguments...)); };

inline constexpr auto hipGraphCreate = as_hip_call<cudaGraphCreate>;
inline constexpr auto hipGraphDestroy = as_hip_call<cudaGraphDestroy>;
inline constexpr auto hipGraphAddChildGraphNode = as_hip_call<cudaGraphAddChildGraphNode>;
inline constexpr auto hipGraphAddDependencies = as_hip_call<cudaGraphAddDependencies>;
inline constexpr auto hipGraphAddEmptyNode = as_hip_call<cudaGraphAddEmptyNode>;
inline constexpr auto hipGraphAddHostNode = as_hip_call<cudaGraphAddHostNode>;
inline constexpr auto hipGraphAddMemcpyNode = as_hip_call<cudaGraphAddMemcpyNode>;
inline constexpr auto hipGraphAddMemcpyNode1D = as_hip_call<cudaGraphAddMemcpyNode1D>;
inline constexpr auto hipGraphAddMemsetNode = as_hip_call<cudaGraphAddMemsetNode>;
inline constexpr auto hipGraphInstantiateWithFlags = as_hip_call<cudaGraphInstantiateWithFlags>;
inline constexpr auto hipGraphLaunch = as_hip_call<cudaGraphLaunch>;
inline constexpr auto hipGraphExecDestroy = as_hip_call<cudaGraphExecDestroy>;

}  // namespace understudy::conformance

#endif
