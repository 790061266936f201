#include <deque>

#include "conformance/hip/answers.hpp"

namespace understudy::conformance::hip {
namespace {

using allocation = WithDevice;

std::size_t free_bytes(int device) {
  const OnDevice chosen(device);
  std::size_t available = 0;
  std::size_t total = 0;
  HIP_OK(hipMemGetInfo(&available, &total));
  return available;
}

TEST_F(allocation, LandsOnTheCurrentDevice) {
  checks("hipMalloc: allocates on the calling thread's device");
  for (const int device : sample_devices()) {
    const Buffer buffer = Buffer::on_device(device, Memory::device, pattern(odd_size));
    const OnDevice elsewhere(other_device(device));
    EXPECT_EQ(owning_device(buffer.data()), device);
    EXPECT_TRUE(same_bytes(buffer.read(), pattern(odd_size)));
  }
}

TEST_F(allocation, FollowsTheDeviceOfItsOwnThread) {
  checks("hipMalloc: allocates on the calling thread's device");
  const OnDevice chosen(device_count() - 1);
  on_another_thread([] {
    const Buffer buffer(Memory::device);
    answer("owner", owning_device(buffer.data()), 0);
  });
}

TEST_F(allocation, IsAlignedAndOverlapsNothing) {
  checks("hipMalloc: memory is aligned for any type, to 256 bytes at least");
  std::deque<Buffer> buffers;
  for (const std::size_t size_bytes : {1, 255, 256, 257, 4097}) {
    const Buffer& buffer = buffers.emplace_back(Memory::device, pattern(size_bytes, size_bytes));
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(buffer.data()) % 256, 0U) << size_bytes;
  }
  for (const Buffer& buffer : buffers) {
    EXPECT_TRUE(same_bytes(buffer.read(), pattern(buffer.size(), buffer.size())));
  }
}

TEST_F(allocation, OfNothingGivesNull) {
  checks("hipMalloc, hipHostMalloc: size 0 succeeds with a null pointer; hipFree accepts it");
  int placeholder = 0;
  void* memory = &placeholder;
  answer("device", hipMalloc(&memory, 0), hipSuccess);
  answer("device is null", memory == nullptr, true);
  memory = &placeholder;
  answer("pinned", hipHostMalloc(&memory, 0, hipHostMallocDefault), hipSuccess);
  answer("pinned is null", memory == nullptr, true);
  answer("free null", hipFree(nullptr), hipSuccess);
  answer("host free null", hipHostFree(nullptr), hipSuccess);
}

TEST_F(allocation, RefusesANullResult) {
  checks("allocation calls: a null result pointer is hipErrorInvalidValue");
  answer("device", hipMalloc(nullptr, 64), hipErrorInvalidValue);
  answer("pinned", hipHostMalloc(nullptr, 64, hipHostMallocDefault), hipErrorInvalidValue);
}

TEST_F(allocation, BeyondAnyDeviceIsOutOfMemory) {
  checks("hipMalloc: hipErrorOutOfMemory, after which the device still works");
  void* memory = nullptr;
  answer("status", hipMalloc(&memory, std::size_t{1} << 50), hipErrorOutOfMemory);
  EXPECT_TRUE(same_bytes(Buffer(Memory::device, pattern(64)).read(), pattern(64)));
}

TEST_F(allocation, FreeMemoryIsPartOfTheTotal) {
  checks("hipMemGetInfo: describes the current device");
  for (const int device : sample_devices()) {
    const OnDevice chosen(device);
    std::size_t available = 0;
    std::size_t total = 0;
    std::size_t device_total = 0;
    HIP_OK(hipMemGetInfo(&available, &total));
    HIP_OK(hipDeviceTotalMem(&device_total, device));
    EXPECT_EQ(total, device_total);
    EXPECT_LE(available, total);
  }
}

TEST_F(allocation, IsChargedToItsOwnDevice) {
  checks("hipMemGetInfo: an allocation lowers the free memory of its device until it is freed");
  NEEDS(cases::simulator());  // other jobs move the figure on a real GPU
  constexpr std::size_t size_bytes = 64 * 1024;
  const int owner = device_count() - 1;
  const std::size_t at_first = free_bytes(owner);
  const std::size_t of_first_device = free_bytes(0);
  Buffer buffer = Buffer::on_device(owner, Memory::device, Bytes(size_bytes));
  EXPECT_LE(free_bytes(owner), at_first - size_bytes);
  EXPECT_TRUE(owner == 0 || free_bytes(0) == of_first_device);
  HIP_OK(buffer.release());
  EXPECT_EQ(free_bytes(owner), at_first);
}

TEST_F(allocation, CanBeFreedFromAnyDeviceAndThread) {
  checks("hipFree, hipHostFree, hipHostUnregister: find the owner by the pointer");
  for (const Memory kind : known_kinds()) {
    Buffer buffer = Buffer::on_device(device_count() - 1, kind, Bytes(odd_size));
    on_another_thread([&] { answer(to_text(kind), buffer.release(), hipSuccess); });
    answer(to_text(kind) + " is live", is_live(buffer.data()), false);
  }
}

TEST_F(allocation, FreeWaitsForTheDevice) {
  checks("hipFree: first waits for the work of the owning device");
  Buffer source(Memory::device, pattern(odd_size));
  const Buffer destination(Memory::pinned);
  const Stream stream;
  HIP_OK(hipMemcpyAsync(destination.data(), source.data(), odd_size, hipMemcpyDefault, stream));
  HIP_OK(source.release());
  EXPECT_TRUE(same_bytes(destination.read(), pattern(odd_size)));
}

TEST_F(allocation, SecondFreeIsRefused) {
  checks("hipFree: memory that is already free is hipErrorInvalidValue");
  expect_finding("bad-free");
  Buffer buffer(Memory::device);
  HIP_OK(buffer.release());
  answer("status", hipFree(buffer.data()), hipErrorInvalidValue);
}

TEST_F(allocation, FreeOfPageableMemoryIsRefused) {
  checks("hipFree, hipHostFree: memory that the runtime did not allocate is hipErrorInvalidValue");
  expect_finding("bad-free");
  const Buffer buffer(Memory::pageable);
  answer("free", hipFree(buffer.data()), hipErrorInvalidValue);
  answer("host free", hipHostFree(buffer.data()), hipErrorInvalidValue);
}

TEST_F(allocation, EitherFreeTakesEitherKind) {
  checks("ROCm's hipFree takes pinned memory, and its hipHostFree device memory");
  Buffer pinned(Memory::pinned);
  if (answer("free of pinned", hipFree(pinned.data()), hipSuccess)) pinned.forget();
  Buffer on_device(Memory::device);
  if (answer("host free of device", hipHostFree(on_device.data()), hipSuccess)) on_device.forget();
}

}  // namespace
}  // namespace understudy::conformance::hip
