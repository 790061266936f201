#include "real-device/nvidia/context.hpp"

#include <cstdlib>
#include <optional>
#include <string>

#include "real-device/nvidia/visibility.hpp"

namespace understudy::nvidia {
namespace {

// The driver reads only its own variable, and only now.
CUresult start_with_visible_devices() {
  constexpr const char* cudas_variable = "CUDA_VISIBLE_DEVICES";
  const char* cudas_list = std::getenv(cudas_variable);
  const std::optional<std::string> list = cuda_device_list(
      std::getenv("ROCR_VISIBLE_DEVICES"), std::getenv("HIP_VISIBLE_DEVICES"), cudas_list);
  if (!list) return cuInit(0);
  const auto earlier =
      cudas_list == nullptr ? std::nullopt : std::optional<std::string>(cudas_list);
  setenv(cudas_variable, list->c_str(), 1);
  const CUresult status = cuInit(0);
  int ignored = 0;
  cudaGetDeviceCount(&ignored);
  earlier ? setenv(cudas_variable, earlier->c_str(), 1) : unsetenv(cudas_variable);
  return status;
}

}  // namespace

void start_driver() { [[maybe_unused]] static const CUresult once = start_with_visible_devices(); }

bool give_thread_a_context() {
  CUcontext context = nullptr;
  return cuCtxGetCurrent(&context) == CUDA_SUCCESS && context == nullptr &&
         cudaFree(nullptr) == cudaSuccess;
}

}  // namespace understudy::nvidia
