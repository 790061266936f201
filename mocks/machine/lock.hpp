#pragma once

#include <chrono>

namespace understudy::mocks::machine {

/// Holds the one lock that guards all simulated state. A thread may take it again.
class Lock {
 public:
  Lock();
  ~Lock();
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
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

/// Sleeps without the lock until announce_change() or the limit, and sometimes less.
void await_change(std::chrono::microseconds limit);
void announce_change();

/// Makes the lock usable in the child of a fork. Call it once.
void guard_lock_across_fork();

}  // namespace understudy::mocks::machine
