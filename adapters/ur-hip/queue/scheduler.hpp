#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <optional>
#include <span>

#include "adapters/ur-hip/platform/device.hpp"
#include "adapters/ur-hip/queue/stream.hpp"

namespace understudy::adapters::ur_hip {

/// How a command stands to the others of an out-of-order queue, beyond its wait list.
struct Ordering {
  bool after_all_earlier = false;
  bool before_all_later = false;
  bool on_native_stream = false;  ///< On the stream that urQueueGetNativeHandle gives.
};

/// A queue's streams: one if it is in order, or a few that commands take in turn.
class Scheduler {
 public:
  /// The sole right to enqueue, and the stream to do it on.
  class Turn {
   public:
    /// The device must be current.
    Turn(Scheduler& scheduler, Ordering ordering);

    [[nodiscard]] const Stream& stream() const { return *stream_; }

    /// Holds back every later command until `barrier` is reached.
    void set_barrier(MarkerPtr barrier);

   private:
    Scheduler& scheduler_;
    std::scoped_lock<std::mutex> lock_;
    const Stream* stream_;
  };

  Scheduler(const Device& device, ur_queue_flags_t flags);
  Scheduler(const Device& device, hipStream_t applications_stream);

  /// The stream that stands for the queue outside UR.
  Stream& first_stream() { return *streams_.front(); }
  [[nodiscard]] bool in_order() const { return stream_limit_ == 1; }

  [[nodiscard]] bool idle() const;
  /// Errors are reported late, so that one stream's does not leave the others running.
  void finish() const noexcept;

 private:
  /// ROCm spreads a device's streams over four hardware queues, so more would not overlap.
  static constexpr std::size_t max_streams = 4;

  [[nodiscard]] std::span<const std::optional<Stream>> streams() const {
    return {streams_.data(), stream_count_};
  }
  const Stream& next_stream();
  void add_stream();

  const Device& device_;
  std::size_t stream_limit_ = 1;
  unsigned stream_flags_ = hipStreamNonBlocking;
  int priority_ = 0;

  // Streams are only added, so waiting for them needs no lock and holds up no other thread.
  std::array<std::optional<Stream>, max_streams> streams_;
  std::atomic<std::size_t> stream_count_ = 0;

  std::mutex mutex_;
  std::size_t turns_ = 0;
  MarkerPtr barrier_;
};

}  // namespace understudy::adapters::ur_hip
