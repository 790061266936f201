// Prints the number of devices, and forgets to free its memory.

#include <hip/hip_runtime_api.h>
#include <stdio.h>

int main(void) {
  int count = 0;
  void* memory = NULL;
  if (hipGetDeviceCount(&count) != hipSuccess || hipMalloc(&memory, 64) != hipSuccess) return 3;
  printf("%d\n", count);
  return 0;
}
