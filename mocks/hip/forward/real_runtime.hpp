#pragma once

// The library beneath the forwarder.

#include <hip/hip_runtime_api.h>

#include "mocks/hip/forward/library.hpp"

namespace understudy::mocks::hip::forward {

/// Opens the one that the command line named, or ends the process.
void load_real_runtime();

/// Some releases call their own exports, which come to us, and are none of the program's calls.
class InRealRuntime {
 public:
  InRealRuntime() { ++depth; }
  ~InRealRuntime() { --depth; }
  InRealRuntime(const InRealRuntime&) = delete;
  InRealRuntime& operator=(const InRealRuntime&) = delete;

  static bool is_on() { return depth != 0; }

 private:
  [[gnu::tls_model("initial-exec")]] static inline thread_local int depth = 0;
};

registry::Status call_real(const registry::Binding& binding, void** arguments);

/// Null where it has none.
void* real_function(const char* symbol);

/// A call of our own. Before ROCm 7 each call overwrites the last error, so make one only just
/// before a call of the program's, or after one that succeeded.
#define REAL_CALL(name, ...)                                                                \
  [&] {                                                                                     \
    static const auto function = reinterpret_cast<decltype(&::name)>(real_function(#name)); \
    const InRealRuntime inside;                                                             \
    return function(__VA_ARGS__);                                                           \
  }()

bool success_clears_last_error();

}  // namespace understudy::mocks::hip::forward
