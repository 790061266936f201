#include <gmock/gmock.h>

#include <thread>

#include "tests/mocks/machine/machine.hpp"

namespace {

using testing::HasSubstr;

using StreamValues = OnMachine;

TEST_F(StreamValues, AWaitThatComesFirstOrdersWhatFollowsIt) {
  std::uint8_t* flag = pinned(8);
  std::uint8_t* data = buffer();
  std::uint8_t* copy = buffer();
  hipStream_t consumer = stream();
  hipStream_t producer = stream();
  EXPECT_OK(hipStreamWaitValue64(consumer, flag, 1ULL << 40, hipStreamWaitValueEq, UINT64_MAX));
  EXPECT_OK(hipMemcpyAsync(copy, data, size, hipMemcpyDefault, consumer));
  EXPECT_OK(hipMemsetAsync(data, 5, size, producer));
  EXPECT_OK(hipStreamWriteValue64(producer, flag, 1ULL << 40, 0));
  EXPECT_OK(hipStreamSynchronize(consumer));
  EXPECT_EQ(read(copy, size), Bytes(size, 5));
}

TEST_F(StreamValues, WorkBeforeTheWaitStillRaces) {
  std::uint8_t* data = buffer();
  hipStream_t consumer = stream();
  EXPECT_OK(hipMemsetAsync(data, 1, size, consumer));
  EXPECT_OK(hipStreamWaitValue32(consumer, pinned(4), 0, hipStreamWaitValueEq, UINT32_MAX));
  EXPECT_OK(hipMemsetAsync(data, 2, size, stream()));
  EXPECT_EQ(take_rules(), Rules{"race"});
}

TEST_F(StreamValues, TheHostCanEndAWait) {
  auto* flag = reinterpret_cast<volatile std::uint32_t*>(pinned(4));
  hipStream_t waiter = stream();
  EXPECT_OK(hipStreamWaitValue32(waiter, const_cast<std::uint32_t*>(flag), 4, hipStreamWaitValueAnd,
                                 UINT32_MAX));
  *flag = 3;
  for (int query = 0; query < 10; ++query) EXPECT_EQ(hipStreamQuery(waiter), hipErrorNotReady);
  const std::jthread setter([&] { *flag = 6; });
  EXPECT_OK(hipStreamSynchronize(waiter));
}

TEST_F(StreamValues, AWaitThatNothingCanEndIsADeadlock) {
  hipStream_t waiter = stream();
  EXPECT_OK(hipStreamWaitValue32(waiter, pinned(4), 1, hipStreamWaitValueGte, UINT32_MAX));
  EXPECT_EQ(hipStreamSynchronize(waiter), hipErrorLaunchTimeOut);
  const understudy::Finding finding = take_finding();
  EXPECT_EQ(finding.rule, "deadlock");
  EXPECT_THAT(finding.message, HasSubstr("looks at buffer#1"));
}

}  // namespace
