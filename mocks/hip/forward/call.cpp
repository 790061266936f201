#include "mocks/hip/forward/call.hpp"

namespace understudy::mocks::hip::forward {

Status Call::forward() {
  struct Unlocked {
    std::recursive_mutex& mutex;
    ~Unlocked() { mutex.lock(); }
  } const unlocked{watch.mutex};
  watch.mutex.unlock();
  was_forwarded = true;
  return call_real(binding, arguments);
}

Status Call::submit(Command& command) {
  const std::shared_ptr<Stream> own = stream();
  if (!own) {
    watch.streams.lose_track();
    return forward();
  }
  if (watch.streams.is_captured(*own)) return forward();
  watch.streams.prepare(*own, command);
  const Status status = forward();
  if (status != hipSuccess) return status;
  if (!command.accesses.empty()) command.call = findings::CallSite::here();
  watch.streams.submitted(*own, command);
  return status;
}

Status submit_marker(Call& call) {
  Command marker;
  return call.submit(marker);
}

}  // namespace understudy::mocks::hip::forward
