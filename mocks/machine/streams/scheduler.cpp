#include "mocks/machine/streams/scheduler.hpp"

#include <utility>

namespace understudy::mocks::machine {
namespace {

using namespace std::chrono_literals;

// Beyond this a stream's oldest work runs, as when a hardware queue is full, so memory stays flat.
// Not work that the host could notice, though: to run that would hide a missing wait for it.
constexpr std::size_t longest_stream = 4096;
constexpr std::size_t longest_noticeable_stream = 1 << 20;
constexpr std::uint32_t most_not_ready_answers = 3;

constexpr auto other_process_poll = 200us;
constexpr auto deadlock_check_interval = 200ms;
constexpr int checks_before_deadlock = 3;  // the idle thread gets its turn first
constexpr auto shut_down_limit = 5s;

}  // namespace

Position Scheduler::submit(Stream& stream, Command&& command) {
  Position position = timeline_.append(stream, std::move(command));
  after_submission(stream);
  return position;
}

bool Scheduler::submit_and_wait(Stream& stream, Command&& command) {
  return wait_or_cancel({timeline_.append(stream, std::move(command))});
}

bool Scheduler::submit_graph(Stream& stream, std::vector<GraphStep> steps) {
  const Positions pageable = timeline_.append_graph(stream, std::move(steps));
  after_submission(stream);
  return pageable.empty() || wait_or_cancel(pageable);
}

void Scheduler::order_after(Stream& stream, const Position& earlier) {
  if (timeline_.is_worth_waiting(stream, earlier)) submit(stream, {.after = {earlier}});
}

void Scheduler::after_submission(Stream& stream) {
  ++activity_;
  if (timeline_.has_noticeable_work()) watch_for_idleness();
  if (stream.pending.size() <= std::max(longest_stream, stream.stuck_until)) return;
  const auto keep = stream.shared_from_this();
  while (stream.pending.size() > longest_stream && run_backlog(stream)) {
  }
  const std::size_t left = stream.pending.size();
  stream.stuck_until = left <= longest_stream ? 0 : left + left / 8;
}

/// Runs the stream's oldest command. False if it has to stay.
bool Scheduler::run_backlog(Stream& stream) {
  Work work = timeline_.needed_for({{stream.pending.front()}});
  const auto is_noticeable = [](const Operation& each) {
    return (each.host_can_notice && !each.command.runs_code()) || each.is_watched;
  };
  if (first_where(work, is_noticeable) != nullptr) {
    if (stream.pending.size() <= longest_noticeable_stream) return false;
    journal::notice("backlog",
                    "a stream had over a million commands pending, so its oldest ran, and counted "
                    "as waited for");
  }
  timeline_.shuffle(work, chooser_);
  return run(work);
}

// After a deadlock the caller goes on, and its memory may go away.
bool Scheduler::wait_or_cancel(const Positions& commands) {
  if (wait(commands)) return true;
  for (const Position& each : commands) {
    Operation* operation = timeline_.pending(each.id);
    if (operation != nullptr && !operation->command.runs_code() && !operation->kernel)
      operation->command.kind = Marker{};
  }
  return false;
}

void Scheduler::note_change() {
  ++changes_;
  threads_.stuck_waiters = 0;
  changed_.notify();
}

bool Scheduler::sleep(std::chrono::microseconds limit, const std::function<bool()>& done) {
  timeline_.watch().arm();
  ++threads_.sleeping;
  const bool in_time = changed_.wait(limit, done);
  --threads_.sleeping;
  if (shutting_down_) changed_.notify();
  return in_time;
}

/// Runs all that can run now, in this order, and drops what has finished. True if that was all.
bool Scheduler::run(Work& work) {
  for (bool lock_was_let_go = true; std::exchange(lock_was_let_go, false);) {
    std::erase_if(work, [&](CommandId id) {
      Operation* operation = timeline_.pending(id);
      if (operation == nullptr) return true;
      if (shutting_down_ || !timeline_.can_start(*operation)) return false;
      const Timeline::Started started = timeline_.start(*operation);
      if (started == Timeline::Started::finished) note_change();
      if (started == Timeline::Started::host_code) hand_over(*operation);
      if (started == Timeline::Started::busy) sleep(1us);  // other threads get the lock
      lock_was_let_go |=
          started == Timeline::Started::host_code || started == Timeline::Started::busy;
      return started == Timeline::Started::finished;
    });
  }
  return work.empty();
}

bool Scheduler::run_early(const Positions& commands) {
  Work work = timeline_.needed_for(commands);
  timeline_.shuffle(work, chooser_);
  return run(work);
}

bool Scheduler::run_for_poll(const Position& command) {
  ++activity_;
  const bool has_run = run_early({command});
  timeline_.shared_work().host_waited();
  return has_run;
}

bool Scheduler::is_gated(const Position& command, bool tries_kernels) {
  if (!timeline_.has_gates()) return false;
  Positions gates;
  for (const CommandId id : timeline_.needed_for({command})) {
    const Operation& operation = *timeline_.pending(id);
    if (operation.stream->held) return true;
    if (operation.is_waiting) return true;
    if (operation.command.runs_code() ? tries_kernels : operation.is_gate)
      gates.push_back(operation.command.position);
  }
  return !run_early(gates);
}

Scheduler::Work Scheduler::work_to_wait_for(const Positions& commands) {
  Work work = timeline_.needed_for(commands);
  if (hold_wait_open(work)) work = timeline_.needed_for(commands);
  checker_.host_races().waits_for(work);
  timeline_.shuffle(work, chooser_);
  return work;
}

void Scheduler::note_wait(const Positions& commands) {
  for (const Position& each : commands) checker_.host_waited_for(each);
  timeline_.shared_work().host_waited();
}

bool Scheduler::wait(const Positions& commands) {
  ++activity_;
  Work work = work_to_wait_for(commands);
  Operation* self = host_code_of_this_thread();
  if (self != nullptr) {
    if (report_cycle(work, *self)) return false;
    self->host_code_waits_for = work;
  }
  const bool finished = block_on(work);
  if (self != nullptr) self->host_code_waits_for.clear();
  if (finished) note_wait(commands);
  return finished;
}

bool Scheduler::block_on(Work& work) {
  const auto needs_another_process = [](const Operation& operation) {
    return operation.command.as<IpcWait>() != nullptr && !operation.stream->held;
  };
  while (!run(work)) {
    if (shutting_down_) return false;
    if (first_where(work, needs_another_process) != nullptr) {
      sleep(other_process_poll);
      continue;
    }
    if (first_where(work, &Operation::is_waiting) != nullptr) {
      if (!outwait(work)) return false;
      continue;
    }
    ++threads_.stuck_waiters;
    const auto has_changed = [this, before = changes_] { return changes_ != before; };
    for (int checks = 1; !sleep(deadlock_check_interval, has_changed); ++checks) {
      if (checks < checks_before_deadlock || !report_endless_hold(work)) continue;
      note_change();
      return false;
    }
  }
  return true;
}

bool Scheduler::wait_until(const std::function<bool()>& condition) {
  while (!shutting_down_ && !condition()) sleep(other_process_poll);
  return !shutting_down_;
}

bool Scheduler::poll(const Positions& commands, int& not_ready_answers) {
  ++activity_;
  checker_.host_races().queried();
  if (!timeline_.needs_only_old_markers(commands)) {
    if (not_ready_answers < 0) {
      not_ready_answers = 1 + static_cast<int>(chooser_.below(most_not_ready_answers));
    }
    if (not_ready_answers > 0) {
      --not_ready_answers;
      return false;
    }
  }
  if (Work work = work_to_wait_for(commands); !run(work)) {
    if (first_where(work, &Operation::is_waiting) != nullptr) run_all_work();
    // A tight loop of queries must not keep the lock from the thread that it is waiting for.
    sleep(other_process_poll);
    return false;
  }
  not_ready_answers = -1;
  note_wait(commands);
  return true;
}

void Scheduler::hold(Stream& stream, bool held) {
  if (timeline_.hold(stream, held)) note_change();
}

bool Scheduler::shut_down() {
  shutting_down_ = true;
  note_change();
  host_code_to_run_.notify();
  work_to_watch_.notify();
  open_wait_ended_.notify();
  return changed_.wait(shut_down_limit, [this] { return threads_.own + threads_.sleeping == 0; });
}

void Scheduler::after_fork() {
  for (Condition* each : {&changed_, &host_code_to_run_, &work_to_watch_, &open_wait_ended_})
    each->forget_waiters();
  threads_ = {};
  // Host code that forks is still running in the child. The threads of any other do not exist.
  if (host_code_of_this_thread() != nullptr) return;
  for (const Position& each : timeline_.pending_where(&Operation::running)) {
    timeline_.finish(*timeline_.pending(each.id));
  }
}

}  // namespace understudy::mocks::machine
