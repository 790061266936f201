#include <gmock/gmock.h>

#include <fstream>
#include <understudy/code_object.hpp>

#include "tests/mocks/gpu/compiled.hpp"

namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

/// "kernels.hip:12", for the line with this remark.
std::string line_of(const std::string& remark) {
  std::ifstream source(KERNELS_SOURCE);
  int number = 1;
  for (std::string line; std::getline(source, line) && !line.ends_with("// " + remark);) ++number;
  return "kernels.hip:" + std::to_string(number) + ",";
}

class KernelFindings : public WithKernels {
 protected:
  void SetUp() override {
    start("pair");
    load("kernels.gfx90a_O2");
  }

  static void expect_finding(const std::string& rule,
                             const testing::Matcher<std::string>& message) {
    const understudy::Finding finding = take_finding();
    EXPECT_EQ(finding.rule, rule);
    EXPECT_THAT(finding.message, message);
  }
};

TEST_F(KernelFindings, AStorePastTheEndNamesItsKernelLineAndWorkItem) {
  run("fill", {2, 64}, array(128), 1, 1);
  EXPECT_EQ(take_rules(), Rules{});
  run("fill", {2, 64}, array(100), 1, 1);
  expect_finding("out-of-bounds",
                 AllOf(HasSubstr("kernel fill"), HasSubstr(line_of("the store of fill")),
                       HasSubstr("work-item (36, 0, 0) of workgroup (1, 0, 0)"),
                       HasSubstr("has only 400 bytes")));
}

TEST_F(KernelFindings, HoldTheKernelsLineApartFromTheirMessage) {
  run("fill", {2, 64}, array(100), 1, 1);
  const understudy::Frame place = take_finding().in_kernel;
  EXPECT_EQ(place.function, "kernel fill");
  EXPECT_THAT(place.file + ":" + std::to_string(place.line) + ",",
              testing::EndsWith(line_of("the store of fill")));
}

TEST_F(KernelFindings, TheHostsOwnMemoryIsNeverReached) {
  int own = 5;
  run("fill", {}, &own, 1, 1);
  expect_finding("out-of-bounds", HasSubstr("pageable host memory"));
  EXPECT_EQ(own, 5);
  run("fill", {}, nullptr, 1, 1);
  expect_finding("out-of-bounds", HasSubstr("a null pointer"));
}

TEST_F(KernelFindings, FreedMemoryAndThatOfAPeer) {
  void* freed = nullptr;
  EXPECT_OK(hipMalloc(&freed, 4));
  EXPECT_OK(hipFree(freed));
  run("fill", {}, freed, 1, 1);
  expect_finding("use-after-free", HasSubstr("which has been freed"));

  void* remote = buffer(4, 1);
  run("fill", {}, remote, 1, 1);
  expect_finding("no-peer-access", HasSubstr("peer access is not enabled"));
  EXPECT_OK(hipDeviceEnablePeerAccess(1, 0));
  run("fill", {}, remote, 1, 1);
}

TEST_F(KernelFindings, TooLittleSharedMemoryOrStack) {
  run("sum", {1, 128, 508}, array(1), array(128), true);
  expect_finding("out-of-bounds",
                 AllOf(HasSubstr(line_of("the first store of sum")), HasSubstr("only 508 bytes")));
  run("index_stack", {}, array(1), 3);
  EXPECT_EQ(take_rules(), Rules{});
  run("index_stack", {}, array(1), 400);
  expect_finding("out-of-bounds", HasSubstr("of its stack"));
}

TEST_F(KernelFindings, AMissingBarrierIsARaceBetweenWavesOnly) {
  run("sum", {1, 64, 256}, array(1), array_of(std::vector(64, 1)), false);
  EXPECT_EQ(take_rules(), Rules{});
  run("sum", {1, 128, 512}, array(1), array_of(std::vector(128, 1)), false);
  expect_finding("kernel-race",
                 AllOf(HasSubstr("shared memory"), HasSubstr(line_of("the first store of sum"))));
}

TEST_F(KernelFindings, WorkgroupsRaceOnAPlainCounter) {
  run("count_without_atomics", {2, 64}, array(1));
  expect_finding("kernel-race",
                 AllOf(HasSubstr("of workgroup (1, 0, 0)"), HasSubstr("of workgroup (0, 0, 0)")));
}

TEST_F(KernelFindings, NeighbouringBytesEqualValuesAndFlagsAreNoRace) {
  run("fill_bytes", {4, 128}, array(128));
  run("fill", {4, 128}, array(1), 7, 0);
  int* result = array(1);
  run("hand_over_in_lds", {1, 128}, result);
  EXPECT_THAT(contents(result, 1), ElementsAre(9));
}

TEST_F(KernelFindings, AnAtomicSumNeedsABarrierAfterItsClearingAndBeforeItsUse) {
  for (int* bins : {static_cast<int*>(nullptr), array(128)}) {
    int* result = array(128);
    run("histogram", {1, 128}, result, bins, 3);
    EXPECT_THAT(contents(result, 128), testing::Each(1));
    EXPECT_EQ(take_rules(), Rules{});
    for (const int barriers : {1, 2}) {
      run("histogram", {1, 128}, result, bins, barriers);
      EXPECT_THAT(take_rules(), testing::Contains("kernel-race")) << barriers;
    }
  }
}

TEST_F(KernelFindings, ALookBeforeAMaximumAndTheReleaseOfALockAreNoRace) {
  int* state = array_of(std::vector(3, 0));
  run("maximum_under_a_lock", {4, 128}, state);
  EXPECT_THAT(contents(state, 3), ElementsAre(511, 0, 8));
}

TEST_F(KernelFindings, TwoStreamsRaceOnlyOnTheVeryBytes) {
  int* data = array(128);
  launch("fill", {1, 64, 0, stream()}, data, 1, 2);
  run("fill", {1, 64, 0, stream()}, data + 1, 2, 2);
  EXPECT_EQ(take_rules(), Rules{});

  launch("fill", {1, 64, 0, stream()}, data, 1, 2);
  run("fill", {1, 1, 0, stream()}, data + 10, 2, 2);
  expect_finding("race", AllOf(HasSubstr("kernel fill of hipModuleLaunchKernel on stream#"),
                               HasSubstr("+40"), HasSubstr(line_of("the store of fill"))));
}

TEST_F(KernelFindings, AKernelRacesWithAFillButNotWithAnothersAtomics) {
  int* total = array(1);
  const int* values = array_of(std::vector(64, 1));
  launch("sum", {1, 64, 256, stream()}, total, values, true);
  run("sum", {1, 64, 256, stream()}, total, values, true);
  EXPECT_THAT(contents(total, 1), ElementsAre(128));
  EXPECT_EQ(take_rules(), Rules{});

  EXPECT_OK(hipMemsetAsync(total, 0, 4, stream()));
  run("sum", {1, 64, 256, stream()}, total, values, true);
  expect_finding("race", HasSubstr("hipMemsetAsync"));
}

TEST_F(KernelFindings, TheCpuRacesOnlyOnBytesThatThePendingKernelUses) {
  auto* shared = reinterpret_cast<volatile int*>(pinned(4096));
  launch("fill", {1, 64}, shared, 1, 1);
  shared[64] = shared[65];
  EXPECT_OK(hipDeviceSynchronize());
  EXPECT_EQ(take_rules(), Rules{});

  launch("fill", {1, 64}, shared, 2, 1);
  const int early = shared[63];
  EXPECT_OK(hipDeviceSynchronize());
  EXPECT_EQ(early, 1);
  expect_finding("host-race", HasSubstr("the CPU reads buffer#1+252, which kernel fill"));

  launch("copy", {1, 64}, array(64), shared);
  shared[3] = 0;
  EXPECT_OK(hipDeviceSynchronize());
  expect_finding("host-race", HasSubstr(line_of("the load of copy")));
}

TEST_F(KernelFindings, AKernelThatCanNeverEndIsADeadlock) {
  launch("spin", {3, 128}, 1);
  EXPECT_NE(hipDeviceSynchronize(), hipSuccess);
  expect_finding("deadlock", HasSubstr("kernel spin"));
  int* data = array(64);
  launch("await", {1, 64}, array(1), data, data);
  EXPECT_NE(hipDeviceSynchronize(), hipSuccess);
  expect_finding("deadlock", HasSubstr(line_of("the wait")));
}

TEST_F(KernelFindings, AnIllegalInstructionIsAFaultAndAnUnknownOneIsUnmodelled) {
  // The file itself must hold only what LLVM and we agree on, so the two are put in here.
  std::ifstream file(std::getenv("KERNELS") + std::string("/kernels.gfx90a_O2"), std::ios::binary);
  std::string code(std::istreambuf_iterator<char>(file), {});
  code.replace(code.find("\x50\x7e\x7c\xb0"), 4, "\xff\xff\xff\xff");
  code.replace(code.find("\x51\x7e\x7c\xb0"), 4, "\x80\x80\x10\xbf");  // s_setvskip 0, 0
  EXPECT_OK(hipModuleUnload(module_));
  EXPECT_OK(hipModuleLoadData(&module_, code.data()));
  for (const auto& [which, rule] : {std::pair{0, "kernel-fault"}, {1, "unmodelled"}}) {
    launch("run_word", {}, which);
    EXPECT_EQ(hipDeviceSynchronize(), hipErrorLaunchFailure);
    expect_finding(rule, HasSubstr("instruction"));
  }
}

class KernelOptions : public WithKernels {
  void SetUp() override {}
  void TearDown() override {}
};

TEST_F(KernelOptions, UninitializedMemoryIsFoundOnlyOnRequest) {
  for (const bool is_asked : {false, true}) {
    const understudy::HipMachine own("mi210", {.find_uninitialized = is_asked});
    load("kernels.gfx90a_O2");
    int* data = nullptr;
    EXPECT_OK(hipMalloc(&data, 192 * sizeof(int)));
    EXPECT_OK(hipMemset(data, 0, 63 * sizeof(int)));
    run("copy", {1, 63}, data + 64, data);
    contents(data + 64, 63);
    EXPECT_EQ(take_rules(), Rules{});
    run("copy", {1, 64}, data + 64, data);
    contents(data + 64, 65);
    EXPECT_EQ(take_rules(), Rules(is_asked ? 2 : 0, "uninitialized"));
    EXPECT_OK(hipFree(data));
    EXPECT_OK(hipModuleUnload(module_));
  }
}

TEST_F(KernelOptions, AStructsPaddingIsNotUninitializedButAMissedElementIs) {
  const understudy::HipMachine own("mi210", {.find_uninitialized = true});
  load("kernels.gfx90a_O2");
  // Of each `period` ints the one at `missing` is left unwritten.
  const auto with_gaps = [&](int count, int period, int missing, const auto& read) {
    int* data = nullptr;
    EXPECT_OK(hipMalloc(&data, count * sizeof(int)));
    for (int at = 0; at < count; ++at) {
      if (at % period == missing) continue;
      EXPECT_OK(hipMemset(data + at, 0, sizeof(int)));
    }
    read(data, count);
    EXPECT_OK(hipDeviceSynchronize());
    EXPECT_OK(hipFree(data));
    return take_rules().size();
  };
  const auto by_a_copy = [&](int* data, int count) { contents(data, count); };
  EXPECT_EQ(with_gaps(64, 4, 1, by_a_copy), 0U) << "{int, double}";
  EXPECT_EQ(with_gaps(64, 4, 3, by_a_copy), 0U) << "{double, int}";
  EXPECT_EQ(with_gaps(4, 4, 1, by_a_copy), 0U) << "one {int, double}";
  EXPECT_EQ(with_gaps(64, 2, 1, by_a_copy), 1U) << "every other";
  EXPECT_EQ(with_gaps(8, 8, 7, by_a_copy), 1U) << "the last";
  EXPECT_EQ(with_gaps(400, 100, 99, by_a_copy), 1U) << "the last of each row";

  const auto by_struct = [&](int* data, int count) {
    run("copy_quads", {1, count / 4U}, data, data);
  };
  const auto by_int = [&](int* data, int /*count*/) { run("copy", {1, 1}, data, data + 1); };
  EXPECT_EQ(with_gaps(64, 4, 1, by_struct), 0U);
  EXPECT_EQ(with_gaps(64, 64, 62, by_struct), 1U);
  EXPECT_EQ(with_gaps(64, 4, 1, by_int), 1U);
  EXPECT_OK(hipModuleUnload(module_));
}

TEST_F(KernelOptions, AnAtomicReadsItsWordUnlessItIsAnExchange) {
  const understudy::HipMachine own("mi210", {.find_uninitialized = true});
  load("kernels.gfx90a_O2");
  int* totals = nullptr;
  EXPECT_OK(hipMalloc(&totals, 2 * sizeof(int)));
  run("count", {1, 1}, totals, true);
  EXPECT_EQ(take_rules(), Rules{});
  run("count", {1, 1}, totals + 1, false);
  EXPECT_EQ(take_rules(), Rules{"uninitialized"});
  EXPECT_OK(hipFree(totals));
  EXPECT_OK(hipModuleUnload(module_));
}

TEST_F(KernelOptions, SharedMemoryIsUninitializedInEachWorkgroup) {
  const understudy::HipMachine own("mi210", {.find_uninitialized = true});
  load("kernels.gfx90a_O2");
  int* data = nullptr;
  EXPECT_OK(hipMalloc(&data, 128 * sizeof(int)));
  run("count_in_lds", {1, 64}, data, 2U);
  EXPECT_EQ(take_rules(), Rules{});
  run("count_in_lds", {2, 64}, data, 2U);
  const std::vector<understudy::Finding> found = understudy::take_findings();
  ASSERT_FALSE(found.empty());
  EXPECT_THAT(found[0].message,
              AllOf(HasSubstr(line_of("the count")), HasSubstr("workgroup (1, 0, 0)"),
                    HasSubstr("offset 4 of shared memory, which nothing has")));
  EXPECT_OK(hipFree(data));
  EXPECT_OK(hipModuleUnload(module_));
}

TEST_F(KernelOptions, ARaceIsBlamedOnTheFirstLaunchThatDidNotWaitWhicheverRanFirst) {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    const understudy::HipMachine own("mi210", {.seed = seed});
    load("kernels.gfx90a_O2");
    int* data = nullptr;
    EXPECT_OK(hipMalloc(&data, 128 * sizeof(int)));
    std::array<hipStream_t, 2> streams{};
    for (hipStream_t& each : streams) EXPECT_OK(hipStreamCreate(&each));
    launch("fill", {1, 64, 0, streams[0]}, data, 1, 1);
    launch("copy", {1, 64, 0, streams[1]}, data + 64, data);
    launch("sum", {1, 64, 256, streams[1]}, data + 64, data, true);
    EXPECT_OK(hipDeviceSynchronize());
    const std::vector<understudy::Finding> found = understudy::take_findings();
    ASSERT_FALSE(found.empty());
    EXPECT_THAT(found[0].message, testing::MatchesRegex("kernel copy .* which kernel fill .*"))
        << seed;
    for (hipStream_t each : streams) EXPECT_OK(hipStreamDestroy(each));
    EXPECT_OK(hipFree(data));
    EXPECT_OK(hipModuleUnload(module_));
  }
}

TEST_F(KernelOptions, AnotherArchitectureIsUnmodelledUnlessKernelsAreSkipped) {
  for (const bool skips : {false, true}) {
    const understudy::HipMachine own("rx7900xtx", {.skip_kernels = skips});
    const auto image =
        understudy::code_object::write_elf({.target = "gfx1100", .kernels = {{.name = "empty"}}});
    EXPECT_OK(hipModuleLoadData(&module_, image.data()));
    EXPECT_EQ(
        hipModuleLaunchKernel(function("empty"), 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr),
        skips ? hipSuccess : hipErrorNotSupported);
    EXPECT_EQ(take_rules(), Rules(skips ? 0 : 1, "unmodelled"));
    EXPECT_OK(hipModuleUnload(module_));
  }
}

}  // namespace
