#pragma once

// What Linux says about threads, and which tool runs them.

#include <cstdint>
#include <functional>

#include "harness/support/thread_id.hpp"

namespace understudy::mocks::machine::host {

struct ThreadStatus {
  pid_t id;
  bool is_running;  // or could, were a processor free
  bool has_ended;   // the main thread is listed until the process ends
  bool is_traced;
  bool blocks_faults;
  std::uint64_t switches;  // how often it has left a processor
};

/// Of this process, without a sanitizer's. 0 if Linux does not say.
int thread_count();

/// Whether any thread passes the test. Process 0 is this one.
bool any_thread(pid_t process, const std::function<bool(const ThreadStatus&)>& test);

/// Whether this process's thread sleeps on a lock, a condition or a join, with no time limit.
bool waits_for_another_thread(pid_t thread);

bool is_under_thread_sanitizer();
bool is_under_valgrind();

}  // namespace understudy::mocks::machine::host
