#pragma once

// Every urXxx that a case calls goes through the registry to the subject's tables.

#include <ur_api.h>

#include <string>
#include <string_view>

namespace understudy::conformance::ur {

std::string name_of(ur_result_t result);

/// The latest UR call of this thread.
bool last_call_failed();
std::string last_call_name();
std::string last_failed_call_name();

/// Since the case began.
bool was_called(std::string_view function);
void forget_calls();

}  // namespace understudy::conformance::ur
