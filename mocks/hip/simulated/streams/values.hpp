#pragma once

#include <vector>

#include "mocks/hip/simulated/call.hpp"

namespace understudy::mocks::hip {

#ifdef UNDERSTUDY_HIP_HAS_hipStreamBatchMemOp
/// Ends the call where hipStreamBatchMemOp would refuse them.
std::vector<Command> commands_of_batch(const hipStreamBatchMemOpParams* operations, unsigned count,
                                       unsigned flags);
#endif

}  // namespace understudy::mocks::hip
