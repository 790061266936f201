#pragma once

// The calls for which translating types is not enough. The generator takes amended_X before HIP's
// X, and translates its arguments alike.

#include <cstdint>

#include "real-device/nvidia/hip_on_cuda.hpp"

// HIP 5.7's own structs lack what ROCm 6 added from CUDA's, so these two begin with CUDA's.
// NOLINTBEGIN(readability-identifier-naming): the fields have AMD's names
struct DeviceProperties : cudaDeviceProp {
  char gcnArchName[256];
  size_t maxSharedMemoryPerMultiProcessor;
  int clockInstructionRate;
  hipDeviceArch_t arch;
  unsigned* hdpMemFlushCntl;
  unsigned* hdpRegFlushCntl;
  int cooperativeMultiDeviceUnmatchedFunc;
  int cooperativeMultiDeviceUnmatchedGridDim;
  int cooperativeMultiDeviceUnmatchedBlockDim;
  int cooperativeMultiDeviceUnmatchedSharedMem;
  int isLargeBar;
  int asicRevision;
};

struct PointerAttributes : cudaPointerAttributes {
  int isManaged;
  unsigned allocationFlags;
};

hipError_t amended_hipGetDeviceProperties(DeviceProperties* properties, int device);
hipError_t amended_hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int device);
hipError_t amended_hipPointerGetAttributes(PointerAttributes* attributes, const void* pointer);

// Programs choose their features by ROCm's number. This is 6.3, with CUDA's number as its patch
// level.
hipError_t amended_hipRuntimeGetVersion(int* version);
hipError_t amended_hipDriverGetVersion(int* version);

// AMD's own flags and advice, which are hints, and which the NVIDIA headers define as 0 or lack.
hipError_t amended_hipHostMalloc(void** pointer, size_t size, unsigned flags);
hipError_t amended_hipEventCreateWithFlags(hipEvent_t* event, unsigned flags);
hipError_t amended_hipMemAdvise(const void* pointer, size_t size, int advice, int device);

// The list of extras has another end mark, and a node's function is always a module's.
hipError_t amended_hipModuleLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y,
                                         unsigned grid_z, unsigned block_x, unsigned block_y,
                                         unsigned block_z, unsigned shared_bytes, CUstream stream,
                                         void** arguments, void** extra);
hipError_t amended_hipGraphAddKernelNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
                                         size_t count, const cudaKernelNodeParams* launch);
hipError_t amended_hipGraphKernelNodeSetParams(CUgraphNode node,
                                               const cudaKernelNodeParams* launch);
hipError_t amended_hipGraphExecKernelNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                                   const cudaKernelNodeParams* launch);
hipError_t amended_hipGraphKernelNodeGetParams(CUgraphNode node, cudaKernelNodeParams* launch);

// HIP's own print a warning and ignore the mask.
hipError_t amended_hipStreamWaitValue32(CUstream stream, CUdeviceptr address, std::uint32_t value,
                                        unsigned flags, std::uint32_t mask);
hipError_t amended_hipStreamWaitValue64(CUstream stream, CUdeviceptr address, std::uint64_t value,
                                        unsigned flags, std::uint64_t mask);

// AMD's own, which adapters call.
int amended_hipGetStreamDeviceId(CUstream stream);
hipError_t amended_hipMemPtrGetInfo(CUdeviceptr pointer, size_t* size);
hipError_t amended_hipExtGetLinkTypeAndHopCount(int from, int to, std::uint32_t* type,
                                                std::uint32_t* hops);
// NOLINTEND(readability-identifier-naming)
