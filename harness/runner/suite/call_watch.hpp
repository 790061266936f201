#pragma once

namespace understudy::runner {

/// From now on the logbook holds the latest calls, and which results each entry point gave.
void watch_calls();

/// Keeps the latest calls as the ones that led to a failure, whatever clean-up follows.
void keep_calls_that_led_here();

}  // namespace understudy::runner
