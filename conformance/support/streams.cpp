#include "conformance/support/streams.hpp"

#include <atomic>
#include <chrono>
#include <semaphore>
#include <utility>

namespace understudy::conformance {

Stream::Stream(unsigned flags) { HIP_OK(hipStreamCreateWithFlags(out(), flags)); }

Event::Event(unsigned flags) { HIP_OK(hipEventCreateWithFlags(out(), flags)); }

/// A callback that blocks holds a real stream. It gives up in the end, so no GPU is left stuck.
struct Gate::Latch {
  static constexpr std::chrono::seconds patience{10};

  static void wait(hipStream_t, hipError_t, void* data) {
    const std::unique_ptr<std::shared_ptr<Latch>> owner(static_cast<std::shared_ptr<Latch>*>(data));
    Latch& latch = **owner;
    latch.gave_up = !latch.opened.try_acquire_for(patience);
  }

  std::binary_semaphore opened{0};
  std::atomic<bool> gave_up = false;
};

Gate::Gate(hipStream_t stream) : stream_(stream) {
  if (cases::simulator().met) {
    cases::hold_stream(stream);
    // A held stream with nothing on it would count as idle, unlike one with a callback.
    HIP_OK(hipStreamAddCallback(stream, [](hipStream_t, hipError_t, void*) {}, nullptr, 0));
    return;
  }
  latch_ = std::make_shared<Latch>();
  HIP_OK(hipStreamAddCallback(stream, Latch::wait, new std::shared_ptr(latch_), 0));
}

Gate::~Gate() { open(); }

void Gate::open() {
  if (std::exchange(open_, true)) return;
  if (latch_) {
    EXPECT_FALSE(latch_->gave_up) << "a call waited for a stream that was being held";
    latch_->opened.release();
  } else {
    cases::release_stream(stream_);
  }
}

}  // namespace understudy::conformance
