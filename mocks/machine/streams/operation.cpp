#include "mocks/machine/streams/operation.hpp"

#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>

#include "harness/runtime/findings.hpp"

namespace understudy::mocks::machine {
namespace {

void finish_record(const IpcRecord& record) {
  std::uint64_t seen = record.event->finished;
  while (seen < record.number &&
         !record.event->finished.compare_exchange_weak(seen, record.number)) {
  }
}

/// Unlike kill(), this also knows one that its parent has yet to wait for.
bool has_ended(pid_t process) {
  constexpr long pidfd_open = 434;  // which the headers and kernels of older systems lack
  pollfd exit{.fd = static_cast<int>(syscall(pidfd_open, process, 0)), .events = POLLIN};
  if (exit.fd < 0) return kill(process, 0) != 0 && errno == ESRCH;
  const bool ended = poll(&exit, 1, 0) == 1;
  close(exit.fd);
  return ended;
}

}  // namespace

// All are guesses: enough for a timer to grow with the bytes, or with the grid.
std::uint64_t duration_ns(const Command& command) {
  constexpr std::uint64_t shortest_ns = 100;
  constexpr std::uint64_t bytes_per_ns = 50;  // between PCIe and device memory
  if (const auto* launch = command.as<Launch>()) {
    const auto [x, y, z] = launch->grid_blocks();
    return 5'000 + static_cast<std::uint64_t>(std::min(10.0 * x * y * z, 1e9));
  }
  if (command.as<Prefetch>() != nullptr) return 10'000;
  if (!command.moves_bytes()) return shortest_ns;
  return std::max(shortest_ns, 1 + command.accesses.front().region.size_bytes() / bytes_per_ns);
}

void execute(const Operation& operation, Memory& memory) {
  const Command& command = operation.command;
  const PooledVector<MemoryView>& views = operation.memory;
  // That was reported when it was unregistered.
  const auto is_revoked = [](const MemoryView& view) {
    return view.backing && view.backing->revoked;
  };
  if (std::ranges::any_of(views, is_revoked)) return;

  if (command.as<Copy>() != nullptr) {
    check_contents(views[1], command.accesses[1], command.call);
    copy_contents(views[0], views[1]);
  }
  if (const auto* fill = command.as<Fill>())
    fill->value ? store_contents(views[0], *fill->value) : fill_contents(views[0], fill->word);
  if (command.as<Allocate>() != nullptr) memory.finish_allocation(command.accesses[0]);
  if (command.as<Free>() != nullptr) memory.finish_free(command.accesses[0]);
  if (const auto* record = command.as<IpcRecord>()) finish_record(*record);
}

bool is_over(const IpcWait& wait, const findings::CallSite& call) {
  const auto has_finished = [&] { return wait.record.event->finished >= wait.record.number; };
  // Asked again, since it may have finished just before it ended.
  if (!has_finished() && has_ended(wait.recorder) && !has_finished()) {
    findings::raise(findings::Rule::deadlock,
                    "the process that recorded the event ended before its work did", call,
                    wait.event_created);
    finish_record(wait.record);
  }
  return has_finished();
}

}  // namespace understudy::mocks::machine
