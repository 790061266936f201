#pragma once

// The calls whose form differs between our mpl_gpu.h and today's MPICH. Cases make all others
// directly. When MPICH's interface moves again, this is the file to change.

#include <vector>

#include "harness/runner/case.hpp"

#ifdef UNDERSTUDY_TESTS_MPICH

#include <hip/hip_runtime.h>  // first, because it cannot be read as C
extern "C" {
#include <mpl_err.h>
#include <mpl_gpu.h>
}

namespace understudy::conformance::mpl {

inline int init(int* device_count, int* max_id) {
  int subdevice = 0;
  const int status = MPL_gpu_init(0);
  return status != MPL_SUCCESS ? status : MPL_gpu_get_dev_count(device_count, max_id, &subdevice);
}

inline int get_global_ids(std::vector<int>& ids) {
  for (int local = 0; local < std::ssize(ids); ++local) {
    ids[local] = MPL_gpu_local_to_global_dev_id(local);
  }
  return MPL_SUCCESS;
}

/// MPICH has dropped device handles, and takes local ids.
inline cases::Need device_handles() { return {false, "an interface with device handles"}; }
inline int get_handle(int local_id, MPL_gpu_device_handle_t* device) {
  *device = local_id;
  return MPL_SUCCESS;
}
inline int get_local_id(MPL_gpu_device_handle_t device, int* local_id) {
  MPL_pointer_attr_t attributes{.device = device};
  *local_id = MPL_gpu_get_dev_id_from_attr(&attributes);
  return MPL_SUCCESS;
}

/// Its callers are all MPICH's own, so it leaves null results to them.
inline cases::Need argument_checks() {
  return {false, "an interface that checks for null results"};
}

inline int create_handle(const void* pointer, MPL_gpu_ipc_mem_handle_t* handle) {
  MPL_pointer_attr_t attributes{};
  const int status = MPL_gpu_query_pointer_attr(pointer, &attributes);
  if (status != MPL_SUCCESS) return status;
  return MPL_gpu_ipc_handle_create(pointer, &attributes.device_attr, handle);
}

inline int map_handle(MPL_gpu_ipc_mem_handle_t handle, MPL_gpu_device_handle_t device,
                      void** pointer) {
  MPL_gpu_map_t mapping{};
  const int status = MPL_gpu_ipc_handle_map(&handle, device, &mapping, false, 0);
  *pointer = mapping.mapped_addr;
  return status;
}

inline int unmap(void* pointer) {
  MPL_gpu_map_t mapping{.mapped_addr = pointer};
  return MPL_gpu_ipc_handle_unmap(&mapping);
}

}  // namespace understudy::conformance::mpl

#else

#include <mpl_gpu.h>

namespace understudy::conformance::mpl {

inline constexpr auto init = MPL_gpu_init;
inline constexpr auto get_handle = MPL_gpu_get_dev_handle;
inline constexpr auto get_local_id = MPL_gpu_get_dev_id;
inline constexpr auto create_handle = MPL_gpu_ipc_handle_create;
inline constexpr auto map_handle = MPL_gpu_ipc_handle_map;
inline constexpr auto unmap = MPL_gpu_ipc_handle_unmap;

inline int get_global_ids(std::vector<int>& ids) {
  return MPL_gpu_get_global_dev_ids(ids.data(), static_cast<int>(ids.size()));
}

inline cases::Need device_handles() { return {true, ""}; }
inline cases::Need argument_checks() { return {true, ""}; }

}  // namespace understudy::conformance::mpl

#endif
