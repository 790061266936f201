#pragma once

// The child of a fork has only the thread that forked, so a lock that another held stays locked.

#include <mutex>

namespace understudy {

/// While one lives, a fork by another thread waits. They nest, in any order.
///
/// A fork first takes the locks that have a pthread_atfork handler of their own, such as a seam's.
/// So take none of those, and run none of the user's code, while one lives.
class ForkDelay {
 public:
  ForkDelay() { begin(); }
  ~ForkDelay() { end(); }
  ForkDelay(const ForkDelay&) = delete;
  ForkDelay& operator=(const ForkDelay&) = delete;

  static void begin();
  static void end();
};

/// A mutex that is a ForkDelay while it is held, so a child finds it free and its data whole.
/// Making a function's static, as immortal() does, takes a lock too: do that under the mutex.
class ForkSafeMutex {
 public:
  void lock() {
    ForkDelay::begin();
    mutex_.lock();
  }
  void unlock() {
    mutex_.unlock();
    ForkDelay::end();
  }

 private:
  std::mutex mutex_;
};

}  // namespace understudy
