#pragma once

#include <cstdint>
#include <memory>
#include <mutex>

#include "adapters/ur-hip/queue/stream.hpp"

namespace understudy::adapters::ur_hip {

std::uint64_t host_now_ns();

/// A device's time in nanoseconds. The device must be current for every call.
///
/// HIP tells only the time between two events, so times are measured from an Epoch, which is shared
/// by all that profile on the device and goes with the last of them. While there is none, the
/// device's time is the host's. That way the adapter keeps no HIP object of its own.
class Clock {
 public:
  class Epoch {
   public:
    explicit Epoch(Clock& clock);

    /// Marks the present, which a stream with work in it cannot do.
    [[nodiscard]] MarkerPtr mark_now() const { return idle_stream_.mark(Timed::yes); }

    /// Waits for the marker, which must be a timed one on this device.
    [[nodiscard]] std::uint64_t time_ns(Marker& marker) const;

   private:
    Clock& clock_;
    Stream idle_stream_;
    MarkerPtr origin_;
    std::uint64_t origin_ns_;
  };

  std::shared_ptr<const Epoch> epoch();
  std::uint64_t now_ns();

 private:
  /// Returns the latest time ever told, so that a new epoch does not start before it.
  std::uint64_t advance_to(std::uint64_t time_ns);

  std::mutex mutex_;
  std::weak_ptr<const Epoch> epoch_;
  std::atomic<std::uint64_t> latest_ns_ = 0;
};

}  // namespace understudy::adapters::ur_hip
