#include "adapters/ur-hip/queue/clock.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>

namespace understudy::adapters::ur_hip {

std::uint64_t host_now_ns() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Clock::Epoch::Epoch(Clock& clock)
    : clock_(clock), idle_stream_(hipStreamNonBlocking, 0), origin_(mark_now()) {
  origin_->wait();
  origin_ns_ = clock.advance_to(host_now_ns());
}

std::uint64_t Clock::Epoch::time_ns(Marker& marker) const {
  marker.wait();
  float elapsed_ms = 0;
  CHECK_HIP(hipEventElapsedTime(&elapsed_ms, origin_->native(), marker.native()));
  const std::uint64_t time_ns = origin_ns_ + std::llround(std::max(elapsed_ms, 0.0F) * 1e6);
  clock_.advance_to(time_ns);
  return time_ns;
}

std::shared_ptr<const Clock::Epoch> Clock::epoch() {
  const std::scoped_lock lock(mutex_);
  auto epoch = epoch_.lock();
  if (!epoch) epoch_ = epoch = std::make_shared<const Epoch>(*this);
  return epoch;
}

std::uint64_t Clock::now_ns() {
  const std::scoped_lock lock(mutex_);
  const auto epoch = epoch_.lock();
  return epoch ? epoch->time_ns(*epoch->mark_now()) : advance_to(host_now_ns());
}

std::uint64_t Clock::advance_to(std::uint64_t time_ns) {
  std::uint64_t latest_ns = latest_ns_;
  while (latest_ns < time_ns && !latest_ns_.compare_exchange_weak(latest_ns, time_ns)) {
  }
  return std::max(latest_ns, time_ns);
}

}  // namespace understudy::adapters::ur_hip
