#include "harness/formats/fallible_calls.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "harness/support/text.hpp"

namespace understudy::faults {
namespace {

struct Row {
  const char* calls;  // a glob
  std::array<std::string_view, 2> errors;
  Role role = Role::work;
};

constexpr std::string_view out_of_memory = "hipErrorOutOfMemory";
constexpr std::string_view invalid_value = "hipErrorInvalidValue";
constexpr std::string_view invalid_device = "hipErrorInvalidDevice";
constexpr std::string_view no_device = "hipErrorNoDevice";
// An earlier kernel's fault, which whatever waits for the device then returns.
constexpr std::string_view launch_failure = "hipErrorLaunchFailure";

// The first row that matches holds. In ROCm's source (clr 6.3, hipamd/src) a call that makes an
// object or a command returns OutOfMemory when it cannot, and one that the driver refuses mostly
// InvalidValue. That waits return a kernel's fault is so from ROCm 7 on; before, the process
// aborts.
constexpr Row rows[] = {
    {"hip*LastError", {}},
    {"hip*GetError*", {}},
    {"hipInit", {no_device, invalid_device}, Role::start},
    {"hipGetDeviceCount", {no_device, invalid_device}, Role::start},
    {"hipSetDevice", {invalid_device}},
    {"hipGetDevice", {invalid_device}},
    {"hipGetDeviceProperties*", {invalid_device}},
    {"hipDeviceEnablePeerAccess", {invalid_device}},
    {"hipDeviceDisablePeerAccess", {invalid_device}},
    {"hipDeviceReset", {launch_failure}, Role::release},

    {"hipFree*", {launch_failure}, Role::release},
    {"hipHostFree", {launch_failure}, Role::release},
    {"hipHostUnregister", {launch_failure}, Role::release},
    {"hipIpcCloseMemHandle", {invalid_value}, Role::release},
    {"hipStreamDestroy", {launch_failure}, Role::release},
    {"hipEventDestroy", {launch_failure}, Role::release},
    {"hipModuleUnload", {launch_failure}, Role::release},
    {"hipMemAddressFree", {invalid_value}, Role::release},
    {"hipMemUnmap", {invalid_value}, Role::release},
    {"hipMemRelease", {invalid_value}, Role::release},
    {"hip*Release*UserObject", {invalid_value}, Role::release},
    {"hipUserObjectRelease", {invalid_value}, Role::release},
    {"hipUnbindTexture", {invalid_value}, Role::release},
    {"hipLibraryUnload", {launch_failure}, Role::release},
    {"hip*Destroy*", {invalid_value}, Role::release},

    {"hip*PointerGetAttribute*", {invalid_value}, Role::probe},
    {"hipMemGetAddressRange", {"hipErrorNotFound"}, Role::probe},
    {"hipMemPtrGetInfo", {invalid_value}, Role::probe},
    {"hipDeviceGetAttribute", {invalid_value}, Role::probe},
    {"hipModuleGet*", {"hipErrorNotFound"}, Role::probe},
    {"hip*Query", {launch_failure}, Role::probe},

    {"hipGraphExecUpdate", {"hipErrorGraphExecUpdateFailure"}, Role::probe},
    {"hipStreamEndCapture*", {"hipErrorStreamCaptureInvalidated"}},
    {"hipMemAddressReserve", {out_of_memory}},
    {"hipMemPoolImport*", {out_of_memory}},
    {"hipImportExternalMemory", {out_of_memory}},
    {"hipStreamW*Value*", {out_of_memory}},
    {"hipLibraryLoad*", {out_of_memory, "hipErrorNoBinaryForGpu"}},
    {"hipGraphAddMemAllocNode", {out_of_memory}},
    {"hip*GraphAdd*", {invalid_value}},
    {"hipGraphInstantiate*", {out_of_memory}},
    {"hip*Synchronize", {launch_failure}},
    {"hipHostRegister", {invalid_value, out_of_memory}},
    {"hipIpcOpen*", {"hipErrorInvalidDevicePointer"}},
    {"hipModuleLoad*", {out_of_memory, "hipErrorNoBinaryForGpu"}},
    {"hipLaunchHostFunc", {invalid_value}},
    {"hip*Launch*", {out_of_memory, launch_failure}},
    {"hipEventElapsedTime", {"hipErrorInvalidHandle"}},
    {"hipEventRecord*", {out_of_memory}},
    {"hipStreamWaitEvent", {out_of_memory}},
    {"hip*Get*", {invalid_value}},
    {"hip*[Aa]lloc*", {out_of_memory}},
    {"hip*Create*", {out_of_memory}},
    {"hip*Memcpy*", {out_of_memory}},
    {"hipMemset*", {out_of_memory}},
    {"hipMemPrefetch*", {out_of_memory}},
    {"hip*", {invalid_value}},
};

const Row* row_of(std::string_view call) {
  const std::string name(call);
  const Row* row = std::ranges::find_if(
      rows, [&](const Row& each) { return text::matches_glob(each.calls, name); });
  return row == std::end(rows) ? nullptr : row;
}

}  // namespace

bool is_hip_call(std::string_view call) {
  return call.starts_with("hip") || call.starts_with("__hip");
}

Role role_of(std::string_view call) {
  if (const Row* row = row_of(call)) return row->role;
  if (call == "urAdapterGet" || call == "urPlatformGet") return Role::start;
  const std::string name = text::lower_case(call);
  for (const char* verb : {"release", "free", "destroy", "unregister", "finalize", "_unmap"}) {
    if (name.find(verb) != std::string::npos) return Role::release;
  }
  return Role::work;
}

std::vector<std::string_view> errors_of(std::string_view call) {
  const Row* row = row_of(call);
  if (row == nullptr) return {};
  return {row->errors.begin(), std::ranges::find(row->errors, std::string_view())};
}

}  // namespace understudy::faults
