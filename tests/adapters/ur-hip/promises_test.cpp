// What our adapter promises beyond the specification, so that no conformance case may ask for it.

#include <gmock/gmock.h>

#include <future>
#include <numeric>
#include <string>
#include <understudy/hip.hpp>

#include "tests/adapters/ur-hip/fixture.hpp"

namespace understudy::tests {
namespace {

using Promises = InLoader;
using testing::HasSubstr;

TEST_F(Promises, TheApplicationsDeviceStaysCurrent) {
  ASSERT_EQ(hipSetDevice(1), hipSuccess);
  allocate_on(devices[0], 16);
  int current = -1;
  ASSERT_EQ(hipGetDevice(&current), hipSuccess);
  EXPECT_EQ(current, 1);
}

TEST_F(Promises, TheLastErrorNamesHipsErrorAndCall) {
  ASSERT_EQ(urUsmP2PDisablePeerAccessExp(devices[0], devices[1]), UR_RESULT_ERROR_ADAPTER_SPECIFIC);
  const char* message = nullptr;
  int32_t code = 0;
  ASSERT_OK(urAdapterGetLastError(adapter, &message, &code));
  EXPECT_EQ(code, hipErrorPeerAccessNotEnabled);
  EXPECT_THAT(message, HasSubstr("hipErrorPeerAccessNotEnabled from hipDeviceDisablePeerAccess"));
}

TEST_F(Promises, TheLoggerIsToldWhyACallFailed) {
  static std::string log;
  const auto append = [](ur_logger_level_t, const char* message, void*) { log += message; };
  ASSERT_OK(urAdapterSetLoggerCallback(adapter, append, nullptr, UR_LOGGER_LEVEL_ERROR));
  EXPECT_EQ(urUSMFree(context, &log), UR_RESULT_ERROR_INVALID_MEM_OBJECT);
  EXPECT_THAT(log, HasSubstr("no allocation"));

  log.clear();
  ASSERT_OK(urAdapterSetLoggerCallbackLevel(adapter, UR_LOGGER_LEVEL_QUIET));
  EXPECT_EQ(urUSMFree(context, &log), UR_RESULT_ERROR_INVALID_MEM_OBJECT);
  EXPECT_EQ(log, "");
  EXPECT_EQ(urAdapterSetLoggerCallbackLevel(adapter, UR_LOGGER_LEVEL_FORCE_UINT32),
            UR_RESULT_ERROR_INVALID_ENUMERATION);
}

TEST_F(Promises, ACallThatFailsAtItsVeryEndHandsNothingOver) {
  ASSERT_EQ(hipSetDevice(0), hipSuccess);
  const auto putting_back_fails = fail<"hipSetDevice">(hipErrorInvalidDevice, on_call(2));
  ur_queue_handle_t queue = nullptr;
  EXPECT_EQ(urQueueCreate(context, devices[1], nullptr, &queue), UR_RESULT_ERROR_INVALID_DEVICE);
  EXPECT_EQ(queue, nullptr);
}

TEST_F(Promises, AReleaseReportsAFailureAndStillFinishes) {
  ur_queue_handle_t queue = nullptr;
  ASSERT_OK(urQueueCreate(context, devices[0], nullptr, &queue));
  const auto waiting_fails = fail<"hipStreamSynchronize">(hipErrorIllegalAddress);
  EXPECT_EQ(urQueueRelease(queue), UR_RESULT_ERROR_DEVICE_LOST);
}

TEST_F(Promises, ABufferKeepsItsBytesThroughAFailedMigration) {
  ur_mem_handle_t buffer = make_buffer(sizeof(int));
  int value = 7;
  ASSERT_OK(urEnqueueMemBufferWrite(queues[0], buffer, true, 0, 4, &value, 0, nullptr, nullptr));
  {
    const auto marking_fails = fail<"hipEventRecord">(hipErrorInvalidHandle);
    EXPECT_NE(urEnqueueMemBufferFill(queues[1], buffer, "x", 1, 0, 4, 0, nullptr, nullptr),
              UR_RESULT_SUCCESS);
  }
  value = 0;
  ASSERT_OK(urEnqueueMemBufferRead(queues[1], buffer, true, 0, 4, &value, 0, nullptr, nullptr));
  EXPECT_EQ(value, 7);
}

TEST_F(Promises, AQueueTakesABufferOfAnotherContextOnItsDevice) {
  ur_context_handle_t other = nullptr;
  ASSERT_OK(urContextCreate(1, devices, nullptr, &other));
  release_later(urContextRelease, other);
  ur_mem_handle_t buffer = nullptr;
  ASSERT_OK(urMemBufferCreate(other, 0, 1, nullptr, &buffer));
  release_later(urMemRelease, buffer);

  char found = 0;
  ASSERT_OK(urEnqueueMemBufferFill(queues[0], buffer, "x", 1, 0, 1, 0, nullptr, nullptr));
  ASSERT_OK(urEnqueueMemBufferRead(queues[0], buffer, true, 0, 1, &found, 0, nullptr, nullptr));
  EXPECT_EQ(found, 'x');
  EXPECT_EQ(urEnqueueMemBufferRead(queues[1], buffer, true, 0, 1, &found, 0, nullptr, nullptr),
            UR_RESULT_ERROR_INVALID_CONTEXT);
}

TEST_F(Promises, PageableMemoryIsNoNativeBufferOnAnyRelease) {
  char pageable = 0;
  const auto import = [&] {
    ur_mem_handle_t buffer = nullptr;
    return urMemBufferCreateWithNativeHandle(reinterpret_cast<ur_native_handle_t>(&pageable),
                                             context, nullptr, &buffer);
  };
  EXPECT_EQ(import(), UR_RESULT_ERROR_INVALID_MEM_OBJECT);
  const auto as_in_rocm_5 = fail<"hipPointerGetAttributes">(hipErrorInvalidValue);
  EXPECT_EQ(import(), UR_RESULT_ERROR_INVALID_MEM_OBJECT);
}

TEST_F(Promises, ACallbackComesUnaskedAndMayReleaseItsEvent) {
  ur_event_handle_t event = nullptr;
  ASSERT_OK(urEnqueueUSMFill(queues[0], allocate_on(devices[0], 8), 1, "x", 8, 0, nullptr, &event));
  std::promise<ur_result_t> released;
  const auto release = [](ur_event_handle_t own, ur_execution_info_t, void* promise) {
    static_cast<std::promise<ur_result_t>*>(promise)->set_value(urEventRelease(own));
  };
  ASSERT_OK(urEventSetCallback(event, UR_EXECUTION_INFO_COMPLETE, release, &released));
  EXPECT_OK(released.get_future().get());
  EXPECT_OK(urQueueFinish(queues[0]));  // returns after the callback, which uses `released`
}

TEST_F(Promises, AFillTakesALongPatternAtAnOddAddress) {
  for (const std::size_t pattern_bytes : {2, 4, 7, 256, 1001}) {
    std::vector<std::uint8_t> pattern(pattern_bytes);
    std::iota(pattern.begin(), pattern.end(), 1);
    std::vector<std::uint8_t> expected;
    for (int i = 0; i < 11; ++i) expected.insert(expected.end(), pattern.begin(), pattern.end());
    char* odd = static_cast<char*>(allocate_on(devices[0], expected.size() + 1)) + 1;

    std::vector<std::uint8_t> found(expected.size());
    ASSERT_OK(urEnqueueUSMFill(queues[0], odd, pattern_bytes, pattern.data(), found.size(), 0,
                               nullptr, nullptr));
    ASSERT_OK(
        urEnqueueUSMMemcpy(queues[0], true, found.data(), odd, found.size(), 0, nullptr, nullptr));
    EXPECT_EQ(found, expected) << pattern_bytes;
  }
}

TEST_F(Promises, AnAlignmentBeyondHipsIsMet) {
  const ur_usm_desc_t description{UR_STRUCTURE_TYPE_USM_DESC, nullptr, 0, 1 << 22};
  void* pointer = nullptr;
  ASSERT_OK(urUSMDeviceAlloc(context, devices[0], &description, nullptr, 8, &pointer));
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(pointer) % description.align, 0);
  EXPECT_OK(urUSMFree(context, pointer));
}

TEST_F(Promises, RepeatedMapsShareTheirPinnedMemory) {
  ur_mem_handle_t buffer = make_buffer(1024);
  int allocations = 0;
  const auto counting = before<"hipHostMalloc">([&] { ++allocations; });
  for (std::size_t size_bytes = 513; size_bytes <= 1024; size_bytes += 100) {
    void* mapped = nullptr;
    ASSERT_OK(urEnqueueMemBufferMap(queues[0], buffer, true, UR_MAP_FLAG_WRITE, 0, size_bytes, 0,
                                    nullptr, nullptr, &mapped));
    ASSERT_OK(urEnqueueMemUnmap(queues[0], buffer, mapped, 0, nullptr, nullptr));
  }
  EXPECT_EQ(allocations, 1);
}

}  // namespace
}  // namespace understudy::tests
