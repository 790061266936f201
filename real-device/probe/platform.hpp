#pragma once

// What the probe asks of the runtime itself.

#include <hip/hip_runtime_api.h>

#include <map>
#include <string>

namespace understudy::real_device {

/// Throws InputError, naming the call and the error.
void check(hipError_t status, const char* call);

/// "platform" is "amd" or "nvidia"; the rest are the versions and the library that was loaded.
std::map<std::string, std::string> describe_runtime();

}  // namespace understudy::real_device
