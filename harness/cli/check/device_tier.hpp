#pragma once

// What `check` does differently on real hardware.

#include <cstddef>

#include "harness/cli/common/recorder.hpp"
#include "harness/cli/common/verbs.hpp"

namespace understudy::cli::device_tier {

/// How many cases one process runs. Starting a real runtime takes long.
std::size_t batch_size(const CheckOptions& options);

/// After a device run, has `record_check` run its cases in the mock tier, on the captured machine.
/// Marks each failure with whether it showed there too, and adds the latent ones.
void try_on_simulator(const CheckOptions& options, Recorder& recorder,
                      const std::function<void(const CheckOptions&, Recorder&)>& record_check);

/// Whether all that failed is what a shared or sick machine does to any program. Wrong bytes and
/// crashes never are: a race looks just so, and passes the next time.
bool is_fault_of_the_machine(const results::CaseResult& result);

/// The result of a case that had such a fault, and was run again.
results::CaseResult after_retry(const results::CaseResult& first, results::CaseResult second);

/// The result of a case that crashed after others in its process, and does not crash alone. Where
/// it crashed is then chance, so that is no part of the cause.
results::CaseResult with_crash_after_others(const results::CaseResult& crashed,
                                            results::CaseResult alone);

}  // namespace understudy::cli::device_tier
