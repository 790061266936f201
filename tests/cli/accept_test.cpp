#include "harness/results/accept.hpp"

#include <gmock/gmock.h>

#include <sstream>

#include "harness/results/expectations.hpp"
#include "harness/support/input_error.hpp"
#include "tests/harness/scratch_folder.hpp"

namespace understudy::results {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

CaseResult ran(const std::string& name, Status status, const std::string& machine = "pair",
               const std::string& rocm = "6.3") {
  return {.name = name,
          .machine = machine,
          .rocm = rocm,
          .status = status,
          .reason = status == Status::fail ? "a \"leak\"\\\n\xff" : ""};
}

class Accepting : public testing::Test {
 protected:
  /// The file afterwards, having checked that the same run is then as expected.
  std::string accept(const std::string& text, const results::Run& run) {
    file = folder.write("known.toml", text);
    withdrawal = withdraw_passes(judged(run), all_cases, file);
    accept_failures(judged(run), file);
    for (const CaseResult& result : judged(run).cases) {
      EXPECT_TRUE(!is_unexpected(result.status) || !withdrawal.left.empty()) << result.name;
    }
    std::ostringstream bytes;
    bytes << std::ifstream(file).rdbuf();
    return bytes.str();
  }

  [[nodiscard]] results::Run judged(results::Run run) const {
    for (CaseResult& result : run.cases) {
      apply_expectations(load_expectations(file), run.tier, result);
    }
    return run;
  }

  [[nodiscard]] bool is_listed(CaseResult result, const std::string& tier = "mock") const {
    return judged({.tier = tier, .cases = {std::move(result)}}).cases[0].status == Status::xfail;
  }

  const std::string head = "format = 1\n[[expect]]\nreason = 'known'\n";
  const std::vector<std::string> all_cases = {"ur.a.One", "ur.a.Two", "ur.a.Three", "ur.b.One"};
  const results::Run one_passes = {.cases = {ran("ur.a.One", Status::pass)}};
  ScratchFolder folder;
  std::filesystem::path file;
  Withdrawal withdrawal;
};

TEST_F(Accepting, KeepsWhatTheFileSaysAndItsLineEndings) {
  const std::string text =
      accept("# Ours\r\nformat = 1", {.cases = {ran("ur.a.One", Status::fail)}});
  EXPECT_TRUE(text.starts_with("# Ours\r\nformat = 1\r\n")) << text;
  EXPECT_EQ(std::ranges::count(text, '\r'), std::ranges::count(text, '\n'));
}

TEST_F(Accepting, ClaimsOnlyTheReleaseThatFailed) {
  accept("format = 1",
         {.cases = {ran("ur.a.One", Status::fail), ran("ur.a.One", Status::pass, "pair", "5.7")}});
  EXPECT_FALSE(is_listed(ran("ur.a.One", Status::fail, "pair", "5.7")));
}

TEST_F(Accepting, LeavesAloneAFileThatItWouldSpoil) {
  const std::string text = "format = 1\nexpect = [{case = 'ur.a.One', reason = 'known'}]\n";
  EXPECT_EQ(accept(text, one_passes), text);
  EXPECT_THAT(withdrawal.left, ElementsAre(HasSubstr("[[expect]] section")));
  EXPECT_THROW(accept_failures({.cases = {ran("ur.a.Two", Status::fail)}}, file), InputError);
  EXPECT_EQ(accept(text, {}), text);
}

TEST_F(Accepting, RemovesAnEntryThatPassedButNoComment) {
  const std::string kept = "\n# About the next\n[[expect]]\ncase = 'ur.b.One'\nreason = 'r'\n";
  EXPECT_EQ(accept(R"(format = 1
# Bug 1
[[Expect]]  # since May
"Case" = 'ur.a.One'
reason = """größer \""" # text
[[expect]]""""
)" + kept,
                   one_passes),
            "format = 1\n# Bug 1\n# since May\n" + kept);
  EXPECT_THAT(withdrawal.done, ElementsAre(HasSubstr("took ur.a.One out of")));
}

TEST_F(Accepting, UndoesItsOwnEntriesWithoutATrace) {
  const std::string before = head + "case = 'ur.b.One'\n";
  results::Run run = {.cases = {ran("ur.a.One", Status::fail), ran("ur.a.Two", Status::fail)}};
  const std::string listed = accept(before, run);
  for (CaseResult& result : run.cases) result.status = Status::pass;
  EXPECT_EQ(accept(listed, run), before);
}

TEST_F(Accepting, TakesOneCaseOutOfAListAsItIsLaidOut) {
  for (const auto& [before, after] : std::vector<std::pair<std::string, std::string>>{
           {"['ur.a.One', 'x']", "['x']"},
           {"['x', 'ur.a.One']", "['x']"},
           {"['x', ' ur.a.One', 'y']", "['x', 'y']"},
           {"[\n  'x', # why\n  'ur.a.One',\n  'y',\n]", "[\n  'x', # why\n  'y',\n]"},
           {"[\n  'ur.a.One', # why\n  'x'\n]", "[\n  # why\n  'x'\n]"},
           {"['ur.a.One' # why\n  , 'x']", "[# why\n   'x']"},
           {"'ur.a.*'", R"(["ur.a.Two", "ur.a.Three"])"},
           {"['ur.?.One', 'ur.a.T*']", R"(["ur.b.One", 'ur.a.T*'])"}}) {
    EXPECT_EQ(accept(head + "case = " + before, one_passes), head + "case = " + after + "\n");
  }
}

TEST_F(Accepting, KeepsACaseWhereItFailedOrDidNotRun) {
  accept(
      head + "case = 'ur.a.One'\ncause = 'leak'\nmachine = ['pair', 'mixed', 'none', 'mi*-node']",
      {.cases = {ran("ur.a.One", Status::pass), ran("ur.a.One", Status::fail, "mixed"),
                 ran("ur.a.One", Status::skip, "none"),
                 ran("ur.a.One", Status::pass, "mi250x-node")}});
  const std::vector<Expectation> entries = load_expectations(file);
  ASSERT_EQ(entries.size(), 1U);
  EXPECT_THAT(entries[0].machines, testing::UnorderedElementsAre("mixed", "none", "mi300x-node",
                                                                 "mi300a-node", "mi355x-node"));
  EXPECT_EQ(entries[0].cause + ", " + entries[0].reason, "leak, known");
}

TEST_F(Accepting, KeepsTheReleasesAndFaultsThatWereNotSeenToPass) {
  accept(head + "case = 'ur.a.One'\nrocm = [5, 6]", one_passes);
  EXPECT_TRUE(is_listed(ran("ur.a.One", Status::fail, "pair", "5.7")));

  accept(head + "case = 'ur.a.One'",
         {.cases = {ran("ur.a.One", Status::pass), ran("ur.a.One", Status::fail, "pair", "6.2")}});
  EXPECT_THAT(load_expectations(file), ElementsAre(testing::Field(&Expectation::reason, "known")));

  const auto trial = [](Status status, const std::string& fault) {
    CaseResult result = ran("ur.a.One", status);
    result.fault = fault;
    return result;
  };
  accept(head + "case = 'ur.a.One'\nfault = ['hipMalloc:*', 'hipFree:*']",
         {.cases = {trial(Status::pass, "hipMalloc:1"), trial(Status::fail, "hipMalloc:2")}});
  EXPECT_THAT(
      load_expectations(file),
      ElementsAre(testing::Field(&Expectation::faults, ElementsAre("hipMalloc:2", "hipFree:*"))));
}

TEST_F(Accepting, APassOnHardwareKeepsTheEntryForTheMockTier) {
  accept(head + "case = 'ur.a.One'", {.tier = "device", .cases = one_passes.cases});
  EXPECT_TRUE(is_listed(ran("ur.a.One", Status::fail), "mock"));
}

TEST_F(Accepting, LeavesWhatTheRunCannotSpeakFor) {
  const std::string of_any_suite = head + "case = '*.One'\n";
  EXPECT_EQ(accept(of_any_suite, one_passes), of_any_suite);
  EXPECT_THAT(withdrawal.left, ElementsAre(HasSubstr("begin it with 'ur.'")));

  results::Run what_if = one_passes;
  what_if.cases[0].what_if = true;
  const std::string of_any_release = head + "case = 'ur.a.One'\n";
  EXPECT_EQ(accept(of_any_release, what_if), of_any_release);
  EXPECT_THAT(withdrawal.left, ElementsAre(HasSubstr("only as a what-if")));
  EXPECT_THAT(withdrawal.done, IsEmpty());
}

}  // namespace
}  // namespace understudy::results
