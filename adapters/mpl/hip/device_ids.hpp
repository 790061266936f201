#pragma once

#include <vector>

namespace understudy::adapters::mpl {

/// For each of the `count` devices that this process sees, its number on the whole machine.
std::vector<int> global_device_ids(int count);

}  // namespace understudy::adapters::mpl
