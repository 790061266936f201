#pragma once

// Command buffers.

#include "conformance/ur/support/kernels.hpp"

namespace understudy::conformance::ur {

using SyncPoint = ur_exp_command_buffer_sync_point_t;
using SyncPoints = std::vector<SyncPoint>;

struct RecordingOptions {
  bool in_order = false;
  bool updatable = false;
  bool profiled = false;
};

/// A command buffer for the bench's device. Declare it after the memory that its commands use.
class Recording {
 public:
  /// Skips the case where the device has none.
  explicit Recording(const Bench& bench, RecordingOptions options = {});

  operator ur_exp_command_buffer_handle_t() const { return commands_; }

  /// For APPEND. `arguments` are those between the command buffer and the sync points.
  template <class Call, class... Arguments>
  SyncPoint append(const SyncPoints& after, const char* name, Where where, Call call,
                   Arguments... arguments) const {
    SyncPoint point = 0;
    must_succeed(call(commands_, arguments..., after.size(), after.empty() ? nullptr : after.data(),
                      0, nullptr, &point, nullptr, nullptr),
                 name, where);
    return point;
  }

  SyncPoint fill(const SyncPoints& after, const Memory& memory, const Bytes& pattern) const;
  SyncPoint copy(const SyncPoints& after, const Memory& to, const Memory& from) const;
  SyncPoint launch(const SyncPoints& after, const RecordedKernel& kernel) const;

  void finalize() const;
  [[nodiscard]] Event enqueue(ur_queue_handle_t queue, const WaitList& waits = {}) const;
  /// Finalizes it if need be, and waits for one more submission on the bench's queue.
  void run();
  void release() { commands_.reset(); }

 private:
  const Bench& bench_;
  CommandBuffer commands_;
  mutable bool finalized_ = false;
};

/// The kernel `add` over all of `data`.
RecordedKernel addition(ur_kernel_handle_t add, const KernelArgument& data, std::size_t size,
                        std::uint32_t amount);

}  // namespace understudy::conformance::ur

/// Ends the case unless the command is appended after those sync points. It gives the command's.
#define APPEND(recording, after, call, ...)                                               \
  (recording).append(after, #call, ::understudy::conformance::ur::Where::current(), call, \
                     __VA_ARGS__)
