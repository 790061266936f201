#include <cstdlib>
#include <cstring>
#include <thread>

#include "tests/mocks/hip/simulated/simulated.hpp"

#if HIP_VERSION_MAJOR >= 6
#include <hip/hip_deprecated.h>
extern "C" hipError_t hipGetDevicePropertiesR0000(hipDeviceProp_tR0000*, int);
#endif

namespace {

using ::testing::ElementsAre;
using Devices = Simulated;

/// The error, negated, where the query fails.
int attribute(hipDeviceAttribute_t which, int device = 0) {
  int value = 0;
  const hipError_t error = hipDeviceGetAttribute(&value, which, device);
  return error == hipSuccess ? value : -error;
}

TEST_F(Devices, EveryBuiltInMachineReportsWhatItsFileSays) {
  for (const std::string& name : understudy::machine_file::built_in_machine_names()) {
    SCOPED_TRACE(name);
    start(name);
    const auto& devices = simulator().machine().devices;
    int count = -1;
    EXPECT_EQ(hipGetDeviceCount(&count), devices.empty() ? hipErrorNoDevice : hipSuccess);
    ASSERT_EQ(count, std::ssize(devices));
    for (int ordinal = 0; ordinal < count; ++ordinal) {
      const auto& spec = devices[ordinal];
      hipDeviceProp_t properties;
      ASSERT_OK(hipGetDeviceProperties(&properties, ordinal));
      EXPECT_EQ(properties.name, spec.name);
      EXPECT_EQ(properties.gcnArchName, spec.architecture);
      EXPECT_EQ(properties.totalGlobalMem, spec.memory_bytes);
      EXPECT_EQ(properties.multiProcessorCount, spec.multiprocessors);
      EXPECT_EQ(properties.warpSize, spec.warp_size);
      EXPECT_EQ(properties.integrated, spec.integrated);
      EXPECT_EQ(attribute(hipDeviceAttributeClockRate, ordinal), spec.clock_khz);

      hipUUID uuid;
      ASSERT_OK(hipDeviceGetUuid(&uuid, ordinal));
      EXPECT_EQ(std::string(uuid.bytes, 16), spec.uuid);
      char address[13];
      int found = -1;
      ASSERT_OK(hipDeviceGetPCIBusId(address, sizeof address, ordinal));
      ASSERT_OK(hipDeviceGetByPCIBusId(&found, address));
      EXPECT_EQ(found, ordinal);
    }
  }
}

TEST_F(Devices, TheCurrentDeviceBelongsToTheThread) {
  ASSERT_OK(hipSetDevice(1));
  EXPECT_EQ(hipSetDevice(2), hipErrorInvalidDevice);
  EXPECT_EQ(hipSetDevice(-1), hipErrorInvalidDevice);
  std::thread([] { EXPECT_EQ(current_device(), 0); }).join();
  EXPECT_EQ(current_device(), 1);
}

TEST_F(Devices, TheEnvironmentIsReadAtTheFirstCall) {
  setenv("HIP_VISIBLE_DEVICES", "1", 1);
  setenv("HSA_XNACK", "1", 1);
  start("pair");
  hipDeviceProp_t properties;
  EXPECT_EQ(hipGetDeviceProperties(&properties, 0), hipSuccess);
  unsetenv("HIP_VISIBLE_DEVICES");
  unsetenv("HSA_XNACK");
  EXPECT_EQ(properties.pciBusID, simulator().machine().devices[1].pci.bus);
  EXPECT_STREQ(properties.gcnArchName, "gfx90a:sramecc+:xnack+");
  EXPECT_EQ(properties.pageableMemoryAccess, 1);
  EXPECT_EQ(hipSetDevice(1), hipErrorInvalidDevice);
}

TEST_F(Devices, SomeCallsCheckTheOrdinalFirstAndOthersThePointer) {
  EXPECT_EQ(hipDeviceTotalMem(nullptr, 9), hipErrorInvalidDevice);
  EXPECT_EQ(hipDeviceGetUuid(nullptr, 9), hipErrorInvalidDevice);
  EXPECT_EQ(hipDeviceComputeCapability(nullptr, nullptr, 9), hipErrorInvalidDevice);
  EXPECT_EQ(hipDeviceGet(nullptr, 9), hipErrorInvalidValue);
  EXPECT_EQ(hipGetDeviceProperties(nullptr, 9), hipErrorInvalidValue);
  EXPECT_EQ(hipDeviceGetAttribute(nullptr, hipDeviceAttributeWarpSize, 9), hipErrorInvalidValue);
}

TEST_F(Devices, ShortBuffersAreTreatedAsEachReleaseDoes) {
  char text[8] = "1234567";
  ASSERT_OK(hipDeviceGetName(text, 4, 0));
  EXPECT_STREQ(text, "AMD");
  EXPECT_EQ(hipDeviceGetPCIBusId(text, 5, 0), hipErrorInvalidValue);
  EXPECT_STREQ(text, "0000");
  EXPECT_EQ(text[5], '6');
  start("pair", {5, 2});
  EXPECT_EQ(hipDeviceGetName(text, 4, 0), hipErrorInvalidValue);
  EXPECT_EQ(hipDeviceGetPCIBusId(text, 5, 0), hipSuccess);
}

TEST_F(Devices, TheVersionFollowsTheRelease) {
  const auto version = [](understudy::RocmVersion rocm) {
    start("pair", rocm);
    int reported = 0;
    EXPECT_EQ(hipDriverGetVersion(&reported), hipSuccess);
    return reported;
  };
  EXPECT_LT(version({5, 1}), 50220730);
  EXPECT_EQ(version({5, 7}), 50731921);
  EXPECT_EQ(version({6, 3}), 60342134);
  EXPECT_EQ(version({7, 2}) / 100'000, 702);
}

TEST_F(Devices, EveryAttributeNumberIsAnsweredOrRefusedWithoutAFinding) {
  int answered = 0;
  for (const int first : {0, 10'000}) {
    for (int number = first; number < first + 120; ++number) {
      int value[2] = {};  // two of them are pointers
      const auto which = static_cast<hipDeviceAttribute_t>(number);
      const hipError_t error = hipDeviceGetAttribute(value, which, 0);
      answered += error == hipSuccess ? 1 : 0;
      // Headers newer than the simulator may bring attributes that it reports as unmodelled.
      if (HIP_VERSION_MAJOR * 100 + HIP_VERSION_MINOR > 702) take_rules();
    }
  }
  EXPECT_GE(answered, 80);
}

TEST_F(Devices, AttributesFollowTheRelease) {
  EXPECT_EQ(attribute(hipDeviceAttributeMemoryPoolsSupported), 1);
  EXPECT_EQ(attribute(hipDeviceAttributeAsyncEngineCount), 8);
  start("mi300a-node", {5, 7});
  EXPECT_EQ(attribute(hipDeviceAttributeMemoryPoolsSupported), 0);
  EXPECT_EQ(attribute(hipDeviceAttributeAsyncEngineCount), -hipErrorInvalidValue);
  EXPECT_EQ(attribute(hipDeviceAttributeIntegrated), 0);
}

TEST_F(Devices, ImagesAreAnnouncedWhereTheGpuHasThem) {
  EXPECT_EQ(attribute(hipDeviceAttributeImageSupport), 1);
  EXPECT_EQ(attribute(hipDeviceAttributeMaxTexture2DWidth), 16384);
  simulator().reset(understudy::machine_file::load_machine("mi300x-node"), {6, 3}, 0);
  EXPECT_EQ(attribute(hipDeviceAttributeImageSupport), 0);
  EXPECT_EQ(attribute(hipDeviceAttributeMaxTexture2DWidth), 0);
}

TEST_F(Devices, AFilesOwnAnswersReachBothTheAttributeAndTheProperties) {
  auto machine = understudy::machine_file::load_machine("mi210");
  machine.devices[0].attributes = {{"MaxBlockDimZ", 64}, {"PhysicalMultiProcessorCount", {}}};
  simulator().reset(machine, {6, 3}, 0);
  hipDeviceProp_t properties;
  ASSERT_OK(hipGetDeviceProperties(&properties, 0));
  EXPECT_THAT(properties.maxThreadsDim, ElementsAre(1024, 1024, 64));
  EXPECT_EQ(attribute(hipDeviceAttributeMaxBlockDimZ), 64);
  EXPECT_EQ(attribute(hipDeviceAttributePhysicalMultiProcessorCount), -hipErrorInvalidValue);
}

TEST_F(Devices, TheOldLayoutIsFilledAndNotOverrun) {
#if HIP_VERSION_MAJOR >= 6
  hipDeviceProp_tR0000 properties[2] = {};
  ASSERT_OK(hipGetDevicePropertiesR0000(properties, 0));
#else
  hipDeviceProp_t properties[2] = {};
  ASSERT_OK(hipGetDeviceProperties(properties, 0));
#endif
  EXPECT_EQ(properties[0].gcnArch, 910);
  EXPECT_STREQ(properties[0].gcnArchName, "gfx90a:sramecc+:xnack-");
  const char zeros[sizeof properties[1]] = {};
  EXPECT_EQ(std::memcmp(reinterpret_cast<const char*>(&properties[1]), zeros, sizeof zeros), 0);
}

TEST_F(Devices, TheFirstThatHasEverythingIsChosen) {
  start("mixed");
  hipDeviceProp_t wanted{};
  int chosen = -1;
  wanted.multiProcessorCount = 200;
  ASSERT_OK(hipChooseDevice(&chosen, &wanted));
  EXPECT_EQ(chosen, 1);
  wanted.major = 11;
  ASSERT_OK(hipChooseDevice(&chosen, &wanted));
  EXPECT_EQ(chosen, 0);
}

#ifdef UNDERSTUDY_HIP_HAS_hipGetProcAddress
TEST_F(Devices, AnEntryPointIsFoundForTheCallersVersion) {
  void* function = nullptr;
  auto status = HIP_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT;
  ASSERT_OK(hipGetProcAddress("hipGetDeviceProperties", &function, 600, 0, &status));
  EXPECT_EQ(function, reinterpret_cast<void*>(&hipGetDevicePropertiesR0600));
  ASSERT_OK(hipGetProcAddress("hipGetDeviceProperties", &function, 507, 0, nullptr));
  EXPECT_NE(function, reinterpret_cast<void*>(&hipGetDevicePropertiesR0600));
  EXPECT_EQ(hipGetProcAddress("hipNothing", &function, 600, 0, &status), hipErrorInvalidValue);
  EXPECT_EQ(status, HIP_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND);
}
#endif

}  // namespace
