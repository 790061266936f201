#pragma once

// What differs for an adapter between HIP's headers.

#include <hip/hip_runtime_api.h>

namespace understudy::adapters::platform {

/// The field was renamed in HIP 5.5.
auto memory_type(const auto& attributes) {
  if constexpr (requires { attributes.type; }) {
    return attributes.type;
  } else {
    return attributes.memoryType;
  }
}

}  // namespace understudy::adapters::platform
