#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "adapters/ur-hip/memory/umf.hpp"
#include "adapters/ur-hip/platform/context.hpp"

namespace understudy::adapters::ur_hip {

/// A USM pool: one UMF pool for each kind of memory on each device, made on first use.
class Pool : public Counted<Pool, ur_usm_pool_handle_t_> {
 public:
  Pool(Context& context, const ur_usm_pool_desc_t& description);
  ~Pool();

  [[nodiscard]] Context& context() const { return *context_; }

  /// The result points at the memory, and gives it back when it is dropped.
  Allocations::Ownership allocate(ur_usm_type_t type, const Device& device, std::size_t size_bytes,
                                  std::size_t alignment);
  bool owns(const void* pointer);

 private:
  using UmfPool = std::unique_ptr<umf_memory_pool_t, umf_result_t (*)(umf_memory_pool_handle_t)>;

  umf_memory_pool_handle_t umf_pool(ur_usm_type_t type, const Device& device);
  [[nodiscard]] UmfPool make_umf_pool(ur_usm_type_t type, const Device& device) const;

  const Umf& umf_;
  Ref<Context> context_;
  bool zero_new_blocks_;
  std::size_t max_pooled_bytes_ = 2 * 1024 * 1024;
  std::size_t min_block_bytes_ = 64 * 1024;

  std::mutex mutex_;
  std::map<std::pair<ur_usm_type_t, int>, UmfPool> umf_pools_;
};

}  // namespace understudy::adapters::ur_hip
