#include "harness/findings/findings.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <source_location>

#include "harness/findings/suppressions.hpp"
#include "harness/support/input_error.hpp"
#include "tests/harness/scratch_folder.hpp"
#include "tests/harness/toy_api.hpp"

namespace understudy::findings {
namespace {

bool has_line(const CallRecord& call, std::uint_least32_t line) {
  return std::ranges::any_of(call.stack, [&](const Frame& frame) {
    return frame.file.ends_with("findings_test.cpp") && frame.line == static_cast<int>(line);
  });
}

std::uint_least32_t this_line(std::source_location here = std::source_location::current()) {
  return here.line();
}

[[gnu::always_inline]] inline void inlined_helper() { raise(Rule::race, "inlined"); }

TEST(Findings, NameTheCallTheTrapAndTheirLines) {
  CallSite trap;
  const Hook remember = before<"toySelect">([&] { trap = CallSite::here(); });
  const Hook complain =
      before<"toyAdd">([&] { raise(Rule::bad_free, "twice", CallSite::here(), trap); });
  int sum = 0;
  const auto trap_line = (toySelect(0), this_line());
  const std::function<void()> add = [&] { toyAdd(1, 2, &sum); };
  const auto call_line = (toyRun(&add), this_line());

  const std::vector<Finding> found = take_findings();
  ASSERT_EQ(found.size(), 1);
  EXPECT_EQ(found[0].rule, "bad-free");
  EXPECT_EQ(found[0].call.text, "toyAdd(1, 2, &...)");
  EXPECT_EQ(found[0].call.within, "toyRun");
  EXPECT_EQ(found[0].origin.text, "toySelect(0)");
  EXPECT_TRUE(has_line(found[0].call, call_line)) << to_text(found[0]);
  EXPECT_TRUE(has_line(found[0].origin, trap_line)) << to_text(found[0]);
  EXPECT_TRUE(take_findings().empty());
}

TEST(Findings, StacksStartInTheUsersCodeAndShowInlinedFunctions) {
  const auto line = (inlined_helper(), this_line());
  const std::vector<Frame> stack = take_findings().at(0).call.stack;
  ASSERT_EQ(stack.size(), 2);
  EXPECT_TRUE(stack[0].function.ends_with("inlined_helper")) << stack[0].function;
  EXPECT_TRUE(stack[1].function.ends_with("::TestBody")) << stack[1].function;
  EXPECT_EQ(stack[1].line, line);
}

TEST(Findings, RepeatsFromOneLineAreOneEntry) {
  for (int repeat = 0; repeat < 10'000; ++repeat) raise(Rule::leak_memory, std::to_string(repeat));
  raise(Rule::leak_memory, "another line");
  const std::vector<Finding> found = take_findings();
  ASSERT_EQ(found.size(), 2);
  EXPECT_EQ(found[0].count, 10'000);
  EXPECT_EQ(found[1].count, 1);
}

TEST(Findings, TwoAddressesOfOneLineAreOneEntry) {
  (raise(Rule::race, "a"), raise(Rule::race, "b"));
  EXPECT_EQ(take_findings().at(0).count, 2);
}

TEST(Findings, DifferentGapsFromOneLineStayApart) {
  for (const char* gap : {"flag 1", "flag 2", "flag 1"}) raise(Rule::unmodelled, gap);
  EXPECT_EQ(take_findings().size(), 2);
}

TEST(Findings, PrintWithoutControlCharacters) {
  const Finding finding{
      .rule = "race",
      .message = "a\x1b[2J",
      .call = {"f", "f(1)", "g", {{"work", "w.cpp", 3}, {"", "", 0, "/lib/x.so", 255}}},
      .count = 2};
  EXPECT_EQ(to_text(finding),
            "race: a\\x1b[2J (2 times)\n"
            "  at      f(1), inside g\n"
            "            work  w.cpp:3\n"
            "            ?  x.so+0xff\n");
}

TEST(Rules, IdsRoundTrip) {
  EXPECT_EQ(id_of(Rule::no_peer_access), "no-peer-access");
  for (const std::string_view id : rule_ids()) EXPECT_EQ(id_of(rule_named(id).value()), id);
  EXPECT_FALSE(rule_named("leak"));
}

std::vector<Suppression> suppressions_from(std::string_view text) {
  ScratchFolder folder;
  return load_suppressions(folder.write("known.toml", text));
}

std::string refusal_of(std::string_view text) {
  try {
    suppressions_from(text);
  } catch (const InputError& error) {
    return std::filesystem::path(error.what()).filename();
  }
  return "accepted";
}

TEST(Suppressions, MatchTheRuleAndAnyCallOrFrame) {
  const Finding finding{.rule = "leak-event",
                        .call = {"hipEventCreate", "", "urQueueCreate", {{"pool::grow"}}},
                        .origin = {.stack = {{"earlier"}}}};
  for (const char* function : {"hipEventCreate", "urQueue*", "pool::grow", "earlier"}) {
    EXPECT_TRUE((Suppression{"leak-*", function}.matches(finding))) << function;
    EXPECT_FALSE((Suppression{"race", function}.matches(finding))) << function;
  }
  EXPECT_FALSE((Suppression{"leak-event", "pool"}.matches(finding)));
}

TEST(Suppressions, TheBuiltInOneCoversOnlyLeaksOfPlatformDiscovery) {
  const Suppression built_in = built_in_suppressions().at(0);
  EXPECT_TRUE(built_in.matches({.rule = "leak-event", .call = {.within = "urPlatformGet"}}));
  EXPECT_FALSE(built_in.matches({.rule = "leak-event", .call = {.within = "urPlatformGetInfo"}}));
  EXPECT_FALSE(built_in.matches({.rule = "bad-free", .call = {.within = "urPlatformGet"}}));
}

TEST(Suppressions, LoadAsPeopleTypeThem) {
  const auto loaded = suppressions_from(
      "\xef\xbb\xbf"
      "Format = 1\r\n[[Suppress]]\r\nRULE = ' Leak_Memory '\r\nfunction = 'Cache::*'\r\n"
      "[[Suppress]]\r\nrule = 'race'\r\n");
  ASSERT_EQ(loaded.size(), 2);
  EXPECT_EQ(loaded[0].rule, "leak-memory");
  EXPECT_EQ(loaded[0].function, "Cache::*");
  EXPECT_EQ(loaded[1].function, "*");
}

TEST(Suppressions, SectionsSpeltInDifferentCasesAreOneList) {
  const auto loaded = suppressions_from(
      "format = 1\n[[suppress]]\nrule = 'race'\n[[Suppress]]\nrule = "
      "'deadlock'\n[[suppress]]\nrule = 'bad-free'\n");
  ASSERT_EQ(loaded.size(), 3);
  EXPECT_EQ(loaded[1].rule, "deadlock");
}

TEST(Suppressions, MistakesGetFileLineAndCause) {
  EXPECT_EQ(refusal_of("format = 1\n[[suppress]]\nRule = 'leak-memroy'\n"),
            R"(known.toml:3: no rule is called "leak-memroy"; the nearest is "leak-memory")");
  EXPECT_EQ(refusal_of("format = 1\n[[suppress]]\nrule = 'race'\nfuntion = 'f'\n"),
            R"(known.toml:4: unknown key "funtion"; the nearest is "function")");
  EXPECT_EQ(refusal_of("format = 1\n[[suppress]]\nfunction = 'f'\n"),
            R"(known.toml:2: "rule" is missing)");
  EXPECT_EQ(refusal_of("format = 1\n[[suppress]]\nrule = 'race'\nRULE = 'race'\n"),
            R"(known.toml:4: "rule" is given twice)");
  EXPECT_TRUE(refusal_of("\nformat = 2\n").starts_with("known.toml:2: format 2 is newer"));
  EXPECT_TRUE(refusal_of("").starts_with(R"(known.toml:1: "format" is missing)"));
  EXPECT_TRUE(refusal_of("format = 1\n\n[[suppress\n").starts_with("known.toml:3: "));
}

}  // namespace
}  // namespace understudy::findings
