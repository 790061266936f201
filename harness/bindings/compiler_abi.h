#pragma once

// What hipcc's start-up code calls. The runtime exports these, but no header declares them.

#include <hip/hip_runtime_api.h>

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {
void** __hipRegisterFatBinary(const void* wrapper);
void __hipUnregisterFatBinary(void** binary);
void __hipRegisterFunction(void** binary, const void* host_stub, char* device_function,
                           const char* name, unsigned int thread_limit, void* thread_index,
                           void* block_index, dim3* block, dim3* grid, int* warp_size);
void __hipRegisterVar(void** binary, void* variable, char* host_name, char* device_name,
                      int is_extern, size_t size, int is_constant, int is_global);
void __hipRegisterManagedVar(void* binary, void** pointer, void* initial_value, const char* name,
                             size_t size, unsigned int alignment);
void __hipRegisterSurface(void** binary, void* variable, char* host_name, char* device_name,
                          int type, int is_extern);
void __hipRegisterTexture(void** binary, void* variable, char* host_name, char* device_name,
                          int type, int normalized, int is_extern);
}
// NOLINTEND(bugprone-reserved-identifier)
