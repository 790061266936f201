#pragma once

#include <cstdint>
#include <understudy/finding.hpp>
#include <vector>

namespace understudy::findings {

/// Equal stacks have equal ids, so a stack costs memory once however often it is seen.
enum class StackId : std::uint32_t { none = 0 };

StackId capture_stack();

/// The user's frames, innermost first: those inside Understudy's entry points are left out.
std::vector<Frame> symbolise(StackId stack);

}  // namespace understudy::findings
