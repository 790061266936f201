#pragma once

// What SYCL's compiler would say about a kernel, for tests that an ordinary compiler builds. The
// names are those that the DPC++ runtime's unit tests use.

#include <cstdint>
#include <sycl/detail/kernel_desc.hpp>

namespace sycl {
inline namespace _V1 {  // NOLINT(bugprone-reserved-identifier)
namespace unittest {

/// A lambda that captures nothing. A test derives its KernelInfo from this, and adds getName().
struct MockKernelInfoBase {
  static constexpr unsigned getNumParams() { return 0; }
  static constexpr const detail::kernel_param_desc_t& getParamDesc(int /*index*/) { return Dummy; }
  static constexpr std::int64_t getKernelSize() { return 1; }
  static constexpr bool isESIMD() { return false; }
  static constexpr const char* getFileName() { return ""; }
  static constexpr const char* getFunctionName() { return ""; }
  static constexpr unsigned getLineNumber() { return 0; }
  static constexpr unsigned getColumnNumber() { return 0; }

  static constexpr detail::kernel_param_desc_t Dummy{};
};

}  // namespace unittest
}  // namespace _V1
}  // namespace sycl

#define MOCK_INTEGRATION_HEADER(Kernel)                                          \
  template <>                                                                    \
  struct sycl::detail::KernelInfo<Kernel> : sycl::unittest::MockKernelInfoBase { \
    static constexpr const char* getName() { return #Kernel; }                   \
  };
