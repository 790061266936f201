#include "adapters/ur-hip/memory/mappings.hpp"

#include <algorithm>
#include <bit>

#include "adapters/ur-hip/memory/storage.hpp"

namespace understudy::adapters::ur_hip {

std::byte* Mappings::map(const Device& device, const Stream& stream, std::size_t offset,
                         std::size_t size_bytes, ur_map_flags_t flags) {
  Staging* staging =
      storage_.host_address() == nullptr ? &idle_staging(device, size_bytes) : nullptr;
  std::byte* address =
      staging == nullptr ? storage_.host_address() + offset : staging->block.data();

  if (!storage_.lives_on_host()) {
    // An earlier map or unmap may still be copying at this address.
    storage_.wait_for_uses(stream);
    if (flags != UR_MAP_FLAG_WRITE_INVALIDATE_REGION) {
      CHECK_HIP(hipMemcpyAsync(address, storage_.address_on(device) + offset, size_bytes,
                               hipMemcpyDefault, stream.native()));
    }
  }
  mappings_.emplace(address, Mapping{offset, size_bytes, flags != UR_MAP_FLAG_READ, staging});
  if (staging != nullptr) staging->in_use = true;
  return address;
}

void Mappings::unmap(const Device& device, const Stream& stream, const void* address) {
  const auto entry = oldest_at(address);
  const Mapping& mapping = entry->second;
  if (mapping.writable && !storage_.lives_on_host()) {
    CHECK_HIP(hipMemcpyAsync(storage_.address_on(device) + mapping.offset, address,
                             mapping.size_bytes, hipMemcpyDefault, stream.native()));
  }
  if (mapping.staging != nullptr) mapping.staging->in_use = false;
  mappings_.erase(entry);
}

bool Mappings::is_writable(const void* address) const {
  return oldest_at(address)->second.writable;
}

Mappings::Staging& Mappings::idle_staging(const Device& device, std::size_t size_bytes) {
  const auto idle = std::ranges::find_if(stagings_, [&](const Staging& staging) {
    return !staging.in_use && staging.size_bytes >= size_bytes;
  });
  if (idle != stagings_.end()) return *idle;
  // Rounded up, or a series of growing maps would each leave a block behind.
  const std::size_t rounded_bytes = std::min(std::bit_ceil(size_bytes), storage_.size_bytes());
  return stagings_.emplace_back(
      Staging{Block(UR_USM_TYPE_HOST, device, rounded_bytes), rounded_bytes});
}

Mappings::ByAddress::const_iterator Mappings::oldest_at(const void* address) const {
  const auto entry = mappings_.lower_bound(address);
  require(entry != mappings_.end() && entry->first == address, UR_RESULT_ERROR_INVALID_MEM_OBJECT,
          "the buffer is not mapped at this address");
  return entry;
}

}  // namespace understudy::adapters::ur_hip
