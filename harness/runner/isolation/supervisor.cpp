#include "harness/runner/isolation/supervisor.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <limits>

#include "harness/runner/isolation/descendants.hpp"

namespace understudy::isolation {
namespace {

constexpr double answer_seconds = 5;
constexpr double never = std::numeric_limits<double>::infinity();

/// A pipe whose first and last bytes are kept, so a flood costs no memory.
class OutputPipe {
 public:
  void open() {
    std::array<int, 2> ends{};
    checked(pipe2(ends.data(), O_CLOEXEC), "make a pipe");
    read_end_ = Descriptor(ends[0]);
    write_end_ = Descriptor(ends[1]);
    fcntl(read_end_.number(), F_SETFL, O_NONBLOCK);
  }

  void take_over_streams() {
    if (write_end_.number() == -1) return;
    dup2(write_end_.number(), STDOUT_FILENO);
    dup2(write_end_.number(), STDERR_FILENO);
    write_end_.close();
    read_end_.close();
  }

  [[nodiscard]] int descriptor() const { return read_end_.number(); }

  /// We keep the write end open, so there is no end of file to wake up for.
  bool read_some() {
    static std::array<char, 1 << 16> buffer;
    const ssize_t size = read(descriptor(), buffer.data(), buffer.size());
    if (size <= 0) return false;
    kept_.append(buffer.data(), size);
    if (kept_.size() > head_bytes + tail_bytes) {
      const std::size_t excess = kept_.size() - head_bytes - tail_bytes;
      kept_.erase(head_bytes, excess);
      dropped_bytes_ += excess;
    }
    return true;
  }

  std::string finish() {
    constexpr int reads_to_empty_any_pipe = 32;
    for (int reads = 0; reads < reads_to_empty_any_pipe && read_some();) ++reads;
    if (dropped_bytes_ != 0) {
      kept_.insert(head_bytes, fmt::format("\n[{} bytes left out]\n", dropped_bytes_));
    }
    return std::move(kept_);
  }

 private:
  static constexpr std::size_t head_bytes = 2000;
  static constexpr std::size_t tail_bytes = 2000;

  Descriptor read_end_;
  Descriptor write_end_;
  std::string kept_;
  std::size_t dropped_bytes_ = 0;
};

int milliseconds_until(double deadline) {
  constexpr double an_hour = 3600;
  return static_cast<int>(std::ceil(1000 * std::clamp(deadline - now_seconds(), 0.0, an_hour)));
}

}  // namespace

/// One child, from the fork to its end.
class Supervisor::Watch {
 public:
  Watch(Supervisor& supervisor, pid_t child, OutputPipe& output)
      : supervisor_(supervisor), child_(child), output_(output) {}

  [[nodiscard]] bool owner_is_gone() const { return owner_is_gone_; }

  /// Nothing at the deadline, or once the owner is gone.
  std::optional<int> wait_for_status(const std::function<double()>& deadline) {
    while (!status_ && !owner_is_gone_ && now_seconds() < deadline()) wait_once(deadline());
    return status_;
  }

  void wait_for_stragglers(double deadline) {
    while (!owner_is_gone_ && has_living_children() && now_seconds() < deadline) {
      wait_once(deadline);
    }
  }

 private:
  void wait_once(double deadline) {
    std::array<pollfd, 3> sources = {{{supervisor_.child_signals_.descriptor(), POLLIN},
                                      {supervisor_.owner_.descriptor(), POLLIN},
                                      {output_.descriptor(), POLLIN}}};
    if (poll(sources.data(), sources.size(), milliseconds_until(deadline)) <= 0) return;
    if (sources[0].revents != 0) collect();
    if (sources[1].revents != 0) hear_owner();
    if (sources[2].revents != 0) output_.read_some();
  }

  void collect() {
    supervisor_.child_signals_.take();
    int status = 0;
    for (pid_t ended = 0; !status_ && (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
      if (ended == child_) status_ = status;
    }
  }

  void hear_owner() {
    const std::optional<Message> message = supervisor_.owner_.receive();
    owner_is_gone_ = !message;
    if (message && !status_) kill(child_, std::stoi(message->at(0)));
  }

  Supervisor& supervisor_;
  pid_t child_;
  OutputPipe& output_;
  std::optional<int> status_;
  bool owner_is_gone_ = false;
};

Supervisor::Supervisor(Channel& owner) : owner_(owner), child_signals_({SIGCHLD}) {
  adopt_orphans();
}

std::optional<Ending> Supervisor::run(const Supervision& supervision,
                                      const std::function<int()>& work) {
  OutputPipe output;
  const bool has_own_group = supervision.foreground_group == 0;
  if (has_own_group) output.open();
  const pid_t self = getpid();
  const double began = now_seconds();
  const pid_t child = checked(fork(), "start a process");
  if (child == 0) {
    output.take_over_streams();
    become_child(supervision, self, work);
  }

  Watch watch(*this, child, output);
  const std::optional<int> status = watch.wait_for_status([&] {
    if (supervision.timeout_seconds == 0) return never;
    const double restarted = supervision.restarted_at ? supervision.restarted_at() : began;
    return std::clamp(restarted, began, now_seconds()) + supervision.timeout_seconds;
  });
  Ending ending = status ? Ending::of_wait_status(*status)
                         : Ending{.kind = Ending::Kind::timed_out, .code = SIGKILL};
  ending.seconds = now_seconds() - began;

  if (status) {
    watch.wait_for_stragglers(now_seconds() + supervision.straggler_seconds);
  } else if (supervision.answers_where && !watch.owner_is_gone()) {
    kill(child, where_are_you_signal);
    watch.wait_for_status([deadline = now_seconds() + answer_seconds] { return deadline; });
  }
  if (has_own_group && has_living_children()) kill(-child, SIGKILL);
  ending.stragglers = end_descendants();
  if (watch.owner_is_gone()) return std::nullopt;
  if (has_own_group) ending.output = output.finish();
  return ending;
}

void Supervisor::become_child(const Supervision& supervision, int supervisor_pid,
                              const std::function<int()>& work) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != supervisor_pid) _exit(EXIT_FAILURE);
  setpgid(0, supervision.foreground_group);
  if (supervision.foreground_group == 0) {
    const rlimit none{};
    setrlimit(RLIMIT_CORE, &none);
  }
  owner_.close();
  child_signals_.release();
  // An exception must not unwind into the supervisor's code, which would then run twice.
  std::exit([&]() noexcept { return work(); }());
}

}  // namespace understudy::isolation
