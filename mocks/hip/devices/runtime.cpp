// What the runtime says about itself: versions, error texts and entry points.
// Evidence: clr 5.7.1 and 6.3, hip_context.cpp, hip_error.cpp and hip_device.cpp; AMD's libraries.

#include "mocks/hip/call.hpp"
#include "mocks/hip/devices/error_texts.hpp"
#include "mocks/hip/releases.hpp"

namespace understudy::mocks::hip {

hipError_t Runtime::hipInit(unsigned int flags) {
  require(flags == 0 || !releases::init_checks_flags.in(rocm()));
  return hipSuccess;
}

hipError_t Runtime::hipRuntimeGetVersion(int* version) {
  require(version != nullptr);
  *version = releases::reported_version(rocm());
  return hipSuccess;
}

hipError_t Runtime::hipDriverGetVersion(int* version) { return hipRuntimeGetVersion(version); }

const char* Runtime::hipGetErrorName(hipError_t error) { return error_text(error, rocm()).name; }

const char* Runtime::hipGetErrorString(hipError_t error) {
  return error_text(error, rocm()).description;
}

#ifdef UNDERSTUDY_HIP_HAS_hipDrvGetErrorName
namespace {

hipError_t give_text(hipError_t error, const char* ErrorText::* part, const char** text) {
  keep_last_error();
  require(text != nullptr);
  *text = error_text(error, rocm()).*part;
  const std::string_view unknown = error_text(unknown_error_code, rocm()).*part;
  return error == hipErrorUnknown || *text != unknown ? hipSuccess : hipErrorInvalidValue;
}

}  // namespace

hipError_t Runtime::hipDrvGetErrorName(hipError_t error, const char** text) {
  return give_text(error, &ErrorText::name, text);
}

hipError_t Runtime::hipDrvGetErrorString(hipError_t error, const char** text) {
  return give_text(error, &ErrorText::description, text);
}
#endif

#ifdef UNDERSTUDY_HIP_HAS_hipGetProcAddress
hipError_t Runtime::hipGetProcAddress(const char* symbol, void** function, int version,
                                      uint64_t /*flags*/, hipDriverProcAddressQueryResult* status) {
  require(symbol != nullptr && *symbol != '\0' && function != nullptr);
  std::string wanted = symbol;
  if (version >= 600 && (wanted == "hipGetDeviceProperties" || wanted == "hipChooseDevice")) {
    wanted += "R0600";
  }
  *function = nullptr;
  for (const auto& [name, address] : exports()) {
    if (name == wanted) *function = address;
  }
  if (status != nullptr) {
    *status =
        *function != nullptr ? HIP_GET_PROC_ADDRESS_SUCCESS : HIP_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
  }
  return *function != nullptr ? hipSuccess : hipErrorInvalidValue;
}
#endif

// ROCm itself implements neither.
hipError_t Runtime::hipProfilerStart() { return hipErrorNotSupported; }
hipError_t Runtime::hipProfilerStop() { return hipErrorNotSupported; }

}  // namespace understudy::mocks::hip
