#include "tests/conformance/sabotage/sabotage.hpp"

#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>

#include "harness/results/results.hpp"
#include "harness/support/text.hpp"

namespace understudy::sabotage {
namespace {

struct Verdict {
  int exit_status;
  results::CaseResult result;
};

Verdict check(const Sabotage& sabotage, bool in_place) {
  const std::filesystem::path out =
      testing::TempDir() + "understudy-sabotage-" + std::to_string(getpid());
  std::string command = "env";
  for (const std::string& word : std::initializer_list<std::string>{
           variable + ("=" + std::string(in_place ? sabotage.name : "")), std::getenv("UNDERSTUDY"),
           "check", "--adapter", std::getenv("SABOTAGED_ADAPTER"), "--machine", sabotage.machine,
           "--filter", std::string("ur.") + sabotage.caught_by, "--out", out}) {
    command += " " + text::shell_quoted(word);
  }
  const int status =
      std::system(command.c_str());  // NOLINT(bugprone-command-processor): quoted above
  const results::Run run = results::load(out);
  std::filesystem::remove_all(out);
  return {WEXITSTATUS(status), run.cases.at(0)};
}

class EachSabotage : public testing::TestWithParam<Sabotage> {};

TEST_P(EachSabotage, FailsACaseThatPassesWithoutIt) {
  EXPECT_EQ(results::name_of(check(GetParam(), false).result.status), "pass");
  const Verdict sabotaged = check(GetParam(), true);
  EXPECT_EQ(results::name_of(sabotaged.result.status), "fail");
  EXPECT_EQ(sabotaged.exit_status, 1);
}

std::string name_of(const testing::TestParamInfo<Sabotage>& info) { return info.param.name; }

INSTANTIATE_TEST_SUITE_P(Hip, EachSabotage,
                         testing::ValuesIn(in_hip_calls().begin(), in_hip_calls().end()), name_of);
INSTANTIATE_TEST_SUITE_P(Ur, EachSabotage,
                         testing::ValuesIn(in_ur_calls().begin(), in_ur_calls().end()), name_of);

TEST(RandomCase, ReportsTheOneStepThatGoesWrong) {
  const Verdict verdict =
      check({"CopiesFromTheWrongOffset", "random.BuffersOnOneDeviceAgreeWithTheModel"}, true);
  EXPECT_THAT(verdict.result.reason, testing::AllOf(testing::HasSubstr("shrunk to 1 of"),
                                                    testing::HasSubstr("copy to buffer")));
}

}  // namespace
}  // namespace understudy::sabotage
