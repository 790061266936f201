// Texture and surface objects, as the host sees them.
// Evidence: clr 6.3, hip_texture.cpp and hip_surface.cpp.

#include "mocks/hip/simulated/images/texture.hpp"

namespace understudy::mocks::hip {
namespace {

struct Surface : Addressed {
  static constexpr machine::Kind kind = machine::Kind::surface;
};

void check_rows(const void* pointer, const Region& rows) {
  require(pointer != nullptr && rows.start % texture_alignment_bytes == 0 &&
          rows.size_bytes() != 0);
  require(memory().find_near(rows.start) != nullptr);
  require(!checked_access(rows, Use::read).is_pageable());
}

void check_resource(const hipResourceDesc& resource, const hipTextureDesc& sampling) {
  switch (resource.resType) {
    case hipResourceTypeArray:
      require(array_of(resource.res.array.array).shape.Depth == 0 ||
                  sampling.filterMode != hipFilterModeLinear ||
                  !current_device().spec.architecture.starts_with("gfx90a"),
              hipErrorNotSupported);
      return;
    case hipResourceTypeMipmappedArray:
      require(image_limit("MaxTexture2DMipmap") != 0, hipErrorNotSupported);
      mipmap_of(resource.res.mipmap.mipmap);
      return require(sampling.normalizedCoords != 0);
    case hipResourceTypeLinear: {
      const auto& row = resource.res.linear;
      require(row.sizeInBytes / bytes_of(channels_of(row.desc)) <
              image_limit("MaxTexture1DLinear"));
      return check_rows(row.devPtr, {address_of(row.devPtr), row.sizeInBytes});
    }
    case hipResourceTypePitch2D: {
      const auto& rows = resource.res.pitch2D;
      require(rows.width < image_limit("MaxTexture2DWidth") &&
              rows.height < image_limit("MaxTexture2DHeight"));
      const std::size_t width_bytes = rows.width * bytes_of(channels_of(rows.desc));
      require(rows.pitchInBytes % texture_alignment_bytes == 0 && rows.pitchInBytes >= width_bytes);
      return check_rows(rows.devPtr,
                        {address_of(rows.devPtr), width_bytes, rows.height, rows.pitchInBytes});
    }
  }
  throw ApiError{hipErrorInvalidValue};
}

hipResourceDesc runtimes_form(const HIP_RESOURCE_DESC& given) {
  hipResourceDesc same{static_cast<hipResourceType>(given.resType)};
  const auto& row = given.res.linear;
  const auto& rows = given.res.pitch2D;
  if (same.resType == hipResourceTypeArray) same.res.array = {given.res.array.hArray};
  if (same.resType == hipResourceTypeMipmappedArray)
    same.res.mipmap = {given.res.mipmap.hMipmappedArray};
  if (same.resType == hipResourceTypeLinear)
    same.res.linear = {row.devPtr, description_of({row.format, row.numChannels}), row.sizeInBytes};
  if (same.resType == hipResourceTypePitch2D)
    same.res.pitch2D = {rows.devPtr, description_of({rows.format, rows.numChannels}), rows.width,
                        rows.height, rows.pitchInBytes};
  return same;
}

HIP_RESOURCE_DESC drivers_form(const hipResourceDesc& given) {
  HIP_RESOURCE_DESC same{static_cast<HIPresourcetype>(given.resType)};
  if (given.resType == hipResourceTypeArray) same.res.array = {given.res.array.array};
  if (given.resType == hipResourceTypeMipmappedArray) same.res.mipmap = {given.res.mipmap.mipmap};
  if (const auto& row = given.res.linear; given.resType == hipResourceTypeLinear) {
    const auto [format, count] = channels_of(row.desc);
    same.res.linear = {row.devPtr, format, count, row.sizeInBytes};
  }
  if (const auto& rows = given.res.pitch2D; given.resType == hipResourceTypePitch2D) {
    const auto [format, count] = channels_of(rows.desc);
    same.res.pitch2D = {rows.devPtr, format, count, rows.width, rows.height, rows.pitchInBytes};
  }
  return same;
}

hipTextureDesc runtimes_form(const HIP_TEXTURE_DESC& given) {
  hipTextureDesc same{};
  copy_sampling(same, given);
  std::ranges::copy(given.borderColor, same.borderColor);
  const auto [read_mode, is_normalized, is_srgb] = TextureFlags::of(given.flags);
  same.readMode = read_mode;
  same.normalizedCoords = is_normalized ? 1 : 0;
  same.sRGB = is_srgb ? 1 : 0;
  return same;
}

HIP_TEXTURE_DESC drivers_form(const hipTextureDesc& given) {
  HIP_TEXTURE_DESC same{};
  copy_sampling(same, given);
  std::ranges::copy(given.borderColor, same.borderColor);
  same.flags = TextureFlags{given.readMode, given.normalizedCoords != 0, given.sRGB != 0}.bits();
  return same;
}

template <class To, class From>
To view_as(const From& view) {
  return {static_cast<decltype(To::format)>(view.format),
          view.width,
          view.height,
          view.depth,
          view.firstMipmapLevel,
          view.lastMipmapLevel,
          view.firstLayer,
          view.lastLayer};
}

}  // namespace

hipTextureObject_t create_texture(const hipResourceDesc& resource, const hipTextureDesc& sampling,
                                  const hipResourceViewDesc* view, std::optional<Rule> leak_rule) {
  require_images();
  require(view == nullptr || resource.resType == hipResourceTypeArray ||
          resource.resType == hipResourceTypeMipmappedArray);
  check_resource(resource, sampling);
  require(sampling.maxAnisotropy == 0 && sampling.mipmapLevelBias == 0, hipErrorNotSupported);
  auto& texture = create_addressed<Texture>(leak_rule);
  texture.resource = resource;
  texture.sampling = sampling;
  if (view != nullptr) texture.view = *view;
  return static_cast<hipTextureObject_t>(texture.address());
}

hipError_t Runtime::hipCreateTextureObject(hipTextureObject_t* handle,
                                           const hipResourceDesc* resource,
                                           const hipTextureDesc* sampling,
                                           const hipResourceViewDesc* view) {
  require_images();
  require(handle != nullptr && resource != nullptr && sampling != nullptr);
  *handle = create_texture(*resource, *sampling, view, Rule::leak_handle);
  return hipSuccess;
}

hipError_t Runtime::hipTexObjectCreate(hipTextureObject_t* handle,
                                       const HIP_RESOURCE_DESC* resource,
                                       const HIP_TEXTURE_DESC* sampling,
                                       const HIP_RESOURCE_VIEW_DESC* view) {
  require(handle != nullptr, hipErrorNotInitialized);
  require(resource != nullptr && sampling != nullptr, hipErrorInvalidContext);
  const auto same_view =
      view != nullptr ? view_as<hipResourceViewDesc>(*view) : hipResourceViewDesc{};
  *handle = create_texture(runtimes_form(*resource), runtimes_form(*sampling),
                           view != nullptr ? &same_view : nullptr, Rule::leak_handle);
  return hipSuccess;
}

// Its memory goes as by hipFree, which waits.
hipError_t Runtime::hipDestroyTextureObject(hipTextureObject_t handle) {
  if (handle == nullptr) return hipSuccess;
  const hipError_t result =
      wait_status(the_machine().synchronize_device(texture_of(handle).device));
  destroy_addressed(texture_of(handle));
  return result;
}

hipError_t Runtime::hipTexObjectDestroy(hipTextureObject_t handle) {
  return hipDestroyTextureObject(handle);
}

hipError_t Runtime::hipGetTextureObjectResourceDesc(hipResourceDesc* result,
                                                    hipTextureObject_t handle) {
  require(result != nullptr);
  *result = texture_of(handle).resource;
  return hipSuccess;
}

hipError_t Runtime::hipGetTextureObjectTextureDesc(hipTextureDesc* result,
                                                   hipTextureObject_t handle) {
  require(result != nullptr);
  *result = texture_of(handle).sampling;
  return hipSuccess;
}

hipError_t Runtime::hipGetTextureObjectResourceViewDesc(hipResourceViewDesc* result,
                                                        hipTextureObject_t handle) {
  require(result != nullptr);
  *result = texture_of(handle).view;
  return hipSuccess;
}

hipError_t Runtime::hipTexObjectGetResourceDesc(HIP_RESOURCE_DESC* result,
                                                hipTextureObject_t handle) {
  require(result != nullptr);
  *result = drivers_form(texture_of(handle).resource);
  return hipSuccess;
}

hipError_t Runtime::hipTexObjectGetTextureDesc(HIP_TEXTURE_DESC* result,
                                               hipTextureObject_t handle) {
  require(result != nullptr);
  *result = drivers_form(texture_of(handle).sampling);
  return hipSuccess;
}

hipError_t Runtime::hipTexObjectGetResourceViewDesc(HIP_RESOURCE_VIEW_DESC* result,
                                                    hipTextureObject_t handle) {
  require(result != nullptr);
  *result = view_as<HIP_RESOURCE_VIEW_DESC>(texture_of(handle).view);
  return hipSuccess;
}

#ifdef UNDERSTUDY_HIP_HAS_hipDeviceGetTexture1DLinearMaxWidth
hipError_t Runtime::hipDeviceGetTexture1DLinearMaxWidth(size_t* width,
                                                        const hipChannelFormatDesc* description,
                                                        int device) {
  require(width != nullptr && description != nullptr);
  *width = machine_file::attribute(device_at(device).spec, "MaxTexture1DLinear").value_or(0) /
           bytes_of(channels_of(*description));
  return hipSuccess;
}
#endif

hipError_t Runtime::hipCreateSurfaceObject(hipSurfaceObject_t* handle,
                                           const hipResourceDesc* resource) {
  require_images();
  require(handle != nullptr && resource != nullptr && resource->resType == hipResourceTypeArray);
  const unsigned flags = array_of(resource->res.array.array).shape.Flags;
  require(flags == hipArrayDefault || (flags & hipArraySurfaceLoadStore) != 0);
  *handle = static_cast<hipSurfaceObject_t>(create_addressed<Surface>(Rule::leak_handle).address());
  return hipSuccess;
}

hipError_t Runtime::hipDestroySurfaceObject(hipSurfaceObject_t handle) {
  if (handle == nullptr) return hipSuccess;
  const auto surface = [&]() -> Surface& {
    return object_of<Surface>(handle_at(handle), hipErrorInvalidValue);
  };
  const hipError_t result = wait_status(the_machine().synchronize_device(surface().device));
  destroy_addressed(surface());
  return result;
}

}  // namespace understudy::mocks::hip
