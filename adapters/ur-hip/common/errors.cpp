#include "adapters/ur-hip/common/errors.hpp"

#include <cstdio>
#include <new>
#include <utility>

#include "adapters/ur-hip/common/logger.hpp"

namespace understudy::adapters::ur_hip {
namespace {

// Neither has a destructor: SYCL releases its objects after thread-local ones have run.
thread_local LastError this_threads_error;
thread_local LateErrors* innermost_late_errors;

ur_result_t to_result(hipError_t error) {
  switch (error) {
    case hipErrorInvalidValue:
      return UR_RESULT_ERROR_INVALID_VALUE;
    case hipErrorOutOfMemory:
      return UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
    case hipErrorInvalidDevice:
      return UR_RESULT_ERROR_INVALID_DEVICE;
    case hipErrorLaunchOutOfResources:
      return UR_RESULT_ERROR_OUT_OF_RESOURCES;
    case hipErrorIllegalAddress:
    case hipErrorLaunchTimeOut:
    case hipErrorECCNotCorrectable:
      return UR_RESULT_ERROR_DEVICE_LOST;
    default:
      // Not even hipErrorNotSupported becomes UNSUPPORTED_FEATURE, which callers take as harmless.
      return UR_RESULT_ERROR_ADAPTER_SPECIFIC;
  }
}

ur_result_t report(ur_result_t result, hipError_t hip_error, const char* what) noexcept {
  LastError& last = this_threads_error;
  last.hip_error = hip_error;
  if (hip_error == hipSuccess) {
    std::snprintf(last.message, sizeof last.message, "%s", what);
  } else {
    std::snprintf(last.message, sizeof last.message, "%s from %s", hipGetErrorName(hip_error),
                  what);
  }
  logger::log_error(last.message);
  return result;
}

}  // namespace

Error::Error(hipError_t hip_error, const char* call)
    : result_(to_result(hip_error)), hip_error_(hip_error), what_(call) {}

void check_later(hipError_t result, const char* call) noexcept {
  // At exit the runtime may have gone first, taking its objects with it.
  if (result != hipErrorDeinitialized) carry_on_after([&] { check(result, call); });
}

const LastError& last_error() { return this_threads_error; }

ur_result_t report_current_exception() noexcept {
  try {
    throw;
  } catch (const Error& error) {
    return report(error.result(), error.hip_error(), error.what());
  } catch (const std::bad_alloc&) {
    return report(UR_RESULT_ERROR_OUT_OF_HOST_MEMORY, hipSuccess, "out of host memory");
  } catch (const std::exception& error) {
    return report(UR_RESULT_ERROR_UNKNOWN, hipSuccess, error.what());
  } catch (...) {
    return report(UR_RESULT_ERROR_UNKNOWN, hipSuccess, "an exception of unknown type");
  }
}

LateErrors::LateErrors() noexcept : outer_(std::exchange(innermost_late_errors, this)) {}

LateErrors::~LateErrors() { innermost_late_errors = outer_; }

void LateErrors::keep_current_exception() noexcept {
  LateErrors* late = innermost_late_errors;
  if (late != nullptr && !late->first_) {
    late->first_ = std::current_exception();
  } else {
    report_current_exception();
  }
}

void LateErrors::rethrow() {
  LateErrors* late = innermost_late_errors;
  if (late != nullptr && late->first_) std::rethrow_exception(std::exchange(late->first_, {}));
}

}  // namespace understudy::adapters::ur_hip
