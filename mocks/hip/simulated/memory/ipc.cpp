// Memory and events that processes share.
// Evidence: clr 5.6.1 to 6.4.3, hip_memory.cpp and hip_event_ipc.cpp.

#include <unistd.h>

#include <cstring>

#include "mocks/hip/simulated/memory/pools.hpp"
#include "mocks/machine/memory/physical_memory.hpp"
#include "mocks/machine/streams/event.hpp"

namespace understudy::mocks::hip {
namespace {

using machine::SharedFile;

/// What the 64 bytes of a handle hold.
struct IpcPayload {
  SharedFile::Locator file;
  std::uint64_t size_bytes = 0;  // 0 for an event
  std::uint64_t offset_bytes = 0;
};

template <class IpcHandle>
IpcHandle packed(const IpcPayload& payload) {
  static_assert(sizeof(IpcPayload) <= sizeof(IpcHandle));
  IpcHandle handle{};
  std::memcpy(&handle, &payload, sizeof payload);
  return handle;
}

IpcPayload unpacked(const void* handle) {
  IpcPayload payload;
  std::memcpy(static_cast<void*>(&payload), handle, sizeof payload);
  return payload;
}

/// The mappings of other processes' memory, by the inode of its file.
using Imports = std::map<std::uint64_t, std::weak_ptr<Allocation>>;

Allocation& map_file(std::unique_ptr<SharedFile> file, std::uint64_t size_bytes, int device) {
  require(file != nullptr, hipErrorOutOfMemory);
  const std::uint64_t inode = file->inode();
  Allocation* imported =
      memory().allocate(MemoryKind::device, device, size_bytes, Allocation::Owner::other_process);
  require(imported != nullptr, hipErrorOutOfMemory);
  if (!imported->mapping.backing->attach(std::move(file))) {
    memory().free(*imported);
    throw ApiError{hipErrorOutOfMemory};
  }
  imported->mapping.backing->charge = memory().budgets().join(inode);
  return *imported;
}

IpcPayload exported(const void* pointer, hipError_t otherwise = hipErrorInvalidValue) {
  const Allocation& allocation = known_allocation(pointer, otherwise);
  const auto keep = allocation.mapping.backing;
  IpcPayload payload{{}, allocation.size_bytes(), allocation.offset_of(address_of(pointer))};
  require(is_device_memory(&allocation) && !allocation.mapped && the_machine().share(allocation),
          otherwise);
  payload.file = keep->shared->locator();
  return payload;
}

/// Ends the call unless the payload stands for memory that is still there.
std::unique_ptr<SharedFile> file_of(const IpcPayload& payload, hipError_t otherwise) {
  std::unique_ptr<SharedFile> file = SharedFile::open(payload.file);
  require(file && payload.size_bytes <= payload.file.size_bytes &&
              payload.offset_bytes < payload.size_bytes &&
              round_up(payload.size_bytes, page_bytes()) == payload.file.size_bytes,
          otherwise);
  return file;
}

/// Memory that came as a file descriptor.
struct ExternalMemory : machine::Object {
  static constexpr machine::Kind kind = machine::Kind::external;

  std::unique_ptr<SharedFile> file;
};

Allocation& import_memory(const IpcPayload& payload) {
  auto file = file_of(payload, hipErrorInvalidDevicePointer);
  std::weak_ptr<Allocation>& known = simulation().state<Imports>()[payload.file.inode];
  if (const auto open = known.lock(); open && open->state == Allocation::State::alive) return *open;

  Allocation& imported = map_file(std::move(file), payload.size_bytes, this_thread().device);
  known = imported.shared_from_this();
  return imported;
}

}  // namespace

hipError_t Runtime::hipIpcGetMemHandle(hipIpcMemHandle_t* handle, void* ptr) {
  require(handle != nullptr);
  *handle = packed<hipIpcMemHandle_t>(exported(ptr));
  return hipSuccess;
}

hipError_t Runtime::hipIpcOpenMemHandle(void** ptr, hipIpcMemHandle_t handle, unsigned flags) {
  require(ptr != nullptr && flags == hipIpcMemLazyEnablePeerAccess);
  const IpcPayload payload = unpacked(&handle);
  require(payload.size_bytes != 0);
  require(payload.file.process != getpid(), hipErrorInvalidContext);
  Allocation& imported = import_memory(payload);
  ++imported.opens;
  // At the base, even for a handle to a pointer further in (5.7.1 and 6.2.2 device.cpp, IpcAttach).
  *ptr = pointer_to(imported.base());
  return hipSuccess;
}

hipError_t Runtime::hipIpcCloseMemHandle(void* ptr) {
  const hipError_t synchronized = hipStreamSynchronize(nullptr);
  require(synchronized == hipSuccess, synchronized);
  require(ptr != nullptr);
  Allocation* imported = allocation_at(ptr);
  if (imported == nullptr || imported->opens == 0) {
    const Allocation* earlier = memory().find_near(address_of(ptr));
    return reject(hipErrorInvalidValue, Rule::bad_free,
                  "the pointer is not into another process's memory that is open",
                  earlier != nullptr ? earlier->freed : findings::CallSite{});
  }
  if (--imported->opens > 0) return wait_status(the_machine().synchronize_device(imported->device));
  simulation().state<Imports>().erase(imported->mapping.backing->shared->locator().inode);
  return wait_and_free(*imported);
}

// A pool's own handle stands for no memory: each block is exported by itself.
hipError_t Runtime::hipMemPoolExportToShareableHandle(void* descriptor, hipMemPool_t handle,
                                                      hipMemAllocationHandleType type,
                                                      unsigned flags) {
  require(descriptor != nullptr && flags == 0 && type == hipMemHandleTypePosixFileDescriptor);
  require(pool_of(handle).handle_types == type);
  const auto file = SharedFile::create(1);
  require(file && (*static_cast<int*>(descriptor) = file->new_descriptor()) >= 0);
  return hipSuccess;
}

hipError_t Runtime::hipMemPoolImportFromShareableHandle(hipMemPool_t* handle, void* descriptor,
                                                        hipMemAllocationHandleType type,
                                                        unsigned flags) {
  require(handle != nullptr && descriptor != nullptr && flags == 0 && type != hipMemHandleTypeNone);
  require(SharedFile::open(static_cast<int>(address_of(descriptor))) != nullptr,
          hipErrorOutOfMemory);
  *handle =
      handle_of<hipMemPool_t>(*the_machine().objects().create<machine::Pool>(0, Rule::leak_handle));
  return hipSuccess;
}

hipError_t Runtime::hipMemPoolExportPointer(hipMemPoolPtrExportData* data, void* ptr) {
  require(data != nullptr && ptr != nullptr);
  *data = packed<hipMemPoolPtrExportData>(exported(ptr, hipErrorOutOfMemory));
  return hipSuccess;
}

hipError_t Runtime::hipMemPoolImportPointer(void** ptr, hipMemPool_t handle,
                                            hipMemPoolPtrExportData* data) {
  require(ptr != nullptr && data != nullptr);
  machine::Pool& pool = pool_of(handle);
  const IpcPayload payload = unpacked(data);
  Allocation& block =
      map_file(file_of(payload, hipErrorOutOfMemory), payload.size_bytes, pool.device);
  block.pool = pool.shared_from_this();
  *ptr = pointer_to(block.base() + payload.offset_bytes);
  return hipSuccess;
}

#ifdef UNDERSTUDY_HIP_HAS_hipMemGetHandleForAddressRange
hipError_t Runtime::hipMemGetHandleForAddressRange(void* descriptor, hipDeviceptr_t ptr,
                                                   size_t size, hipMemRangeHandleType type,
                                                   unsigned long long /*flags*/) {
  require(descriptor != nullptr && size != 0 && type == hipMemRangeHandleTypeDmaBufFd);
  checked_access({address_of(ptr), size}, Use::read);
  const machine::MappedPart* part = known_allocation(ptr).mapped_at(address_of(ptr));
  const auto file =
      SharedFile::open(part != nullptr ? part->memory->file->locator() : exported(ptr).file);
  require(file && (*static_cast<int*>(descriptor) = file->new_descriptor()) >= 0);
  return hipSuccess;
}
#endif

hipError_t Runtime::hipImportExternalMemory(hipExternalMemory_t* handle,
                                            const hipExternalMemoryHandleDesc* source) {
  require(handle != nullptr && source != nullptr && source->size != 0 && source->flags <= 1);
  require(source->type >= hipExternalMemoryHandleTypeOpaqueFd &&
          source->type <= hipExternalMemoryHandleTypeD3D11ResourceKmt);
  // On Linux, a handle of any type is taken for a file descriptor.
  auto file = SharedFile::open(source->handle.fd);
  require(file && source->size <= file->size_bytes(), hipErrorOutOfMemory);
  const auto external =
      the_machine().objects().create<ExternalMemory>(this_thread().device, Rule::leak_handle);
  external->file = std::move(file);
  *handle = handle_of<hipExternalMemory_t>(*external);
  return hipSuccess;
}

hipError_t Runtime::hipExternalMemoryGetMappedBuffer(void** ptr, hipExternalMemory_t handle,
                                                     const hipExternalMemoryBufferDesc* part) {
  require(ptr != nullptr && part != nullptr && part->flags == 0);
  const SharedFile& file = *object_of<ExternalMemory>(handle, hipErrorInvalidValue).file;
  require(part->offset < file.size_bytes() && part->size <= file.size_bytes() - part->offset);
  *ptr = pointer_to(
      map_file(SharedFile::open(file.locator()), file.size_bytes(), this_thread().device).base() +
      part->offset);
  return hipSuccess;
}

hipError_t Runtime::hipDestroyExternalMemory(hipExternalMemory_t handle) {
  the_machine().objects().destroy(object_of<ExternalMemory>(handle, hipErrorInvalidValue));
  return hipSuccess;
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
  const IpcPayload payload = unpacked(&ipc_handle);
  require(payload.file.process != getpid(), hipErrorInvalidContext);
  const auto event = machine::Event::create_shared(the_machine().objects(), this_thread().device,
                                                   SharedFile::open(payload.file));
  require(event != nullptr);
  *handle = handle_of<hipEvent_t>(*event);
  return hipSuccess;
}

}  // namespace understudy::mocks::hip
