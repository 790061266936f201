#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>

#include "tests/mocks/machine/machine.hpp"

namespace {

using testing::HasSubstr;

constexpr hipChannelFormatDesc one_byte{8, 0, 0, 0, hipChannelFormatKindUnsigned};

class Arrays : public OnMachine {
 protected:
  static hipArray_t make() {
    hipArray_t array = nullptr;
    EXPECT_OK(hipMallocArray(&array, &one_byte, 16, 4, 0));
    return array;
  }

  static hipError_t upload(hipArray_t array, std::size_t x, std::size_t y) {
    const Bytes row(16);
    return hipMemcpy2DToArray(array, x, y, row.data(), 16, 16, 1, hipMemcpyHostToDevice);
  }
};

TEST_F(Arrays, HaveBoundsAndALifetime) {
  hipArray_t array = make();
  EXPECT_OK(upload(array, 0, 3));
  EXPECT_EQ(upload(array, 1, 0), hipErrorInvalidValue);
  EXPECT_THAT(take_finding().message, HasSubstr("array#1 has only 1 x 4 rows of 16 bytes"));
  EXPECT_OK(hipFreeArray(array));
  EXPECT_EQ(upload(array, 0, 0), hipErrorInvalidValue);
  EXPECT_EQ(take_rules(), Rules{"use-after-free"});
}

TEST_F(Arrays, RaceLikeOtherMemory) {
  hipArray_t array = make();
  for (hipStream_t each : {stream(), stream()})
    EXPECT_OK(
        hipMemcpy2DToArrayAsync(array, 0, 0, buffer(), 16, 16, 4, hipMemcpyDeviceToDevice, each));
  EXPECT_EQ(take_rules(), Rules{"race"});
  EXPECT_OK(hipFreeArray(array));
}

TEST_F(Arrays, AndTheirTexturesAndSurfacesLeak) {
  hipResourceDesc resource{hipResourceTypeArray};
  resource.res.array.array = make();
  const hipTextureDesc sampling{};
  hipTextureObject_t texture{};
  hipSurfaceObject_t surface{};
  EXPECT_OK(hipCreateTextureObject(&texture, &resource, &sampling, nullptr));
  EXPECT_OK(hipCreateSurfaceObject(&surface, &resource));
  machine().report_leaks();
  EXPECT_EQ(take_rules(), (Rules{"leak-memory", "leak-handle", "leak-handle"}));
}

TEST_F(Arrays, NeedAGpuWithImages) {
  hipArray_t array = nullptr;
  hipMipmappedArray_t mipmap = nullptr;
  EXPECT_EQ(hipMallocMipmappedArray(&mipmap, &one_byte, {16, 4, 0}, 2, 0), hipErrorNotSupported);
  start("mi300x-node");
  EXPECT_EQ(hipMallocArray(&array, &one_byte, 16, 4, 0), hipErrorNotSupported);
}

TEST_F(Arrays, AMipmapHalvesAtEachLevel) {
  const std::string path = testing::TempDir() + "mipmaps-" + std::to_string(getpid()) + ".toml";
  std::ofstream(path) << "format = 1\n[[device]]\nlike = "
                         "\"mi210\"\n[device.attributes]\nMaxTexture2DMipmap = 4096\n";
  start(path);
  std::filesystem::remove(path);
  hipMipmappedArray_t mipmap = nullptr;
  hipArray_t level = nullptr;
  hipExtent extent{};
  ASSERT_EQ(hipMallocMipmappedArray(&mipmap, &one_byte, {16, 4, 0}, 4, 0), hipSuccess);
  EXPECT_OK(hipGetMipmappedArrayLevel(&level, mipmap, 3));
  EXPECT_OK(hipArrayGetInfo(nullptr, &extent, nullptr, level));
  EXPECT_EQ(std::tuple(extent.width, extent.height, extent.depth), std::tuple(2, 1, 0));
  EXPECT_EQ(hipGetMipmappedArrayLevel(&level, mipmap, 4), hipErrorInvalidValue);
  EXPECT_OK(hipFreeMipmappedArray(mipmap));
}

}  // namespace
