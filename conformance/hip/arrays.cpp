#include "conformance/hip/answers.hpp"

namespace understudy::conformance::hip {
namespace {

class arrays : public WithDevice {
  void SetUp() override {
    NEEDS(a_device_with(hipDeviceAttributeMaxTexture2DWidth, "images"));
    WithDevice::SetUp();
  }
};

constexpr std::size_t columns = 20;
constexpr std::size_t rows = 6;
constexpr std::size_t row_bytes = columns * sizeof(float);
constexpr hipChannelFormatDesc one_float{32, 0, 0, 0, hipChannelFormatKindFloat};

struct Array : Owned<hipArray_t, hipFreeArray> {
  explicit Array(std::size_t depth = 0) {
    HIP_OK(hipMalloc3DArray(out(), &one_float, {columns, rows, depth}, hipArraySurfaceLoadStore));
  }
};

TEST_F(arrays, GiveBackARectangle) {
  checks("hipMemcpy2DFromArray: offsets are in bytes across, and in rows down");
  const Array array;
  const Bytes all = pattern(rows * row_bytes);
  HIP_OK(hipMemcpy2DToArray(array, 0, 0, all.data(), row_bytes, row_bytes, rows,
                            hipMemcpyHostToDevice));
  Bytes part(16);
  HIP_OK(hipMemcpy2DFromArray(part.data(), 8, array, 12, 3, 8, 2, hipMemcpyDeviceToHost));
  for (std::size_t index = 0; index < part.size(); ++index)
    EXPECT_EQ(part[index], all[(3 + index / 8) * row_bytes + 12 + index % 8]) << index;
}

TEST_F(arrays, CountElementsInA3DCopy) {
  checks("hipMemcpy3D: with an array, the width and the array's offset are in elements");
  constexpr std::size_t depth = 3;
  const Array array(depth);
  Bytes all = pattern(depth * rows * row_bytes);
  hipMemcpy3DParms up{};
  up.srcPtr = {all.data(), row_bytes, columns, rows};
  up.dstArray = array;
  up.extent = {columns, rows, depth};
  up.kind = hipMemcpyHostToDevice;
  HIP_OK(hipMemcpy3D(&up));
  Bytes one(sizeof(float));
  hipMemcpy3DParms down{};
  down.srcArray = array;
  down.srcPos = {5, 4, 2};
  down.dstPtr = {one.data(), one.size(), 1, 1};
  down.extent = {1, 1, 1};
  down.kind = hipMemcpyDeviceToHost;
  HIP_OK(hipMemcpy3D(&down));
  const std::uint8_t* expected = &all[(2 * rows + 4) * row_bytes + 5 * sizeof(float)];
  EXPECT_TRUE(same_bytes(one, Bytes(expected, expected + sizeof(float))));
}

TEST_F(arrays, RefuseAShapeWithoutWidth) {
  checks("hipMallocArray: an array has at least one column");
  hipArray_t array = nullptr;
  answer("no_columns", hipMallocArray(&array, &one_float, 0, rows, 0), hipErrorInvalidValue);
}

TEST_F(arrays, BackTexturesAndSurfaces) {
  checks("hipCreateTextureObject: the texture gives back its array and its settings");
  const Array array;
  hipResourceDesc resource{};
  resource.resType = hipResourceTypeArray;
  resource.res.array.array = array;
  hipTextureDesc sampling{};
  sampling.filterMode = hipFilterModeLinear;
  hipTextureObject_t texture{};
  hipSurfaceObject_t surface{};
  HIP_OK(hipCreateTextureObject(&texture, &resource, &sampling, nullptr));
  HIP_OK(hipCreateSurfaceObject(&surface, &resource));
  hipResourceDesc read_back{};
  HIP_OK(hipGetTextureObjectResourceDesc(&read_back, texture));
  answer("same_array", read_back.res.array.array == resource.res.array.array, true);
  HIP_OK(hipDestroySurfaceObject(surface));
  HIP_OK(hipDestroyTextureObject(texture));
}

}  // namespace
}  // namespace understudy::conformance::hip
