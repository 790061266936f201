/* A C program on the fallback back end. It runs the named scenario and prints each broken claim. */

#include <dlfcn.h>
#include <mpl_gpu.h>
#include <stdio.h>
#include <string.h>

static int failures = 0;

static void claim(int holds, const char* text) {
  if (holds) return;
  printf("not so: %s\n", text);
  ++failures;
}

#define CLAIM(condition) claim(condition, #condition)

static void no_runtime(void) {
  CLAIM(dlsym(RTLD_DEFAULT, "hipGetDeviceCount") == NULL);
  CLAIM(dlsym(RTLD_DEFAULT, "cudaGetDeviceCount") == NULL);
  CLAIM(dlsym(RTLD_DEFAULT, "MPL_gpu_init") != NULL);
}

static void ignore(void* pointer) { (void)pointer; }

static void lifetime(void) {
  MPL_gpu_type_t type = MPL_GPU_TYPE_HIP;
  CLAIM(MPL_gpu_query_support(&type) == MPL_SUCCESS && type == MPL_GPU_TYPE_NONE);
  for (int round = 0; round < 2; ++round) {
    int count = 99;
    int max_id = 99;
    CLAIM(MPL_gpu_init(&count, &max_id) == MPL_SUCCESS && count == 0 && max_id == -1);
    CLAIM(MPL_gpu_get_global_dev_ids(NULL, 0) == MPL_SUCCESS);
    CLAIM(MPL_gpu_free_hook_register(ignore) == MPL_SUCCESS);
    CLAIM(MPL_gpu_finalize() == MPL_SUCCESS);
  }
}

static void pointers(void) {
  const void* const asked[] = {NULL, &failures, &asked};
  for (int i = 0; i < 3; ++i) {
    MPL_pointer_attr_t found = {MPL_GPU_POINTER_DEV, 0};
    CLAIM(MPL_gpu_query_pointer_attr(asked[i], &found) == MPL_SUCCESS);
    CLAIM(found.type == MPL_GPU_POINTER_UNREGISTERED_HOST && found.device == -1);
  }
  CLAIM(dlsym(RTLD_DEFAULT, "MPL_gpu_query_pointer_attr") == NULL);
}

static void host_memory(void) {
  void* memory = NULL;
  CLAIM(MPL_gpu_malloc_host(&memory, 100) == MPL_SUCCESS && memory != NULL);
  if (memory) memset(memory, 1, 100);
  CLAIM(MPL_gpu_register_host(memory, 100) == MPL_SUCCESS);
  CLAIM(MPL_gpu_unregister_host(memory) == MPL_SUCCESS);
  CLAIM(MPL_gpu_free_host(memory) == MPL_SUCCESS);
}

static void refusals(void) {
  void* pointer = NULL;
  uintptr_t size = 0;
  int number = 0;
  MPL_gpu_ipc_mem_handle_t handle = {{0}, 0};
  CLAIM(MPL_gpu_malloc(&pointer, 1, 0) != MPL_SUCCESS);
  CLAIM(MPL_gpu_free(&number) != MPL_SUCCESS);
  CLAIM(MPL_gpu_get_buffer_bounds(&number, &pointer, &size) != MPL_SUCCESS);
  CLAIM(MPL_gpu_ipc_handle_create(&number, &handle) != MPL_SUCCESS);
  CLAIM(MPL_gpu_ipc_handle_map(handle, 0, &pointer) != MPL_SUCCESS);
  CLAIM(MPL_gpu_ipc_handle_unmap(&number) != MPL_SUCCESS);
  CLAIM(MPL_gpu_get_dev_id(0, &number) != MPL_SUCCESS);
  CLAIM(MPL_gpu_get_dev_handle(0, &number) != MPL_SUCCESS);
  CLAIM(MPL_gpu_query_support(NULL) != MPL_SUCCESS);
  CLAIM(MPL_gpu_init(NULL, NULL) != MPL_SUCCESS);
  CLAIM(MPL_gpu_malloc_host(NULL, 1) != MPL_SUCCESS);
  CLAIM(MPL_gpu_query_pointer_attr(&number, NULL) != MPL_SUCCESS);
}

int main(int argc, char** argv) {
  static const struct {
    const char* name;
    void (*run)(void);
  } scenarios[] = {{"no-runtime", no_runtime},
                   {"lifetime", lifetime},
                   {"pointers", pointers},
                   {"host-memory", host_memory},
                   {"refusals", refusals}};
  for (size_t i = 0; argc == 2 && i < sizeof scenarios / sizeof *scenarios; ++i) {
    if (strcmp(argv[1], scenarios[i].name) != 0) continue;
    scenarios[i].run();
    return failures != 0;
  }
  puts("no such scenario");
  return 2;
}
