#include <understudy/conformance.hpp>

#ifdef UR_HAS_BINDLESS_IMAGES

namespace understudy::conformance::ur {
namespace {

using ImageHandle = ur_exp_image_native_handle_t;

constexpr std::pair<const char*, ImageShape> bindless_shapes[] = {
    {"1D", image_1d},
    {"2D", image_2d},
    {"3D", image_3d},
    {"1DArray", {UR_MEM_TYPE_IMAGE1D_ARRAY, {24, 1, 4}}},
    {"2DArray", {UR_MEM_TYPE_IMAGE2D_ARRAY, {12, 9, 4}}},
    {"Cubemap", {UR_MEM_TYPE_IMAGE_CUBEMAP_EXP, {12, 12, 6}}}};

bool add_for_each_bindless_shape(const char* area, const char* claim, void (*body)(ImageShape),
                                 Where where = Where::current()) {
  for (const auto& each : bindless_shapes) {
    add_case(area, std::string(claim) + "/" + each.first, [=] { body(each.second); }, where);
  }
  return true;
}

#define TEST_EACH_BINDLESS_SHAPE(claim) \
  UR_FAMILY(add_for_each_bindless_shape, bindless, claim, ImageShape shape)

template <class T>
T bindless_info(const Bench& bench, ur_exp_image_mem_native_handle_t image, ur_image_info_t query) {
  T value{};  // NOLINT(bugprone-invalid-enum-default-initialization): the answer replaces it.
  std::size_t size = 0;
  MUST(urBindlessImagesImageGetInfoExp(bench.context, image, query, &value, &size));
  EXPECT_EQ(size, sizeof value);
  return value;
}

TEST_EACH_BINDLESS_SHAPE(CopiesAPartInAndOut) {
  checks("urBindlessImagesImageCopyExp: the region has an offset into the source and the target");
  const Bench bench;
  const BindlessImage image(bench, shape);
  const ur_rect_region_t box = shape.in_bytes(shape.part());
  const Layout near = shape.layout(shape.near());
  const Layout far = shape.layout(shape.far());
  const Bytes before = noise(shape.size_bytes(), 1);
  Bytes host = noise(shape.size_bytes(), 2);
  image.write(before);
  image.copy(image.at(shape.near()), image.host(host.data(), shape.far()), shape.part());
  expect_bytes(image.content(), with_box(before, near, host, far, box));
  const Bytes expected = with_box(host, near, image.content(), far, box);
  image.copy(image.host(host.data(), shape.near()), image.at(shape.far()), shape.part());
  expect_bytes(host, expected);
}

TEST_EACH_BINDLESS_SHAPE(CopiesAPartToAnotherImage) {
  checks("urBindlessImagesImageCopyExp: from device to device, each with its offset");
  const Bench bench;
  const BindlessImage from(bench, shape);
  const BindlessImage to(bench, shape);
  const Bytes content = noise(shape.size_bytes(), 1);
  const Bytes before = noise(shape.size_bytes(), 2);
  from.write(content);
  to.write(before);
  to.copy(to.at(shape.far()), from.at(shape.near()), shape.part());
  expect_bytes(to.content(), with_box(before, shape.layout(shape.far()), content,
                                      shape.layout(shape.near()), shape.in_bytes(shape.part())));
}

TEST_EACH_BINDLESS_SHAPE(ReportsItsSize) {
  checks("urBindlessImagesImageGetInfoExp: the sizes that it was allocated with");
  const Bench bench;
  const BindlessImage image(bench, shape);
  EXPECT_EQ(bindless_info<std::size_t>(bench, image, UR_IMAGE_INFO_WIDTH), shape.pixels.width);
  if (shape.pixels.height == 1) return;
  EXPECT_EQ(bindless_info<std::size_t>(bench, image, UR_IMAGE_INFO_HEIGHT), shape.pixels.height);
  if (shape.type != UR_MEM_TYPE_IMAGE3D) return;
  EXPECT_EQ(bindless_info<std::size_t>(bench, image, UR_IMAGE_INFO_DEPTH), shape.pixels.depth);
}

/// Skips the case without bindless images.
bool is_announced(const Bench& bench, const ImageShape& shape) {
  demand(feature(bench.device, UR_DEVICE_INFO_BINDLESS_IMAGES_SUPPORT_EXP));
  const ur_image_desc_t descriptor = shape.descriptor(1);
  ur_bool_t answer = 0;
  MUST(urBindlessImagesGetImageMemoryHandleTypeSupportExp(
      bench.context, bench.device, &descriptor, &shape.format, UR_EXP_IMAGE_MEM_TYPE_OPAQUE_HANDLE,
      &answer));
  return answer != 0;
}

/// Those of the primary channel types that the adapter announces, with one to four channels.
void for_each_announced_format(const Bench& bench, void (*visit)(const Bench&, const ImageShape&)) {
  for (const PixelFormat& primary : primary_formats()) {
    for (const auto& [order, channels] : {std::pair{UR_IMAGE_CHANNEL_ORDER_R, 1},
                                          {UR_IMAGE_CHANNEL_ORDER_RG, 2},
                                          {UR_IMAGE_CHANNEL_ORDER_RGB, 3},
                                          {UR_IMAGE_CHANNEL_ORDER_RGBA, 4}}) {
      SCOPED_TRACE(testing::Message() << channels << " channels of type " << primary.channelType);
      ImageShape shape = image_2d;
      shape.format = {{order, primary.channelType}, primary.pixel_bytes / 4 * channels};
      if (is_announced(bench, shape)) visit(bench, shape);
    }
  }
}

void expect_keeps_pixels(const Bench& bench, const ImageShape& shape) {
  const BindlessImage image(bench, shape);
  image.write(noise(shape.size_bytes(), 1));
  expect_bytes(image.content(), noise(shape.size_bytes(), 1));
}

TEST(bindless, KeepsPixelsInEachAnnouncedOrder) {
  checks("urBindlessImagesImageAllocateExp: an order of channels that is announced can be had");
  const Bench bench;
  for (const PixelFormat& format : other_orders()) {
    SCOPED_TRACE("channel order " + std::to_string(format.channelOrder));
    const ImageShape shape{image_2d.type, image_2d.pixels, format};
    if (is_announced(bench, shape)) expect_keeps_pixels(bench, shape);
  }
}

TEST(bindless, KeepsPixelsOfEachAnnouncedFormat) {
  checks("urBindlessImagesImageCopyExp: a pixel has the size that its format gives it");
  for_each_announced_format(Bench(), expect_keeps_pixels);
}

TEST(bindless, ReportsItsFormat) {
  checks("urBindlessImagesImageGetInfoExp: the format that it was allocated with");
  for_each_announced_format(Bench(), [](const Bench& bench, const ImageShape& shape) {
    const auto said =
        bindless_info<ur_image_format_t>(bench, BindlessImage(bench, shape), UR_IMAGE_INFO_FORMAT);
    EXPECT_EQ(said.channelOrder, shape.format.channelOrder);
    EXPECT_EQ(said.channelType, shape.format.channelType);
  });
}

TEST(bindless, NoLevelsMeansAPlainImage) {
  checks("urBindlessImagesImageAllocateExp: ur_image_desc_t::numMipLevel is 0 without mipmaps");
  const Bench bench;
  const BindlessImage image(bench, image_2d, 0);
  image.write(noise(image_2d.size_bytes(), 1));
  expect_bytes(image.content(), noise(image_2d.size_bytes(), 1));
}

TEST(bindless, EachLevelOfAMipmapHasHalfTheSize) {
  checks("urBindlessImagesMipmapGetLevelExp: the image of that level");
  const Bench bench;
  const BindlessImage mipmap(bench, {UR_MEM_TYPE_IMAGE2D, {16, 8, 1}}, 3);
  for (std::uint32_t level = 0; level < 3; ++level) {
    ur_exp_image_mem_native_handle_t image = 0;
    MUST(urBindlessImagesMipmapGetLevelExp(bench.context, bench.device, mipmap, level, &image));
    EXPECT_EQ(bindless_info<std::size_t>(bench, image, UR_IMAGE_INFO_WIDTH), 16U >> level);
    EXPECT_EQ(bindless_info<std::size_t>(bench, image, UR_IMAGE_INFO_HEIGHT), 8U >> level);
  }
}

constexpr ur_sampler_desc_t plain_sampler{UR_STRUCTURE_TYPE_SAMPLER_DESC, nullptr, 1,
                                          UR_SAMPLER_ADDRESSING_MODE_REPEAT,
                                          UR_SAMPLER_FILTER_MODE_NEAREST};

/// Visits a sampled handle, and destroys it.
void with_sampled(const Bench& bench, const CopyEnd& image, const ur_image_format_t& format,
                  const ur_sampler_desc_t& sampler,
                  const std::function<void(ImageHandle)>& visit = {}) {
  ImageHandle handle = 0;
  MUST(urBindlessImagesSampledImageCreateExp(bench.context, bench.device,
                                             reinterpret_cast<std::uintptr_t>(image.memory),
                                             &format, &image.descriptor, &sampler, &handle));
  const AtEnd destroy([&] {
    SHOULD(urBindlessImagesSampledImageHandleDestroyExp(bench.context, bench.device, handle));
  });
  EXPECT_NE(handle, 0U);
  if (visit) visit(handle);
}

void with_unsampled(const Bench& bench, const BindlessImage& image, const ImageShape& shape,
                    const std::function<void(ImageHandle)>& visit = {}) {
  const ur_image_desc_t descriptor = shape.descriptor(1);
  ImageHandle handle = 0;
  MUST(urBindlessImagesUnsampledImageCreateExp(bench.context, bench.device, image, &shape.format,
                                               &descriptor, &handle));
  const AtEnd destroy([&] {
    SHOULD(urBindlessImagesUnsampledImageHandleDestroyExp(bench.context, bench.device, handle));
  });
  EXPECT_NE(handle, 0U);
  if (visit) visit(handle);
}

TEST_IN_EACH_SETTING(bindless, MemoryOutlivesItsHandles) {
  checks("urBindlessImagesUnsampledImageCreateExp, urBindlessImagesSampledImageCreateExp");
  setting.distract();
  const BindlessImage image(setting, image_2d);
  setting.distract();
  image.write(noise(image_2d.size_bytes(), 1));
  setting.distract();
  with_unsampled(setting, image, image_2d, [&](ImageHandle /*unsampled*/) {
    setting.distract();
    with_sampled(setting, image.at(), four_floats, plain_sampler);
  });
  expect_bytes(image.content(), noise(image_2d.size_bytes(), 1));
  setting.distract();
}

// A HIP kernel takes the handle for a texture object, so HIP can say how it samples.
TEST(bindless, SampledHandleHasItsSamplersSettings) {
  checks("urBindlessImagesSampledImageCreateExp: the filter and coordinates of its sampler");
  const Bench bench;
  for (const auto type : {UR_IMAGE_CHANNEL_TYPE_UNORM_INT8, UR_IMAGE_CHANNEL_TYPE_UNSIGNED_INT8}) {
    const bool is_normalized = type == UR_IMAGE_CHANNEL_TYPE_UNORM_INT8;
    const ImageShape shape{
        image_2d.type, image_2d.pixels, {{UR_IMAGE_CHANNEL_ORDER_RGBA, type}, 4}};
    ur_sampler_desc_t sampler = plain_sampler;
    sampler.addressingMode = UR_SAMPLER_ADDRESSING_MODE_CLAMP_TO_EDGE;
    sampler.normalizedCoords = is_normalized;
    if (is_normalized) sampler.filterMode = UR_SAMPLER_FILTER_MODE_LINEAR;
    with_sampled(bench, BindlessImage(bench, shape).at(), shape.format, sampler, [&](auto handle) {
      const TextureFacts facts = hip().texture_facts(handle);
      EXPECT_EQ(facts.is_linear, is_normalized);
      EXPECT_EQ(facts.has_normalized_coordinates, is_normalized);
      EXPECT_EQ(facts.reads_integers, !is_normalized);
    });
  }
}

void expect_addressing(bool is_per_axis) {
  checks("urBindlessImagesSampledImageCreateExp: the addressing mode of its sampler");
  using Edge = TextureFacts::Edge;
  const Bench bench;
  const BindlessImage image(bench, image_3d);
  for (const auto& [mode, edge] : {std::pair{UR_SAMPLER_ADDRESSING_MODE_REPEAT, Edge::wrap},
                                   {UR_SAMPLER_ADDRESSING_MODE_CLAMP_TO_EDGE, Edge::clamp},
                                   {UR_SAMPLER_ADDRESSING_MODE_MIRRORED_REPEAT, Edge::mirror},
                                   {UR_SAMPLER_ADDRESSING_MODE_CLAMP, Edge::border}}) {
    // SYCL always sends these, with the same mode on each axis unless the device can do more.
    ur_exp_sampler_addr_modes_t axes{
        UR_STRUCTURE_TYPE_EXP_SAMPLER_ADDR_MODES, nullptr, {mode, mode, mode}};
    ur_exp_sampler_mip_properties_t levels{UR_STRUCTURE_TYPE_EXP_SAMPLER_MIP_PROPERTIES, &axes};
    const ur_exp_sampler_cubemap_properties_t faces{
        UR_STRUCTURE_TYPE_EXP_SAMPLER_CUBEMAP_PROPERTIES, &levels};
    ur_sampler_desc_t sampler = plain_sampler;
    sampler.addressingMode = mode;
    if (is_per_axis) sampler.pNext = &faces;
    with_sampled(bench, image.at(), four_floats, sampler, [wanted = edge](ImageHandle handle) {
      EXPECT_TRUE(hip().texture_facts(handle).edges == (std::array{wanted, wanted, wanted}))
          << "the texture has another addressing mode";
    });
  }
}

TEST(bindless, SampledHandleHasItsAddressingMode) { expect_addressing(false); }
TEST(bindless, SampledHandleHasEachAxissAddressingMode) { expect_addressing(true); }

struct PitchedMemory {
  PitchedMemory(const Bench& bench, const ImageShape& shape) {
    void* usm = nullptr;
    MAY_DECLINE_UNLESS(feature(bench.device, UR_DEVICE_INFO_BINDLESS_IMAGES_2D_USM_SUPPORT_EXP),
                       urUSMPitchedAllocExp(bench.context, bench.device, nullptr, nullptr,
                                            shape.layout().row_pitch, shape.pixels.height,
                                            shape.format.pixel_bytes, &usm, &pitch));
    memory.emplace(bench.context, usm, pitch * shape.pixels.height);
  }

  std::size_t pitch = 0;
  std::optional<Memory> memory;
};

TEST_IN_EACH_SETTING(bindless, PitchedMemoryIsItsDevices) {
  checks("urUSMPitchedAllocExp: `height` rows on that device, each of the pitch that it gives");
  for (const PixelFormat& format :
       {PixelFormat{{UR_IMAGE_CHANNEL_ORDER_R, UR_IMAGE_CHANNEL_TYPE_SIGNED_INT8}, 1},
        four_floats}) {
    const ImageShape shape{UR_MEM_TYPE_IMAGE2D, {37, 5, 1}, format};
    setting.distract();
    const PitchedMemory rows(setting, shape);
    ASSERT_GE(rows.pitch, shape.layout().row_pitch);
    // An alignment of 0 asks for none.
    if (info<std::uint32_t>(setting.device, UR_DEVICE_INFO_IMAGE_PITCH_ALIGN_EXP) != 0) {
      EXPECT_EQ(
          rows.pitch % info<std::uint32_t>(setting.device, UR_DEVICE_INFO_IMAGE_PITCH_ALIGN_EXP),
          0U);
    }
    setting.expect_placed(rows.memory->at(), MemoryKind::device);
    write(setting.queue, rows.memory->at(), noise(rows.memory->size(), 1));
    expect_bytes(setting.content(*rows.memory), noise(rows.memory->size(), 1));
  }
}

void expect_usm_image(const ImageShape& shape, ur_device_info_t query) {
  checks("urBindlessImagesImageCopyExp, urBindlessImagesSampledImageCreateExp: an image in USM");
  const Bench bench;
  NEEDS(feature(bench.device, query));
  const BindlessImage copier(bench, shape);
  const PitchedMemory rows(bench, shape);
  CopyEnd usm{CopyEnd::Kind::usm, rows.memory->at(), shape.descriptor(1), shape.near()};
  usm.descriptor.rowPitch = rows.pitch;
  with_sampled(bench, usm, shape.format, plain_sampler);
  const Bytes before = noise(rows.memory->size(), 1);
  write(bench.queue, usm.memory, before);
  Bytes host = noise(shape.size_bytes(), 2);
  const Layout in_usm{shape.layout(shape.near()).origin, rows.pitch, 0};
  const ur_rect_region_t box = shape.in_bytes(shape.part());
  copier.copy(usm, copier.host(host.data(), shape.far()), shape.part());
  const Bytes after = with_box(before, in_usm, host, shape.layout(shape.far()), box);
  expect_bytes(bench.content(*rows.memory), after);
  const Bytes expected = with_box(host, shape.layout(), after, in_usm, box);
  copier.copy(copier.host(host.data()), usm, shape.part());
  expect_bytes(host, expected);
}

TEST(bindless, ARowOfUsmIsAnImage) {
  expect_usm_image(image_1d, UR_DEVICE_INFO_BINDLESS_IMAGES_1D_USM_SUPPORT_EXP);
}
TEST(bindless, PitchedUsmIsAnImage) {
  expect_usm_image(image_2d, UR_DEVICE_INFO_BINDLESS_IMAGES_2D_USM_SUPPORT_EXP);
}

#ifdef UNDERSTUDY_UR_HAS_ur_exp_image_copy_input_types_t
TEST(bindless, CopiesBetweenAnImageAndUsm) {
  checks("urBindlessImagesImageCopyExp: ur_exp_image_copy_input_types_t says which end is USM");
  const Bench bench;
  const BindlessImage image(bench, image_2d);
  const Bytes content = noise(image_2d.size_bytes(), 1);
  const Memory from = bench.memory(MemoryKind::device, content);
  const Memory to = bench.memory(MemoryKind::device, content.size());
  const auto in_usm = [&](const Memory& memory) {
    CopyEnd end = image.host(memory.at());
    end.kind = CopyEnd::Kind::usm;
    return end;
  };
  MAY_DECLINE(copy_bindless(bench.queue, image.at(), in_usm(from), image_2d.pixels, four_floats,
                            four_floats.pixel_bytes));
  image.copy(in_usm(to), image.at(), image_2d.pixels);
  expect_bytes(bench.content(to), content);
}
#endif

struct Announced {
  Announced(const Bench& bench, const ur_image_desc_t& descriptor, ur_exp_image_mem_type_t type) {
    MUST(urBindlessImagesGetImageMemoryHandleTypeSupportExp(
        bench.context, bench.device, &descriptor, &four_floats, type, &memory));
    MUST(urBindlessImagesGetImageUnsampledHandleSupportExp(bench.context, bench.device, &descriptor,
                                                           &four_floats, type, &unsampled));
    MUST(urBindlessImagesGetImageSampledHandleSupportExp(bench.context, bench.device, &descriptor,
                                                         &four_floats, type, &sampled));
  }
  [[nodiscard]] bool any() const { return memory != 0 || unsampled != 0 || sampled != 0; }

  ur_bool_t memory = 0;
  ur_bool_t unsampled = 0;
  ur_bool_t sampled = 0;
};

TEST_EACH_BINDLESS_SHAPE(WhatIsAnnouncedCanBeMade) {
  checks("urBindlessImagesGetImageMemoryHandleTypeSupportExp: and the queries for each handle");
  const Bench bench;
  NEEDS(feature(bench.device, UR_DEVICE_INFO_BINDLESS_IMAGES_SUPPORT_EXP));
  const Announced said(bench, shape.descriptor(1), UR_EXP_IMAGE_MEM_TYPE_OPAQUE_HANDLE);
  NEEDS((Need{said.memory != 0, "an adapter that announces such an image"}));
  const BindlessImage image(bench, shape);
  if (said.unsampled != 0) with_unsampled(bench, image, shape);
  if (said.sampled != 0) with_sampled(bench, image.at(), four_floats, plain_sampler);
}

TEST(bindless, AnnouncesEachKindThatTheDeviceHas) {
  checks("urBindlessImagesGetImageMemoryHandleTypeSupportExp: true for a small image of its kinds");
  const Bench bench;
  for (const ImageShape& shape : {image_1d, image_2d, image_3d}) {
    EXPECT_TRUE(is_announced(bench, shape)) << "type " << shape.type;
  }
  for (const auto& [shape, query] :
       {std::pair{image_1d, UR_DEVICE_INFO_BINDLESS_IMAGES_1D_USM_SUPPORT_EXP},
        {image_2d, UR_DEVICE_INFO_BINDLESS_IMAGES_2D_USM_SUPPORT_EXP}}) {
    if (!feature(bench.device, query).met) continue;
    ur_image_desc_t descriptor = shape.descriptor(1);
    descriptor.rowPitch = PitchedMemory(bench, shape).pitch;
    EXPECT_TRUE(Announced(bench, descriptor, UR_EXP_IMAGE_MEM_TYPE_USM_POINTER).memory)
        << "type " << shape.type << " in USM";
    if (shape.type != UR_MEM_TYPE_IMAGE2D) continue;
    descriptor.rowPitch =
        2 * info<std::size_t>(bench.device, UR_DEVICE_INFO_MAX_IMAGE_LINEAR_PITCH_EXP);
    EXPECT_FALSE(Announced(bench, descriptor, UR_EXP_IMAGE_MEM_TYPE_USM_POINTER).any());
  }
}

TEST(bindless, NothingIsAnnouncedBeyondTheDevicesLimits) {
  checks("urBindlessImagesGetImageMemoryHandleTypeSupportExp: false where it cannot be allocated");
  const Bench bench;
  NEEDS(feature(bench.device, UR_DEVICE_INFO_BINDLESS_IMAGES_SUPPORT_EXP));
  for (const auto type : {UR_EXP_IMAGE_MEM_TYPE_OPAQUE_HANDLE, UR_EXP_IMAGE_MEM_TYPE_USM_POINTER}) {
    for (const ImageShape& shape : {image_1d, image_2d, image_3d}) {
      for (const auto axis :
           {&ur_image_desc_t::width, &ur_image_desc_t::height, &ur_image_desc_t::depth}) {
        ur_image_desc_t descriptor = shape.descriptor(1);
        if (descriptor.*axis == 0) continue;
        descriptor.*axis = std::size_t{1} << 40;
        EXPECT_FALSE(Announced(bench, descriptor, type).any()) << "an image of 2^40 pixels";
      }
    }
    if (feature(bench.device, UR_DEVICE_INFO_MIPMAP_SUPPORT_EXP).met) continue;
    EXPECT_FALSE(Announced(bench, image_2d.descriptor(2), type).any()) << "a mipmap";
  }
}

}  // namespace
}  // namespace understudy::conformance::ur

#endif
