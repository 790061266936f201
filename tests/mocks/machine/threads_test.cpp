// Many threads at once, and forks among them.

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <barrier>
#include <thread>

#include "tests/mocks/machine/machine.hpp"

namespace {

constexpr int thread_count = 16;
constexpr int rounds = 100;

void on_every_thread(const std::function<void(int)>& body) {
  std::vector<std::jthread> threads;
  threads.reserve(thread_count);
  for (int index = 0; index < thread_count; ++index) threads.emplace_back(body, index);
}

std::size_t used_bytes(int device) {
  std::size_t free = 0;
  std::size_t total = 0;
  EXPECT_OK(hipSetDevice(device));
  EXPECT_OK(hipMemGetInfo(&free, &total));
  return total - free;
}

/// Whether `body` returned true in a forked child.
bool holds_in_child(const std::function<bool()>& body) {
  const pid_t child = fork();
  if (child == 0) _exit(body() ? EXIT_SUCCESS : EXIT_FAILURE);
  int status = -1;
  return waitpid(child, &status, 0) == child && status == 0;
}

using Threads = OnMachine;

TEST_F(Threads, SixteenLoseNoByteCallbackOrObject) {
  std::atomic<int> callbacks = 0;
  const std::function<void()> count = [&] { ++callbacks; };
  on_every_thread([&](int index) {
    EXPECT_OK(hipSetDevice(index % 2));
    for (int round = 0; round < rounds; ++round) {
      const auto value = static_cast<std::uint8_t>(index * thread_count + round);
      hipStream_t own = nullptr;
      hipEvent_t filled = nullptr;
      void* data = nullptr;
      Bytes result(size);
      EXPECT_OK(hipStreamCreateWithFlags(&own, round % 2));
      EXPECT_OK(hipEventCreate(&filled));
      EXPECT_OK(round % 3 == 0 ? hipMallocAsync(&data, size, own) : hipMalloc(&data, size));
      EXPECT_OK(hipMemsetAsync(data, value, size, own));
      enqueue(own, count);
      EXPECT_OK(hipEventRecord(filled, own));
      EXPECT_OK(hipStreamWaitEvent(hipStreamPerThread, filled, 0));
      EXPECT_OK(hipMemcpy_spt(result.data(), data, size, hipMemcpyDeviceToHost));
      EXPECT_EQ(result, Bytes(size, value));
      EXPECT_OK(hipFreeAsync(data, own));
      EXPECT_OK(hipEventDestroy(filled));
      EXPECT_OK(hipStreamDestroy(own));
      int device = -1;
      EXPECT_OK(hipGetDevice(&device));
      EXPECT_EQ(device, index % 2);
    }
  });
  EXPECT_EQ(callbacks, thread_count * rounds);
  EXPECT_OK(hipDeviceSynchronize());  // which makes the pools release what they keep
  EXPECT_EQ(used_bytes(0) + used_bytes(1), 0);
}

TEST_F(Threads, ShareOneStreamAndOneEvent) {
  hipStream_t shared = stream();
  hipEvent_t latest = event();
  std::uint8_t* slots = pinned(thread_count);
  on_every_thread([&](int index) {
    for (int round = 1; round <= rounds; ++round) {
      EXPECT_OK(hipMemsetAsync(slots + index, round, 1, shared));
      EXPECT_OK(hipEventRecord(latest, shared));
      EXPECT_OK(hipEventSynchronize(latest));
      EXPECT_EQ(slots[index], round);
    }
  });
}

TEST_F(Threads, OfSixteenThatReleaseTheSameBusyObjectsOneSucceeds) {
  const std::function<void()> let_go_of_the_lock = [] { std::this_thread::yield(); };
  void* data = nullptr;
  hipStream_t busy = nullptr;
  std::atomic<int> successes = 0;
  std::barrier together(thread_count);
  on_every_thread([&](int index) {
    for (int round = 0; round < rounds / 4; ++round) {
      if (index == 0) {
        EXPECT_OK(hipMalloc(&data, size));
        EXPECT_OK(hipStreamCreate(&busy));
        enqueue(busy, let_go_of_the_lock);
      }
      together.arrive_and_wait();
      (void)hipMemsetAsync(data, 0, size, busy);
      successes += hipFree(data) == hipSuccess ? 1 : 0;
      successes += hipStreamDestroy(busy) == hipSuccess ? 1 : 0;
      together.arrive_and_wait();
    }
  });
  EXPECT_EQ(successes, 2 * (rounds / 4));
  EXPECT_EQ(used_bytes(0), 0);
  EXPECT_NE(std::ranges::count(take_rules(), "bad-free"), 0);
}

using Fork = OnMachine;

TEST_F(Fork, AChildHasItsOwnCopyAndAnswersOnlyForItsOwnLeaks) {
  std::uint8_t* data = buffer();
  write(data, {1});
  EXPECT_TRUE(holds_in_child([&] {
    const bool inherited = read(data, 1) == Bytes{1};
    write(data, {2});
    event();
    machine().report_leaks();
    return inherited && take_rules() == Rules{"after-fork", "leak-event"};
  }));
  EXPECT_EQ(read(data, 1), Bytes{1});
}

TEST_F(Fork, AChildIsNotStuckOnALockThatAnotherThreadHeld) {
  std::uint8_t* data = buffer();
  write(data, {1});
  // Each of these raises a finding while it holds the simulator's lock.
  const auto misuse = [] { return hipFree(&errno) == hipErrorInvalidValue; };
  std::atomic<bool> started = false;
  {
    const std::jthread other([&](const std::stop_token& done) {
      while (misuse() && !done.stop_requested()) started = true;
    });
    while (!started) std::this_thread::yield();
    for (int round = 0; round < rounds / 4; ++round) {
      EXPECT_TRUE(holds_in_child([&] { return read(data, 1) == Bytes{1}; }));
    }
  }
  EXPECT_EQ(take_rules(), Rules{"bad-free"});
}

}  // namespace
