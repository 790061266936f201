#pragma once

#include <ur_api.h>

#include <array>
#include <cstddef>
#include <map>
#include <string>

namespace understudy::adapters::ur_hip {

using Extent = std::array<std::size_t, 3>;

/// What a kernel's source code says of its work groups. Zero is unspecified.
struct WorkGroupLimits {
  Extent required{};
  Extent max{};
  std::size_t max_items = 0;
  std::uint32_t required_sub_group_items = 0;
};

/// What the SYCL compiler tells about a binary, in entries that are named SYMBOL@TAG.
class Metadata {
 public:
  explicit Metadata(const ur_program_properties_t* properties);

  [[nodiscard]] WorkGroupLimits limits_of(const std::string& kernel) const;
  /// SYCL names a device global by an id. Any other name is taken as the symbol itself.
  [[nodiscard]] std::string symbol_of(const std::string& global) const;

 private:
  void add(const ur_program_metadata_t& entry);

  std::map<std::string, WorkGroupLimits> limits_;
  std::map<std::string, std::string> symbols_;
};

}  // namespace understudy::adapters::ur_hip
