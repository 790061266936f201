// Allocations and frees.

#include "harness/runtime/findings.hpp"
#include "mocks/hip/forward/call.hpp"

namespace understudy::mocks::hip::forward {
namespace {

void add_allocation(const Call& call, Address start, std::uint64_t size_bytes, MemoryKind kind) {
  if (start != 0 && size_bytes != 0)
    call.watch.memory.add({start, size_bytes, kind, current_device});
}

Watcher allocates(MemoryKind kind) {
  return [kind](Call& call) {
    const Status status = call.forward();
    if (status == hipSuccess) add_allocation(call, call.output(0), call[1].word(), kind);
    return status;
  };
}

Status allocate_pitched(Call& call) {
  const Status status = call.forward();
  if (status != hipSuccess || call.output(0) == 0) return status;
  add_allocation(call, call.output(0), call.output(1) * call[3].word(), MemoryKind::device);
  return status;
}

Status allocate_3d(Call& call) {
  const Status status = call.forward();
  if (status != hipSuccess) return status;
  const Value made = call[0].pointee();
  const std::uint64_t rows = call[1].field("height").word() * call[1].field("depth").word();
  add_allocation(call, made.field("ptr").word(), made.field("pitch").word() * rows,
                 MemoryKind::device);
  return status;
}

Status register_range(Call& call) {
  const Status status = call.forward();
  if (status == hipSuccess)
    add_allocation(call, call[0].word(), call[1].word(), MemoryKind::registered);
  return status;
}

/// A graph owns what is allocated in a capture, and may put it at any address that is free.
Status allocate_for_graph(Call& call) {
  const Status status = call.forward();
  call.watch.memory.forget_freed();
  return status;
}

Status allocate_on_stream(Call& call) {
  const std::shared_ptr<Stream> stream = call.stream();
  if (!stream || call.is_captured()) return allocate_for_graph(call);
  Command command{Allocate{}};
  call.watch.streams.prepare(*stream, command);
  const Status status = call.forward();
  if (status != hipSuccess || call.output(0) == 0 || call[1].word() == 0) return status;
  command.accesses = {
      call.watch.memory.add({call.output(0), call[1].word(), MemoryKind::device, stream->device})
          .write_of_all()};
  command.call = findings::CallSite::here();
  call.watch.streams.submitted(*stream, command);
  return status;
}

AllocationId id_at(const Call& call) {
  const Allocation* allocation = call.watch.memory.find_alive(call[0].word());
  return allocation == nullptr ? 0 : allocation->id;
}

Status conclude_free(const Call& call, AllocationId id, Status status) {
  const Address address = call[0].word();
  if (status == hipSuccess) call.watch.memory.free(address, id);
  if (status == hipErrorInvalidValue && address != 0) call.watch.memory.report_bad_free(address);
  return status;
}

Status free_now(Call& call) {
  const AllocationId id = id_at(call);
  return conclude_free(call, id, call.forward());
}

Status free_in_graph(Call& call, Address address) {
  const Status status = call.forward();
  if (status == hipSuccess) call.watch.memory.forget(address);
  return status;
}

Status free_on_stream(Call& call) {
  if (call.is_captured()) return free_in_graph(call, call[0].word());
  Command command{Free{}};
  const AllocationId id = id_at(call);
  if (id != 0) command.accesses = {call.watch.memory.find(call[0].word())->write_of_all()};
  return conclude_free(call, id, call.submit(command));
}

Status unregister_range(Call& call) {
  const AllocationId id = id_at(call);
  const Status status = call.forward();
  if (status == hipSuccess) call.watch.memory.free(call[0].word(), id);
  if (status == hipErrorHostMemoryNotRegistered) {
    findings::raise(Rule::bad_free, "the pointer is not into any range that is registered");
  }
  return status;
}

Status open_shared(Call& call) {
  const Status status = call.forward();
  if (status != hipSuccess) return status;
  Allocations& memory = call.watch.memory;
  hipDeviceptr_t base = nullptr;
  std::size_t size_bytes = 0;
  if (Allocation* open = memory.find_alive(call.output(0)); open != nullptr && open->opens != 0) {
    ++open->opens;
  } else if (REAL_CALL(hipMemGetAddressRange, &base, &size_bytes, pointer_to(call.output(0))) ==
             hipSuccess) {
    memory.add({address_of(base), size_bytes, MemoryKind::device, current_device, 1});
  } else {
    memory.forget_freed();
  }
  return status;
}

Status close_shared(Call& call) {
  const AllocationId id = id_at(call);
  const Status status = call.forward();
  Allocation* open = call.watch.memory.find_alive(call[0].word());
  const bool is_open = open != nullptr && open->opens != 0;
  if (status == hipSuccess && is_open && open->id == id && --open->opens == 0) {
    call.watch.memory.free(open->start, id);
  }
  if (status == hipErrorInvalidValue && !is_open && call[0].word() != 0) {
    findings::raise(Rule::bad_free,
                    "the pointer is not into another process's memory that is open");
  }
  return status;
}

}  // namespace

void add_memory_watchers(Watchers& watchers) {
  watchers.insert({
      {"hipMalloc", allocates(MemoryKind::device)},
      {"hipExtMallocWithFlags", allocates(MemoryKind::device)},
      {"hipHostMalloc", allocates(MemoryKind::pinned)},
      {"hipHostAlloc", allocates(MemoryKind::pinned)},
      {"hipMallocHost", allocates(MemoryKind::pinned)},
      {"hipMemAllocHost", allocates(MemoryKind::pinned)},
      {"hipMallocManaged", allocates(MemoryKind::managed)},
      {"hipMallocPitch", allocate_pitched},
      {"hipMemAllocPitch", allocate_pitched},
      {"hipMalloc3D", allocate_3d},
      {"hipMallocAsync", allocate_on_stream},
      {"hipMallocFromPoolAsync", allocate_on_stream},
      {"hipGraphAddMemAllocNode", allocate_for_graph},
      {"hipHostRegister", register_range},
      {"hipIpcOpenMemHandle", open_shared},
      {"hipFree", free_now},
      {"hipFreeHost", free_now},
      {"hipHostFree", free_now},
      {"hipFreeAsync", free_on_stream},
      {"hipGraphAddMemFreeNode", [](Call& call) { return free_in_graph(call, call[4].word()); }},
      {"hipDrvGraphAddMemFreeNode", [](Call& call) { return free_in_graph(call, call[4].word()); }},
      {"hipHostUnregister", unregister_range},
      {"hipIpcCloseMemHandle", close_shared},
  });
}

}  // namespace understudy::mocks::hip::forward
