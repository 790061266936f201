#pragma once

#include <span>

#include "mocks/gpu/instruction.hpp"

namespace understudy::mocks::gpu {

/// Any bytes give an instruction that is safe to run. One that we do not know has no row.
Instruction decode(Architecture architecture, std::span<const std::byte> code, u32 offset);

}  // namespace understudy::mocks::gpu
