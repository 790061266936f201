#pragma once

// What `check` does differently on real hardware.

#include <cstddef>
#include <optional>

#include "harness/cli/check/check.hpp"

namespace understudy::cli::device_tier {

/// Starting a real runtime takes long, so one process runs this many cases.
inline constexpr std::size_t batch_size = 32;

/// The machine that we are on. Throws InputError where the tier cannot run, or where an option
/// needs the simulator.
Scenario this_machine(const CheckOptions& options);

/// Sets the variables that give this process's programs the real runtime of that ABI.
void offer_real_runtime(std::optional<int> hip_abi);

}  // namespace understudy::cli::device_tier
