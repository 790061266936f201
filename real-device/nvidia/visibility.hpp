#pragma once

#include <optional>
#include <string>

namespace understudy::nvidia {

/// The value of CUDA_VISIBLE_DEVICES that leaves the devices which ROCm would, given the three
/// variables. Null is unset. Unset where CUDA's own variable says it all.
std::optional<std::string> cuda_device_list(const char* rocrs, const char* hips, const char* cudas);

}  // namespace understudy::nvidia
