// Beside another adapter, the loader finds ours through each handle that a call is given.

#include <gmock/gmock.h>

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "tests/adapters/ur-hip/fixture.hpp"

namespace understudy::tests {
namespace {

using Loader = InLoader;

TEST_F(Loader, LoadsEveryAdapterThatItWasGiven) {
  const std::string_view libraries = std::getenv("UR_ADAPTERS_FORCE_LOAD");
  EXPECT_EQ(all_adapters.size(), std::ranges::count(libraries, ',') + 1);
}

TEST_F(Loader, ReachesBuffersAndEvents) {
  ur_mem_handle_t buffer = make_buffer(64);
  const std::uint8_t pattern = 0x5a;
  ur_event_handle_t filled = nullptr;
  ASSERT_OK(urEnqueueMemBufferFill(queues[0], buffer, &pattern, 1, 0, 64, 0, nullptr, &filled));
  release_later(urEventRelease, filled);

  std::vector<std::uint8_t> bytes(64);
  ASSERT_OK(
      urEnqueueMemBufferRead(queues[1], buffer, true, 0, 64, bytes.data(), 1, &filled, nullptr));
  EXPECT_THAT(bytes, testing::Each(pattern));
}

TEST_F(Loader, ReachesPools) {
  ur_usm_pool_desc_t description{UR_STRUCTURE_TYPE_USM_POOL_DESC};
  ur_usm_pool_handle_t pool = nullptr;
  ASSERT_OK(urUSMPoolCreate(context, &description, &pool));
  release_later(urUSMPoolRelease, pool);

  void* pointer = nullptr;
  ASSERT_OK(urUSMDeviceAlloc(context, devices[1], nullptr, pool, 100, &pointer));
  ur_usm_pool_handle_t owner = nullptr;
  EXPECT_OK(urUSMGetMemAllocInfo(context, pointer, UR_USM_ALLOC_INFO_POOL, sizeof(void*), &owner,
                                 nullptr));
  EXPECT_EQ(owner, pool);
  EXPECT_OK(urUSMFree(context, pointer));
}

TEST_F(Loader, IsToldThatImagesAreUnsupported) {
  const ur_image_format_t format{};
  const ur_image_desc_t description{};
  ur_mem_handle_t image = nullptr;
  EXPECT_EQ(urMemImageCreate(context, 0, &format, &description, nullptr, &image),
            UR_RESULT_ERROR_UNSUPPORTED_FEATURE);
}

}  // namespace
}  // namespace understudy::tests
