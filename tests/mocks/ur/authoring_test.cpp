// What a test's author uses: mock::getCallbacks(), EXPECT_CALL and the log's matchers.

#include <gtest/gtest-spi.h>

#include <understudy/matchers.hpp>
#include <understudy/mock_call.hpp>
#include <ur_mock_helpers.hpp>

#include "tests/mocks/ur/fixture.hpp"

namespace {

using namespace testing;
using namespace understudy;

static_assert(UR_EXP_PEER_INFO_UR_PEER_ACCESS_SUPPORT == UR_EXP_PEER_INFO_UR_PEER_ACCESS_SUPPORTED);
static_assert(UR_EXP_PEER_INFO_UR_PEER_ATOMICS_SUPPORT ==
              UR_EXP_PEER_INFO_UR_PEER_ATOMICS_SUPPORTED);

constexpr ur_result_t lost = UR_RESULT_ERROR_DEVICE_LOST;

std::string steps;

template <char step, ur_result_t result = UR_RESULT_SUCCESS>
ur_result_t note(void* /*params*/) {
  steps += step;
  return result;
}

class Callbacks : public WithQueue {
 protected:
  ~Callbacks() override { callbacks.resetCallbacks(); }

  std::pair<std::string, ur_result_t> flush(ur_mock_callback_t first, ur_mock_callback_t instead,
                                            ur_mock_callback_t last) {
    steps.clear();
    callbacks.set_after_callback("urQueueFlush", last);
    callbacks.set_replace_callback("urQueueFlush", instead);
    callbacks.set_before_callback("urQueueFlush", first);
    const ur_result_t result = urQueueFlush(queue);
    return {steps, result};
  }

  mock::callbacks_t& callbacks = mock::getCallbacks();
};

TEST_F(Callbacks, RunInOrderUntilOneFails) {
  EXPECT_THAT(flush(note<'b'>, note<'r'>, note<'a'>), Pair("bra", UR_RESULT_SUCCESS));
  EXPECT_THAT(flush(note<'b', lost>, note<'r'>, note<'a'>), Pair("b", lost));
  EXPECT_THAT(flush(note<'b'>, note<'r', lost>, note<'a'>), Pair("br", lost));
  EXPECT_THAT(flush(nullptr, nullptr, note<'a', lost>), Pair("a", lost));
  // NOLINTNEXTLINE(bugprone-std-exception-baseclass)
  EXPECT_THAT(flush([](void*) -> ur_result_t { throw ur_result_t{lost}; }, nullptr, note<'a'>),
              Pair("", lost));
}

TEST_F(Callbacks, CanBeReadBackAndReset) {
  flush(note<'b'>, note<'r'>, nullptr);
  EXPECT_EQ(callbacks.get_before_callback("urQueueFlush"), &note<'b'>);
  EXPECT_EQ(callbacks.get_replace_callback("urQueueFlush"), &note<'r'>);
  EXPECT_EQ(callbacks.get_after_callback("urQueueFlush"), nullptr);
  callbacks.resetCallbacks();
  EXPECT_OK(urQueueFlush(queue));
  EXPECT_EQ(steps, "br");
}

TEST_F(Callbacks, AnAfterCallbackMayGiveAShorterAnswer) {
  callbacks.set_after_callback("urDeviceGetInfo", [](void* params) {
    const auto& call = *static_cast<ur_device_get_info_params_t*>(params);
    if (*call.ppPropValue != nullptr) std::memcpy(*call.ppPropValue, "x", 2);
    if (*call.ppPropSizeRet != nullptr) **call.ppPropSizeRet = 2;
    return UR_RESULT_SUCCESS;
  });
  EXPECT_EQ(ask_text(urDeviceGetInfo, devices[0], UR_DEVICE_INFO_NAME), "x");
}

TEST_F(Callbacks, AMisspeltNameFailsTheTestAndSuggestsTheRightOne) {
  EXPECT_NONFATAL_FAILURE(callbacks.set_replace_callback("urDevicGet", note<'r'>),
                          "\"urDeviceGet\"");
}

using Hooks = WithQueue;

TEST_F(Hooks, AnExceptionFailsTheTestAndStaysInside) {
  const auto hook = before<"urQueueFlush">([] { throw std::runtime_error("oops"); });
  ur_result_t result = UR_RESULT_SUCCESS;
  EXPECT_NONFATAL_FAILURE(result = urQueueFlush(queue), "oops");
  EXPECT_EQ(result, UR_RESULT_ERROR_UNKNOWN);
}

using ExpectCall = WithQueue;

TEST_F(ExpectCall, MatchesInSequenceAndFallsThroughToTheDefault) {
  MockCall<"urUSMDeviceAlloc"> allocate;
  MockCall<"urUSMFree"> free;
  const InSequence in_sequence;
  EXPECT_CALL(allocate, Call(context, devices[1], _, _, Gt(4), _))
      .WillOnce(Return(lost))
      .WillOnce(DoDefault());
  EXPECT_CALL(free, Call(context, NotNull()));

  void* refused = nullptr;
  EXPECT_EQ(urUSMDeviceAlloc(context, devices[1], nullptr, nullptr, 8, &refused), lost);
  char* memory = device_memory(8);
  EXPECT_EQ(ask<size_t>(urUSMGetMemAllocInfo, context, memory, UR_USM_ALLOC_INFO_SIZE), 8);
  EXPECT_OK(urUSMFree(context, memory));
}

TEST_F(ExpectCall, AnActionCanChangeTheArgumentsOfTheNextBehaviour) {
  NiceMock<MockCall<"urUSMHostAlloc">> allocate;
  ON_CALL(allocate, Call)
      .WillByDefault([&](auto owner, auto description, auto pool, size_t size, void** memory) {
        return allocate.next(owner, description, pool, 2 * size, memory);
      });
  void* memory = nullptr;
  ASSERT_OK(urUSMHostAlloc(context, nullptr, nullptr, 8, &memory));
  EXPECT_EQ(ask<size_t>(urUSMGetMemAllocInfo, context, memory, UR_USM_ALLOC_INFO_SIZE), 16);
  EXPECT_OK(urUSMFree(context, memory));
}

TEST_F(ExpectCall, AMissingOrUnexpectedCallFails) {
  EXPECT_NONFATAL_FAILURE(
      {
        MockCall<"urQueueFlush"> flush;
        EXPECT_CALL(flush, Call(queue));
      },
      "never called");
  const StrictMock<MockCall<"urQueueFlush">> flush;
  EXPECT_NONFATAL_FAILURE(urQueueFlush(queue), "Uninteresting");
}

using LogMatchers = WithQueue;

TEST_F(LogMatchers, SeeCountOrderArgumentsAndResults) {
  const CallLog log;
  EXPECT_OK(urUSMFree(context, device_memory(8)));
  EXPECT_OK(urUSMFree(context, device_memory(64)));
  const CallMatcher allocation = CallTo<"urUSMDeviceAlloc">();
  EXPECT_THAT(log, HasCalls(2, allocation.with("hDevice", devices[1]).with("pool", nullptr)));
  EXPECT_THAT(log, HasCalls(1, allocation.with("size", Gt(8U)).returning(UR_RESULT_SUCCESS)));
  EXPECT_THAT(log, HasCall(allocation.with_text("hDevice", "device#1").on_thread(Gt(0U))));
  EXPECT_THAT(log, Not(HasCall(allocation.with("hDevice", devices[0]))));
  EXPECT_THAT(log, Not(HasCall(allocation.returning(lost))));
  EXPECT_THAT(log, HasCallsInOrder(allocation.with("size", 8), allocation.with("size", 64)));
  EXPECT_THAT(log, Not(HasCallsInOrder(allocation.with("size", 64), allocation.with("size", 8))));
}

TEST_F(LogMatchers, AFailureShowsTheLogAndWhatIsMissing) {
  const CallLog log;
  EXPECT_OK(urQueueFlush(queue));
  const auto flush = CallTo<"urQueueFlush">();
  EXPECT_NONFATAL_FAILURE(EXPECT_THAT(log, HasCalls(2, flush.with("hQueue", queue))),
                          "urQueueFlush(queue#1) = UR_RESULT_SUCCESS");
  EXPECT_NONFATAL_FAILURE(EXPECT_THAT(log, HasCallsInOrder(flush, CallTo<"urQueueFinish">())),
                          "after them no urQueueFinish");
  EXPECT_NONFATAL_FAILURE(EXPECT_THAT(log, HasCalls(0, flush.with("queue", queue))),
                          "it has: hQueue");
}

TEST_F(LogMatchers, ANameForAPlainIntegerFails) {
  const CallLog log;
  EXPECT_OK(urUSMFree(context, device_memory(8)));
  const CallMatcher allocation = CallTo<"urUSMDeviceAlloc">();
  EXPECT_THAT(log, HasCall(allocation.with_text("size", "8")));
  EXPECT_THAT(log, HasCall(allocation.with_text("hDevice", HasSubstr("#1"))));
  EXPECT_NONFATAL_FAILURE(EXPECT_THAT(log, Not(HasCall(allocation.with_text("size", "page")))),
                          "use .with(\"size\", value)");
}

TEST(FindingText, LeavesOutTheStandardLibraryAndNoFolderOfTheUsers) {
  const Finding finding{
      .call = {.stack = {{.function = "theirs", .file = "/usr/include/c++/12/any"},
                         {.function = "mine", .file = "/home/me/c++/a.cpp"}}}};
  EXPECT_THAT(to_text(finding), AllOf(HasSubstr("mine"), Not(HasSubstr("theirs"))));
}

}  // namespace
