#pragma once

#include <deque>
#include <functional>
#include <mutex>
#include <variant>

#include "adapters/ur-hip/command_buffer/recorded_launch.hpp"
#include "adapters/ur-hip/memory/buffer.hpp"

namespace understudy::adapters::ur_hip {

/// Enqueues a recorded command, with no wait list and no event.
using Replay = std::function<ur_result_t(ur_queue_handle_t queue)>;

struct Recorded : Object<Recorded, ur_exp_command_buffer_command_handle_t_> {
  explicit Recorded(std::variant<Replay, RecordedLaunch> recorded) : work(std::move(recorded)) {}

  std::variant<Replay, RecordedLaunch> work;
};

/// The last seven parameters of every urCommandBufferAppend call.
struct Placement {
  uint32_t sync_point_count;
  const ur_exp_command_buffer_sync_point_t* sync_points;
  uint32_t wait_count;
  const ur_event_handle_t* wait_list;
  ur_exp_command_buffer_sync_point_t* sync_point;
  ur_event_handle_t* event;
  ur_exp_command_buffer_command_handle_t* command;
};

#define PLACEMENT_PARAMETERS                                                        \
  uint32_t sync_point_count, const ur_exp_command_buffer_sync_point_t *sync_points, \
      uint32_t wait_count, const ur_event_handle_t *wait_list,                      \
      ur_exp_command_buffer_sync_point_t *sync_point, ur_event_handle_t *event,     \
      ur_exp_command_buffer_command_handle_t *command
#define PLACEMENT \
  Placement { sync_point_count, sync_points, wait_count, wait_list, sync_point, event, command }

/// Commands that are replayed on an in-order queue of its own.
///
/// That order meets every sync point, and puts each submission behind the one before. A HIP graph
/// would launch faster, but it fixes a buffer's address, and the bytes may have to migrate first.
class CommandBuffer : public Counted<CommandBuffer, ur_exp_command_buffer_handle_t_> {
 public:
  CommandBuffer(Context& context, Device& device, const ur_exp_command_buffer_desc_t& descriptor);

  [[nodiscard]] const ur_exp_command_buffer_desc_t& descriptor() const { return descriptor_; }

  /// `buffers` then live as long as this does.
  void append(const Placement& placement, Replay replay,
              std::initializer_list<ur_mem_handle_t> buffers = {});
  void append(const Placement& placement, RecordedLaunch launch);
  void finalize();

  void enqueue(ur_queue_handle_t queue, ur_command_t type, const Events& events);

  /// Submissions that are pending keep what they were enqueued with.
  void update(ur_exp_command_buffer_command_handle_t command, const LaunchUpdate& change);

 private:
  void add(const Placement& placement, std::variant<Replay, RecordedLaunch> work);
  Timeline submit(ur_queue_handle_t queue, const Events& events);
  void replay(const Recorded& command);

  ur_exp_command_buffer_desc_t descriptor_;
  std::mutex mutex_;
  std::deque<Recorded> commands_;  ///< A sync point is a place in this.
  std::vector<Ref<Buffer>> buffers_;
  bool finalized_ = false;
  Ref<Queue> queue_;  ///< It goes first, and waits for what uses the rest.
};

}  // namespace understudy::adapters::ur_hip
