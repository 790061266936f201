// Kernels together with graphs, pools, reserved addresses and several devices.

#include <numeric>

#include "tests/mocks/gpu/compiled.hpp"

namespace {

class KernelsWith : public WithKernels {
 protected:
  void SetUp() override {
    start("pair");
    load("kernels.gfx90a_O2");
  }
};

TEST_F(KernelsWith, ACaptureRunAtEachLaunchWithTheArgumentsOfTheirNode) {
  int* values = array(64);
  hipStream_t on = stream();
  hipGraph_t graph = nullptr;
  hipGraphExec_t executable = nullptr;
  EXPECT_OK(hipStreamBeginCapture(on, hipStreamCaptureModeGlobal));
  launch("fill", {1, 64, 0, on}, values, 3, 1);
  EXPECT_OK(hipStreamEndCapture(on, &graph));
  EXPECT_OK(hipGraphInstantiateWithFlags(&executable, graph, 0));
  hipGraphNode_t node = nullptr;
  std::size_t count = 1;
  hipKernelNodeParams kernel{};
  EXPECT_OK(hipGraphGetNodes(graph, &node, &count));
  EXPECT_OK(hipGraphKernelNodeGetParams(node, &kernel));
  for (int value : {3, 8}) {
    EXPECT_OK(hipGraphLaunch(executable, nullptr));
    EXPECT_EQ(contents(values, 64), std::vector(64, value));
    value = 8;
    void* arguments[] = {kernel.kernelParams[0], &value, kernel.kernelParams[2]};
    hipKernelNodeParams changed = kernel;
    changed.kernelParams = arguments;
    EXPECT_OK(hipGraphExecKernelNodeSetParams(executable, node, &changed));
  }
  EXPECT_OK(hipGraphExecDestroy(executable));
  EXPECT_OK(hipGraphDestroy(graph));
}

TEST_F(KernelsWith, AtomicsInCommonStillFollowWhatTheHostHasWaitedForSince) {
  int* total = reinterpret_cast<int*>(managed());
  int* values = array_of(std::vector(64, 1));
  EXPECT_OK(hipMemsetAsync(total, 0, size, nullptr));
  for (int each = 0; each < 3; ++each)
    launch("sum", {1, 64, 256, stream(hipStreamDefault)}, total, values, true);
  EXPECT_OK(hipDeviceSynchronize());
  EXPECT_EQ(take_rules(), Rules{});
}

TEST_F(KernelsWith, CoherentHostMemoryLoseTheirUnsafeAtomics) {
  auto* on_device = array<float>(1);
  auto* on_host = reinterpret_cast<float*>(pinned());
  run("add_unsafely", {1, 64}, on_device);
  EXPECT_EQ(contents(on_device, 1)[0], 64);
  EXPECT_EQ(take_rules(), Rules{});
  run("add_unsafely", {1, 64}, on_host);
  EXPECT_EQ(*on_host, 0);
  EXPECT_EQ(take_rules(), Rules{"kernel-fault"});
}

TEST_F(KernelsWith, APoolMayUseABlockOnlyBetweenAnAllocationAndItsFree) {
  void* block = nullptr;
  for (const bool uses_it_too_late : {false, true}) {
    for (int round = 0; round < 3; ++round) {
      EXPECT_OK(hipMallocAsync(&block, size, nullptr));
      launch("fill", {1, 64}, block, round, 1);
      EXPECT_OK(hipFreeAsync(block, nullptr));
      if (uses_it_too_late && round == 1) launch("fill", {1, 64}, block, round, 1);
    }
    (void)hipDeviceSynchronize();
    EXPECT_EQ(take_rules(), uses_it_too_late ? Rules{"use-after-free"} : Rules{});
  }
}

TEST_F(KernelsWith, ReservedAddressesReachOnlyWhatIsMappedAndAllowed) {
  constexpr std::size_t granule = 4096;
  const hipMemAllocationProp properties{.type = hipMemAllocationTypePinned,
                                        .location = {hipMemLocationTypeDevice, 0}};
  int* range = nullptr;
  hipMemGenericAllocationHandle_t handle{};
  EXPECT_OK(hipMemAddressReserve(reinterpret_cast<void**>(&range), 3 * granule, 0, nullptr, 0));
  int* middle = range + granule / 4;
  EXPECT_OK(hipMemCreate(&handle, granule, &properties, 0));
  EXPECT_OK(hipMemMap(middle, granule, 0, handle, 0));
  const auto fill = [&](hipMemAccessFlags rights, unsigned blocks) {
    const hipMemAccessDesc grant{properties.location, rights};
    EXPECT_OK(hipMemSetAccess(middle, granule, &grant, 1));
    launch("fill", {blocks, 256}, middle, 5, 1);
    (void)hipDeviceSynchronize();
    return take_rules();
  };
  EXPECT_EQ(fill(hipMemAccessFlagsProtRead, 4), Rules{"no-peer-access"});
  EXPECT_EQ(fill(hipMemAccessFlagsProtReadWrite, 5), Rules{"out-of-bounds"});
  EXPECT_EQ(fill(hipMemAccessFlagsProtReadWrite, 4), Rules{});
  EXPECT_EQ(contents(middle, 1024), std::vector(1024, 5));
  EXPECT_OK(hipMemUnmap(middle, granule));
  EXPECT_OK(hipMemRelease(handle));
  EXPECT_OK(hipMemAddressFree(range, 3 * granule));
}

TEST_F(KernelsWith, TwoDevicesMeetAtOneBarrier) {
  auto* values = reinterpret_cast<int*>(pinned(256 * sizeof(int)));
  std::iota(values, values + 256, 0);
  void* arguments[] = {&values};
  hipModule_t second = nullptr;
  hipFunction_t second_function = nullptr;
  EXPECT_OK(hipSetDevice(1));
  EXPECT_OK(
      hipModuleLoad(&second, (std::getenv("KERNELS") + std::string("/kernels.gfx90a_O2")).c_str()));
  EXPECT_OK(hipModuleGetFunction(&second_function, second, "rotate_across_devices"));
  EXPECT_OK(hipSetDevice(0));
  hipFunctionLaunchParams parts[] = {
      {function("rotate_across_devices"), 2, 1, 1, 64, 1, 1, 0, stream(), arguments},
      {second_function, 2, 1, 1, 64, 1, 1, 0, stream(hipStreamNonBlocking, 1), arguments}};
  EXPECT_OK(hipModuleLaunchCooperativeKernelMultiDevice(parts, 2, 0));
  for (int index = 0; index < 256; ++index) ASSERT_EQ(values[index], (index + 64) % 256);
  EXPECT_OK(hipModuleUnload(second));
}

TEST_F(KernelsWith, EventsTimeWhatTheyHaveSpunFor) {
  int ticks_per_ms = 0;
  EXPECT_OK(hipDeviceGetAttribute(&ticks_per_ms, hipDeviceAttributeWallClockRate, 0));
  hipEvent_t start = record(nullptr);
  launch("delay", {}, 50LL * ticks_per_ms);
  hipEvent_t stop = record(nullptr);
  EXPECT_OK(hipEventSynchronize(stop));
  float ms = 0;
  EXPECT_OK(hipEventElapsedTime(&ms, start, stop));
  EXPECT_NEAR(ms, 55, 5);
}

}  // namespace
