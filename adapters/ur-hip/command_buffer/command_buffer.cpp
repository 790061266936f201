#include "adapters/ur-hip/command_buffer/command_buffer.hpp"

#include <algorithm>

#include "adapters/ur-hip/ur_releases.hpp"

namespace understudy::adapters::ur_hip {
namespace {

Ref<Event> mark_after(ur_queue_handle_t queue, uint32_t wait_count,
                      const ur_event_handle_t* wait_list) {
  ur_event_handle_t handle = nullptr;
  Command(queue, UR_COMMAND_EVENTS_WAIT, {wait_count, wait_list, &handle}).submit();
  Ref<Event> event(Event::of(handle));
  event->release();
  return event;
}

Ref<Event> mark_after(ur_queue_handle_t queue, Event& earlier) {
  ur_event_handle_t handle = earlier.handle();
  return mark_after(queue, 1, &handle);
}

void answer(const CommandBuffer& buffer, ur_exp_command_buffer_info_t query, const Reply& reply) {
  switch (query) {
    case UR_EXP_COMMAND_BUFFER_INFO_REFERENCE_COUNT:
      return reply.value<uint32_t>(buffer.references());
    case UR_EXP_COMMAND_BUFFER_INFO_DESCRIPTOR:
      return reply.value<ur_exp_command_buffer_desc_t>(buffer.descriptor());
    default:
      unknown_query();
  }
}

}  // namespace

CommandBuffer::CommandBuffer(Context& context, Device& device,
                             const ur_exp_command_buffer_desc_t& descriptor)
    : descriptor_(descriptor),
      queue_(make<Queue>(context, device, 0, std::make_shared<Scheduler>(device, 0))) {
  descriptor_.pNext = nullptr;
}

void CommandBuffer::append(const Placement& placement, Replay replay,
                           std::initializer_list<ur_mem_handle_t> buffers) {
  const std::scoped_lock lock(mutex_);
  for (ur_mem_handle_t buffer : buffers) buffers_.emplace_back(Buffer::of(buffer));
  add(placement, std::move(replay));
}

void CommandBuffer::append(const Placement& placement, RecordedLaunch launch) {
  launch.check_for(*queue_);
  const std::scoped_lock lock(mutex_);
  add(placement, std::move(launch));
}

void CommandBuffer::add(const Placement& placement, std::variant<Replay, RecordedLaunch> work) {
  require(!finalized_, UR_RESULT_ERROR_INVALID_OPERATION, "the command buffer has been finalized");
  require(placement.wait_list == nullptr && placement.event == nullptr,
          UR_RESULT_ERROR_UNSUPPORTED_FEATURE, "a recorded command can have no events");
  require(placement.command == nullptr || descriptor_.isUpdatable != 0,
          UR_RESULT_ERROR_INVALID_OPERATION, "only an updatable command buffer names its commands");
  if (descriptor_.isInOrder == 0) {
    require((placement.sync_points == nullptr) == (placement.sync_point_count == 0),
            UR_RESULT_ERROR_INVALID_COMMAND_BUFFER_SYNC_POINT_WAIT_LIST_EXP,
            "the list of sync points and its length disagree");
    for (const auto point : std::span(placement.sync_points, placement.sync_point_count)) {
      require(point < commands_.size(), UR_RESULT_ERROR_INVALID_COMMAND_BUFFER_SYNC_POINT_EXP,
              "there is no such sync point");
    }
  }
  commands_.emplace_back(std::move(work));
  if (placement.sync_point != nullptr) *placement.sync_point = commands_.size() - 1;
  if (placement.command != nullptr) *placement.command = commands_.back().handle();
}

void CommandBuffer::finalize() {
  const std::scoped_lock lock(mutex_);
  require(!std::exchange(finalized_, true), UR_RESULT_ERROR_INVALID_OPERATION,
          "the command buffer has been finalized");
}

void CommandBuffer::enqueue(ur_queue_handle_t handle, ur_command_t type, const Events& events) {
  Queue& queue = Queue::of(handle);
  require(&queue.context() == &queue_->context() && &queue.device() == &queue_->device(),
          UR_RESULT_ERROR_INVALID_QUEUE, "the command buffer is for another context or device");
  Timeline timeline = submit(handle, events);
  if (events.result == nullptr) return;
  LateErrors::rethrow();
  *events.result = make<Event>(queue, type, std::move(timeline)).hand_over();
}

Timeline CommandBuffer::submit(ur_queue_handle_t queue, const Events& events) {
  const std::scoped_lock lock(mutex_);
  require(finalized_, UR_RESULT_ERROR_INVALID_OPERATION, "the command buffer is not finalized");
  const Ref<Event> ready = mark_after(queue, events.wait_count, events.wait_list);
  mark_after(queue_->handle(), *ready);
  for (const Recorded& command : commands_) replay(command);
  Timeline timeline = ready->timeline();
  timeline.end = mark_after(queue, *mark_after(queue_->handle(), 0, nullptr))->timeline().end;
  return timeline;
}

void CommandBuffer::replay(const Recorded& command) {
  if (const auto* launch = std::get_if<RecordedLaunch>(&command.work)) {
    return launch->enqueue(queue_->handle());
  }
  const ur_result_t result = std::get<Replay>(command.work)(queue_->handle());
  if (result == UR_RESULT_SUCCESS) return;
  check(last_error().hip_error, "a recorded command");
  throw Error(result, "a recorded command was refused");
}

void CommandBuffer::update(ur_exp_command_buffer_command_handle_t command,
                           const LaunchUpdate& change) {
  const std::scoped_lock lock(mutex_);
  require(descriptor_.isUpdatable != 0 && finalized_, UR_RESULT_ERROR_INVALID_OPERATION,
          "the command buffer is not updatable, or not finalized");
  const auto found = std::ranges::find(commands_, command, &Recorded::handle);
  auto* launch = found == commands_.end() ? nullptr : std::get_if<RecordedLaunch>(&found->work);
  require(launch != nullptr, UR_RESULT_ERROR_INVALID_COMMAND_BUFFER_COMMAND_HANDLE_EXP,
          "the command is no launch of this command buffer");
  launch->apply(change);
  launch->check_for(*queue_);
}

extern "C" {

ur_result_t urCommandBufferCreateExp(ur_context_handle_t context_handle, ur_device_handle_t device,
                                     const ur_exp_command_buffer_desc_t* given,
                                     ur_exp_command_buffer_handle_t* buffer) {
  return create(buffer, [&] {
    ur_exp_command_buffer_desc_t descriptor{UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_DESC, nullptr, 0,
                                            0, 0};
    if (given != nullptr) descriptor = *given;
    require(descriptor.isUpdatable == 0 || release::command_buffer_updates != 0,
            UR_RESULT_ERROR_UNSUPPORTED_FEATURE, "command buffers cannot be updated");
    Context& context = Context::of(context_handle);
    return make<CommandBuffer>(context, context.member(device), descriptor);
  });
}

ur_result_t urCommandBufferRetainExp(ur_exp_command_buffer_handle_t buffer) {
  return guarded([&] { CommandBuffer::of(buffer).retain(); });
}

ur_result_t urCommandBufferReleaseExp(ur_exp_command_buffer_handle_t buffer) {
  return guarded([&] { CommandBuffer::of(buffer).release(); });
}

ur_result_t urCommandBufferFinalizeExp(ur_exp_command_buffer_handle_t buffer) {
  return guarded([&] { CommandBuffer::of(buffer).finalize(); });
}

ur_result_t urCommandBufferGetInfoExp(ur_exp_command_buffer_handle_t buffer,
                                      ur_exp_command_buffer_info_t query, size_t capacity_bytes,
                                      void* value, size_t* size_bytes) {
  return guarded(
      [&] { answer(CommandBuffer::of(buffer), query, {capacity_bytes, value, size_bytes}); });
}

}  // extern "C"
}  // namespace understudy::adapters::ur_hip
