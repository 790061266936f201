#include "adapters/ur-hip/program/metadata.hpp"

#include <cstring>
#include <span>
#include <string_view>

#include "adapters/ur-hip/common/errors.hpp"

namespace understudy::adapters::ur_hip {
namespace {

/// A byte array starts with its own length, in 64 bits.
std::string_view payload_of(const ur_program_metadata_t& entry) {
  require(entry.type == UR_PROGRAM_METADATA_TYPE_BYTE_ARRAY && entry.size >= sizeof(std::uint64_t),
          UR_RESULT_ERROR_INVALID_VALUE,
          "a metadata entry is not the byte array that it should be");
  return std::string_view(static_cast<const char*>(entry.value.pData), entry.size)
      .substr(sizeof(std::uint64_t));
}

Extent extent_of(const ur_program_metadata_t& entry) {
  const std::string_view payload = payload_of(entry);
  std::array<std::uint32_t, 3> sizes = {1, 1, 1};
  require(!payload.empty() && payload.size() <= sizeof sizes && payload.size() % 4 == 0,
          UR_RESULT_ERROR_INVALID_WORK_GROUP_SIZE, "a work-group size is not one to three numbers");
  std::memcpy(sizes.data(), payload.data(), payload.size());
  return {sizes[0], sizes[1], sizes[2]};
}

std::uint64_t number_of(const ur_program_metadata_t& entry) {
  if (entry.type == UR_PROGRAM_METADATA_TYPE_UINT32) return entry.value.data32;
  if (entry.type == UR_PROGRAM_METADATA_TYPE_UINT64) return entry.value.data64;
  const std::string_view payload = payload_of(entry);
  std::uint64_t number = 0;
  std::memcpy(&number, payload.data(), std::min(payload.size(), sizeof number));
  return number;
}

}  // namespace

Metadata::Metadata(const ur_program_properties_t* properties) {
  if (properties == nullptr) return;
  require(properties->count == 0 || properties->pMetadatas != nullptr,
          UR_RESULT_ERROR_INVALID_NULL_POINTER, "there is a count of metadata, but no array");
  require(properties->count != 0 || properties->pMetadatas == nullptr, UR_RESULT_ERROR_INVALID_SIZE,
          "there is an array of metadata, but no count");
  for (const auto& entry : std::span(properties->pMetadatas, properties->count)) add(entry);
}

WorkGroupLimits Metadata::limits_of(const std::string& kernel) const {
  const auto found = limits_.find(kernel);
  return found == limits_.end() ? WorkGroupLimits{} : found->second;
}

std::string Metadata::symbol_of(const std::string& global) const {
  const auto found = symbols_.find(global);
  return found == symbols_.end() ? global : found->second;
}

void Metadata::add(const ur_program_metadata_t& entry) {
  const std::string_view name = entry.pName;
  const std::size_t at = name.rfind('@');
  if (at == std::string_view::npos) return;
  const std::string subject(name.substr(0, at));
  const std::string_view tag = name.substr(at + 1);

  if (tag == "global_id_mapping") {
    symbols_[subject] = payload_of(entry);
  } else if (tag == "reqd_work_group_size") {
    limits_[subject].required = extent_of(entry);
  } else if (tag == "max_work_group_size") {
    limits_[subject].max = extent_of(entry);
  } else if (tag == "max_linear_work_group_size") {
    limits_[subject].max_items = number_of(entry);
  } else if (tag == "reqd_sub_group_size") {
    limits_[subject].required_sub_group_items = number_of(entry);
  }
}

}  // namespace understudy::adapters::ur_hip
