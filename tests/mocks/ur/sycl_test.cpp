// The real SYCL runtime on the mock. The DISABLED_ tests misbehave on purpose, for sycl_main.sh.

#include <gmock/gmock.h>

#include <helpers/ScopedEnvVar.hpp>
#include <helpers/TestKernel.hpp>
#include <helpers/UrMock.hpp>
#include <numeric>
#include <sycl/usm.hpp>
#include <understudy/matchers.hpp>

class NeedsACpu;
MOCK_INTEGRATION_HEADER(NeedsACpu)

namespace {

using sycl::unittest::UrMock;

TEST(Sycl, AQueueAllocatesCopiesFillsAndWaits) {
  const UrMock<> mock;
  const understudy::UrMachine leak_check;
  sycl::queue queue;
  int* device = sycl::malloc_device<int>(6, queue);
  std::vector<int> host(6);
  std::iota(host.begin(), host.end(), 1);
  const sycl::event copied = queue.memcpy(device, host.data(), 6 * sizeof(int));
  const sycl::event filled = queue.fill(device + 1, 9, 2, copied);
  const sycl::event cleared = queue.memset(device + 4, 0, sizeof(int), filled);
  queue.copy(device, host.data(), 6, cleared).wait_and_throw();
  EXPECT_THAT(host, testing::ElementsAre(1, 9, 9, 4, 0, 6));
  EXPECT_EQ(sycl::get_pointer_type(device, queue.get_context()), sycl::usm::alloc::device);
  sycl::free(device, queue);
}

TEST(Sycl, TheDevicesAreThoseOfTheMachine) {
  const UrMock<sycl::backend::ext_oneapi_hip> mock;
  const understudy::UrMachine machine("mi250x-node");
  const auto devices = sycl::device::get_devices();
  ASSERT_EQ(devices.size(), 8);
  EXPECT_EQ(devices[7].get_backend(), sycl::backend::ext_oneapi_hip);
  EXPECT_THAT(devices[7].get_info<sycl::info::device::name>(), testing::HasSubstr("MI250"));
  EXPECT_THAT(devices[7].get_info<sycl::info::device::sub_group_sizes>(), testing::ElementsAre(64));
  EXPECT_TRUE(devices[7].has(sycl::aspect::fp64));
  EXPECT_TRUE(devices[7].has(sycl::aspect::usm_shared_allocations));
}

understudy::UrMachine three_back_ends() {
  return understudy::UrMachine({{2, {UR_DEVICE_TYPE_CPU, UR_DEVICE_TYPE_GPU}},  // OpenCL
                                {1, {UR_DEVICE_TYPE_GPU, UR_DEVICE_TYPE_GPU}},  // Level Zero
                                {4, {}}});
}

TEST(Sycl, ASelectorChoosesAmongBackEndsAndTypes) {
  const UrMock<> mock;
  const understudy::UrMachine machine = three_back_ends();
  EXPECT_EQ(machine.platforms().size(), 3);
  EXPECT_EQ(sycl::device::get_devices().size(), 4);
  EXPECT_EQ(sycl::device(sycl::gpu_selector_v).get_backend(), sycl::backend::ext_oneapi_level_zero);
  const sycl::device cpu(sycl::cpu_selector_v);
  EXPECT_EQ(cpu.get_backend(), sycl::backend::opencl);
  EXPECT_EQ(cpu.get_platform().get_devices().size(), 2);
}

TEST(Sycl, TheEnvironmentFiltersThem) {
  const sycl::unittest::ScopedEnvVar filter("ONEAPI_DEVICE_SELECTOR", "opencl:cpu", [] {});
  const UrMock<> mock;
  const understudy::UrMachine machine = three_back_ends();
  ASSERT_EQ(sycl::device::get_devices().size(), 1);
  EXPECT_TRUE(sycl::device().is_cpu());
}

TEST(Sycl, AMockKernelIsBuiltAndLaunched) {
  const UrMock<> mock;
  const understudy::CallLog log;
  sycl::queue().single_task<TestKernel>([] {}).wait();
  EXPECT_THAT(log, understudy::HasCallsInOrder(understudy::CallTo<"urProgramCreateWithIL">(),
                                               understudy::CallTo<"urKernelCreate">()));
}

TEST(Sycl, AnImagesPropertiesReachTheRuntime) {
  namespace unittest = sycl::unittest;
  const UrMock<> mock;
  const understudy::UrMachine machine = three_back_ends();
  unittest::MockPropertySet properties;
  unittest::addDeviceRequirementsProps(properties, {sycl::aspect::cpu});
  const unittest::MockDeviceImage image(unittest::makeEmptyKernels({"NeedsACpu"}), properties);
  const unittest::MockDeviceImageArray<1> registered(&image);
  EXPECT_TRUE(sycl::is_compatible<NeedsACpu>(sycl::device(sycl::cpu_selector_v)));
  EXPECT_FALSE(sycl::is_compatible<NeedsACpu>(sycl::device(sycl::gpu_selector_v)));
}

ur_result_t answer_as_a_cpu(void* params) {
  const auto& call = *static_cast<ur_device_get_info_params_t*>(params);
  const ur_result_t result = sycl::unittest::MockAdapter::mock_urDeviceGetInfo(params);
  if (*call.ppropName == UR_DEVICE_INFO_TYPE && *call.ppPropValue != nullptr) {
    *static_cast<ur_device_type_t*>(*call.ppPropValue) = UR_DEVICE_TYPE_CPU;
  }
  return result;
}

TEST(Sycl, ACallbackForwardsToTheDefault) {
  const UrMock<> mock;
  mock::getCallbacks().set_replace_callback("urDeviceGetInfo", answer_as_a_cpu);
  const sycl::device device;
  EXPECT_TRUE(device.is_cpu());
  EXPECT_EQ(device.get_info<sycl::info::device::name>(), "Mock device");
}

TEST(Sycl, UrMockAloneLetsALeakPass) {
  const UrMock<> mock;
  EXPECT_NE(sycl::malloc_device(8, sycl::queue()), nullptr);
}

TEST(DISABLED_Bad, Leaks) {
  const UrMock<> mock;
  const understudy::UrMachine leak_check;
  EXPECT_NE(sycl::malloc_device(8, sycl::queue()), nullptr);
}

TEST(DISABLED_Bad, FreesTwice) {
  const UrMock<> mock;
  void* memory = nullptr;
  urUSMHostAlloc(nullptr, nullptr, nullptr, 8, &memory);
  urUSMFree(nullptr, memory);
  urUSMFree(nullptr, memory);
}

TEST(DISABLED_Bad, Crashes) { std::abort(); }

TEST(DISABLED_Bad, Skips) { GTEST_SKIP(); }

}  // namespace
