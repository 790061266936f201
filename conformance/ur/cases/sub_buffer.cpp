#include <understudy/conformance.hpp>

namespace understudy::conformance::ur {
namespace {

constexpr std::size_t window_bytes = 100;

/// A buffer with a region in its middle.
struct Family : Bench {
  Family(const Devices& context_devices, Device chosen) : Bench(context_devices, chosen) {}
  Family() = default;

  std::size_t origin = sub_buffer_origin();
  Bytes before = noise(3 * origin + window_bytes, 1);
  Buffer parent = buffer(before);
  Buffer part = make_sub_buffer(parent, origin, window_bytes);
};

TEST(sub_buffer, ShowsItsRegionOfTheParent) {
  checks("urMemBufferPartition: a buffer that represents a region of another");
  const Family family;
  expect_bytes(family.content(family.part, window_bytes),
               slice(family.before, family.origin, window_bytes));
}

TEST(sub_buffer, HasItsOwnSize) {
  checks("UR_MEM_INFO_SIZE: the size of the memory object");
  const Family family;
  EXPECT_EQ(info<std::size_t>(family.part, UR_MEM_INFO_SIZE), window_bytes);
  EXPECT_EQ(info<ur_context_handle_t>(family.part, UR_MEM_INFO_CONTEXT), family.context.get());
}

TEST(sub_buffer, SharesWritesWithItsParent) {
  checks("urMemBufferPartition: a buffer that represents a region of another");
  const Family family;
  write(family.queue, family.part, noise(10, 2), 5);
  const Bytes expected = overwritten(family.before, family.origin + 5, noise(10, 2));
  expect_bytes(family.content(family.parent, expected.size()), expected);
  write(family.queue, family.parent, noise(window_bytes, 3), family.origin);
  expect_bytes(family.content(family.part, window_bytes), noise(window_bytes, 3));
}

TEST(sub_buffer, MapsFromItsOwnOrigin) {
  checks("urEnqueueMemBufferMap: `offset` counts from the start of the buffer that is mapped");
  const Bench bench;
  const std::size_t origin = bench.sub_buffer_origin();
  const Bytes content = noise(origin + window_bytes, 1);
  Bytes host = content;
  const Buffer parent =
      make_buffer(bench.context, host.size(), UR_MEM_FLAG_READ_WRITE | UR_MEM_FLAG_USE_HOST_POINTER,
                  host.data());
  const Buffer part = make_sub_buffer(parent, origin, window_bytes);
  expect_bytes(Mapping(bench.queue, part, {UR_MAP_FLAG_READ, 10, 50}).bytes(),
               slice(content, origin + 10, 50));
}

TEST(sub_buffer, OutlivesTheReferenceToItsParent) {
  checks("urMemRelease: an object is deleted only when nothing refers to it");
  Family family;
  family.parent.reset();
  expect_bytes(family.content(family.part, window_bytes),
               slice(family.before, family.origin, window_bytes));
}

TEST(sub_buffer, MustLieInsideItsParent) {
  checks("urMemBufferPartition: INVALID_BUFFER_SIZE if the buffer is smaller than origin + size");
  const Family family;
  const ur_buffer_region_t region{UR_STRUCTURE_TYPE_BUFFER_REGION, nullptr, family.origin,
                                  family.before.size()};
  Buffer part;
  EXPECT_RESULT(
      urMemBufferPartition(family.parent, 0, UR_BUFFER_CREATE_TYPE_REGION, &region, part.out()),
      UR_RESULT_ERROR_INVALID_BUFFER_SIZE);
}

TEST(sub_buffer, MayKeepItsParentsRestriction) {
  checks("urMemBufferPartition: takes the allocation and usage flags of a buffer");
  const Bench bench;
  const ur_buffer_region_t region{UR_STRUCTURE_TYPE_BUFFER_REGION, nullptr, 0, window_bytes};
  for (const ur_mem_flags_t flags : {UR_MEM_FLAG_READ_ONLY, UR_MEM_FLAG_WRITE_ONLY}) {
    Bytes content = noise(2 * window_bytes, flags);
    const Buffer parent = make_buffer(bench.context, content.size(),
                                      flags | UR_MEM_FLAG_ALLOC_COPY_HOST_POINTER, content.data());
    Buffer part;
    MUST(urMemBufferPartition(parent, flags, UR_BUFFER_CREATE_TYPE_REGION, &region, part.out()));
    expect_bytes(bench.content(part, window_bytes), slice(content, 0, window_bytes));
  }
}

TEST(sub_buffer, WriteReachesTheParentOnAnotherDevice) {
  checks("UR Mem Handles: the adapter moves memory between the devices of a context");
  suspect({"urMemBufferPartition"});
  NEEDS(devices(2));
  const Family family(outer_devices(), last_device());
  const Queue other = make_queue(family.context, first_device());
  write(family.queue, family.part, noise(window_bytes, 2));
  expect_bytes(read(other, family.parent, family.before.size()),
               overwritten(family.before, family.origin, noise(window_bytes, 2)));
}

TEST(sub_buffer, OneEndsWithoutHarmToTheOthers) {
  checks("urMemBufferPartition, urMemRelease: a sub-buffer does not own its parent's memory");
  const Bench bench;
  const std::size_t origin = bench.sub_buffer_origin();
  for (const ur_mem_flags_t storage : {0U, 0U | UR_MEM_FLAG_ALLOC_HOST_POINTER}) {
    const Buffer parent = make_buffer(bench.context, 3 * origin, UR_MEM_FLAG_READ_WRITE | storage);
    Buffer first = make_sub_buffer(parent, origin, 64);
    const Buffer second = make_sub_buffer(parent, 2 * origin, 64);
    write(bench.queue, first, noise(64, 1));
    write(bench.queue, second, noise(64, 2));
    first.reset();
    expect_bytes(read(bench.queue, parent, 64, origin), noise(64, 1));
    expect_bytes(Mapping(bench.queue, second, {UR_MAP_FLAG_READ, 0, 64}).bytes(), noise(64, 2));
  }
}

}  // namespace
}  // namespace understudy::conformance::ur
