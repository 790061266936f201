#include "adapters/ur-hip/queue/callbacks.hpp"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <list>
#include <thread>

#include "adapters/ur-hip/queue/event.hpp"

namespace understudy::adapters::ur_hip {
namespace {

constexpr std::chrono::microseconds poll_interval(200);

struct Callback {
  Ref<Event> event;
  ur_execution_info_t status;
  ur_event_callback_t function;
  void* user_data;

  void call() const { function(event->handle(), status, user_data); }

  /// A command that can be neither queried nor waited for has ended too, if badly.
  [[nodiscard]] bool due() const noexcept {
    bool reached = true;
    const auto query = [&] { reached = event->end().reached(); };
    if (guarded(query) != UR_RESULT_SUCCESS) carry_on_after([&] { event->end().wait(); });
    return reached;
  }
};

class Notifier {
 public:
  static Notifier& instance() {
    // Never destroyed, since objects are released during exit. Only its thread must end by then.
    static Notifier* const notifier = new Notifier;
    return *notifier;
  }

  void add(Callback callback) {
    const std::scoped_lock lock(mutex_);
    if (!thread_.joinable()) start_thread();
    waiting_.push_back(std::move(callback));
    ++undelivered_;
    changed_.notify_all();
  }

  void deliver_due() {
    if (undelivered_ == 0) return;
    const std::scoped_lock lock(mutex_);
    // A callback may come back in here, so the due ones leave the list before any is called.
    std::list<Callback> due;
    for (auto next = waiting_.begin(); next != waiting_.end();) {
      const auto callback = next++;
      if (callback->due()) due.splice(due.end(), waiting_, callback);
    }
    while (!due.empty()) {
      carry_on_after([&] { due.front().call(); });
      due.pop_front();
      --undelivered_;
    }
  }

  void finish() {
    stop_thread();
    const std::scoped_lock lock(mutex_);
    while (!waiting_.empty()) {
      carry_on_after([&] { waiting_.front().event->end().wait(); });
      deliver_due();
    }
  }

 private:
  void start_thread() {
    // Registered after HIP has started, so it runs before HIP's own exit handlers.
    [[maybe_unused]] static const int registered = std::atexit([] { instance().stop_thread(); });
    thread_ = std::jthread([this](const std::stop_token& stop) { poll(stop); });
  }

  void stop_thread() {
    std::unique_lock lock(mutex_);
    std::jthread thread = std::move(thread_);
    lock.unlock();
    thread.request_stop();
    if (thread.get_id() == std::this_thread::get_id()) thread.detach();
  }

  void poll(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, stop, [&] { return !waiting_.empty(); })) {
      changed_.wait_for(lock, stop, poll_interval, [] { return false; });
      if (stop.stop_requested()) return;
      guarded([&] { deliver_due(); });
    }
  }

  std::recursive_mutex mutex_;
  std::condition_variable_any changed_;
  std::list<Callback> waiting_;
  std::atomic<std::size_t> undelivered_ = 0;
  std::jthread thread_;
};

}  // namespace

void callbacks::deliver_due() { Notifier::instance().deliver_due(); }

void callbacks::finish() { Notifier::instance().finish(); }

extern "C" ur_result_t urEventSetCallback(ur_event_handle_t event, ur_execution_info_t status,
                                          ur_event_callback_t function, void* user_data) {
  return guarded([&] {
    require(status <= UR_EXECUTION_INFO_QUEUED, UR_RESULT_ERROR_INVALID_ENUMERATION,
            "there is no such execution status");
    require(status != UR_EXECUTION_INFO_QUEUED, UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION,
            "every event starts out queued");
    Callback callback{Ref(Event::of(event)), status, function, user_data};
    // HIP does not tell when a command starts, so RUNNING is reported once it is past.
    if (status == UR_EXECUTION_INFO_SUBMITTED || callback.event->end().reached()) {
      callback.call();
    } else {
      Notifier::instance().add(std::move(callback));
    }
  });
}

}  // namespace understudy::adapters::ur_hip
