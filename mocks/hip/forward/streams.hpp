#pragma once

// Tells the checker of the commands on real streams. The program may have learnt from a polled flag
// that one has run, which we cannot see. So before the checker can call two commands a race, the
// runtime is asked whether the earlier is still pending, and one that is not counts as waited for.

#include <sys/types.h>

#include <deque>
#include <map>
#include <memory>
#include <set>
#include <unordered_map>
#include <vector>

#include "mocks/hip/forward/objects.hpp"
#include "mocks/hip/forward/real_runtime.hpp"

namespace understudy::mocks::hip::forward {

/// The real runtime's, as the program last chose it.
[[gnu::tls_model("initial-exec")]] inline thread_local int current_device = 0;

struct Stream {
  /// An event of ours right after a command, by which we can ask about that command alone. It is
  /// recorded only once more work follows, so a command that is waited for at once costs none.
  struct Fence {
    Position command;
    hipEvent_t event;
  };

  hipStream_t real;
  Handle handle;
  int device;
  bool is_blocking = true;
  pid_t thread = 0;  // whose own it is
  Position latest;
  bool latest_needs_fence = false;
  std::deque<Fence> fences;
};

class Streams {
 public:
  Streams(checker::Checker& checker, Objects& objects) : checker_(checker), objects_(objects) {}

  void created(Address real, Handle handle, bool is_blocking);
  void destroyed(Address real, Handle handle);
  /// Knows the null, legacy and per-thread handles.
  std::shared_ptr<Stream> find(Address real, bool default_is_per_thread);
  void forget_device(int device);

  void capture_began(const Stream& stream) { captures_.insert(stream.handle); }
  void capture_ended(const Stream& stream) { captures_.erase(stream.handle); }
  /// Whether work on it would join a graph, and not run.
  [[nodiscard]] bool is_captured(const Stream& stream) const;

  /// Before and after the real call. A command with accesses must have its call site.
  void prepare(Stream& stream, const Command& command);
  void submitted(Stream& stream, Command& command);
  /// The stream's latest command waits for something that we cannot follow, such as a value in
  /// memory. No race is looked for until the host has waited for it.
  void waits_unseen(const Stream& stream) {
    unseen_waits_.emplace_back(stream.device, stream.latest);
  }
  /// Work has been submitted that we cannot place on any stream.
  void lose_track();

  /// All that the host has waited for once it has waited for the stream, or for the device.
  Positions work_of(Stream& stream);
  Positions work_of_device(int device);
  void host_waited_for(const Positions& work);

 private:
  /// The stream, and those that its next command follows because one of the two is a null stream.
  void for_each_predecessor(Stream& stream, const auto& visit);
  const std::shared_ptr<Stream>& null_stream(int device);
  std::shared_ptr<Stream> add(Stream stream);
  bool can_check();
  void fence(Stream& stream);
  void drop_oldest_fence(Stream& stream);
  bool is_pending(const checker::PastAccess& access);
  void check_postponed();

  checker::Checker& checker_;
  Objects& objects_;
  std::unordered_map<Handle, std::shared_ptr<Stream>> all_;
  std::unordered_map<Address, std::shared_ptr<Stream>> created_;
  std::map<std::pair<int, pid_t>, std::shared_ptr<Stream>> implicit_;  // a null one has no thread
  std::map<int, std::vector<hipEvent_t>> spare_events_;
  std::shared_ptr<Stream> last_found_;  // of those that were created
  std::set<Handle> captures_;
  /// The latest command with accesses, if it had no conflict. The checker hears of those only when
  /// another such command comes, and never if the host has waited for it by then.
  Command postponed_;
  const Command* without_conflict_ = nullptr;           // between the two halves of its submission
  std::vector<std::pair<int, Position>> unseen_waits_;  // each with its device
};

}  // namespace understudy::mocks::hip::forward
