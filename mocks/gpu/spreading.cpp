// Runs workgroups on several cores. Without atomics or races their order changes nothing, so the
// result stays that of one core. A workgroup that comes to an atomic waits for its proper turn.

#include <algorithm>
#include <csignal>
#include <thread>

#include "mocks/gpu/dispatch.hpp"
#include "mocks/gpu/instructions/table.hpp"

namespace understudy::mocks::gpu {
namespace {

// The first workgroups run on one core, where nearly any race shows, and always in the same way.
constexpr u64 workgroups_before_spreading = 4;
constexpr u64 steps_before_spreading = 1 << 14;
constexpr u64 fewest_steps_for_a_thread = 1 << 15;
constexpr u64 steps_of_a_batch = 1 << 22;
// All accesses to memory take one lock.
constexpr u64 fewest_steps_for_each_access = 24;

}  // namespace

bool Dispatch::is_worth_spreading() const {
  if (launch_.most_threads < 2 || was_postponed_ || !known_problems_.empty() ||
      next_workgroup_ < workgroups_before_spreading || steps_ < steps_before_spreading) {
    return false;
  }
  const u64 left = launch_.workgroup_count() - next_workgroup_;
  return left >= 2 && left >= 2 * fewest_steps_for_a_thread / (steps_ / next_workgroup_ + 1) &&
         steps_ / fewest_steps_for_each_access > memory_steps_;
}

void Dispatch::spread_over_threads() {
  const u64 steps_of_one = steps_ / next_workgroup_ + 1;
  const u64 count = std::min(launch_.workgroup_count() - next_workgroup_,
                             (steps_of_a_batch / steps_of_one + 1) * launch_.most_threads);
  const u64 end = next_workgroup_ + count;
  struct Worker {
    std::unique_ptr<Workgroup> group;
    bool is_unfinished = false;
    std::exception_ptr thrown;
  };
  std::vector<Worker> workers(
      std::clamp<u64>(count * steps_of_one / fewest_steps_for_a_thread, 2, launch_.most_threads));
  for (Worker& worker : workers) worker.group = spare_workgroup();

  std::atomic<u64> next = next_workgroup_;
  std::atomic<bool> is_over = false;
  const auto work = [&](Worker& worker) {
    const FloatControl floats;
    Workgroup& group = *worker.group;
    for (u64 number = 0; !is_over && (number = next++) < end;) {
      auto turn = Workgroup::Turn::busy;
      try {
        group.start(number);
        while (turn == Workgroup::Turn::busy && group.all_steps < 16 * steps_of_one)
          turn = group.take_turn(true);
      } catch (...) {
        worker.thrown = std::current_exception();
      }
      worker.is_unfinished = turn != Workgroup::Turn::finished;
      if (worker.is_unfinished || !group.problems.empty()) is_over = true;
    }
  };

  is_spread_ = true;
  {
    // The program's signals are for its own threads.
    sigset_t all;
    sigset_t earlier;
    sigfillset(&all);
    sigdelset(&all, SIGSEGV);
    pthread_sigmask(SIG_BLOCK, &all, &earlier);
    std::vector<std::jthread> threads;
    try {
      for (Worker& worker : std::span(workers).subspan(1))
        threads.emplace_back(work, std::ref(worker));
    } catch (const std::system_error&) {
      was_postponed_ = true;  // those that could be started do the work
    }
    pthread_sigmask(SIG_SETMASK, &earlier, nullptr);
    work(workers.front());
  }
  is_spread_ = false;
  next_workgroup_ = std::min(next.load(), end);
  was_postponed_ |= is_over;

  std::ranges::sort(workers, {}, [](const Worker& each) { return each.group->number(); });
  for (Worker& worker : workers) {
    collect_from(*worker.group);
    (worker.is_unfinished ? resident_ : spare_).push_back(std::move(worker.group));
    if (worker.thrown) std::rethrow_exception(worker.thrown);
  }
}

}  // namespace understudy::mocks::gpu
