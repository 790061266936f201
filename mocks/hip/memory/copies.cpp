// Copies of one run of bytes. The pointers decide the direction, not the kind.
// Evidence: clr 6.3, hip_memory.cpp and hip_peer.cpp.

#include "mocks/hip/memory/copies.hpp"

namespace understudy::mocks::hip {
namespace {

// Newer headers make the source of a copy to a device const.
template <class Source>
Source source_type_of(hipError_t (*)(hipDeviceptr_t, Source, size_t));
using HostSource = decltype(source_type_of(&Runtime::hipMemcpyHtoD));

HostWaits host_waits(const Allocation* to, const Allocation* from, HostWaits asked) {
  if (to == nullptr || from == nullptr) return HostWaits::yes;
  const bool on_host = !is_device_memory(to) && !is_device_memory(from);
  if (on_host && releases::host_to_host_copy_waits.in(rocm())) return HostWaits::yes;
  const bool on_one_device =
      is_device_memory(to) && is_device_memory(from) && to->device == from->device;
  return on_one_device && releases::device_copy_returns_early.in(rocm()) ? HostWaits::no : asked;
}

hipError_t copy(void* dst, const void* src, size_t size, hipMemcpyKind kind,
                machine::Stream& stream, HostWaits asked) {
  if (size == 0) return hipSuccess;
  require(dst != nullptr && src != nullptr);
  require_known_kind(kind);
  const machine::Access to = checked({address_of(dst), size}, Use::write);
  const machine::Access from = checked({address_of(src), size}, Use::read);
  require_honest_kind(to, from, kind);
  if (releases::copy_checks_device_side.in(rocm()) && !current_device().reaches_pageable_memory) {
    require(kind != hipMemcpyHostToDevice || to.allocation);
    require(kind != hipMemcpyDeviceToHost || from.allocation);
  }
  if (dst == src && kind == hipMemcpyDefault) return hipSuccess;
  return waited(
      machine::copy_where_it_lives(the_machine(), stream, to, from,
                                   host_waits(to.allocation.get(), from.allocation.get(), asked)));
}

void require_devices(int a, int b) {
  require(the_machine().has_device(a) && the_machine().has_device(b), hipErrorInvalidDevice);
}

}  // namespace

hipError_t Runtime::hipMemcpyWithStream(void* dst, const void* src, size_t size, hipMemcpyKind kind,
                                        hipStream_t stream) {
  return copy(dst, src, size, kind, stream_of(stream), HostWaits::yes);
}

hipError_t Runtime::hipMemcpy(void* dst, const void* src, size_t size, hipMemcpyKind kind) {
  return hipMemcpyWithStream(dst, src, size, kind, nullptr);
}

hipError_t Runtime::hipMemcpyAsync(void* dst, const void* src, size_t size, hipMemcpyKind kind,
                                   hipStream_t stream) {
  require_known_kind(kind);
  return copy(dst, src, size, kind, stream_of(stream), HostWaits::no);
}

hipError_t Runtime::hipMemcpyHtoD(hipDeviceptr_t dst, HostSource src, size_t size) {
  return hipMemcpy(dst, src, size, hipMemcpyHostToDevice);
}

hipError_t Runtime::hipMemcpyDtoH(void* dst, hipDeviceptr_t src, size_t size) {
  return hipMemcpy(dst, src, size, hipMemcpyDeviceToHost);
}

hipError_t Runtime::hipMemcpyDtoD(hipDeviceptr_t dst, hipDeviceptr_t src, size_t size) {
  return hipMemcpy(dst, src, size, hipMemcpyDeviceToDevice);
}

hipError_t Runtime::hipMemcpyHtoDAsync(hipDeviceptr_t dst, HostSource src, size_t size,
                                       hipStream_t stream) {
  return hipMemcpyAsync(dst, src, size, hipMemcpyHostToDevice, stream);
}

hipError_t Runtime::hipMemcpyDtoHAsync(void* dst, hipDeviceptr_t src, size_t size,
                                       hipStream_t stream) {
  return hipMemcpyAsync(dst, src, size, hipMemcpyDeviceToHost, stream);
}

hipError_t Runtime::hipMemcpyDtoDAsync(hipDeviceptr_t dst, hipDeviceptr_t src, size_t size,
                                       hipStream_t stream) {
  return hipMemcpyAsync(dst, src, size, hipMemcpyDeviceToDevice, stream);
}

hipError_t Runtime::hipMemcpyPeerAsync(void* dst, int dst_device, const void* src, int src_device,
                                       size_t size, hipStream_t stream) {
  require_devices(dst_device, src_device);
  return hipMemcpyAsync(dst, src, size, hipMemcpyDeviceToDevice, stream);
}

// The host does not wait for it, but the null stream of the destination's device does.
hipError_t Runtime::hipMemcpyPeer(void* dst, int dst_device, const void* src, int src_device,
                                  size_t size) {
  const hipError_t result = hipMemcpyPeerAsync(dst, dst_device, src, src_device, size, nullptr);
  const Allocation* target = allocation_at(dst);
  if (result == hipSuccess && size != 0 && target != nullptr) {
    machine::order_after(the_machine(), the_machine().null_stream(target->device),
                         stream_of(nullptr));
  }
  return result;
}

}  // namespace understudy::mocks::hip
