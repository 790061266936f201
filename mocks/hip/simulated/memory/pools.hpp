#pragma once

#include "mocks/hip/simulated/memory/pointers.hpp"
#include "mocks/machine/memory/pool.hpp"

namespace understudy::mocks::hip {

inline machine::Pool& pool_of(hipMemPool_t handle) {
  return object_of<machine::Pool>(handle, hipErrorInvalidValue);
}

/// Where the nodes of graphs allocate.
machine::Pool& graph_pool(int ordinal);

}  // namespace understudy::mocks::hip
