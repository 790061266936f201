#pragma once

#include <string>
#include <vector>

namespace understudy::cli {

/// Each --fail in its one spelling, which is how a journal names it. Throws InputError for a call
/// or an error that neither API has.
std::vector<std::string> checked_faults(const std::vector<std::string>& faults);

/// Lines such as "hip call hipMalloc" and "ur error UR_RESULT_ERROR_DEVICE_LOST".
std::string api_names();

/// One that returns a status.
bool is_a_fallible_hip_call(const std::string& name);

}  // namespace understudy::cli
