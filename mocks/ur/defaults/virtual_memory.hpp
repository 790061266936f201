#pragma once

#include <ur_api.h>

#include <cstddef>

namespace understudy::mocks::ur {

struct PhysicalMemory {
  int file = -1;
  std::size_t size_bytes = 0;
  ur_physical_mem_properties_t properties{};
};

}  // namespace understudy::mocks::ur
