/* The back end for a build with no GPU runtime: host memory works, and the rest is refused. */

#include <stdlib.h>

#include "mpl_gpu.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

int MPL_gpu_query_support(MPL_gpu_type_t* type) {
  if (!type) return MPL_ERR_GPU_INTERNAL;
  *type = MPL_GPU_TYPE_NONE;
  return MPL_SUCCESS;
}

int MPL_gpu_init(int* device_count, int* max_dev_id) {
  if (!device_count || !max_dev_id) return MPL_ERR_GPU_INTERNAL;
  *device_count = 0;
  *max_dev_id = -1;
  return MPL_SUCCESS;
}

int MPL_gpu_finalize(void) { return MPL_SUCCESS; }

int MPL_gpu_malloc_host(void** ptr, size_t size) {
  if (!ptr) return MPL_ERR_GPU_INTERNAL;
  *ptr = malloc(size);
  return *ptr || size == 0 ? MPL_SUCCESS : MPL_ERR_NOMEM;
}

int MPL_gpu_free_host(void* ptr) {
  free(ptr);
  return MPL_SUCCESS;
}

int MPL_gpu_register_host(const void* ptr, size_t size) { return MPL_SUCCESS; }

int MPL_gpu_unregister_host(const void* ptr) { return MPL_SUCCESS; }

int MPL_gpu_get_global_dev_ids(int* global_ids, int count) { return MPL_SUCCESS; }

int MPL_gpu_free_hook_register(void (*free_hook)(void* ptr)) { return MPL_SUCCESS; }

int MPL_gpu_get_buffer_bounds(const void* ptr, void** base, uintptr_t* size) {
  return MPL_ERR_GPU_INTERNAL;
}

int MPL_gpu_malloc(void** ptr, size_t size, MPL_gpu_device_handle_t device) {
  return MPL_ERR_GPU_INTERNAL;
}

int MPL_gpu_free(void* ptr) { return ptr ? MPL_ERR_GPU_INTERNAL : MPL_SUCCESS; }

int MPL_gpu_ipc_handle_create(const void* ptr, MPL_gpu_ipc_mem_handle_t* handle) {
  return MPL_ERR_GPU_INTERNAL;
}

int MPL_gpu_ipc_handle_map(MPL_gpu_ipc_mem_handle_t handle, MPL_gpu_device_handle_t device,
                           void** ptr) {
  return MPL_ERR_GPU_INTERNAL;
}

int MPL_gpu_ipc_handle_unmap(void* ptr) { return MPL_ERR_GPU_INTERNAL; }

int MPL_gpu_get_dev_id(MPL_gpu_device_handle_t device, int* local_id) {
  return MPL_ERR_GPU_INTERNAL;
}

int MPL_gpu_get_dev_handle(int local_id, MPL_gpu_device_handle_t* device) {
  return MPL_ERR_GPU_INTERNAL;
}
