// Allocating, asking about pointers, moving bytes, advice and pools.

#include <numeric>

#include "tests/simulator/machine.hpp"

namespace {

constexpr std::size_t mebibyte = 1 << 20;

Bytes counting(std::size_t size_bytes) {
  Bytes bytes(size_bytes);
  std::iota(bytes.begin(), bytes.end(), 0);
  return bytes;
}

std::size_t free_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  EXPECT_OK(hipMemGetInfo(&free, &total));
  return free;
}

hipPointerAttribute_t attributes_of(const void* pointer) {
  hipPointerAttribute_t attributes{};
  EXPECT_OK(hipPointerGetAttributes(&attributes, pointer));
  return attributes;
}

using Memory = OnMachine;

TEST_F(Memory, RunsOutOnOneDeviceAndComesBackWithAFree) {
  start("tiny-memory");
  void* most = nullptr;
  void* more = &most;
  EXPECT_OK(hipMalloc(&most, 60 * mebibyte));
  EXPECT_EQ(free_bytes(), 4 * mebibyte);
  EXPECT_EQ(hipMalloc(&more, 4 * mebibyte + 1), hipErrorOutOfMemory);
  EXPECT_EQ(more, nullptr);
  EXPECT_EQ(hipMallocAsync(&more, 5 * mebibyte, nullptr), hipErrorOutOfMemory);
  buffer(64 * mebibyte, 1);
  EXPECT_OK(hipFree(most));
  EXPECT_EQ(free_bytes(), 64 * mebibyte);
}

TEST_F(Memory, OfNoBytesIsNullButForManagedMemory) {
  void* pointer = &pointer;
  EXPECT_OK(hipMalloc(&pointer, 0));
  EXPECT_EQ(pointer, nullptr);
  EXPECT_EQ(hipMallocManaged(&pointer, 0), hipErrorInvalidValue);
}

TEST_F(Memory, DoesNotStartAsZeros) { EXPECT_NE(read(buffer(), size), Bytes(size)); }

TEST_F(Memory, IsPitchedTo256Bytes) {
  hipPitchedPtr box{};
  std::size_t length = 0;
  EXPECT_OK(hipMalloc3D(&box, {257, 3, 2}));
  EXPECT_OK(hipMemPtrGetInfo(box.ptr, &length));
  EXPECT_EQ(box.pitch, 512);
  EXPECT_EQ(length, 512 * 3 * 2);
  EXPECT_OK(hipFree(box.ptr));
  EXPECT_EQ(hipMemAllocPitch(&box.ptr, &box.pitch, 8, 8, 2), hipErrorInvalidValue);
}

TEST_F(Memory, RegisteredTwiceIsRefusedFromRocm7) {
  Bytes own(size);
  for (const auto& [rocm, second] :
       {std::pair{"6.3", hipSuccess}, {"7", hipErrorHostMemoryAlreadyRegistered}}) {
    start("pair", rocm);
    EXPECT_OK(hipHostRegister(own.data(), size, 0));
    EXPECT_EQ(hipHostRegister(own.data(), size, 0), second);
    EXPECT_OK(hipHostUnregister(own.data()));
  }
}

using Pointers = OnMachine;

TEST_F(Pointers, KeepTheirOffsetAndNameTheirOwner) {
  std::uint8_t* inside = buffer(size, 1) + 5;
  const hipPointerAttribute_t attributes = attributes_of(inside);
  EXPECT_EQ(attributes.type, hipMemoryTypeDevice);
  EXPECT_EQ(attributes.device, 1);
  EXPECT_EQ(attributes.devicePointer, inside);
  EXPECT_EQ(attributes.hostPointer, nullptr);

  void* base = nullptr;
  std::size_t length = 0;
  EXPECT_OK(hipMemGetAddressRange(&base, &length, inside));
  EXPECT_EQ(base, inside - 5);
  EXPECT_EQ(length, size);
}

TEST_F(Pointers, AreTypedAsEachReleaseDoes) {
  const int pageable = 0;
  hipPointerAttribute_t attributes{};
  start("pair", "5.2");
  EXPECT_EQ(attributes_of(managed()).type, hipMemoryTypeHost);
  start("pair", "5.7");
  EXPECT_EQ(attributes_of(managed()).type, hipMemoryTypeManaged);
  EXPECT_EQ(hipPointerGetAttributes(&attributes, &pageable), hipErrorInvalidValue);
  start("pair", "6.3");
  EXPECT_EQ(attributes_of(pinned()).type, hipMemoryTypeHost);
  EXPECT_EQ(attributes_of(&pageable).type, hipMemoryTypeUnregistered);
  EXPECT_EQ(hipPointerGetAttributes(&attributes, nullptr), hipErrorInvalidValue);
  start("pair", "7");
  EXPECT_EQ(attributes_of(nullptr).type, hipMemoryTypeUnregistered);
}

TEST_F(Pointers, AttributesAreAsNarrowAsRocms) {
  const auto stored = [](hipPointer_attribute attribute, void* pointer) {
    std::uint64_t word = UINT64_MAX;
    EXPECT_OK(hipPointerGetAttribute(&word, attribute, pointer));
    return word;
  };
  std::uint8_t* first = managed();
  EXPECT_EQ(stored(HIP_POINTER_ATTRIBUTE_RANGE_SIZE, first), 0xffffffff'00000100);
  EXPECT_EQ(stored(HIP_POINTER_ATTRIBUTE_BUFFER_ID, buffer()), 0xffffffff'00000002);
  EXPECT_EQ(stored(HIP_POINTER_ATTRIBUTE_IS_MANAGED, first), 0xffffffff'ffffff01);
  EXPECT_EQ(stored(HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL, buffer(size, 1)), 0xffffffff'00000001);
  EXPECT_EQ(stored(HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR, first + 1),
            reinterpret_cast<std::uintptr_t>(first));
}

using Copies = OnMachine;

TEST_F(Copies, GoWhereThePointersSayWhateverTheKind) {
  std::uint8_t* target = buffer();
  EXPECT_OK(hipMemcpy(target, counting(size).data(), size, hipMemcpyDeviceToHost));
  EXPECT_EQ(read(target, size), counting(size));

  Bytes pageable(size);
  EXPECT_EQ(hipMemcpy(pageable.data(), counting(size).data(), size, hipMemcpyHostToDevice),
            hipErrorInvalidValue);
}

TEST_F(Copies, OnAnotherDevicesStreamKeepThatStreamsOrder) {
  hipStream_t foreign = stream(hipStreamNonBlocking, 1);
  std::uint8_t* from = buffer();
  std::uint8_t* to = pinned();
  EXPECT_OK(hipMemsetAsync(from, 1, size, foreign));
  EXPECT_OK(hipMemcpyAsync(to, from, size, hipMemcpyDeviceToHost, foreign));
  EXPECT_OK(hipMemsetAsync(from, 2, size, foreign));
  EXPECT_OK(hipStreamSynchronize(foreign));
  EXPECT_EQ(Bytes(to, to + size), Bytes(size, 1));
}

TEST_F(Copies, ToAPeerAreAwaitedByItsNullStream) {
  std::uint8_t* from = buffer(size, 0);
  std::uint8_t* to = buffer(size, 1);
  write(from, counting(size));
  EXPECT_OK(hipMemcpyPeer(to, 1, from, 0, size));
  EXPECT_OK(hipSetDevice(1));
  EXPECT_EQ(read(to, size), counting(size));
  EXPECT_EQ(hipMemcpyPeer(to, 2, from, 0, size), hipErrorInvalidDevice);
}

TEST_F(Copies, In2dLeaveThePaddingAlone) {
  std::uint8_t* target = buffer();
  write(target, Bytes(8, 0xff));
  EXPECT_OK(hipMemcpy2D(target, 4, counting(6).data(), 3, 2, 2, hipMemcpyHostToDevice));
  EXPECT_EQ(read(target, 8), (Bytes{0, 1, 0xff, 0xff, 3, 4, 0xff, 0xff}));
  EXPECT_EQ(hipMemcpy2D(target, 1, target, 3, 2, 2, hipMemcpyDefault), hipErrorInvalidPitchValue);
}

TEST_F(Copies, In3dTakeABoxFromItsOrigin) {
  std::uint8_t* cube = buffer();
  write(cube, counting(4 * 4 * 4));
  const Bytes expected{37, 38, 41, 42, 53, 54, 57, 58};

  Bytes box(8);
  const hipMemcpy3DParms by_runtime{.srcPos = {1, 1, 2},
                                    .srcPtr = {cube, 4, 4, 4},
                                    .dstPtr = {box.data(), 2, 2, 2},
                                    .extent = {2, 2, 2},
                                    .kind = hipMemcpyDeviceToHost};
  EXPECT_OK(hipMemcpy3D(&by_runtime));
  EXPECT_EQ(box, expected);

  box = Bytes(8);
  const HIP_MEMCPY3D by_driver{.srcXInBytes = 1,
                               .srcY = 1,
                               .srcZ = 2,
                               .srcMemoryType = hipMemoryTypeDevice,
                               .srcDevice = cube,
                               .srcPitch = 4,
                               .srcHeight = 4,
                               .dstMemoryType = hipMemoryTypeHost,
                               .dstHost = box.data(),
                               .WidthInBytes = 2,
                               .Height = 2,
                               .Depth = 2};
  EXPECT_OK(hipDrvMemcpy3D(&by_driver));
  EXPECT_EQ(box, expected);
}

using Fills = OnMachine;

TEST_F(Fills, CountElements) {
  std::uint8_t* target = buffer();
  EXPECT_OK(hipMemsetD8(target, 9, 14));
  EXPECT_OK(hipMemsetD32(target, 0x04030201, 2));
  EXPECT_OK(hipMemsetD16(target + 8, 0x0605, 2));
  EXPECT_EQ(read(target, 14), (Bytes{1, 2, 3, 4, 1, 2, 3, 4, 5, 6, 5, 6, 9, 9}));
  EXPECT_EQ(hipMemset(Bytes(size).data(), 0, size), hipErrorInvalidValue);
}

TEST_F(Fills, In3dSkipRowsAndSlices) {
  std::uint8_t* target = buffer();
  write(target, Bytes(8));
  EXPECT_OK(hipMemset3D({target, 2, 2, 2}, 1, {1, 1, 2}));
  EXPECT_EQ(read(target, 8), (Bytes{1, 0, 0, 0, 1, 0, 0, 0}));
}

// Large ones take a path of their own, which does not write each byte.
TEST_F(Fills, OfAGibibyteKeepTheirPatternAndLaterWritesThroughACopy) {
  constexpr std::size_t length = 1024 * mebibyte;
  constexpr std::size_t middle = 500 * mebibyte;
  std::uint8_t* from = buffer(length);
  std::uint8_t* to = buffer(length + 1);
  EXPECT_OK(hipMemsetD32(from, 0x04030201, length / 4));
  write(from + middle, {9});
  EXPECT_OK(hipMemcpyDtoD(to + 1, from, length));
  EXPECT_OK(hipMemset(from, 0, length));

  EXPECT_EQ(read(to + 1, 5), (Bytes{1, 2, 3, 4, 1}));
  EXPECT_EQ(read(to + 100 * mebibyte - 1, 4), (Bytes{3, 4, 1, 2}));
  EXPECT_EQ(read(to + middle, 3), (Bytes{4, 9, 2}));
  EXPECT_EQ(read(to + length - 1, 2), (Bytes{3, 4}));
  EXPECT_EQ(read(from + middle, 2), (Bytes{0, 0}));
}

class Advice : public OnMachine {
 protected:
  static constexpr std::size_t page = 4096;

  static int of(hipMemRangeAttribute attribute, const void* pointer, std::size_t size_bytes) {
    int value = 99;
    EXPECT_OK(hipMemRangeGetAttribute(&value, sizeof value, attribute, pointer, size_bytes));
    return value;
  }
};

TEST_F(Advice, HoldsForARangeOnlyIfItHoldsForEveryPage) {
  std::uint8_t* pages = managed(2 * page);
  EXPECT_OK(hipMemAdvise(pages, page, hipMemAdviseSetReadMostly, 0));
  EXPECT_OK(hipMemAdvise(pages, 2 * page, hipMemAdviseSetPreferredLocation, 1));
  EXPECT_OK(hipMemAdvise(pages + page, 1, hipMemAdviseSetAccessedBy, 1));
  EXPECT_OK(hipMemPrefetchAsync(pages, page, hipCpuDeviceId));
  EXPECT_EQ(of(hipMemRangeAttributeReadMostly, pages, page), 1);
  EXPECT_EQ(of(hipMemRangeAttributeReadMostly, pages, 2 * page), 0);
  EXPECT_EQ(of(hipMemRangeAttributePreferredLocation, pages, 2 * page), 1);
  EXPECT_EQ(of(hipMemRangeAttributeAccessedBy, pages + page, page), 1);
  EXPECT_EQ(of(hipMemRangeAttributeAccessedBy, pages, 2 * page), hipInvalidDeviceId);
  EXPECT_EQ(of(hipMemRangeAttributeLastPrefetchLocation, pages, page), hipCpuDeviceId);

  EXPECT_OK(hipMemAdvise(pages, page, hipMemAdviseUnsetPreferredLocation, 1));
  EXPECT_OK(hipMemAdvise(pages, page, hipMemAdviseSetCoarseGrain, 0));
  EXPECT_EQ(of(hipMemRangeAttributePreferredLocation, pages, page), hipInvalidDeviceId);
  EXPECT_EQ(of(hipMemRangeAttributeCoherencyMode, pages, page),
            hipMemRangeCoherencyModeCoarseGrain);
  EXPECT_EQ(hipMemAdvise(pages, page, hipMemAdviseSetAccessedBy, 2), hipErrorInvalidDevice);
}

TEST_F(Advice, PrefetchingPageableMemoryIsRefusedAsEachReleaseDoes) {
  const Bytes pageable(size);
  EXPECT_EQ(hipMemPrefetchAsync(pageable.data(), size, 0), hipErrorNotSupported);
  start("pair", "5.7");
  EXPECT_EQ(hipMemPrefetchAsync(pageable.data(), size, 0), hipErrorInvalidValue);
}

class Pools : public OnMachine {
 protected:
  static hipMemPool_t create_on(int device, std::size_t limit_bytes = 0) {
    hipMemPoolProps properties{.allocType = hipMemAllocationTypePinned,
                               .location = {hipMemLocationTypeDevice, device}};
    properties.maxSize = limit_bytes;
    hipMemPool_t pool = nullptr;
    EXPECT_OK(hipMemPoolCreate(&pool, &properties));
    return pool;
  }

  static std::uint64_t figure(hipMemPool_t pool, hipMemPoolAttr attribute) {
    std::uint64_t value = 99;
    EXPECT_OK(hipMemPoolGetAttribute(pool, attribute, &value));
    return value;
  }
};

TEST_F(Pools, AnAllocationComesFromTheCurrentPoolOfTheStreamsDevice) {
  hipStream_t elsewhere = stream(hipStreamDefault, 1);
  hipMemPool_t own = create_on(1);
  void* pointer = nullptr;
  EXPECT_OK(hipDeviceSetMemPool(1, own));
  EXPECT_OK(hipMallocAsync(&pointer, size, elsewhere));
  EXPECT_EQ(attributes_of(pointer).device, 1);
  EXPECT_EQ(figure(own, hipMemPoolAttrUsedMemCurrent), size);
  EXPECT_OK(hipFreeAsync(pointer, elsewhere));
  EXPECT_OK(hipMemPoolDestroy(own));

  hipMemPool_t current = nullptr;
  hipMemPool_t by_default = nullptr;
  EXPECT_OK(hipDeviceGetMemPool(&current, 1));
  EXPECT_OK(hipDeviceGetDefaultMemPool(&by_default, 1));
  EXPECT_EQ(current, by_default);
  EXPECT_EQ(hipMemPoolDestroy(by_default), hipErrorInvalidValue);
}

TEST_F(Pools, KeepFreedMemoryUpToTheThresholdUntilTrimmed) {
  hipMemPool_t pool = create_on(0, 2 * size);
  std::uint64_t threshold = size;
  void* pointer = nullptr;
  EXPECT_OK(hipMemPoolSetAttribute(pool, hipMemPoolAttrReleaseThreshold, &threshold));
  EXPECT_EQ(hipMallocFromPoolAsync(&pointer, 2 * size + 1, pool, nullptr), hipErrorOutOfMemory);
  EXPECT_OK(hipMallocFromPoolAsync(&pointer, 2 * size, pool, nullptr));
  EXPECT_OK(hipFreeAsync(pointer, nullptr));
  EXPECT_EQ(figure(pool, hipMemPoolAttrReservedMemCurrent), 2 * size);
  EXPECT_OK(hipStreamSynchronize(nullptr));
  EXPECT_EQ(figure(pool, hipMemPoolAttrReservedMemCurrent), size);
  EXPECT_OK(hipMemPoolTrimTo(pool, 0));
  EXPECT_EQ(figure(pool, hipMemPoolAttrReservedMemCurrent), 0);
  EXPECT_EQ(figure(pool, hipMemPoolAttrUsedMemHigh), 2 * size);
  EXPECT_EQ(hipMemPoolSetAttribute(pool, hipMemPoolAttrUsedMemHigh, &threshold),
            hipErrorInvalidValue);
  EXPECT_OK(hipMemPoolDestroy(pool));
}

TEST_F(Pools, WorkBeforeAnAsyncFreeStillHasTheBytes) {
  hipStream_t own = stream();
  std::uint8_t* result = pinned();
  void* pointer = nullptr;
  EXPECT_OK(hipMallocAsync(&pointer, size, own));
  EXPECT_OK(hipMemsetAsync(pointer, 3, size, own));
  EXPECT_OK(hipMemcpyAsync(result, pointer, size, hipMemcpyDeviceToHost, own));
  EXPECT_OK(hipFreeAsync(pointer, own));
  EXPECT_OK(hipStreamSynchronize(own));
  EXPECT_EQ(Bytes(result, result + size), Bytes(size, 3));
}

TEST_F(Pools, FreeingNullIsAcceptedFromRocm7) {
  EXPECT_EQ(hipFreeAsync(nullptr, nullptr), hipErrorInvalidValue);
  start("pair", "7");
  EXPECT_OK(hipFreeAsync(nullptr, nullptr));
}

}  // namespace
