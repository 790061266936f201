#include "conformance/ur/support/images.hpp"

namespace understudy::conformance::ur {
namespace {

bool is_layered(ur_mem_type_t type) {
  return type == UR_MEM_TYPE_IMAGE1D_ARRAY || type == UR_MEM_TYPE_IMAGE2D_ARRAY ||
         type == UR_MEM_TYPE_IMAGE_CUBEMAP_EXP;
}

void made_or_denied(const Need& promise, ur_result_t result, std::string_view call) {
  if (result != UR_RESULT_SUCCESS) demand(promise);
  must_succeed(result, call);
}

Need bindless_images_like(Device device, const ImageShape& shape, std::uint32_t levels) {
  if (levels > 1) return feature(device, UR_DEVICE_INFO_MIPMAP_SUPPORT_EXP);
  if (shape.type == UR_MEM_TYPE_IMAGE_CUBEMAP_EXP) {
    return feature(device, UR_DEVICE_INFO_CUBEMAP_SUPPORT_EXP);
  }
  return feature(device, is_layered(shape.type) ? UR_DEVICE_INFO_IMAGE_ARRAY_SUPPORT_EXP
                                                : UR_DEVICE_INFO_BINDLESS_IMAGES_SUPPORT_EXP);
}

}  // namespace

const std::vector<PixelFormat>& primary_formats() {
  const auto of = [](ur_image_channel_type_t type, std::size_t channel_bytes) {
    return PixelFormat{{UR_IMAGE_CHANNEL_ORDER_RGBA, type}, 4 * channel_bytes};
  };
  static const std::vector all{
      of(UR_IMAGE_CHANNEL_TYPE_SIGNED_INT8, 1),  of(UR_IMAGE_CHANNEL_TYPE_UNSIGNED_INT8, 1),
      of(UR_IMAGE_CHANNEL_TYPE_SIGNED_INT16, 2), of(UR_IMAGE_CHANNEL_TYPE_UNSIGNED_INT16, 2),
      of(UR_IMAGE_CHANNEL_TYPE_SIGNED_INT32, 4), of(UR_IMAGE_CHANNEL_TYPE_UNSIGNED_INT32, 4),
      of(UR_IMAGE_CHANNEL_TYPE_HALF_FLOAT, 2),   of(UR_IMAGE_CHANNEL_TYPE_FLOAT, 4),
      of(UR_IMAGE_CHANNEL_TYPE_SNORM_INT8, 1),   of(UR_IMAGE_CHANNEL_TYPE_UNORM_INT8, 1),
      of(UR_IMAGE_CHANNEL_TYPE_SNORM_INT16, 2),  of(UR_IMAGE_CHANNEL_TYPE_UNORM_INT16, 2)};
  return all;
}

const std::vector<PixelFormat>& other_orders() {
  const auto of = [](ur_image_channel_order_t order, std::size_t channels) {
    return PixelFormat{{order, UR_IMAGE_CHANNEL_TYPE_UNORM_INT8}, channels};
  };
  static const std::vector all{
      of(UR_IMAGE_CHANNEL_ORDER_A, 1),         of(UR_IMAGE_CHANNEL_ORDER_R, 1),
      of(UR_IMAGE_CHANNEL_ORDER_RG, 2),        of(UR_IMAGE_CHANNEL_ORDER_RA, 2),
      of(UR_IMAGE_CHANNEL_ORDER_BGRA, 4),      of(UR_IMAGE_CHANNEL_ORDER_ARGB, 4),
      of(UR_IMAGE_CHANNEL_ORDER_ABGR, 4),      of(UR_IMAGE_CHANNEL_ORDER_SRGBA, 4),
      of(UR_IMAGE_CHANNEL_ORDER_INTENSITY, 1), of(UR_IMAGE_CHANNEL_ORDER_LUMINANCE, 1)};
  return all;
}

ur_image_desc_t ImageShape::descriptor(std::uint32_t levels) const {
  ur_image_desc_t made{.stype = UR_STRUCTURE_TYPE_IMAGE_DESC,
                       .type = type,
                       .width = pixels.width,
                       .height = pixels.height,
                       .depth = is_layered(type) ? 1 : pixels.depth,
                       .arraySize = is_layered(type) ? pixels.depth : 1,
                       .numMipLevel = levels};
  if (levels == 0) return made;
  // As SYCL does for a bindless image, an axis that it lacks has no size.
  if (type == UR_MEM_TYPE_IMAGE1D || type == UR_MEM_TYPE_IMAGE1D_ARRAY) made.height = 0;
  if (type != UR_MEM_TYPE_IMAGE3D) made.depth = 0;
  return made;
}

std::size_t ImageShape::size_bytes() const { return layout().slice_pitch * pixels.depth; }

Layout ImageShape::layout(const ur_rect_offset_t& origin) const {
  const std::size_t row_bytes = pixels.width * format.pixel_bytes;
  return {
      {origin.x * format.pixel_bytes, origin.y, origin.z}, row_bytes, row_bytes * pixels.height};
}

ur_rect_region_t ImageShape::in_bytes(const ur_rect_region_t& region) const {
  return {region.width * format.pixel_bytes, region.height, region.depth};
}

ur_rect_region_t ImageShape::part() const {
  return {5, pixels.height == 1 ? 1U : 3U, pixels.depth == 1 ? 1U : 2U};
}

ur_rect_offset_t ImageShape::near() const {
  return {3, pixels.height == 1 ? 0U : 2U, pixels.depth == 1 ? 0U : 1U};
}

ur_rect_offset_t ImageShape::far() const {
  return {pixels.width - part().width, pixels.height - part().height, pixels.depth - part().depth};
}

Need images(Device device) { return feature(device, UR_DEVICE_INFO_IMAGE_SUPPORT); }

Image::Image(const Bench& bench, const ImageShape& shape, ur_mem_flags_t flags, void* host_memory)
    : shape_(shape), promise_(images(bench.device)) {
  const ur_image_desc_t descriptor = shape.descriptor();
  made_or_denied(promise_,
                 urMemImageCreate(bench.context, UR_MEM_FLAG_READ_WRITE | flags, &shape.format,
                                  &descriptor, host_memory, image_.out()),
                 "urMemImageCreate");
}

Image::Image(const Bench& bench, const ImageShape& shape, Bytes content)
    : Image(bench, shape, 0, nullptr) {
  // An adapter may learn only now that the device has no images.
  MAY_DECLINE_UNLESS(promise_, urEnqueueMemImageWrite(bench.queue, image_, true, {}, shape.pixels,
                                                      0, 0, content.data(), 0, nullptr, nullptr));
  bench.finish();
}

Bytes Image::content(ur_queue_handle_t queue) const {
  Bytes bytes(shape_.size_bytes());
  MUST(urEnqueueMemImageRead(queue, image_, true, {}, shape_.pixels, 0, 0, bytes.data(), 0, nullptr,
                             nullptr));
  return bytes;
}

BindlessImage::BindlessImage(const Bench& bench, const ImageShape& shape, std::uint32_t levels)
    : bench_(bench), shape_(shape), levels_(levels) {
  demand(feature(bench.device, UR_DEVICE_INFO_BINDLESS_IMAGES_SUPPORT_EXP));
  const Need promise = bindless_images_like(bench.device, shape, levels);
  const ur_image_desc_t descriptor = shape.descriptor(levels);
  made_or_denied(promise,
                 urBindlessImagesImageAllocateExp(bench.context, bench.device, &shape.format,
                                                  &descriptor, &memory_),
                 "urBindlessImagesImageAllocateExp");
}

BindlessImage::~BindlessImage() {
  if (levels_ > 1) {
    SHOULD(urBindlessImagesMipmapFreeExp(bench_.context, bench_.device, memory_));
  } else {
    SHOULD(urBindlessImagesImageFreeExp(bench_.context, bench_.device, memory_));
  }
}

CopyEnd BindlessImage::at(const ur_rect_offset_t& origin) const {
  return {CopyEnd::Kind::image, reinterpret_cast<void*>(memory_), shape_.descriptor(1), origin};
}

CopyEnd BindlessImage::host(void* bytes, const ur_rect_offset_t& origin) const {
  CopyEnd end{CopyEnd::Kind::host, bytes, shape_.descriptor(1), origin};
  end.descriptor.rowPitch = shape_.layout().row_pitch;
  return end;
}

void BindlessImage::copy(const CopyEnd& to, const CopyEnd& from,
                         const ur_rect_region_t& pixels) const {
  must_succeed(
      copy_bindless(bench_.queue, to, from, pixels, shape_.format, shape_.format.pixel_bytes),
      "urBindlessImagesImageCopyExp");
  bench_.finish();
}

Bytes BindlessImage::content() const {
  Bytes bytes(shape_.size_bytes());
  const ur_result_t result = copy_bindless(bench_.queue, host(bytes.data()), at(), shape_.pixels,
                                           shape_.format, shape_.format.pixel_bytes);
  // The simulator refuses a handle that is no array, where hardware might crash.
  const bool hip_can_read = simulator().met && has_hip() && shape_.type == UR_MEM_TYPE_IMAGE1D;
  if (!hip_can_read) must_succeed(result, "urBindlessImagesImageCopyExp");
  bench_.finish();
  succeed_or_use_hip(result, "urBindlessImagesImageCopyExp",
                     [&] { hip().read_first_row(bytes.data(), memory_, bytes.size()); });
  return bytes;
}

}  // namespace understudy::conformance::ur
