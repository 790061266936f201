#include "conformance/support/platform.hpp"

namespace understudy::conformance {
namespace {

/// The field was renamed in HIP 5.5.
auto memory_type(const auto& attributes) {
  if constexpr (requires { attributes.type; }) {
    return attributes.type;
  } else {
    return attributes.memoryType;
  }
}

}  // namespace

std::string status_name(hipError_t status) {
#define NAME(enumerator) \
  case enumerator:       \
    return #enumerator
  switch (status) {
    NAME(hipSuccess);
    NAME(hipErrorInvalidValue);
    NAME(hipErrorOutOfMemory);
    NAME(hipErrorNotInitialized);
    NAME(hipErrorInvalidPitchValue);
    NAME(hipErrorInvalidDevicePointer);
    NAME(hipErrorInvalidMemcpyDirection);
    NAME(hipErrorInsufficientDriver);
    NAME(hipErrorNoDevice);
    NAME(hipErrorInvalidDevice);
    NAME(hipErrorInvalidContext);
    NAME(hipErrorMapFailed);
    NAME(hipErrorPeerAccessUnsupported);
    NAME(hipErrorInvalidHandle);
    NAME(hipErrorNotFound);
    NAME(hipErrorNotReady);
    NAME(hipErrorIllegalAddress);
    NAME(hipErrorPeerAccessAlreadyEnabled);
    NAME(hipErrorPeerAccessNotEnabled);
    NAME(hipErrorContextIsDestroyed);
    NAME(hipErrorHostMemoryAlreadyRegistered);
    NAME(hipErrorHostMemoryNotRegistered);
    NAME(hipErrorNotSupported);
    NAME(hipErrorStreamCaptureUnsupported);
    NAME(hipErrorStreamCaptureInvalidated);
    NAME(hipErrorGraphExecUpdateFailure);
    NAME(hipErrorUnknown);
    default:
      return "error " + std::to_string(status);
  }
#undef NAME
}

std::string memory_type_name(const hipPointerAttribute_t& attributes) {
  if (attributes.device < 0) return "unregistered";  // HIP 5 has no enumerator for it
  if (memory_type(attributes) == hipMemoryTypeDevice) return "device";
  if (memory_type(attributes) == hipMemoryTypeHost) return "host";
  return "managed";  // HIP 5.2 has no enumerator for it
}

std::string uuid_text(const std::string& bytes) {
  if (!on_nvidia()) return bytes;  // AMD's bytes are the hex digits themselves
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (const unsigned char byte : bytes) text += {digits[byte / 16], digits[byte % 16]};
  for (const std::size_t position : {8, 13, 18, 23}) text.insert(position, "-");
  return text;
}

}  // namespace understudy::conformance
