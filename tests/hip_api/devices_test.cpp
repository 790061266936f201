#include <cstdlib>
#include <cstring>
#include <thread>

#include "tests/hip_api/simulated.hpp"

#if HIP_VERSION_MAJOR >= 6
#include <hip/hip_deprecated.h>
extern "C" hipError_t hipGetDevicePropertiesR0000(hipDeviceProp_tR0000*, int);
#endif

namespace {

using ::testing::ElementsAre;
using Devices = Simulated;
using Peers = Simulated;
using Settings = Simulated;
using Contexts = Simulated;

/// The error, negated, where the query fails.
int attribute(hipDeviceAttribute_t which, int device = 0) {
  int value = 0;
  const hipError_t error = hipDeviceGetAttribute(&value, which, device);
  return error == hipSuccess ? value : -error;
}

int current_device() {
  int device = -1;
  EXPECT_EQ(hipGetDevice(&device), hipSuccess);
  return device;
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
      if (HIP_VERSION_MAJOR * 100 + HIP_VERSION_MINOR > 604) take_rules();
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

TEST_F(Devices, WhatIsNotModelledIsNotAnnounced) {
  EXPECT_EQ(attribute(hipDeviceAttributeImageSupport), 0);
  EXPECT_EQ(attribute(hipDeviceAttributeMaxTexture2DWidth), 0);
  EXPECT_EQ(attribute(hipDeviceAttributeCanUseStreamWaitValue), 0);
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

TEST_F(Peers, AccessIsEnabledInOneDirectionForAllThreads) {
  EXPECT_EQ(hipDeviceEnablePeerAccess(1, 1), hipErrorInvalidValue);
  EXPECT_EQ(hipDeviceEnablePeerAccess(0, 0), hipErrorInvalidDevice);
  EXPECT_EQ(hipDeviceEnablePeerAccess(2, 0), hipErrorInvalidDevice);
  std::thread([] { EXPECT_EQ(hipDeviceEnablePeerAccess(1, 0), hipSuccess); }).join();
  EXPECT_EQ(hipDeviceEnablePeerAccess(1, 0), hipErrorPeerAccessAlreadyEnabled);
  ASSERT_OK(hipSetDevice(1));
  EXPECT_EQ(hipDeviceDisablePeerAccess(0), hipErrorPeerAccessNotEnabled);
  ASSERT_OK(hipSetDevice(0));
  EXPECT_EQ(hipDeviceDisablePeerAccess(1), hipSuccess);
  EXPECT_EQ(hipDeviceDisablePeerAccess(1), hipErrorPeerAccessNotEnabled);
}

TEST_F(Peers, QueriesFollowTheLinksDirection) {
  start("one-way-peer");
  const auto answers = [](int from, int to) {
    std::vector<int> values(4, -9);
    EXPECT_EQ(hipDeviceCanAccessPeer(values.data(), from, to), hipSuccess);
    EXPECT_EQ(hipDeviceGetP2PAttribute(&values[1], hipDevP2PAttrAccessSupported, from, to),
              hipSuccess);
    EXPECT_EQ(hipDeviceGetP2PAttribute(&values[2], hipDevP2PAttrPerformanceRank, from, to),
              hipSuccess);
    EXPECT_EQ(hipDeviceGetP2PAttribute(&values[3], hipDevP2PAttrNativeAtomicSupported, from, to),
              hipSuccess);
    return values;
  };
  EXPECT_THAT(answers(0, 1), ElementsAre(1, 1, 2, 0));
  EXPECT_THAT(answers(1, 0), ElementsAre(0, 0, -1, 1));
  ASSERT_OK(hipSetDevice(1));
  EXPECT_EQ(hipDeviceEnablePeerAccess(0, 0), hipErrorInvalidDevice);
}

TEST_F(Peers, EqualOrdinalsAreAnsweredEvenOutOfRange) {
  int answer = 1;
  ASSERT_OK(hipDeviceCanAccessPeer(&answer, 9, 9));
  EXPECT_EQ(answer, 0);
  EXPECT_EQ(hipDeviceCanAccessPeer(&answer, 0, 9), hipErrorInvalidDevice);
  EXPECT_EQ(hipDeviceGetP2PAttribute(&answer, hipDevP2PAttrAccessSupported, 0, 0),
            hipErrorInvalidDevice);
}

TEST_F(Peers, HopsComeFromTheTopology) {
  start("mi250x-node");
  uint32_t type = 0;
  uint32_t hops = 0;
  ASSERT_OK(hipExtGetLinkTypeAndHopCount(0, 7, &type, &hops));
  EXPECT_EQ(type, 4U);
  EXPECT_EQ(hops, 2U);
  EXPECT_EQ(hipExtGetLinkTypeAndHopCount(-1, 0, &type, &hops), hipErrorInvalidValue);
  EXPECT_EQ(hipExtGetLinkTypeAndHopCount(8, 0, &type, &hops), hipErrorInvalidDevice);
}

TEST_F(Settings, FlagsAreKeptForEachDeviceUntilItIsReset) {
  const auto flags = [] {
    unsigned value = 99;
    EXPECT_EQ(hipGetDeviceFlags(&value), hipSuccess);
    return static_cast<int>(value);
  };
  EXPECT_EQ(hipSetDeviceFlags(hipDeviceScheduleSpin | hipDeviceScheduleYield),
            hipErrorInvalidValue);
  EXPECT_EQ(hipSetDeviceFlags(0x100), hipErrorInvalidValue);
  ASSERT_OK(hipSetDeviceFlags(hipDeviceScheduleYield | hipDeviceMapHost));
  ASSERT_OK(hipSetDevice(1));
  EXPECT_EQ(flags(), hipDeviceScheduleSpin);
  ASSERT_OK(hipSetDevice(0));
  EXPECT_EQ(flags(), hipDeviceScheduleYield);
  ASSERT_OK(hipDeviceReset());
  EXPECT_EQ(flags(), hipDeviceScheduleSpin);
}

TEST_F(Settings, AResetFreesTheDevicesMemory) {
  start("tiny-memory");
  void* memory = nullptr;
  ASSERT_OK(hipMalloc(&memory, 48 << 20));
  ASSERT_OK(hipDeviceReset());
  EXPECT_EQ(hipMalloc(&memory, 48 << 20), hipSuccess);
}

TEST_F(Settings, OnlyALimitAboveTheKnownOnesIsAnInvalidValue) {
  size_t value = 0;
  EXPECT_EQ(hipDeviceGetLimit(&value, hipLimitPrintfFifoSize), hipErrorUnsupportedLimit);
  EXPECT_EQ(hipDeviceGetLimit(&value, static_cast<hipLimit_t>(-1)), hipErrorUnsupportedLimit);
  EXPECT_EQ(hipDeviceGetLimit(&value, static_cast<hipLimit_t>(3)), hipErrorInvalidValue);
}

TEST_F(Settings, TheHeapLimitReadsBackOnlyInLaterReleases) {
  size_t value = 0;
#ifdef UNDERSTUDY_HIP_HAS_hipDeviceSetLimit
  EXPECT_EQ(hipDeviceSetLimit(hipLimitStackSize, 128 << 10), hipErrorInvalidValue);
  ASSERT_OK(hipDeviceSetLimit(hipLimitMallocHeapSize, 8 << 21));
  ASSERT_OK(hipDeviceGetLimit(&value, hipLimitMallocHeapSize));
  EXPECT_EQ(value, 8U << 21);
#endif
  start("tiny-memory", {6, 2});
  ASSERT_OK(hipDeviceGetLimit(&value, hipLimitMallocHeapSize));
  EXPECT_EQ(value, 64U << 20);
}

TEST_F(Contexts, OnlyPushingOrSettingOneChangesTheDevice) {
  hipCtx_t created = nullptr;
  hipCtx_t other = nullptr;
  ASSERT_OK(hipCtxCreate(&created, 0, 1));
  EXPECT_EQ(current_device(), 0);
  ASSERT_OK(hipCtxPushCurrent(created));
  EXPECT_EQ(current_device(), 1);
  ASSERT_OK(hipDevicePrimaryCtxRetain(&other, 1));
  EXPECT_EQ(other, created);
  std::thread([] { EXPECT_EQ(hipCtxPopCurrent(nullptr), hipErrorInvalidContext); }).join();
  ASSERT_OK(hipCtxPopCurrent(&other));
  EXPECT_EQ(current_device(), 1);
  ASSERT_OK(hipCtxDestroy(created));
  EXPECT_EQ(hipCtxPopCurrent(&other), hipErrorInvalidContext);
}

TEST_F(Contexts, APrimaryOneIsActiveOnceItsDeviceHasAStream) {
  hipStream_t stream = nullptr;
  int active = -1;
  ASSERT_OK(hipStreamCreate(&stream));
  ASSERT_OK(hipDevicePrimaryCtxGetState(0, nullptr, &active));
  EXPECT_EQ(active, 1);
  ASSERT_OK(hipDevicePrimaryCtxGetState(1, nullptr, &active));
  EXPECT_EQ(active, 0);
  EXPECT_EQ(hipDevicePrimaryCtxSetFlags(0, 0), hipErrorContextAlreadyInUse);
}

TEST_F(Contexts, WhatRocmItselfLacksIsNoFinding) {
  EXPECT_EQ(hipCtxSynchronize(), hipErrorNotSupported);
}

}  // namespace
