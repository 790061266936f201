#include <gmock/gmock.h>

#include <cmath>
#include <numeric>
#include <thread>

#include "tests/mocks/gpu/compiled.hpp"

namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using Numbers = std::vector<int>;

Numbers counting(std::size_t count) {
  Numbers numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

class Launches : public OnEachBuild {
  void SetUp() override { start_with("kernels"); }
};

TEST_P(Launches, EachWorkItemKnowsItsPlace) {
  constexpr unsigned width = 3 * 5, height = 2 * 7, depth = 2 * 3, count = width * height * depth;
  auto* places = array<std::array<unsigned, 3>>(count);
  run("place", {{3, 2, 2}, {5, 7, 3}}, places);
  unsigned index = 0;
  for (const auto& place : contents(places, count)) {
    ASSERT_THAT(place, ElementsAre(index % width, index / width % height, index / width / height));
    ++index;
  }
}

TEST_P(Launches, BarriersAndDynamicSharedMemoryMakeAReduction) {
  int* total = array(1);
  run("sum", {4, 256, 1024}, total, array_of(counting(1024)), true);
  EXPECT_THAT(contents(total, 1), ElementsAre(1023 * 512));
}

TEST_P(Launches, LanesExchangeValues) {
  int* results = array(320);
  run("across_lanes", {1, 64}, results);
  const Numbers got = contents(results, 320);
  for (int lane = 0; lane < 64; ++lane) {
    EXPECT_THAT(
        (Numbers{got[lane], got[64 + lane], got[128 + lane], got[192 + lane], got[256 + lane]}),
        ElementsAre(63 - lane, lane ^ 5, (lane + 2) / 3, lane % 16 < 2 ? -1 : lane - 2, lane ^ 1));
  }
}

TEST_P(Launches, AtomicsLoseNoUpdate) {
  int* numbers = array(3);
  auto* real = array<float>(1);
  auto* wide = array<std::uint64_t>(1);
  run("atomics", {3, 100}, numbers, real, wide);
  EXPECT_THAT(contents(numbers, 3), ElementsAre(299, -100, 600));
  EXPECT_THAT(contents(real, 1), ElementsAre(150));
  EXPECT_THAT(contents(wide, 1), ElementsAre(std::uint64_t{300} << 32));
}

TEST_P(Launches, MatrixInstructionsMultiply) {
  std::vector<float> a(64);
  std::iota(a.begin(), a.end(), -20.0F);
  const std::vector<float> b(a.rbegin(), a.rend());
  auto* product = array<float>(256);
  run("multiply", {1, 64}, product, array_of(a), array_of(b));
  const std::vector<float> got = contents(product, 256);
  for (int index = 0; index < 256; ++index) {
    float wanted = 0;
    for (int k = 0; k < 4; ++k) wanted += a[index / 16 * 4 + k] * b[k * 16 + index % 16];
    ASSERT_EQ(got[index], wanted) << index;
  }
}

TEST_P(Launches, CallsRecurseAndFindTheModulesVariables) {
  const auto variable = [&](const char* name) {
    void* address = nullptr;
    std::size_t size_bytes = 0;
    EXPECT_OK(hipModuleGetGlobal(&address, &size_bytes, module_, name));
    return static_cast<int*>(address);
  };
  write(variable("base"), {100, 0, 0, 0});
  ++*variable("shared_with_host");
  int* results = array(12);
  run("call", {1, 12}, results);
  EXPECT_THAT(contents(results, 12), ElementsAre(0, 108, 1, 108, 3, 108, 8, 108, 21, 108, 55, 108));

  std::array<int, 2> too_much{};
  EXPECT_EQ(hipMemcpy(too_much.data(), variable("base"), sizeof too_much, hipMemcpyDeviceToHost),
            hipErrorInvalidValue);
  EXPECT_EQ(take_rules(), Rules{"out-of-bounds"});
}

TEST_P(Launches, TheDevicesMathematicsAgreesWithTheCLibrary) {
  auto* results = array<double>(8);
  for (const double x : {0.7, 3.0, 12345.678, 1e22, 3e38}) {
    run("mathematics", {}, results, x);
    const auto narrow = static_cast<float>(x);
    const std::vector<double> wanted{std::sin(x),      std::exp(1 / x),     std::log(x),
                                     std::pow(x, 0.3), std::cos(narrow),    std::exp(1 / narrow),
                                     std::log(narrow), std::sin(1 / narrow)};
    const std::vector<double> got = contents(results, 8);
    for (int index = 0; index < 8; ++index)
      EXPECT_NEAR(got[index], wanted[index],
                  (index < 4 ? 1e-15 : 4e-7) * std::max(1.0, std::abs(wanted[index])))
          << x << " " << index;
  }
}

TEST_P(Launches, EachWorkItemPrints) {
  testing::internal::CaptureStdout();
  run("greet", {1, 70}, -3);
  std::string wanted;
  for (int item = 0; item < 70; ++item)
    wanted += "a text that needs more than one packet of fifty-six bytes -3 of 70:  1.50   ff%\n";
  EXPECT_EQ(testing::internal::GetCapturedStdout(), wanted);
}

TEST_P(Launches, AFailedAssertionPrintsAndFailsTheWait) {
  run("insist", {}, 1);
  testing::internal::CaptureStderr();
  launch("insist", {}, 2);
  EXPECT_EQ(hipDeviceSynchronize(), hipErrorLaunchFailure);
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("assertion `number == 1' failed"));
  EXPECT_EQ(take_rules(), Rules{"kernel-fault"});
}

TEST_P(Launches, MemoryFromMallocLastsUntilAnotherKernelFreesIt) {
  auto* blocks = array<int*>(128);
  int* results = array(128);
  run("allocate", {2, 64}, blocks);
  run("release", {2, 64}, results, blocks);
  EXPECT_EQ(contents(results, 128), counting(128));
}

TEST_P(Launches, ACooperativeLaunchWaitsForItsWholeGrid) {
  int* values = array_of(counting(640));
  void* arguments[] = {&values};
  EXPECT_OK(hipModuleLaunchCooperativeKernel(function("rotate"), 5, 1, 1, 128, 1, 1, 0, nullptr,
                                             arguments));
  Numbers wanted = counting(640);
  std::rotate(wanted.begin(), wanted.begin() + 64, wanted.end());
  EXPECT_EQ(contents(values, 640), wanted);

  launch("rotate", {5, 128}, values);
  (void)hipDeviceSynchronize();
  EXPECT_FALSE(take_rules().empty());
}

TEST_P(Launches, AKernelWaitsForAnotherThatWasLaunchedLater) {
  int* flag = array(1);
  int* data = array(64);
  int* results = array(64);
  hipStream_t consumer = stream();
  launch("await", {1, 64, 0, consumer}, flag, results, data);
  launch("publish", {1, 64, 0, stream()}, flag, data);
  EXPECT_OK(hipStreamSynchronize(consumer));
  EXPECT_THAT(contents(results, 64), Each(7));
}

TEST_P(Launches, AKernelWaitsForTheHost) {
  auto* shared = reinterpret_cast<int*>(pinned(4096));
  int* results = array(64);
  launch("await", {1, 64}, shared, results, shared + 64);
  std::thread host([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    std::fill_n(shared + 64, 64, 3);
    std::atomic_ref(*shared).store(1);
  });
  EXPECT_THAT(contents(results, 64), Each(3));
  host.join();
}

TEST_P(Launches, TheHostWaitsForAKernelsFlag) {
  auto* shared = reinterpret_cast<int*>(pinned(4096));
  launch("publish", {1, 64}, shared, shared + 64);
  while (std::atomic_ref(*shared).load() == 0) {
  }
  EXPECT_THAT(Numbers(shared + 64, shared + 128), Each(7));
  EXPECT_OK(hipDeviceSynchronize());
}

TEST_P(Launches, WaitingForTheClockTakesNoRealTime) {
  constexpr long long minute_of_ticks = 60LL * 100'000'000;
  run("delay", {}, minute_of_ticks);
  EXPECT_EQ(take_rules(), Rules{});
}

// It is long enough to be spread over cores, and its later workgroups depend on their order.
TEST_P(Launches, AtomicsKeepTheOrderOfTheWorkgroups) {
  constexpr unsigned count = 40 * 64;
  constexpr int rounds = 2000;
  auto* results = array<unsigned>(count + 1);
  run("churn", {40, 64}, results, rounds);
  const std::vector<unsigned> got = contents(results, count);
  for (unsigned index = 0; index < count; ++index) {
    unsigned value = index;
    for (int round = 0; round < rounds; ++round)
      value = (value * 1664525 + 1013904223) ^ value >> 7;
    ASSERT_EQ(got[index], index < 20 * 64 ? value : value + index - 20 * 64) << index;
  }
}

INSTANTIATE_TEST_SUITE_P(All, Launches,
                         testing::Values(Build{"pair", "gfx90a_O2"},
                                         Build{"mi300x-node", "gfx942_O0"}),
                         name_of_build);

}  // namespace
