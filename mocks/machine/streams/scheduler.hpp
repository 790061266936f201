#pragma once

// Decides when pending work runs, and on which thread. Every function here may let go of the lock.

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <span>

#include "mocks/machine/lock.hpp"
#include "mocks/machine/streams/timeline.hpp"

namespace understudy::mocks::machine {

class Scheduler {
 public:
  Scheduler(std::span<Device> devices, const Objects& objects, std::uint64_t seed);

  Timeline& timeline() { return timeline_; }

  /// The work runs when somebody needs it, or when its stream has grown very long.
  std::shared_ptr<Operation> submit(Stream& stream, Work work,
                                    const Operation* also_after = nullptr);
  /// For work that the host waits for at once.
  bool submit_and_wait(Stream& stream, Work work, const Operation* also_after = nullptr);

  /// Blocks until the work has finished. False after a deadlock, which it has reported.
  bool wait(Goal goal);
  bool wait(const Operation& operation);
  /// Blocks until another process has made this true.
  bool wait_until(const std::function<bool()>& condition);
  /// Runs what can run without blocking. True if that was all.
  bool try_finish(Goal goal);
  /// Answers false a seeded one to three times, counting in `not_ready_answers`; then tries.
  bool poll(Goal goal, int& not_ready_answers);
  [[nodiscard]] std::uint64_t wait_count() const { return wait_count_; }

  void hold(Stream& stream, bool held);

  /// Stops all work and sends every thread away. False if one stays in the user's code: the
  /// scheduler must then never be destroyed.
  bool shut_down();
  void after_fork();

 private:
  class Visit;

  // scheduler.cpp
  bool run(Goal& goal);
  void note_change();

  // deadlocks.cpp
  [[nodiscard]] const Operation* cycle_through(const Goal& goal, const Operation& self) const;
  bool report_cycle(const Goal& goal, const Operation& self) const;
  bool report_endless_hold(const Goal& goal) const;
  [[nodiscard]] bool waits_for_another_process(const Goal& goal) const;

  // threads.cpp
  static Operation* host_body_of_this_thread();
  void start_thread(void (Scheduler::*body)());
  void run_host_body(const std::shared_ptr<Operation>& operation);
  void serve_host_bodies();
  void watch_for_idleness();
  void run_when_idle();

  const Objects& objects_;
  Timeline timeline_;
  bool shutting_down_ = false;
  bool idle_thread_acted_ = false;
  std::uint64_t activity_ = 0;  // submissions, waits and queries
  std::uint64_t wait_count_ = 0;

  Signal changed_;
  int visitors_ = 0;       // threads that are in here without the lock, our own included
  int stuck_waiters_ = 0;  // that have found nothing to run since the last change
  std::uint64_t changes_ = 0;

  struct Threads {
    int count = 0;
    int free_servers = 0;
    int bodies_running = 0;
    bool watcher_started = false;
    bool watcher_parked = false;
    std::deque<std::shared_ptr<Operation>> bodies_to_run;
  } threads_;
  Signal body_to_run_;
  Signal work_to_watch_;
};

/// Keeps the scheduler from being destroyed while this thread is without the lock.
class Scheduler::Visit {
 public:
  explicit Visit(Scheduler& scheduler) : scheduler_(scheduler) { ++scheduler_.visitors_; }
  ~Visit() { --scheduler_.visitors_; }
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;

 private:
  Scheduler& scheduler_;
};

}  // namespace understudy::mocks::machine
