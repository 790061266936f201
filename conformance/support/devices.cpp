#include "conformance/support/devices.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <exception>
#include <thread>

namespace understudy::conformance {

int device_count() {
  int count = 0;
  if (const hipError_t status = hipGetDeviceCount(&count); status != hipErrorNoDevice) {
    require_success(status, "hipGetDeviceCount");
  }
  return count;
}

int current_device() {
  int device = -1;
  HIP_OK(hipGetDevice(&device));
  return device;
}

int device_attribute(hipDeviceAttribute_t attribute, int device) {
  int value = -1;
  HIP_OK(hipDeviceGetAttribute(&value, attribute, device));
  return value;
}

std::string pci_address(int device) {
  std::array<char, 32> text{};
  HIP_OK(hipDeviceGetPCIBusId(text.data(), text.size(), device));
  return text.data();
}

std::string device_uuid(int device) {
  hipUUID uuid{};
  HIP_OK(hipDeviceGetUuid(&uuid, device));
  return {uuid.bytes, sizeof uuid.bytes};
}

std::string visibility_name(int device) { return "GPU-" + uuid_text(device_uuid(device)); }

// Some cards have no UUID, and the partitions of one may share an address.
std::string device_identity(int device) { return pci_address(device) + device_uuid(device); }

int device_with(const std::string& identity) {
  for (int device = 0; device < device_count(); ++device) {
    if (device_identity(device) == identity) return device;
  }
  return -1;
}

std::vector<int> sample_devices() {
  const int count = device_count();
  if (count == 0) return {};
  if (count == 1) return {0};
  return {0, count - 1};
}

int other_device(int device) { return (device + 1) % device_count(); }

bool can_access(int from, int to) {
  int can = -1;
  HIP_OK(hipDeviceCanAccessPeer(&can, from, to));
  return can != 0;
}

std::vector<DevicePair> device_pairs(bool linked) {
  std::vector<DevicePair> pairs;
  const int count = device_count();
  for (int from = 0; from < count; ++from) {
    for (int to = 0; to < count; ++to) {
      if (from != to && can_access(from, to) == linked) pairs.push_back({from, to});
    }
  }
  return pairs;
}

cases::Need a_device() { return {device_count() >= 1, "a device"}; }

cases::Need a_device_with(hipDeviceAttribute_t attribute, const char* what) {
  if (device_count() == 0) return a_device();
  return {device_attribute(attribute, 0) != 0, what};
}

cases::Need no_device() { return {device_count() == 0, "a machine with no device"}; }

cases::Need two_devices() { return {device_count() >= 2, "two devices"}; }

cases::Need peer_link() { return {!device_pairs(true).empty(), "two devices with a peer link"}; }

cases::Need unlinked_devices() {
  return {!device_pairs(false).empty(), "two devices with no peer link"};
}

cases::Need managed_memory() {
  const auto has_it = [](int device) {
    return device_attribute(hipDeviceAttributeManagedMemory, device) != 0;
  };
  return {device_count() >= 1 && std::ranges::all_of(sample_devices(), has_it), "managed memory"};
}

cases::Need memory_pools() {
  return a_device_with(hipDeviceAttributeMemoryPoolsSupported, "stream-ordered memory pools");
}

cases::Need amd_runtime() { return {!on_nvidia(), "AMD's runtime"}; }

cases::Need no_visibility_variables() {
  constexpr std::array names{"ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"};
  return {std::ranges::none_of(names, [](const char* name) { return std::getenv(name); }),
          "every *_VISIBLE_DEVICES variable to be unset"};
}

OnDevice::OnDevice(int device) : previous_(current_device()) { HIP_OK(hipSetDevice(device)); }

OnDevice::~OnDevice() { expect_released(hipSetDevice(previous_), "hipSetDevice"); }

void on_another_thread(const std::function<void()>& work) {
  std::exception_ptr thrown;
  std::thread([&] {
    try {
      work();
    } catch (...) {
      thrown = std::current_exception();
    }
  }).join();
  if (thrown) std::rethrow_exception(thrown);
}

}  // namespace understudy::conformance
