#pragma once

#include <functional>
#include <optional>

#include "harness/runner/isolation/channel.hpp"
#include "harness/runner/isolation/ending.hpp"
#include "harness/runner/isolation/posix.hpp"

namespace understudy::isolation {

/// Asks a process that ran out of time to say where it is.
inline constexpr int where_are_you_signal = SIGQUIT;

struct Supervision {
  double timeout_seconds = 0;  // 0: no limit
  /// When the time limit last began anew, on now_seconds()'s clock. Unset: it never does.
  std::function<double()> restarted_at = {};
  bool answers_where = false;  // it handles where_are_you_signal
  /// 0: it gets a process group of its own, no core dumps, and its output is captured. Otherwise it
  /// joins this group and keeps our streams, so a terminal treats it as if we were not there.
  int foreground_group = 0;
  double straggler_seconds = 0;  // how long its descendants may outlive it
};

/// Runs one child at a time, and leaves none of its descendants behind. It is for a process that
/// has a single thread and no other children, and that acts for the owner at the channel's far end.
class Supervisor {
 public:
  explicit Supervisor(Channel& owner);

  /// The child exits with what `work` returns. A message from the owner meanwhile is a signal to
  /// pass on. If the owner goes, the child is killed and nothing is returned.
  std::optional<Ending> run(const Supervision& supervision, const std::function<int()>& work);

 private:
  class Watch;

  [[noreturn]] void become_child(const Supervision& supervision, int supervisor_pid,
                                 const std::function<int()>& work);

  Channel& owner_;
  SignalQueue child_signals_;
};

}  // namespace understudy::isolation
