// Exported memory is a memory file, and so an import of it shows the same bytes. A descriptor that
// the mock did not export may be a test's invention. It is never touched, and maps to fresh bytes.

#include <fcntl.h>

#include <map>

#include "mocks/ur/calls/call.hpp"
#include "mocks/ur/defaults/transfers.hpp"
#include "mocks/ur/defaults/ur_releases.hpp"

namespace understudy::mocks::ur {

#ifdef UNDERSTUDY_UR_HAS_urBindlessImagesSupportsImportingHandleTypeExp
namespace {

struct Exportable {
  MemoryFile file;
  std::size_t size_bytes = 0;
};

/// Of a context.
struct Exports {
  std::map<const void*, Exportable> by_address;
  std::map<int, Exportable> by_descriptor;
};

Exports& exports_of(ur_context_handle_t context) { return object_of(context).as<Exports>(); }

void* device_pages(ur_device_handle_t device, std::size_t size_bytes, std::size_t alignment) {
  const ur_usm_desc_t description{.stype = UR_STRUCTURE_TYPE_USM_DESC,
                                  .align = static_cast<uint32_t>(alignment)};
  void* memory = nullptr;
  allocate({UR_USM_TYPE_DEVICE, device, nullptr, &description, size_bytes}, &memory);
  return memory;
}

}  // namespace

void Defaults::urMemoryExportAllocExportableMemoryExp(ur_context_handle_t context,
                                                      ur_device_handle_t device, size_t alignment,
                                                      size_t size, ur_exp_external_mem_type_t,
                                                      void** memory) {
  void*& start = required(memory);
  const MemoryFile file = make_memory_file(size);
  start = device_pages(device, size, alignment);
  map_file(start, size, file, 0);
  exports_of(context).by_address[start] = {file, size};
}

void Defaults::urMemoryExportFreeExportableMemoryExp(ur_context_handle_t context,
                                                     ur_device_handle_t, void* memory) {
  if (const auto entry = exports_of(context).by_address.extract(memory)) {
    unmap_file(memory, entry.mapped().size_bytes);
  }
  deallocate(memory);
}

void Defaults::urMemoryExportExportMemoryHandleExp(ur_context_handle_t context, ur_device_handle_t,
                                                   ur_exp_external_mem_type_t type, void* memory,
                                                   void* handle) {
  Exports& exports = exports_of(context);
  const auto found = exports.by_address.find(memory);
  if (found == exports.by_address.end()) return;
  require(type == UR_EXP_EXTERNAL_MEM_TYPE_OPAQUE_FD, UR_RESULT_ERROR_UNSUPPORTED_FEATURE);
  int& descriptor = required(static_cast<int*>(handle));
  descriptor = fcntl(fileno(found->second.file.get()), F_DUPFD_CLOEXEC, 0);
  require(descriptor >= 0, UR_RESULT_ERROR_OUT_OF_RESOURCES);
  exports.by_descriptor[descriptor] = found->second;
}

void Defaults::urBindlessImagesSupportsImportingHandleTypeExp(ur_device_handle_t,
                                                              ur_exp_external_mem_type_t,
                                                              ur_bool_t* answer) {
  required(answer) = 1;
}

void Defaults::urBindlessImagesImportExternalMemoryExp(ur_context_handle_t context,
                                                       ur_device_handle_t, size_t,
                                                       ur_exp_external_mem_type_t,
                                                       ur_exp_external_mem_desc_t* description,
                                                       ur_exp_external_mem_handle_t* imported) {
  const auto* file = static_cast<const ur_exp_file_descriptor_t*>(required(description).pNext);
  Object& object = create(&required(imported));
  if (file == nullptr || file->stype != UR_STRUCTURE_TYPE_EXP_FILE_DESCRIPTOR) return;
  const auto& exported = exports_of(context).by_descriptor;
  if (const auto found = exported.find(file->fd); found != exported.end()) {
    object.as<Exportable>() = found->second;
  }
}

void Defaults::urBindlessImagesMapExternalLinearMemoryExp(ur_context_handle_t,
                                                          ur_device_handle_t device,
                                                          uint64_t offset, uint64_t size,
                                                          ur_exp_external_mem_handle_t imported,
                                                          void** memory) {
  const auto& source = object_of(imported).as<Exportable>();
  require(!source.file ||
              (checked_size(1, offset, size) <= source.size_bytes && offset % page_bytes() == 0),
          UR_RESULT_ERROR_INVALID_VALUE);
  void*& start = required(memory);
  start = device_pages(device, std::max<std::size_t>(size, 1), 0);
  if (source.file) map_file(start, size, source.file, offset);
}

void Defaults::urBindlessImagesFreeMappedLinearMemoryExp(ur_context_handle_t, ur_device_handle_t,
                                                         void* memory) {
  deallocate(memory);
}
#endif

}  // namespace understudy::mocks::ur
