#pragma once

// What the cases ask of HIP, to see where an effect landed. No HIP type appears here, so only
// hip_probe.cpp is compiled for each ABI and platform.

#include <array>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>

namespace understudy::conformance::ur {

enum class MemoryKind : std::uint8_t { pageable, host, device, shared };

struct PointerFacts {
  MemoryKind kind;
  int ordinal;  // of the owner; means nothing for pageable memory
};

struct DeviceFacts {
  std::string name;
  std::string architecture;
  std::string pci_address;
  std::array<std::uint8_t, 16> uuid;
  std::uint64_t memory_bytes;
  std::uint64_t shared_memory_bytes;
  std::uint64_t l2_cache_bytes;
  std::array<std::size_t, 3> max_block_threads;
  std::array<std::size_t, 3> max_grid_blocks;
  std::size_t max_threads_per_block;
  std::uint32_t multiprocessors;
  std::uint32_t warp_size;
  std::uint32_t clock_khz;
  bool integrated;
};

/// A HIP call of the probe itself failed.
class ProbeError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Only `make_current` changes the calling thread's device. Streams and events are HIP's own.
class HipProbe {
 public:
  virtual ~HipProbe() = default;

  virtual int device_count() = 0;
  virtual void make_current(int ordinal) = 0;
  virtual DeviceFacts device_facts(int ordinal) = 0;
  virtual std::uint64_t free_memory_bytes(int ordinal) = 0;

  virtual bool can_access_peer(int from, int to) = 0;
  virtual bool has_peer_atomics(int from, int to) = 0;
  virtual bool peer_is_enabled(int from, int to) = 0;

  virtual PointerFacts pointer_facts(const void* pointer) = 0;
  /// Waits for no stream but the null stream.
  virtual void copy(void* destination, const void* source, std::size_t size_bytes) = 0;
  virtual void synchronize_every_device() = 0;

  virtual void* create_stream(int ordinal) = 0;
  virtual void destroy_stream(void* stream) = 0;
  virtual bool stream_is_on(void* stream, int ordinal) = 0;
  /// Lower is more urgent.
  virtual int stream_priority(void* stream) = 0;
  virtual void enqueue_fill(void* stream, void* memory, std::uint8_t value,
                            std::size_t size_bytes) = 0;

  virtual void* record_event(void* stream, int ordinal) = 0;
  virtual void destroy_event(void* event) = 0;
  virtual void synchronize_event(void* event) = 0;
};

HipProbe& hip_probe();

}  // namespace understudy::conformance::ur
