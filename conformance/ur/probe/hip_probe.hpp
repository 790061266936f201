#pragma once

// What the cases ask of HIP, to see where an effect landed. No HIP type appears here, so only
// hip_probe.cpp is compiled for each ABI and platform.

#include <array>
#include <cstddef>
#include <cstdint>
#include <set>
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
  std::uint32_t memory_clock_khz;
  std::uint32_t memory_bus_bits;
  std::uint32_t registers_per_block;
  std::uint64_t constant_memory_bytes;
  bool corrects_errors;
  bool has_doubles;
  bool has_64_bit_atomics;
  bool has_managed_memory;
  bool shares_managed_memory_concurrently;
  bool reaches_pageable_memory;
  std::array<std::size_t, 2> max_image_2d;
  std::array<std::size_t, 3> max_image_3d;
  int most_urgent_priority;
  int least_urgent_priority;
};

struct KernelFacts {
  std::size_t max_threads_per_block;
  std::size_t shared_bytes;
  std::size_t private_bytes;
  std::uint32_t registers;
};

/// The hints on a range of managed memory. A place is an ordinal, or one of these two.
struct RangeFacts {
  static constexpr int host = -1;
  static constexpr int nowhere = -2;

  bool is_read_mostly = false;
  int preferred_place = nowhere;
  std::set<int> accessed_by = {};
  int prefetched_to = nowhere;
  bool is_coherent = true;

  friend bool operator==(const RangeFacts&, const RangeFacts&) = default;
};

struct TextureFacts {
  enum class Edge : std::uint8_t { wrap, clamp, mirror, border };  // as HIP numbers them

  std::array<Edge, 3> edges;
  bool is_linear;
  bool has_normalized_coordinates;
  bool reads_integers;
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

  virtual KernelFacts kernel_facts(int ordinal, const void* binary, const char* name) = 0;
  virtual RangeFacts range_facts(const void* memory, std::size_t size_bytes) = 0;
  virtual TextureFacts texture_facts(std::uintptr_t texture) = 0;
  virtual void read_first_row(void* destination, std::uintptr_t array, std::size_t size_bytes) = 0;
  /// A file descriptor for `size_bytes` of that device's memory, which start with these bytes.
  virtual int exported_file(int ordinal, std::size_t size_bytes, const void* start,
                            std::size_t start_bytes) = 0;
  virtual void add_fill_to_graph(void* graph, void* memory, std::uint8_t value,
                                 std::size_t size_bytes) = 0;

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
