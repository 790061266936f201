// Each rule but `race` and `leak-ipc`, which have their own files: the smallest misuse, then the
// closest legal program.

#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "tests/simulator/machine.hpp"

namespace {

using understudy::Finding;
using understudy::KernelLaunch;

class Leak : public OnMachine {
 protected:
  Rules leaks() {
    machine().report_leaks();
    return take_rules();
  }
};

/// Makes one object, and returns what releases it.
struct Leakable {
  const char* name;
  const char* rule;
  std::function<hipError_t()> (*make)();
};

template <class Handle, class Make, class Release>
std::function<hipError_t()> made_by(Make make, Release release) {
  Handle handle{};
  EXPECT_OK(make(&handle));
  return [=] { return release(handle); };
}

hipError_t create_pool(hipMemPool_t* pool) {
  const hipMemPoolProps properties{.allocType = hipMemAllocationTypePinned,
                                   .location = {.type = hipMemLocationTypeDevice}};
  return hipMemPoolCreate(pool, &properties);
}

hipError_t register_page(void** pointer) {
  static char page[4096];
  *pointer = page;
  return hipHostRegister(page, sizeof page, 0);
}

// clang-format off
const Leakable leakables[] = {
    {"DeviceMemory", "leak-memory", [] { return made_by<void*>([](void** p) { return hipMalloc(p, 1); }, hipFree); }},
    {"PinnedMemory", "leak-memory", [] { return made_by<void*>([](void** p) { return hipHostMalloc(p, 1); }, hipHostFree); }},
    {"ManagedMemory", "leak-memory", [] { return made_by<void*>([](void** p) { return hipMallocManaged(p, 1); }, hipFree); }},
    {"PoolMemory", "leak-memory", [] { return made_by<void*>([](void** p) { return hipMallocAsync(p, 1, nullptr); },
                                                             [](void* p) { return hipFreeAsync(p, nullptr); }); }},
    {"Stream", "leak-stream", [] { return made_by<hipStream_t>(hipStreamCreate, hipStreamDestroy); }},
    {"Event", "leak-event", [] { return made_by<hipEvent_t>(hipEventCreate, hipEventDestroy); }},
    {"Registration", "leak-registration", [] { return made_by<void*>(register_page, hipHostUnregister); }},
    {"Module", "leak-module", [] { return made_by<hipModule_t>([](hipModule_t* m) { return hipModuleLoadData(m, test_image()); },
                                                               hipModuleUnload); }},
    {"Pool", "leak-handle", [] { return made_by<hipMemPool_t>(create_pool, hipMemPoolDestroy); }},
};
// clang-format on

class LeakOf : public Leak, public testing::WithParamInterface<Leakable> {};
INSTANTIATE_TEST_SUITE_P(Each, LeakOf, testing::ValuesIn(leakables),
                         [](const auto& each) { return each.param.name; });

TEST_P(LeakOf, IsRaisedOnceForWhatIsAlive) {
  GetParam().make();
  EXPECT_EQ(leaks(), Rules{GetParam().rule});
  EXPECT_EQ(leaks(), Rules{});
}

TEST_P(LeakOf, IsNotForWhatWasReleased) {
  EXPECT_OK(GetParam().make()());
  EXPECT_EQ(leaks(), Rules{});
}

TEST_P(LeakOf, IsNotForWhatADeviceResetTook) {
  GetParam().make();
  EXPECT_OK(hipDeviceReset());
  EXPECT_EQ(leaks(), Rules{});
}

TEST_F(Leak, IsNotForDefaultStreamsAndPools) {
  hipMemPool_t pool = nullptr;
  EXPECT_OK(hipDeviceGetDefaultMemPool(&pool, 0));
  EXPECT_OK(hipStreamSynchronize(nullptr));
  EXPECT_OK(hipStreamSynchronize(hipStreamPerThread));
  EXPECT_EQ(leaks(), Rules{});
}

TEST_F(Leak, TenThousandFromOneLineAreOneFindingThatNamesIt) {
  hipEvent_t lost = nullptr;
  const int line = __LINE__ + 1;
  for (int count = 0; count < 10'000; ++count) (void)hipEventCreate(&lost);
  machine().report_leaks();

  const Finding finding = take_finding();
  EXPECT_EQ(finding.count, 10'000);
  EXPECT_EQ(finding.call.name, "hipEventCreate");
  ASSERT_FALSE(finding.call.stack.empty());
  EXPECT_TRUE(finding.call.stack[0].file.ends_with("rules_test.cpp")) << to_text(finding);
  EXPECT_EQ(finding.call.stack[0].line, line);
}

using BadFree = OnMachine;

TEST_F(BadFree, IsRaisedForASecondFreeAndNamesTheFirst) {
  void* pointer = nullptr;
  EXPECT_OK(hipMallocAsync(&pointer, size, nullptr));
  EXPECT_OK(hipFreeAsync(pointer, nullptr));
  EXPECT_EQ(hipFree(pointer), hipErrorInvalidValue);

  const Finding finding = take_finding();
  EXPECT_EQ(finding.rule, "bad-free");
  EXPECT_EQ(finding.call.text, "hipFree(buffer#1)");
  EXPECT_EQ(finding.origin.name, "hipFreeAsync");
}

TEST_F(BadFree, IsRaisedForWhatHipDidNotAllocate) {
  Bytes own(size);
  EXPECT_EQ(hipFree(own.data()), hipErrorInvalidValue);
  EXPECT_EQ(hipHostUnregister(own.data()), hipErrorHostMemoryNotRegistered);
  EXPECT_EQ(hipFree(buffer() + size), hipErrorInvalidValue);
  EXPECT_OK(hipHostRegister(own.data(), size, 0));
  EXPECT_EQ(hipHostFree(own.data()), hipErrorInvalidValue);
  EXPECT_OK(hipHostUnregister(own.data()));
  EXPECT_EQ(take_rules(), Rules(4, "bad-free"));
}

TEST_F(BadFree, IsNotForAFreeThatRocmAccepts) {
  void* on_device = nullptr;
  void* on_host = nullptr;
  EXPECT_OK(hipMalloc(&on_device, size));
  EXPECT_OK(hipHostMalloc(&on_host, size));
  EXPECT_OK(hipHostFree(on_device));
  EXPECT_OK(hipFree(on_host));
  EXPECT_OK(hipFree(nullptr));
}

class UseAfterFree : public OnMachine {
 protected:
  static void* freed_buffer() {
    void* pointer = nullptr;
    EXPECT_OK(hipMalloc(&pointer, size));
    EXPECT_OK(hipFree(pointer));
    return pointer;
  }
};

TEST_F(UseAfterFree, IsRaisedForFreedMemoryThoughMoreWasAllocatedSince) {
  void* freed = freed_buffer();
  buffer();
  EXPECT_EQ(hipMemset(freed, 0, 1), hipErrorInvalidValue);

  const Finding finding = take_finding();
  EXPECT_EQ(finding.rule, "use-after-free");
  EXPECT_EQ(finding.origin.name, "hipFree");
}

TEST_F(UseAfterFree, IsNotForQueryingAFreedPointer) {
  hipPointerAttribute_t attributes{};
  void* base = nullptr;
  std::size_t length = 0;
  EXPECT_OK(hipPointerGetAttributes(&attributes, freed_buffer()));
  EXPECT_EQ(attributes.device, hipInvalidDeviceId);
  EXPECT_EQ(hipMemGetAddressRange(&base, &length, freed_buffer()), hipErrorNotFound);
}

TEST_F(UseAfterFree, IsRaisedForADeadStreamOrEvent) {
  hipStream_t dead_stream = nullptr;
  hipEvent_t dead_event = nullptr;
  EXPECT_OK(hipStreamCreate(&dead_stream));
  EXPECT_OK(hipEventCreate(&dead_event));
  EXPECT_OK(hipStreamDestroy(dead_stream));
  EXPECT_OK(hipEventDestroy(dead_event));

  EXPECT_EQ(hipStreamSynchronize(dead_stream), hipErrorContextIsDestroyed);
  EXPECT_EQ(take_finding().origin.text, "hipStreamDestroy(stream#1)");
  EXPECT_EQ(hipEventDestroy(dead_event), hipErrorContextIsDestroyed);
  EXPECT_EQ(take_rules(), Rules{"use-after-free"});
}

TEST_F(UseAfterFree, IsNotForDestroyingABusyStreamOrEvent) {
  std::uint8_t* target = pinned();
  hipStream_t consumer = stream();
  hipStream_t busy = nullptr;
  hipEvent_t pending = nullptr;
  EXPECT_OK(hipStreamCreate(&busy));
  EXPECT_OK(hipEventCreate(&pending));
  EXPECT_OK(hipMemsetAsync(target, 1, size, busy));
  EXPECT_OK(hipEventRecord(pending, busy));
  EXPECT_OK(hipStreamWaitEvent(consumer, pending, 0));
  EXPECT_OK(hipEventDestroy(pending));
  EXPECT_OK(hipMemsetAsync(target, 2, 1, consumer));
  EXPECT_OK(hipStreamDestroy(busy));
  EXPECT_OK(hipStreamSynchronize(consumer));
  EXPECT_EQ(Bytes(target, target + 2), (Bytes{2, 1}));
}

TEST_F(UseAfterFree, IsRaisedForUnregisteringWhatAnotherDeviceHasYetToWrite) {
  Bytes own(size);
  hipStream_t elsewhere = stream(hipStreamNonBlocking, 1);
  EXPECT_OK(hipHostRegister(own.data(), size, 0));
  machine().hold(elsewhere);
  EXPECT_OK(hipMemsetAsync(own.data(), 1, size, elsewhere));
  EXPECT_OK(hipHostUnregister(own.data()));
  EXPECT_EQ(take_rules(), Rules{"use-after-free"});

  machine().release(elsewhere);
  EXPECT_OK(hipStreamSynchronize(elsewhere));
  EXPECT_EQ(own, Bytes(size)) << "the memory might have been unmapped by now";
}

TEST_F(UseAfterFree, IsRaisedAtTheLaunchOfAKernelThatTouchesFreedMemory) {
  const auto* freed = static_cast<char*>(freed_buffer());
  launch(nullptr, [=](KernelLaunch& kernel) { EXPECT_TRUE(kernel.read(freed, 1).empty()); });
  EXPECT_OK(hipDeviceSynchronize());

  const Finding finding = take_finding();
  EXPECT_EQ(finding.rule, "use-after-free");
  EXPECT_EQ(finding.call.name, "hipModuleLaunchKernel");
}

using OutOfBounds = OnMachine;

TEST_F(OutOfBounds, IsRaisedForOneByteTooManyAndNothingIsWritten) {
  std::uint8_t* target = buffer();
  write(target, Bytes(size, 1));
  EXPECT_EQ(hipMemset(target + 1, 2, size), hipErrorInvalidValue);

  const Finding finding = take_finding();
  EXPECT_EQ(finding.rule, "out-of-bounds");
  EXPECT_EQ(finding.origin.name, "hipMalloc");
  EXPECT_EQ(read(target, size), Bytes(size, 1));
}

TEST_F(OutOfBounds, IsNotForTheLastByte) {
  std::uint8_t* target = buffer();
  EXPECT_OK(hipMemset(target + 1, 2, size - 1));
  EXPECT_OK(hipMemset(target + size, 2, 0));
  EXPECT_EQ(read(target + size - 1, 1), Bytes{2});
}

TEST_F(OutOfBounds, CountsRowsButNotThePaddingAfterTheLast) {
  std::uint8_t* target = buffer(3 * 64 + 8);
  EXPECT_OK(hipMemset2D(target, 64, 0, 8, 4));
  EXPECT_EQ(hipMemset2D(target, 64, 0, 9, 4), hipErrorInvalidValue);
  EXPECT_EQ(take_rules(), Rules{"out-of-bounds"});
}

TEST_F(OutOfBounds, IsRaisedForAKernelThatTouchesPageableMemory) {
  const int pageable = 0;
  launch(nullptr, [&](KernelLaunch& kernel) { EXPECT_TRUE(kernel.read(&pageable, 1).empty()); });
  EXPECT_OK(hipDeviceSynchronize());
  EXPECT_EQ(take_rules(), Rules{"out-of-bounds"});
}

using WrongDevice = OnMachine;

TEST_F(WrongDevice, IsRaisedForRecordingOnAnotherDevicesStream) {
  EXPECT_EQ(hipEventRecord(event(), stream(hipStreamDefault, 1)), hipErrorInvalidHandle);
  EXPECT_EQ(take_rules(), Rules{"wrong-device"});
}

TEST_F(WrongDevice, IsRaisedForTimingAcrossDevicesAndForAnotherDevicesPool) {
  float ms = 0;
  hipMemPool_t pool = nullptr;
  EXPECT_EQ(hipEventElapsedTime(&ms, event(), event(hipEventDefault, 1)), hipErrorInvalidHandle);
  EXPECT_OK(hipDeviceGetDefaultMemPool(&pool, 0));
  EXPECT_EQ(hipDeviceSetMemPool(1, pool), hipErrorInvalidDevice);
  EXPECT_EQ(take_rules(), Rules(2, "wrong-device"));
}

TEST_F(WrongDevice, IsNotForFreeingOrWaitingWhileAnotherDeviceIsCurrent) {
  void* pointer = nullptr;
  EXPECT_OK(hipMalloc(&pointer, size));
  hipStream_t own = stream();
  EXPECT_OK(hipSetDevice(1));
  hipEvent_t done = record(own);
  EXPECT_OK(hipStreamWaitEvent(nullptr, done, 0));
  EXPECT_OK(hipEventSynchronize(done));
  EXPECT_OK(hipStreamSynchronize(own));
  EXPECT_OK(hipFree(pointer));
}

class NoPeerAccess : public OnMachine {
 protected:
  /// Whether a kernel of the current device could read it.
  bool kernel_reads(const std::uint8_t* pointer) {
    bool could = false;
    launch(nullptr, [&](KernelLaunch& kernel) { could = !kernel.read(pointer, 1).empty(); });
    EXPECT_OK(hipDeviceSynchronize());
    return could;
  }
};

TEST_F(NoPeerAccess, IsRaisedWhereOnlyTheOtherDirectionIsEnabled) {
  EXPECT_OK(hipDeviceEnablePeerAccess(1, 0));
  EXPECT_OK(hipSetDevice(1));
  EXPECT_FALSE(kernel_reads(buffer(size, 0)));
  EXPECT_EQ(take_rules(), Rules{"no-peer-access"});
}

TEST_F(NoPeerAccess, IsNotForAnEnabledPeerOrForHostMemory) {
  EXPECT_OK(hipDeviceEnablePeerAccess(1, 0));
  EXPECT_TRUE(kernel_reads(buffer(size, 1)));
  std::uint8_t* on_host = pinned();
  EXPECT_OK(hipSetDevice(1));
  EXPECT_TRUE(kernel_reads(on_host));
}

TEST_F(NoPeerAccess, IsNotForACopyEvenWithoutALink) {
  start("no-peer");
  std::uint8_t* from = buffer(size, 0);
  std::uint8_t* to = buffer(size, 1);
  write(from, Bytes(size, 7));
  EXPECT_OK(hipMemcpy(to, from, size, hipMemcpyDeviceToDevice));
  EXPECT_EQ(read(to, size), Bytes(size, 7));
}

TEST_F(NoPeerAccess, ForPoolMemoryFollowsThePoolsGrant) {
  std::uint8_t* pooled = nullptr;
  hipMemPool_t pool = nullptr;
  EXPECT_OK(hipDeviceGetDefaultMemPool(&pool, 0));
  EXPECT_OK(hipMallocAsync(reinterpret_cast<void**>(&pooled), size, nullptr));
  EXPECT_OK(hipDeviceSynchronize());
  EXPECT_OK(hipSetDevice(1));
  EXPECT_OK(hipDeviceEnablePeerAccess(0, 0));
  EXPECT_FALSE(kernel_reads(pooled));
  EXPECT_EQ(take_rules(), Rules{"no-peer-access"});

  const hipMemAccessDesc grant{{hipMemLocationTypeDevice, 1}, hipMemAccessFlagsProtReadWrite};
  EXPECT_OK(hipMemPoolSetAccess(pool, &grant, 1));
  EXPECT_TRUE(kernel_reads(pooled));
  EXPECT_OK(hipFree(pooled));
}

/// Each fault happens in a new process, whose own handler came before the simulator's. That handler
/// prints the findings and exits.
class HostAccess : public OnMachine {
 protected:
  static constexpr int handler_ran = 42;

  HostAccess() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }

  static void handle_faults() {
    (void)std::signal(SIGSEGV, [](int) {
      for (const Finding& each : understudy::take_findings()) std::cerr << to_text(each);
      std::cerr << "no more";
      std::exit(handler_ran);  // NOLINT(bugprone-signal-handler): coverage is written at exit
    });
  }
  static void touch(void* pointer) { *static_cast<volatile char*>(pointer) = 1; }
};

TEST_F(HostAccess, IsRaisedForAStoreToDeviceMemory) {
  EXPECT_EXIT((handle_faults(), touch(buffer() + 8)), testing::ExitedWithCode(handler_ran),
              "host-access: .*buffer#1\\+8.*HostAccess::touch.*after +hipMalloc");
}

TEST_F(HostAccess, LeavesOtherFaultsToTheEarlierHandler) {
  void* page = mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  EXPECT_EXIT((handle_faults(), buffer(), touch(page)), testing::ExitedWithCode(handler_ran),
              "^no more$");
  munmap(page, size);
}

TEST_F(HostAccess, EndsAProgramWithoutAHandlerAsHardwareWould) {
  EXPECT_EXIT(((void)std::signal(SIGSEGV, SIG_DFL), touch(buffer())),
              testing::KilledBySignal(SIGSEGV), "host-access");
}

TEST_F(HostAccess, IsNotForMemoryThatTheCpuCanReach) {
  touch(managed());
  start("mi300a-node");
  std::uint8_t* on_device = buffer();
  touch(on_device);
  EXPECT_EQ(read(on_device, 1), Bytes{1});
}

using Deadlock = OnMachine;

TEST_F(Deadlock, IsRaisedForACallbackThatWaitsForItsOwnStream) {
  hipStream_t own = stream();
  const std::function<void()> wait = [&] { EXPECT_NE(hipStreamSynchronize(own), hipSuccess); };
  enqueue(own, wait);
  EXPECT_OK(hipStreamSynchronize(own));

  const Finding finding = take_finding();
  EXPECT_EQ(finding.rule, "deadlock");
  EXPECT_EQ(finding.origin.name, "hipStreamAddCallback");
}

TEST_F(Deadlock, IsRaisedForTwoCallbacksThatWaitForEachOther) {
  hipStream_t first = stream();
  hipStream_t second = stream();
  const std::function<void()> wait_for_second = [&] { (void)hipStreamSynchronize(second); };
  const std::function<void()> wait_for_first = [&] { (void)hipStreamSynchronize(first); };
  enqueue(first, wait_for_second);
  enqueue(second, wait_for_first);
  EXPECT_OK(hipDeviceSynchronize());
  EXPECT_EQ(take_rules(), Rules{"deadlock"});
}

TEST_F(Deadlock, IsNotForACallbackThatWaitsForAnotherStream) {
  hipStream_t own = stream();
  hipStream_t other = stream();
  std::uint8_t* flag = pinned();
  const std::function<void()> wait = [&] {
    EXPECT_OK(hipStreamSynchronize(other));
    EXPECT_EQ(*flag, 1);
  };
  EXPECT_OK(hipMemsetAsync(flag, 1, 1, other));
  enqueue(own, wait);
  EXPECT_OK(hipStreamSynchronize(own));
}

TEST_F(Deadlock, IsRaisedForWaitingOnAHeldStreamThatNobodyCanRelease) {
  hipStream_t held = stream();
  machine().hold(held);
  EXPECT_OK(hipMemsetAsync(buffer(), 0, size, held));
  EXPECT_NE(hipStreamSynchronize(held), hipSuccess);
  EXPECT_EQ(take_rules(), Rules{"deadlock"});
  machine().release(held);
}

TEST_F(Deadlock, IsNotForAThreadThatIsSlowToRelease) {
  hipStream_t held = stream();
  machine().hold(held);
  EXPECT_OK(hipMemsetAsync(buffer(), 0, size, held));
  const std::jthread slow([&] {
    std::this_thread::sleep_for(std::chrono::seconds(1));  // past the first check for a deadlock
    machine().release(held);
  });
  EXPECT_OK(hipStreamSynchronize(held));
}

using Unmodelled = OnMachine;

TEST_F(Unmodelled, IsRaisedForAGapWhichNeverSucceeds) {
  EXPECT_EQ(hipStreamBeginCapture(stream(), hipStreamCaptureModeGlobal), hipErrorNotSupported);
  const Finding finding = take_finding();
  EXPECT_EQ(finding.rule, "unmodelled");
  EXPECT_EQ(finding.call.name, "hipStreamBeginCapture");
}

TEST_F(Unmodelled, IsNotForWhatRocmItselfDoesNotSupport) {
  void* context = nullptr;
  hipStreamCaptureStatus status = hipStreamCaptureStatusActive;
  EXPECT_EQ(hipPointerGetAttribute(&context, HIP_POINTER_ATTRIBUTE_CONTEXT, buffer()),
            hipErrorNotSupported);
  EXPECT_OK(hipStreamIsCapturing(stream(), &status));
  EXPECT_EQ(status, hipStreamCaptureStatusNone);
}

}  // namespace
