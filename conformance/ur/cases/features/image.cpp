#include <understudy/conformance.hpp>

namespace understudy::conformance::ur {
namespace {

bool add_for_each_shape(const char* area, const char* claim, void (*body)(ImageShape),
                        Where where = Where::current()) {
  add_case(area, std::string(claim) + "/1D", [=] { body(image_1d); }, where);
  add_case(area, std::string(claim) + "/2D", [=] { body(image_2d); }, where);
  add_case(area, std::string(claim) + "/3D", [=] { body(image_3d); }, where);
  return true;
}

#define TEST_EACH_SHAPE(claim) UR_FAMILY(add_for_each_shape, image, claim, ImageShape shape)

TEST_EACH_SHAPE(KeepsPixelsOfEachPrimaryFormat) {
  checks("urEnqueueMemImageWrite, urEnqueueMemImageRead: every adapter has the primary formats");
  const Bench bench;
  for (const PixelFormat& format : primary_formats()) {
    SCOPED_TRACE("channel type " + std::to_string(format.channelType));
    shape.format = format;
    const Bytes content = noise(shape.size_bytes(), format.channelType);
    expect_bytes(Image(bench, shape, content).content(bench.queue), content);
  }
}

TEST(image, AnotherFormatWorksOrIsUnsupported) {
  checks("urMemImageCreate: UNSUPPORTED_IMAGE_FORMAT for a format that the adapter lacks");
  const Bench bench;
  const Image primary(bench, image_2d, Bytes(image_2d.size_bytes()));
  std::vector<PixelFormat> formats = other_orders();
  formats.push_back({{UR_IMAGE_CHANNEL_ORDER_RGB, UR_IMAGE_CHANNEL_TYPE_UNORM_SHORT_565}, 2});
  for (const PixelFormat& format : formats) {
    SCOPED_TRACE("channel order " + std::to_string(format.channelOrder));
    const ImageShape shape{image_2d.type, image_2d.pixels, format};
    const ur_image_desc_t descriptor = shape.descriptor();
    Buffer tried;
    if (urMemImageCreate(bench.context, UR_MEM_FLAG_READ_WRITE, &format, &descriptor, nullptr,
                         tried.out()) == UR_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT) {
      continue;
    }
    const Bytes content = noise(shape.size_bytes(), 1);
    expect_bytes(Image(bench, shape, content).content(bench.queue), content);
  }
}

TEST_IN_EACH_SETTING(image, WorksFromAnyCurrentDevice) {
  checks("urEnqueueMemImageWrite, urEnqueueMemImageRead: on the queue's device");
  setting.distract();
  const Image image(setting, image_2d, noise(image_2d.size_bytes(), 1));
  setting.distract();
  expect_bytes(image.content(setting.queue), noise(image_2d.size_bytes(), 1));
  setting.distract();
}

TEST_EACH_SHAPE(ReportsItsSize) {
  checks("ur_image_info_t, UR_MEM_INFO_SIZE: the image's sizes");
  const Bench bench;
  const Image image(bench, shape, Bytes(shape.size_bytes()));
  // An axis that it lacks may have 0 pixels or 1.
  const auto pixels = [&](ur_image_info_t query) {
    return std::max<std::size_t>(info<std::size_t>(image_info(image), query), 1);
  };
  EXPECT_EQ(pixels(UR_IMAGE_INFO_WIDTH), shape.pixels.width);
  EXPECT_EQ(pixels(UR_IMAGE_INFO_HEIGHT), shape.pixels.height);
  EXPECT_EQ(pixels(UR_IMAGE_INFO_DEPTH), shape.pixels.depth);
  EXPECT_GE(info<std::size_t>(image, UR_MEM_INFO_SIZE), shape.size_bytes());
}

TEST(image, ReportsItsFormat) {
  checks("UR_IMAGE_INFO_FORMAT, UR_IMAGE_INFO_ELEMENT_SIZE: those that it was created with");
  const Bench bench;
  for (const PixelFormat& format : primary_formats()) {
    const ImageShape shape{image_2d.type, image_2d.pixels, format};
    const Image image(bench, shape, Bytes(shape.size_bytes()));
    const auto said = info<ur_image_format_t>(image_info(image), UR_IMAGE_INFO_FORMAT);
    EXPECT_EQ(said.channelOrder, format.channelOrder);
    EXPECT_EQ(said.channelType, format.channelType);
    // The specification does not say whether an element is a pixel or a channel.
    const auto element = info<std::size_t>(image_info(image), UR_IMAGE_INFO_ELEMENT_SIZE);
    EXPECT_TRUE(element == format.pixel_bytes || 4 * element == format.pixel_bytes) << element;
  }
}

/// Writes a part from host memory with that layout, and reads it back from another origin.
void expect_parts(const ImageShape& shape, const Layout& host, bool names_pitches) {
  const Bench bench;
  const Bytes before = noise(shape.size_bytes(), 1);
  const Image image(bench, shape, before);
  const ur_rect_region_t box = shape.in_bytes(shape.part());
  const std::size_t row = names_pitches ? host.row_pitch : 0;
  const std::size_t slice = names_pitches && box.depth > 1 ? host.slice_pitch : 0;
  Bytes bytes = noise(host.slice_pitch * box.depth, 2);
  MUST(urEnqueueMemImageWrite(bench.queue, image, true, shape.near(), shape.part(), row, slice,
                              bytes.data(), 0, nullptr, nullptr));
  suspect({"urEnqueueMemImageWrite"});
  const Bytes written = image.content(bench.queue);
  expect_bytes(written, with_box(before, shape.layout(shape.near()), bytes, host, box));
  suspect({"urEnqueueMemImageRead"});
  const Bytes expected = with_box(bytes, host, written, shape.layout(shape.far()), box);
  MUST(urEnqueueMemImageRead(bench.queue, image, true, shape.far(), shape.part(), row, slice,
                             bytes.data(), 0, nullptr, nullptr));
  expect_bytes(bytes, expected);
}

TEST_EACH_SHAPE(APartKeepsItsOrigin) {
  checks("urEnqueueMemImageWrite, urEnqueueMemImageRead: origin and region are in pixels");
  const ur_rect_region_t box = shape.in_bytes(shape.part());
  expect_parts(shape, {{}, box.width, box.width * box.height}, false);
}

TEST_EACH_SHAPE(HostMemoryKeepsItsPitches) {
  checks("urEnqueueMemImageWrite, urEnqueueMemImageRead: the length of each row and each slice");
  expect_parts(shape, {{}, 128, 640}, true);
}

TEST_EACH_SHAPE(CopyKeepsBothOrigins) {
  checks("urEnqueueMemImageCopy: each image has its own origin, in pixels");
  const Bench bench;
  const Bytes content = noise(shape.size_bytes(), 1);
  const Bytes before = noise(shape.size_bytes(), 2);
  const Image from(bench, shape, content);
  const Image to(bench, shape, before);
  MUST(urEnqueueMemImageCopy(bench.queue, from, to, shape.near(), shape.far(), shape.part(), 0,
                             nullptr, nullptr));
  expect_bytes(to.content(bench.queue),
               with_box(before, shape.layout(shape.far()), content, shape.layout(shape.near()),
                        shape.in_bytes(shape.part())));
}

TEST(image, BlockingWriteIsDoneWithItsSource) {
  checks("urEnqueueMemImageWrite: blocking means that the source is free again");
  const Bench bench;
  const Bytes content = noise(image_2d.size_bytes(), 1);
  const Image image(bench, image_2d, Bytes(content.size()));
  const Memory source = bench.memory(MemoryKind::host, content);
  MUST(urEnqueueMemImageWrite(bench.queue, image, true, {}, image_2d.pixels, 0, 0, source.at(), 0,
                              nullptr, nullptr));
  std::fill_n(source.at(), source.size(), 0);
  expect_bytes(image.content(bench.queue), content);
}

TEST_EACH_SHAPE(InitialContentIsOnEveryDevice) {
  checks("urMemImageCreate: ALLOC_COPY_HOST_POINTER copies the host's data");
  const Bench bench(outer_devices(), last_device());
  Bytes host = noise(shape.size_bytes(), 1);
  const Image image(bench, shape, UR_MEM_FLAG_ALLOC_COPY_HOST_POINTER, host.data());
  std::ranges::fill(host, 0);
  for (Device device : outer_devices()) {
    expect_bytes(image.content(make_queue(bench.context, device)), noise(host.size(), 1));
  }
}

TEST(image, AnotherDeviceSeesAWrite) {
  checks("UR Mem Handles: given the dependencies, the adapter migrates an image");
  suspect({"urEnqueueMemImageWrite"});
  NEEDS(devices(2));
  const Bench bench(outer_devices(), last_device());
  const Bytes content = noise(image_2d.size_bytes(), 1);
  const Image image(bench, image_2d, content);
  expect_bytes(image.content(make_queue(bench.context, first_device())), content);
}

// To a HIP kernel an image is a 64-bit handle, so one that never looks behind it can take one.
TEST_EACH_SHAPE(FollowsAKernelToEachDevice) {
  checks("urEnqueueKernelLaunch: an image argument is migrated to the queue's device");
  const Bench bench(outer_devices(), last_device());
  Bytes host = noise(shape.size_bytes(), 1);
  const Image image(bench, shape, UR_MEM_FLAG_USE_HOST_POINTER, host.data());
  const Memory result = bench.memory(MemoryKind::host, 43);
  for (Device device : outer_devices()) {
    const BuiltKernel kernel(bench.context, device, "report_values");
    const Queue queue = make_queue(bench.context, device);
    wait_for(
        launch(queue, kernel,
               {pointer_argument(result.at()), value_argument(Bytes(1)), buffer_argument(image),
                value_argument(Bytes(2)), value_argument(Bytes(24)), pointer_argument(nullptr)},
               {{1}}));
    EXPECT_TRUE(result.seen_by_host() != Bytes(43)) << "the kernel got no image";
    expect_bytes(image.content(queue), noise(host.size(), 1));
  }
}

TEST(image, NativeHandleGivesTheSamePixels) {
  checks("urMemImageCreateWithNativeHandle: an image over that handle, or UNSUPPORTED_FEATURE");
  const Bench bench;
  Bytes pixels = noise(image_2d.size_bytes(), 1);
  const Image image(bench, image_2d, pixels);
  const ur_image_desc_t descriptor = image_2d.descriptor();
  ur_native_handle_t native = 0;
  const ur_result_t exported = urMemGetNativeHandle(image, bench.device, &native);
  Buffer twin;
  if (exported != UR_RESULT_ERROR_UNSUPPORTED_FEATURE)
    must_succeed(exported, "urMemGetNativeHandle");
  // An adapter with no such handle cannot take one either, so it never looks at a null one.
  MAY_DECLINE(urMemImageCreateWithNativeHandle(native, bench.context, &image_2d.format, &descriptor,
                                               nullptr, twin.out()));
  MUST(urEnqueueMemImageRead(bench.queue, twin, true, {}, image_2d.pixels, 0, 0, pixels.data(), 0,
                             nullptr, nullptr));
  expect_bytes(pixels, noise(pixels.size(), 1));
}

}  // namespace
}  // namespace understudy::conformance::ur
