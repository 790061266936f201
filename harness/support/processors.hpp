#pragma once

#include <sched.h>

namespace understudy {

/// How many this process may use.
inline int processor_count() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

}  // namespace understudy
