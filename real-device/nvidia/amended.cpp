#include "real-device/nvidia/amended.hpp"

#include <algorithm>
#include <array>
#include <cstdio>

#include "real-device/nvidia/context.hpp"

using understudy::nvidia::as_status;

namespace {

// Coherence and NUMA of host memory; the fences of an event.
constexpr unsigned amds_own_flags = 0xe0000000;

/// HIP's list is a buffer's address and its size, each after a mark, and then an end mark.
class Extras {
 public:
  explicit Extras(void** amds) : is_given_(amds != nullptr) {
    void* const amds_end = reinterpret_cast<void*>(3);
    for (std::size_t at = 0; is_given_ && at < 4 && amds[at] != amds_end; at += 2)
      std::copy_n(amds + at, 2, &cudas_[at]);
  }
  void** get() { return is_given_ ? cudas_.data() : nullptr; }

 private:
  bool is_given_;
  std::array<void*, 5> cudas_{};  // whose end mark is null
};

hipError_t with_driver_launch(const cudaKernelNodeParams* launch, const auto& call) {
  if (launch == nullptr) return hipErrorInvalidValue;
  Extras extras(launch->extra);
  const dim3 grid = launch->gridDim;
  const dim3 block = launch->blockDim;
  const CUDA_KERNEL_NODE_PARAMS drivers{static_cast<CUfunction>(launch->func),
                                        grid.x,
                                        grid.y,
                                        grid.z,
                                        block.x,
                                        block.y,
                                        block.z,
                                        launch->sharedMemBytes,
                                        launch->kernelParams,
                                        extras.get()};
  return as_status(call(&drivers));
}

hipError_t as_rocm_version(cudaError_t status, int* version) {
  constexpr int rocm_6_3 = 60'300'000;
  if (status == cudaSuccess) *version += rocm_6_3;
  return as_status(status);
}

}  // namespace

hipError_t amended_hipRuntimeGetVersion(int* version) {
  return as_rocm_version(cudaRuntimeGetVersion(version), version);
}

hipError_t amended_hipDriverGetVersion(int* version) {
  return as_rocm_version(cudaDriverGetVersion(version), version);
}

hipError_t amended_hipGetDeviceProperties(DeviceProperties* properties, int device) {
  if (properties == nullptr) return hipErrorInvalidValue;
  DeviceProperties all{};
  hipDeviceProp_t hips{};
  if (const hipError_t status = hipGetDeviceProperties(&hips, device)) return status;
  if (const cudaError_t status = cudaGetDeviceProperties(&all, device)) return as_status(status);
  std::snprintf(all.gcnArchName, sizeof all.gcnArchName, "sm_%d%d", all.major, all.minor);
  all.maxSharedMemoryPerMultiProcessor = hips.maxSharedMemoryPerMultiProcessor;
  all.clockInstructionRate = hips.clockInstructionRate;
  all.arch = hips.arch;
  *properties = all;
  return hipSuccess;
}

hipError_t amended_hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int device) {
  const auto ask = [&](cudaDeviceAttr cudas) {
    return as_status(cudaDeviceGetAttribute(value, cudas, device));
  };
  switch (attribute) {
    case hipDeviceAttributeMaxTexture1DLinear:
      return ask(cudaDevAttrMaxTexture1DLinearWidth);
    case hipDeviceAttributePhysicalMultiProcessorCount:
      return ask(cudaDevAttrMultiProcessorCount);
    case hipDeviceAttributeImageSupport:
    case hipDeviceAttributeCanUseStreamWaitValue: {
      const hipError_t status = ask(cudaDevAttrWarpSize);
      if (status == hipSuccess) *value = 1;  // all of CUDA's devices have these
      return status;
    }
    default:
      return hipDeviceGetAttribute(value, attribute, device);
  }
}

hipError_t amended_hipPointerGetAttributes(PointerAttributes* attributes, const void* pointer) {
  if (attributes == nullptr) return hipErrorInvalidValue;
  cudaError_t status = cudaPointerGetAttributes(attributes, pointer);
  // A thread with no context is told no addresses.
  if (status == cudaSuccess && attributes->type != cudaMemoryTypeUnregistered &&
      attributes->devicePointer == nullptr && understudy::nvidia::give_thread_a_context()) {
    status = cudaPointerGetAttributes(attributes, pointer);
  }
  // By the lack of addresses, a program for ROCm 6 tells memory that the runtime does not know.
  if (attributes->type == cudaMemoryTypeUnregistered)
    attributes->hostPointer = attributes->devicePointer = nullptr;
  attributes->isManaged = attributes->type == cudaMemoryTypeManaged ? 1 : 0;
  attributes->allocationFlags = 0;
  return as_status(status);
}

hipError_t amended_hipHostMalloc(void** pointer, size_t size, unsigned flags) {
  return hipHostMalloc(pointer, size, flags & ~amds_own_flags);
}

hipError_t amended_hipEventCreateWithFlags(hipEvent_t* event, unsigned flags) {
  return hipEventCreateWithFlags(event, flags & ~amds_own_flags);
}

// CUDA numbers the other advice as AMD does.
hipError_t amended_hipMemAdvise(const void* pointer, size_t size, int advice, int device) {
  constexpr int set_coarse_grain = 100;
  constexpr int unset_coarse_grain = 101;
  if (advice == set_coarse_grain || advice == unset_coarse_grain) return hipSuccess;
  return as_status(cudaMemAdvise(pointer, size, static_cast<cudaMemoryAdvise>(advice), device));
}

hipError_t amended_hipModuleLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y,
                                         unsigned grid_z, unsigned block_x, unsigned block_y,
                                         unsigned block_z, unsigned shared_bytes, CUstream stream,
                                         void** arguments, void** extra) {
  return hipModuleLaunchKernel(function, grid_x, grid_y, grid_z, block_x, block_y, block_z,
                               shared_bytes, stream, arguments, Extras(extra).get());
}

hipError_t amended_hipGraphAddKernelNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
                                         size_t count, const cudaKernelNodeParams* launch) {
  return with_driver_launch(launch, [&](const CUDA_KERNEL_NODE_PARAMS* drivers) {
    return cuGraphAddKernelNode(node, graph, after, count, drivers);
  });
}

hipError_t amended_hipGraphKernelNodeSetParams(CUgraphNode node,
                                               const cudaKernelNodeParams* launch) {
  return with_driver_launch(launch, [&](const CUDA_KERNEL_NODE_PARAMS* drivers) {
    return cuGraphKernelNodeSetParams(node, drivers);
  });
}

hipError_t amended_hipGraphExecKernelNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                                   const cudaKernelNodeParams* launch) {
  return with_driver_launch(launch, [&](const CUDA_KERNEL_NODE_PARAMS* drivers) {
    return cuGraphExecKernelNodeSetParams(executable, node, drivers);
  });
}

hipError_t amended_hipGraphKernelNodeGetParams(CUgraphNode node, cudaKernelNodeParams* launch) {
  if (launch == nullptr) return hipErrorInvalidValue;
  CUDA_KERNEL_NODE_PARAMS got{};
  if (const CUresult status = cuGraphKernelNodeGetParams(node, &got)) return as_status(status);
  *launch = {got.func,
             {got.gridDimX, got.gridDimY, got.gridDimZ},
             {got.blockDimX, got.blockDimY, got.blockDimZ},
             got.sharedMemBytes,
             got.kernelParams,
             nullptr};
  return hipSuccess;
}

hipError_t amended_hipStreamWaitValue32(CUstream stream, CUdeviceptr address, std::uint32_t value,
                                        unsigned flags, std::uint32_t mask) {
  if (mask != UINT32_MAX) return hipErrorNotSupported;
  return as_status(cuStreamWaitValue32(stream, address, value, flags));
}

hipError_t amended_hipStreamWaitValue64(CUstream stream, CUdeviceptr address, std::uint64_t value,
                                        unsigned flags, std::uint64_t mask) {
  if (mask != UINT64_MAX) return hipErrorNotSupported;
  return as_status(cuStreamWaitValue64(stream, address, value, flags));
}

int amended_hipGetStreamDeviceId(CUstream stream) {
  hipDevice_t device = -1;
  const hipError_t result = understudy::nvidia::call_with_context([&] {
    CUcontext context = nullptr;
    if (const CUresult status = cuStreamGetCtx(stream, &context)) return status;
    cuCtxPushCurrent(context);
    cuCtxGetDevice(&device);
    return cuCtxPopCurrent(&context);
  });
  return result == hipSuccess ? device : -1;
}

hipError_t amended_hipMemPtrGetInfo(CUdeviceptr pointer, size_t* size) {
  return as_status(cuMemGetAddressRange(nullptr, size, pointer));
}

// CUDA does not name the link. Native atomics mean NVLink, which plays XGMI's part.
hipError_t amended_hipExtGetLinkTypeAndHopCount(int from, int to, std::uint32_t* type,
                                                std::uint32_t* hops) {
  constexpr std::uint32_t hsa_pcie = 2;
  constexpr std::uint32_t hsa_xgmi = 4;
  if (type == nullptr || hops == nullptr) return hipErrorInvalidValue;
  int has_atomics = 0;
  const cudaError_t status =
      cudaDeviceGetP2PAttribute(&has_atomics, cudaDevP2PAttrNativeAtomicSupported, from, to);
  *type = has_atomics != 0 ? hsa_xgmi : hsa_pcie;
  *hops = 1;
  return as_status(status);
}
