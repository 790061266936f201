#pragma once

#include <optional>

namespace understudy::adapters::ur_hip {

/// The ordinal of the device whose own memory this is. None for host and managed memory.
std::optional<int> device_holding(const void* pointer);

}  // namespace understudy::adapters::ur_hip
