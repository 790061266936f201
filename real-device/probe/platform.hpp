#pragma once

// What the probe asks of the runtime itself, and of its links.

#include <hip/hip_runtime_api.h>

#include <map>
#include <string>

#include "harness/formats/machine_file/machine_spec.hpp"

namespace understudy::real_device {

/// Throws InputError, naming the call and the error.
void check(hipError_t status, const char* call);

/// "platform" is "amd" or "nvidia"; the rest are the versions and the library that was loaded.
std::map<std::string, std::string> describe_runtime();

/// Fills in the type and the hops of a link whose other fields are set.
void describe_link(machine_file::LinkSpec& link);

}  // namespace understudy::real_device
