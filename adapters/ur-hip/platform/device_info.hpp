#pragma once

#include <cstdint>

#include "adapters/ur-hip/common/reply.hpp"
#include "adapters/ur-hip/platform/device.hpp"

namespace understudy::adapters::ur_hip {

// What every device that HIP supports can do, for atomic operations and for fences alike.
inline constexpr ur_memory_order_capability_flags_t memory_orders =
    UR_MEMORY_ORDER_CAPABILITY_FLAG_RELAXED | UR_MEMORY_ORDER_CAPABILITY_FLAG_ACQUIRE |
    UR_MEMORY_ORDER_CAPABILITY_FLAG_RELEASE | UR_MEMORY_ORDER_CAPABILITY_FLAG_ACQ_REL;
inline constexpr ur_memory_scope_capability_flags_t memory_scopes =
    UR_MEMORY_SCOPE_CAPABILITY_FLAG_WORK_ITEM | UR_MEMORY_SCOPE_CAPABILITY_FLAG_SUB_GROUP |
    UR_MEMORY_SCOPE_CAPABILITY_FLAG_WORK_GROUP | UR_MEMORY_SCOPE_CAPABILITY_FLAG_DEVICE;

/// HIP has no query for it. This is the figure of upstream's adapter.
inline constexpr std::size_t max_parameter_bytes = 4000;

/// Throws unsupported_query() where HIP does not know the memory's clock or bus width.
std::uint64_t memory_bytes_per_second(const Device& device);

}  // namespace understudy::adapters::ur_hip
