#pragma once

// What the hardware and ROCm set up before a kernel's first instruction.

#include <span>
#include <understudy/code_object.hpp>

#include "mocks/gpu/program.hpp"
#include "mocks/gpu/wave.hpp"

namespace understudy::mocks::gpu {

/// Where a launch finds what the runtime made for it.
inline constexpr u64 packet_address = 0xf000'0000'0000;
inline constexpr u64 grid_info_address = packet_address + (u64{1} << 32);
inline constexpr u64 hostcall_address = packet_address + (u64{2} << 32);
inline constexpr u64 printf_buffer_address = packet_address + (u64{3} << 32);

/// One device's part of a launch on several.
struct GridOfMany {
  u64 counters = 0;  // the address of 8 zero bytes that all of them reach
  u32 index = 0;
  u32 count = 0;
  u64 work_items_before = 0;
  u64 work_items_in_all = 0;
};

struct Launch {
  [[nodiscard]] u64 workgroup_count() const;
  [[nodiscard]] Triple workgroup_at(u64 number) const;
  /// The last one along an axis may be cut short.
  [[nodiscard]] Triple size_of(const Triple& workgroup) const;

  Program& program;
  const code_object::Kernel& kernel;
  u64 descriptor_offset;
  u64 image_address;
  Triple grid_threads;
  Triple block_threads;
  u32 dynamic_lds_bytes = 0;
  std::span<const std::vector<std::byte>> arguments;
  bool is_cooperative = false;
  GridOfMany of_many;

  u64 resident_workgroups = 1;  // as many as the device holds at once
  u64 seed = 0;
  u64 start_ns = 0;
  u32 clock_khz = 1'000'000;
  u32 wall_clock_khz = 100'000;
  int most_threads = 1;  // of the host
  bool tracks_lds_contents = false;
};

class KernelStart {
 public:
  /// Throws Problem for a descriptor that is damaged.
  KernelStart(const Launch& launch, Environment& environment);

  /// The dispatch packet, the queue and the arguments, at `packet_address`.
  [[nodiscard]] std::span<std::byte> packet() { return packet_; }
  /// What a cooperative launch synchronises by, at `grid_info_address`. Empty for any other.
  [[nodiscard]] std::span<std::byte> grid_info() { return grid_info_; }
  [[nodiscard]] u32 lds_bytes() const { return descriptor_.lds_bytes + launch_.dynamic_lds_bytes; }
  /// For each work-item.
  [[nodiscard]] u32 stack_bytes() const { return stack_bytes_; }
  [[nodiscard]] u32 entry() const { return entry_; }
  [[nodiscard]] int vector_registers() const { return vector_registers_; }

  void start_wave(Wave& wave, const Triple& workgroup, const Triple& size, u32 index) const;

 private:
  /// LLVM's AMDGPU guide, "Kernel Descriptor".
  struct Descriptor {
    u32 lds_bytes;
    u32 stack_bytes;
    u64 unused;
    i64 entry_distance;
    std::array<u32, 6> more_unused;
    u32 resources_1;
    u32 resources_2;
    u16 properties;
    u16 preload;
    u32 last_unused;
  };

  void write_packet();
  void write_arguments(Environment& environment);
  void write_user_registers();

  const Launch& launch_;
  Descriptor descriptor_{};
  u32 entry_ = 0;
  u32 stack_bytes_ = 0;
  int vector_registers_ = 0;
  std::vector<std::byte> packet_;
  std::vector<std::byte> grid_info_;
  std::vector<u32> user_registers_;
};

}  // namespace understudy::mocks::gpu
