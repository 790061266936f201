#pragma once

/* The GPU layer of MPICH's portability library. Define MPL_HAVE_HIP and link mpl_gpu_hip, or link
 * mpl_gpu_fallback, which needs no GPU runtime.
 *
 * No function aborts. Each may be called from any thread, and leaves the calling thread's current
 * device as it was.
 *
 * MPICH has changed the parameters of MPL_gpu_init and of three IPC functions. They have their
 * first form here, unless MPL_GPU_CURRENT_INTERFACE is defined. */

#include <stdbool.h>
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

typedef int MPL_gpu_device_attr;

typedef struct {
  MPL_pointer_type_t type;
  MPL_gpu_device_handle_t device;  /* MPL_GPU_DEVICE_INVALID for unregistered memory */
  MPL_gpu_device_attr device_attr; /* never read or written */
} MPL_pointer_attr_t;

/* Plain bytes, to be sent to another process of the same machine. */
typedef struct {
  unsigned char allocation[64];
  uint64_t offset_bytes;
} MPL_gpu_ipc_mem_handle_t;

typedef uint64_t MPL_gpu_buffer_id_t;
#define MPL_GPU_BUFFER_ID_INVALID UINT64_MAX

typedef struct {
  MPL_gpu_ipc_mem_handle_t byte;
  MPL_gpu_buffer_id_t id;
} MPL_gpu_ipc_mem_handle_v2_t;

typedef struct {
  void* mapped_addr;
} MPL_gpu_map_t;

typedef enum {
  MPL_GPU_IPC_HANDLE_SHAREABLE = 0,
  MPL_GPU_IPC_HANDLE_SHAREABLE_FD
} MPL_gpu_ipc_handle_type_t;

typedef struct {
  /* A caller's wishes for other back ends. Nothing here reads them. */
  int debug_summary;
  int max_cache_entries;
  bool use_immediate_cmdlist;
  bool roundrobin_cmdq;
  /* What the back end offers. */
  bool enable_ipc;
  MPL_gpu_ipc_handle_type_t ipc_handle_type;
} MPL_gpu_info_t;

extern MPL_gpu_info_t MPL_gpu_info;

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

/* Both are true of device memory alone. */
int MPL_gpu_attr_is_dev(MPL_pointer_attr_t* attr);
int MPL_gpu_attr_is_strict_dev(MPL_pointer_attr_t* attr);
int MPL_gpu_get_dev_id_from_attr(MPL_pointer_attr_t* attr);

/* Tells an allocation from any other, also from a later one at its address. */
MPL_gpu_buffer_id_t MPL_gpu_get_buffer_id(void* ptr);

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

/* -1 for a device that this process does not see. */
int MPL_gpu_local_to_global_dev_id(int local_id);
int MPL_gpu_global_to_local_dev_id(int global_id);
/* HIP has no subdevices, so each device is its own root. */
int MPL_gpu_get_root_device(int local_id);
int MPL_gpu_query_is_same_dev(int first_id, int second_id);

/* For a launcher, so these need no MPL_gpu_init. The list names each visible device. Any of its
 * entries make a value for the variable, which gives a new process those devices and no others.
 * List and value last until the calling thread next asks for one. */
#define MPL_GPU_DEV_AFFINITY_ENV "HIP_VISIBLE_DEVICES"
int MPL_gpu_get_dev_count(int* device_count, int* max_dev_id, int* max_subdev_id);
int MPL_gpu_get_dev_list(int* count, char*** list, bool of_subdevices);
int MPL_gpu_dev_affinity_to_env(int count, char** list, char** value);

typedef enum {
  MPL_GPU_ENGINE_TYPE_COMPUTE = 0,
  MPL_GPU_ENGINE_TYPE_COPY_HIGH_BANDWIDTH,
  MPL_GPU_ENGINE_TYPE_COPY_LOW_LATENCY,
  MPL_GPU_ENGINE_TYPE_LAST
} MPL_gpu_engine_type_t;

typedef enum {
  MPL_GPU_COPY_D2H = 0,
  MPL_GPU_COPY_H2D,
  MPL_GPU_COPY_D2D_INCOMING,
  MPL_GPU_COPY_D2D_OUTGOING,
  MPL_GPU_COPY_DIRECTION_NONE
} MPL_gpu_copy_direction_t;

typedef void* MPL_gpu_request;

/* HIP works out the direction and the engine, so those and the attributes are not read. The first
 * returns when the bytes have arrived. The second starts at once, and its request must be tested
 * until it is complete or the test fails, and no more. */
int MPL_gpu_fast_memcpy(void* source, MPL_pointer_attr_t* source_attr, void* destination,
                        MPL_pointer_attr_t* destination_attr, size_t size);
int MPL_gpu_imemcpy(void* destination, void* source, size_t size, int local_id,
                    MPL_gpu_copy_direction_t direction, MPL_gpu_engine_type_t engine,
                    MPL_gpu_request* request, bool commit);
int MPL_gpu_test(MPL_gpu_request* request, int* completed);

/* A hipStream_t. */
typedef void* MPL_gpu_stream_t;
#define MPL_GPU_STREAM_DEFAULT 0
typedef void (*MPL_gpu_hostfn)(void* data);

bool MPL_gpu_stream_is_valid(MPL_gpu_stream_t stream);
/* The function runs once, after the stream's earlier work and before its later work. */
int MPL_gpu_launch_hostfn(MPL_gpu_stream_t stream, MPL_gpu_hostfn function, void* data);

/* An event is complete after as many completions as its count. A trigger is a completion by a
 * stream, and a wait holds a stream's later work back until the event is complete. */
typedef volatile int MPL_gpu_event_t;
void MPL_gpu_event_init_count(MPL_gpu_event_t* event, int count);
void MPL_gpu_event_complete(MPL_gpu_event_t* event);
bool MPL_gpu_event_is_complete(MPL_gpu_event_t* event);
void MPL_gpu_enqueue_trigger(MPL_gpu_event_t* event, MPL_gpu_stream_t stream);
void MPL_gpu_enqueue_wait(MPL_gpu_event_t* event, MPL_gpu_stream_t stream);

/* The current forms. A summary is a line on standard output. A handle is valid for as long as `ptr`
 * is in the allocation that it was made for, and holds nothing that must be destroyed. */
int MPL_gpu_init_v2(int debug_summary);
int MPL_gpu_ipc_handle_create_v2(const void* ptr, MPL_gpu_device_attr* attr,
                                 MPL_gpu_ipc_mem_handle_v2_t* handle);
int MPL_gpu_ipc_handle_map_v2(MPL_gpu_ipc_mem_handle_v2_t* handle, int local_id, MPL_gpu_map_t* map,
                              bool is_mmap, size_t size);
int MPL_gpu_ipc_handle_unmap_v2(MPL_gpu_map_t* map);
bool MPL_gpu_ipc_handle_is_valid(MPL_gpu_ipc_mem_handle_v2_t* handle, void* ptr);
int MPL_gpu_ipc_handle_destroy(const void* ptr);

#ifdef MPL_GPU_CURRENT_INTERFACE
#define MPL_gpu_ipc_mem_handle_t MPL_gpu_ipc_mem_handle_v2_t
#define MPL_gpu_init MPL_gpu_init_v2
#define MPL_gpu_ipc_handle_create MPL_gpu_ipc_handle_create_v2
#define MPL_gpu_ipc_handle_map MPL_gpu_ipc_handle_map_v2
#define MPL_gpu_ipc_handle_unmap MPL_gpu_ipc_handle_unmap_v2
#endif

#ifdef __cplusplus
}
#endif
