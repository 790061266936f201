#include "mocks/machine/streams/scheduler.hpp"

#include <utility>

namespace understudy::mocks::machine {
namespace {

using namespace std::chrono_literals;

// Beyond this a stream's oldest work runs, as when a hardware queue is full, so memory stays flat.
constexpr std::size_t longest_stream = 4096;
constexpr std::size_t most_not_ready_answers = 3;

constexpr auto other_process_poll = 200us;
constexpr auto deadlock_check_interval = 200ms;
constexpr int checks_before_deadlock = 3;  // the idle thread gets its turn first
constexpr auto shut_down_step = 1ms;
constexpr int shut_down_steps = 5000;

/// Says what a host body is waiting for, for as long as it lives.
class BodyWaits {
 public:
  BodyWaits(Operation* body, const Goal& goal) : body_(body) {
    if (body_ != nullptr) body_->host_body_waits_for = &goal;
  }
  ~BodyWaits() {
    if (body_ != nullptr) body_->host_body_waits_for = nullptr;
  }
  BodyWaits(const BodyWaits&) = delete;
  BodyWaits& operator=(const BodyWaits&) = delete;

 private:
  Operation* body_;
};

}  // namespace

Scheduler::Scheduler(std::span<Device> devices, const Objects& objects, std::uint64_t seed)
    : objects_(objects), timeline_(devices, objects, seed) {}

std::shared_ptr<Operation> Scheduler::submit(Stream& stream, Work work,
                                             const Operation* also_after) {
  ++activity_;
  std::shared_ptr<Operation> operation = timeline_.append(stream, std::move(work), also_after);
  if (operation->host_can_notice) watch_for_idleness();
  if (stream.pending.size() > longest_stream) {
    Goal oldest;
    Timeline::add_to(oldest, *stream.pending.front());
    run(oldest);
  }
  return operation;
}

bool Scheduler::submit_and_wait(Stream& stream, Work work, const Operation* also_after) {
  const std::shared_ptr<Operation> operation =
      timeline_.append(stream, std::move(work), also_after);
  if (wait(*operation)) return true;
  // The caller goes on, and its memory may go away.
  operation->work.effect = nullptr;
  return false;
}

void Scheduler::note_change() {
  ++changes_;
  stuck_waiters_ = 0;
  changed_.notify();
}

/// Runs all that can run now. True if the goal is then met.
bool Scheduler::run(Goal& goal) {
  while (!shutting_down_) {
    const std::uint64_t finished_before = timeline_.finished_count();
    const std::shared_ptr<Operation> body = timeline_.advance(goal);
    if (timeline_.finished_count() != finished_before) note_change();
    if (!body) break;
    run_host_body(body);
  }
  return goal.empty();
}

bool Scheduler::wait(const Operation& operation) {
  Goal goal;
  Timeline::add_to(goal, operation);
  return wait(std::move(goal));
}

bool Scheduler::wait(Goal goal) {
  ++activity_;
  ++wait_count_;
  if (goal.empty()) return true;
  const Visit visit(*this);
  Operation* self = host_body_of_this_thread();
  if (self != nullptr && report_cycle(goal, *self)) return false;
  const BodyWaits body_waits(self, goal);

  while (!run(goal)) {
    if (shutting_down_) return false;
    if (waits_for_another_process(goal)) {
      changed_.wait(other_process_poll);
      continue;
    }
    ++stuck_waiters_;
    const std::uint64_t seen = changes_;
    for (int checks = 0; changes_ == seen;) {
      if (changed_.wait(deadlock_check_interval) || changes_ != seen) continue;
      if (++checks >= checks_before_deadlock && report_endless_hold(goal)) {
        note_change();
        return false;
      }
    }
  }
  return true;
}

bool Scheduler::wait_until(const std::function<bool()>& condition) {
  const Visit visit(*this);
  while (!shutting_down_ && !condition()) changed_.wait(other_process_poll);
  return !shutting_down_;
}

bool Scheduler::try_finish(Goal goal) { return run(goal); }

bool Scheduler::poll(Goal goal, int& not_ready_answers) {
  ++activity_;
  timeline_.pass_old_markers(goal);
  if (goal.empty()) return true;
  if (not_ready_answers < 0) {
    not_ready_answers = 1 + static_cast<int>(timeline_.draw(most_not_ready_answers));
  }
  if (not_ready_answers > 0) {
    --not_ready_answers;
    return false;
  }
  if (run(goal)) {
    not_ready_answers = -1;
    return true;
  }
  // A tight loop of queries must not keep the lock from the thread that it is waiting for.
  const Visit visit(*this);
  changed_.wait(other_process_poll);
  return false;
}

void Scheduler::hold(Stream& stream, bool held) {
  if (std::exchange(stream.held, held) != held) note_change();
}

bool Scheduler::shut_down() {
  shutting_down_ = true;
  note_change();
  body_to_run_.notify();
  work_to_watch_.notify();
  for (int step = 0; visitors_ > 0 && step < shut_down_steps; ++step) changed_.wait(shut_down_step);
  return visitors_ == 0;
}

void Scheduler::after_fork() {
  for (Signal* signal : {&changed_, &body_to_run_, &work_to_watch_}) signal->forget_waiters();
  threads_ = {};
  visitors_ = 0;
  stuck_waiters_ = 0;
  // A body that forks is still running in the child.
  if (host_body_of_this_thread() == nullptr) timeline_.finish_running();
}

}  // namespace understudy::mocks::machine
