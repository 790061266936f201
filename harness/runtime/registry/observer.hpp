#pragma once

#include <atomic>
#include <understudy/call_log.hpp>

#include "harness/runtime/registry/dispatch.hpp"

namespace understudy::registry {

/// Sees every call of every thread, on that thread. It must not make API calls itself.
class Observer {
 public:
  virtual ~Observer() = default;
  /// `logged` has no outputs and no result yet.
  virtual void began(const Call& /*call*/, const LoggedCall& /*logged*/) {}
  /// Not called where an exception ends the call.
  virtual void ended(const Call& /*call*/, const LoggedCall& /*logged*/) {}
};

/// While one lives, this thread's calls reach no observer, raise no finding and meet no --fail.
class Unobserved {
 public:
  Unobserved();
  ~Unobserved();
  Unobserved(const Unobserved&) = delete;
  Unobserved& operator=(const Unobserved&) = delete;

  static bool is_on();
};

void add_observer(Observer& observer);
/// Waits until no other thread is inside the observer.
void remove_observer(Observer& observer);

extern std::atomic<unsigned> observer_count;

/// These tell the observers of one call. Its inputs are read first, while their handles still live.
LoggedCall observe_start(const Call& call);
void observe_end(const Call& call, LoggedCall& logged, Status status);

}  // namespace understudy::registry
