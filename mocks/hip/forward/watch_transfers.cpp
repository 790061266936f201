// Copies and fills. One that touches freed memory or leaves its allocation gets the simulator's
// answer in place of the call, since a real runtime may fault on it.

#include <string>

#include "mocks/hip/forward/call.hpp"

namespace understudy::mocks::hip::forward {
namespace {

/// The destination, and for a copy the source. One that starts at 0 is left out, as an array is.
using Sides = std::array<Region, 2>;

bool is_well_formed(const Region& region) {
  return region.start != 0 && region.width_bytes != 0 && region.rows != 0 && region.slices != 0 &&
         (region.rows == 1 || region.row_pitch_bytes >= region.width_bytes) &&
         (region.slices == 1 || region.slice_pitch_bytes >= region.rows * region.row_pitch_bytes);
}

// Inline, since each frame under the call site costs time to unwind.
[[gnu::always_inline]] inline Status transfer(Call& call, const Sides& sides) {
  Command command;
  command.accesses.reserve(sides.size());
  const std::shared_ptr<Stream> stream = call.stream();
  bool is_all_elsewhere = true;
  bool touches_host = false;
  for (const Region& side : sides) {
    if (!is_well_formed(side)) continue;
    const Allocation* memory = call.watch.memory.find(side.start);
    const auto access = Allocations::access(memory, side, &side == sides.data());
    if (!access) return hipErrorInvalidValue;
    if (access->is_pageable()) memory = nullptr;
    touches_host |= memory == nullptr || memory->kind != MemoryKind::device;
    if (memory == nullptr) continue;
    command.accesses.push_back(*access);
    is_all_elsewhere &= !stream || memory->device != stream->device;
  }
  // ROCm moves such a copy to the null stream of the memory's device, which orders it further.
  if (is_all_elsewhere) command.accesses.clear();
  const Status status = call.submit(command);
  // Fills, and copies within device memory, may return early.
  const bool is_copy = sides[1].start != 0;
  if (is_copy && touches_host && call.name().find("Async") == std::string_view::npos) {
    call.watch.streams.host_waited_for({command.position});
  }
  return status;
}

Watcher transfers(Sides (*sides_of)(const Call&)) {
  return [sides_of](Call& call) { return transfer(call, sides_of(call)); };
}

Sides of_copy(const Call& call) {
  return {Region{call[0].word(), call[2].word()}, Region{call[1].word(), call[2].word()}};
}

Sides of_peer_copy(const Call& call) {
  return {Region{call[0].word(), call[4].word()}, Region{call[2].word(), call[4].word()}};
}

Sides of_2d_copy(const Call& call) {
  return {Region{call[0].word(), call[4].word(), call[5].word(), call[1].word()},
          Region{call[2].word(), call[4].word(), call[5].word(), call[3].word()}};
}

Region box(const Value& pitched, const Value& extent) {
  const std::uint64_t pitch = pitched.field("pitch").word();
  return {pitched.field("ptr").word(),   extent.field("width").word(),
          extent.field("height").word(), pitch,
          extent.field("depth").word(),  pitch * pitched.field("ysize").word()};
}

Region moved(Region region, std::uint64_t x_bytes, std::uint64_t row, std::uint64_t slice) {
  if (region.start != 0) region.start += x_bytes + region.row_offset(slice, row);
  return region;
}

Sides of_3d_copy(const Call& call) {
  if (call[0].word() == 0) return {};
  const Value copy = call[0].pointee();
  // With an array, widths count its elements.
  if (copy.field("srcArray").word() != 0 || copy.field("dstArray").word() != 0) return {};
  const auto side = [&](const char* pointer, const char* position) {
    const Value at = copy.field(position);
    return moved(box(copy.field(pointer), copy.field("extent")), at.field("x").word(),
                 at.field("y").word(), at.field("z").word());
  };
  return {side("dstPtr", "dstPos"), side("srcPtr", "srcPos")};
}

template <bool has_depth>
Sides of_driver_copy(const Call& call) {
  if (call[0].word() == 0) return {};
  const Value copy = call[0].pointee();
  const auto side = [&](const std::string& prefix) -> Region {
    const auto word = [&](const char* name) { return copy.field(prefix + name).word(); };
    const Value type = copy.field(prefix + "MemoryType");
    if (type.is("hipMemoryTypeArray")) return {};
    const Region region{word(type.is("hipMemoryTypeHost") ? "Host" : "Device"),
                        copy.field("WidthInBytes").word(),
                        copy.field("Height").word(),
                        word("Pitch"),
                        has_depth ? copy.field("Depth").word() : 1,
                        has_depth ? word("Pitch") * word("Height") : 0};
    return moved(region, word("XInBytes"), word("Y"), has_depth ? word("Z") : 0);
  };
  return {side("dst"), side("src")};
}

template <int element_bytes>
Sides of_fill(const Call& call) {
  return {Region{call[0].word(), call[2].word() * element_bytes}};
}

Sides of_2d_fill(const Call& call) {
  return {Region{call[0].word(), call[3].word(), call[4].word(), call[1].word()}};
}

Sides of_3d_fill(const Call& call) {
  Region region = box(call[0], call[2]);
  // Where the rows have no gap, ROCm leaves none between slices, and CUDA does.
  if (region.row_pitch_bytes == region.width_bytes) region.slices = std::min(region.slices, 1UL);
  return {region};
}

/// It also orders the null stream of another device.
Status copy_to_peer(Call& call) {
  const Status status = transfer(call, of_peer_copy(call));
  call.watch.streams.lose_track();
  return status;
}

}  // namespace

void add_transfer_watchers(Watchers& watchers) {
  watchers.add(transfers(of_copy), {"hipMemcpy", "hipMemcpyAsync", "hipMemcpyWithStream",
                                    "hipMemcpyHtoD", "hipMemcpyHtoDAsync", "hipMemcpyDtoH",
                                    "hipMemcpyDtoHAsync", "hipMemcpyDtoD", "hipMemcpyDtoDAsync"});
  watchers.add(transfers(of_peer_copy), {"hipMemcpyPeerAsync"});
  watchers.add(transfers(of_2d_copy), {"hipMemcpy2D", "hipMemcpy2DAsync"});
  watchers.add(transfers(of_3d_copy), {"hipMemcpy3D", "hipMemcpy3DAsync"});
  watchers.add(transfers(of_driver_copy<false>),
               {"hipMemcpyParam2D", "hipMemcpyParam2DAsync", "hipDrvMemcpy2DUnaligned"});
  watchers.add(transfers(of_driver_copy<true>), {"hipDrvMemcpy3D", "hipDrvMemcpy3DAsync"});
  watchers.add(transfers(of_fill<1>),
               {"hipMemset", "hipMemsetAsync", "hipMemsetD8", "hipMemsetD8Async"});
  watchers.add(transfers(of_fill<2>), {"hipMemsetD16", "hipMemsetD16Async"});
  watchers.add(transfers(of_fill<4>), {"hipMemsetD32", "hipMemsetD32Async"});
  watchers.add(transfers(of_2d_fill), {"hipMemset2D", "hipMemset2DAsync"});
  watchers.add(transfers(of_3d_fill), {"hipMemset3D", "hipMemset3DAsync"});
  watchers.emplace("hipMemcpyPeer", copy_to_peer);
}

}  // namespace understudy::mocks::hip::forward
