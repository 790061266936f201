#pragma once

#include <cstdint>
#include <string>

namespace understudy::runner {

/// From now on the logbook holds the latest calls, and which results each entry point gave.
void watch_calls();

/// Keeps the latest calls as the ones that led to a failure, whatever clean-up follows.
void keep_calls_that_led_here();

/// What the calls so far have called this handle or address, such as "queue#2"; empty if nothing.
std::string name_in_calls(std::uintptr_t value);

}  // namespace understudy::runner
