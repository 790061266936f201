#include "real-device/probe/platform.hpp"

#include <dlfcn.h>

#include <filesystem>
#include <understudy/input_error.hpp>

namespace understudy::real_device {
namespace {

int version_from(hipError_t (*query)(int*), const char* call) {
  int version = 0;
  check(query(&version), call);
  return version;
}

std::string dotted(int major, int minor) {
  return std::to_string(major) + "." + std::to_string(minor);
}

std::string library_of(const char* symbol) {
  Dl_info library{};
  if (dladdr(dlsym(RTLD_DEFAULT, symbol), &library) == 0) return "unknown";
  return std::filesystem::weakly_canonical(library.dli_fname).filename();
}

}  // namespace

void check(hipError_t status, const char* call) {
  if (status != hipSuccess)
    throw InputError(std::string(call) + " gave " + hipGetErrorName(status));
}

std::map<std::string, std::string> describe_runtime() {
  const int version = version_from(hipRuntimeGetVersion, "hipRuntimeGetVersion");
  const std::string headers = dotted(HIP_VERSION_MAJOR, HIP_VERSION_MINOR);
  if (std::string_view(hipGetErrorName(hipSuccess)) == "cudaSuccess") {
    const auto cuda = [](int number) {
      const int patch_level = number % 100'000;
      return "CUDA " + dotted(patch_level / 1000, patch_level / 10 % 100);
    };
    return {{"platform", "nvidia"},
            {"hip_headers", headers},
            {"runtime", cuda(version)},
            {"driver", cuda(version_from(hipDriverGetVersion, "hipDriverGetVersion"))},
            {"driver_library", library_of("cuInit")}};
  }
  const std::string rocm = dotted(version / 10'000'000, version / 100'000 % 100);
  return {{"platform", "amd"},
          {"hip_headers", headers},
          {"rocm", rocm},
          {"runtime", "HIP " + rocm + "." + std::to_string(version % 100'000)},
          {"runtime_library", library_of("hipMalloc")}};
}

}  // namespace understudy::real_device
