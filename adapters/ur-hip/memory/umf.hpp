#pragma once

#include <umf/memory_pool.h>
#include <umf/memory_provider.h>
#include <umf/pools/pool_disjoint.h>

#define UR_HIP_UMF_FUNCTIONS(X)              \
  X(umfDisjointPoolOps)                      \
  X(umfDisjointPoolParamsCreate)             \
  X(umfDisjointPoolParamsDestroy)            \
  X(umfDisjointPoolParamsSetCapacity)        \
  X(umfDisjointPoolParamsSetMaxPoolableSize) \
  X(umfDisjointPoolParamsSetMinBucketSize)   \
  X(umfDisjointPoolParamsSetSlabMinSize)     \
  X(umfFree)                                 \
  X(umfMemoryProviderCreate)                 \
  X(umfMemoryProviderDestroy)                \
  X(umfPoolAlignedMalloc)                    \
  X(umfPoolByPtr)                            \
  X(umfPoolCreate)                           \
  X(umfPoolDestroy)

namespace understudy::adapters::ur_hip {

/// The Unified Memory Framework. It is loaded on first use, so that a machine without it loses
/// pools and nothing else.
struct Umf {
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a member
#define UR_HIP_DECLARE(name) decltype(&::name) name;
  UR_HIP_UMF_FUNCTIONS(UR_HIP_DECLARE)
#undef UR_HIP_DECLARE
};

bool has_umf();

/// Throws where there is none.
const Umf& umf();

}  // namespace understudy::adapters::ur_hip
