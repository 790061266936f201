// The `host-race` rule, each misuse beside its closest legal programs.

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <csignal>
#include <cstring>
#include <fstream>
#include <mutex>
#include <semaphore>
#include <thread>

#include "tests/mocks/machine/machine.hpp"

namespace {

using testing::HasSubstr;
using understudy::Finding;

constexpr std::size_t page = 4096;

/// The first `size` bytes of `host_` are those that a copy needs, and the others their neighbours.
class HostRace : public OnMachine {
 protected:
  void SetUp() override {
    start("pair");
    stream_ = stream();
    data_ = buffer(4 * page);
    write(data_, Bytes(4 * page, 7));
    host_ = pinned(page);
  }

  void upload(const void* from, std::size_t bytes = size) {
    EXPECT_OK(hipMemcpyAsync(data_, from, bytes, hipMemcpyDefault, stream_));
  }
  void download(void* to, std::size_t bytes = size) {
    EXPECT_OK(hipMemcpyAsync(to, data_, bytes, hipMemcpyDefault, stream_));
  }
  Rules rules_after_wait() {
    EXPECT_OK(hipStreamSynchronize(stream_));
    return take_rules();
  }

  static std::uint8_t load(const volatile std::uint8_t* byte) { return *byte; }
  static void store(volatile std::uint8_t* byte) { *byte = 9; }
  static void poll(const volatile std::uint8_t* flag) {
    while (*flag == 0) std::this_thread::yield();
  }

  const Rules one_race_{"host-race"};
  hipStream_t stream_ = nullptr;
  std::uint8_t* data_ = nullptr;
  std::uint8_t* host_ = nullptr;
};

TEST_F(HostRace, NamesTheCpusStackAndThePendingCall) {
  upload(host_);
  store(host_ + 8);
  const Finding finding = take_finding();
  EXPECT_EQ(finding.message,
            "the CPU writes buffer#2+8, which hipMemcpyAsync on stream#1 has yet to read");
  EXPECT_THAT(finding.call.stack.at(0).function, HasSubstr("HostRace::store"));
  EXPECT_EQ(finding.origin.name, "hipMemcpyAsync");
  EXPECT_EQ(finding.cpu_access, understudy::CpuAccess::other);
}

TEST_F(HostRace, IsRaisedForEachKindOfMemoryAndAccess) {
  alignas(page) static std::uint8_t registered[page];
  EXPECT_OK(hipHostRegister(registered, page, 0));
  for (std::uint8_t* memory : {host_, managed(), +registered}) {
    upload(memory);
    std::memset(memory, 1, size);
    EXPECT_EQ(rules_after_wait(), one_race_);
    download(memory);
    store(memory + size - 1);
    EXPECT_EQ(rules_after_wait(), one_race_);
    EXPECT_OK(hipMemsetAsync(memory, 3, size, stream_));
    EXPECT_NE(load(memory), 3);
    EXPECT_EQ(rules_after_wait(), one_race_);
  }
  EXPECT_OK(hipHostUnregister(registered));
}

TEST_F(HostRace, IsNotForAReadOfASourceOrForAnythingAfterTheWait) {
  upload(host_);
  load(host_);
  EXPECT_EQ(rules_after_wait(), Rules{});
  store(host_);
  download(host_);
  EXPECT_OK(hipEventSynchronize(record(stream_)));
  store(host_);
  EXPECT_EQ(rules_after_wait(), Rules{});
}

TEST_F(HostRace, IsRaisedAfterAWaitThatDoesNotCoverTheCopy) {
  hipEvent_t early = record(stream_);
  download(host_);
  EXPECT_OK(hipEventSynchronize(early));
  EXPECT_OK(hipStreamSynchronize(stream()));
  load(host_);
  EXPECT_EQ(rules_after_wait(), one_race_);
}

TEST_F(HostRace, IsRaisedForAReadOfEverythingBeforeAnyWait) {
  std::uint8_t* large = pinned(4 * page);
  download(large, 4 * page);
  for (std::size_t index = 0; index < 4 * page; ++index) load(large + index);
  const Finding finding = take_finding();
  EXPECT_EQ(finding.rule, "host-race");
  EXPECT_EQ(finding.cpu_access, understudy::CpuAccess::early_read);
}

TEST_F(HostRace, IsRaisedForOneCallOfTheCLibraryThoughItReadsBytesTwice) {
  Bytes other(2 * page, 7);
  for (const std::size_t bytes : {4, 16, 100, 1024, 4096}) {
    for (const std::size_t offset : {0, 512, 2048}) {
      std::memset(host_, 0, page);
      download(host_, bytes);
      std::memcpy(&other[offset], host_, bytes);
      EXPECT_EQ(rules_after_wait(), one_race_) << bytes;
    }
    std::memset(host_, 0, page);
    download(host_, bytes);
    EXPECT_NE(std::memcmp(host_, Bytes(bytes, 7).data(), bytes), 0);
    EXPECT_EQ(rules_after_wait(), one_race_) << bytes;
  }
}

TEST_F(HostRace, IsRaisedForAComputationThatComesBackToItsBytes) {
  download(host_);
  EXPECT_EQ(*std::max_element(host_, host_ + 100), 0);
  EXPECT_THAT(rules_after_wait(), testing::Contains("host-race"));
  download(host_);
  for (int index = 0; index < 16 * 16; ++index) load(host_ + index % 16);
  EXPECT_EQ(rules_after_wait(), one_race_);
}

TEST_F(HostRace, IsRaisedForAStoreThatBeginsOnANeighbour) {
  upload(host_ + 4, 4);
  *reinterpret_cast<volatile std::uint32_t*>(host_) = UINT32_MAX;
  EXPECT_EQ(take_rules(), Rules{});
  *reinterpret_cast<volatile std::uint64_t*>(host_) = UINT64_MAX;
  EXPECT_EQ(rules_after_wait(), one_race_);
}

TEST_F(HostRace, IsNotForOneLookAtAFlagThatDecidesWhetherToWait) {
  download(host_, 1);
  if (load(host_) == 0) (void)hipStreamSynchronize(stream_);
  EXPECT_EQ(take_rules(), Rules{});

  download(host_, 1);
  if (load(host_) != 0) record(stream_);
  EXPECT_EQ(rules_after_wait(), one_race_) << "it decided on other work";
  download(host_, 1);
  store(host_ + size + load(host_));
  EXPECT_EQ(rules_after_wait(), one_race_) << "it used the value";
}

TEST_F(HostRace, IsRaisedInEachRoundOfALoopThatNeverWaits) {
  for (int round = 0; round < 3; ++round) {
    download(host_);
    load(host_);
  }
  EXPECT_EQ(rules_after_wait(), one_race_);
}

TEST_F(HostRace, IsRaisedBehindABacklog) {
  download(host_);
  build_backlog(stream_);
  EXPECT_EQ(load(host_), 0);
  EXPECT_EQ(rules_after_wait(), one_race_);
}

TEST_F(HostRace, IsNotForNeighboursAndIsStillRaisedAfterThem) {
  download(host_ + 100, 50);
  store(host_ + 99);
  store(host_ + 150);
  std::memset(host_ + 200, 1, 1000);
  EXPECT_EQ(load(host_ + 99) + load(host_ + 150) + load(host_ + 1199), 19);
  EXPECT_EQ(take_rules(), Rules{});
  store(host_ + 149);
  EXPECT_EQ(take_rules(), one_race_);
}

TEST_F(HostRace, IsNotForTheGapsBetweenRows) {
  EXPECT_OK(hipMemcpy2DAsync(host_, 64, data_, 32, 32, 4, hipMemcpyDefault, stream_));
  store(host_ + 32);
  EXPECT_EQ(take_rules(), Rules{});
  store(host_ + 64);
  EXPECT_EQ(take_rules(), one_race_);
}

TEST_F(HostRace, IsNotForANeighbourThatIsWrittenForLong) {
  download(host_);
  for (int round = 0; round < 100'000; ++round) store(host_ + size);
  EXPECT_EQ(rules_after_wait(), Rules{});
  EXPECT_EQ(*host_, 7);
}

TEST_F(HostRace, IsNotForAStringThatEndsOrBeginsBesideTheBytes) {
  for (const std::size_t length : {3, 31, 200, 700}) {
    char* text = reinterpret_cast<char*>(host_);
    std::memset(text, 0, page);
    std::memset(text, 'a', length);
    std::memcpy(text + page - 8, "last", 5);
    download(text + length + 1, page - 8 - length - 1);
    EXPECT_EQ(std::strlen(text), length);
    EXPECT_EQ(std::strchr(text, 'b'), nullptr);
    EXPECT_EQ(std::strlen(text + page - 8), 4);
    EXPECT_EQ(rules_after_wait(), Rules{});
  }
}

TEST_F(HostRace, IsNotForAnArgumentOfAHipCallBesideTheBytes) {
  download(host_);
  auto* count = reinterpret_cast<int*>(host_ + size);
  EXPECT_OK(hipGetDeviceCount(count));
  EXPECT_EQ(*count, 2);
  store(host_);
  EXPECT_EQ(rules_after_wait(), one_race_);
}

TEST_F(HostRace, IsNotForAPolledFlagWhichWaitsOnlyForWhatCameBeforeIt) {
  download(host_);
  download(host_ + size, 1);
  download(host_ + 2 * size);
  poll(host_ + size);
  EXPECT_EQ(load(host_), 7);
  EXPECT_EQ(take_rules(), Rules{});
  EXPECT_EQ(load(host_ + 2 * size), 0);
  EXPECT_EQ(rules_after_wait(), one_race_);
}

TEST_F(HostRace, IsNotForACounterThatIsPolledStepByStep) {
  for (int step = 1; step <= 3; ++step) EXPECT_OK(hipMemsetAsync(host_, step, 1, stream_));
  std::vector<int> seen{0};
  while (seen.back() != 3) {
    if (const int value = load(host_); value != seen.back()) seen.push_back(value);
  }
  EXPECT_EQ(seen, (std::vector{0, 1, 2, 3}));
  EXPECT_EQ(rules_after_wait(), Rules{});
}

TEST_F(HostRace, IsNotForOtherWaysToPoll) {
  const std::function<void()> ways[] = {
      [&] {
        while (std::atomic_ref(*host_).exchange(0) == 0) continue;
      },
      [&] { std::atomic_ref(*host_).wait(0); },
      [&] {
        if (load(host_) == 0) poll(host_);
      },
      [&] {
        while (load(host_) == 0 && hipStreamQuery(stream_) == hipErrorNotReady) continue;
      },
      [&] {
        while (std::count(host_, host_ + size, 7) != size) continue;
      },
      [&] { std::jthread(poll, host_).join(); }};
  for (const auto& way : ways) {
    std::memset(host_, 0, size);
    download(host_);
    way();
    EXPECT_EQ(rules_after_wait(), Rules{}) << &way - ways;
  }
}

TEST_F(HostRace, IsNotForAThreadThatPollsWhileAnotherWaits) {
  std::binary_semaphore has_looked(0);
  std::binary_semaphore may_look(0);
  download(host_);
  const std::jthread poller([&] {
    while (load(host_) == 0) has_looked.release(), may_look.acquire();
  });
  has_looked.acquire();
  EXPECT_EQ(rules_after_wait(), Rules{});
  may_look.release();
}

TEST_F(HostRace, IsRaisedForAnotherThreadsAccess) {
  upload(host_);
  std::jthread(store, host_).join();
  EXPECT_EQ(rules_after_wait(), one_race_);
  download(host_);
  std::jthread(load, host_).join();
  EXPECT_EQ(rules_after_wait(), one_race_);
}

TEST_F(HostRace, IsNotForACallbackBetweenTwoCopies) {
  const std::function<void()> use = [&] { host_[1] = host_[0] + 1; };
  download(host_);
  enqueue(stream_, use);
  upload(host_);
  download(host_);
  EXPECT_EQ(rules_after_wait(), Rules{});
  EXPECT_EQ(host_[1], 8);
}

TEST_F(HostRace, IsRaisedForACallbackOfAnotherStream) {
  hipStream_t other = stream();
  const std::function<void()> use = [&] { load(host_); };
  download(host_);
  enqueue(other, use);
  EXPECT_OK(hipStreamSynchronize(other));
  EXPECT_EQ(rules_after_wait(), one_race_);
}

TEST_F(HostRace, IsNotBehindACallbackThatWaitsForTheCpuButIsBehindAnyOther) {
  for (const bool waits : {true, false}) {
    std::atomic<bool> is_filled = !waits;
    const std::function<void()> gate = [&] { is_filled.wait(false); };
    enqueue(stream_, gate);
    upload(host_);
    store(host_);
    is_filled = true;
    is_filled.notify_one();
    EXPECT_EQ(rules_after_wait(), waits ? Rules{} : one_race_);
  }
}

TEST_F(HostRace, IsNotBehindAHeldStreamOrForAKernelsBody) {
  machine().hold(stream_);
  download(host_);
  EXPECT_EQ(load(host_), 0);
  machine().release(stream_);
  launch(stream_, [&](understudy::KernelLaunch& kernel) { kernel.write(host_, 1)[0] = 5; });
  upload(host_);
  EXPECT_EQ(rules_after_wait(), Rules{});
  EXPECT_EQ(read(data_, 1), Bytes{5});
}

TEST_F(HostRace, LetsSystemCallsUseTheSamePages) {
  const int zeros = open("/dev/zero", O_RDONLY);
  std::FILE* file = std::tmpfile();
  (void)std::setvbuf(file, nullptr, _IONBF, 0);
  std::uint8_t* large = pinned(8 * page);
  std::uint8_t* beside = large + size;
  iovec vector{beside, 100};
  const std::function<bool()> calls[] = {
      [&] { return ::read(zeros, beside, 100) == 100; },
      [&] { return readv(zeros, &vector, 1) == 100; },
      [&] { return syscall(SYS_read, zeros, beside, 100) == 100; },
      [&] { return ::write(fileno(file), beside, 100) == 100; },
      [&] { return fstat(zeros, reinterpret_cast<struct stat*>(beside)) == 0; },
      [&] { return mlock(large, page) == 0 && munlock(large, page) == 0; },
      [&] {
        std::memset(beside, 'a', 10);
        return std::fprintf(file, "%s.", beside) == 11;
      },
      [&] { return std::fwrite(beside, page, 4, file) == 4; },
      [&] { return std::fseek(file, 0, SEEK_SET) == 0 && std::fread(beside, page, 4, file) == 4; },
      [&] { return !!std::ifstream("/dev/zero").read(reinterpret_cast<char*>(beside), 4 * page); }};
  for (const auto& call : calls) {
    download(large);
    EXPECT_TRUE(call()) << &call - calls;
    EXPECT_EQ(rules_after_wait(), Rules{});
  }
  (void)std::fclose(file);
  close(zeros);
}

TEST_F(HostRace, IsRaisedWhereASystemCallChangesASourceOrSendsADestination) {
  const int zeros = open("/dev/zero", O_RDWR);
  iovec vector{host_, size};
  upload(host_);
  EXPECT_EQ(::write(zeros, host_, size), size);
  EXPECT_EQ(take_rules(), Rules{});
  EXPECT_EQ(::read(zeros, host_, size), size);
  EXPECT_EQ(rules_after_wait(), one_race_);
  download(host_);
  EXPECT_EQ(::write(zeros, host_, size), size);
  EXPECT_THAT(take_finding().message, HasSubstr("calls write on buffer#2"));
  EXPECT_EQ(rules_after_wait(), Rules{});
  download(host_);
  EXPECT_EQ(writev(zeros, &vector, 1), size);
  EXPECT_EQ(rules_after_wait(), one_race_);
  store(host_);
  upload(host_);
  EXPECT_EQ(readv(zeros, &vector, 1), size);
  EXPECT_EQ(rules_after_wait(), one_race_);
  close(zeros);
}

TEST_F(HostRace, LetsASystemCallFinishThatBeganBeforeTheCopy) {
  int ends[2];
  ASSERT_EQ(pipe(ends), 0);
  std::atomic<pid_t> reader = 0;
  std::jthread thread([&] {
    reader = static_cast<pid_t>(syscall(SYS_gettid));
    EXPECT_EQ(::read(ends[0], host_ + size, 1), 1);
  });
  while (!is_asleep(reader)) std::this_thread::yield();
  download(host_);
  EXPECT_EQ(::write(ends[1], "x", 1), 1);
  thread.join();
  for (const int end : ends) close(end);
}

TEST_F(HostRace, LetsALockBesideTheBytesWork) {
  auto* mutex = new (host_ + size) std::mutex;
  auto* changed = new (host_ + 2 * size) std::condition_variable;
  download(host_);
  std::unique_lock lock(*mutex);
  EXPECT_FALSE(changed->wait_for(lock, std::chrono::milliseconds(1), [] { return false; }));
  EXPECT_EQ(rules_after_wait(), Rules{});
}

TEST_F(HostRace, LetsAThreadThatBlocksAllSignalsUseANeighbour) {
  download(host_);
  std::jthread([&] {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    store(host_ + size);
  }).join();
  EXPECT_EQ(host_[size], 9);
}

TEST_F(HostRace, LeavesTheProgramsLaterHandlerItsOwnFaultsAndNoOthers) {
  static void* own_page;
  static volatile int faults;
  own_page = mmap(nullptr, page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  Bytes tiny_stack(12'000);
  const stack_t tiny{.ss_sp = tiny_stack.data(), .ss_size = tiny_stack.size()};
  stack_t usual{};
  sigaltstack(&tiny, &usual);
  download(host_);
  const auto earlier = std::signal(SIGSEGV, [](int) {
    faults = faults + 1;
    mprotect(own_page, page, PROT_WRITE);  // NOLINT(bugprone-signal-handler)
  });
  store(host_ + size);
  store(static_cast<std::uint8_t*>(own_page));
  store(host_);
  (void)std::signal(SIGSEGV, earlier);
  sigaltstack(&usual, nullptr);
  EXPECT_EQ(faults, 1);
  EXPECT_THAT(take_finding().call.stack.at(0).function, HasSubstr("HostRace::store"));
  munmap(own_page, page);
}

TEST_F(HostRace, IsRaisedForRegisteredMemoryThatIsGivenBackAndNotAfterTheWait) {
  for (const bool waits : {false, true}) {
    void* mapping = mmap(nullptr, page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    void* volatile block = std::calloc(1, size);
    EXPECT_OK(hipHostRegister(mapping, page, 0));
    EXPECT_OK(hipHostRegister(block, size, 0));
    download(mapping);
    upload(block);
    if (waits) rules_after_wait();
    munmap(mapping, page);
    std::free(block);
    EXPECT_EQ(rules_after_wait(), Rules(waits ? 0 : 2, "host-race"));
    EXPECT_OK(hipHostUnregister(mapping));
    EXPECT_OK(hipHostUnregister(block));
  }
}

TEST_F(HostRace, IsRaisedForAChangeOfRegisteredMemoryThatSharesItsPage) {
  Bytes registered(2 * size);
  EXPECT_OK(hipHostRegister(registered.data(), registered.size(), 0));
  for (const std::size_t offset : {size, size - 1}) {
    upload(registered.data());
    store(&registered[offset]);
    EXPECT_EQ(rules_after_wait(), offset == size ? Rules{} : one_race_);
  }
  // A change by the stream itself is none of the CPU's.
  EXPECT_OK(hipMemsetAsync(data_, 4, size, stream_));
  download(registered.data());
  upload(registered.data());
  EXPECT_EQ(rules_after_wait(), Rules{});
  EXPECT_OK(hipHostUnregister(registered.data()));
}

TEST_F(HostRace, FreedPinnedMemoryIsAUseAfterFree) {
  std::uint8_t* freed = nullptr;
  EXPECT_OK(hipHostMalloc(&freed, size));
  store(freed);
  EXPECT_OK(hipHostFree(freed));
  load(freed);
  const Finding finding = take_finding();
  EXPECT_EQ(finding.rule, "use-after-free");
  EXPECT_EQ(finding.origin.name, "hipHostFree");
  EXPECT_EQ(finding.cpu_access, understudy::CpuAccess::after_free);
}

}  // namespace
