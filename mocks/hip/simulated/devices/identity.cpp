// Counting, choosing and naming devices.
// Evidence: clr 5.6.1 to 6.4.3, hip_device.cpp and hip_device_runtime.cpp.

#include <cstdio>

#include "mocks/hip/simulated/devices/device_state.hpp"

namespace understudy::mocks::hip {

hipError_t Runtime::hipGetDeviceCount(int* count) {
  require(count != nullptr);
  *count = the_machine().device_count();
  return *count > 0 ? hipSuccess : hipErrorNoDevice;
}

hipError_t Runtime::hipGetDevice(int* ordinal) {
  require(ordinal != nullptr);
  *ordinal = this_thread().device;
  return hipSuccess;
}

hipError_t Runtime::hipSetDevice(int ordinal) {
  this_thread().device = device_at(ordinal).ordinal;
  this_thread().has_chosen_device = true;
  return hipSuccess;
}

hipError_t Runtime::hipDeviceGet(hipDevice_t* device, int ordinal) {
  require(device != nullptr, releases::device_get_null_is_invalid_device.in(rocm())
                                 ? hipErrorInvalidDevice
                                 : hipErrorInvalidValue);
  *device = device_at(ordinal).ordinal;
  return hipSuccess;
}

hipError_t Runtime::hipDeviceTotalMem(size_t* size_bytes, hipDevice_t ordinal) {
  const auto& device = device_at(ordinal).spec;
  require(size_bytes != nullptr);
  *size_bytes = device.memory_bytes;
  return hipSuccess;
}

hipError_t Runtime::hipDeviceComputeCapability(int* major, int* minor, hipDevice_t ordinal) {
  const auto& device = device_at(ordinal).spec;
  require(major != nullptr && minor != nullptr);
  *major = device.major;
  *minor = device.minor;
  return hipSuccess;
}

hipError_t Runtime::hipDeviceGetName(char* name, int capacity, hipDevice_t ordinal) {
  const auto& device = device_at(ordinal).spec;
  require(name != nullptr && capacity > 0);
  require(device.name.size() < static_cast<std::size_t>(capacity) ||
          releases::device_name_is_truncated.in(rocm()));
  name[device.name.copy(name, capacity - 1)] = '\0';
  return hipSuccess;
}

hipError_t Runtime::hipDeviceGetUuid(hipUUID* uuid, hipDevice_t ordinal) {
  const auto& device = device_at(ordinal).spec;
  require(uuid != nullptr);
  *uuid = {};
  device.uuid.copy(uuid->bytes, sizeof uuid->bytes);
  return hipSuccess;
}

hipError_t Runtime::hipDeviceGetPCIBusId(char* text, int capacity, int ordinal) {
  machine_file::PciAddress address = device_at(ordinal).spec.pci;
  require(text != nullptr);
  if (!releases::pci_id_has_function.in(rocm())) address.function = 0;
  if (capacity > 0) text[to_text(address).copy(text, capacity - 1)] = '\0';
  require(capacity > 12 || !releases::short_pci_buffer_is_refused.in(rocm()));
  return hipSuccess;
}

hipError_t Runtime::hipDeviceGetByPCIBusId(int* ordinal, const char* text) {
  require(ordinal != nullptr && text != nullptr);
  const bool has_function = releases::pci_id_has_function.in(rocm());
  unsigned domain = 0;
  unsigned bus = 0;
  unsigned slot = 0;
  unsigned function = 0;
  // ROCm reads it with sscanf, so whatever follows the address is ignored.
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): no field can overflow.
  require(std::sscanf(text, "%4x:%2x:%2x.%1x", &domain, &bus, &slot, &function) >=
          (has_function ? 4 : 3));
  machine_file::PciAddress wanted{static_cast<int>(domain), static_cast<int>(bus),
                                  static_cast<int>(slot), static_cast<int>(function)};
  for (int candidate = 0; candidate < the_machine().device_count(); ++candidate) {
    const machine_file::PciAddress& address = the_machine().device(candidate).spec.pci;
    if (!has_function) wanted.function = address.function;
    if (address == wanted) {
      *ordinal = candidate;
      return hipSuccess;
    }
  }
  return hipErrorInvalidValue;
}

}  // namespace understudy::mocks::hip
