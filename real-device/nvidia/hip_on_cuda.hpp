#pragma once

// HIP 5.7's NVIDIA headers, whole, for a compiler that is not nvcc.

#include <cuda.h>
#include <cuda_fp16.h>
#include <cuda_profiler_api.h>
#include <cuda_runtime.h>

/// They still call the form that CUDA 11 had.
inline cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                       cudaGraphNode_t* error_node,
                                       cudaGraphExecUpdateResult* result) {
  if (error_node == nullptr || result == nullptr) return cudaErrorInvalidValue;
  cudaGraphExecUpdateResultInfo info{};
  const cudaError_t status = cudaGraphExecUpdate(executable, graph, &info);
  *error_node = info.errorNode;
  *result = info.result;
  return status;
}

// Graphs, arrays and textures are shown to nvcc alone, though they need nothing of it.
#define __CUDACC__  // NOLINT(bugprone-reserved-identifier)
#include <hip/hip_runtime_api.h>
#undef __CUDACC__
