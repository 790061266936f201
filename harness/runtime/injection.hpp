#pragma once

// Making calls fail, and finding the calls that a sweep can fail.

#include <optional>
#include <span>
#include <string>

#include "harness/runtime/call_site.hpp"

namespace understudy::faults {

/// Injects the faults, as --fail takes them, for the rest of the process. The first `site_repeats`
/// HIP calls from each stack go into the journal. Throws InputError.
void arm(std::span<const std::string> faults, int site_repeats);

/// For the rest of the process, the HIP call does nothing and succeeds where one of these addresses
/// makes it.
void omit(const std::string& call, std::vector<Frame> callers);

/// From now on, HIP calls that the executable itself makes are neither counted nor failed.
void spare_the_main_program();

/// A call that was made to fail.
struct Hit {
  findings::CallSite call;
  std::string error;
};

std::uint64_t hit_count();
std::optional<Hit> first_hit();

}  // namespace understudy::faults
