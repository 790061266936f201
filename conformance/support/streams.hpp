#pragma once

#include <memory>

#include "conformance/support/status.hpp"

namespace understudy::conformance {

/// Destroys a HIP handle at the end of its scope.
template <class Handle, hipError_t (*destroy)(Handle)>
class Owned {
 public:
  Owned() = default;
  ~Owned() {
    if (handle_) expect_released(release(), "destroying a handle");
  }
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;

  operator Handle() const { return handle_; }
  /// For the call that creates it.
  Handle* out() { return &handle_; }
  [[nodiscard]] hipError_t release() {
    const hipError_t status = destroy(handle_);
    handle_ = nullptr;
    return status;
  }

 private:
  Handle handle_ = nullptr;
};

using OwnedStream = Owned<hipStream_t, hipStreamDestroy>;
using OwnedEvent = Owned<hipEvent_t, hipEventDestroy>;

struct Stream : OwnedStream {
  explicit Stream(unsigned flags = hipStreamNonBlocking);
};

struct Event : OwnedEvent {
  explicit Event(unsigned flags = hipEventDefault);
};

/// Holds back what is later put on a stream, so that a case can invite a bad order instead of
/// hoping for it. Declare it after the memory that the stream uses: a free waits for the stream.
class Gate {
 public:
  explicit Gate(hipStream_t stream);
  ~Gate();
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;

  void open();

 private:
  struct Latch;

  hipStream_t stream_;
  std::shared_ptr<Latch> latch_;  // on hardware
  bool open_ = false;
};

}  // namespace understudy::conformance
