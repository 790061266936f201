#pragma once

#include "mocks/hip/simulated/images/array.hpp"

namespace understudy::mocks::hip {

inline constexpr std::size_t texture_alignment_bytes = 256;

struct Texture : Addressed {
  static constexpr machine::Kind kind = machine::Kind::texture;

  hipResourceDesc resource{};
  hipTextureDesc sampling{};
  hipResourceViewDesc view{};
};

inline Texture& texture_of(hipTextureObject_t handle) {
  return object_of<Texture>(handle_at(handle), hipErrorInvalidValue);
}

/// Ends the call where ROCm would refuse it. The view may be null.
hipTextureObject_t create_texture(const hipResourceDesc& resource, const hipTextureDesc& sampling,
                                  const hipResourceViewDesc* view, std::optional<Rule> leak_rule);

/// The three of a texture's settings that the driver's calls take as flags.
struct TextureFlags {
  static TextureFlags of(unsigned flags) {
    return {(flags & HIP_TRSF_READ_AS_INTEGER) != 0 ? hipReadModeElementType
                                                    : hipReadModeNormalizedFloat,
            (flags & HIP_TRSF_NORMALIZED_COORDINATES) != 0, (flags & HIP_TRSF_SRGB) != 0};
  }
  [[nodiscard]] unsigned bits() const {
    return (read_mode == hipReadModeElementType ? HIP_TRSF_READ_AS_INTEGER : 0) |
           (is_normalized ? HIP_TRSF_NORMALIZED_COORDINATES : 0) | (is_srgb ? HIP_TRSF_SRGB : 0);
  }

  hipTextureReadMode read_mode;
  bool is_normalized;
  bool is_srgb;
};

/// Copies the settings that a texture's description, the driver's, and a texture reference share.
template <class To, class From>
void copy_sampling(To& to, const From& from) {
  const auto assign = []<class T>(T& field, auto value) { field = static_cast<T>(value); };
  for (int axis = 0; axis < 3; ++axis) assign(to.addressMode[axis], from.addressMode[axis]);
  assign(to.filterMode, from.filterMode);
  assign(to.mipmapFilterMode, from.mipmapFilterMode);
  to.maxAnisotropy = from.maxAnisotropy;
  to.mipmapLevelBias = from.mipmapLevelBias;
  to.minMipmapLevelClamp = from.minMipmapLevelClamp;
  to.maxMipmapLevelClamp = from.maxMipmapLevelClamp;
}

}  // namespace understudy::mocks::hip
