#include <gtest/gtest.h>
#include <hip/hip_runtime_api.h>
#include <mpl_gpu.h>

namespace {

int hook_calls = 0;

TEST(LinkedAfterHip, OwnFreeStillRunsHooksAndTheProgramsDoesNot) {
  ASSERT_EQ(MPL_gpu_free_hook_register([](void*) { ++hook_calls; }), MPL_SUCCESS);
  void* memory = nullptr;
  ASSERT_EQ(MPL_gpu_malloc(&memory, 64, 0), MPL_SUCCESS);
  EXPECT_EQ(MPL_gpu_free(memory), MPL_SUCCESS);
  EXPECT_EQ(hook_calls, 1);

  ASSERT_EQ(hipMalloc(&memory, 64), hipSuccess);
  EXPECT_EQ(hipFree(memory), hipSuccess);
  EXPECT_EQ(hook_calls, 1);
}

}  // namespace
