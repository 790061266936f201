#pragma once

#include <vector>

#include "mocks/hip/simulated/images/addressed.hpp"

namespace understudy::mocks::hip {

/// An array, one level of a mipmapped array, or all of one.
struct Array : Addressed {
  static constexpr machine::Kind kind = machine::Kind::array;

  [[nodiscard]] std::size_t element_bytes() const;
  /// x and the width are in bytes. Ends the call, with a finding, where that is not all inside.
  [[nodiscard]] Access access(hipPos origin, hipExtent extent, Use use) const;

  /// A height or a depth that it lacks is 0.
  HIP_ARRAY3D_DESCRIPTOR shape{.Format = HIP_AD_FORMAT_FLOAT};
  Allocation* elements = nullptr;  // row after row; null where it has levels
  std::vector<Array*> levels;
  bool is_level = false;
};

bool is_array(const void* handle);
/// Each ends the call for any other handle.
Array& array_of(const void* handle, hipError_t otherwise = hipErrorInvalidValue);
Array& mipmap_of(const void* handle);

struct Channels {
  hipArray_Format format;
  unsigned count;
};

/// The driver's and the runtime's ways to say the same. They end the call where there is no such
/// format.
Channels channels_of(const hipChannelFormatDesc& description);
hipChannelFormatDesc description_of(Channels channels);
std::size_t bytes_of(Channels channels);

}  // namespace understudy::mocks::hip
