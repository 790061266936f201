#include "adapters/ur-hip/memory/pool.hpp"

#include <algorithm>

#include "adapters/ur-hip/common/chains.hpp"
#include "adapters/ur-hip/common/query_facts.hpp"
#include "adapters/ur-hip/common/reply.hpp"
#include "adapters/ur-hip/memory/block.hpp"
#include "adapters/ur-hip/memory/provider.hpp"

namespace understudy::adapters::ur_hip {
namespace {

constexpr std::size_t idle_blocks_per_size = 4;

void check_umf(umf_result_t result) {
  require(result != UMF_RESULT_ERROR_OUT_OF_HOST_MEMORY, UR_RESULT_ERROR_OUT_OF_HOST_MEMORY,
          "UMF is out of host memory");
  require(result == UMF_RESULT_SUCCESS, UR_RESULT_ERROR_INVALID_VALUE,
          "UMF refused the pool's limits");
}

void give_back(void* pointer) {
  carry_on_after([&] {
    require(umf().umfFree(pointer) == UMF_RESULT_SUCCESS, UR_RESULT_ERROR_INVALID_MEM_OBJECT,
            "UMF did not take the allocation back");
  });
}

void answer(const Pool& pool, ur_usm_pool_info_t query, const Reply& reply) {
  switch (query) {
    case UR_USM_POOL_INFO_REFERENCE_COUNT:
      return reply.value<uint32_t>(pool.references());
    case UR_USM_POOL_INFO_CONTEXT:
      return reply.value<ur_context_handle_t>(pool.context().handle());
    default:
      decline(query);
  }
}

}  // namespace

Pool::Pool(Context& context, const ur_usm_pool_desc_t& description)
    : umf_(umf()),
      context_(context),
      zero_new_blocks_((description.flags & UR_USM_POOL_FLAG_ZERO_INITIALIZE_BLOCK) != 0) {
  require((description.flags & UR_USM_POOL_FLAGS_MASK) == 0, UR_RESULT_ERROR_INVALID_ENUMERATION,
          "there is no such pool flag");
  if (const auto* limits = find_in_chain<ur_usm_pool_limits_desc_t>(
          description.pNext, UR_STRUCTURE_TYPE_USM_POOL_LIMITS_DESC)) {
    max_pooled_bytes_ = limits->maxPoolableSize;
    min_block_bytes_ = std::max(limits->minDriverAllocSize, hip_alignment);
  }
  context.add_pool(*this);
}

Pool::~Pool() {
  context_->remove_pool(*this);
  // The application should have freed everything. What it has not goes with the pool.
  carry_on_after(
      [&] { context_->allocations().remove_if([&](const void* base) { return owns(base); }); });
}

Allocations::Ownership Pool::allocate(ur_usm_type_t type, const Device& device,
                                      std::size_t size_bytes, std::size_t alignment) {
  void* pointer = umf_.umfPoolAlignedMalloc(umf_pool(type, device), size_bytes, alignment);
  if (pointer == nullptr) {
    LateErrors::rethrow();
    throw Error(UR_RESULT_ERROR_OUT_OF_HOST_MEMORY, "UMF is out of host memory");
  }
  return {pointer, give_back};
}

bool Pool::owns(const void* pointer) {
  umf_memory_pool_handle_t owner = nullptr;
  if (umf_.umfPoolByPtr(pointer, &owner) != UMF_RESULT_SUCCESS) return false;
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(umf_pools_,
                             [&](const auto& entry) { return entry.second.get() == owner; });
}

umf_memory_pool_handle_t Pool::umf_pool(ur_usm_type_t type, const Device& device) {
  const std::scoped_lock lock(mutex_);
  const std::pair key(type, device.ordinal());
  if (!umf_pools_.contains(key)) umf_pools_.emplace(key, make_umf_pool(type, device));
  return umf_pools_.at(key).get();
}

Pool::UmfPool Pool::make_umf_pool(ur_usm_type_t type, const Device& device) const {
  // The disjoint pool keeps its books outside the memory, which the host may be unable to touch.
  umf_disjoint_pool_params_handle_t limits = nullptr;
  check_umf(umf_.umfDisjointPoolParamsCreate(&limits));
  const std::unique_ptr<umf_disjoint_pool_params_t, decltype(&umfDisjointPoolParamsDestroy)>
      limits_owner(limits, umf_.umfDisjointPoolParamsDestroy);
  check_umf(umf_.umfDisjointPoolParamsSetMaxPoolableSize(limits, max_pooled_bytes_));
  check_umf(umf_.umfDisjointPoolParamsSetSlabMinSize(limits, min_block_bytes_));
  check_umf(umf_.umfDisjointPoolParamsSetMinBucketSize(limits, hip_alignment));
  check_umf(umf_.umfDisjointPoolParamsSetCapacity(limits, idle_blocks_per_size));

  const ProviderSettings settings{type, &device, zero_new_blocks_};
  umf_memory_provider_handle_t provider = nullptr;
  check_umf(umf_.umfMemoryProviderCreate(hip_provider_ops(), &settings, &provider));

  umf_memory_pool_handle_t pool = nullptr;
  const umf_result_t result = umf_.umfPoolCreate(umf_.umfDisjointPoolOps(), provider, limits,
                                                 UMF_POOL_CREATE_FLAG_OWN_PROVIDER, &pool);
  if (result != UMF_RESULT_SUCCESS) umf_.umfMemoryProviderDestroy(provider);
  check_umf(result);
  return {pool, umf_.umfPoolDestroy};
}

extern "C" {

ur_result_t urUSMPoolCreate(ur_context_handle_t context, ur_usm_pool_desc_t* description,
                            ur_usm_pool_handle_t* pool) {
  return create(pool, [&] { return make<Pool>(Context::of(context), *description); });
}

ur_result_t urUSMPoolRetain(ur_usm_pool_handle_t pool) {
  Pool::of(pool).retain();
  return UR_RESULT_SUCCESS;
}

ur_result_t urUSMPoolRelease(ur_usm_pool_handle_t pool) {
  return guarded([&] { Pool::of(pool).release(); });
}

ur_result_t urUSMPoolGetInfo(ur_usm_pool_handle_t pool, ur_usm_pool_info_t query, size_t capacity,
                             void* value, size_t* size) {
  return guarded([&] { answer(Pool::of(pool), query, {capacity, value, size}); });
}

}  // extern "C"
}  // namespace understudy::adapters::ur_hip
