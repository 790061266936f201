// A kernel with a bug: the last workgroup has more threads than there are values left.

#include <hip/hip_runtime.h>

__global__ void fill(float* values, float value) {
  values[blockIdx.x * blockDim.x + threadIdx.x] = value;
}

int main() {
  constexpr int count = 100;
  float* values = nullptr;
  if (hipMalloc(&values, count * sizeof(float)) != hipSuccess) return 1;
  fill<<<2, 64>>>(values, 1);
  return hipFree(values) == hipSuccess ? 0 : 1;
}
