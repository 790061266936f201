#pragma once

// The references that a case has got and not given back. While it holds one, a leak says nothing of
// the adapter.

#include <optional>
#include <understudy/blame.hpp>
#include <understudy/ur_subject.hpp>

namespace understudy::conformance::ur::held_handles {

void begin_case();
void after(const ur_subject::Call& call, ur_result_t result);

/// Names the earliest that it still holds. A release gives back a handle's oldest reference.
std::optional<cases::Blame> forgotten();

}  // namespace understudy::conformance::ur::held_handles
