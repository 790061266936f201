// The `deadlock` rule. Streams and events alone cannot form a cycle, since each wait is for earlier
// work. It takes host code that waits, or a held stream or a waiting kernel that no thread is left
// to release.

#include <fmt/format.h>

#include "harness/runtime/findings.hpp"
#include "harness/support/containers.hpp"
#include "mocks/machine/host/threads.hpp"
#include "mocks/machine/kernels/running_kernel.hpp"
#include "mocks/machine/streams/scheduler.hpp"

namespace understudy::mocks::machine {

const Operation* Scheduler::first_where(const Work& work,
                                        const std::function<bool(const Operation&)>& test) {
  for (const CommandId id : work) {
    const Operation* operation = timeline_.pending(id);
    if (operation != nullptr && test(*operation)) return operation;
  }
  return nullptr;
}

/// The running host code by which the work depends on `self`, or null.
const Operation* Scheduler::cycle_through(const Work& work, const Operation& self) {
  return first_where(work, [&](const Operation& each) {
    // A callback that has yet to start waits for the one that has their thread.
    const Operation* callback = timeline_.running_callback();
    const Operation& next =
        each.command.as<HostFunction>() != nullptr && callback != nullptr ? *callback : each;
    return &next == &self || cycle_through(next.host_code_waits_for, self) != nullptr;
  });
}

bool Scheduler::report_cycle(const Work& work, const Operation& self) {
  const Operation* other = cycle_through(work, self);
  if (other == nullptr) return false;
  const std::string whom =
      other == &self ? "work that cannot finish until it returns"
                     : fmt::format("the host function on {}, which {}",
                                   objects_.name_of(other->command.stream),
                                   other->running ? "is waiting for it in turn"
                                                  : "needs the one thread that runs callbacks");
  findings::raise(findings::Rule::deadlock,
                  fmt::format("the host function on {} waits for {}",
                              objects_.name_of(self.command.stream), whom),
                  findings::CallSite::here(), other->command.call);
  return true;
}

bool Scheduler::report_endless_hold(const Work& work) {
  const Operation* held = first_where(work, [](const auto& each) { return each.stream->held; });
  if (held == nullptr) return false;
  const int could_release = host::thread_count() - threads_.own + threads_.in_host_code;
  if (could_release != threads_.stuck_waiters) return false;
  findings::raise(findings::Rule::deadlock,
                  fmt::format("waits for {}, which is held, and no thread is left to release it",
                              objects_.name_of(held->command.stream)),
                  findings::CallSite::here(), held->command.call);
  return true;
}

bool Scheduler::run_all_work() {
  const std::uint64_t before = changes_;
  Positions all = timeline_.pending_where([](const Operation&) { return true; });
  std::ranges::sort(all, {}, &Position::id);
  run_early(all);
  return changes_ != before;
}

bool Scheduler::could_a_thread_act() {
  const std::vector<pid_t> waiting = threads_.outwaiting;
  int asleep = 0;
  {
    // A thread that waits for the lock would seem to sleep.
    const Unlock unlocked;
    host::any_thread(0, [&](const host::ThreadStatus& thread) {
      asleep += !contains(waiting, thread.id) && host::waits_for_another_thread(thread.id) ? 1 : 0;
      return false;
    });
  }
  const int threads = host::thread_count() - threads_.own + threads_.in_host_code;
  return threads > asleep + threads_.stuck_waiters + std::ssize(waiting);
}

// What it waits for may be any other work, the program's other threads, or time.
bool Scheduler::outwait(Work& work) {
  constexpr std::chrono::microseconds longest_pause(10'000);
  constexpr std::chrono::milliseconds check_interval(100);
  constexpr int checks_before_deadlock = 3;
  const auto may_go_on = [](const Operation& each) {
    return each.is_waiting && !each.kernel->needs_this_process();
  };
  threads_.outwaiting.push_back(this_thread_id());
  ++threads_.sleeping;
  int checks = 0;
  for (std::chrono::microseconds pause(100), unchecked(0);
       checks < checks_before_deadlock && !shutting_down_ && !run_all_work() &&
       first_where(work, &Operation::is_waiting) != nullptr;
       pause = std::min(pause + pause / 8, longest_pause)) {
    sleep(pause);
    unchecked += pause;
    if (unchecked < check_interval) continue;
    unchecked = {};
    checks = could_a_thread_act() || !timeline_.pending_where(may_go_on).empty() ? 0 : checks + 1;
  }
  --threads_.sleeping;
  std::erase(threads_.outwaiting, this_thread_id());
  if (shutting_down_) changed_.notify();
  if (checks < checks_before_deadlock) return true;
  while (const Operation* stuck = first_where(work, &Operation::is_waiting)) {
    findings::raise(findings::Rule::deadlock,
                    stuck->kernel->where_it_waits() +
                        " waits for memory to change, and nothing is left that could change it",
                    stuck->command.call);
    timeline_.finish(*timeline_.pending(stuck->command.position.id));
  }
  note_change();
  return false;
}

}  // namespace understudy::mocks::machine
