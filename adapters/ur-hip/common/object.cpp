#include "adapters/ur-hip/common/object.hpp"

#include "generated/ur_dispatch_block.hpp"

namespace understudy::adapters::ur_hip {

const void* dispatch_tables() { return ur_dispatch_block; }

}  // namespace understudy::adapters::ur_hip
