// The call log, and a finding that the test expects.

#include <understudy/matchers.hpp>
#include <understudy/ur.hpp>
#include <understudy/ur_machine.hpp>

using understudy::CallTo;

TEST(UrPoolOperations, AReleasedPoolGivesNoMemory) {
  const understudy::UrMachine machine;
  ur_context_handle_t context = nullptr;
  ASSERT_EQ(urContextCreate(1, machine.devices().data(), nullptr, &context), UR_RESULT_SUCCESS);
  ur_usm_pool_desc_t description{.stype = UR_STRUCTURE_TYPE_USM_POOL_DESC};
  ur_usm_pool_handle_t pool = nullptr;
  ASSERT_EQ(urUSMPoolCreate(context, &description, &pool), UR_RESULT_SUCCESS);

  const understudy::CallLog log;
  EXPECT_EQ(urUSMPoolRelease(pool), UR_RESULT_SUCCESS);
  void* memory = nullptr;
  EXPECT_NE(urUSMHostAlloc(context, nullptr, pool, 64, &memory), UR_RESULT_SUCCESS);

  EXPECT_THAT(log, HasCallsInOrder(CallTo<"urUSMPoolRelease">(),
                                   CallTo<"urUSMHostAlloc">().with("pool", pool)));
  EXPECT_THAT(understudy::take_findings(),
              testing::ElementsAre(understudy::HasRule("use-after-free")));
  EXPECT_EQ(urContextRelease(context), UR_RESULT_SUCCESS);
}
