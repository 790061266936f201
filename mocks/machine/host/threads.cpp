#include "mocks/machine/host/threads.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <array>
#include <csignal>
#include <fstream>
#include <memory>

#include "harness/support/files.hpp"
#include "harness/support/numbers.hpp"
#include "harness/support/text.hpp"

// NOLINTNEXTLINE(bugprone-reserved-identifier): it is there only under ThreadSanitizer.
extern "C" [[gnu::weak, gnu::visibility("default")]] void __tsan_acquire(void*);

namespace understudy::mocks::machine::host {
namespace {

ThreadStatus status_of(int folder, const char* thread) {
  std::array<char, 8192> bytes;
  const Descriptor file(
      openat(folder, fmt::format("{}/status", thread).c_str(), O_RDONLY | O_CLOEXEC));
  const ssize_t size = read(file.number(), bytes.data(), bytes.size());
  const std::string_view status(bytes.data(), std::max<ssize_t>(size, 0));
  const auto field = [&](std::string_view name) {
    const std::size_t at = status.find(name);
    return at == std::string_view::npos ? "" : status.substr(at + name.size());
  };
  const auto number = [&](std::string_view name, int base = 10) {
    std::string_view digits = field(name);
    return text::take_number<std::uint64_t>(digits, base).value_or(0);
  };
  const std::string_view state = field("\nState:\t");
  return {
      .id = text::leading_number(thread),
      .is_running = state.starts_with('R') || state.starts_with('D'),
      .has_ended = state.empty() || state.starts_with('Z') || state.starts_with('X'),
      .is_traced = number("\nTracerPid:\t") != 0,
      .blocks_faults = (number("\nSigBlk:\t", 16) & (1 << (SIGSEGV - 1) | 1 << (SIGTRAP - 1))) != 0,
      .switches =
          number("\nvoluntary_ctxt_switches:\t") + number("\nnonvoluntary_ctxt_switches:\t")};
}

}  // namespace

int thread_count() {
  // A folder has a link for each that it holds, and two more.
  struct stat tasks{};
  const int count = stat("/proc/self/task", &tasks) == 0 ? static_cast<int>(tasks.st_nlink) - 2 : 0;
  return is_under_thread_sanitizer() && count > 1 ? count - 1 : std::max(count, 0);
}

bool any_thread(pid_t process, const std::function<bool(const ThreadStatus&)>& test) {
  const std::string path = process == 0 ? "/proc/self/task" : fmt::format("/proc/{}/task", process);
  const std::unique_ptr<DIR, int (*)(DIR*)> tasks(opendir(path.c_str()), closedir);
  while (const dirent* task = tasks ? readdir(tasks.get()) : nullptr) {
    if (task->d_name[0] != '.' && test(status_of(dirfd(tasks.get()), task->d_name))) return true;
  }
  return false;
}

bool waits_for_another_thread(pid_t thread) {
  // The call's number, then its arguments: the fourth is the limit.
  std::ifstream call(fmt::format("/proc/self/task/{}/syscall", thread));
  long number = 0;
  std::string argument;
  call >> number >> argument >> argument >> argument >> argument;
  return call && number == SYS_futex && argument == "0x0";
}

bool is_under_valgrind() {
  static const bool is = text::variable("LD_PRELOAD").find("/vgpreload_") != std::string::npos;
  return is;
}

bool is_under_thread_sanitizer() { return __tsan_acquire != nullptr; }

}  // namespace understudy::mocks::machine::host
