#include <sys/mman.h>

#include <cstring>
#include <understudy/detail/hook_core.hpp>

#include "harness/code_object/writer.hpp"
#include "tests/harness/scratch_folder.hpp"
#include "tests/hip_api/simulated.hpp"

// Its header also brings in device code.
hipError_t hipExtModuleLaunchKernel(hipFunction_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t,
                                    uint32_t, size_t, hipStream_t, void**, void**, hipEvent_t,
                                    hipEvent_t, uint32_t);

namespace {

namespace code_object = understudy::code_object;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using understudy::KernelLaunch;

std::vector<std::byte> image_for(const std::string& target) {
  return code_object::write_elf({.target = target,
                                 .kernels = {{.name = "store",
                                              .arguments = code_object::packed_arguments({8, 4}),
                                              .max_block_threads = 512,
                                              .shared_bytes = 1024,
                                              .vector_registers = 128,
                                              .needs_whole_blocks = true}},
                                 .globals = {{"seed", 4, {std::byte{42}}}}});
}

/// `store(int* target, int value)` is loaded on device 0, with a body that does what it says.
class Modules : public Simulated {
 protected:
  void SetUp() override { load_under({6, 3}); }

  void load_under(understudy::RocmVersion rocm) {
    start("pair", rocm);
    ASSERT_OK(hipModuleLoadData(&module_, image_for("gfx90a").data()));
    ASSERT_OK(hipModuleGetFunction(&store_, module_, "store"));
    ASSERT_OK(hipMalloc(&target_, sizeof(int)));
    simulator().set_kernel_body("store", [](KernelLaunch& launch) {
      for (int& each : launch.write(launch.argument<int*>(0), 1)) each = launch.argument<int>(1);
    });
  }

  hipError_t launch(dim3 grid = 1, dim3 block = 1, unsigned shared_bytes = 0,
                    hipStream_t stream = nullptr) {
    return hipModuleLaunchKernel(store_, grid.x, grid.y, grid.z, block.x, block.y, block.z,
                                 shared_bytes, stream, parameters_, nullptr);
  }

  static int read(const void* device_pointer) {
    int value = -1;
    EXPECT_EQ(hipMemcpy(&value, device_pointer, sizeof value, hipMemcpyDeviceToHost), hipSuccess);
    return value;
  }

  hipModule_t module_ = nullptr;
  hipFunction_t store_ = nullptr;
  int* target_ = nullptr;
  int value_ = 7;
  void* parameters_[2] = {&target_, &value_};
};

using Launches = Modules;

TEST_F(Modules, CodeForAnotherGpuIsRefused) {
  hipModule_t other = nullptr;
  EXPECT_EQ(hipModuleLoadData(&other, image_for("gfx942").data()), hipErrorNoBinaryForGpu);
  EXPECT_EQ(hipModuleLoadData(&other, image_for("gfx90a:xnack+").data()), hipErrorNoBinaryForGpu);
  EXPECT_EQ(hipModuleLoadData(&other, code_object::write_bundle({{"gfx908"}}).data()),
            hipErrorNoBinaryForGpu);
  EXPECT_EQ(other, nullptr);
}

TEST_F(Modules, SpirvIsAGapAndSaysSo) {
  EXPECT_EQ(hipModuleLoadData(&module_, code_object::write_bundle({{"amdgcnspirv"}}).data()),
            hipErrorNotSupported);
  EXPECT_THAT(take_rules(), ElementsAre("unmodelled"));
}

TEST_F(Modules, AnImageThatEndsAtUnreadableMemoryIsRefused) {
  const std::size_t page = sysconf(_SC_PAGESIZE);
  auto* const pages = static_cast<char*>(
      mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  ASSERT_EQ(mprotect(pages + page, page, PROT_NONE), 0);
  std::memcpy(pages + page - 100, image_for("gfx90a").data(), 100);
  EXPECT_EQ(hipModuleLoadData(&module_, pages + page - 100), hipErrorInvalidImage);
  EXPECT_EQ(hipModuleLoadData(&module_, pages + page), hipErrorInvalidImage);
  EXPECT_EQ(hipModuleLoadData(&module_, ".version 7.0"), hipErrorInvalidImage);
  EXPECT_EQ(hipModuleLoadData(&module_, nullptr), hipErrorInvalidValue);
  munmap(pages, 2 * page);
}

TEST_F(Modules, AFileIsLoadedOrItsFaultNamed) {
  ScratchFolder folder;
  const auto image = image_for("gfx90a");
  const auto good =
      folder.write("good", {reinterpret_cast<const char*>(image.data()), image.size()});
  const auto empty = folder.write("empty", "");
  EXPECT_EQ(hipModuleLoad(&module_, good.c_str()), hipSuccess);
  EXPECT_EQ(hipModuleLoad(&module_, (folder.path() / "absent").c_str()), hipErrorFileNotFound);
  EXPECT_EQ(hipModuleLoad(&module_, empty.c_str()), hipErrorInvalidValue);
  start("pair", {7, 0});
  EXPECT_EQ(hipModuleLoad(&module_, empty.c_str()), hipErrorInvalidImage);
}

TEST_F(Modules, NamesAreLookedUp) {
  hipFunction_t again = nullptr;
  ASSERT_OK(hipModuleGetFunction(&again, module_, "store"));
  EXPECT_EQ(again, store_);
  EXPECT_STREQ(hipKernelNameRef(store_), "store");
  EXPECT_EQ(hipModuleGetFunction(&again, module_, "store_with_offset"), hipErrorNotFound);
  EXPECT_EQ(hipModuleGetFunction(&again, module_, ""), hipErrorInvalidValue);
  EXPECT_EQ(hipModuleGetFunction(&again, nullptr, "store"), hipErrorInvalidHandle);
}

TEST_F(Modules, AGlobalIsDeviceMemoryWithItsInitialValue) {
  void* address = nullptr;
  size_t size_bytes = 0;
  ASSERT_OK(hipModuleGetGlobal(&address, &size_bytes, module_, "seed"));
  EXPECT_EQ(size_bytes, 4U);
  EXPECT_EQ(read(address), 42);
  EXPECT_EQ(hipModuleGetGlobal(&address, nullptr, module_, "store"), hipErrorNotFound);
  EXPECT_EQ(hipModuleGetGlobal(nullptr, nullptr, module_, "seed"), hipErrorInvalidValue);
}

TEST_F(Modules, OneThatIsNotUnloadedIsALeak) {
  ASSERT_OK(hipFree(target_));
  simulator().report_leaks();
  EXPECT_THAT(take_rules(), ElementsAre("leak-module"));
}

TEST_F(Modules, UnloadingLeavesNothingAndKillsItsFunctions) {
  void* address = nullptr;
  ASSERT_OK(hipModuleGetGlobal(&address, nullptr, module_, "seed"));
  ASSERT_OK(hipFree(target_));
  ASSERT_OK(hipModuleUnload(module_));
  simulator().report_leaks();
  EXPECT_THAT(take_rules(), IsEmpty());
  EXPECT_EQ(launch(), hipErrorInvalidHandle);
  EXPECT_EQ(hipModuleUnload(module_), hipErrorNotFound);
  EXPECT_THAT(take_rules(), ElementsAre("use-after-free", "use-after-free"));
}

TEST_F(Modules, UseFromAnotherDeviceIsAFindingButUnloadingIsNot) {
  int value = 0;
  ASSERT_OK(hipSetDevice(1));
  EXPECT_EQ(hipModuleGetFunction(&store_, module_, "store"), hipErrorInvalidDevice);
  EXPECT_EQ(hipFuncGetAttribute(&value, HIP_FUNC_ATTRIBUTE_NUM_REGS, store_),
            hipErrorInvalidDevice);
  EXPECT_EQ(launch(), hipErrorInvalidDevice);
  EXPECT_THAT(take_rules(), ElementsAre("wrong-device", "wrong-device", "wrong-device"));
  EXPECT_EQ(hipModuleUnload(module_), hipSuccess);
}

TEST_F(Modules, AttributesComeFromTheMetadata) {
  const auto attribute = [&](hipFunction_attribute which) {
    int value = -1;
    EXPECT_EQ(hipFuncGetAttribute(&value, which, store_), hipSuccess);
    return value;
  };
  EXPECT_EQ(attribute(HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK), 512);
  EXPECT_EQ(attribute(HIP_FUNC_ATTRIBUTE_NUM_REGS), 128);
  EXPECT_EQ(attribute(HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES), 1024);
  EXPECT_EQ(attribute(HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES), 63 * 1024);
}

// At 128 of 512 registers a SIMD holds 4 waves, and a compute unit 16 waves of 64 threads.
TEST_F(Modules, OccupancyIsLimitedByRegistersAndSharedMemory) {
  const auto blocks = [&](int threads, size_t shared_bytes) {
    int count = -1;
    EXPECT_EQ(
        hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(&count, store_, threads, shared_bytes),
        hipSuccess);
    return count;
  };
  EXPECT_EQ(blocks(64, 0), 16);
  EXPECT_EQ(blocks(65, 0), 8);
  EXPECT_EQ(blocks(64, 31 << 10), 2);
  EXPECT_EQ(blocks(1025, 0), 0);
  int grid = 0;
  int block = 0;
  ASSERT_OK(hipModuleOccupancyMaxPotentialBlockSize(&grid, &block, store_, 0, 256));
  EXPECT_EQ(block, 256);
  EXPECT_EQ(grid, 104 * 4);
}

TEST_F(Launches, ABodySeesTheLaunchAsItWasMade) {
  std::vector<unsigned> seen;
  simulator().set_kernel_body("store", [&](KernelLaunch& launch) {
    seen = {launch.grid_blocks()[1], launch.block_threads()[2],
            static_cast<unsigned>(launch.shared_bytes()), launch.argument<unsigned>(1)};
  });
  simulator().hold_stream(nullptr);
  ASSERT_OK(launch({1, 2, 3}, {4, 5, 6}, 96));
  value_ = 8;
  EXPECT_THAT(seen, IsEmpty());
  simulator().release_stream(nullptr);
  ASSERT_OK(hipDeviceSynchronize());
  EXPECT_THAT(seen, ElementsAre(2, 6, 96, 7));
}

TEST_F(Launches, ArgumentsMayComeInOneBuffer) {
  struct {
    int* target;
    int value;
  } buffer{target_, 9};
  size_t size_bytes = sizeof buffer;
  void* extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &buffer, HIP_LAUNCH_PARAM_BUFFER_SIZE,
                   &size_bytes, HIP_LAUNCH_PARAM_END};
  const auto launch_with = [&](void** parameters, void** packed) {
    return hipModuleLaunchKernel(store_, 1, 1, 1, 1, 1, 1, 0, nullptr, parameters, packed);
  };
  ASSERT_OK(launch_with(nullptr, extra));
  EXPECT_EQ(read(target_), 9);
  EXPECT_EQ(launch_with(parameters_, extra), hipErrorInvalidValue);
  EXPECT_EQ(launch_with(nullptr, nullptr), hipErrorInvalidValue);
  EXPECT_EQ(launch_with(nullptr, extra + 2), hipErrorInvalidValue);
}

TEST_F(Launches, EachReleaseRefusesInItsOwnWords) {
  const auto answers = [&](understudy::RocmVersion rocm) {
    load_under(rocm);
    return std::vector{launch(0),      launch(1, 1025),     launch({1, 1U << 22}),
                       launch(1, 513), launch(1U << 30, 4), launch(1, 1, 65 << 10)};
  };
  const auto value = hipErrorInvalidValue;
  const auto shape = hipErrorInvalidConfiguration;
  const auto bound = hipErrorLaunchFailure;
  EXPECT_THAT(answers({5, 7}), ElementsAre(value, value, hipSuccess, bound, shape, value));
  EXPECT_THAT(answers({6, 2}), ElementsAre(shape, value, value, bound, shape, value));
  EXPECT_THAT(answers({7, 0}), ElementsAre(value, shape, value, bound, shape, value));
}

TEST_F(Launches, TheStreamDecidesTheDevice) {
  hipStream_t stream = nullptr;
  ASSERT_OK(hipStreamCreate(&stream));
  ASSERT_OK(hipSetDevice(1));
  ASSERT_OK(launch(1, 1, 0, stream));
  ASSERT_OK(hipStreamSynchronize(stream));
  EXPECT_EQ(read(target_), 7);
  ASSERT_OK(hipStreamDestroy(stream));
  EXPECT_EQ(launch(1, 1, 0, stream), hipErrorInvalidValue);
  EXPECT_THAT(take_rules(), ElementsAre("use-after-free"));
}

TEST_F(Launches, APeersMemoryNeedsAccessEnabled) {
  ASSERT_OK(hipSetDevice(1));
  ASSERT_OK(hipMalloc(&target_, sizeof(int)));
  ASSERT_OK(hipSetDevice(0));
  ASSERT_OK(launch());
  ASSERT_OK(hipDeviceSynchronize());
  EXPECT_THAT(take_rules(), ElementsAre("no-peer-access"));
  ASSERT_OK(hipDeviceEnablePeerAccess(1, 0));
  ASSERT_OK(launch());
  ASSERT_OK(hipDeviceSynchronize());
  EXPECT_EQ(read(target_), 7);
}

TEST_F(Launches, TheExtendedCallCountsThreadsAndTimesTheKernel) {
  hipEvent_t begin = nullptr;
  hipEvent_t end = nullptr;
  ASSERT_OK(hipEventCreate(&begin));
  ASSERT_OK(hipEventCreate(&end));
  const auto launch_threads = [&](unsigned threads) {
    return hipExtModuleLaunchKernel(store_, threads, 1, 1, 64, 1, 1, 0, nullptr, parameters_,
                                    nullptr, begin, end, 0);
  };
  EXPECT_EQ(launch_threads(100), hipErrorInvalidValue);
  ASSERT_OK(launch_threads(128));
  float elapsed_ms = 0;
  ASSERT_OK(hipEventSynchronize(end));
  ASSERT_OK(hipEventElapsedTime(&elapsed_ms, begin, end));
  EXPECT_GT(elapsed_ms, 0);
}

TEST_F(Launches, ABodyThatThrowsFailsTheTest) {
  static std::string failure;
  const auto earlier =
      understudy::set_failure_reporter([](std::string_view why) { failure = why; });
  simulator().set_kernel_body("store", [](KernelLaunch& launch) { (void)launch.argument<int>(2); });
  EXPECT_EQ(launch(), hipSuccess);
  EXPECT_EQ(hipDeviceSynchronize(), hipSuccess);
  understudy::set_failure_reporter(earlier);
  EXPECT_THAT(failure, HasSubstr("kernel store threw: there is no argument 2"));
}

}  // namespace
