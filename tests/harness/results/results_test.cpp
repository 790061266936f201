#include "harness/results/results.hpp"

#include <gtest/gtest.h>

#include <pugixml.hpp>
#include <understudy/input_error.hpp>

#include "harness/results/output_files.hpp"
#include "harness/results/result_text.hpp"
#include "tests/harness/test_folder.hpp"

namespace understudy::results {
namespace {

using namespace std::string_literals;

Finding leak_at(int line) {
  return {.rule = "leak-event",
          .message = "event#1 is alive",
          .call = {"hipEventCreate",
                   "hipEventCreate(&event#1)",
                   "urQueueCreate",
                   {{"make", "queue.cpp", line, "libadapter.so", 0x40}}},
          .origin = {"hipSetDevice", "hipSetDevice(1)"},
          .count = 3,
          .process = "solver (rank 1)"};
}

Run run_with_every_field() {
  Run run = {.command = "check",
             .tier = "device",
             .complete = false,
             .problems = {"it was interrupted"},
             .notices = {{"kind", "words"}},
             .shard = {2, 3},
             .inputs = {{"--filter", "ur.*"}},
             .base = {"old.so", {{.cause = "bytes@urFill", .title = "A title"}}},
             .ran_on = {{"system", "Linux"}},
             .subjects = {{"ur", "/lib/adapter.so", "6.2"}},
             .machines = {{"pair", "format = 1\n"}},
             .api = {{"hipFree", {"hipSuccess", "hipErrorInvalidValue"}}},
             .cases = {{.name = "ur.queue.Creates",
                        .machine = "pair",
                        .rocm = "6.3",
                        .seed = UINT64_MAX,
                        .status = Status::xfail,
                        .reason = "größer\n\"quoted\"",
                        .replay = "understudy check",
                        .findings = {leak_at(7)},
                        .failures = {{"race@copy", "A title", "copy", "a.cpp", 4, "urFill", "seen",
                                      2, Standing::known}},
                        .latent = {{.cause = "bytes@fill", .title = "By chance"}},
                        .change = Change::better,
                        .notices = {{"kind", "words"}},
                        .fault = "hipMalloc:1",
                        .failed_call = "hipMalloc in make",
                        .checks = "a rule",
                        .expectation = "known",
                        .flaky = "at first",
                        .last_calls = {"hipInit(0)"},
                        .stack = {"main"},
                        .output = "words",
                        .observations = {{"key", "value"}},
                        .suppressed = 2,
                        .unchecked = true,
                        .also_skipped = true,
                        .varies = true,
                        .what_if = true,
                        .idle_thread_acted = true,
                        .seconds = 0.25}}};
  add_implied_notices(run.cases.front());
  return run;
}

std::string refusal_of(const std::string& json) {
  try {
    from_json(json, "r.json");
  } catch (const InputError& error) {
    return error.what();
  }
  return "it was read";
}

TEST(Json, KeepsEveryField) {
  TestFolder folder;
  OutputFolder(folder.path() / "new/out").save(run_with_every_field());
  EXPECT_EQ(load(folder.path() / "new/out"), run_with_every_field());
  EXPECT_EQ(load(folder.path() / "new/out/results.json"), run_with_every_field());
}

TEST(Json, ReadsTheShortestFileOfFormatOneAndIgnoresNewFields) {
  const results::Run run = from_json(
      R"({"format": 1, "tier": "mock", "later": [], "cases": [{"name": "ur.a.B", "status": "fail",
          "rocm": null, "findings": [{"rule": "race", "call": "hipMemcpy", "message": "m"}]}]})",
      "r.json");
  EXPECT_TRUE(run.complete);
  EXPECT_EQ(run.cases.at(0).status, Status::fail);
  EXPECT_EQ(run.cases.at(0).findings.at(0).call.name, "hipMemcpy");
}

TEST(Json, NamesWhatIsWrong) {
  const std::string head = R"({"format": 1, "tier": "mock", )";
  for (const auto& [json, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "r.json: not JSON"},
           {"[]", "an object"},
           {std::string(100'000, '['), "less nesting"},
           {R"({"format": 2})", "its format is 2"},
           {R"({"format": 1, "tier": "mock"})", "`cases` is missing"},
           {head + R"("cases": [{"name": "a", "status": "ok"}]})", "cases: status: expected pass"},
           {head + R"("cases": [{"name": "a", "status": "pass", "seed": -1}]})", "seed"},
           {head + R"("cases": [], "shard": {"index": 3, "count": 2}})", "shard"}}) {
    EXPECT_NE(refusal_of(json).find(cause), std::string::npos) << refusal_of(json);
  }
}

Run run_that_says(const std::string& words) {
  CaseResult result{.name = words, .machine = words, .status = Status::fail, .reason = words};
  result.observations[words] = words;
  return {.cases = {result}};
}

const std::string hostile =
    "</failure>]]><b a='&'>\"\0\x01\x1b\xff\xc0\xaf\xed\xa0\x80\xef\xbf\xbf"s;
const std::string as_text = R"(</failure>]]><b a='&'>"\x00\x01\x1b\xff\xc0\xaf\xed\xa0\x80)";

TEST(Json, HoldsAnyBytesAsText) {
  const CaseResult read = from_json(to_json(run_that_says(hostile)), "r.json").cases.at(0);
  EXPECT_TRUE(read.reason.starts_with(as_text)) << read.reason;
  EXPECT_EQ(read.observations.at(read.name), read.reason);
}

TEST(Junit, HoldsAnyBytesAsText) {
  const std::string xml = to_junit(run_that_says(hostile));
  EXPECT_EQ(xml.find_first_of("\0\x01\x1b\xff\xc0"s), std::string::npos);
  EXPECT_EQ(xml.find("\xef\xbf\xbf"), std::string::npos);
  pugi::xml_document document;
  ASSERT_TRUE(document.load_string(xml.c_str()));
  EXPECT_FALSE(document.select_node("//b"));
  const std::string name = document.select_node("//testcase/@name").attribute().value();
  EXPECT_TRUE(name.starts_with(as_text)) << name;
}

TEST(Junit, CountsOnlyAPassAsAPass) {
  for (const auto& [status, element] : {std::pair{Status::pass, ""},
                                        {Status::fail, "failure"},
                                        {Status::xpass, "failure"},
                                        {Status::crash, "error"},
                                        {Status::timeout, "error"},
                                        {Status::skip, "skipped"},
                                        {Status::xfail, "skipped"}}) {
    pugi::xml_document document;
    document.load_string(
        to_junit({.cases = {{.name = "ur.a.B", .status = status}, {.name = "ur.a.C"}}}).c_str());
    EXPECT_STREQ(document.select_node("//testcase").node().first_child().name(), element);
  }
}

pugi::xml_document junit_of_every_kind() {
  const CaseResult passed{.name = "ur.a.Passes", .machine = "node.v2", .rocm = "6.3"};
  std::vector cases(5, passed);
  cases[1].flaky = "no memory";
  cases[2].status = Status::skip;
  cases[3].status = Status::crash;
  cases[4].name = "ur.a.Leaks";
  cases[4].status = Status::fail;
  cases[4].failures = {{.cause = "old@f", .file = "src/old.cpp", .standing = Standing::known},
                       {.cause = "new@g", .file = "src/queue.cpp", .line = 12}};
  pugi::xml_document document;
  document.load_string(to_junit({.complete = false, .cases = cases}).c_str());
  return document;
}

// The rules of junit-10.xsd, by which Jenkins's xUnit plugin refuses a file.
TEST(Junit, HasOnlyWhatJenkinsAllowsAndAllThatItRequires) {
  struct Rule {
    std::string parent;
    std::set<std::string> required;
    std::set<std::string> optional;
  };
  const std::map<std::string, Rule> rules{
      {"testsuites", {"", {}, {"name", "time", "tests", "failures", "errors"}}},
      {"testsuite",
       {"testsuites", {"name", "tests", "failures", "errors"}, {"time", "skipped", "file"}}},
      {"testcase", {"testsuite", {"name"}, {"time", "classname"}}},
      {"failure", {"testcase", {}, {"type", "message"}}},
      {"error", {"testcase", {}, {"type", "message"}}},
      {"skipped", {"testcase", {}, {"type", "message"}}},
      {"flakyFailure", {"testcase", {"type"}, {"message"}}},
      {"system-out", {"testsuite", {}, {}}}};
  const pugi::xml_document document = junit_of_every_kind();
  std::set<std::string> seen;
  for (const pugi::xpath_node& each : document.select_nodes("//*")) {
    const pugi::xml_node node = each.node();
    SCOPED_TRACE(node.name());
    seen.insert(node.name());
    Rule rule = rules.at(node.name());
    EXPECT_EQ(node.parent().name(), rule.parent);
    for (const pugi::xml_attribute attribute : node.attributes()) {
      EXPECT_TRUE(rule.required.erase(attribute.name()) || rule.optional.erase(attribute.name()))
          << attribute.name();
    }
    EXPECT_EQ(rule.required, std::set<std::string>());
  }
  EXPECT_EQ(seen.size(), rules.size());
}

TEST(Junit, NamesAClassAfterTheLastDotAndTheFileOfANewCause) {
  const pugi::xml_document document = junit_of_every_kind();
  const pugi::xml_node leaks = document.select_node("//testcase[@name='ur.a.Leaks']").node();
  EXPECT_STREQ(leaks.attribute("classname").value(), "ur.mock.node_v2.rocm-6_3");
  EXPECT_STREQ(leaks.parent().attribute("file").value(), "src/queue.cpp");
  EXPECT_EQ(document.select_nodes("//testsuite[@file]/testcase").size(), 1);
  EXPECT_EQ(document.select_nodes("//testsuite[@name='ur.mock.node.v2.rocm-6.3']/testcase").size(),
            4);
}

TEST(Headline, IsCutBetweenCharactersAndSaysSo) {
  const std::string start(199, 'a');
  EXPECT_EQ(headline({.reason = start + "ößer"}), start + "...");
}

}  // namespace
}  // namespace understudy::results
