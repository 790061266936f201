#pragma once

// What one work-item does, for both the GPU's compiler and the CPU's.

#ifdef __HIP__
#define ON_BOTH __attribute__((device)) inline
#else
#define ON_BOTH inline
#endif

inline constexpr unsigned block_threads = 256;
inline constexpr unsigned diffusion_steps = 32;

/// Draws points with a random generator, and counts those inside the unit circle.
ON_BOTH float hits_of(unsigned thread) {
  unsigned state = thread * 2654435761U + 1;
  const auto next = [&] {
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
    return static_cast<float>(state >> 8) / (1 << 24);
  };
  unsigned hits = 0;
  for (int point = 0; point < 500; ++point) {
    const float x = next();
    const float y = next();
    hits += x * x + y * y < 1 ? 1 : 0;
  }
  return static_cast<float>(hits);
}

ON_BOTH float diffused(const float* ring, unsigned place) {
  return (ring[(place - 1) % block_threads] + ring[place] * 2 + ring[(place + 1) % block_threads]) /
         4;
}
