#include "adapters/ur-hip/queue/scheduler.hpp"

#include <algorithm>

namespace understudy::adapters::ur_hip {
namespace {

int priority_of(ur_queue_flags_t flags) {
  if ((flags & (UR_QUEUE_FLAG_PRIORITY_LOW | UR_QUEUE_FLAG_PRIORITY_HIGH)) == 0) return 0;
  int least = 0;
  int greatest = 0;
  CHECK_HIP(hipDeviceGetStreamPriorityRange(&least, &greatest));
  return (flags & UR_QUEUE_FLAG_PRIORITY_HIGH) != 0 ? greatest : least;
}

}  // namespace

Scheduler::Turn::Turn(Scheduler& scheduler, Ordering ordering)
    : scheduler_(scheduler), lock_(scheduler.mutex_) {
  // Native work that follows a barrier goes to the first stream, so that is where barriers go.
  const bool on_first =
      ordering.on_native_stream || ordering.after_all_earlier || ordering.before_all_later;
  stream_ = on_first ? &scheduler.first_stream() : &scheduler.next_stream();
  if (scheduler.barrier_) stream_->wait_for(*scheduler.barrier_);
  if (ordering.after_all_earlier) {
    for (const auto& other : scheduler.streams().subspan(1)) stream_->wait_for(*other->mark());
  }
}

void Scheduler::Turn::set_barrier(MarkerPtr barrier) { scheduler_.barrier_ = std::move(barrier); }

Scheduler::Scheduler(const Device& device, ur_queue_flags_t flags) : device_(device) {
  if ((flags & UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) stream_limit_ = max_streams;
  if ((flags & (UR_QUEUE_FLAG_USE_DEFAULT_STREAM | UR_QUEUE_FLAG_SYNC_WITH_DEFAULT_STREAM)) != 0) {
    stream_flags_ = hipStreamDefault;
  }
  const DeviceScope scope(device);
  priority_ = priority_of(flags);
  add_stream();
}

Scheduler::Scheduler(const Device& device, hipStream_t applications_stream) : device_(device) {
  streams_.front().emplace(applications_stream);
  stream_count_ = 1;
}

bool Scheduler::idle() const {
  const DeviceScope scope(device_);
  return std::ranges::all_of(streams(), [](const auto& stream) { return stream->idle(); });
}

void Scheduler::finish() const noexcept {
  for (const auto& stream : streams()) {
    carry_on_after([&] {
      // Only the null stream depends on which device is current.
      std::optional<DeviceScope> scope;
      if (stream->native() == nullptr) scope.emplace(device_);
      stream->finish();
    });
  }
}

const Stream& Scheduler::next_stream() {
  const std::size_t index = turns_ % stream_limit_;
  if (index == stream_count_) add_stream();
  ++turns_;
  return *streams_[index];
}

void Scheduler::add_stream() {
  streams_[stream_count_].emplace(stream_flags_, priority_);
  ++stream_count_;
}

}  // namespace understudy::adapters::ur_hip
