#include "harness/results/expectations/expectations.hpp"

#include <gtest/gtest.h>

#include <understudy/input_error.hpp>

#include "tests/harness/results/made_up_results.hpp"
#include "tests/harness/test_folder.hpp"

namespace understudy::results {
namespace {

const std::string entry = "format = 1\n[[expect]]\nreason = 'known'\n";

CaseResult failure() { return ran("ur.usm.Frees", {.findings = {leak_in("make")}}); }

Status status_under(const std::string& file, CaseResult result = failure()) {
  Expectations(parse_expectations(file, "known.toml")).apply("mock", result);
  return result.status;
}

TEST(Expectation, CoversWhatItNames) {
  for (const char* scope :
       {"", "machine = 'PAIR'", "machine = 'all'", "machines = ['mi100', 'pa*']", "tier = 'Mock'",
        "rocm = 6", "rocm = 6.3", "rocm = ['5', '6.3']", "cause = 'leak'"}) {
    EXPECT_EQ(status_under(entry + "case = 'ur.usm.*'\n" + scope), Status::xfail) << scope;
  }
}

TEST(Expectation, CoversNothingElse) {
  EXPECT_EQ(status_under(entry + "case = 'ur.usm'"), Status::fail);
  for (const char* scope : {"machine = 'no-peer'", "tier = 'device'", "rocm = 5", "rocm = '6.2'",
                            "cause = 'race'", "fault = '*'"}) {
    EXPECT_EQ(status_under(entry + "case = '*'\n" + scope), Status::fail) << scope;
  }
}

TEST(Expectation, AKnownFindingHidesNoOtherSymptom) {
  const CaseResult result =
      ran("a", {.checks = {wrong_bytes_of("urFill")}, .findings = {leak_in("make")}});
  const std::string leak = entry + "case = '*'\ncause = 'leak-event'\n";
  EXPECT_EQ(status_under(leak, result), Status::fail);
  EXPECT_EQ(status_under(leak + "[[expect]]\ncase = '*'\ncause = 'bytes'\nreason = 'too'", result),
            Status::xfail);
  EXPECT_EQ(status_under(entry + "case = '*'", result), Status::xfail);
}

TEST(Expectation, ChangesEveryStatusButASkip) {
  for (const auto& [before, after] : {std::pair{Status::pass, Status::xpass},
                                      {Status::skip, Status::skip},
                                      {Status::crash, Status::xfail},
                                      {Status::timeout, Status::xfail}}) {
    CaseResult result = is_failure(before) ? failure() : ran("a");
    result.status = before;
    EXPECT_EQ(status_under(entry + "case = '*'", result), after);
  }
}

TEST(Expectation, WhoseCauseIsGoneIsReportedEvenBesideAKnownOne) {
  const std::string file = entry + "case = '*'\nid = 'leak-event:hipEventCreate@make'\n";
  EXPECT_EQ(status_under(file), Status::xfail);
  EXPECT_EQ(status_under(file + "[[expect]]\ncase = '*'\nid = 'bytes@urFill'\nreason = 'too'"),
            Status::xpass);
}

TEST(Expectation, IsAboutASweepOnlyWhereItNamesFaults) {
  CaseResult trial = failure();
  trial.fault = "hipMalloc:2=hipErrorOutOfMemory";
  EXPECT_EQ(status_under(entry + "case = '*'", trial), Status::fail);
  EXPECT_EQ(status_under(entry + "case = '*'\nfault = 'hipMalloc:*'", trial), Status::xfail);
  trial.status = Status::pass;
  trial.failures.clear();
  EXPECT_EQ(status_under(entry + "case = '*'\nfault = '*'", trial), Status::xpass);
  EXPECT_EQ(status_under(entry + "case = '*'\nfault = '*'\ncause = 'leak'", trial), Status::pass);
}

TEST(Expectation, ThatMayPassExcusesOnlyItsCause) {
  const std::string file = entry + "case = '*'\nmay_pass = true\ncause = ";
  EXPECT_EQ(status_under(file + "'leak'"), Status::xfail);
  EXPECT_EQ(status_under(file + "'race'"), Status::fail);
  EXPECT_EQ(status_under(file + "'leak'", {.name = "a"}), Status::pass);
}

TEST(ExpectationFile, MeansTheSameHoweverItWasSaved) {
  TestFolder folder;
  const auto read = [&](const std::string& bytes) {
    return load_expectations(folder.write("known.toml", bytes));
  };
  const std::vector<Expectation> plain = read(entry + "case = 'a'\n");
  for (const char* variant :
       {"\xef\xbb\xbf"
        "format = 1\r\n[[expect]]\r\nreason = 'known'\r\ncase = 'a'",
        "Format=1\n[[Expect]]\n\tREASON = \" known \" # why\nCases = [' a ',]\n\n",
        "format = 1\n[expect]\nreason = '''\nknown\n'''\ncase = 'a'"}) {
    EXPECT_EQ(read(variant), plain) << variant;
  }
}

TEST(ExpectationFile, NamesTheLineAndTheCauseOfAMistake) {
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {entry, "known.toml:2: this entry names no `case`"},
           {entry + "case = []", "known.toml:4: the list of cases is empty"},
           {entry + "case = 7", "known.toml:4: expected text"},
           {entry + "case = 'a'\nmashine = 'pair'", "machine"},
           {entry + "case = 'a'\ntier = 'gpu'", "known.toml:5: the tier is 'gpu'"},
           {entry + "case = 'a'\nrocm = 4", "known.toml:5: ROCm 4"},
           {entry + "case = 'a'\nmay_pass = true", "known.toml:2: `may_pass` needs a `cause`"},
           {entry + "case = 'a'\nmay_pass = 'no'", "known.toml:5: `may_pass` must be true"},
           {"format = 1\n[[expect]]\ncase = 'a'", "reason"},
           {entry + "case = 'a'\nid = 'leak'", "known.toml:5: 'leak' is no cause's id"},
           {entry + "case = 'a'\ncount = 0", "known.toml:5: `count` must be"},
           {"format = 2", "format"}}) {
    try {
      parse_expectations(text, "known.toml");
      ADD_FAILURE() << text;
    } catch (const InputError& error) {
      EXPECT_NE(std::string(error.what()).find(cause), std::string::npos) << error.what();
    }
  }
}

}  // namespace
}  // namespace understudy::results
