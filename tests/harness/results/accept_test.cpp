
#include <gmock/gmock.h>

#include <fstream>
#include <sstream>
#include <understudy/input_error.hpp>

#include "harness/results/expectations/expectations.hpp"
#include "harness/results/summary.hpp"
#include "tests/harness/results/made_up_results.hpp"
#include "tests/harness/test_folder.hpp"

namespace understudy::results {
namespace {

using testing::ElementsAre;
using testing::Field;

class Accepting : public testing::Test {
 protected:
  /// The file afterwards, having checked that the run then passes, and changes it no more.
  std::string accepted(const std::string& text, const results::Run& run) {
    file = folder.write("known.toml", text);
    accept(run, all_cases, file);
    for (const CaseResult& result : run.cases) {
      EXPECT_TRUE(!is_red(result, run.tier) || result.what_if) << result.name;
    }
    std::string once = content();
    accept(run, all_cases, file);
    EXPECT_EQ(content(), once);
    return once;
  }

  [[nodiscard]] std::string content() const {
    std::ostringstream bytes;
    bytes << std::ifstream(file).rdbuf();
    return bytes.str();
  }

  [[nodiscard]] bool is_red(CaseResult result, const std::string& tier = "mock") const {
    Expectations(load_expectations(file)).apply(tier, result);
    return fails_the_run(result);
  }

  const std::string head = "format = 1\n[[expect]]\nreason = 'known'\n";
  const std::vector<std::string> all_cases = {"ur.a.One", "ur.a.Two", "ur.a.Three", "ur.b.One"};
  const Symptoms leak = {.findings = {leak_in("make")}};
  const Symptoms bytes = {.checks = {wrong_bytes_of("urFill")}};
  const Symptoms both = {.checks = bytes.checks, .findings = leak.findings};
  const results::Run one_passes = {.cases = {ran("ur.a.One")}};
  TestFolder folder;
  std::filesystem::path file;
};

TEST_F(Accepting, WritesAnEntryForEachCause) {
  accepted("", {.cases = {ran("ur.a.One", both), ran("ur.a.Two", leak)}});
  EXPECT_THAT(load_expectations(file),
              ElementsAre(Field(&Expectation::ids, ElementsAre("bytes@urFill")),
                          Field(&Expectation::cases, ElementsAre("ur.a.One", "ur.a.Two"))));
}

TEST_F(Accepting, ExcusesNoOtherCauseAndNoOtherCase) {
  accepted("", {.cases = {ran("ur.a.One", leak)}});
  EXPECT_FALSE(is_red(ran("ur.a.One", {.findings = {leak_in("make", 57)}})));
  EXPECT_TRUE(is_red(ran("ur.a.One", both)));
  EXPECT_TRUE(is_red(ran("ur.a.One", {.findings = {leak_in("make"), leak_in("other")}})));
  EXPECT_TRUE(is_red(ran("ur.a.One", {.findings = {leak_in("make"), leak_in("make")}})));
  EXPECT_TRUE(is_red(ran("ur.a.Two", leak)));
}

TEST_F(Accepting, PinsAnEntryThatHadOnlyWords) {
  const CaseResult other = ran("ur.a.One", {.checks = {wrong_bytes_of("urCopy")}});
  const std::string text = head + "case = 'ur.a.One'\ncause = 'bytes are'\n";
  file = folder.write("known.toml", text);
  EXPECT_FALSE(is_red(other));
  accepted(text, {.cases = {ran("ur.a.One", bytes)}});
  EXPECT_TRUE(is_red(other));
  EXPECT_THAT(load_expectations(file), ElementsAre(Field(&Expectation::reason, "known")));
}

TEST_F(Accepting, KeepsWhatIsListedForAnotherBuild) {
  const std::string text =
      head + "case = 'ur.a.One'\nid = ['bytes@urFill', 'SIGABRT@urFill']\n" +
      "[[expect]]\nreason = 'a race'\ncase = 'ur.a.One'\nid = 'race@copy'\nmay_pass = true\n";
  EXPECT_EQ(accepted(text, {.cases = {ran("ur.a.One", bytes)}}), text);
}

TEST_F(Accepting, KeepsWhatTheFileSaysAndItsLineEndings) {
  const std::string text = accepted("# Ours\r\nformat = 1", {.cases = {ran("ur.a.One", bytes)}});
  EXPECT_TRUE(text.starts_with("# Ours\r\nformat = 1\r\n")) << text;
  EXPECT_EQ(std::ranges::count(text, '\r'), std::ranges::count(text, '\n'));
}

TEST_F(Accepting, ClaimsOnlyTheReleaseThatFailed) {
  accepted("", {.cases = {ran("ur.a.One", leak), ran("ur.a.One", {}, "pair", "5.7")}});
  EXPECT_TRUE(is_red(ran("ur.a.One", leak, "pair", "5.7")));
}

TEST_F(Accepting, LeavesAloneAFileThatItWouldSpoil) {
  const std::string text = "format = 1\nexpect = [{case = 'ur.a.One', reason = 'known'}]\n";
  file = folder.write("known.toml", text);
  EXPECT_THROW(accept(one_passes, all_cases, file), InputError);
  EXPECT_THROW(accept({.cases = {ran("ur.a.Two", leak)}}, all_cases, file), InputError);
  EXPECT_EQ(content(), text);
}

TEST_F(Accepting, RemovesAnEntryThatPassedButNoComment) {
  const std::string kept = "\n# About the next\n[[expect]]\ncase = 'ur.b.One'\nreason = 'r'\n";
  EXPECT_EQ(accepted(R"(format = 1
# Bug 1
[[Expect]]  # since May
"Case" = 'ur.a.One'
reason = """größer \""" # text
[[expect]]""""
)" + kept,
                     one_passes),
            "format = 1\n# Bug 1\n# since May\n" + kept);
}

TEST_F(Accepting, UndoesItsOwnEntriesWithoutATrace) {
  const std::string before = head + "case = 'ur.b.One'\n";
  const std::string listed =
      accepted(before, {.cases = {ran("ur.a.One", both), ran("ur.a.Two", leak)}});
  EXPECT_EQ(accepted(listed, {.cases = {ran("ur.a.One"), ran("ur.a.Two")}}), before);
}

TEST_F(Accepting, KeepsTheCasesOfAGlobThatDidNotRun) {
  accepted(head + "case = 'ur.a.*'", one_passes);
  EXPECT_THAT(load_expectations(file),
              ElementsAre(Field(&Expectation::cases, ElementsAre("ur.a.Two", "ur.a.Three"))));
}

TEST_F(Accepting, KeepsACaseWhereItFailedOrDidNotRun) {
  accepted(head + "case = 'ur.a.One'\ncause = 'leak'\nmachine = ['pair', 'mixed', 'none']",
           {.cases = {ran("ur.a.One"), ran("ur.a.One", leak, "mixed")}});
  EXPECT_FALSE(is_red(ran("ur.a.One", leak, "none")));
  EXPECT_TRUE(is_red(ran("ur.a.One", leak, "pair")));

  accepted(head + "case = 'ur.a.One'\nrocm = [5, 6]", one_passes);
  EXPECT_FALSE(is_red(ran("ur.a.One", leak, "pair", "5.7")));
}

TEST_F(Accepting, APassOnHardwareKeepsTheEntryForTheMockTier) {
  accepted(head + "case = 'ur.a.One'", {.tier = "device", .cases = one_passes.cases});
  EXPECT_FALSE(is_red(ran("ur.a.One", leak), "mock"));
}

TEST_F(Accepting, APassUnderAWhatIfRemovesNothing) {
  results::Run what_if = one_passes;
  what_if.cases[0].what_if = true;
  const std::string of_any_release = head + "case = 'ur.a.One'\n";
  EXPECT_EQ(accepted(of_any_release, what_if), of_any_release);
}

TEST_F(Accepting, KnowsASweepsFaultByWhereItStrikesAndNotByItsNumber) {
  const auto trial = [&](const std::string& fault, const std::string& failed_call) {
    CaseResult result = ran("ur.a.One", leak);
    result.fault = fault;
    result.failed_call = failed_call;
    return result;
  };
  accepted("", {.cases = {trial("hipMalloc:1", "hipMalloc in make")}});
  EXPECT_FALSE(is_red(trial("hipMalloc:4", "hipMalloc in make")));
  EXPECT_TRUE(is_red(trial("hipMalloc:1", "hipMalloc in other")));
  EXPECT_TRUE(is_red(ran("ur.a.One", leak)));
}

}  // namespace
}  // namespace understudy::results
