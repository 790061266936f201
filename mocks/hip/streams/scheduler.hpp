#pragma once

#include "mocks/hip/call.hpp"

namespace understudy::mocks::hip {

inline machine::Scheduler& scheduler() { return the_machine().scheduler(); }

}  // namespace understudy::mocks::hip
