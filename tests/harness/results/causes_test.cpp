// Stored expectation files hold these identities, so the literal ones here must never change.

#include <gmock/gmock.h>

#include "harness/results/summary.hpp"
#include "tests/harness/results/made_up_results.hpp"

namespace understudy::results {
namespace {

using testing::ElementsAre;

std::vector<std::string> causes_for(const Symptoms& symptoms) {
  return causes_of(ran("a", symptoms));
}

TEST(Cause, OfAFindingIsItsRuleItsCallAndItsFunction) {
  Finding moved = leak_in("ns::Queue<int>::make(long)", 57);
  moved.message = "event#9 is alive";
  moved.call.stack[0].file = "/elsewhere/queue.cpp";
  moved.call.stack.insert(moved.call.stack.begin(),
                          {"std::call_once<F>", "/usr/include/c++/12/mutex", 3});
  for (const Finding& finding : {leak_in("make"), moved}) {
    EXPECT_THAT(causes_for({.findings = {finding}}), ElementsAre("leak-event:hipEventCreate@make"));
  }
}

TEST(Cause, TwoLinesOfOneFunctionAreTwo) {
  const CaseResult result =
      ran("a", {.findings = {leak_in("make", 7), leak_in("make", 9), leak_in("make", 7)}});
  EXPECT_THAT(causes_of(result),
              ElementsAre("leak-event:hipEventCreate@make", "leak-event:hipEventCreate@make+2"));
  EXPECT_EQ(result.failures[0].count, 2U);
}

TEST(Cause, InMergedCodeHasItsFileAndSaysWhyItHasNoLine) {
  const Finding finding = leak_in("make", 0);
  EXPECT_EQ(place_of(ran("a", {.findings = {finding}}).failures.at(0)), "make  queue.cpp");
  EXPECT_THAT(to_text(finding), testing::HasSubstr("queue.cpp (the optimiser merged"));
}

TEST(Cause, InAKernelIsPlacedThereUnlessTheKernelIsASuites) {
  const Finding finding{.rule = "out-of-bounds",
                        .call = {.name = "hipLaunchKernel", .stack = {{"start", "host.cpp", 13}}},
                        .in_kernel = {"kernel fill", "fill.hip", 6}};
  const Failure in_a_program = ran("a", {.findings = {finding}}).failures.at(0);
  EXPECT_EQ(in_a_program.cause, "out-of-bounds:hipLaunchKernel@start");
  EXPECT_EQ(place_of(in_a_program), "kernel fill  fill.hip:6");
  const CaseResult in_a_suite = ran("a", {.findings = {finding}, .harness_module = "suite-ur"});
  EXPECT_EQ(place_of(in_a_suite.failures.at(0)), "start  host.cpp:13");
}

TEST(Cause, OfACheckIgnoresTheValuesThatItSaw) {
  const auto check = [](const std::string& source, const std::string& value) {
    return FailedCheck{
        "Expected equality of these values:\n  " + source + "\n    Which is: " + value + "\n  1",
        {.function = "urQueueGetInfo"}};
  };
  const CaseResult result =
      ran("a", {.checks = {check("count", "2"), check("count", "3"), check("size", "2")},
                .claim = "urQueueGetInfo: it counts references"});
  EXPECT_THAT(causes_of(result),
              ElementsAre("check:de6323c8@urQueueGetInfo", "check:dbcb1c81@urQueueGetInfo"));
  EXPECT_EQ(result.failures[0].title, "urQueueGetInfo breaks a rule: it counts references");
  EXPECT_EQ(result.failures[0].message, "count is 2, not 1");
}

TEST(Cause, OfACheckDiffersByTheErrorThatItSaw) {
  const auto seeing = [](const std::string& code) {
    return causes_for(
        {.checks = {{"Expected equality of these values:\n  hipSuccess\n  call()\n    Which is: " +
                     code}}});
  };
  EXPECT_NE(seeing("hipErrorInvalidValue"), seeing("hipErrorOutOfMemory"));
}

TEST(Cause, OfACrashIsWhereItHappenedAndOfAHangTheEntryPoint) {
  const std::vector<Frame> stack = {{"memcpy", "", 0, "libc.so.6"},
                                    {"copy", "memory.cpp", 4, "libadapter.so"}};
  EXPECT_THAT(causes_for({.death = Death{"SIGSEGV", "", stack, "urEnqueueUSMFill"}}),
              ElementsAre("SIGSEGV@copy"));
  EXPECT_THAT(causes_for({.death = Death{"timeout", "", stack, "urEnqueueUSMFill"}}),
              ElementsAre("timeout@urEnqueueUSMFill"));
}

TEST(Cause, ThatEndsACaseBeforeItsClaimLeavesItUnchecked) {
  for (const std::string function : {"urQueueCreate", "urQueueFlush"}) {
    const FailedCheck check{"it failed", {.function = function, .ends_case = true}};
    EXPECT_EQ(ran("a", {.checks = {check}, .claim = "urQueueFlush: it succeeds"}).unchecked,
              function == "urQueueCreate");
  }
}

TEST(Summary, HasEachCauseOnceAndTheBiggestFirst) {
  const results::Run run = {
      .cases = {ran("a", {.checks = {wrong_bytes_of("urFill")}, .findings = {leak_in("make")}}),
                ran("b", {.findings = {leak_in("make")}}), ran("c")}};
  const Summary summary = summarise(run);
  ASSERT_EQ(summary.causes.size(), 2U);
  EXPECT_THAT(summary.causes[0].cases, ElementsAre("a", "b"));
  EXPECT_EQ(summary.causes[0].example->name, "b");
  EXPECT_EQ(summary.headline(), "Failed: 2 causes; the biggest is in make (queue.cpp:7)");
}

TEST(Causes, ACasesEarlyReadIsOneOfItsOwnOnlyWhereNoCheckFailed) {
  const Finding read{.rule = "host-race",
                     .call = {.stack = {{"TestBody", "case.cpp", 3, "suite"}}},
                     .origin = {"hipMemcpyAsync"},
                     .cpu_access = CpuAccess::early_read};
  Symptoms symptoms{.findings = {read}, .suspect = "urQueueFinish", .harness_module = "suite"};
  EXPECT_EQ(ran("a", symptoms).failures.at(0).title,
            "After urQueueFinish, hipMemcpyAsync is still pending on the caller's memory");

  symptoms.checks = {wrong_bytes_of("urQueueFinish")};
  EXPECT_THAT(causes_for(symptoms), ElementsAre("bytes@urQueueFinish"));
  EXPECT_EQ(ran("a", symptoms).findings.size(), 1);

  symptoms.findings[0].call.stack[0] = {"copy_out", "queue.cpp", 9, "libadapter.so"};
  EXPECT_THAT(causes_for(symptoms), ElementsAre("bytes@urQueueFinish", "host-race@copy_out"));
}

TEST(Causes, TheCpusTouchOfFreedMemoryHasATitleOfItsOwn) {
  const Finding touch{.rule = "use-after-free",
                      .call = {.stack = {{"copy_out", "queue.cpp", 9}}},
                      .cpu_access = CpuAccess::after_free};
  EXPECT_EQ(ran("a", {.findings = {touch}}).failures.at(0).title,
            "copy_out touches memory that is gone");
}

}  // namespace
}  // namespace understudy::results
