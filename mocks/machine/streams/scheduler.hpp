#pragma once

// Decides when pending work runs, and on which thread. Every function here may let go of the lock.
// Those that wait return false after a deadlock, which they have reported.

#include <cstdint>
#include <deque>
#include <functional>
#include <unordered_map>

#include "mocks/machine/lock.hpp"
#include "mocks/machine/streams/timeline.hpp"

namespace understudy::mocks::machine {

class Scheduler {
 public:
  Scheduler(Timeline& timeline, const Objects& objects, const Memory& memory,
            checker::Checker& checker, std::uint64_t seed)
      : timeline_(timeline),
        objects_(objects),
        memory_(memory),
        checker_(checker),
        chooser_(seed) {}

  Timeline& timeline() { return timeline_; }

  /// It runs when somebody needs it, or when its stream has grown very long.
  Position submit(Stream& stream, Command&& command);
  bool submit_and_wait(Stream& stream, Command&& command);
  /// Waits only for the steps that copy pageable memory, which the caller may give up on return.
  bool submit_graph(Stream& stream, std::vector<GraphStep> steps);
  /// Makes the stream's later work wait for it.
  void order_after(Stream& stream, const Position& earlier);

  bool wait(const Positions& commands);
  /// Blocks until another process has made this true.
  bool wait_until(const std::function<bool()>& condition);
  /// Answers false a seeded one to three times, counting in `not_ready_answers`; then tries.
  bool poll(const Positions& commands, int& not_ready_answers);
  /// Runs what can run without blocking. True if that was all. It is no wait of the program's.
  bool run_early(const Positions& commands);
  /// The CPU is polling what it writes. False if it cannot run yet.
  bool run_for_poll(const Position& command);
  /// Whether a callback, a held stream or another process keeps the pending command back. To find
  /// out, it runs the callbacks ahead of it, and gives each a quarter of a second.
  /// With `tries_kernels` it runs those too, since one may wait for the host.
  bool is_gated(const Position& command, bool tries_kernels);
  /// Null on the program's own threads.
  static Operation* host_code_of_this_thread();

  void hold(Stream& stream, bool held);

  /// Stops all work and sends every thread away. False if one stays in the user's code: the
  /// scheduler must then never be destroyed.
  bool shut_down();
  void after_fork();

 private:
  /// Pending commands, with all that they wait for.
  using Work = PooledVector<CommandId>;

  // scheduler.cpp
  void after_submission(Stream& stream);
  bool run_backlog(Stream& stream);
  /// What a wait or a query for them has to run, in its order.
  Work work_to_wait_for(const Positions& commands);
  void note_wait(const Positions& commands);
  bool wait_or_cancel(const Positions& commands);
  bool block_on(Work& work);
  bool run(Work& work);
  void note_change();
  /// Sleeps on `changed_`, and keeps the scheduler from being destroyed meanwhile.
  bool sleep(std::chrono::microseconds limit, const std::function<bool()>& done = {});

  // deadlocks.cpp
  const Operation* first_where(const Work& work, const std::function<bool(const Operation&)>& test);
  const Operation* cycle_through(const Work& work, const Operation& self);
  bool report_cycle(const Work& work, const Operation& self);
  bool report_endless_hold(const Work& work);
  /// For work that waits for memory to change. False after a deadlock.
  bool outwait(Work& work);
  /// True if any has finished.
  bool run_all_work();
  bool could_a_thread_act();

  // open_waits.cpp
  /// False if the lock was never let go.
  bool hold_wait_open(const Work& work);
  bool wait_for_quiet(bool shares_memory);

  // threads.cpp
  void start_thread(void (Scheduler::*body)());
  void hand_over(Operation& host_code);
  void serve_host_code();
  void watch_for_idleness();
  void run_when_idle();
  [[nodiscard]] bool are_only_ours_left() const;

  Timeline& timeline_;
  const Objects& objects_;
  const Memory& memory_;
  checker::Checker& checker_;
  Chooser chooser_;
  bool shutting_down_ = false;
  bool idle_thread_acted_ = false;
  std::uint64_t activity_ = 0;  // submissions, waits and queries
  std::uint64_t changes_ = 0;

  struct Threads {
    int own = 0;
    int sleeping = 0;
    int stuck_waiters = 0;  // that have found nothing to run since the last change
    int free_servers = 0;
    int in_host_code = 0;
    bool watcher_started = false;
    bool watcher_parked = false;
    pid_t watcher = 0;
    std::deque<Operation*> host_code_to_run;
    std::vector<pid_t> outwaiting;
    std::vector<pid_t> in_open_wait;  // the first one looks at the others
  } threads_;
  std::unordered_map<stacks::StackId, std::uint64_t> waits_by_place_;  // of the command's call
  std::uint64_t open_wait_ticks_ = 0;                                  // spent so far
  Condition open_wait_ended_;
  Condition changed_;
  Condition host_code_to_run_;
  Condition work_to_watch_;
};

}  // namespace understudy::mocks::machine
