#pragma once

#include <ur_api.h>

#include <cstddef>
#include <cstdio>
#include <memory>

namespace understudy::mocks::ur {

struct PhysicalMemory {
  std::shared_ptr<std::FILE> file;  // null where a callback made the handle
  std::size_t size_bytes = 0;
  ur_physical_mem_properties_t properties{};
};

}  // namespace understudy::mocks::ur
