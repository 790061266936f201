#pragma once

// A kernel that a test can submit with an empty lambda, and the image that holds it. Tests of
// releases that make it a template, `TestKernel<>`, define UNDERSTUDY_SYCL_KERNEL_TEMPLATE.

#include <helpers/MockDeviceImage.hpp>
#include <helpers/MockKernelInfo.hpp>

#ifdef UNDERSTUDY_SYCL_KERNEL_TEMPLATE
template <std::size_t size_bytes = 1>
class TestKernel;

template <std::size_t size_bytes>
struct sycl::detail::KernelInfo<TestKernel<size_bytes>> : sycl::unittest::MockKernelInfoBase {
  static constexpr const char* getName() { return "TestKernel"; }
  static constexpr std::int64_t getKernelSize() { return size_bytes; }
};
#else
class TestKernel;
MOCK_INTEGRATION_HEADER(TestKernel)
#endif

namespace understudy::detail {
inline sycl::unittest::MockDeviceImage test_kernel_image =
    sycl::unittest::generateDefaultImage({"TestKernel"});
inline const sycl::unittest::MockDeviceImageArray<1> test_kernel_images{&test_kernel_image};
}  // namespace understudy::detail
