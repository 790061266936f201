#pragma once

// The devices that a case may use, and what it may need of them.

#include <functional>
#include <string>
#include <vector>

#include "conformance/support/status.hpp"

namespace understudy::conformance {

int device_count();
int current_device();
int device_attribute(hipDeviceAttribute_t attribute, int device);
std::string pci_address(int device);
std::string device_uuid(int device);
/// "GPU-<uuid>", as the visibility variables take it.
std::string visibility_name(int device);
/// The same in any process, whichever devices it sees.
std::string device_identity(int device);
/// Our ordinal for that identity, or -1.
int device_with(const std::string& identity);

/// The first and the last, which is enough to catch a mix-up and keeps a large node quick.
std::vector<int> sample_devices();
/// Any device but this one, if there is another.
int other_device(int device);

struct DevicePair {
  int from;
  int to;
};

bool can_access(int from, int to);
/// Every ordered pair of two devices where `from` can, or cannot, access the memory of `to`.
std::vector<DevicePair> device_pairs(bool linked);

cases::Need a_device();
/// The first device has that attribute, which the reason for a skip calls `what`.
cases::Need a_device_with(hipDeviceAttribute_t attribute, const char* what);
cases::Need no_device();
cases::Need two_devices();
cases::Need peer_link();
cases::Need unlinked_devices();
cases::Need managed_memory();
cases::Need memory_pools();
cases::Need amd_runtime();
/// For a case that sets them itself: it must not reach a GPU that a scheduler gave to another job.
cases::Need no_visibility_variables();

/// Makes a device current, and puts the earlier one back.
class OnDevice {
 public:
  explicit OnDevice(int device);
  ~OnDevice();
  OnDevice(const OnDevice&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;

 private:
  int previous_;
};

/// Waits for it. An exception comes back to the caller.
void on_another_thread(const std::function<void()>& work);

}  // namespace understudy::conformance
