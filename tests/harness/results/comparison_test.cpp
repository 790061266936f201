#include "harness/results/comparison/comparison.hpp"

#include <gmock/gmock.h>

#include <understudy/input_error.hpp>

namespace understudy::comparison {
namespace {

using results::CaseResult;
using results::Status;
using testing::HasSubstr;

const std::vector<Difference> differences = parse_differences(R"(
format = 1
[[difference]]
title = "Rows are padded further"
values = ["hip.rows.*/pitch"]
amd = "25?"
nvidia = "512"
evidence = "a run"
)",
                                                              "test");

results::Run run_of(std::vector<CaseResult> cases, const std::string& platform = "amd") {
  return {.ran_on = {{"platform", platform}}, .cases = std::move(cases)};
}

results::Run pitch_on(const std::string& platform, const std::string& pitch) {
  return run_of({{.name = "hip.rows.Pad", .machine = platform, .observations = {{"pitch", pitch}}}},
                platform);
}

TEST(Compare, EqualRunsAgreeWhateverTheirMachineIsCalled) {
  const Comparison result = compare(pitch_on("amd", "256"), pitch_on("nvidia", "256"), differences);
  EXPECT_TRUE(result.agrees());
  EXPECT_THAT(to_text(result), HasSubstr("Values: 1 of 1 match (100.0%), 0 unexplained"));
}

TEST(Compare, DeclaredDifferenceIsShownAndCountedApartInEitherOrder) {
  const auto amd = pitch_on("amd", "256");
  const auto nvidia = pitch_on("nvidia", "512");
  EXPECT_TRUE(compare(nvidia, amd, differences).agrees());
  const Comparison result = compare(amd, nvidia, differences);
  EXPECT_TRUE(result.agrees());
  EXPECT_THAT(to_text(result),
              HasSubstr("Rows are padded further\n    hip.rows.Pad/pitch: A 256, B 512"));
  EXPECT_THAT(to_text(result), HasSubstr("0 of 1 match (0.0%), 1 declared, 0 unexplained"));
}

TEST(Compare, DeclarationCoversOnlyItsOwnAnswersAndPlatforms) {
  EXPECT_FALSE(compare(pitch_on("amd", "256"), pitch_on("nvidia", "64"), differences).agrees());
  EXPECT_FALSE(compare(pitch_on("amd", "128"), pitch_on("nvidia", "512"), differences).agrees());
  EXPECT_FALSE(compare(pitch_on("amd", "512"), pitch_on("nvidia", "256"), differences).agrees());
  EXPECT_FALSE(compare(pitch_on("amd", "256"), pitch_on("amd", "512"), differences).agrees());
}

TEST(Compare, ValueFromTheMachineFileIsNoMatchButCanDiffer) {
  auto simulated = pitch_on("amd", "256");
  simulated.cases[0].machine_keys = {"pitch"};
  const std::string text = to_text(compare(simulated, pitch_on("amd", "256"), {}));
  EXPECT_THAT(text,
              HasSubstr("Values: none to compare\nApart from those, 1 value from the machine"));
  EXPECT_FALSE(compare(simulated, pitch_on("amd", "64"), {}).agrees());
}

TEST(Compare, ValueSeenInOneRunOnlyDiffers) {
  const Comparison result = compare(pitch_on("amd", "256"), run_of({{.name = "hip.rows.Pad"}}), {});
  EXPECT_FALSE(result.agrees());
  EXPECT_THAT(to_text(result), HasSubstr("A 256, B (not observed)"));
}

TEST(Compare, SkippedAndUnpairedCasesAreNoMatches) {
  const Comparison result =
      compare(run_of({{.name = "a", .status = Status::skip}, {.name = "b"}}),
              run_of({{.name = "a", .status = Status::skip}, {.name = "c"}}), {});
  EXPECT_EQ(result.cases, 0U);
  EXPECT_EQ(result.skipped, 1U);
  EXPECT_EQ(result.unpaired, 2U);
}

TEST(Compare, FailureDiffersUnlessAnExpectationExplainsIt) {
  const auto passing = run_of({{.name = "a"}});
  EXPECT_FALSE(compare(passing, run_of({{.name = "a", .status = Status::crash}}), {}).agrees());
  const Comparison result =
      compare(passing, run_of({{.name = "a", .status = Status::xfail, .expectation = "why"}}), {});
  EXPECT_TRUE(result.agrees());
  EXPECT_THAT(to_text(result), HasSubstr("why\n    a: A pass, B xfail"));
}

TEST(Compare, AnExpectationExplainsOnlyItsOwnCause) {
  const auto run_with = [](Status status, const char* cause) {
    return run_of(
        {{.name = "a", .status = status, .failures = {{.cause = "leak@f"}, {.cause = cause}}}});
  };
  const auto known = run_with(Status::xfail, "leak@g");
  EXPECT_TRUE(compare(known, run_with(Status::fail, "leak@g"), {}).agrees());
  EXPECT_FALSE(compare(known, run_with(Status::fail, "race@g"), {}).agrees());
  EXPECT_FALSE(compare(run_with(Status::crash, "SIGSEGV@g"), known, {}).agrees());
}

TEST(Compare, RunsOnSeveralMachinesArePairedByMachine) {
  const Comparison result =
      compare(run_of({{.name = "a", .machine = "x"}, {.name = "a", .machine = "y"}}),
              run_of({{.name = "a", .machine = "y", .status = Status::fail},
                      {.name = "a", .machine = "x"}}),
              {});
  EXPECT_THAT(to_text(result), HasSubstr("a on y: A pass, B fail"));
  EXPECT_THAT(to_text(result), HasSubstr("Cases: 1 of 2 match (50.0%)"));
}

TEST(Compare, OneReleaseDoesNotHideAnother) {
  const auto run_with = [](Status older) {
    return run_of({{.name = "a", .rocm = "5.7", .status = older}, {.name = "a", .rocm = "6.3"}});
  };
  EXPECT_THAT(to_text(compare(run_with(Status::pass), run_with(Status::fail), {})),
              HasSubstr("a under ROCm 5.7: A pass, B fail"));
}

TEST(Differences, EachNeedsEvidenceAndValues) {
  const std::string start = "format = 1\n[[difference]]\ntitle = 't'\namd = 'a'\nnvidia = 'n'\n";
  EXPECT_THROW(parse_differences(start + "values = ['v']", "test"), InputError);
  EXPECT_THROW(parse_differences(start + "values = []\nevidence = 'e'", "test"), InputError);
  EXPECT_EQ(parse_differences(start + "values = ['v']\nevidence = 'e'", "test").size(), 1U);
}

}  // namespace
}  // namespace understudy::comparison
