#pragma once

// Images, plain and bindless. A device may deny a kind of image and the adapter refuse it, which
// skips the case. One that the adapter does make must work.

#include "conformance/ur/support/bench.hpp"
#include "conformance/ur/support/ur_release.hpp"

namespace understudy::conformance::ur {

struct PixelFormat : ur_image_format_t {
  std::size_t pixel_bytes;
};

/// Those that every adapter with images must have.
const std::vector<PixelFormat>& primary_formats();
/// Bytes in each order of channels but RGBA. An adapter need have none of them.
const std::vector<PixelFormat>& other_orders();
inline constexpr PixelFormat four_floats{{UR_IMAGE_CHANNEL_ORDER_RGBA, UR_IMAGE_CHANNEL_TYPE_FLOAT},
                                         16};

struct ImageShape {
  ur_mem_type_t type;
  ur_rect_region_t pixels;  // the depth of an array is its number of layers
  PixelFormat format = four_floats;

  [[nodiscard]] ur_image_desc_t descriptor(std::uint32_t levels = 0) const;
  [[nodiscard]] std::size_t size_bytes() const;
  /// Of an image of this shape that is packed into bytes, for with_box.
  [[nodiscard]] Layout layout(const ur_rect_offset_t& origin = {}) const;
  [[nodiscard]] ur_rect_region_t in_bytes(const ur_rect_region_t& region) const;
  /// A part with its own size on each axis, which fits at `near()` and at `far()`.
  [[nodiscard]] ur_rect_region_t part() const;
  [[nodiscard]] ur_rect_offset_t near() const;
  [[nodiscard]] ur_rect_offset_t far() const;
};

inline constexpr ImageShape image_1d{UR_MEM_TYPE_IMAGE1D, {24, 1, 1}};
inline constexpr ImageShape image_2d{UR_MEM_TYPE_IMAGE2D, {12, 9, 1}};
inline constexpr ImageShape image_3d{UR_MEM_TYPE_IMAGE3D, {12, 9, 6}};

Need images(Device device);

class Image {
 public:
  /// Its content is written on the bench's queue.
  Image(const Bench& bench, const ImageShape& shape, Bytes content);
  /// Its content comes from creation. That memory outlives the image.
  Image(const Bench& bench, const ImageShape& shape, ur_mem_flags_t flags, void* host_memory);

  operator ur_mem_handle_t() const { return image_; }
  [[nodiscard]] Bytes content(ur_queue_handle_t queue) const;

 private:
  ImageShape shape_;
  Need promise_;
  Buffer image_;
};

/// The memory of a bindless image, on the bench's device.
class BindlessImage {
 public:
  BindlessImage(const Bench& bench, const ImageShape& shape, std::uint32_t levels = 1);
  BindlessImage(const BindlessImage&) = delete;
  BindlessImage& operator=(const BindlessImage&) = delete;
  ~BindlessImage();

  operator ur_exp_image_mem_native_handle_t() const { return memory_; }
  [[nodiscard]] CopyEnd at(const ur_rect_offset_t& origin = {}) const;
  /// Packed host memory of the same shape.
  [[nodiscard]] CopyEnd host(void* bytes, const ur_rect_offset_t& origin = {}) const;
  /// Each of these has finished on return.
  void copy(const CopyEnd& to, const CopyEnd& from, const ur_rect_region_t& pixels) const;
  void write(Bytes bytes) const { copy(at(), host(bytes.data()), shape_.pixels); }
  [[nodiscard]] Bytes content() const;

 private:
  const Bench& bench_;
  ImageShape shape_;
  std::uint32_t levels_;
  ur_exp_image_mem_native_handle_t memory_ = 0;
};

}  // namespace understudy::conformance::ur
