// Memory and events that processes share.
// Evidence: clr 6.3, hip_memory.cpp and hip_event_ipc.cpp.

#include <unistd.h>

#include <cstring>

#include "mocks/hip/memory/pointers.hpp"
#include "mocks/machine/memory/contents.hpp"
#include "mocks/machine/streams/event.hpp"
#include "mocks/machine/streams/scheduler.hpp"

namespace understudy::mocks::hip {
namespace {

using machine::SharedFile;

/// What the 64 bytes of a handle hold.
struct Exported {
  SharedFile::Locator file;
  std::uint64_t size_bytes = 0;  // 0 for an event
};

template <class IpcHandle>
IpcHandle packed(const Exported& exported) {
  static_assert(sizeof(Exported) <= sizeof(IpcHandle));
  IpcHandle handle{};
  std::memcpy(&handle, &exported, sizeof exported);
  return handle;
}

Exported unpacked(const void* handle) {
  Exported exported;
  std::memcpy(static_cast<void*>(&exported), handle, sizeof exported);
  return exported;
}

/// The mappings of other processes' memory, by the inode of its file.
using Imports = std::map<std::uint64_t, std::weak_ptr<Allocation>>;

Allocation& import_memory(const Exported& exported) {
  std::unique_ptr<SharedFile> file = SharedFile::open(exported.file);
  require(
      file && exported.size_bytes <= exported.file.size_bytes &&
          machine::round_up(exported.size_bytes, machine::page_bytes()) == exported.file.size_bytes,
      hipErrorInvalidDevicePointer);
  std::weak_ptr<Allocation>& known = simulation().state<Imports>()[exported.file.inode];
  if (const auto open = known.lock(); open && open->state == Allocation::State::alive) return *open;

  Allocation* mapping = memory().allocate(MemoryKind::device, this_thread().device,
                                          exported.size_bytes, Allocation::Owner::other_process);
  require(mapping != nullptr, hipErrorOutOfMemory);
  if (file->map(mapping->block.bytes) == nullptr) {
    memory().free(*mapping);
    throw Refusal{hipErrorOutOfMemory};
  }
  mapping->shared = std::move(file);
  mapping->touched = true;
  known = mapping->shared_from_this();
  return *mapping;
}

/// The other process cannot make our work run, so what was written before the export runs now.
void finish_pending_writes(const Allocation& allocation) {
  machine::Goal goal;
  for (const auto& [key, use] : allocation.uses.writes) {
    machine::Timeline::add_to(goal, *use.operation);
  }
  the_machine().scheduler().try_finish(std::move(goal));
}

}  // namespace

hipError_t Runtime::hipIpcGetMemHandle(hipIpcMemHandle_t* handle, void* ptr) {
  require(handle != nullptr);
  const auto allocation = known_allocation(ptr).shared_from_this();
  require(is_device_memory(allocation.get()) && machine::share_contents(*allocation));
  *handle = packed<hipIpcMemHandle_t>({allocation->shared->locator(), allocation->size_bytes});
  finish_pending_writes(*allocation);
  return hipSuccess;
}

hipError_t Runtime::hipIpcOpenMemHandle(void** ptr, hipIpcMemHandle_t handle, unsigned flags) {
  require(ptr != nullptr && flags == hipIpcMemLazyEnablePeerAccess);
  const Exported exported = unpacked(&handle);
  require(exported.size_bytes != 0);
  require(exported.file.process != getpid(), hipErrorInvalidContext);
  Allocation& mapping = import_memory(exported);
  ++mapping.opens;
  // At the base, even for a handle to a pointer further in (5.7.1 and 6.2.2 device.cpp, IpcAttach).
  *ptr = pointer_to(mapping.base());
  return hipSuccess;
}

hipError_t Runtime::hipIpcCloseMemHandle(void* ptr) {
  const hipError_t synchronized = hipStreamSynchronize(nullptr);
  require(synchronized == hipSuccess, synchronized);
  require(ptr != nullptr);
  Allocation* mapping = allocation_at(ptr);
  if (mapping == nullptr || mapping->owner != Allocation::Owner::other_process) {
    const Allocation* earlier = memory().find_near(address_of(ptr));
    return reject(hipErrorInvalidValue, Rule::bad_free,
                  "the pointer is not into another process's memory that is open",
                  earlier != nullptr ? earlier->freed : findings::CallSite{});
  }
  if (--mapping->opens > 0) return waited(the_machine().synchronize_device(mapping->device));
  simulation().state<Imports>().erase(mapping->shared->locator().inode);
  return wait_and_free(*mapping);
}

hipError_t Runtime::hipIpcGetEventHandle(hipIpcEventHandle_t* handle, hipEvent_t event) {
  require(handle != nullptr);
  const SharedFile* file = object_of<machine::Event>(event, hipErrorInvalidValue).file();
  require(file != nullptr, hipErrorInvalidConfiguration);
  *handle = packed<hipIpcEventHandle_t>({file->locator()});
  return hipSuccess;
}

hipError_t Runtime::hipIpcOpenEventHandle(hipEvent_t* handle, hipIpcEventHandle_t ipc_handle) {
  require(handle != nullptr);
  const Exported exported = unpacked(&ipc_handle);
  require(exported.file.process != getpid(), hipErrorInvalidContext);
  machine::Objects& objects = the_machine().objects();
  const auto event = objects.create<machine::Event>(this_thread().device, Rule::leak_event);
  if (!event->share_through(SharedFile::open(exported.file))) {
    objects.destroy(*event);
    return hipErrorInvalidValue;
  }
  event->timed = false;
  *handle = handle_of<hipEvent_t>(*event);
  return hipSuccess;
}

}  // namespace understudy::mocks::hip
