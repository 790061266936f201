// The older way to textures: a variable of the program or of a module, which is bound to memory.
// Evidence: clr 6.3, hip_texture.cpp.

#include <climits>
#include <list>

#include "mocks/hip/simulated/images/texture.hpp"
#include "mocks/hip/simulated/modules/fat_binary.hpp"

namespace understudy::mocks::hip {
namespace {

/// The host's copies of the references of modules, each with its variable on the device.
struct ModuleTextures : std::list<std::pair<textureReference, void*>> {};

textureReference& checked(const textureReference* texture) {
  require(texture != nullptr);
  require_images();
  return const_cast<textureReference&>(*texture);
}

void* variable_of(const textureReference* texture) {
  for (const auto& [copy, variable] : simulation().state<ModuleTextures>()) {
    if (&copy == texture) return variable;
  }
  return address_in_variable(texture, sizeof *texture, 0);
}

/// A binding is no leak: programs leave them, and ROCm keeps only one for each reference.
hipError_t bind(const textureReference* handle, const hipResourceDesc& resource) {
  void* variable = variable_of(handle);
  textureReference& texture = checked(handle);
  hipTextureDesc sampling{
      .readMode = texture.readMode, .sRGB = texture.sRGB, .normalizedCoords = texture.normalized};
  copy_sampling(sampling, texture);
  hipTextureObject_t made = create_texture(resource, sampling, nullptr, std::nullopt);
  (void)Runtime::hipUnbindTexture(handle);
  texture.textureObject = made;
  return Runtime::hipMemcpy(variable, &texture, sizeof texture, hipMemcpyHostToDevice);
}

/// The aligned address before it. The program adds the offset to each index.
void* aligned_start(const void* pointer, size_t* offset_bytes) {
  const std::size_t excess = address_of(pointer) % texture_alignment_bytes;
  require(pointer != nullptr && (offset_bytes != nullptr || excess == 0));
  if (offset_bytes != nullptr) *offset_bytes = excess;
  return pointer_to(address_of(pointer) - excess);
}

const hipResourceDesc& bound_to(const textureReference* texture, hipResourceType type,
                                hipResourceType or_type) {
  const hipResourceDesc& resource = texture_of(checked(texture).textureObject).resource;
  require(resource.resType == type || resource.resType == or_type);
  return resource;
}

}  // namespace

hipError_t Runtime::hipModuleGetTexRef(textureReference** texture, hipModule_t module,
                                       const char* name) {
  require(texture != nullptr && name != nullptr);
  require_images();
  hipDeviceptr_t variable = nullptr;
  size_t size_bytes = 0;
  (void)hipModuleGetGlobal(&variable, &size_bytes, module, name);
  require(size_bytes >= sizeof **texture, hipErrorNotFound);
  auto& known = simulation().state<ModuleTextures>();
  const auto found =
      std::ranges::find_if(known, [&](const auto& each) { return each.second == variable; });
  *texture =
      found != known.end()
          ? &found->first
          : &known.emplace_back(textureReference{.format = HIP_AD_FORMAT_UNSIGNED_INT8}, variable)
                 .first;
  return hipSuccess;
}

hipError_t Runtime::hipGetTextureReference(const textureReference** texture, const void* symbol) {
  require(texture != nullptr);
  require_images();
  *texture = static_cast<const textureReference*>(symbol);
  return hipSuccess;
}

hipError_t Runtime::hipGetTextureAlignmentOffset(size_t* offset, const textureReference* texture) {
  require(offset != nullptr);
  checked(texture);
  *offset = 0;
  return hipSuccess;
}

hipError_t Runtime::hipBindTexture(size_t* offset, const textureReference* texture,
                                   const void* pointer, const hipChannelFormatDesc* description,
                                   size_t size) {
  variable_of(texture);
  require(description != nullptr);
  hipResourceDesc resource{hipResourceTypeLinear};
  void* start = aligned_start(pointer, offset);
  // Its default size is "all".
  const Range room = known_allocation(pointer).part_at(address_of(pointer));
  const size_t given = size == UINT_MAX ? room.end - address_of(pointer) : size;
  resource.res.linear = {start, *description, given + address_of(pointer) - address_of(start)};
  return bind(texture, resource);
}

hipError_t Runtime::hipBindTexture2D(size_t* offset, const textureReference* texture,
                                     const void* pointer, const hipChannelFormatDesc* description,
                                     size_t width, size_t height, size_t pitch) {
  variable_of(texture);
  require(description != nullptr);
  hipResourceDesc resource{hipResourceTypePitch2D};
  resource.res.pitch2D = {aligned_start(pointer, offset), *description, width, height, pitch};
  return bind(texture, resource);
}

hipError_t Runtime::hipBindTextureToArray(const textureReference* texture, hipArray_const_t array,
                                          const hipChannelFormatDesc* description) {
  variable_of(texture);
  require(description != nullptr);
  return hipTexRefSetArray(&checked(texture), array, HIP_TRSA_OVERRIDE_FORMAT);
}

hipError_t Runtime::hipBindTextureToMipmappedArray(const textureReference* texture,
                                                   hipMipmappedArray_const_t mipmap,
                                                   const hipChannelFormatDesc* description) {
  variable_of(texture);
  require(description != nullptr);
  return hipTexRefSetMipmappedArray(&checked(texture), const_cast<hipMipmappedArray_t>(mipmap),
                                    HIP_TRSA_OVERRIDE_FORMAT);
}

// A reference outlives a reset of the machine, and its texture does not.
hipError_t Runtime::hipUnbindTexture(const textureReference* texture) {
  hipTextureObject_t bound = std::exchange(checked(texture).textureObject, nullptr);
  return the_machine().objects().find<Texture>(handle_at(bound)) != nullptr
             ? hipDestroyTextureObject(bound)
             : hipSuccess;
}

hipError_t Runtime::hipTexRefSetAddress(size_t* offset, textureReference* texture,
                                        hipDeviceptr_t pointer, size_t size) {
  const hipChannelFormatDesc description = description_of(
      {checked(texture).format, static_cast<unsigned>(checked(texture).numChannels)});
  return hipBindTexture(offset, texture, pointer, &description, size);
}

hipError_t Runtime::hipTexRefSetAddress2D(textureReference* texture,
                                          const HIP_ARRAY_DESCRIPTOR* shape, hipDeviceptr_t pointer,
                                          size_t pitch) {
  require(texture != nullptr && shape != nullptr);
  const hipChannelFormatDesc description = description_of({shape->Format, shape->NumChannels});
  return hipBindTexture2D(nullptr, texture, pointer, &description, shape->Width, shape->Height,
                          pitch);
}

hipError_t Runtime::hipTexRefSetArray(textureReference* texture, hipArray_const_t array,
                                      unsigned flags) {
  require(texture != nullptr && array != nullptr && flags == HIP_TRSA_OVERRIDE_FORMAT);
  hipResourceDesc resource{hipResourceTypeArray};
  resource.res.array = {const_cast<hipArray_t>(array)};
  return bind(texture, resource);
}

hipError_t Runtime::hipTexRefSetMipmappedArray(textureReference* texture,
                                               hipMipmappedArray_t mipmap, unsigned flags) {
  require(texture != nullptr && mipmap != nullptr && flags == HIP_TRSA_OVERRIDE_FORMAT);
  hipResourceDesc resource{hipResourceTypeMipmappedArray};
  resource.res.mipmap = {mipmap};
  return bind(texture, resource);
}

hipError_t Runtime::hipTexRefSetAddressMode(textureReference* texture, int axis,
                                            hipTextureAddressMode mode) {
  require(axis >= 0 && axis < 3);
  checked(texture).addressMode[axis] = mode;
  return hipSuccess;
}

hipError_t Runtime::hipTexRefSetFilterMode(textureReference* texture, hipTextureFilterMode mode) {
  checked(texture).filterMode = mode;
  return hipSuccess;
}

hipError_t Runtime::hipTexRefSetFlags(textureReference* texture, unsigned flags) {
  const auto [read_mode, is_normalized, is_srgb] = TextureFlags::of(flags);
  checked(texture).readMode = read_mode;
  texture->normalized = is_normalized ? 1 : 0;
  texture->sRGB = is_srgb ? 1 : 0;
  return hipSuccess;
}

hipError_t Runtime::hipTexRefSetFormat(textureReference* texture, hipArray_Format format,
                                       int channels) {
  checked(texture).format = format;
  texture->numChannels = channels;
  return hipSuccess;
}

hipError_t Runtime::hipTexRefSetMaxAnisotropy(textureReference* texture, unsigned most) {
  checked(texture).maxAnisotropy = most;
  return hipSuccess;
}

hipError_t Runtime::hipTexRefSetMipmapFilterMode(textureReference* texture,
                                                 hipTextureFilterMode mode) {
  checked(texture).mipmapFilterMode = mode;
  return hipSuccess;
}

hipError_t Runtime::hipTexRefSetMipmapLevelBias(textureReference* texture, float bias) {
  checked(texture).mipmapLevelBias = bias;
  return hipSuccess;
}

hipError_t Runtime::hipTexRefSetMipmapLevelClamp(textureReference* texture, float lowest,
                                                 float highest) {
  checked(texture).minMipmapLevelClamp = lowest;
  texture->maxMipmapLevelClamp = highest;
  return hipSuccess;
}

// A reference has no field for it, so ROCm drops it.
hipError_t Runtime::hipTexRefSetBorderColor(textureReference* texture, float* colour) {
  require(colour != nullptr);
  checked(texture);
  return hipSuccess;
}

hipError_t Runtime::hipTexRefGetAddress(hipDeviceptr_t* pointer, const textureReference* texture) {
  require(pointer != nullptr);
  *pointer = bound_to(texture, hipResourceTypeLinear, hipResourceTypePitch2D).res.linear.devPtr;
  return hipSuccess;
}

hipError_t Runtime::hipTexRefGetAddressMode(hipTextureAddressMode* mode,
                                            const textureReference* texture, int axis) {
  require(mode != nullptr && (axis == 0 || axis == 1));
  *mode = checked(texture).addressMode[axis];
  return hipSuccess;
}

hipError_t Runtime::hipTexRefGetFilterMode(hipTextureFilterMode* mode,
                                           const textureReference* texture) {
  require(mode != nullptr);
  *mode = checked(texture).filterMode;
  return hipSuccess;
}

hipError_t Runtime::hipTexRefGetFlags(unsigned* flags, const textureReference* texture) {
  require(flags != nullptr);
  *flags =
      TextureFlags{checked(texture).readMode, texture->normalized != 0, texture->sRGB != 0}.bits();
  return hipSuccess;
}

hipError_t Runtime::hipTexRefGetFormat(hipArray_Format* format, int* channels,
                                       const textureReference* texture) {
  require(format != nullptr && channels != nullptr);
  *format = checked(texture).format;
  *channels = texture->numChannels;
  return hipSuccess;
}

// ROCm answers these four, and then returns an error all the same.
hipError_t Runtime::hipTexRefGetMaxAnisotropy(int* most, const textureReference* texture) {
  require(most != nullptr);
  *most = static_cast<int>(checked(texture).maxAnisotropy);
  return hipErrorInvalidValue;
}

hipError_t Runtime::hipTexRefGetMipmapFilterMode(hipTextureFilterMode* mode,
                                                 const textureReference* texture) {
  require(mode != nullptr);
  *mode = checked(texture).mipmapFilterMode;
  return hipErrorInvalidValue;
}

hipError_t Runtime::hipTexRefGetMipmapLevelBias(float* bias, const textureReference* texture) {
  require(bias != nullptr);
  *bias = checked(texture).mipmapLevelBias;
  return hipErrorInvalidValue;
}

hipError_t Runtime::hipTexRefGetMipmapLevelClamp(float* lowest, float* highest,
                                                 const textureReference* texture) {
  require(lowest != nullptr && highest != nullptr);
  *lowest = checked(texture).minMipmapLevelClamp;
  *highest = texture->maxMipmapLevelClamp;
  return hipErrorInvalidValue;
}

#ifdef UNDERSTUDY_HIP_HAS_hipTexRefGetArray
hipError_t Runtime::hipTexRefGetArray(hipArray_t* array, const textureReference* texture) {
  require(array != nullptr);
  *array = bound_to(texture, hipResourceTypeArray, hipResourceTypeArray).res.array.array;
  return hipSuccess;
}

hipError_t Runtime::hipTexRefGetMipMappedArray(hipMipmappedArray_t* mipmap,
                                               const textureReference* texture) {
  require(mipmap != nullptr);
  *mipmap = bound_to(texture, hipResourceTypeMipmappedArray, hipResourceTypeMipmappedArray)
                .res.mipmap.mipmap;
  return hipSuccess;
}

hipError_t Runtime::hipTexRefGetBorderColor(float* colour, const textureReference* texture) {
  require(colour != nullptr);
  checked(texture);
  return hipSuccess;
}
#endif

}  // namespace understudy::mocks::hip
