// Physical memory is a memory file, so two mappings of it show the same bytes.

#include <map>

#include "mocks/ur/calls/call.hpp"
#include "mocks/ur/defaults/transfers.hpp"
#include "mocks/ur/defaults/ur_releases.hpp"

namespace understudy::mocks::ur {
namespace {

struct AddressSpace {
  std::map<const void*, std::shared_ptr<Pages>> reservations;
  std::map<const void*, ur_virtual_mem_access_flags_t> access;  // by the start of a mapping
};

AddressSpace& space_of(ur_context_handle_t context) {
  return object_of(context).as<AddressSpace>();
}

/// Only the mock's own reservations are ever remapped, whatever address a callback returned.
bool is_reserved(ur_context_handle_t context, const void* start, std::size_t size_bytes) {
  const auto& reservations = space_of(context).reservations;
  const auto after = reservations.upper_bound(start);
  if (after == reservations.begin()) return false;
  const Pages& pages = *std::prev(after)->second;
  const std::size_t offset = pages.offset_of(start);
  if (offset >= pages.size_bytes()) return false;
  require(size_bytes <= pages.size_bytes() - offset, UR_RESULT_ERROR_INVALID_SIZE);
  return true;
}

}  // namespace

void Defaults::urVirtualMemReserve(ur_context_handle_t context, const void*, size_t size,
                                   void** start) {
  const auto pages = std::make_shared<Pages>(size);
  required(start) = pages->data();
  space_of(context).reservations[*start] = pages;
}

void Defaults::urVirtualMemFree(ur_context_handle_t context, const void* start, size_t) {
  space_of(context).reservations.erase(start);
}

void Defaults::urVirtualMemMap(ur_context_handle_t context, const void* start, size_t size,
                               ur_physical_mem_handle_t physical, size_t offset,
                               ur_virtual_mem_access_flags_t flags) {
  const auto& memory = object_of(physical).as<PhysicalMemory>();
  if (memory.file && is_reserved(context, start, size)) {
    require(checked_size(1, offset, size) <= memory.size_bytes, UR_RESULT_ERROR_INVALID_SIZE);
    map_file(start, size, memory.file, offset);
  }
  urVirtualMemSetAccess(context, start, size, flags);
}

void Defaults::urVirtualMemUnmap(ur_context_handle_t context, const void* start, size_t size) {
  if (is_reserved(context, start, size)) unmap_file(start, size);
  space_of(context).access.erase(start);
}

void Defaults::urVirtualMemSetAccess(ur_context_handle_t context, const void* start, size_t,
                                     ur_virtual_mem_access_flags_t flags) {
  space_of(context).access[start] = flags;
}

void Defaults::urVirtualMemGetInfo(ur_context_handle_t context, const void* start, size_t,
                                   ur_virtual_mem_info_t, UNDERSTUDY_ANSWER_PARAMETERS) {
  const auto& access = space_of(context).access;
  const auto found = access.find(start);
  Info().number(found == access.end() ? 0 : found->second);
}

void Defaults::urPhysicalMemCreate(ur_context_handle_t, ur_device_handle_t, size_t size,
                                   const ur_physical_mem_properties_t* properties,
                                   ur_physical_mem_handle_t* physical) {
  require(physical != nullptr, UR_RESULT_ERROR_INVALID_NULL_POINTER);
  require(size > 0, UR_RESULT_ERROR_INVALID_SIZE);
  const MemoryFile file = make_memory_file(size);
  Object& object = create(physical);
  object.as<PhysicalMemory>() = {file, size,
                                 properties ? *properties : ur_physical_mem_properties_t{}};
  object.on_release.emplace_back([&object] { object.drop_state(); });
}

}  // namespace understudy::mocks::ur
