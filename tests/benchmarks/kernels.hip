#include "tests/benchmarks/algorithms.hpp"

#define KERNEL extern "C" __attribute__((global)) void

ON_BOTH unsigned place() { return __builtin_amdgcn_workitem_id_x(); }
ON_BOTH unsigned thread() { return __builtin_amdgcn_workgroup_id_x() * block_threads + place(); }

ON_BOTH void barrier() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

KERNEL arithmetic(float* to, const float*) { to[thread()] = hits_of(thread()); }

KERNEL memory(float* to, const float* from) { to[thread()] = from[thread()] * 2 + 1; }

KERNEL barriers(float* to, const float* from) {
  __attribute__((shared)) float ring[block_threads];
  float value = from[thread()];
  for (unsigned step = 0; step < diffusion_steps; ++step) {
    ring[place()] = value;
    barrier();
    value = diffused(ring, place());
    barrier();
  }
  to[thread()] = value;
}
