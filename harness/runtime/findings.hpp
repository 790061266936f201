#pragma once

#include <string>
#include <vector>

#include "harness/formats/rule.hpp"
#include "harness/runtime/call_site.hpp"

namespace understudy::findings {

/// Records a finding, and writes it to the journal at once. One with the rule and both stacks of an
/// earlier one only adds to that one's count. For a leak, `call` is the call that made the object.
void raise(Rule rule, std::string message, const CallSite& call = CallSite::here(),
           const CallSite& origin = {}, CpuAccess cpu_access = CpuAccess::other);

/// The same, with what `said` holds beside its rule and its calls.
void raise(Rule rule, Finding said, const CallSite& call, const CallSite& origin);

/// The same, where another process made the earlier call.
void raise_across_processes(Rule rule, std::string message, const CallSite& call,
                            const CallRecord& origin);

/// Those so far count for the case that has ended, and the next one in this process has none.
void close_case();

/// Those that nobody has taken, suppressed or not. Their frames have no names, which cost time.
std::vector<journal::Raised> raised();

}  // namespace understudy::findings
