#pragma once

#include <string>
#include <vector>

namespace understudy::mocks::hip {

/// The symbol, then for a C++ kernel what its source calls it: "blas::scale<float>", "blas::scale".
std::vector<std::string> names_of_kernel(const std::string& symbol);

}  // namespace understudy::mocks::hip
