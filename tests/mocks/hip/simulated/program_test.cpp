// A program that clang built from kernels.hip, with its fat binary, stubs and variables.

#include <array>

#include "tests/mocks/hip/kernels.hpp"
#include "tests/mocks/hip/simulated/simulated.hpp"

namespace {

using ::testing::ElementsAre;
using understudy::KernelLaunch;
using Program = Simulated;

int counter() {
  int value = -1;
  EXPECT_EQ(hipMemcpyFromSymbol(&value, program::counter_symbol(), sizeof value), hipSuccess);
  return value;
}

TEST_F(Program, AKernelsBodyIsFoundByAnyOfItsNames) {
  for (const char* name : {"_ZN4blas5scaleIfEEvPT_S1_i", "blas::scale<float>", "blas::scale"}) {
    start("pair");
    simulator().set_kernel_body(name, [](KernelLaunch& launch) {
      EXPECT_EQ(launch.shared_bytes(), 32U);
      for (float& value : launch.write(launch.argument<float*>(0), launch.argument<int>(2))) {
        value *= launch.argument<float>(1);
      }
    });
    std::array<float, 3> values{1, 2, 3};
    float* on_device = nullptr;
    ASSERT_OK(hipMalloc(&on_device, sizeof values));
    ASSERT_OK(hipMemcpy(on_device, values.data(), sizeof values, hipMemcpyHostToDevice));
    program::launch_scale(on_device, 10, 2, 1, 64);
    ASSERT_OK(hipGetLastError());
    ASSERT_OK(hipMemcpy(values.data(), on_device, sizeof values, hipMemcpyDeviceToHost));
    EXPECT_THAT(values, ElementsAre(10, 20, 3)) << name;
  }
}

TEST_F(Program, ARefusedLaunchIsTheLastError) {
  program::launch_scale(nullptr, 1, 0, 0, 64);
  EXPECT_EQ(hipGetLastError(), hipErrorInvalidConfiguration);
  EXPECT_EQ(hipLaunchKernel(program::counter_symbol(), 1, 1, nullptr, 0, nullptr),
            hipErrorInvalidDeviceFunction);
}

TEST_F(Program, ItRunsOnlyOnTheGpusThatItWasBuiltFor) {
  start("mixed");
  program::launch_scale(nullptr, 1, 0, 1, 64);
  EXPECT_EQ(hipGetLastError(), hipSuccess);
  ASSERT_OK(hipSetDevice(1));
  program::launch_scale(nullptr, 1, 0, 1, 64);
  EXPECT_EQ(hipGetLastError(), hipErrorInvalidDeviceFunction);
  const auto findings = understudy::take_findings();
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_THAT(findings[0].message,
              testing::HasSubstr("did not run, since the program has no code"));
}

TEST_F(Program, MissingCodeIsAFindingForEveryKindOfLaunchAndForNoQuery) {
  start("mi100");
  const void* const kernel = program::scale_kernel();
  hipFuncAttributes attributes{};
  EXPECT_EQ(hipFuncGetAttributes(&attributes, kernel), hipErrorInvalidKernelFile);
  EXPECT_EQ(take_rules(), Rules{});

  hipLaunchParams part{.func = const_cast<void*>(kernel)};
  ASSERT_OK(hipStreamCreate(&part.stream));
  ASSERT_OK(hipConfigureCall(1, 64, 0, nullptr));
  EXPECT_EQ(hipLaunchByPtr(kernel), hipErrorInvalidDeviceFunction);
  EXPECT_EQ(hipLaunchCooperativeKernel(kernel, 1, 1, nullptr, 0, nullptr),
            hipErrorInvalidKernelFile);
  EXPECT_EQ(hipExtLaunchMultiKernelMultiDevice(&part, 1, 0), hipErrorInvalidDeviceFunction);
  EXPECT_EQ(take_rules(), Rules(3, "kernel-fault"));
}

TEST_F(Program, EachDeviceHasItsOwnCopyOfAVariable) {
  const int changed = 11;
  ASSERT_OK(hipMemcpyToSymbol(program::counter_symbol(), &changed, sizeof changed));
  EXPECT_EQ(counter(), 11);
  ASSERT_OK(hipSetDevice(1));
  EXPECT_EQ(counter(), 7);
  simulator().report_leaks();
}

TEST_F(Program, ACopyMustFitItsVariable) {
  const int value = 0;
  const void* const symbol = program::counter_symbol();
  EXPECT_EQ(hipMemcpyToSymbol(static_cast<const void*>(&value), &value, 4), hipErrorInvalidSymbol);
  EXPECT_EQ(hipMemcpyToSymbol(symbol, &value, 4, 0, hipMemcpyDeviceToHost),
            hipErrorInvalidMemcpyDirection);
  EXPECT_EQ(hipMemcpyToSymbol(symbol, &value, 3, 1), hipSuccess);
  EXPECT_EQ(hipMemcpyToSymbol(symbol, &value, 4, 1), hipErrorInvalidValue);
  EXPECT_THAT(take_rules(), ElementsAre("out-of-bounds"));
}

TEST_F(Program, AManagedVariableIsSharedWithKernelsAndSurvivesAReset) {
  EXPECT_EQ(program::tally_variable(), 5);
  simulator().set_kernel_body("blas::scale", [](KernelLaunch& launch) {
    for (int& tally : launch.write(&program::tally_variable(), 1)) ++tally;
  });
  program::launch_scale(nullptr, 1, 0, 1, 64);
  ASSERT_OK(hipDeviceSynchronize());
  EXPECT_EQ(program::tally_variable(), 6);
  start("pair");
  EXPECT_EQ(program::tally_variable(), 5);
}

TEST_F(Program, DeclaringATextureIsNoFinding) {
  const texture<float, 1> declared;
  EXPECT_EQ(declared.channelDesc.x, 32);
  EXPECT_EQ(declared.channelDesc.y, 0);
  EXPECT_EQ(declared.channelDesc.f, hipChannelFormatKindFloat);
}

TEST_F(Program, TheOldThreeCallLaunchWorks) {
  int count = 0;
  simulator().set_kernel_body("blas::scale",
                              [&](KernelLaunch& launch) { count = launch.argument<int>(2); });
  const int three = 3;
  ASSERT_OK(hipConfigureCall(1, 64, 0, nullptr));
  ASSERT_OK(hipSetupArgument(&three, sizeof three, 12));
  ASSERT_OK(hipLaunchByPtr(program::scale_kernel()));
  ASSERT_OK(hipDeviceSynchronize());
  EXPECT_EQ(count, 3);
  EXPECT_EQ(hipLaunchByPtr(program::scale_kernel()), hipErrorMissingConfiguration);
}

TEST_F(Program, ACooperativeGridMustFitTheDeviceAtOnce) {
  int grid = 0;
  int block = 0;
  ASSERT_OK(hipOccupancyMaxPotentialBlockSize(&grid, &block, program::scale_kernel(), 0, 0));
  std::uint64_t zero = 0;
  void* arguments[] = {&zero, &zero, &zero};
  EXPECT_EQ(hipLaunchCooperativeKernel(program::scale_kernel(), grid, block, arguments, 0, nullptr),
            hipSuccess);
  EXPECT_EQ(
      hipLaunchCooperativeKernel(program::scale_kernel(), grid + 1, block, arguments, 0, nullptr),
      hipErrorCooperativeLaunchTooLarge);
  hipFuncAttributes attributes{};
  ASSERT_OK(hipFuncGetAttributes(&attributes, program::scale_kernel()));
  EXPECT_EQ(attributes.maxThreadsPerBlock, 1024);
}

}  // namespace
