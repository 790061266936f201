// Every call here goes through the real loader, which is linked ahead of the mock.

#include <dlfcn.h>

#include "generated/ur_renames.hpp"
#include "tests/mocks/ur/fixture.hpp"

namespace {

TEST(Loader, ReachesTheMockAndItsHooks) {
  Dl_info library{};
  ASSERT_NE(dladdr(reinterpret_cast<void*>(&urContextCreate), &library), 0);
  ASSERT_THAT(library.dli_fname, testing::HasSubstr("libur_loader"));

  const understudy::UrMachine machine(3);
  ASSERT_OK(urLoaderInit(0, nullptr));
  ur_adapter_handle_t adapter = nullptr;
  ASSERT_OK(urAdapterGet(1, &adapter, nullptr));
  ur_platform_handle_t platform = nullptr;
  ASSERT_OK(understudy::get_platforms(adapter, 1, &platform, nullptr));
  std::vector<ur_device_handle_t> devices(3);
  ASSERT_OK(urDeviceGet(platform, UR_DEVICE_TYPE_GPU, 3, devices.data(), nullptr));

  const auto hook =
      understudy::fail<"urContextCreate">(UR_RESULT_ERROR_DEVICE_LOST, understudy::on_call(1));
  ur_context_handle_t context = nullptr;
  EXPECT_EQ(urContextCreate(3, devices.data(), nullptr, &context), UR_RESULT_ERROR_DEVICE_LOST);
  ASSERT_OK(urContextCreate(3, devices.data(), nullptr, &context));
  EXPECT_EQ(ask<uint32_t>(urContextGetInfo, context, UR_CONTEXT_INFO_NUM_DEVICES), 3);
  EXPECT_OK(urContextRelease(context));
  EXPECT_OK(urAdapterRelease(adapter));
  EXPECT_OK(urLoaderTearDown());
}

}  // namespace
