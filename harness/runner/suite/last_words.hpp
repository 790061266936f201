#pragma once

#include <string>

namespace understudy::runner {

/// Makes each child of this process log where it was, should it crash, hang or terminate.
void arrange_last_words();

/// Logs the stack of the caller, from the first frame that is not ours or the C library's.
void log_stack();

/// Logs the exception that is being handled, with the entry point that it came from.
void log_escaped_exception();

/// "std::runtime_error: why", for the exception that is being handled.
std::string describe_current_exception();

}  // namespace understudy::runner
