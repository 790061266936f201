#pragma once

#include <string>

#include "harness/runner/case.hpp"
#include "harness/runner/protocol.hpp"

namespace understudy::runner {

/// "ur.p2p.Enables"
std::string case_name(const cases::Suite& suite, const testing::TestInfo& test);

/// Does what is asked in this process, which the runner has just forked, and tells the logbook.
void carry_out(const Request& request, const cases::Suite& suite);

void leave_leaks_for_the_exit();

}  // namespace understudy::runner
