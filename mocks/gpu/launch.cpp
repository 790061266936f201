// Evidence: LLVM's AMDGPU guide, "Initial Kernel Execution State" and "Code Object V5 Metadata";
// clr 6.3, rocvirtual.cpp.

#include "mocks/gpu/launch.hpp"

#include <algorithm>
#include <numeric>

namespace understudy::mocks::gpu {
namespace {

constexpr u64 queue_offset = 64;
constexpr u64 arguments_offset = 512;
constexpr u32 largest_stack_bytes = 131'056;
constexpr u32 largest_lds_bytes = 160 << 10;

void put(std::span<std::byte> bytes, u64 offset, u64 value, std::size_t size_bytes) {
  std::memcpy(&bytes[offset], &value, std::min(size_bytes, sizeof value));
}

u32 count_along(const Launch& launch, int axis) {
  return (launch.grid_threads[axis] - 1) / launch.block_threads[axis] + 1;
}

int dimensions_of(const Launch& launch) {
  return launch.grid_threads[2] > 1 ? 3 : launch.grid_threads[1] > 1 ? 2 : 1;
}

}  // namespace

u64 Launch::workgroup_count() const {
  u64 count = 0;
  const u64 plane = u64{count_along(*this, 0)} * count_along(*this, 1);
  return __builtin_mul_overflow(plane, count_along(*this, 2), &count) ? UINT64_MAX : count;
}

Triple Launch::workgroup_at(u64 number) const {
  const u64 row = number / count_along(*this, 0);
  return {static_cast<u32>(number % count_along(*this, 0)),
          static_cast<u32>(row % count_along(*this, 1)),
          static_cast<u32>(row / count_along(*this, 1))};
}

Triple Launch::size_of(const Triple& workgroup) const {
  Triple size{};
  for (int axis = 0; axis < 3; ++axis)
    size[axis] =
        std::min(block_threads[axis], grid_threads[axis] - workgroup[axis] * block_threads[axis]);
  return size;
}

KernelStart::KernelStart(const Launch& launch, Environment& environment) : launch_(launch) {
  const std::span<const std::byte> image = launch.program.image().bytes;
  const u64 at = launch.descriptor_offset;
  if (at < image.size() && sizeof descriptor_ <= image.size() - at)
    std::memcpy(&descriptor_, &image[at], sizeof descriptor_);
  // Code that takes arguments in registers begins with a part for firmware that does not load them.
  const u64 entry =
      at + descriptor_.entry_distance + (bits_at(descriptor_.preload, 0, 7) != 0 ? 256 : 0);
  if (!launch.program.has_code_at(entry) || descriptor_.lds_bytes > largest_lds_bytes ||
      launch.dynamic_lds_bytes > largest_lds_bytes ||
      descriptor_.stack_bytes > largest_stack_bytes) {
    throw Problem{Problem::fault, {}, "cannot start, since the kernel's descriptor is damaged"};
  }
  entry_ = static_cast<u32>(entry);
  // ROCm gives such a kernel a size that the program may set. Too little is not seen to fail there.
  const bool has_dynamic_stack =
      has_bit(descriptor_.properties, 11) || launch.kernel.has_dynamic_stack;
  stack_bytes_ = has_dynamic_stack ? largest_stack_bytes : descriptor_.stack_bytes;
  const int granule = launch.program.architecture() == gfx908 ? 4 : 8;
  vector_registers_ = granule * static_cast<int>(bits_at(descriptor_.resources_1, 0, 6) + 1);
  write_arguments(environment);
  write_packet();
  write_user_registers();
}

void KernelStart::write_packet() {
  put(packet_, 2, dimensions_of(launch_), 2);
  for (int axis = 0; axis < 3; ++axis) {
    put(packet_, 4 + 2 * axis, launch_.block_threads[axis], 2);
    put(packet_, 12 + 4 * axis, launch_.grid_threads[axis], 4);
  }
  put(packet_, 24, descriptor_.stack_bytes, 4);
  put(packet_, 28, lds_bytes(), 4);
  put(packet_, 32, launch_.image_address + launch_.descriptor_offset, 8);
  put(packet_, 40, packet_address + arguments_offset, 8);
  put(packet_, queue_offset + 0x40, shared_aperture >> 32, 4);
  put(packet_, queue_offset + 0x44, private_aperture >> 32, 4);
  if (!launch_.is_cooperative) return;
  grid_info_.resize(48);
  const GridOfMany& many = launch_.of_many;
  put(grid_info_, 0, many.counters, 8);
  put(grid_info_, 8, many.index, 4);
  put(grid_info_, 12, many.count, 4);
  put(grid_info_, 16, many.work_items_before, 8);
  put(grid_info_, 24, many.work_items_in_all, 8);
  put(grid_info_, 40, launch_.workgroup_count(), 4);
}

void KernelStart::write_arguments(Environment& environment) {
  const code_object::Kernel& kernel = launch_.kernel;
  const auto room_for = [&](const code_object::Argument& argument) {
    // Compilers load whole lines of arguments, and so read past the last.
    constexpr u64 slack_bytes = 256;
    const u64 start = arguments_offset + argument.offset_bytes;
    packet_.resize(std::max(packet_.size(), start + argument.size_bytes + slack_bytes));
    return std::span(packet_).subspan(start, argument.size_bytes);
  };
  room_for({0, kernel.argument_bytes});
  for (std::size_t index = 0; index < std::min(kernel.arguments.size(), launch_.arguments.size());
       ++index) {
    const std::span room = room_for(kernel.arguments[index]);
    std::copy_n(launch_.arguments[index].begin(),
                std::min(room.size(), launch_.arguments[index].size()), room.begin());
  }
  const auto value_of = [&](std::string_view name) -> u64 {
    const int axis = std::clamp(name.back() - 'x', 0, 2);
    if (name.starts_with("hidden_block_count"))
      return launch_.grid_threads[axis] / launch_.block_threads[axis];
    if (name.starts_with("hidden_group_size")) return launch_.block_threads[axis];
    if (name.starts_with("hidden_remainder"))
      return launch_.grid_threads[axis] % launch_.block_threads[axis];
    if (name == "hidden_grid_dims") return dimensions_of(launch_);
    if (name == "hidden_dynamic_lds_size") return launch_.dynamic_lds_bytes;
    if (name == "hidden_hostcall_buffer") return hostcall_address;
    if (name == "hidden_printf_buffer") return printf_buffer_address;
    if (name == "hidden_heap_v1") return environment.heap();
    if (name == "hidden_multigrid_sync_arg") return launch_.is_cooperative ? grid_info_address : 0;
    if (name == "hidden_queue_ptr") return packet_address + queue_offset;
    if (name == "hidden_shared_base") return shared_aperture >> 32;
    return name == "hidden_private_base" ? private_aperture >> 32 : 0;
  };
  for (const auto& [name, argument] : kernel.hidden_arguments) {
    if (argument.size_bytes != 0) put(room_for(argument), 0, value_of(name), argument.size_bytes);
  }
}

void KernelStart::write_user_registers() {
  const auto add_if = [&](int property, std::initializer_list<u64> pairs) {
    if (!has_bit(descriptor_.properties, property)) return;
    for (const u64 pair : pairs)
      user_registers_.insert(user_registers_.end(), {bits_at(pair, 0, 32), bits_at(pair, 32, 32)});
  };
  constexpr u64 swizzled = u64{1} << 63;
  add_if(0, {stack_buffer | swizzled, UINT32_MAX});
  add_if(1, {packet_address});
  add_if(2, {packet_address + queue_offset});
  add_if(3, {packet_address + arguments_offset});
  add_if(4, {0});  // the dispatch's number
  add_if(5, {0});  // the base of flat scratch, which no address here depends on
  if (has_bit(descriptor_.properties, 6)) user_registers_.push_back(descriptor_.stack_bytes);
  for (u32 word = 0; word < bits_at(descriptor_.preload, 0, 7); ++word) {
    const u64 offset = arguments_offset + u64{4} * (bits_at(descriptor_.preload, 7, 9) + word);
    u32& value = user_registers_.emplace_back();
    if (offset + 4 <= packet_.size()) std::memcpy(&value, &packet_[offset], 4);
  }
  user_registers_.resize(bits_at(descriptor_.resources_2, 1, 5));
}

void KernelStart::start_wave(Wave& wave, const Triple& workgroup, const Triple& size,
                             u32 index) const {
  wave.scalars.fill(0);
  u32* next = std::ranges::copy(user_registers_, wave.scalars.data()).out;
  for (int axis = 0; axis < 3; ++axis) {
    if (has_bit(descriptor_.resources_2, 7 + axis)) *next++ = workgroup[axis];
  }
  const u32 threads = size[0] * size[1] * size[2];
  if (has_bit(descriptor_.resources_2, 10))
    *next = (index == 0 ? 1U << 31 : 0) | (threads + lane_count - 1) / lane_count;
  const u32 first = index * lane_count;
  wave.set_pair(place::exec,
                all_lanes >> (lane_count - std::min<u32>(threads - first, lane_count)));
  const u32 resources = descriptor_.resources_1;
  wave.set_mode(bits_at(resources, 12, 8) | bits_at(resources, 21, 1) << 8 |
                bits_at(resources, 23, 1) << 9);

  // So that a kernel which reads a register before it writes it gives one result for one seed.
  std::fill_n(wave.vectors.begin(), std::min(vector_registers_, 256), Lanes{});
  const bool packs_ids = launch_.program.architecture() != gfx908;
  if (threads == size[0]) {
    std::iota(wave.vectors[0].begin(), wave.vectors[0].end(), first);
  } else {
    Triple id{first % size[0], first / size[0] % size[1], first / size[0] / size[1]};
    const u32 last_axis = bits_at(descriptor_.resources_2, 11, 2);
    for (int lane = 0; lane < lane_count; ++lane) {
      for (u32 axis = 0; axis <= std::min(last_axis, 2U); ++axis)
        wave.vectors[packs_ids ? 0 : axis][lane] |= id[axis] << (packs_ids ? 10 * axis : 0);
      for (int axis = 0; ++id[axis] == size[axis] && axis < 2; ++axis) id[axis] = 0;
    }
  }
  wave.next = entry_;
  wave.state = Wave::State::running;
  wave.indexed_operands = 0;
  wave.stack.clear();
  wave.waiting = {};
  wave.steps = 0;
}

}  // namespace understudy::mocks::gpu
