#pragma once

// Inside the library a failure is an exception, which every entry point turns into its result.

#include <mpl_gpu.h>

#include <exception>
#include <tuple>

#include "adapters/platform/platform.hpp"

namespace understudy::adapters::mpl {

struct Failure : std::exception {
  explicit Failure(int error) : code(error) {}
  int code;
};

inline void require(bool condition, int error = MPL_ERR_GPU_INTERNAL) {
  if (!condition) throw Failure(error);
}

inline void check(hipError_t status) {
  require(status != hipErrorOutOfMemory, MPL_ERR_GPU_NOMEM);
  require(status == hipSuccess);
}

int entry_point(const auto& body) noexcept {
  try {
    body();
    return MPL_SUCCESS;
  } catch (const Failure& failure) {
    return failure.code;
  } catch (const std::exception&) {
    return MPL_ERR_NOMEM;  // all that the standard library throws here
  }
}

/// Makes a HIP call with `device` current, and goes back to the caller's. If it cannot go back,
/// the caller will hear of a failure, so `undo` gives up what the call made.
void on_device(int device, const auto& call, const auto& undo) {
  int previous = 0;
  check(hipGetDevice(&previous));
  check(hipSetDevice(device));
  const hipError_t status = call();
  if (previous != device && hipSetDevice(previous) != hipSuccess) {
    if (status == hipSuccess) undo();
    std::ignore = hipSetDevice(previous);
    throw Failure(MPL_ERR_GPU_INTERNAL);
  }
  check(status);
}

void on_device(int device, const auto& call) {
  on_device(device, call, [] {});
}

}  // namespace understudy::adapters::mpl
