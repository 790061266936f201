#include "adapters/ur-hip/commands/command.hpp"

#include <algorithm>

namespace understudy::adapters::ur_hip {

Command::Command(ur_queue_handle_t queue, ur_command_t type, const Events& events)
    : queue_(Queue::of(queue)), type_(type), result_(events.result) {
  require((events.wait_list == nullptr) == (events.wait_count == 0),
          UR_RESULT_ERROR_INVALID_EVENT_WAIT_LIST, "the wait list and its length disagree");
  wait_list_ = {events.wait_list, events.wait_count};
  require(std::ranges::count(wait_list_, nullptr) == 0, UR_RESULT_ERROR_INVALID_EVENT_WAIT_LIST,
          "the wait list holds a null event");
}

Command& Command::uses(Storage& storage, Access access) {
  // Upstream's conformance tests copy between the buffers of two contexts on one device.
  if (&storage.context() != &context()) queue_.work_for(storage.context());
  const auto use = std::ranges::find(uses_, &storage, &Use::storage);
  if (use == uses_.end()) {
    uses_.push_back({&storage, access});
  } else if (access == Access::write) {
    use->access = access;
  }
  return *this;
}

Command& Command::blocks_if(bool blocking) {
  blocking_ = blocking;
  return *this;
}

Command& Command::ordered(Ordering ordering) {
  if (!queue_.scheduler().in_order()) ordering_ = ordering;
  return *this;
}

void Command::submit(const std::function<void(const Stream&)>& work) {
  Timeline timeline = enqueue(work);
  if (blocking_) timeline.end->wait();
  LateErrors::rethrow();
  if (result_ != nullptr) *result_ = make<Event>(queue_, type_, std::move(timeline)).hand_over();
}

void Command::submit() {
  submit([](const Stream&) {});
}

Timeline Command::enqueue(const std::function<void(const Stream&)>& work) {
  const DeviceScope scope(device());
  Timeline timeline{.epoch = epoch()};
  const auto locks = lock_storages();
  Scheduler::Turn turn(queue_.scheduler(), ordering_);
  const Stream& stream = turn.stream();

  if (timeline.epoch) {
    timeline.queued = timeline.epoch->mark_now();
    // Otherwise nothing keeps the command from starting before the time at which it was queued.
    stream.wait_for(*timeline.queued);
  }
  for (ur_event_handle_t event : wait_list_) stream.wait_for(Event::of(event).end());
  for (const Use& use : uses_) use.storage->begin_use(device(), stream, use.access);
  if (timeline.epoch) timeline.start = stream.mark(Timed::yes);

  work(stream);

  if (type_ == UR_COMMAND_TIMESTAMP_RECORDING_EXP) {
    timeline.end = timeline.start;
  } else if (result_ != nullptr || blocking_ || !uses_.empty() || ordering_.before_all_later) {
    timeline.end = stream.mark(timeline.epoch ? Timed::yes : Timed::no);
  }
  for (const Use& use : uses_) use.storage->end_use(stream, timeline.end);
  if (ordering_.before_all_later) turn.set_barrier(timeline.end);
  return timeline;
}

std::shared_ptr<const Clock::Epoch> Command::epoch() const {
  if (type_ == UR_COMMAND_TIMESTAMP_RECORDING_EXP) return device().clock().epoch();
  return result_ == nullptr ? nullptr : queue_.epoch();
}

std::vector<std::unique_lock<std::mutex>> Command::lock_storages() {
  // Every command locks in the order of addresses, so no two wait for each other. The uses keep
  // their own order, so that the HIP calls do not depend on where the heap put things.
  std::vector<Use> sorted = uses_;
  std::ranges::sort(sorted, {}, &Use::storage);
  std::vector<std::unique_lock<std::mutex>> locks;
  locks.reserve(sorted.size());
  for (const Use& use : sorted) locks.push_back(use.storage->lock());
  for (const Use& use : uses_) use.storage->settle();
  return locks;
}

}  // namespace understudy::adapters::ur_hip
