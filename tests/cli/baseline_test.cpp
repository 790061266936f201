#include "harness/results/baseline.hpp"

#include <gmock/gmock.h>

#include "harness/results/summary.hpp"
#include "harness/support/input_error.hpp"
#include "tests/cli/made_up_results.hpp"

namespace understudy::results {
namespace {

using testing::HasSubstr;

results::Run run_of(std::vector<CaseResult> cases) {
  return {.inputs = {{"subject", "1"}}, .cases = std::move(cases)};
}

results::Run against(std::vector<CaseResult> before, std::vector<CaseResult> after) {
  results::Run run = run_of(std::move(after));
  const Baseline base("old", {run_of(std::move(before))}, run);
  for (CaseResult& result : run.cases) base.compare(result);
  base.conclude(run);
  return run;
}

CaseResult leaking(const std::vector<Finding>& leaks) { return ran("a", {.findings = leaks}); }

TEST(Base, OnlyWhatIsWorseFailsTheRun) {
  const CaseResult passes = ran("a");
  const CaseResult skips{.name = "a", .machine = "pair", .rocm = "6.3", .status = Status::skip};
  const CaseResult leaks = leaking({leak_in("make")});
  const CaseResult leaks_twice = leaking({leak_in("make"), leak_in("make")});
  const CaseResult also_copies_wrongly =
      ran("a", {.checks = {wrong_bytes_of("urCopy")}, .findings = {leak_in("make")}});
  CaseResult leaks_and_skips = leaks;
  leaks_and_skips.also_skipped = true;
  for (const auto& [before, after, change] :
       std::vector<std::tuple<CaseResult, CaseResult, Change>>{
           {passes, passes, Change::same},
           {leaks, leaking({leak_in("make", 57)}), Change::same},
           {leaks, leaking({leak_in("inlined_into")}), Change::same},
           {passes, leaks, Change::broke},
           {passes, skips, Change::broke},
           {skips, leaks, Change::broke},
           {leaks, skips, Change::worse},
           {leaks, leaks_twice, Change::worse},
           {leaks, also_copies_wrongly, Change::worse},
           {leaks, leaking({leak_in("other", 7, "urEventWait")}), Change::worse},
           {also_copies_wrongly, leaks, Change::better},
           {leaks_twice, leaks, Change::better},
           {skips, passes, Change::better},
           {leaks_and_skips, skips, Change::fixed},
           {leaks, passes, Change::fixed}}) {
    const results::Run run = against({before, ran("b")}, {after, ran("b")});
    EXPECT_EQ(name_of(run.cases[0].change), name_of(change))
        << before.reason << " to " << after.reason;
    const bool is_worse = change == Change::broke || change == Change::worse;
    EXPECT_EQ(summarise(run).verdict, is_worse ? Verdict::failed : Verdict::passed);
  }
}

TEST(Base, ACauseIsFixedOnlyWhenNoCaseHasIt) {
  const Symptoms leak{.findings = {leak_in("make")}};
  EXPECT_EQ(against({ran("a", leak), ran("b", leak)}, {ran("a"), ran("b", leak)}).base.fixed.size(),
            0U);
  EXPECT_EQ(against({ran("a", leak), ran("b", leak)}, {ran("a"), ran("b")}).base.fixed.size(), 1U);
}

TEST(Base, AFailureWithNothingToCompareItToGivesNoVerdict) {
  const results::Run run =
      against({ran("a")}, {ran("a"), ran("a", {.findings = {leak_in("make")}}, "mixed")});
  EXPECT_NE(summarise(run).verdict, Verdict::passed);
  EXPECT_THAT(run.problems, testing::ElementsAre(HasSubstr("no results on the machine mixed")));
}

TEST(Base, ThatDidNotFinishOrIsOfAnotherTierIsRefused) {
  EXPECT_THROW(Baseline("old", {{.complete = false}}, {}), InputError);
  EXPECT_THROW(Baseline("old", {{.tier = "device"}}, {}), InputError);
}

}  // namespace
}  // namespace understudy::results
