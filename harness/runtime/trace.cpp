#include "harness/runtime/trace.hpp"

#include <fmt/format.h>

#include <atomic>
#include <map>
#include <mutex>
#include <nlohmann/json.hpp>
#include <understudy/input_error.hpp>
#include <utility>

#include "harness/formats/trace_file.hpp"
#include "harness/runtime/cannot_run.hpp"
#include "harness/runtime/journal.hpp"
#include "harness/runtime/registry/observer.hpp"
#include "harness/support/files.hpp"
#include "harness/support/fork_safety.hpp"
#include "harness/support/text.hpp"

namespace understudy::trace {
namespace {

// Each entry is one append, so the entries of several processes never mix.
class Writer final : public registry::Observer {
 public:
  explicit Writer(std::filesystem::path file) : file_(std::move(file)) {}

  void began(const registry::Call& call, const LoggedCall& /*logged*/) override {
    const std::scoped_lock lock(mutex_);
    start_ticks_[&call] = ++ticks_;
  }

  void ended(const registry::Call& call, const LoggedCall& logged) override {
    const std::scoped_lock lock(mutex_);
    const auto start = start_ticks_.extract(&call);
    ++ticks_;
    append(is_timeline_ ? slice(fmt::format("thread {}", logged.thread), to_text(logged),
                                start ? start.mapped() : ticks_)
                        : line(fmt::format("{:{}}{}", "", 2 * logged.depth, to_text(logged))));
  }

  void work(std::string_view stream, std::string_view what) {
    const std::scoped_lock lock(mutex_);
    ticks_ += 2;
    append(is_timeline_ ? slice(std::string(stream), what, ticks_ - 1)
                        : line(fmt::format("  {} runs {}", stream, what)));
  }

 private:
  void append(const std::string& entry) try {
    files::append(file_, entry);
  } catch (const InputError& error) {
    cannot_run(error.what());
  }

  /// True once in each process, a forked one included.
  bool is_new_process() { return std::exchange(pid_, getpid()) != getpid(); }

  // The first process goes unnamed, so that the trace of a lone one is the same in every run.
  std::string line(std::string_view content) {
    if (is_new_process()) {
      std::error_code no_size;
      const bool is_first = std::filesystem::file_size(file_, no_size) == 0 || no_size;
      const std::string name = journal::process_name();
      const bool has_rank = name != program_invocation_short_name;
      prefix_ = has_rank   ? name + ": "
                : is_first ? ""
                           : fmt::format("{} (pid {}): ", name, getpid());
    }
    return text::printable(fmt::format("{}{}\n", prefix_, content));
  }

  // The Trace Event format. Events lead with their comma, so the file stays readable after a crash.
  std::string slice(const std::string& track, std::string_view call, std::uint64_t start) {
    std::string events;
    const auto add = [&](const nlohmann::json& event) { events += ',' + event.dump() + '\n'; };
    const auto label = [&](const char* kind, std::size_t number, std::string_view name) {
      add({{"ph", "M"},
           {"pid", pid_},
           {"tid", number},
           {"name", kind},
           {"args", {{"name", text::printable(name)}}}});
    };
    if (is_new_process()) {
      tracks_.clear();
      label("process_name", 0, journal::process_name());
    }
    const auto [known, is_new] = tracks_.try_emplace(track, tracks_.size() + 1);
    if (is_new) label("thread_name", known->second, track);
    const std::string shown = text::printable(call);
    add({{"ph", "X"},
         {"pid", pid_},
         {"tid", known->second},
         {"ts", start},
         {"dur", ticks_ - start},
         {"name", shown.substr(0, shown.find('('))},
         {"args", {{"call", shown}}}});
    return events;
  }

  std::filesystem::path file_;
  bool is_timeline_ = is_timeline(file_);
  ForkSafeMutex mutex_;
  std::map<const registry::Call*, std::uint64_t> start_ticks_;
  std::uint64_t ticks_ = 0;
  pid_t pid_ = 0;
  std::string prefix_;
  std::map<std::string, std::size_t> tracks_;
};

std::atomic<Writer*> writer = nullptr;

}  // namespace

void start(const std::filesystem::path& file) {
  writer = new Writer(file);
  registry::add_observer(*writer);
}

bool is_on() { return writer != nullptr; }

void work(std::string_view stream, std::string_view what) {
  if (Writer* current = writer) current->work(stream, what);
}

}  // namespace understudy::trace
