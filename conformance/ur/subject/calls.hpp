#pragma once

// Every urXxx that a case calls goes through the registry to the subject's tables.

#include <ur_api.h>

#include <string>

namespace understudy::conformance::ur {

std::string name_of(ur_result_t result);

/// The latest UR call of this thread.
bool last_call_failed();

}  // namespace understudy::conformance::ur
