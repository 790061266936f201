#include "conformance/ur/random/sequence.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <set>

namespace understudy::conformance::ur {
namespace {

constexpr Scene usm{.devices = 3, .buffers = false, .kernels = true};
constexpr Scene buffers{.devices = 2, .buffers = true, .kernels = true};

TEST(Sequence, FollowsFromItsSeed) {
  EXPECT_EQ(describe(usm, random_sequence(usm, 7, 30)), describe(usm, random_sequence(usm, 7, 30)));
  EXPECT_NE(describe(usm, random_sequence(usm, 7, 30)), describe(usm, random_sequence(usm, 8, 30)));
}

TEST(Sequence, EveryStepIsLegal) {
  for (const Scene& scene : {usm, buffers}) {
    std::set<Action> actions;
    for (const Step& step : random_sequence(scene, 1, 2000)) {
      actions.insert(step.action);
      ASSERT_TRUE(scene.can_use(step.queue, step.object) && scene.can_use(step.queue, step.source));
      ASSERT_NE(step.object, step.source);
      ASSERT_LE(std::max(step.offset, step.source_offset) + step.size, Scene::object_bytes);
      ASSERT_TRUE(step.size > 0 && step.size % step.pattern_bytes == 0 &&
                  step.offset % step.pattern_bytes == 0);
    }
    EXPECT_EQ(actions.size(), scene.buffers ? 8U : 7U);
  }
}

TEST(Sequence, ShrinksToTheStepsThatMatter) {
  const auto reads_after_a_fill = [](const Sequence& sequence) {
    const auto fill = std::ranges::find(sequence, Action::fill, &Step::action);
    return std::ranges::find(fill, sequence.end(), Action::read, &Step::action) != sequence.end();
  };
  const Sequence shortest = shrink(random_sequence(buffers, 1, 100), reads_after_a_fill);
  ASSERT_EQ(shortest.size(), 2U);
  EXPECT_EQ(shortest[0].action, Action::fill);
  EXPECT_EQ(shortest[1].action, Action::read);
}

TEST(Sequence, ShrinksToNothingWhereTheSceneItselfFails) {
  EXPECT_TRUE(shrink(random_sequence(usm, 1, 9), [](const Sequence&) { return true; }).empty());
}

}  // namespace
}  // namespace understudy::conformance::ur
