#pragma once

#include <string>

namespace understudy::conformance::ur {

/// Most cases move their bytes with the same few calls. This tries those that the case has used, in
/// their plainest form, and names one that is wrong even there; "" if none is.
std::string broken_helper_call();

}  // namespace understudy::conformance::ur
