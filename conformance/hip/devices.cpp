#include <array>
#include <set>

#include "conformance/hip/answers.hpp"

namespace understudy::conformance::hip {
namespace {

using runtime = AnyMachine;
using devices = WithDevice;

TEST_F(runtime, CountsDevicesOrSaysThereAreNone) {
  checks("hipGetDeviceCount: a count of 0 comes with hipErrorNoDevice");
  int count = -1;
  const hipError_t status = hipGetDeviceCount(&count);
  record("count", count);
  ASSERT_GE(count, 0);
  answer("status", status, count == 0 ? hipErrorNoDevice : hipSuccess);
}

TEST_F(runtime, ReportsItsVersionOnAnyMachine) {
  checks("hipRuntimeGetVersion, hipDriverGetVersion: need no device");
  int of_runtime = 0;
  int of_driver = 0;
  answer("runtime", hipRuntimeGetVersion(&of_runtime), hipSuccess);
  answer("driver", hipDriverGetVersion(&of_driver), hipSuccess);
  EXPECT_GT(of_runtime, 0);
  EXPECT_GE(of_driver, of_runtime);
  answer("runtime, null", hipRuntimeGetVersion(nullptr), hipErrorInvalidValue);
  answer("driver, null", hipDriverGetVersion(nullptr), hipErrorInvalidValue);
}

TEST_F(runtime, RefusesAllWorkWithNoDevice) {
  checks("with no device a call fails before its arguments are looked at");
  NEEDS(no_device());
  const hipError_t refusal = since({5, 3}, hipErrorNoDevice, hipErrorInvalidDevice);
  int device = 0;
  void* memory = nullptr;
  hipStream_t stream = nullptr;
  answer("init", hipInit(0), refusal);
  answer("get device", hipGetDevice(&device), refusal);
  answer("malloc", hipMalloc(&memory, 64), refusal);
  answer("free null", hipFree(nullptr), refusal);
  answer("stream", hipStreamCreate(&stream), refusal);
  answer("last error", hipGetLastError(), refusal);
}

TEST_F(devices, InitCanBeRepeatedAndTakesNoFlags) {
  checks("hipInit: flags must be 0");
  answer("first", hipInit(0), hipSuccess);
  answer("second", hipInit(0), hipSuccess);
  answer("flags", hipInit(1), since({5, 3}, hipErrorInvalidValue, hipSuccess));
}

TEST_F(devices, EachCanBeMadeCurrent) {
  checks("hipSetDevice: hipGetDevice then reports it");
  for (int device = 0; device < device_count(); ++device) {
    const OnDevice chosen(device);
    EXPECT_EQ(current_device(), device);
  }
}

TEST_F(devices, RefusedChoiceKeepsTheCurrentOne) {
  checks("hipSetDevice: an ordinal out of range is hipErrorInvalidDevice");
  const int last = device_count() - 1;
  const OnDevice chosen(last);
  answer("past the last", hipSetDevice(last + 1), hipErrorInvalidDevice);
  answer("negative", hipSetDevice(-1), hipErrorInvalidDevice);
  EXPECT_EQ(current_device(), last);
}

TEST_F(devices, NewThreadStartsOnTheFirst) {
  checks("hipSetDevice: the choice belongs to the calling thread");
  const OnDevice chosen(device_count() - 1);
  on_another_thread([] { answer("device", current_device(), 0); });
}

TEST_F(devices, ChoiceOfAnotherThreadLeavesOursAlone) {
  checks("hipSetDevice: the choice belongs to the calling thread");
  NEEDS(two_devices());
  on_another_thread([] {
    HIP_OK(hipSetDevice(1));
    EXPECT_EQ(current_device(), 1);
  });
  EXPECT_EQ(current_device(), 0);
}

TEST_F(devices, QueriesRefuseNullResults) {
  checks("a query with nowhere to put its result is hipErrorInvalidValue");
  answer("count", hipGetDeviceCount(nullptr), hipErrorInvalidValue);
  answer("current", hipGetDevice(nullptr), hipErrorInvalidValue);
  answer("properties", hipGetDeviceProperties(nullptr, 0), hipErrorInvalidValue);
  answer("attribute", hipDeviceGetAttribute(nullptr, hipDeviceAttributeWarpSize, 0),
         hipErrorInvalidValue);
  answer("name", hipDeviceGetName(nullptr, 64, 0), hipErrorInvalidValue);
  answer("memory", hipDeviceTotalMem(nullptr, 0), hipErrorInvalidValue);
  answer("uuid", hipDeviceGetUuid(nullptr, 0), hipErrorInvalidValue);
  answer("pci", hipDeviceGetPCIBusId(nullptr, 32, 0), hipErrorInvalidValue);
}

TEST_F(devices, QueriesRefuseAMissingDevice) {
  checks("a query of an ordinal out of range is hipErrorInvalidDevice");
  const int missing = device_count();
  hipDevice_t handle{};
  hipDeviceProp_t properties{};
  std::array<char, 64> text{};
  std::size_t size_bytes = 0;
  hipUUID uuid{};
  int value = 0;
  answer("handle", hipDeviceGet(&handle, missing), hipErrorInvalidDevice);
  answer("properties", hipGetDeviceProperties(&properties, missing), hipErrorInvalidDevice);
  answer("attribute", hipDeviceGetAttribute(&value, hipDeviceAttributeWarpSize, missing),
         hipErrorInvalidDevice);
  answer("name", hipDeviceGetName(text.data(), text.size(), missing), hipErrorInvalidDevice);
  answer("memory", hipDeviceTotalMem(&size_bytes, missing), hipErrorInvalidDevice);
  answer("capability", hipDeviceComputeCapability(&value, &value, missing), hipErrorInvalidDevice);
  answer("uuid", hipDeviceGetUuid(&uuid, missing), hipErrorInvalidDevice);
  answer("pci", hipDeviceGetPCIBusId(text.data(), text.size(), missing), hipErrorInvalidDevice);
}

TEST_F(devices, LongNameIsCutToItsBuffer) {
  checks("hipDeviceGetName: writes no more than `len` bytes");
  std::array<char, 8> name{};
  name.fill('#');
  answer("status", hipDeviceGetName(name.data(), 4, 0),
         since({5, 3}, hipSuccess, hipErrorInvalidValue));
  EXPECT_EQ(std::string_view(name.data() + 4, 4), "####");
}

TEST_F(devices, NameNeedsRoom) {
  checks("hipDeviceGetName: a `len` of 0 is hipErrorInvalidValue");
  NEEDS(amd_runtime());  // NVIDIA's driver 580 crashes in it
  char name = '#';
  answer("status", hipDeviceGetName(&name, 0, 0), hipErrorInvalidValue);
}

TEST_F(devices, PciAddressLeadsBackToTheDevice) {
  checks("hipDeviceGetByPCIBusId: the inverse of hipDeviceGetPCIBusId");
  for (const int device : sample_devices()) {
    const OnDevice elsewhere(other_device(device));
    int found = -1;
    HIP_OK(hipDeviceGetByPCIBusId(&found, pci_address(device).c_str()));
    // Before ROCm 6 the address lacks the function, which tells a card's partitions apart.
    EXPECT_EQ(pci_address(found), pci_address(device));
  }
  answer("length", pci_address(0).size(), std::string_view("0000:00:00.0").size());
}

TEST_F(devices, CanBeToldApart) {
  checks("hipDeviceGetUuid, hipDeviceGetPCIBusId: together they identify one device");
  std::set<std::string> seen;
  for (int device = 0; device < device_count(); ++device) {
    EXPECT_TRUE(seen.insert(device_identity(device)).second) << "device " << device;
  }
}

}  // namespace
}  // namespace understudy::conformance::hip
