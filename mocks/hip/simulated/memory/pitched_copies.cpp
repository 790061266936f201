// 2D and 3D copies. As in ROCm, each form is turned into the driver's 3D one.
// Evidence: clr 5.6.1 to 6.4.3, hip_memory.cpp.

#include "mocks/hip/simulated/devices/device_state.hpp"
#include "mocks/hip/simulated/images/array.hpp"
#include "mocks/hip/simulated/memory/copies.hpp"

namespace understudy::mocks::hip {
namespace {

constexpr size_t largest_pitch_bytes = INT32_MAX;

bool is_empty(const hipExtent& extent) {
  return extent.width == 0 || extent.height == 0 || extent.depth == 0;
}

/// Saturates, so that a copy which overflows is out of bounds.
size_t in_bytes(size_t elements, size_t element_bytes) {
  return multiply_add(elements, element_bytes).value_or(SIZE_MAX);
}

std::uint64_t base_of(const CopySide& side) {
  const std::uint64_t address = address_of(side.pointer);
  if (side.type != hipMemoryTypeUnified ||
      !releases::pitched_copy_by_pointers_doubles_host_offsets.in(rocm())) {
    return address;
  }
  const Allocation* owner = allocation_at(side.pointer);
  return owner == nullptr || is_device_memory(owner) ? address : 2 * address - owner->base();
}

/// A pitch or height of 0 means that the rows or slices lie back to back.
Access access_of(const CopySide& side, const hipExtent& extent, Use use) {
  if (side.type == hipMemoryTypeArray)
    return array_of(side.pointer).access(side.origin, extent, use);
  require(side.type == hipMemoryTypeHost || side.type == hipMemoryTypeDevice ||
          side.type == hipMemoryTypeUnified);
  require(side.pointer != nullptr);
  const size_t pitch = side.pitch_bytes != 0 ? side.pitch_bytes : extent.width;
  require(is_within(current_device().spec, "MaxPitch", side.pitch_bytes));
  const bool has_height = side.pitch_bytes != 0 && side.rows_per_slice != 0;
  const size_t rows = has_height ? side.rows_per_slice : extent.height;
  const auto slice_pitch = multiply_add(rows, pitch);
  require(pitch >= extent.width && rows >= extent.height && slice_pitch);

  const auto start = multiply_add(
      side.origin.z, *slice_pitch,
      multiply_add(side.origin.y, pitch, multiply_add(1, side.origin.x, base_of(side))));
  require(start.has_value());
  const Region region{*start, extent.width, extent.height, pitch, extent.depth, *slice_pitch};
  std::optional<Access> access =
      memory().access(address_of(side.pointer), region, use == Use::write);
  require(access && (!access->is_pageable() || side.type != hipMemoryTypeDevice));
  return *access;
}

PitchedCopy by_kind(hipMemcpyKind kind, const hipPitchedPtr& to, const hipPos& to_origin,
                    const hipPitchedPtr& from, const hipPos& from_origin, const hipExtent& extent) {
  return {
      {type_by_kind(kind, hipMemcpyDeviceToHost), to.ptr, to_origin, to.pitch, to.ysize},
      {type_by_kind(kind, hipMemcpyHostToDevice), from.ptr, from_origin, from.pitch, from.ysize},
      extent};
}

hipError_t copy_2d(void* dst, size_t dst_pitch, const void* src, size_t src_pitch, size_t width,
                   size_t height, hipMemcpyKind kind, hipStream_t stream, HostWaits waits) {
  require_known_kind(kind);
  stream_of(stream, hipErrorInvalidValue);
  if (releases::empty_2d_copy_is_checked.in(rocm())) {
    require(src != nullptr);
    require(src_pitch != 0 && src_pitch >= width, hipErrorInvalidPitchValue);
    require(dst != nullptr);
    require(dst_pitch != 0 && dst_pitch >= width, hipErrorInvalidPitchValue);
  }
  if (width == 0 || height == 0) return hipSuccess;
  require(width <= dst_pitch && width <= src_pitch, hipErrorInvalidPitchValue);
  return run_copy(by_kind(kind, {dst, dst_pitch, 0, 0}, {},
                          {const_cast<void*>(src), src_pitch, 0, 0}, {}, {width, height, 1}),
                  stream, waits);
}

// ROCm's own test of bounds compares volumes, in arithmetic that may wrap around, and so refuses
// some copies that would fit (5.7.1 to 6.3, ihipMemcpy3D_validate).
bool has_volume_for(const hipExtent& extent, const hipPitchedPtr& side, const hipPos& origin) {
  const Allocation* allocation = allocation_at(side.ptr);
  const size_t slice_bytes = side.xsize * side.ysize;
  if (allocation == nullptr || slice_bytes == 0) return true;
  const Allocation::Shape shape = allocation->shape.value_or(
      Allocation::Shape{side.xsize, side.ysize, allocation->size_bytes() / slice_bytes});
  return shape.pitch_bytes * (shape.rows - origin.y) * (shape.slices - origin.z) >=
         extent.width * extent.height * extent.depth;
}

/// Widths, and the offsets into an array, are then counted in its elements.
PitchedCopy with_arrays(const hipMemcpy3DParms& p) {
  require_known_kind(p.kind);
  PitchedCopy copy = by_kind(p.kind, p.dstPtr, p.dstPos, p.srcPtr, p.srcPos, p.extent);
  const size_t element_bytes =
      array_of(p.srcArray != nullptr ? p.srcArray : p.dstArray).element_bytes();
  for (const auto& [side, array] :
       {std::pair(&copy.to, p.dstArray), std::pair(&copy.from, p.srcArray)}) {
    if (array == nullptr) continue;
    require(array_of(array).element_bytes() == element_bytes);
    *side = {hipMemoryTypeArray,
             array,
             {in_bytes(side->origin.x, element_bytes), side->origin.y, side->origin.z}};
  }
  copy.extent.width = in_bytes(copy.extent.width, element_bytes);
  return copy;
}

PitchedCopy checked_3d(const hipMemcpy3DParms* p) {
  require(p != nullptr);
  require((p->srcArray == nullptr) != (p->srcPtr.ptr == nullptr));
  require((p->dstArray == nullptr) != (p->dstPtr.ptr == nullptr));
  require(p->srcPtr.pitch >= p->srcPtr.xsize && p->dstPtr.pitch >= p->dstPtr.xsize,
          hipErrorInvalidPitchValue);
  require(p->srcPtr.pitch < largest_pitch_bytes && p->dstPtr.pitch < largest_pitch_bytes);
  if (p->srcArray != nullptr || p->dstArray != nullptr) return with_arrays(*p);
  require(p->extent.width + p->srcPos.x <= p->srcPtr.pitch);
  require(p->extent.width + p->dstPos.x <= p->dstPtr.pitch);
  require_known_kind(p->kind);
  const PitchedCopy copy = by_kind(p->kind, p->dstPtr, p->dstPos, p->srcPtr, p->srcPos, p->extent);
  if (has_volume_for(p->extent, p->dstPtr, p->dstPos) &&
      has_volume_for(p->extent, p->srcPtr, p->srcPos)) {
    return copy;
  }
  // For the finding, if it really is out of bounds.
  access_of(copy.to, copy.extent, Use::write);
  access_of(copy.from, copy.extent, Use::read);
  throw ApiError{hipErrorInvalidValue};
}

/// What the driver's 2D and 3D descriptors have in common.
template <class Descriptor>
PitchedCopy first_slice_of(const Descriptor* d) {
  require(d != nullptr);
  const auto pointer = [](hipMemoryType type, const void* host, const void* device,
                          const void* array) {
    if (type == hipMemoryTypeArray) return array;
    return type == hipMemoryTypeHost || (type == hipMemoryTypeUnified && device == nullptr)
               ? host
               : device;
  };
  const void* to = pointer(d->dstMemoryType, d->dstHost, d->dstDevice, d->dstArray);
  const void* from = pointer(d->srcMemoryType, d->srcHost, d->srcDevice, d->srcArray);
  return {{d->dstMemoryType, to, {d->dstXInBytes, d->dstY, 0}, d->dstPitch, 0},
          {d->srcMemoryType, from, {d->srcXInBytes, d->srcY, 0}, d->srcPitch, 0},
          {d->WidthInBytes, d->Height, 1}};
}

PitchedCopy all_slices_of(const HIP_MEMCPY3D* d) {
  PitchedCopy copy = first_slice_of(d);
  copy.to.origin.z = d->dstZ;
  copy.to.rows_per_slice = d->dstHeight;
  copy.from.origin.z = d->srcZ;
  copy.from.rows_per_slice = d->srcHeight;
  copy.extent.depth = d->Depth;
  return copy;
}

Command command_of_pitched_copy(const PitchedCopy& copy) {
  const auto& [to, from, extent] = copy;
  if (is_empty(extent)) return {};
  return {Copy{}, {access_of(to, extent, Use::write), access_of(from, extent, Use::read)}};
}

}  // namespace

hipError_t run_copy(const PitchedCopy& copy, hipStream_t handle, HostWaits waits) {
  machine::Stream& stream = stream_of(handle);
  if (is_empty(copy.extent)) return hipSuccess;
  const Access to = access_of(copy.to, copy.extent, Use::write);
  const Access from = access_of(copy.from, copy.extent, Use::read);
  const auto is_on_host = [](const CopySide& side, const Access& access) {
    return side.type == hipMemoryTypeHost ||
           (side.type == hipMemoryTypeUnified && !is_device_memory(memory().allocation_of(access)));
  };
  if (to.is_pageable() || from.is_pageable() ||
      (is_on_host(copy.to, to) && is_on_host(copy.from, from))) {
    waits = HostWaits::yes;
  } else if (copy.to.type == hipMemoryTypeDevice && copy.from.type == hipMemoryTypeDevice &&
             releases::device_copy_returns_early.in(rocm())) {
    // Unlike for a plain copy, ROCm goes by what the program says that the memory is.
    waits = HostWaits::no;
  }
  return submit(stream, {Copy{}, {to, from}}, waits);
}

hipMemoryType type_by_kind(hipMemcpyKind kind, hipMemcpyKind only_this_side_on_host) {
  if (kind == hipMemcpyDefault) return hipMemoryTypeUnified;
  const bool on_host = kind == hipMemcpyHostToHost || kind == only_this_side_on_host;
  return on_host ? hipMemoryTypeHost : hipMemoryTypeDevice;
}

Command command_of_3d_copy(const hipMemcpy3DParms* parameters) {
  return command_of_pitched_copy(checked_3d(parameters));
}

Command command_of_3d_copy(const HIP_MEMCPY3D* parameters) {
  return command_of_pitched_copy(all_slices_of(parameters));
}

hipError_t Runtime::hipMemcpy2D(void* dst, size_t dst_pitch, const void* src, size_t src_pitch,
                                size_t width, size_t height, hipMemcpyKind kind) {
  return copy_2d(dst, dst_pitch, src, src_pitch, width, height, kind, nullptr, HostWaits::yes);
}

hipError_t Runtime::hipMemcpy2DAsync(void* dst, size_t dst_pitch, const void* src, size_t src_pitch,
                                     size_t width, size_t height, hipMemcpyKind kind,
                                     hipStream_t stream) {
  return copy_2d(dst, dst_pitch, src, src_pitch, width, height, kind, stream, HostWaits::no);
}

hipError_t Runtime::hipMemcpy3D(const hipMemcpy3DParms* p) {
  return run_copy(checked_3d(p), nullptr, HostWaits::yes);
}

hipError_t Runtime::hipMemcpy3DAsync(const hipMemcpy3DParms* p, hipStream_t stream) {
  return run_copy(checked_3d(p), stream, HostWaits::no);
}

#ifdef UNDERSTUDY_HIP_HAS_hipMemcpy3DPeer
namespace {

PitchedCopy between_devices(const hipMemcpy3DPeerParms* p) {
  require(p != nullptr);
  device_at(p->srcDevice);
  device_at(p->dstDevice);
  const hipMemcpy3DParms same{p->srcArray, p->srcPos, p->srcPtr, p->dstArray,
                              p->dstPos,   p->dstPtr, p->extent, hipMemcpyDeviceToDevice};
  return checked_3d(&same);
}

/// Where an array takes part, all widths are counted in its elements.
PitchedCopy copy_in_batch(const hipMemcpy3DBatchOp& copy) {
  size_t element_bytes = 1;
  for (const hipMemcpy3DOperand& side : {copy.src, copy.dst}) {
    require(side.type == hipMemcpyOperandTypePointer || side.type == hipMemcpyOperandTypeArray);
    if (side.type == hipMemcpyOperandTypeArray)
      element_bytes = array_of(side.op.array.array).element_bytes();
  }
  const auto side_of = [&](const hipMemcpy3DOperand& side) -> CopySide {
    if (side.type == hipMemcpyOperandTypeArray) {
      const hipOffset3D& at = side.op.array.offset;
      return {hipMemoryTypeArray, side.op.array.array, {in_bytes(at.x, element_bytes), at.y, at.z}};
    }
    const auto& rows = side.op.ptr;
    return {hipMemoryTypeUnified,
            rows.ptr,
            {},
            in_bytes(rows.rowLength != 0 ? rows.rowLength : copy.extent.width, element_bytes),
            rows.layerHeight};
  };
  return {side_of(copy.dst),
          side_of(copy.src),
          {in_bytes(copy.extent.width, element_bytes), copy.extent.height, copy.extent.depth}};
}

}  // namespace

hipError_t Runtime::hipMemcpy3DPeer(hipMemcpy3DPeerParms* p) {
  return run_copy(between_devices(p), nullptr, HostWaits::yes);
}

hipError_t Runtime::hipMemcpy3DPeerAsync(hipMemcpy3DPeerParms* p, hipStream_t stream) {
  return run_copy(between_devices(p), stream, HostWaits::no);
}

hipError_t Runtime::hipMemcpy3DBatchAsync(size_t count, hipMemcpy3DBatchOp* copies, size_t* failed,
                                          unsigned long long flags, hipStream_t stream) {
  require(count != 0 && copies != nullptr && flags == 0);
  std::vector<Command> commands;
  for (const hipMemcpy3DBatchOp& each : checked_array(copies, count)) {
    if (failed != nullptr) *failed = commands.size();
    commands.push_back(command_of_pitched_copy(copy_in_batch(each)));
  }
  if (failed != nullptr) *failed = SIZE_MAX;
  return submit_each(stream_of(stream), std::move(commands));
}
#endif

hipError_t Runtime::hipMemcpyParam2D(const hip_Memcpy2D* copy) {
  return run_copy(first_slice_of(copy), nullptr, HostWaits::yes);
}

hipError_t Runtime::hipDrvMemcpy2DUnaligned(const hip_Memcpy2D* copy) {
  return hipMemcpyParam2D(copy);
}

hipError_t Runtime::hipMemcpyParam2DAsync(const hip_Memcpy2D* copy, hipStream_t stream) {
  return run_copy(first_slice_of(copy), stream, HostWaits::no);
}

hipError_t Runtime::hipDrvMemcpy3D(const HIP_MEMCPY3D* copy) {
  return run_copy(all_slices_of(copy), nullptr, HostWaits::yes);
}

hipError_t Runtime::hipDrvMemcpy3DAsync(const HIP_MEMCPY3D* copy, hipStream_t stream) {
  return run_copy(all_slices_of(copy), stream, HostWaits::no);
}

}  // namespace understudy::mocks::hip
