// What the runtime says about itself: versions and entry points.
// Evidence: clr 5.6.1 to 6.4.3, hip_context.cpp and hip_device.cpp; AMD's libraries.

#include "mocks/hip/simulated/call.hpp"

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

#ifdef UNDERSTUDY_HIP_HAS_hipGetDriverEntryPoint
hipError_t Runtime::hipGetDriverEntryPoint(const char* symbol, void** function,
                                           unsigned long long flags,
                                           hipDriverEntryPointQueryResult* status) {
  require(symbol != nullptr && flags <= hipEnablePerThreadDefaultStream);
  constexpr int version = HIP_VERSION_MAJOR * 100 + HIP_VERSION_MINOR;
  const bool has_own_form = flags == hipEnablePerThreadDefaultStream &&
                            hipGetProcAddress((std::string(symbol) + "_spt").c_str(), function,
                                              version, 0, nullptr) == hipSuccess;
  const hipError_t result =
      has_own_form ? hipSuccess : hipGetProcAddress(symbol, function, version, 0, nullptr);
  if (status != nullptr)
    *status = result == hipSuccess ? hipDriverEntryPointSuccess : hipDriverEntryPointSymbolNotFound;
  return result;
}
#endif

#ifdef UNDERSTUDY_HIP_HAS_hipSetValidDevices
// Before ROCm 7 it is declared, and does nothing.
hipError_t Runtime::hipSetValidDevices(int* devices, int count) {
  require(HIP_VERSION_MAJOR >= 7, hipErrorNotSupported);
  require(count >= 0 && count <= the_machine().device_count() &&
          (count == 0 || devices != nullptr));
  for (int index = 0; index < count; ++index)
    require(the_machine().has_device(devices[index]), hipErrorInvalidDevice);
  if (!this_thread().has_chosen_device) this_thread().device = count == 0 ? 0 : devices[0];
  return hipSuccess;
}
#endif

// What AMD's debugger asks about the library.
const char* Runtime::amd_dbgapi_get_build_name() { return "Understudy"; }
const char* Runtime::amd_dbgapi_get_git_hash() { return ""; }
size_t Runtime::amd_dbgapi_get_build_id() { return releases::reported_version(rocm()) % 100'000; }

// ROCm itself implements neither.
hipError_t Runtime::hipProfilerStart() { return hipErrorNotSupported; }
hipError_t Runtime::hipProfilerStop() { return hipErrorNotSupported; }

}  // namespace understudy::mocks::hip
