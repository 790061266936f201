// A SYCL program without kernels, for the real SYCL runtime, the real loader and our adapter.
// `understudy run` supplies the machine and fails it on any finding, leaks at exit included.

#include <gmock/gmock.h>

#include <numeric>
#include <sycl/sycl.hpp>
#include <vector>

namespace {

using testing::Each;
using testing::ElementsAreArray;

constexpr std::size_t count = 1000;

std::vector<int> counting() {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), 1);
  return values;
}

class Sycl : public testing::Test {
 protected:
  std::vector<sycl::device> devices = sycl::device::get_devices(sycl::info::device_type::gpu);
  sycl::context context{devices};
  sycl::queue first{context, devices.at(0)};
  sycl::queue second{context, devices.at(1), sycl::property::queue::in_order()};
};

TEST_F(Sycl, SeesHipDevices) {
  EXPECT_EQ(first.get_backend(), sycl::backend::ext_oneapi_hip);
  EXPECT_TRUE(devices[0].has(sycl::aspect::fp64));
  EXPECT_TRUE(devices[0].has(sycl::aspect::usm_shared_allocations));
  EXPECT_EQ(devices[0].get_info<sycl::ext::oneapi::experimental::info::device::architecture>(),
            sycl::ext::oneapi::experimental::architecture::amd_gpu_gfx90a);
}

TEST_F(Sycl, CopiesThroughEveryKindOfUsm) {
  const std::vector<int> input = counting();
  int* on_first = sycl::malloc_device<int>(count, first);
  int* on_second = sycl::malloc_device<int>(count, second);
  int* shared = sycl::malloc_shared<int>(count, second);
  int* pinned = sycl::malloc_host<int>(count, context);
  EXPECT_EQ(sycl::get_pointer_device(on_second + 1, context), devices[1]);
  EXPECT_EQ(sycl::get_pointer_type(shared, context), sycl::usm::alloc::shared);
  EXPECT_EQ(sycl::get_pointer_type(input.data(), context), sycl::usm::alloc::unknown);

  const sycl::event uploaded = first.copy(input.data(), on_first, count);
  second.copy(on_first, on_second, count, uploaded);
  second.prefetch(shared, count * sizeof(int));
  first.copy(shared, pinned, count, second.copy(on_second, shared, count)).wait_and_throw();
  EXPECT_THAT(input, ElementsAreArray(pinned, count));

  for (int* pointer : {on_first, on_second, shared, pinned}) sycl::free(pointer, context);
}

TEST_F(Sycl, ABarrierOrdersAnOutOfOrderQueue) {
  double* on_device = sycl::malloc_device<double>(count, first);
  double* pinned = sycl::malloc_host<double>(count, first);
  first.fill(on_device, 0.1, count / 2);
  first.fill(on_device + count / 2, 0.1, count / 2);
  first.ext_oneapi_submit_barrier();
  first.copy(on_device, pinned, count);
  first.wait_and_throw();
  EXPECT_THAT(std::vector(pinned, pinned + count), Each(0.1));
  sycl::free(on_device, first);
  sycl::free(pinned, first);
}

TEST_F(Sycl, BuffersMoveBetweenDevicesAndWriteBack) {
  std::vector<int> input = counting();
  std::vector<int> output(count);
  {
    sycl::buffer source(input);
    sycl::buffer destination(output);
    first.submit([&](sycl::handler& handler) {
      handler.fill(sycl::accessor(source, handler, sycl::range(10), sycl::id(20)), -1);
    });
    second.submit([&](sycl::handler& handler) {
      handler.copy(sycl::accessor(source, handler, sycl::read_only),
                   sycl::accessor(destination, handler, sycl::write_only));
    });
    sycl::host_accessor{destination}[0] = 42;
  }
  std::vector<int> expected = counting();
  std::fill_n(expected.begin() + 20, 10, -1);
  EXPECT_EQ(input, expected);
  expected[0] = 42;
  EXPECT_EQ(output, expected);
}

TEST_F(Sycl, ProfilesACommand) {
  namespace profiling = sycl::info::event_profiling;
  sycl::queue queue(context, devices[1], sycl::property::queue::enable_profiling());
  void* memory = sycl::malloc_device(1 << 20, queue);
  const sycl::event event = queue.memset(memory, 1, 1 << 20);
  const std::uint64_t start_ns = event.get_profiling_info<profiling::command_start>();
  EXPECT_LE(event.get_profiling_info<profiling::command_submit>(), start_ns);
  EXPECT_LT(start_ns, event.get_profiling_info<profiling::command_end>());
  sycl::free(memory, queue);
}

TEST_F(Sycl, EnablesPeerAccessOnce) {
  ASSERT_TRUE(devices[0].ext_oneapi_can_access_peer(devices[1]));
  devices[0].ext_oneapi_enable_peer_access(devices[1]);
  EXPECT_THROW(devices[0].ext_oneapi_enable_peer_access(devices[1]), sycl::exception);
  EXPECT_THROW(devices[1].ext_oneapi_disable_peer_access(devices[0]), sycl::exception);
  devices[0].ext_oneapi_disable_peer_access(devices[1]);
}

}  // namespace
