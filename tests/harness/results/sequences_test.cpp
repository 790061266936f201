#include "harness/results/comparison/sequences.hpp"

#include <gmock/gmock.h>

namespace understudy::comparison {
namespace {

/// A step is one of eight calls. With a quirk, call 5 answers that once call 3 has been made.
Play runtime(const std::string& quirk = "") {
  return [quirk](const std::vector<Sequence>& sequences) {
    std::vector<Answers> all;
    for (const Sequence& sequence : sequences) {
      Answers& answers = all.emplace_back();
      bool is_armed = false;
      for (const std::uint64_t step : sequence) {
        const std::string call = "call" + std::to_string(step % 8);
        is_armed |= call == "call3" && !quirk.empty();
        answers.push_back({call, is_armed && call == "call5" ? quirk : "fine", call + "()"});
      }
    }
    return all;
  };
}

const std::vector<Difference> quirk_of_call5 = {
    {"Five follows three", {"sequences/call5"}, "fine", "odd", "a run"}};

TEST(Sequences, FollowFromTheSeed) {
  EXPECT_EQ(random_sequences(3, 7), random_sequences(3, 7));
  EXPECT_NE(random_sequences(3, 7), random_sequences(3, 8));
}

TEST(Sequences, EqualRuntimesHaveNoDifference) {
  EXPECT_EQ(to_text(compare_sequences(random_sequences(10, 0), runtime(), runtime(), {})),
            "Sequences: 10 with 160 answers, 0 declared, 0 unexplained differences\n");
}

TEST(Sequences, ADifferenceIsReportedOnceWithItsFewestCalls) {
  const auto found = compare_sequences(random_sequences(50, 0), runtime(), runtime("odd"), {});
  ASSERT_EQ(found.unexplained.size(), 1);
  EXPECT_GT(found.unexplained[0].sequences, 10);
  EXPECT_THAT(found.unexplained[0].calls, testing::ElementsAre("call3()", "call5()"));
  EXPECT_THAT(to_text(found), testing::HasSubstr("call5: odd on the GPU, fine on the simulator"));
}

TEST(Sequences, ADeclarationCoversOnlyItsOwnAnswer) {
  const std::vector<Sequence> sequences = {{3, 5, 5}};
  auto known = compare_sequences(sequences, runtime(), runtime("odd"), quirk_of_call5);
  EXPECT_TRUE(known.unexplained.empty());
  EXPECT_EQ(known.declared["Five follows three"], 2);
  EXPECT_EQ(
      compare_sequences(sequences, runtime(), runtime("worse"), quirk_of_call5).unexplained.size(),
      1);
}

TEST(Sequences, ARuntimeThatStopsAnsweringDiffers) {
  const Play silent = [](const std::vector<Sequence>& all) {
    return std::vector<Answers>(all.size());
  };
  const auto found = compare_sequences({{1, 2}}, runtime(), silent, {});
  ASSERT_EQ(found.unexplained.size(), 1);
  EXPECT_EQ(found.unexplained[0].real, "(no call)");
}

}  // namespace
}  // namespace understudy::comparison
