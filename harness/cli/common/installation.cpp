#include "harness/cli/common/installation.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/utsname.h>

#include <string_view>

#include "harness/formats/rocm_version.hpp"
#include "harness/support/containers.hpp"
#include "harness/support/numbers.hpp"

namespace understudy::cli::installation {
namespace {

const std::vector<std::string> hip_versions = {UNDERSTUDY_HIP_VERSIONS};
constexpr std::string_view ur_version{UNDERSTUDY_UR_VERSION};

std::filesystem::path prefix() { return program().parent_path().parent_path(); }

}  // namespace

std::filesystem::path program() {
  static const std::filesystem::path self = std::filesystem::read_symlink("/proc/self/exe");
  return self;
}

std::filesystem::path suites_folder() { return prefix() / "libexec/understudy"; }

std::string library_path() {
  return fmt::format("{0}/lib:{0}/lib/understudy/libraries/lib", prefix().string());
}

std::filesystem::path device_tier_prefix(int abi) {
  return abi == hip_abis().front() ? prefix() : prefix() / fmt::format("lib/understudy/abi{}", abi);
}

std::filesystem::path simulators_folder() { return prefix() / "lib/understudy/hip"; }

std::filesystem::path simulator(int abi) {
  return simulators_folder() / fmt::format("libamdhip64.so.{}", abi);
}

std::filesystem::path forwarders_folder() { return prefix() / "lib/understudy/forward"; }

std::filesystem::path nvidia_folder() { return prefix() / "lib/understudy/nvidia"; }

std::filesystem::path loader_module() { return prefix() / "lib/understudy/loader.so"; }

std::filesystem::path rocm_folder() { return prefix() / "lib/understudy/rocm"; }

std::vector<int> hip_abis() { return each_as(hip_versions, text::leading_number<int>); }

std::string hip_release(int abi) {
  for (const std::string& version : hip_versions) {
    if (text::leading_number(version) == abi) return version.substr(0, version.rfind('.'));
  }
  return "";
}

std::string version_text() {
  std::string lines = "understudy " UNDERSTUDY_VERSION;
  for (const std::string& version : hip_versions) {
    const int abi = text::leading_number(version);
    lines += fmt::format("\nHIP {} (ABI {}{}), which behaves as ROCm {} unless --rocm is given",
                         version, abi, abi > newest_tried_abi ? ", untried" : "",
                         to_text(default_rocm_version(abi)));
  }
  return fmt::format("{}\nUnified Runtime {}", lines,
                     ur_version.empty() ? "not found" : ur_version);
}

std::map<std::string, std::string> description() {
  utsname system{};
  uname(&system);
  return {{"understudy", UNDERSTUDY_VERSION},
          {"hip_headers", fmt::format("{}", fmt::join(hip_versions, ", "))},
          {"ur_headers", std::string(ur_version)},
          {"system", fmt::format("{} {}", system.sysname, system.machine)}};
}

}  // namespace understudy::cli::installation
