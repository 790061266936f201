#include "tests/conformance/sabotage/sabotage.hpp"

#include <gmock/gmock.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstdlib>

#include "harness/results/results.hpp"
#include "harness/support/text.hpp"
#include "tests/harness/test_folder.hpp"

namespace understudy::sabotage {
namespace {

struct Verdict {
  int exit_status;
  results::CaseResult result;
};

Verdict check(const Sabotage& sabotage, const std::string& in_place,
              const std::vector<std::string>& options = {}) {
  const TestFolder out;
  const bool is_of_mock = std::ranges::any_of(
      in_the_mock_adapter(), [&](const Sabotage& each) { return each.name == sabotage.name; });
  std::vector<std::string> words = {
      variable + ("=" + in_place),
      std::getenv("UNDERSTUDY"),
      "check",
      "--adapter",
      std::getenv(is_of_mock ? "SABOTAGED_MOCK" : "SABOTAGED_ADAPTER"),
      "--machine",
      sabotage.machine,
      "--rocm",
      sabotage.rocm,
      "--filter",
      std::string("ur.") + sabotage.caught_by,
      "--out",
      out.path()};
  words.insert(words.end(), options.begin(), options.end());
  std::string command = "env";
  for (const std::string& word : words) command += " " + text::shell_quoted(word);
  const int status =
      std::system(command.c_str());  // NOLINT(bugprone-command-processor): quoted above
  return {WEXITSTATUS(status), results::load(out.path()).cases.at(0)};
}

class EachSabotage : public testing::TestWithParam<Sabotage> {};

TEST_P(EachSabotage, FailsACaseThatPassesWithoutIt) {
  EXPECT_EQ(results::name_of(check(GetParam(), "").result.status), "pass");
  const Verdict sabotaged = check(GetParam(), GetParam().name);
  EXPECT_EQ(results::name_of(sabotaged.result.status), "fail");
  EXPECT_EQ(sabotaged.exit_status, 1);
  const std::string glob = GetParam().cause;
  std::vector<std::string> causes;
  for (const results::Failure& failure : sabotaged.result.failures) causes.push_back(failure.cause);
  EXPECT_THAT(causes, testing::Contains(testing::Truly([&](const std::string& cause) {
                return text::matches_any({&glob, 1}, cause);
              })))
      << "none is " << glob;
}

// The last of these fails every case, and the two leaks most.
TEST_P(EachSabotage, IsCaughtBesideAnAcceptedOne) {
  int tried = 0;
  for (const std::string other : {"KeepsStreams", "KeepsEvents", "FreesWhatItNeverHad"}) {
    if (other == GetParam().name) continue;
    const TestFolder folder;
    const std::string file = folder.path() / "known.toml";
    const Verdict accepted = check(GetParam(), other, {"--expect", file, "--accept"});
    ASSERT_EQ(accepted.exit_status, 0) << other;
    if (accepted.result.status != results::Status::xfail) continue;
    ++tried;
    EXPECT_EQ(check(GetParam(), other + "," + GetParam().name, {"--expect", file}).exit_status, 1)
        << "it is hidden by " << other;
  }
  EXPECT_GT(tried, 0);
}

TEST(WrongBytes, ThatAreAcceptedDoNotHideMore) {
  const Sabotage fill{.caught_by = "transfer.FillRepeatsAPowerOfTwoPattern/Device"};
  const TestFolder folder;
  const std::string file = folder.path() / "known.toml";
  ASSERT_EQ(check(fill, "FillsWithTheFirstWord", {"--expect", file, "--accept"}).exit_status, 0);
  EXPECT_EQ(check(fill, "FillsBytesForWords,FillsWithTheFirstWord", {"--expect", file}).exit_status,
            1);
}

std::string name_of(const testing::TestParamInfo<Sabotage>& info) { return info.param.name; }

INSTANTIATE_TEST_SUITE_P(Hip, EachSabotage,
                         testing::ValuesIn(in_hip_calls().begin(), in_hip_calls().end()), name_of);
INSTANTIATE_TEST_SUITE_P(Ur, EachSabotage,
                         testing::ValuesIn(in_ur_calls().begin(), in_ur_calls().end()), name_of);
INSTANTIATE_TEST_SUITE_P(Mock, EachSabotage,
                         testing::ValuesIn(in_the_mock_adapter().begin(),
                                           in_the_mock_adapter().end()),
                         name_of);

TEST(RandomCase, ReportsTheOneStepThatGoesWrong) {
  const Verdict verdict =
      check({"CopiesFromTheWrongOffset", "random.BuffersOnOneDeviceAgreeWithTheModel"},
            "CopiesFromTheWrongOffset");
  EXPECT_THAT(verdict.result.reason, testing::AllOf(testing::HasSubstr("shrunk to 1 of"),
                                                    testing::HasSubstr("copy to buffer")));
}

}  // namespace
}  // namespace understudy::sabotage
