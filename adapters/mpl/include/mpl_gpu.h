#pragma once

/* The GPU layer of MPICH's portability library. Define MPL_HAVE_HIP and link mpl_gpu_hip, or link
 * mpl_gpu_fallback, which needs no GPU runtime.
 *
 * Every function returns MPL_SUCCESS or an error, never aborts, may be called from any thread, and
 * leaves the calling thread's current device as it was. */

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The numbers are MPICH's. */
enum { MPL_SUCCESS = 0, MPL_ERR_GPU_INTERNAL = 14, MPL_ERR_GPU_NOMEM = 15, MPL_ERR_NOMEM = 16 };

typedef enum {
  MPL_GPU_TYPE_NONE = 0,
  MPL_GPU_TYPE_CUDA,
  MPL_GPU_TYPE_ZE,
  MPL_GPU_TYPE_HIP
} MPL_gpu_type_t;

typedef enum {
  MPL_GPU_POINTER_UNREGISTERED_HOST = 0,
  MPL_GPU_POINTER_REGISTERED_HOST,
  MPL_GPU_POINTER_DEV,
  MPL_GPU_POINTER_MANAGED
} MPL_pointer_type_t;

typedef int MPL_gpu_device_handle_t;
#define MPL_GPU_DEVICE_INVALID (-1)

typedef struct {
  MPL_pointer_type_t type;
  MPL_gpu_device_handle_t device; /* MPL_GPU_DEVICE_INVALID for unregistered memory */
} MPL_pointer_attr_t;

/* Plain bytes, to be sent to another process of the same machine. */
typedef struct {
  unsigned char allocation[64];
  uint64_t offset_bytes;
} MPL_gpu_ipc_mem_handle_t;

/* Which back end this is, whether or not the machine has a GPU. */
int MPL_gpu_query_support(MPL_gpu_type_t* type);

/* Gives the number of visible devices and their highest global id. A machine with no GPU is no
 * error: it gives 0 and -1, and host memory still works. Both calls can be repeated. */
int MPL_gpu_init(int* device_count, int* max_dev_id);
int MPL_gpu_finalize(void);

/* Any address can be asked about, null included. */
#ifdef MPL_HAVE_HIP
#define MPL_HAVE_GPU MPL_GPU_TYPE_HIP
int MPL_gpu_query_pointer_attr(const void* ptr, MPL_pointer_attr_t* attr);
#else
/* Inline, so that the compiler can drop a caller's GPU paths. */
static inline int MPL_gpu_query_pointer_attr(const void* ptr, MPL_pointer_attr_t* attr) {
  (void)ptr;
  if (!attr) return MPL_ERR_GPU_INTERNAL;
  attr->type = MPL_GPU_POINTER_UNREGISTERED_HOST;
  attr->device = MPL_GPU_DEVICE_INVALID;
  return MPL_SUCCESS;
}
#endif

/* The whole allocation that holds this byte of device or managed memory. */
int MPL_gpu_get_buffer_bounds(const void* ptr, void** base, uintptr_t* size);

int MPL_gpu_malloc(void** ptr, size_t size, MPL_gpu_device_handle_t device);
int MPL_gpu_free(void* ptr);
int MPL_gpu_malloc_host(void** ptr, size_t size);
int MPL_gpu_free_host(void* ptr);
int MPL_gpu_register_host(const void* ptr, size_t size);
int MPL_gpu_unregister_host(const void* ptr);

/* A handle can be made for any byte of device memory, and maps to that same byte. Each map needs
 * one unmap, of the pointer that it gave. */
int MPL_gpu_ipc_handle_create(const void* ptr, MPL_gpu_ipc_mem_handle_t* handle);
int MPL_gpu_ipc_handle_map(MPL_gpu_ipc_mem_handle_t handle, MPL_gpu_device_handle_t device,
                           void** ptr);
int MPL_gpu_ipc_handle_unmap(void* ptr);

/* These need MPL_gpu_init. A local id counts the devices that this process sees; a global id is
 * the device's number when no *_VISIBLE_DEVICES variable is set. `count` is the room in
 * `global_ids`, which gets one for each local id. */
int MPL_gpu_get_dev_id(MPL_gpu_device_handle_t device, int* local_id);
int MPL_gpu_get_dev_handle(int local_id, MPL_gpu_device_handle_t* device);
int MPL_gpu_get_global_dev_ids(int* global_ids, int count);

/* Until MPL_gpu_finalize, the hook is called once before each MPL_gpu_free or hipFree of a pointer
 * that is not null. To see the program's own hipFree, link this library before the HIP runtime. */
int MPL_gpu_free_hook_register(void (*free_hook)(void* ptr));

#ifdef __cplusplus
}
#endif
