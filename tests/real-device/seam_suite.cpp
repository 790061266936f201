// Cases for the forwarder over a runtime that is not the simulator, and that only has memory.

#include <hip/hip_runtime_api.h>

#include <cstdlib>
#include <understudy/case.hpp>

namespace {

void* allocate() {
  void* memory = nullptr;
  EXPECT_EQ(hipMalloc(&memory, 64), hipSuccess);
  return memory;
}

TEST(batch, IsTidy) { EXPECT_EQ(hipFree(allocate()), hipSuccess); }

TEST(batch, Leaks) { allocate(); }

TEST(batch, FollowsALeak) { EXPECT_EQ(hipFree(allocate()), hipSuccess); }

TEST(batch, LeaksInTheSamePlace) { allocate(); }

TEST(batch, NeedsWhatTheSimulatorHas) { EXPECT_EQ(hipDeviceSynchronize(), hipSuccess); }

TEST(batch, NeedsWhatNeitherHas) {
  if (hipDeviceSynchronize() == hipSuccess) FAIL() << "on the simulator";
  FAIL() << "on hardware";
}

TEST(batch, NeedsHardware) {
  NEEDS((understudy::cases::Need{!understudy::cases::simulator().met, "hardware"}));
  FAIL();
}

TEST(night, Races) {
  const char* night = std::getenv("NIGHT");
  if (night == nullptr) return;
  const bool is_lost = understudy::cases::simulator().met || night == std::string("lost");
  EXPECT_FALSE(is_lost);
  if (understudy::cases::simulator().met) allocate();
}

}  // namespace

int main(int argc, char** argv) {
  return understudy::cases::run_suite(argc, argv, {.name = "seam"});
}
