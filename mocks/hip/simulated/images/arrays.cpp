// Arrays and mipmapped arrays.
// Evidence: clr 6.3, hip_memory.cpp, hip_conversions.hpp and memory.cpp.

#include <fmt/format.h>

#include <bit>

#include "mocks/hip/simulated/images/array.hpp"

namespace understudy::mocks::hip {
namespace {

struct Format {
  hipArray_Format format;
  hipChannelFormatKind kind;
  int bits;
};

constexpr std::array formats{
    Format{HIP_AD_FORMAT_UNSIGNED_INT8, hipChannelFormatKindUnsigned, 8},
    Format{HIP_AD_FORMAT_UNSIGNED_INT16, hipChannelFormatKindUnsigned, 16},
    Format{HIP_AD_FORMAT_UNSIGNED_INT32, hipChannelFormatKindUnsigned, 32},
    Format{HIP_AD_FORMAT_SIGNED_INT8, hipChannelFormatKindSigned, 8},
    Format{HIP_AD_FORMAT_SIGNED_INT16, hipChannelFormatKindSigned, 16},
    Format{HIP_AD_FORMAT_SIGNED_INT32, hipChannelFormatKindSigned, 32},
    Format{HIP_AD_FORMAT_HALF, hipChannelFormatKindFloat, 16},
    Format{HIP_AD_FORMAT_FLOAT, hipChannelFormatKindFloat, 32},
};

bool is_layered(const HIP_ARRAY3D_DESCRIPTOR& shape) {
  return (shape.Flags & hipArrayLayered) != 0;
}
std::size_t at_least_1(std::size_t size) { return std::max<std::size_t>(size, 1); }
Channels channels_in(const HIP_ARRAY3D_DESCRIPTOR& shape) {
  return {shape.Format, shape.NumChannels};
}

HIP_ARRAY3D_DESCRIPTOR shape_of(const hipChannelFormatDesc* description, const hipExtent& extent,
                                unsigned flags) {
  require(description != nullptr);
  const auto [format, count] = channels_of(*description);
  return {extent.width, extent.height, extent.depth, format, count, flags};
}

void check_shape(const HIP_ARRAY3D_DESCRIPTOR* shape) {
  require(shape != nullptr && (shape->Flags & hipArrayCubemap) == 0);
  description_of(channels_in(*shape));
  require_images();
  const auto [width, height, depth] = std::array{shape->Width, shape->Height, shape->Depth};
  require(width != 0 && (is_layered(*shape) ? depth != 0 : depth == 0 || height != 0));
  const bool is_volume = depth != 0 && !is_layered(*shape);
  require(width <= image_limit(is_volume     ? "MaxTexture3DWidth"
                               : height != 0 ? "MaxTexture2DWidth"
                                             : "MaxTexture1DWidth"));
  require(height <= image_limit(is_volume ? "MaxTexture3DHeight" : "MaxTexture2DHeight"));
  require(depth <= image_limit("MaxTexture3DDepth"));
}

/// For the fields that programs can read: a mipmapped array's, and up to ROCm 5 any array's.
template <class Descriptor>
void fill_descriptor(Descriptor* descriptor, const Array& array) {
  if constexpr (requires { descriptor->width; }) {
    descriptor->data = descriptor;
    descriptor->desc = description_of(channels_in(array.shape));
    descriptor->width = array.shape.Width;
    descriptor->height = array.shape.Height;
    descriptor->depth = array.shape.Depth;
    descriptor->flags = array.shape.Flags;
  }
  if constexpr (requires { descriptor->NumChannels; }) {
    descriptor->Format = array.shape.Format;
    descriptor->NumChannels = array.shape.NumChannels;
  }
}

void destroy_array(Array& array) {
  for (Array* level : array.levels) destroy_array(*level);
  if (array.elements != nullptr) memory().free(*array.elements);
  destroy_addressed(array);
}

/// Null where memory ran out.
Array* create_array(const HIP_ARRAY3D_DESCRIPTOR& shape, std::optional<Rule> leak_rule) {
  auto& array = create_addressed<Array>(leak_rule);
  array.shape = shape;
  fill_descriptor(static_cast<hipArray_t>(array.address()), array);
  const auto size_bytes = multiply_add(shape.Width * array.element_bytes(),
                                       at_least_1(shape.Height) * at_least_1(shape.Depth));
  array.elements = memory().allocate(MemoryKind::device, array.device,
                                     size_bytes.value_or(UINT64_MAX), Allocation::Owner::object);
  if (array.elements != nullptr) return &array;
  destroy_array(array);
  return nullptr;
}

hipError_t wait_and_destroy(const void* handle, int device) {
  const hipError_t result = wait_status(the_machine().synchronize_device(device));
  destroy_array(object_of<Array>(handle_at(handle), hipErrorInvalidValue));
  return result;
}

}  // namespace

Channels channels_of(const hipChannelFormatDesc& description) {
  const std::array bits{description.x, description.y, description.z, description.w};
  const auto count = static_cast<unsigned>(std::ranges::find(bits, 0) - bits.begin());
  const auto* known = std::ranges::find_if(formats, [&](const Format& each) {
    return each.kind == description.f && each.bits == description.x;
  });
  require(known != formats.end() && std::has_single_bit(count));
  require(std::ranges::count(bits, bits[0]) == count && std::ranges::count(bits, 0) == 4 - count);
  return {known->format, count};
}

hipChannelFormatDesc description_of(Channels channels) {
  const auto* known = std::ranges::find(formats, channels.format, &Format::format);
  require(known != formats.end() && std::has_single_bit(channels.count) && channels.count <= 4);
  const auto bits = [&](unsigned channel) { return channel < channels.count ? known->bits : 0; };
  return {bits(0), bits(1), bits(2), bits(3), known->kind};
}

std::size_t bytes_of(Channels channels) {
  return std::size_t{channels.count} * description_of(channels).x / 8;
}

std::size_t Array::element_bytes() const { return bytes_of(channels_in(shape)); }

Access Array::access(hipPos origin, hipExtent extent, Use use) const {
  const std::size_t row_bytes = shape.Width * element_bytes();
  std::size_t rows = at_least_1(shape.Height);
  std::size_t slices = at_least_1(shape.Depth);
  // ROCm takes the layers of a row for rows too.
  if (shape.Height == 0 && extent.depth == 1 && origin.z == 0) std::swap(rows, slices);
  const auto fits = [](std::size_t start, std::size_t size, std::size_t room) {
    return start <= room && size <= room - start;
  };
  if (!fits(origin.x, extent.width, row_bytes) || !fits(origin.y, extent.height, rows) ||
      !fits(origin.z, extent.depth, slices)) {
    throw ApiError{reject(
        hipErrorInvalidValue, Rule::out_of_bounds,
        fmt::format(
            "{} {} x {} rows of {} bytes at ({}, {}, {}), but {} has only {} x {} rows of {} bytes",
            use == Use::write ? "writes" : "reads", extent.depth, extent.height, extent.width,
            origin.x, origin.y, origin.z, simulation().name_of(handle), slices, rows, row_bytes),
        created)};
  }
  const Address start = elements->base() + (origin.z * rows + origin.y) * row_bytes + origin.x;
  return checked_access(
      {start, extent.width, extent.height, row_bytes, extent.depth, rows * row_bytes}, use);
}

bool is_array(const void* handle) {
  const Array* array = the_machine().objects().find<Array>(handle_at(handle));
  return array != nullptr && array->elements != nullptr;
}

Array& array_of(const void* handle, hipError_t otherwise) {
  auto& array = object_of<Array>(handle_at(handle), otherwise);
  require(array.elements != nullptr, otherwise);
  return array;
}

Array& mipmap_of(const void* handle) {
  auto& array = object_of<Array>(handle_at(handle), hipErrorInvalidValue);
  require(array.elements == nullptr);
  return array;
}

hipChannelFormatDesc Runtime::hipCreateChannelDesc(int x, int y, int z, int w,
                                                   hipChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

hipError_t Runtime::hipArray3DCreate(hipArray_t* handle, const HIP_ARRAY3D_DESCRIPTOR* shape) {
  require(handle != nullptr);
  check_shape(shape);
  const Array* array = create_array(*shape, Rule::leak_memory);
  require(array != nullptr, hipErrorOutOfMemory);
  *handle = static_cast<hipArray_t>(array->address());
  return hipSuccess;
}

hipError_t Runtime::hipArrayCreate(hipArray_t* handle, const HIP_ARRAY_DESCRIPTOR* flat) {
  require(flat != nullptr);
  const HIP_ARRAY3D_DESCRIPTOR shape{flat->Width,  flat->Height,      0,
                                     flat->Format, flat->NumChannels, 0};
  return hipArray3DCreate(handle, &shape);
}

hipError_t Runtime::hipMalloc3DArray(hipArray_t* handle, const hipChannelFormatDesc* description,
                                     hipExtent extent, unsigned flags) {
  const HIP_ARRAY3D_DESCRIPTOR shape = shape_of(description, extent, flags);
  return hipArray3DCreate(handle, &shape);
}

hipError_t Runtime::hipMallocArray(hipArray_t* handle, const hipChannelFormatDesc* description,
                                   size_t width, size_t height, unsigned flags) {
  return hipMalloc3DArray(handle, description, {width, height, 0}, flags);
}

hipError_t Runtime::hipArrayDestroy(hipArray_t handle) {
  require(handle != nullptr);
  const Array& array = array_of(handle, hipErrorContextIsDestroyed);
  // In ROCm a level is a view, which the program may destroy or not.
  return array.is_level ? hipSuccess : wait_and_destroy(handle, array.device);
}

hipError_t Runtime::hipFreeArray(hipArray_t handle) { return hipArrayDestroy(handle); }

hipError_t Runtime::hipArray3DGetDescriptor(HIP_ARRAY3D_DESCRIPTOR* shape, hipArray_t handle) {
  const Array& array = array_of(handle, hipErrorInvalidHandle);
  require(shape != nullptr);
  *shape = array.shape;
  return hipSuccess;
}

hipError_t Runtime::hipArrayGetDescriptor(HIP_ARRAY_DESCRIPTOR* flat, hipArray_t handle) {
  const HIP_ARRAY3D_DESCRIPTOR& shape = array_of(handle, hipErrorInvalidHandle).shape;
  require(flat != nullptr);
  *flat = {shape.Width, shape.Height, shape.Format, shape.NumChannels};
  return hipSuccess;
}

hipError_t Runtime::hipArrayGetInfo(hipChannelFormatDesc* description, hipExtent* extent,
                                    unsigned* flags, hipArray_t handle) {
  const HIP_ARRAY3D_DESCRIPTOR& shape = array_of(handle, hipErrorInvalidHandle).shape;
  if (description != nullptr) *description = description_of(channels_in(shape));
  if (extent != nullptr) *extent = {shape.Width, shape.Height, shape.Depth};
  if (flags != nullptr) *flags = shape.Flags;
  return hipSuccess;
}

hipError_t Runtime::hipGetChannelDesc(hipChannelFormatDesc* description, hipArray_const_t handle) {
  require(description != nullptr);
  return hipArrayGetInfo(description, nullptr, nullptr, const_cast<hipArray_t>(handle));
}

// ROCm has none on Linux, so only a machine file that states their limit brings them.
hipError_t Runtime::hipMipmappedArrayCreate(hipMipmappedArray_t* handle,
                                            HIP_ARRAY3D_DESCRIPTOR* whole, unsigned level_count) {
  require(image_limit("MaxTexture2DMipmap") != 0, hipErrorNotSupported);
  require(handle != nullptr);
  check_shape(whole);
  HIP_ARRAY3D_DESCRIPTOR shape = *whole;
  require(std::cmp_less_equal(level_count,
                              std::bit_width(std::max({shape.Width, shape.Height, shape.Depth}))));
  auto& mipmap = create_addressed<Array>(Rule::leak_memory);
  mipmap.shape = shape;
  const auto halve = [](std::size_t& size) { size = size > 1 ? size / 2 : size; };
  while (mipmap.levels.size() < at_least_1(level_count)) {
    Array* level = create_array(shape, std::nullopt);
    if (level == nullptr) {
      destroy_array(mipmap);
      return hipErrorOutOfMemory;
    }
    level->is_level = true;
    level->created = mipmap.created;
    mipmap.levels.push_back(level);
    halve(shape.Width);
    halve(shape.Height);
    if (!is_layered(shape)) halve(shape.Depth);
  }
  hipMipmappedArray* descriptor = *handle = static_cast<hipMipmappedArray_t>(mipmap.address());
  fill_descriptor(descriptor, mipmap);
  descriptor->max_mipmap_level = mipmap.levels.size() - 1;
  descriptor->format = shape.Format;
  descriptor->num_channels = shape.NumChannels;
  return hipSuccess;
}

hipError_t Runtime::hipMallocMipmappedArray(hipMipmappedArray_t* handle,
                                            const hipChannelFormatDesc* description,
                                            hipExtent extent, unsigned level_count,
                                            unsigned flags) {
  require(handle != nullptr);
  HIP_ARRAY3D_DESCRIPTOR shape = shape_of(description, extent, flags);
  return hipMipmappedArrayCreate(handle, &shape, level_count);
}

hipError_t Runtime::hipMipmappedArrayDestroy(hipMipmappedArray_t handle) {
  return wait_and_destroy(handle, mipmap_of(handle).device);
}

hipError_t Runtime::hipFreeMipmappedArray(hipMipmappedArray_t handle) {
  return hipMipmappedArrayDestroy(handle);
}

hipError_t Runtime::hipGetMipmappedArrayLevel(hipArray_t* result, hipMipmappedArray_const_t handle,
                                              unsigned level) {
  const Array& mipmap = mipmap_of(handle);
  require(result != nullptr && level < mipmap.levels.size());
  *result = static_cast<hipArray_t>(mipmap.levels[level]->address());
  return hipSuccess;
}

hipError_t Runtime::hipMipmappedArrayGetLevel(hipArray_t* result, hipMipmappedArray_t handle,
                                              unsigned level) {
  return hipGetMipmappedArrayLevel(result, handle, level);
}

}  // namespace understudy::mocks::hip
