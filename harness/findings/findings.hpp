#pragma once

#include <string>

#include "harness/findings/call_site.hpp"
#include "harness/findings/rule.hpp"

namespace understudy::findings {

/// Records a finding unless it is suppressed, and writes it to the journal at once.
/// One with the rule and both stacks of an earlier one only adds to that one's count.
/// For a leak, `call` is the call that made the object.
void raise(Rule rule, std::string message, const CallSite& call = CallSite::here(),
           const CallSite& origin = {});

/// Whether both come from the same lines of source, as those of two processes may.
bool same_cause(const Finding& a, const Finding& b);

}  // namespace understudy::findings
