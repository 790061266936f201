#include "harness/formats/suppressions.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <understudy/input_error.hpp>

#include "tests/harness/test_folder.hpp"

namespace understudy::findings {
namespace {

std::vector<Suppression> suppressions_from(std::string_view text) {
  TestFolder folder;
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

TEST(Suppressions, TheBuiltInOnesCoverOnlyLeaksOfListingTheDevices) {
  const auto is_covered = [](const Finding& finding) {
    return std::ranges::any_of(built_in_suppressions(), [&](const Suppression& each) {
      return each.matches(finding) && each.is_once_for_each_device;
    });
  };
  EXPECT_TRUE(is_covered({.rule = "leak-event", .call = {.within = "urPlatformGet"}}));
  EXPECT_FALSE(is_covered({.rule = "leak-event", .call = {.within = "urPlatformGetInfo"}}));
  EXPECT_FALSE(is_covered({.rule = "bad-free", .call = {.within = "urPlatformGet"}}));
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

TEST(Suppressions, LettersOutsideAsciiAreNoWhiteSpace) {
  EXPECT_EQ(suppressions_from("format = 1\n[[suppress]]\nrule = 'race'\n"
                              "function = \"\"\"a\\\n  école\"\"\"\n")[0]
                .function,
            "aécole");
  EXPECT_TRUE(refusal_of("format = 1\nä = 1\n").starts_with("known.toml:2: "));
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
