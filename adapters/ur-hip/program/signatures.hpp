#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace understudy::adapters::ur_hip {

/// The size of each argument that a kernel declares, or 0 where the binary does not plainly say.
using Signature = std::vector<std::size_t>;
using Signatures = std::map<std::string, Signature>;

/// UR must tell a program's kernels and their arguments, and HIP has no call for either. So they
/// are read from the binary: an AMD code object, a bundle of them, or PTX. There is no result for
/// any other form, such as a compressed bundle. Throws if the binary is cut short.
std::optional<Signatures> read_signatures(std::string_view binary, std::string_view architecture);

}  // namespace understudy::adapters::ur_hip
