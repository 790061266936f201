// What the tests of launches and of findings run. A test looks for the remark after a line.

#include <hip/hip_cooperative_groups.h>
#include <hip/hip_runtime.h>

#define KERNEL extern "C" __global__ void

static __device__ unsigned thread() { return blockIdx.x * blockDim.x + threadIdx.x; }

KERNEL place(uint3* to) {
  const uint3 own{blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
                  blockIdx.z * blockDim.z + threadIdx.z};
  to[(own.z * gridDim.y * blockDim.y + own.y) * gridDim.x * blockDim.x + own.x] = own;
}

KERNEL fill(int* to, int value, int stride) {
  to[thread() * stride] = value;  // the store of fill
}

KERNEL copy(int* to, const int* from) {
  to[thread()] = from[thread()];  // the load of copy
}

KERNEL sum(int* total, const int* values, bool has_barriers) {
  extern __shared__ int partial[];
  partial[threadIdx.x] = values[thread()];  // the first store of sum
  for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    if (has_barriers) __syncthreads();
    if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
  }
  if (threadIdx.x == 0) atomicAdd(total, partial[0]);
}

KERNEL count_without_atomics(int* total) {
  if (threadIdx.x == 0) *total += 1;
}

KERNEL fill_bytes(char* to) {
  to[threadIdx.x * gridDim.x + blockIdx.x] = static_cast<char>(blockIdx.x + 1);
}

KERNEL across_lanes(int* to) {
  const int lane = threadIdx.x;
  to[lane] = __shfl(lane, 63 - lane);
  to[64 + lane] = __shfl_xor(lane, 5);
  to[128 + lane] = __popcll(__ballot(lane % 3 == 0) & ((1ULL << lane) - 1));
  to[192 + lane] = __builtin_amdgcn_update_dpp(-1, lane, 0x112, 0xf, 0xf, false);
  to[256 + lane] = __builtin_amdgcn_ds_swizzle(lane, 0x1f | 1 << 10);
}

KERNEL atomics(int* numbers, float* real, unsigned long long* wide) {
  __shared__ unsigned counter;
  if (threadIdx.x == 0) counter = 0;
  __syncthreads();
  atomicInc(&counter, 1000);
  __syncthreads();
  atomicMax(&numbers[0], static_cast<int>(thread()));
  atomicMin(&numbers[1], -static_cast<int>(counter));
  while (true) {
    const int old = atomicAdd(&numbers[2], 0);
    if (atomicCAS(&numbers[2], old, old + 2) == old) break;
  }
  unsafeAtomicAdd(real, 0.5F);
  atomicAdd(wide, 1ULL << 32);
}

KERNEL multiply(float* product, const float* a, const float* b) {
  using Four = float __attribute__((vector_size(16)));
  const int column = threadIdx.x % 16;
  const int group = threadIdx.x / 16;
  const Four sums = __builtin_amdgcn_mfma_f32_16x16x4f32(a[column * 4 + group],
                                                         b[group * 16 + column], Four{}, 0, 0, 0);
  for (int row = 0; row < 4; ++row) product[(group * 4 + row) * 16 + column] = sums[row];
}

__device__ int base = 40;
__constant__ int steps[2] = {1, 2};
__managed__ int shared_with_host = 5;
static __device__ __noinline__ int fibonacci(int number) {
  return number < 2 ? number : fibonacci(number - 1) + fibonacci(number - 2);
}
static __device__ __noinline__ int offset(int number) {
  return base + steps[number % 2] + shared_with_host;
}
__device__ int (*functions[2])(int) = {fibonacci, offset};

KERNEL call(int* to) { to[threadIdx.x] = functions[threadIdx.x % 2](threadIdx.x); }

KERNEL mathematics(double* to, double x) {
  const auto narrow = static_cast<float>(x);
  const double all[] = {sin(x),       exp(1 / x),       log(x),       pow(x, 0.3),
                        cosf(narrow), expf(1 / narrow), logf(narrow), __sinf(1 / narrow)};
  for (const double each : all) *to++ = each;
}

KERNEL greet(int number) {
  printf("%s %d of %u: %5.2f %*x%%\n", "a text that needs more than one packet of fifty-six bytes",
         number, blockDim.x, 1.5, 4, 255);
}

KERNEL insist(int number) {
  assert(number == 1);  // the assertion
}

KERNEL allocate(int** blocks) {
  blocks[thread()] = static_cast<int*>(malloc(64));
  blocks[thread()][15] = thread();
}

KERNEL release(int* to, int** blocks) {
  to[thread()] = blocks[thread()][15];
  free(blocks[thread()]);
}

KERNEL rotate(int* values) {
  const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
  const int next = values[(thread() + 64) % (gridDim.x * blockDim.x)];
  grid.sync();
  values[thread()] = next;
}

KERNEL rotate_across_devices(int* values) {
  const cooperative_groups::multi_grid_group all = cooperative_groups::this_multi_grid();
  const int next = values[(all.thread_rank() + 64) % all.size()];
  all.sync();
  values[all.thread_rank()] = next;
}

KERNEL add_unsafely(float* total) { unsafeAtomicAdd(total, 1.0F); }

KERNEL await(volatile int* flag, int* to, const int* from) {
  while (*flag == 0) {  // the wait
  }
  __threadfence_system();
  to[thread()] = from[thread()];
}

KERNEL publish(int* flag, int* data) {
  data[thread()] = 7;
  __threadfence_system();
  __syncthreads();
  if (threadIdx.x == 0) atomicExch_system(flag, 1);
}

KERNEL count(int* total, bool clears_it) {
  if (clears_it) atomicExch(total, 0);
  atomicAdd(total, 1);
}

template <class Bins>
__device__ void count_in(Bins bins, int* to, int barriers) {
  bins[threadIdx.x] = 0;
  if (barriers & 1) __syncthreads();
  atomicAdd(&bins[127 - threadIdx.x], 1);
  if (barriers & 2) __syncthreads();
  to[threadIdx.x] = bins[threadIdx.x];
}

KERNEL histogram(int* to, int* bins_in_memory, int barriers) {
  __shared__ int bins[128];
  if (bins_in_memory != nullptr) return count_in(bins_in_memory, to, barriers);
  count_in(bins, to, barriers);
}

KERNEL maximum_under_a_lock(int* state) {
  const int own = static_cast<int>(thread());
  if (own > state[0]) atomicMax(&state[0], own);
  if (threadIdx.x % 64 != 0) return;
  while (atomicCAS(&state[1], 0, 1) != 0) {
  }
  ++state[2];
  __hip_atomic_store(&state[1], 0, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_AGENT);
}

KERNEL count_in_lds(int* to, unsigned cleared) {
  __shared__ int counts[2];
  if (threadIdx.x < cleared - blockIdx.x) counts[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&counts[threadIdx.x % 2], 1);  // the count
  __syncthreads();
  to[thread()] = counts[threadIdx.x % 2];
}

KERNEL hand_over_in_lds(int* to) {
  __shared__ volatile int flag, value;
  if (threadIdx.x == 0) flag = 0;
  __syncthreads();
  if (threadIdx.x == 64) {
    value = 9;
    flag = 1;
  } else if (threadIdx.x == 0) {
    while (flag == 0) {
    }
    *to = value;
  }
}

KERNEL spin(int forever) {
  while (forever != 0) asm volatile("");
}

KERNEL delay(long long ticks) {
  for (const long long start = wall_clock64(); wall_clock64() - start < ticks;) {
  }
}

KERNEL churn(unsigned* to, int rounds) {
  unsigned value = thread();
  for (int round = 0; round < rounds; ++round) value = value * 1664525 + 1013904223 ^ value >> 7;
  to[thread()] = blockIdx.x < 20 ? value : value + atomicAdd(&to[gridDim.x * blockDim.x], 1);
}

KERNEL index_stack(int* to, int index) {
  volatile int own[4] = {};
  *to = own[index];
}

KERNEL run_word(int which) {
  if (which == 0) asm volatile("s_movk_i32 m0, 0x7e50");
  if (which == 1) asm volatile("s_movk_i32 m0, 0x7e51");
}

KERNEL copy_quads(int4* to, const int4* from) {
  const int4 quad = from[threadIdx.x];
  to[threadIdx.x] = {quad.w, quad.z, quad.y, quad.x};
}
