// A HIP runtime that is not the simulator, with one device that has memory and does no work. It
// gets the device tier past its pre-flight check on a machine with no GPU.

#include <hip/hip_runtime_api.h>

#include <cstdio>
#include <cstdlib>
#include <string_view>

hipError_t hipGetDeviceCount(int* count) {
  const char* variable = std::getenv("BARE_RUNTIME");
  const std::string_view behaviour = variable == nullptr ? "" : variable;
  if (behaviour == "crashes") std::abort();
  *count = 1;
  return behaviour == "is too new" ? hipErrorInsufficientDriver : hipSuccess;
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int /*device*/) {
  std::snprintf(properties->name, sizeof properties->name, "Bare \"card\"");
  std::snprintf(properties->gcnArchName, sizeof properties->gcnArchName, "gfx90a");
  properties->major = 9;
  properties->multiProcessorCount = 7;
  properties->warpSize = 64;
  properties->totalGlobalMem = 1 << 30;
  properties->sharedMemPerBlock = properties->l2CacheSize = 1 << 16;
  properties->clockRate = properties->memoryClockRate = 1'000'000;
  properties->memoryBusWidth = 128;
  return hipSuccess;
}

hipError_t hipDeviceGetAttribute(int* /*value*/, hipDeviceAttribute_t /*which*/, int /*device*/) {
  return hipErrorInvalidValue;
}

hipError_t hipDeviceGetPCIBusId(char* text, int size, int /*device*/) {
  std::snprintf(text, size, "0000:41:00.0");
  return hipSuccess;
}

hipError_t hipSetDevice(int device) { return device == 0 ? hipSuccess : hipErrorInvalidDevice; }

hipError_t hipMalloc(void** memory, size_t size) {
  if (memory == nullptr) std::abort();
  *memory = std::malloc(size);
  return hipSuccess;
}

hipError_t hipPointerGetAttributes(hipPointerAttribute_t* attributes, const void* /*pointer*/) {
  *attributes = {};
  return hipSuccess;
}

hipError_t hipFree(void* memory) {
  std::free(memory);
  return hipSuccess;
}

hipError_t hipRuntimeGetVersion(int* version) {
  *version = HIP_VERSION_MAJOR * 10'000'000 + 241'134;
  return hipSuccess;
}

const char* hipGetErrorName(hipError_t status) {
  return status == hipErrorInsufficientDriver ? "hipErrorInsufficientDriver" : "hipErrorUnknown";
}
