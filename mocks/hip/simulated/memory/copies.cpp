// Copies of one run of bytes. The pointers decide the direction, not the kind.
// Evidence: clr 5.6.1 to 6.4.3, hip_memory.cpp and hip_peer.cpp.

#include "mocks/hip/simulated/memory/copies.hpp"

#include <deque>

namespace understudy::mocks::hip {
namespace {

// Newer headers make the source of a copy to a device const.
template <class Source>
Source source_type_of(hipError_t (*)(hipDeviceptr_t, Source, size_t));
using HostSource = decltype(source_type_of(&Runtime::hipMemcpyHtoD));

constexpr std::uint64_t largest_staged_bytes = 1 << 20;

HostWaits host_waits(const Allocation* to, const Allocation* from, HostWaits asked) {
  if (to == nullptr || from == nullptr) return HostWaits::yes;
  if (is_device_memory(to) != is_device_memory(from)) return asked;
  const bool of_one_device = to->device == from->device;
  if (!is_device_memory(to)) {
    return of_one_device && releases::host_to_host_copy_waits.in(rocm()) ? HostWaits::yes : asked;
  }
  if (to->synchronous_operations && from->synchronous_operations &&
      releases::sync_memops_makes_copy_wait.in(rocm())) {
    return asked;
  }
  const releases::Behaviour& returns_early = of_one_device
                                                 ? releases::device_copy_returns_early
                                                 : releases::copy_between_devices_returns_early;
  return returns_early.in(rocm()) ? HostWaits::no : asked;
}

/// Reads the source of a copy now, so that the program may change it on return.
void stage(Command& copy) {
  Region& source = copy.accesses[1].region;
  const auto* first = static_cast<const std::byte*>(pointer_to(source.start));
  auto bytes = std::make_shared<const std::vector<std::byte>>(first, first + source.width_bytes);
  source.start = address_of(bytes->data());
  copy.kind = Copy{std::move(bytes)};
}

/// Runs the oldest staged copies early, so that memory stays flat. That orders nothing.
void limit_staging(const Position& latest) {
  constexpr std::size_t most_pending = 256;
  struct StagedCopies : std::deque<Position> {};
  auto& staged = simulation().state<StagedCopies>();
  staged.push_back(latest);
  if (staged.size() <= most_pending) return;
  const Positions oldest{staged.front()};
  staged.pop_front();
  scheduler().run_early(oldest);
}

/// ROCm moves a copy to the null stream of the device that owns the memory, where that is one
/// device and not the stream's (ihipMemcpyCommand).
std::optional<int> owning_device(const Allocation* a, const Allocation* b) {
  if (a == nullptr) std::swap(a, b);
  if (a == nullptr) return std::nullopt;
  if (b == nullptr || a->device == b->device) return a->device;
  if (is_device_memory(a) == is_device_memory(b)) return std::nullopt;
  return is_device_memory(a) ? a->device : b->device;
}

hipError_t copy(void* dst, const void* src, size_t size, hipMemcpyKind kind,
                machine::Stream& stream, HostWaits asked) {
  if (size == 0) return hipSuccess;
  Command command = command_of_copy(dst, src, size, kind);
  const Access& to = command.accesses[0];
  const Access& from = command.accesses[1];
  if (releases::copy_checks_device_side.in(rocm()) && !current_device().reaches_pageable_memory) {
    require(kind != hipMemcpyHostToDevice || !to.is_pageable());
    require(kind != hipMemcpyDeviceToHost || !from.is_pageable());
  }
  if (stream.is_capturing) return capture(stream, std::move(command));
  if (dst == src && kind == hipMemcpyDefault) return hipSuccess;
  const Allocation* target = memory().allocation_of(to);
  const Allocation* source = memory().allocation_of(from);
  const bool is_staged = asked == HostWaits::no && source == nullptr && is_device_memory(target) &&
                         size <= largest_staged_bytes &&
                         releases::small_upload_is_staged.in(rocm());
  if (is_staged) stage(command);
  const HostWaits waits = is_staged ? HostWaits::no : host_waits(target, source, asked);
  const int device = owning_device(target, source).value_or(stream.device);
  if (device == stream.device && !is_staged) return submit(stream, std::move(command), waits);

  const auto keep = stream.shared_from_this();
  const bool is_moved = device != stream.device;
  machine::Stream& runner = is_moved ? timeline().null_stream(device) : stream;
  // The marker takes on what the stream itself has to wait for.
  if (is_moved) command.after = {timeline().append(stream, {})};
  const hipError_t result = submit(runner, std::move(command), waits);
  if (is_moved && waits == HostWaits::no) scheduler().order_after(stream, runner.latest);
  if (is_staged) limit_staging(runner.latest);
  return result;
}

}  // namespace

Command command_of_copy(void* dst, const void* src, size_t size, hipMemcpyKind kind) {
  require(size != 0 && dst != nullptr && src != nullptr);
  if (releases::copy_checks_kind.in(rocm())) require_known_kind(kind);
  const Access to = checked_access({address_of(dst), size}, Use::write);
  const Access from = checked_access({address_of(src), size}, Use::read);
  // Two pageable sides are taken only where the program does not claim that one is a device's.
  require(!to.is_pageable() || !from.is_pageable() || kind == hipMemcpyHostToHost ||
          kind == hipMemcpyDefault ||
          (the_machine().device(0).reaches_pageable_memory &&
           releases::copy_takes_reachable_host_memory_for_device.in(rocm())));
  return {Copy{}, {to, from}};
}

hipError_t Runtime::hipMemcpyWithStream(void* dst, const void* src, size_t size, hipMemcpyKind kind,
                                        hipStream_t stream) {
  return copy(dst, src, size, kind, stream_of(stream), HostWaits::yes);
}

hipError_t Runtime::hipMemcpy(void* dst, const void* src, size_t size, hipMemcpyKind kind) {
  return hipMemcpyWithStream(dst, src, size, kind, nullptr);
}

hipError_t Runtime::hipMemcpyAsync(void* dst, const void* src, size_t size, hipMemcpyKind kind,
                                   hipStream_t stream) {
  if (releases::copy_checks_kind.in(rocm())) require_known_kind(kind);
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

#ifdef UNDERSTUDY_HIP_HAS_hipMemcpyBatchAsync
// The attributes only allow the runtime to read a source late, which it need not.
hipError_t Runtime::hipMemcpyBatchAsync(void** dsts, void** srcs, size_t* sizes, size_t count,
                                        hipMemcpyAttributes* /*attributes*/,
                                        size_t* /*first_copies*/, size_t /*attribute_count*/,
                                        size_t* failed, hipStream_t stream) {
  require(dsts != nullptr && srcs != nullptr && sizes != nullptr && count != 0);
  checked_array(sizes, count);
  for (size_t index = 0; index < count; ++index) {
    if (failed != nullptr) *failed = index;
    const hipError_t result =
        hipMemcpyAsync(dsts[index], srcs[index], sizes[index], hipMemcpyDefault, stream);
    if (result != hipSuccess) return result;
  }
  if (failed != nullptr) *failed = SIZE_MAX;
  return hipSuccess;
}
#endif

hipError_t Runtime::hipMemcpyPeerAsync(void* dst, int dst_device, const void* src, int src_device,
                                       size_t size, hipStream_t stream) {
  require(the_machine().has_device(dst_device) && the_machine().has_device(src_device),
          hipErrorInvalidDevice);
  return hipMemcpyAsync(dst, src, size, hipMemcpyDeviceToDevice, stream);
}

// The host does not wait for it, but the null stream of the destination's device does.
hipError_t Runtime::hipMemcpyPeer(void* dst, int dst_device, const void* src, int src_device,
                                  size_t size) {
  const hipError_t result = hipMemcpyPeerAsync(dst, dst_device, src, src_device, size, nullptr);
  const Allocation* target = allocation_at(dst);
  if (result == hipSuccess && size != 0 && target != nullptr &&
      target->device != this_thread().device) {
    scheduler().order_after(timeline().null_stream(target->device), stream_of(nullptr).latest);
  }
  return result;
}

}  // namespace understudy::mocks::hip
