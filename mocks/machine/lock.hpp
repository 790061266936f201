#pragma once

#include <chrono>
#include <condition_variable>

namespace understudy::mocks::machine {

/// Holds the one lock that guards all simulated state. A thread may take it again.
class Lock {
 public:
  Lock() { acquire(); }
  ~Lock() { release(); }
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;

  /// For fork handlers, which have no scope in common.
  static void acquire();
  static void release();
};

/// Lets go of the lock, however often this thread took it, for as long as it lives.
class Unlock {
 public:
  Unlock();
  ~Unlock();
  Unlock(const Unlock&) = delete;
  Unlock& operator=(const Unlock&) = delete;

 private:
  int depth_;
};

/// A condition variable on the lock.
class Signal {
 public:
  /// Sleeps without the lock, sometimes for less than it should. False if the limit passed.
  bool wait(std::chrono::microseconds limit = std::chrono::hours(1));
  void notify() { condition_.notify_all(); }
  /// In the child of a fork, where those who waited do not exist.
  void forget_waiters();

 private:
  std::condition_variable condition_;
};

}  // namespace understudy::mocks::machine
