#include "conformance/hip/answers.hpp"

namespace understudy::conformance::hip {
namespace {

using pitched = WithDevice;

/// A box of bytes inside a linear allocation.
struct Layout {
  std::size_t row_bytes;
  std::size_t rows_per_slice;
  hipPos origin;

  [[nodiscard]] std::size_t index(std::size_t x, std::size_t y, std::size_t z) const {
    return ((origin.z + z) * rows_per_slice + origin.y + y) * row_bytes + origin.x + x;
  }
};

constexpr std::size_t volume_bytes = 1024;

void for_each_byte(hipExtent extent, const auto& visit) {
  for (std::size_t z = 0; z < extent.depth; ++z) {
    for (std::size_t y = 0; y < extent.height; ++y) {
      for (std::size_t x = 0; x < extent.width; ++x) visit(x, y, z);
    }
  }
}

/// What a zeroed volume holds after the copy from the pattern.
Bytes after_copy(const Layout& to, const Layout& from, hipExtent extent) {
  const Bytes source = pattern(volume_bytes);
  Bytes result(volume_bytes);
  for_each_byte(extent, [&](auto... at) { result[to.index(at...)] = source[from.index(at...)]; });
  return result;
}

Bytes after_fill(const Layout& to, std::uint8_t value, hipExtent extent) {
  Bytes result(volume_bytes);
  for_each_byte(extent, [&](auto... at) { result[to.index(at...)] = value; });
  return result;
}

hipPitchedPtr view(const Buffer& buffer, const Layout& layout) {
  return {buffer.data(), layout.row_bytes, layout.row_bytes, layout.rows_per_slice};
}

TEST_F(pitched, AllocationPadsItsRows) {
  checks("hipMallocPitch: the pitch is at least the width, and keeps each row aligned");
  void* memory = nullptr;
  std::size_t pitch = 0;
  HIP_OK(hipMallocPitch(&memory, &pitch, 100, 3));
  const Buffer buffer = Buffer::adopt(Memory::device, memory, pitch * 3);
  answer("pitch", pitch, 256);
  write_bytes(memory, pattern(buffer.size()));
  EXPECT_TRUE(same_bytes(buffer.read(), pattern(buffer.size())));
}

TEST_F(pitched, Copy2DMovesRowsAndSkipsPadding) {
  checks("hipMemcpy2D, hipMemcpy2DAsync: each side has its own pitch");
  const Bytes expected = after_copy({48, 1, {}}, {32, 1, {}}, {20, 5, 1});
  const Stream stream;
  for (const Memory from : {Memory::device, Memory::pinned, Memory::pageable}) {
    for (const Memory to : {Memory::device, Memory::pinned}) {
      const Buffer source(from, pattern(volume_bytes));
      const Buffer first(to, volume_bytes);
      const Buffer second(to, volume_bytes);
      HIP_OK(hipMemcpy2D(first.data(), 48, source.data(), 32, 20, 5, hipMemcpyDefault));
      HIP_OK(
          hipMemcpy2DAsync(second.data(), 48, source.data(), 32, 20, 5, hipMemcpyDefault, stream));
      HIP_OK(hipDeviceSynchronize());
      EXPECT_TRUE(same_bytes(first.read(), expected)) << to_text(from) << " to " << to_text(to);
      EXPECT_TRUE(same_bytes(second.read(), expected)) << to_text(from) << " to " << to_text(to);
    }
  }
}

TEST_F(pitched, RowsMustFitTheirPitch) {
  checks("hipMemcpy2D: a width above either pitch is hipErrorInvalidPitchValue");
  const Buffer source(Memory::pinned, volume_bytes);
  const Buffer destination(Memory::device, volume_bytes);
  const auto copy = [&](std::size_t to_pitch, std::size_t from_pitch, std::size_t rows) {
    return hipMemcpy2D(destination.data(), to_pitch, source.data(), from_pitch, 20, rows,
                       hipMemcpyHostToDevice);
  };
  answer("destination", copy(16, 32, 2), hipErrorInvalidPitchValue);
  answer("source", copy(32, 16, 2), hipErrorInvalidPitchValue);
  answer("no rows", copy(32, 32, 0), hipSuccess);
}

TEST_F(pitched, Copy3DMovesABox) {
  checks("hipMemcpy3D: positions and pitches place the box on each side");
  const Layout from{32, 8, {3, 2, 1}};
  const Layout to{16, 10, {1, 4, 2}};
  const hipExtent extent{9, 5, 3};
  for (const Memory kind : {Memory::device, Memory::pinned}) {
    const Buffer source(kind, pattern(volume_bytes));
    const Buffer destination(Memory::device, volume_bytes);
    hipMemcpy3DParms copy{};
    copy.srcPtr = view(source, from);
    copy.srcPos = from.origin;
    copy.dstPtr = view(destination, to);
    copy.dstPos = to.origin;
    copy.extent = extent;
    copy.kind = kind == Memory::device ? hipMemcpyDeviceToDevice : hipMemcpyHostToDevice;
    HIP_OK(hipMemcpy3D(&copy));
    EXPECT_TRUE(same_bytes(destination.read(), after_copy(to, from, extent))) << to_text(kind);
  }
}

TEST_F(pitched, FillsSkipPadding) {
  checks("hipMemset2D, hipMemset3D: set only the box");
  const Layout layout{32, 8, {}};
  const Buffer flat(Memory::device, volume_bytes);
  const Buffer deep(Memory::device, volume_bytes);
  HIP_OK(hipMemset2D(flat.data(), layout.row_bytes, 0x5a, 20, 5));
  HIP_OK(hipMemset3D(view(deep, layout), 0x5a, {20, 8, 3}));
  EXPECT_TRUE(same_bytes(flat.read(), after_fill(layout, 0x5a, {20, 5, 1})));
  EXPECT_TRUE(same_bytes(deep.read(), after_fill(layout, 0x5a, {20, 8, 3})));
}

}  // namespace
}  // namespace understudy::conformance::hip
