#pragma once

#include <string>

namespace understudy::conformance::ur {

/// The program of kernels.hpp for an NVIDIA GPU, as text that its driver compiles.
std::string ptx_program(int ordinal);

}  // namespace understudy::conformance::ur
