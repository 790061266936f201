#pragma once

// What `check` does differently on real hardware.

#include <cstddef>

#include "harness/cli/check/check.hpp"

namespace understudy::cli::device_tier {

/// Starting a real runtime takes long, so one process runs this many cases.
inline constexpr std::size_t batch_size = 64;

/// The pre-flight check, and the machine that we are on. Throws InputError where the tier cannot
/// run, or where an option needs the simulator.
Scenario this_machine(const CheckOptions& options);

}  // namespace understudy::cli::device_tier
