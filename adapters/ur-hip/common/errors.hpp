#pragma once

#include <hip/hip_runtime_api.h>
#include <ur_api.h>

#include <exception>

/// Throws if a HIP call fails.
#define CHECK_HIP(call) ::understudy::adapters::ur_hip::check((call), #call)

/// For a HIP call in a destructor. The entry point carries on, and then returns the error.
#define CHECK_HIP_LATER(call) ::understudy::adapters::ur_hip::check_later((call), #call)

namespace understudy::adapters::ur_hip {

/// Why an entry point fails. `what` is a string literal.
class Error : public std::exception {
 public:
  Error(ur_result_t result, const char* what) : result_(result), what_(what) {}
  Error(hipError_t hip_error, const char* call);

  [[nodiscard]] const char* what() const noexcept override { return what_; }
  [[nodiscard]] ur_result_t result() const { return result_; }
  [[nodiscard]] hipError_t hip_error() const { return hip_error_; }

 private:
  ur_result_t result_;
  hipError_t hip_error_ = hipSuccess;
  const char* what_;
};

inline void require(bool condition, ur_result_t otherwise, const char* why) {
  if (!condition) throw Error(otherwise, why);
}

inline void check(hipError_t result, const char* call) {
  if (result != hipSuccess) throw Error(result, call);
}

void check_later(hipError_t result, const char* call) noexcept;

/// The calling thread's most recent failure, for urAdapterGetLastError.
struct LastError {
  hipError_t hip_error;
  char message[256];
};
const LastError& last_error();

/// Turns the exception being handled into a result, logs it and keeps it as the thread's last
/// error.
ur_result_t report_current_exception() noexcept;

/// Collects what could not be thrown while it is the innermost one on its thread.
class LateErrors {
 public:
  LateErrors() noexcept;
  ~LateErrors();
  LateErrors(const LateErrors&) = delete;
  LateErrors& operator=(const LateErrors&) = delete;

  /// Keeps the exception being handled, unless an earlier one is waiting.
  static void keep_current_exception() noexcept;

  /// Called before an output is written, since a caller does not release what a failed call made.
  static void rethrow();

 private:
  LateErrors* outer_;
  std::exception_ptr first_;
};

/// Runs a step of tearing down whose failure must not stop the steps after it.
template <class Step>
void carry_on_after(Step&& step) noexcept {
  try {
    step();
  } catch (...) {
    LateErrors::keep_current_exception();
  }
}

/// Runs the body of an entry point. No exception leaves it, and a late error fails it too.
template <class Body>
ur_result_t guarded(Body&& body) noexcept {
  const LateErrors late_errors;
  try {
    body();
    LateErrors::rethrow();
    return UR_RESULT_SUCCESS;
  } catch (...) {
    return report_current_exception();
  }
}

/// The same for an entry point that makes an object, which is handed over only on success.
template <class Handle, class Make>
ur_result_t create(Handle* handle, Make&& make) noexcept {
  return guarded([&] {
    auto object = make();
    LateErrors::rethrow();
    *handle = object.hand_over();
  });
}

}  // namespace understudy::adapters::ur_hip
