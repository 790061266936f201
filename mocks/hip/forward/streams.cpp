#include "mocks/hip/forward/streams.hpp"

#include <algorithm>
#include <chrono>

#include "harness/support/thread_id.hpp"

namespace understudy::mocks::hip::forward {
namespace {

constexpr Address legacy_handle = 1;
constexpr Address per_thread_handle = 2;
constexpr std::size_t most_fences = 256;  // of one stream

/// A null or per-thread stream has no handle that means it to another thread or device.
bool can_name(const Stream& stream) {
  return address_of(stream.real) > per_thread_handle ||
         (stream.device == current_device &&
          (stream.thread == 0 || stream.thread == this_thread_id()));
}

}  // namespace

std::shared_ptr<Stream> Streams::add(Stream stream) {
  const auto shared = std::make_shared<Stream>(std::move(stream));
  return all_[shared->handle] = shared;
}

void Streams::created(Address real, Handle handle, bool is_blocking) {
  last_found_ = created_[real] =
      add({static_cast<hipStream_t>(pointer_to(real)), handle, current_device, is_blocking});
}

void Streams::destroyed(Address real, Handle handle) {
  const auto entry = all_.extract(handle);
  if (entry.empty()) return;
  Stream& stream = *entry.mapped();
  captures_.erase(handle);
  last_found_.reset();
  while (!stream.fences.empty()) drop_oldest_fence(stream);
  // Nobody can ask about its work any more.
  if (can_check()) host_waited_for({stream.latest});
  if (created_[real] == entry.mapped()) created_.erase(real);
}

const std::shared_ptr<Stream>& Streams::null_stream(int device) {
  std::shared_ptr<Stream>& stream = implicit_[{device, 0}];
  if (!stream) stream = add({nullptr, Objects::null_stream_handle(device), device, false});
  return stream;
}

std::shared_ptr<Stream> Streams::find(Address real, bool default_is_per_thread) {
  if (real > per_thread_handle) {
    if (last_found_ && address_of(last_found_->real) == real) return last_found_;
    const auto known = created_.find(real);
    return last_found_ = known == created_.end() ? nullptr : known->second;
  }
  if (real <= legacy_handle && !default_is_per_thread) return null_stream(current_device);
  std::shared_ptr<Stream>& stream = implicit_[{current_device, this_thread_id()}];
  if (!stream) {
    stream = add({hipStreamPerThread, objects_.family("stream").next_handle(), current_device, true,
                  this_thread_id()});
  }
  return stream;
}

void Streams::forget_device(int device) {
  host_waited_for(work_of_device(device));
  const auto is_its = [&](const auto& entry) { return entry.second->device == device; };
  last_found_.reset();
  std::erase_if(all_, is_its);
  std::erase_if(created_, is_its);
  std::erase_if(implicit_, is_its);
  spare_events_.erase(device);
}

bool Streams::is_captured(const Stream& stream) const {
  if (captures_.empty() || stream.real == nullptr) return false;
  hipStreamCaptureStatus status = hipStreamCaptureStatusActive;
  return REAL_CALL(hipStreamIsCapturing, stream.real, &status) != hipSuccess ||
         status != hipStreamCaptureStatusNone;
}

// During a capture, a query from any thread may end it with an error.
bool Streams::can_check() {
  if (unseen_waits_.empty()) return captures_.empty();
  std::erase_if(unseen_waits_,
                [&](const auto& wait) { return checker_.host_has_waited_for(wait.second); });
  return captures_.empty() && unseen_waits_.empty();
}

void Streams::for_each_predecessor(Stream& stream, const auto& visit) {
  visit(stream);
  if (stream.is_blocking) visit(*null_stream(stream.device));
  if (stream.real != nullptr) return;
  for (const auto& [handle, other] : all_) {
    if (other->is_blocking && other->device == stream.device) visit(*other);
  }
}

void Streams::drop_oldest_fence(Stream& stream) {
  spare_events_[stream.device].push_back(stream.fences.front().event);
  stream.fences.pop_front();
}

void Streams::fence(Stream& stream) {
  stream.latest_needs_fence = false;
  if (checker_.host_has_waited_for(stream.latest) || !can_check() || !can_name(stream)) return;
  if (stream.fences.size() == most_fences) checker_.host_waited_for(stream.fences.front().command);
  while (!stream.fences.empty() && checker_.host_has_waited_for(stream.fences.front().command)) {
    drop_oldest_fence(stream);
  }
  std::vector<hipEvent_t>& spare = spare_events_[stream.device];
  if (hipEvent_t made = nullptr;
      spare.empty() && stream.device == current_device &&
      REAL_CALL(hipEventCreateWithFlags, &made, hipEventDisableTiming) == hipSuccess) {
    spare.push_back(made);
  }
  if (spare.empty() || REAL_CALL(hipEventRecord, spare.back(), stream.real) != hipSuccess) return;
  stream.fences.push_back({stream.latest, spare.back()});
  spare.pop_back();
}

bool Streams::is_pending(const checker::PastAccess& access) {
  const auto entry = all_.find(access.stream);
  if (entry == all_.end()) return false;
  const Stream& stream = *entry->second;
  const auto fence = std::ranges::find(stream.fences, access.position.id,
                                       [](const Stream::Fence& each) { return each.command.id; });
  const bool is_last =
      stream.latest.id == access.position.id && stream.latest_needs_fence && can_name(stream);
  if (fence == stream.fences.end() && !is_last) return false;

  // A command that sets a flag is seen by the program a moment before the runtime knows it is done.
  const bool may_set_flag = access.region.size_bytes() <= largest_flag_bytes;
  const auto deadline =
      std::chrono::steady_clock::now() + std::chrono::milliseconds(may_set_flag ? 2 : 0);
  for (;;) {
    const hipError_t status = fence != stream.fences.end() ? REAL_CALL(hipEventQuery, fence->event)
                                                           : REAL_CALL(hipStreamQuery, stream.real);
    if (status != hipErrorNotReady) return false;
    if (std::chrono::steady_clock::now() >= deadline) return true;
  }
}

void Streams::check_postponed() {
  if (!postponed_.accesses.empty() && !checker_.host_has_waited_for(postponed_.position)) {
    for (const Access& access : postponed_.accesses) checker_.kernel_accessed(postponed_, access);
  }
  postponed_.accesses.clear();
}

void Streams::prepare(Stream& stream, const Command& command) {
  for_each_predecessor(stream, [&](Stream& each) {
    if (each.latest_needs_fence) fence(each);
  });
  without_conflict_ = nullptr;
  if (command.accesses.empty() || !can_check()) return;
  check_postponed();
  std::vector<checker::PastAccess> conflicts;
  for (const Access& access : command.accesses) {
    for (const checker::PastAccess* other : checker_.host_races().conflicts_with(access)) {
      bool is_ordered = false;
      for_each_predecessor(stream, [&](const Stream& each) {
        is_ordered |= checker::follows(each.latest, other->position);
      });
      if (!is_ordered) conflicts.push_back(*other);
    }
  }
  if (conflicts.empty()) without_conflict_ = &command;
  for (const checker::PastAccess& other : conflicts) {
    if (!is_pending(other)) checker_.host_waited_for(other.position);
  }
}

void Streams::submitted(Stream& stream, Command& command) {
  if (!can_check()) command.accesses.clear();
  for_each_predecessor(stream, [&](const Stream& each) {
    if (each.latest.id != 0) command.after.push_back(each.latest);
  });
  command.stream = stream.handle;
  stream.latest_needs_fence = !command.accesses.empty();
  const bool has_no_conflict = std::exchange(without_conflict_, nullptr) == &command;
  if (!command.accesses.empty()) {
    check_postponed();
    if (has_no_conflict) postponed_.accesses.swap(command.accesses);
  }
  checker_.submitted(command);
  stream.latest = command.position;
  if (has_no_conflict && stream.latest_needs_fence) {
    postponed_.stream = command.stream;
    postponed_.position = command.position;
    postponed_.call = command.call;
  }
}

void Streams::lose_track() {
  if (!can_check()) return;
  for (const auto& [handle, stream] : all_) host_waited_for({stream->latest});
}

Positions Streams::work_of(Stream& stream) {
  if (stream.real != nullptr) return {stream.latest};
  Positions work;
  for_each_predecessor(stream, [&](const Stream& each) { work.push_back(each.latest); });
  return work;
}

Positions Streams::work_of_device(int device) {
  Positions work;
  for (const auto& [handle, stream] : all_) {
    if (stream->device == device) work.push_back(stream->latest);
  }
  // Their streams may be gone.
  for (const auto& [its_device, wait] : unseen_waits_) {
    if (its_device == device) work.push_back(wait);
  }
  return work;
}

void Streams::host_waited_for(const Positions& work) {
  for (const Position& command : work) {
    if (command.id != 0) checker_.host_waited_for(command);
  }
}

}  // namespace understudy::mocks::hip::forward
