// A machine and a ROCm release in one line, and an after hook that changes an answer.

#include <gmock/gmock.h>

#include <understudy/hip.hpp>
#include <understudy/hip_machine.hpp>

TEST(HipDeviceEnumeration, AHookHidesTheLastDevice) {
  const understudy::HipMachine machine("mi250x-node", {.rocm = "5.7"});
  int count = 0;
  {
    const auto hook =
        understudy::after<"hipGetDeviceCount">([](hipError_t&, int* answer) { --*answer; });
    ASSERT_EQ(hipGetDeviceCount(&count), hipSuccess);
    EXPECT_EQ(count, 7);
  }
  ASSERT_EQ(hipGetDeviceCount(&count), hipSuccess);
  EXPECT_EQ(count, 8);
}
