#pragma once

// For the small programs beside this file. They declare what they call, so they need no headers.

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <string>
#include <vector>

extern "C" {
int hipMalloc(void** pointer, std::size_t size_bytes);
int hipFree(void* pointer);
int hipMemcpy(void* to, const void* from, std::size_t size_bytes, int kind);
}

inline void check(int status) {
  if (status == 0) return;
  std::printf("a call returned %d\n", status);
  std::exit(EXIT_FAILURE);
}

template <class T>
std::vector<T> random_values(std::size_t count) {
  static std::mt19937 random;  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  std::vector<T> values(count);
  for (T& each : values) each = std::uniform_real_distribution<T>(-1, 1)(random);
  return values;
}

template <class T>
class OnDevice {
 public:
  explicit OnDevice(const std::vector<T>& values) : count_(values.size()) {
    check(hipMalloc(&pointer_, count_ * sizeof(T)));
    check(hipMemcpy(pointer_, values.data(), count_ * sizeof(T), any_direction));
  }
  ~OnDevice() { hipFree(pointer_); }
  OnDevice(const OnDevice&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;

  [[nodiscard]] T* data() const { return static_cast<T*>(pointer_); }
  [[nodiscard]] std::vector<T> values() const {
    std::vector<T> copy(count_);
    check(hipMemcpy(copy.data(), pointer_, count_ * sizeof(T), any_direction));
    return copy;
  }

 private:
  static constexpr int any_direction = 4;

  std::size_t count_;
  void* pointer_ = nullptr;
};

/// The exit status. A NaN is never near.
class Errors {
 public:
  explicit Errors(double limit) : limit_(limit) {}

  void add(double difference) { wrong_ += std::abs(difference) <= limit_ ? 0 : 1; }
  [[nodiscard]] int status() const {
    std::printf("%d values are off by more than %g\n", wrong_, limit_);
    return wrong_ == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
  }

 private:
  double limit_;
  int wrong_ = 0;
};
