#include <cstring>
#include <hardware/descriptor.hpp>

// The first HIP that answers both attributes. Headers and runtime must each be as new.
#define FIRST_HIP_WITH_ATTRIBUTES 50220730

namespace understudy::adapters::hardware {
namespace {

void check(hipError_t status, const char* call) {
  if (status != hipSuccess) throw HipError(call, status);
}

[[maybe_unused]] int attribute(hipDeviceAttribute_t which, int device) {
  int value = 0;
  check(hipDeviceGetAttribute(&value, which, device), "hipDeviceGetAttribute");
  return value;
}

/// A name may fill its field, with no terminator.
template <std::size_t size>
std::string text_of(const char (&field)[size]) {
  return {field, strnlen(field, size)};
}

/// The properties may count only the compute units that a cooperative launch can use.
void refine([[maybe_unused]] hipDeviceProp_t& properties, [[maybe_unused]] int device) {
#if HIP_VERSION >= FIRST_HIP_WITH_ATTRIBUTES
  int runtime_version = 0;
  check(hipRuntimeGetVersion(&runtime_version), "hipRuntimeGetVersion");
  if (runtime_version < FIRST_HIP_WITH_ATTRIBUTES) return;
  properties.multiProcessorCount = attribute(hipDeviceAttributePhysicalMultiProcessorCount, device);
  properties.directManagedMemAccessFromHost =
      attribute(hipDeviceAttributeDirectManagedMemAccessFromHost, device);
#endif
}

}  // namespace

HipError::HipError(const std::string& call, hipError_t status)
    : std::runtime_error(call + " failed: " + hipGetErrorName(status)), status_(status) {}

Descriptor describe_current_device() {
  int device = 0;
  check(hipGetDevice(&device), "hipGetDevice");
  return describe_device(device);
}

Descriptor describe_device(int device) {
  hipDeviceProp_t properties{};
  check(hipGetDeviceProperties(&properties, device), "hipGetDeviceProperties");
  refine(properties, device);
  return describe(properties);
}

Descriptor describe(const hipDeviceProp_t& properties) {
  return {.name = text_of(properties.name),
          .architecture = parse_architecture(text_of(properties.gcnArchName)),
          .compute_units = properties.multiProcessorCount,
          .direct_managed_access = properties.directManagedMemAccessFromHost != 0,
          .wavefront_size = properties.warpSize};
}

}  // namespace understudy::adapters::hardware
