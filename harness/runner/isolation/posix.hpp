#pragma once

#include <csignal>
#include <initializer_list>
#include <utility>

namespace understudy::isolation {

/// Passes on what a system call returned. For -1 it throws InputError, as "cannot <action>: why".
int checked(int result, const char* action);

/// On a clock that all processes share and that never goes back.
double now_seconds();

class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() { close(); }

  [[nodiscard]] int number() const { return number_; }
  void close();

 private:
  int number_ = -1;
};

/// While it lives, these signals arrive through a descriptor instead of a handler.
class SignalQueue {
 public:
  struct Arrival {
    int signal = 0;  // 0: nothing has arrived
    bool from_terminal = false;
  };

  explicit SignalQueue(std::initializer_list<int> signals);
  SignalQueue(const SignalQueue&) = delete;
  SignalQueue& operator=(const SignalQueue&) = delete;
  ~SignalQueue() { release(); }

  [[nodiscard]] int descriptor() const { return queue_.number(); }
  Arrival take();
  /// Signals arrive as they did before. A forked child calls it, since a mask is inherited.
  void release();

 private:
  sigset_t earlier_mask_{};
  Descriptor queue_;
};

}  // namespace understudy::isolation
