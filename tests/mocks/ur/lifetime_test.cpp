// Each misuse beside the closest legal program. A finding that a test does not take fails it.

#include <sys/mman.h>

#include <algorithm>
#include <filesystem>
#include <thread>
#include <ur_mock_helpers.hpp>

#include "tests/mocks/ur/fixture.hpp"

namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Lifetime : public WithQueue {
 protected:
  ur_event_handle_t new_event() {
    ur_event_handle_t event = nullptr;
    EXPECT_OK(urEnqueueEventsWait(queue, 0, nullptr, &event));
    return event;
  }
};

TEST_F(Lifetime, ALeakNamesTheCallThatMadeIt) {
  {
    const understudy::UrMachine inner(2);
    ur_event_handle_t event = new_event();
    EXPECT_OK(urEventRetain(event));
    EXPECT_OK(urEventRelease(event));
    device_memory(8);
  }
  const auto findings = understudy::take_findings();
  ASSERT_EQ(findings.size(), 2);
  EXPECT_EQ(findings[0].rule, "leak-handle");
  EXPECT_EQ(findings[0].call.name, "urEnqueueEventsWait");
  EXPECT_THAT(findings[0].message, HasSubstr("event#1"));
  EXPECT_THAT(findings[0].call.stack.at(0).function, HasSubstr("new_event"));
  EXPECT_EQ(findings[1].rule, "leak-memory");
}

TEST_F(Lifetime, AReleasedHandleIsRefusedAsAnArgumentAndInAList) {
  ur_event_handle_t event = new_event();
  EXPECT_OK(urEventRelease(event));
  EXPECT_EQ(urEventRelease(event), UR_RESULT_ERROR_INVALID_EVENT);
  EXPECT_EQ(urEventWait(1, &event), UR_RESULT_ERROR_INVALID_EVENT);
  const auto findings = understudy::take_findings();
  ASSERT_EQ(findings.size(), 2);
  EXPECT_EQ(findings[1].rule, "use-after-free");
  EXPECT_EQ(findings[1].origin.text, "urEventRelease(event#1)");
}

TEST_F(Lifetime, AHandleOfAnotherKindIsRefused) {
  EXPECT_EQ(urQueueFinish(reinterpret_cast<ur_queue_handle_t>(context)),
            UR_RESULT_ERROR_INVALID_QUEUE);
}

TEST_F(Lifetime, AnEventCanStillGiveItsReleasedQueue) {
  ur_event_handle_t event = new_event();
  EXPECT_OK(urQueueRelease(queue));
  EXPECT_OK(
      urQueueRetain(ask<ur_queue_handle_t>(urEventGetInfo, event, UR_EVENT_INFO_COMMAND_QUEUE)));
  EXPECT_OK(urEventRelease(event));
}

TEST_F(Lifetime, AContextsDeleterRunsAtItsLastRelease) {
  ur_context_handle_t other = nullptr;
  ASSERT_OK(urContextCreate(1, devices.data(), nullptr, &other));
  int runs = 0;
  EXPECT_OK(
      urContextSetExtendedDeleter(other, [](void* count) { ++*static_cast<int*>(count); }, &runs));
  EXPECT_OK(urContextRetain(other));
  EXPECT_OK(urContextRelease(other));
  EXPECT_EQ(runs, 0);
  EXPECT_OK(urContextRelease(other));
  EXPECT_EQ(runs, 1);
}

#ifdef UNDERSTUDY_UR_HAS_urUSMPoolCreateExp
TEST_F(Lifetime, ADefaultPoolOutlivesTheScopeThatFirstAskedForIt) {
  ur_usm_pool_handle_t pool = nullptr;
  {
    const understudy::UrMachine inner(2);
    ASSERT_OK(urUSMPoolGetDefaultDevicePoolExp(context, devices[1], &pool));
  }
  ASSERT_OK(urUSMPoolGetDefaultDevicePoolExp(context, devices[1], &pool));
  EXPECT_OK(urUSMFree(context, device_memory(8, pool)));
}
#endif

TEST_F(Lifetime, LeakedPhysicalMemoryGivesItsFileBack) {
  const auto open_files = [] {
    return std::ranges::count_if(
        std::filesystem::directory_iterator("/proc/self/fd"), [](const auto& file) {
          return read_symlink(file).string().starts_with("/memfd:physical");
        });
  };
  {
    const understudy::UrMachine inner(2);
    ur_physical_mem_handle_t physical = nullptr;
    ASSERT_OK(urPhysicalMemCreate(context, devices[0], 4096, nullptr, &physical));
    EXPECT_EQ(open_files(), 1);
  }
  EXPECT_EQ(open_files(), 0);
  EXPECT_THAT(taken_rules(), ElementsAre("leak-handle"));
}

TEST_F(Lifetime, MisusedMemoryIsReportedAndNotTouched) {
  char* memory = device_memory(8);
  EXPECT_OK(urEnqueueUSMFill(queue, memory + 4, 1, "x", 4, 0, nullptr, nullptr));
  EXPECT_EQ(urEnqueueUSMFill(queue, memory + 4, 1, "y", 5, 0, nullptr, nullptr),
            UR_RESULT_ERROR_INVALID_SIZE);
  EXPECT_EQ(memory[4], 'x');
  EXPECT_NE(urUSMFree(context, memory + 1), UR_RESULT_SUCCESS);
  EXPECT_OK(urUSMFree(context, memory));
  EXPECT_NE(urEnqueueUSMMemcpy(queue, true, memory, "z", 1, 0, nullptr, nullptr),
            UR_RESULT_SUCCESS);
  EXPECT_NE(urUSMFree(context, memory), UR_RESULT_SUCCESS);
  EXPECT_THAT(taken_rules(),
              ElementsAre("out-of-bounds", "bad-free", "use-after-free", "bad-free"));
}

TEST_F(Lifetime, WhatAHookKeptFromTheDefaultIsNoLeak) {
  const auto release = understudy::replace<"urEventRelease">([] { return UR_RESULT_SUCCESS; });
  EXPECT_OK(urEventRelease(new_event()));
  const auto free = understudy::fail<"urUSMFree">(UR_RESULT_ERROR_UNKNOWN);
  EXPECT_EQ(urUSMFree(context, device_memory(8)), UR_RESULT_ERROR_UNKNOWN);
  const auto spoil = understudy::after<"urQueueCreate">(
      [](ur_result_t& result) { result = UR_RESULT_ERROR_UNKNOWN; });
  ur_queue_handle_t never_given = nullptr;
  EXPECT_EQ(urQueueCreate(context, devices[0], nullptr, &never_given), UR_RESULT_ERROR_UNKNOWN);
}

#ifdef UNDERSTUDY_UR_HAS_urBindlessImagesSupportsImportingHandleTypeExp
TEST_F(Lifetime, ExportableMemoryThatAHookKeptFromItsFreeIsNoLeak) {
  void* memory = nullptr;
  ASSERT_OK(urMemoryExportAllocExportableMemoryExp(context, devices[0], 0, 4096,
                                                   UR_EXP_EXTERNAL_MEM_TYPE_OPAQUE_FD, &memory));
  const auto free = understudy::replace<"urMemoryExportFreeExportableMemoryExp">(
      [] { return UR_RESULT_SUCCESS; });
  EXPECT_OK(urMemoryExportFreeExportableMemoryExp(context, devices[0], memory));
}
#endif

TEST_F(Lifetime, WhatAHookKeptIsNoLeakThoughAnEarlierOneHadItsAddress) {
  // Linux gives the next mapping of that size the same address.
  constexpr size_t size = 64 << 20;
  void* earlier = mmap(nullptr, size + 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  munmap(earlier, size + 1);
  const auto free = understudy::replace<"urUSMFree">([] { return UR_RESULT_SUCCESS; });
  EXPECT_OK(urUSMFree(context, earlier));
  char* memory = device_memory(size);
  EXPECT_OK(urUSMFree(context, memory));
  if (memory != earlier) GTEST_SKIP() << "the address was not used again";
}

TEST_F(Lifetime, AHookThatPassesACallOnHidesNoLeak) {
  const auto pass_on = [](auto next, auto... arguments) { return next(arguments...); };
  const auto create = understudy::replace<"urEnqueueEventsWait">(pass_on);
  const auto retain = understudy::replace<"urEventRetain">(pass_on);
  {
    const understudy::UrMachine inner(2);
    EXPECT_OK(urEventRetain(new_event()));
  }
  EXPECT_THAT(taken_rules(), ElementsAre("leak-handle"));
}

TEST_F(Lifetime, TheDefaultOfANestedCallIsNotThatOfTheHookedOne) {
  ur_event_handle_t other = new_event();
  {
    const auto release =
        understudy::replace<"urEventRelease">([&] { return urEventRelease(other); });
    EXPECT_OK(urEventRelease(new_event()));
  }
  EXPECT_EQ(urEventRelease(other), UR_RESULT_ERROR_INVALID_EVENT);
  EXPECT_THAT(taken_rules(), ElementsAre("use-after-free"));
}

TEST_F(Lifetime, ARetainThatAHookAnsweredMakesNoUseAfterFree) {
  const auto retain = understudy::replace<"urEventRetain">([] { return UR_RESULT_SUCCESS; });
  ur_event_handle_t event = new_event();
  EXPECT_OK(urEventRetain(event));
  EXPECT_OK(urEventRelease(event));
  EXPECT_OK(urEventRelease(event));
}

TEST_F(Lifetime, InventedHandlesAndAddressesAreNeverTouched) {
  auto* const one = reinterpret_cast<ur_device_handle_t>(1);
  auto* const two = reinterpret_cast<ur_device_handle_t>(2);
  EXPECT_OK(urDeviceRelease(one));
  EXPECT_OK(urUsmP2PEnablePeerAccessExp(one, two));
  EXPECT_EQ(ask_text(urDeviceGetInfo, two, UR_DEVICE_INFO_NAME), "Mock device");
  EXPECT_OK(urEventRelease(reinterpret_cast<ur_event_handle_t>(1)));
  EXPECT_OK(urEnqueueUSMMemcpy(queue, true, one, "abc", 3, 0, nullptr, nullptr));
  EXPECT_OK(urUSMFree(context, one));
  EXPECT_OK(urEnqueueMemBufferWrite(queue, reinterpret_cast<ur_mem_handle_t>(1), true, 0, 3, "abc",
                                    0, nullptr, nullptr));
}

TEST_F(Lifetime, ADummyHandleIsCountedAndHoldsItsBytes) {
  void* memory = mock::createDummyHandle<void*>(sizeof(int));
  auto* const dummy = static_cast<mock::dummy_handle_t>(memory);
  const int seven = 7;
  EXPECT_OK(urEnqueueUSMMemcpy(queue, true, memory, &seven, sizeof seven, 0, nullptr, nullptr));
  EXPECT_EQ(dummy->getDataAs<int>(), 7);
  EXPECT_THROW(dummy->getDataAs<double>(), std::out_of_range);
  mock::retainDummyHandle(memory);
  EXPECT_OK(urUSMFree(context, memory));
  EXPECT_EQ(dummy->MRefCounter, 1);
  mock::releaseDummyHandle(memory);
  mock::releaseDummyHandle(memory);
  EXPECT_THAT(taken_rules(), ElementsAre("use-after-free"));
}

TEST_F(Lifetime, ThreadsShareTheCounts) {
  {
    std::vector<std::jthread> threads;
    threads.reserve(4);
    for (int count = 0; count < 4; ++count) {
      threads.emplace_back([this] {
        // Between them, more events than the mock keeps dead ones.
        for (int round = 0; round < 5000; ++round) {
          EXPECT_OK(urQueueRetain(queue));
          EXPECT_OK(urEventRelease(new_event()));
          EXPECT_OK(urQueueRelease(queue));
        }
      });
    }
  }
  EXPECT_EQ(ask<uint32_t>(urQueueGetInfo, queue, UR_QUEUE_INFO_REFERENCE_COUNT), 1);
}

}  // namespace
