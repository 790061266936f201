#pragma once

#include <string>
#include <understudy/call_log.hpp>

#include "harness/registry/dispatch.hpp"

namespace understudy::registry {

/// Sees every call of every thread, on that thread. It must not make API calls itself.
class Observer {
 public:
  virtual ~Observer() = default;
  virtual void began(const Call& /*call*/) {}
  /// Not called where an exception ends the call.
  virtual void ended(const Call& /*call*/, const LoggedCall& /*logged*/) {}
};

void add_observer(Observer& observer);
/// Waits until no other thread is inside the observer.
void remove_observer(Observer& observer);

/// A call that has not returned yet: "hipMalloc(&..., 64)".
std::string describe(const Call& call);

}  // namespace understudy::registry
