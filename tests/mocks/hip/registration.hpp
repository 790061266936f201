#pragma once

// What a program that hipcc built calls as it is loaded.

#include <hip/hip_runtime_api.h>

#include <cstdint>

extern "C" {
// NOLINTBEGIN(bugprone-reserved-identifier): only the compiler's own code declares these.
void** __hipRegisterFatBinary(const void*);
void __hipUnregisterFatBinary(void**);
void __hipRegisterFunction(void**, const void*, char*, const char*, unsigned, void*, void*, dim3*,
                           dim3*, int*);
void __hipRegisterVar(void**, void*, char*, char*, int, size_t, int, int);
// NOLINTEND(bugprone-reserved-identifier)
}

inline void** register_program(const void* image) {
  const struct {
    std::uint32_t magic;
    std::uint32_t version;
    const void* image;
  } wrapper{0x48495046, 1, image};
  return __hipRegisterFatBinary(&wrapper);
}
