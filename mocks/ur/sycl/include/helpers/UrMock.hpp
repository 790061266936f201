#pragma once

// The fixture of the DPC++ runtime's unit tests, so that those which need only the public SYCL
// headers compile unchanged. Its names are not ours to choose.

#include <list>
#include <optional>
#include <sycl/detail/common.hpp>
#include <sycl/device.hpp>
#include <sycl/device_selector.hpp>
#include <sycl/platform.hpp>
#include <sycl/queue.hpp>
#include <understudy/ur_machine.hpp>
#include <ur_mock_helpers.hpp>

namespace sycl {
inline namespace _V1 {  // NOLINT(bugprone-reserved-identifier)
namespace unittest {

namespace detail = sycl::detail;

/// The defaults that a callback can forward to.
namespace MockAdapter {

#define UNDERSTUDY_FORWARD(name)                                    \
  inline ur_result_t mock_##name(void* params) {                    \
    return understudy::detail::ur_mock::run_default(#name, params); \
  }
UNDERSTUDY_FORWARD(urCommandBufferAppendKernelLaunchExp)
UNDERSTUDY_FORWARD(urCommandBufferCreateExp)
UNDERSTUDY_FORWARD(urCommandBufferGetInfoExp)
UNDERSTUDY_FORWARD(urContextGetInfo)
UNDERSTUDY_FORWARD(urDeviceGet)
UNDERSTUDY_FORWARD(urDeviceGetGlobalTimestamps)
UNDERSTUDY_FORWARD(urDeviceGetInfo)
UNDERSTUDY_FORWARD(urDeviceRelease)
UNDERSTUDY_FORWARD(urDeviceRetain)
UNDERSTUDY_FORWARD(urDeviceSelectBinary)
UNDERSTUDY_FORWARD(urEventGetInfo)
UNDERSTUDY_FORWARD(urKernelGetGroupInfo)
UNDERSTUDY_FORWARD(urKernelGetSubGroupInfo)
UNDERSTUDY_FORWARD(urKernelSuggestMaxCooperativeGroupCount)
UNDERSTUDY_FORWARD(urKernelSuggestMaxCooperativeGroupCountExp)
UNDERSTUDY_FORWARD(urPlatformGet)
UNDERSTUDY_FORWARD(urPlatformGetBackendOption)
UNDERSTUDY_FORWARD(urProgramGetInfo)
UNDERSTUDY_FORWARD(urQueueGetInfo)
UNDERSTUDY_FORWARD(urUsmP2PPeerAccessGetInfoExp)
UNDERSTUDY_FORWARD(urVirtualMemReserve)
#undef UNDERSTUDY_FORWARD

template <auto backend>
ur_result_t mock_urAdapterGetInfo(void* params) {
  understudy::detail::ur_mock::set_backend(backend);
  return understudy::detail::ur_mock::run_default("urAdapterGetInfo", params);
}

template <auto backend>
ur_result_t mock_urPlatformGetInfo(void* params) {
  understudy::detail::ur_mock::set_backend(backend);
  return understudy::detail::ur_mock::run_default("urPlatformGetInfo", params);
}

}  // namespace MockAdapter

/// Makes the mock the SYCL runtime's only adapter, with one GPU, and removes all callbacks at its
/// end. Add an understudy::UrMachine for other devices, and for a leak check.
template <sycl::backend Backend = sycl::backend::opencl>
class UrMock {
 public:
  UrMock() {
    understudy::detail::ur_mock::prepare_for_sycl();
    understudy::detail::ur_mock::set_backend(ur_backend());
  }
  ~UrMock() { mock::getCallbacks().resetCallbacks(); }
  UrMock(const UrMock&) = delete;
  UrMock& operator=(const UrMock&) = delete;

 private:
  // UR has renamed these enumerators, and kept their values.
  static constexpr int ur_backend() {
    switch (Backend) {
      case sycl::backend::ext_oneapi_level_zero:
        return 1;
      case sycl::backend::opencl:
        return 2;
      case sycl::backend::ext_oneapi_cuda:
        return 3;
      case sycl::backend::ext_oneapi_hip:
        return 4;
      case sycl::backend::ext_oneapi_native_cpu:
        return 5;
      default:
        return 0;
    }
  }
};

}  // namespace unittest
}  // namespace _V1
}  // namespace sycl
