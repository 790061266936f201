#pragma once

#include <umf/memory_provider.h>

#include "adapters/ur-hip/platform/device.hpp"

namespace understudy::adapters::ur_hip {

struct ProviderSettings {
  ur_usm_type_t type;
  const Device* device;
  bool zero_new_blocks;
};

/// A UMF memory provider that gets its blocks from HIP. Its parameters are a ProviderSettings.
/// No exception may pass through UMF, so the cause of a failure is left in LateErrors.
const umf_memory_provider_ops_t* hip_provider_ops();

}  // namespace understudy::adapters::ur_hip
