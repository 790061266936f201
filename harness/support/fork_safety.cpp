#include "harness/support/fork_safety.hpp"

#include <pthread.h>

#include <atomic>
#include <thread>

namespace understudy {
namespace {

constinit std::mutex forking;  // keeps new delays from starving a fork
constinit std::atomic<int> delaying_threads = 0;
constinit thread_local int own_delays = 0;

void before_fork() {
  forking.lock();
  // This thread is among them if it forks from a signal handler.
  while (delaying_threads > (own_delays != 0 ? 1 : 0)) std::this_thread::yield();
  ++own_delays;  // so that other handlers on this thread may still take our locks
}

void after_fork() {
  --own_delays;
  forking.unlock();
}

// A fork runs last the handler that was registered first.
[[gnu::constructor(101)]] void make_forks_wait() {
  pthread_atfork(before_fork, after_fork, after_fork);
}

}  // namespace

void ForkDelay::begin() {
  if (own_delays++ != 0) return;
  const std::scoped_lock lock(forking);
  ++delaying_threads;
}

void ForkDelay::end() {
  if (--own_delays == 0) --delaying_threads;
}

}  // namespace understudy
