// Cases that behave as cases do on a shared GPU. Each notes its process in the file "starts".

#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <fstream>
#include <understudy/case.hpp>

#include "harness/support/files.hpp"

namespace {

bool device_has_faulted = false;

class gpu : public testing::Test {
  void SetUp() override {
    const std::string name = testing::UnitTest::GetInstance()->current_test_info()->name();
    if (!understudy::cases::simulator().met) {  // where each failure is tried afterwards
      understudy::files::append("starts", name + " " + std::to_string(getpid()) + "\n");
    }
    ASSERT_FALSE(device_has_faulted);
  }
};

TEST_F(gpu, DISABLED_ComesFirst) {}

TEST_F(gpu, Passes) {}

TEST_F(gpu, NeedsTheSimulator) { NEEDS(understudy::cases::simulator()); }

TEST_F(gpu, FaultsTheDevice) {
  device_has_faulted = true;
  FAIL() << "an illegal address";
}

TEST_F(gpu, FollowsTheFault) {}

TEST_F(gpu, Crashes) { std::abort(); }

bool heap_is_spoiled = false;

TEST_F(gpu, SpoilsTheHeap) { heap_is_spoiled = true; }

TEST_F(gpu, UsesTheHeap) {
  if (heap_is_spoiled) std::abort();
}

TEST_F(gpu, UsesTheHeapToo) {
  if (heap_is_spoiled) std::raise(SIGSEGV);
}

void fail_once(const char* message) {
  if (std::ifstream("has-failed")) return;
  understudy::files::append("has-failed", "yes");
  FAIL() << message;
}

TEST_F(gpu, FailsOnce) {
  fail_once("hipMalloc returned hipErrorOutOfMemory: another job had the memory");
}

TEST_F(gpu, RacesOnce) { fail_once("3 of 64 bytes are wrong"); }

TEST_F(gpu, Hangs) { pause(); }

}  // namespace

int main(int argc, char** argv) {
  // Since 1.14 GoogleTest may run cases in another order than it lists them. This makes any do so.
  if (const char* seed = std::getenv("SHUFFLE_SEED")) {
    testing::GTEST_FLAG(shuffle) = true;
    testing::GTEST_FLAG(random_seed) = std::stoi(seed);
  }
  return understudy::cases::run_suite(argc, argv, {.name = "shared"});
}
