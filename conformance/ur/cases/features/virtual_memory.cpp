#include <understudy/conformance.hpp>

namespace understudy::conformance::ur {
namespace {

constexpr auto read_and_write = UR_VIRTUAL_MEM_ACCESS_FLAG_READ_WRITE;

std::size_t granularity(
    const Bench& bench, Device device,
    ur_virtual_mem_granularity_info_t query = UR_VIRTUAL_MEM_GRANULARITY_INFO_MINIMUM) {
  demand(feature(bench.device, UR_DEVICE_INFO_VIRTUAL_MEMORY_SUPPORT));
  std::size_t bytes = 0;
  must_succeed(get_granularity(bench.context, device, query, &bytes),
               "urVirtualMemGranularityGetInfo");
  if (bytes == 0) fail_case("the granularity is 0");
  return bytes;
}

/// Reserved addresses, in pages of the granularity. Declare it after the memory that it maps.
class Reservation {
 public:
  Reservation(const Bench& bench, std::size_t pages)
      : page(granularity(bench, bench.device)), bench_(bench), size_(pages * page) {
    MUST(urVirtualMemReserve(bench.context, nullptr, size_, &start_));
  }
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;
  ~Reservation() {
    while (!mapped_.empty()) unmap(*mapped_.begin());
    SHOULD(urVirtualMemFree(bench_.context, start_, size_));
  }

  [[nodiscard]] std::uint8_t* at(std::size_t index) const {
    return static_cast<std::uint8_t*>(start_) + index * page;
  }
  void map(std::size_t index, ur_physical_mem_handle_t memory, std::size_t offset = 0,
           ur_virtual_mem_access_flags_t access = read_and_write) {
    // HIP and CUDA document that they take no offset.
    MAY_DECLINE_UNLESS((Need{offset == 0, "UR_DEVICE_INFO_VIRTUAL_MEMORY_SUPPORT"}),
                       urVirtualMemMap(bench_.context, at(index), page, memory, offset, access));
    mapped_.insert(index);
  }
  void unmap(std::size_t index) {
    mapped_.erase(index);
    SHOULD(urVirtualMemUnmap(bench_.context, at(index), page));
  }
  [[nodiscard]] ur_virtual_mem_access_flags_t access(std::size_t index) const {
    ur_virtual_mem_access_flags_t flags = 0;
    MUST(urVirtualMemGetInfo(bench_.context, at(index), page, UR_VIRTUAL_MEM_INFO_ACCESS_MODE,
                             sizeof flags, &flags, nullptr));
    return flags == 0 ? ur_virtual_mem_access_flags_t{UR_VIRTUAL_MEM_ACCESS_FLAG_NONE} : flags;
  }

  const std::size_t page;

 private:
  const Bench& bench_;
  std::size_t size_;
  void* start_ = nullptr;
  std::set<std::size_t> mapped_;
};

PhysicalMemory physical_pages(const Bench& bench, std::size_t count = 1) {
  const std::size_t size = count * granularity(bench, bench.device);
  PhysicalMemory memory;
  MUST(urPhysicalMemCreate(bench.context, bench.device, size, nullptr, memory.out()));
  return memory;
}

TEST(virtual_memory, GranularityOfTheContextSuitsEachDevice) {
  checks("urVirtualMemGranularityGetInfo: without a device, one for all devices of the context");
  const Bench bench(outer_devices(), last_device());
  for (Device device : outer_devices()) {
    const std::size_t least = granularity(bench, device);
    EXPECT_EQ(granularity(bench, device, UR_VIRTUAL_MEM_GRANULARITY_INFO_RECOMMENDED) % least, 0U);
    EXPECT_EQ(granularity(bench, nullptr) % least, 0U);
  }
}

TEST_IN_EACH_SETTING(virtual_memory, AMappedRangeIsMemoryOfItsDevice) {
  checks("urPhysicalMemCreate, urVirtualMemMap: memory of that device, at those addresses");
  setting.distract();
  const PhysicalMemory memory = physical_pages(setting);
  Reservation range(setting, 3);
  setting.distract();
  range.map(1, memory);
  setting.expect_placed(range.at(1), MemoryKind::device);
  write(setting.queue, range.at(1), noise(256, 1));
  expect_bytes(read(setting.queue, range.at(1), 256), noise(256, 1));
  setting.distract();
}

TEST(virtual_memory, BytesStayWithTheirPhysicalMemory) {
  checks("urVirtualMemUnmap, urVirtualMemMap: a range can be mapped again");
  const Bench bench;
  const std::array memory{physical_pages(bench), physical_pages(bench)};
  Reservation range(bench, 2);
  for (const std::size_t index : {0, 1}) {
    range.map(index, memory[index]);
    write(bench.queue, range.at(index), noise(64, index));
  }
  range.unmap(0);
  range.unmap(1);
  for (const std::size_t index : {0, 1}) {
    range.map(index, memory[1 - index]);
    expect_bytes(read(bench.queue, range.at(index), 64), noise(64, 1 - index));
  }
}

TEST(virtual_memory, AMapKeepsItsOffset) {
  checks("urVirtualMemMap: `offset` is in bytes into the physical memory");
  const Bench bench;
  const PhysicalMemory memory = physical_pages(bench, 2);
  Reservation range(bench, 2);
  range.map(0, memory, range.page);
  range.map(1, memory);
  for (const std::size_t index : {0, 1}) write(bench.queue, range.at(index), noise(64, index));
  expect_bytes(read(bench.queue, range.at(0), 64), noise(64, 0));
}

TEST(virtual_memory, EachMappingKeepsItsAccess) {
  checks("UR_VIRTUAL_MEM_INFO_ACCESS_MODE: as urVirtualMemMap or urVirtualMemSetAccess left it");
  suspect({"urVirtualMemGetInfo", "urVirtualMemSetAccess"});
  const Bench bench;
  const std::array memory{physical_pages(bench), physical_pages(bench)};
  Reservation range(bench, 2);
  range.map(0, memory[0]);
  range.map(1, memory[1], 0, UR_VIRTUAL_MEM_ACCESS_FLAG_READ_ONLY);
  EXPECT_EQ(range.access(1), UR_VIRTUAL_MEM_ACCESS_FLAG_READ_ONLY);
  for (const ur_virtual_mem_access_flags_t access :
       {read_and_write, UR_VIRTUAL_MEM_ACCESS_FLAG_READ_ONLY, UR_VIRTUAL_MEM_ACCESS_FLAG_NONE}) {
    MUST(urVirtualMemSetAccess(bench.context, range.at(1), range.page, access));
    EXPECT_EQ(range.access(1), access);
    EXPECT_EQ(range.access(0), read_and_write);
  }
}

TEST(virtual_memory, APeerInTheContextReachesIt) {
  checks("urVirtualMemMap: the access is that of the context, not of one device");
  const auto [from, to] = linked_pair();
  const Bench bench({to, from}, to);
  const PhysicalMemory memory = physical_pages(bench);
  Reservation range(bench, 1);
  range.map(0, memory);
  write(bench.queue, range.at(0), noise(64, 1));
  const BuiltKernel add(bench.context, from, "add");
  wait_for(launch_add(make_queue(bench.context, from), add, pointer_argument(range.at(0)), 64, 1));
  expect_bytes(read(bench.queue, range.at(0), 64), increased(noise(64, 1), 1));
}

TEST(virtual_memory, PhysicalMemoryComesInWholePages) {
  checks("urPhysicalMemCreate: INVALID_SIZE unless the size is a multiple of the granularity");
  const Bench bench;
  const std::size_t size = granularity(bench, bench.device) + 1;
  PhysicalMemory memory;
  EXPECT_RESULT(urPhysicalMemCreate(bench.context, bench.device, size, nullptr, memory.out()),
                UR_RESULT_ERROR_INVALID_SIZE);
}

#ifdef UNDERSTUDY_UR_HAS_urPhysicalMemGetInfo
TEST(virtual_memory, PhysicalMemoryDescribesItself) {
  checks("urPhysicalMemGetInfo: its context, device, size, properties and references");
  const Bench bench(outer_devices(), last_device());
  const PhysicalMemory memory = physical_pages(bench, 2);
  const auto ask = [&](ur_physical_mem_info_t query, auto value) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): handles are pointers.
    MUST(urPhysicalMemGetInfo(memory, query, sizeof value, &value, nullptr));
    return value;
  };
  EXPECT_EQ(ask(UR_PHYSICAL_MEM_INFO_CONTEXT, ur_context_handle_t()), bench.context.get());
  EXPECT_EQ(ask(UR_PHYSICAL_MEM_INFO_DEVICE, Device()), bench.device);
  EXPECT_GE(ask(UR_PHYSICAL_MEM_INFO_SIZE, std::size_t()), 2 * granularity(bench, bench.device));
  const std::uint32_t references = ask(UR_PHYSICAL_MEM_INFO_REFERENCE_COUNT, 0U);
  MUST(urPhysicalMemRetain(memory));
  const PhysicalMemory second(memory.get());
  EXPECT_EQ(ask(UR_PHYSICAL_MEM_INFO_REFERENCE_COUNT, 0U), references + 1);
}
#endif

}  // namespace
}  // namespace understudy::conformance::ur
