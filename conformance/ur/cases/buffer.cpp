#include <understudy/conformance.hpp>

namespace understudy::conformance::ur {
namespace {

constexpr std::size_t buffer_bytes = 1000;
constexpr ur_mem_flags_t read_write = UR_MEM_FLAG_READ_WRITE;

TEST_IN_EACH_SETTING(buffer, PartialWriteAndReadKeepTheirOffsets) {
  checks("urEnqueueMemBufferWrite, urEnqueueMemBufferRead: `size` bytes at `offset`");
  const Bytes before = noise(buffer_bytes, 1);
  setting.distract();
  const Buffer buffer = setting.buffer(before);
  setting.distract();
  write(setting.queue, buffer, noise(301, 2), 33);
  const Bytes expected = overwritten(before, 33, noise(301, 2));
  setting.distract();
  expect_bytes(read(setting.queue, buffer, 500, 7), slice(expected, 7, 500));
  expect_bytes(setting.content(buffer, buffer_bytes), expected);
}

TEST(buffer, ReportsItsSizeAndContext) {
  checks("UR_MEM_INFO_SIZE, _CONTEXT: the size of the object, and where it was created");
  const Bench bench(outer_devices(), last_device());
  const Buffer buffer = make_buffer(bench.context, buffer_bytes);
  EXPECT_EQ(info<std::size_t>(buffer, UR_MEM_INFO_SIZE), buffer_bytes);
  EXPECT_EQ(info<ur_context_handle_t>(buffer, UR_MEM_INFO_CONTEXT), bench.context.get());
}

TEST(buffer, HostCanUseItWhateverKernelsMay) {
  checks("ur_mem_flags_t: READ_ONLY and WRITE_ONLY restrict kernels, not the host");
  suspect({"urMemBufferCreate"});
  const Bench bench;
  for (const ur_mem_flags_t flags :
       {ur_mem_flags_t{0}, ur_mem_flags_t{UR_MEM_FLAG_READ_ONLY},
        ur_mem_flags_t{UR_MEM_FLAG_WRITE_ONLY}, read_write | UR_MEM_FLAG_ALLOC_HOST_POINTER}) {
    SCOPED_TRACE("flags " + std::to_string(flags));
    const Buffer buffer = make_buffer(bench.context, buffer_bytes, flags);
    write(bench.queue, buffer, noise(buffer_bytes, flags));
    expect_bytes(bench.content(buffer, buffer_bytes), noise(buffer_bytes, flags));
  }
}

void expect_copied_at_creation(ur_mem_flags_t more_flags) {
  checks(
      "UR_MEM_FLAG_ALLOC_COPY_HOST_POINTER: allocates memory and copies the host's data into it");
  suspect({"urMemBufferCreate"});
  const Bench bench;
  Bytes host = noise(buffer_bytes, 1);
  const Buffer buffer =
      make_buffer(bench.context, buffer_bytes,
                  read_write | UR_MEM_FLAG_ALLOC_COPY_HOST_POINTER | more_flags, host.data());
  std::fill(host.begin(), host.end(), 0);
  expect_bytes(bench.content(buffer, buffer_bytes), noise(buffer_bytes, 1));
}

TEST(buffer, CopiesHostDataAtCreation) { expect_copied_at_creation(0); }

TEST(buffer, CopiesHostDataIntoHostMemory) {
  expect_copied_at_creation(UR_MEM_FLAG_ALLOC_HOST_POINTER);
}

TEST(buffer, LeavesTheMemoryThatItCopiedAlone) {
  checks("UR_MEM_FLAG_ALLOC_COPY_HOST_POINTER: the buffer has memory of its own");
  suspect({"urMemBufferCreate", "urEnqueueMemBufferMap"});
  const Bench bench;
  Bytes host = noise(buffer_bytes, 1);
  const Buffer buffer = make_buffer(bench.context, buffer_bytes,
                                    read_write | UR_MEM_FLAG_ALLOC_COPY_HOST_POINTER, host.data());
  std::fill(host.begin(), host.end(), 0);
  expect_bytes(Mapping(bench.queue, buffer, {UR_MAP_FLAG_READ, 0, buffer_bytes}).bytes(),
               noise(buffer_bytes, 1));
  expect_bytes(host, Bytes(buffer_bytes));
}

TEST(buffer, UsesTheHostPointerAsItsStorage) {
  checks("UR_MEM_FLAG_USE_HOST_POINTER: the host's memory is the storage, as a map shows");
  suspect({"urMemBufferCreate", "urEnqueueMemBufferMap"});
  const Bench bench;
  Bytes host = noise(buffer_bytes, 1);
  const Buffer buffer = make_buffer(bench.context, buffer_bytes,
                                    read_write | UR_MEM_FLAG_USE_HOST_POINTER, host.data());
  expect_bytes(bench.content(buffer, buffer_bytes), noise(buffer_bytes, 1));
  write(bench.queue, buffer, noise(buffer_bytes, 2));
  const Mapping mapping(bench.queue, buffer, {UR_MAP_FLAG_READ, 0, buffer_bytes});
  expect_bytes(host, noise(buffer_bytes, 2));
}

TEST(buffer, BlockingWriteIsDoneWithItsSource) {
  checks(
      "urEnqueueMemBufferWrite, urEnqueueMemBufferWriteRect: blocking means that the source is "
      "free again");
  const Bench bench;
  const Buffer buffer = make_buffer(bench.context, 512);
  const Memory source = bench.memory(MemoryKind::host, noise(512, 1));
  MUST(
      urEnqueueMemBufferWrite(bench.queue, buffer, true, 0, 256, source.at(), 0, nullptr, nullptr));
  std::fill_n(source.at(), 256, 0);
  MUST(urEnqueueMemBufferWriteRect(bench.queue, buffer, true, {0, 1, 0}, {0, 1, 0}, {256, 1, 1},
                                   256, 512, 256, 512, source.at(), 0, nullptr, nullptr));
  std::fill_n(source.at(256), 256, 0);
  const Bytes seen = bench.content(buffer, 512);
  suspect({"urEnqueueMemBufferWrite"});
  expect_bytes(slice(seen, 0, 256), slice(noise(512, 1), 0, 256));
  suspect({"urEnqueueMemBufferWriteRect"});
  expect_bytes(slice(seen, 256, 256), slice(noise(512, 1), 256, 256));
}

TEST(buffer, CopyKeepsBothOffsets) {
  checks(
      "urEnqueueMemBufferCopy: `size` bytes from srcOffset to dstOffset, also within one buffer");
  const Bench bench;
  const Bytes content = noise(buffer_bytes, 1);
  const Bytes before = noise(500, 2);
  const Buffer from = bench.buffer(content);
  const Buffer to = bench.buffer(before);
  MUST(urEnqueueMemBufferCopy(bench.queue, from, to, 701, 201, 299, 0, nullptr, nullptr));
  MUST(urEnqueueMemBufferCopy(bench.queue, from, from, 0, 500, 100, 0, nullptr, nullptr));
  expect_bytes(bench.content(to, before.size()),
               overwritten(before, 201, slice(content, 701, 299)));
  expect_bytes(bench.content(from, buffer_bytes),
               overwritten(content, 500, slice(content, 0, 100)));
}

TEST(buffer, FillRepeatsEachPatternAtItsOffset) {
  checks("urEnqueueMemBufferFill: repeats a pattern, whose size is a power of two, from `offset`");
  const Bench bench;
  for (const Bytes& pattern : fill_patterns()) {
    const std::size_t size = pattern.size();
    SCOPED_TRACE("a pattern of " + std::to_string(size) + " bytes");
    const Bytes before = noise(7 * size, 1);
    const Buffer buffer = bench.buffer(before);
    MUST(urEnqueueMemBufferFill(bench.queue, buffer, pattern.data(), size, size, 5 * size, 0,
                                nullptr, nullptr));
    expect_bytes(bench.content(buffer, before.size()),
                 overwritten(before, size, repeated(pattern, 5 * size)));
  }
}

// Two boxes of different shapes, with no origin at zero and no two numbers alike.
constexpr Layout narrow{{3, 1, 2}, 20, 20 * 7};
constexpr Layout wide{{5, 2, 1}, 32, 32 * 6};
constexpr ur_rect_region_t box{11, 4, 3};

TEST(buffer, ReadRectKeepsBothShapes) {
  checks(
      "urEnqueueMemBufferReadRect: the buffer's and the host's regions can have different shapes");
  const Bench bench;
  const Bytes content = noise(buffer_bytes, 1);
  const Buffer buffer = bench.buffer(content);
  Bytes host = noise(buffer_bytes, 2);
  MUST(urEnqueueMemBufferReadRect(bench.queue, buffer, true, narrow.origin, wide.origin, box,
                                  narrow.row_pitch, narrow.slice_pitch, wide.row_pitch,
                                  wide.slice_pitch, host.data(), 0, nullptr, nullptr));
  expect_bytes(host, with_box(noise(buffer_bytes, 2), wide, content, narrow, box));
}

TEST(buffer, WriteRectKeepsBothShapes) {
  checks(
      "urEnqueueMemBufferWriteRect: the buffer's and the host's regions can have different shapes");
  const Bench bench;
  const Bytes before = noise(buffer_bytes, 1);
  const Buffer buffer = bench.buffer(before);
  Bytes host = noise(buffer_bytes, 2);
  MUST(urEnqueueMemBufferWriteRect(bench.queue, buffer, true, narrow.origin, wide.origin, box,
                                   narrow.row_pitch, narrow.slice_pitch, wide.row_pitch,
                                   wide.slice_pitch, host.data(), 0, nullptr, nullptr));
  expect_bytes(bench.content(buffer, buffer_bytes), with_box(before, narrow, host, wide, box));
}

TEST(buffer, CopyRectKeepsBothShapes) {
  checks("urEnqueueMemBufferCopyRect: each side has its own origin and pitches");
  const Bench bench;
  const Bytes content = noise(buffer_bytes, 1);
  const Bytes before = noise(buffer_bytes, 2);
  const Buffer from = bench.buffer(content);
  const Buffer to = bench.buffer(before);
  MUST(urEnqueueMemBufferCopyRect(bench.queue, from, to, narrow.origin, wide.origin, box,
                                  narrow.row_pitch, narrow.slice_pitch, wide.row_pitch,
                                  wide.slice_pitch, 0, nullptr, nullptr));
  expect_bytes(bench.content(to, buffer_bytes), with_box(before, wide, content, narrow, box));
}

TEST(buffer, ZeroPitchesMeanPackedRows) {
  checks("urEnqueueMemBufferReadRect: a pitch of 0 stands for the region's own width or area");
  const Bench bench;
  const Bytes content = noise(buffer_bytes, 1);
  const Buffer buffer = bench.buffer(content);
  Bytes host(box.width * box.height * box.depth);
  const Bytes expected =
      with_box(host, {{}, box.width, box.width * box.height}, content, narrow, box);
  MUST(urEnqueueMemBufferReadRect(bench.queue, buffer, true, narrow.origin, {}, box,
                                  narrow.row_pitch, narrow.slice_pitch, 0, 0, host.data(), 0,
                                  nullptr, nullptr));
  expect_bytes(host, expected);
}

void expect_maps(ur_mem_flags_t flags) {
  checks(
      "urEnqueueMemBufferMap, urEnqueueMemUnmap: each region shows, and then takes, its own bytes");
  const Bench bench;
  const Buffer buffer = make_buffer(bench.context, buffer_bytes, flags);
  Bytes expected = noise(buffer_bytes, 1);
  write(bench.queue, buffer, expected);
  {
    const Mapping changed(bench.queue, buffer, {UR_MAP_FLAG_READ | UR_MAP_FLAG_WRITE, 100, 200});
    const Mapping touched(bench.queue, buffer, {UR_MAP_FLAG_WRITE, 300, 200});
    const Mapping replaced(bench.queue, buffer, {UR_MAP_FLAG_WRITE_INVALIDATE_REGION, 600, 100});
    const Mapping looked_at(bench.queue, buffer, {UR_MAP_FLAG_READ, 801, 199});
    expect_bytes(changed.bytes(), slice(expected, 100, 200));
    expect_bytes(looked_at.bytes(), slice(expected, 801, 199));
    changed.store(noise(200, 2));
    touched.store(noise(10, 3));
    replaced.store(noise(100, 4));
  }
  expected = overwritten(overwritten(expected, 100, noise(200, 2)), 300, noise(10, 3));
  expect_bytes(bench.content(buffer, buffer_bytes), overwritten(expected, 600, noise(100, 4)));
}

TEST(buffer, MapsSeveralRegionsAtOnce) { expect_maps(read_write); }
TEST(buffer, MapsSeveralRegionsOfHostMemory) {
  expect_maps(read_write | UR_MEM_FLAG_ALLOC_HOST_POINTER);
}

TEST(buffer, ReleaseLetsAPendingReadFinish) {
  checks("urMemRelease: gives up a reference, and changes nothing that was enqueued");
  const Bench bench;
  const Memory result = bench.memory(MemoryKind::host, Bytes(buffer_bytes));
  Buffer buffer = bench.buffer(noise(buffer_bytes, 1));
  MUST(urEnqueueMemBufferRead(bench.queue, buffer, false, 0, buffer_bytes, result.at(), 0, nullptr,
                              nullptr));
  buffer.reset();
  bench.finish();
  expect_bytes(result.seen_by_host(), noise(buffer_bytes, 1));
}

TEST(buffer, OffsetsPastFourGibAreKept) {
  checks("urEnqueueMemBufferWrite, urEnqueueMemBufferFill: offsets are 64 bits wide");
  constexpr std::size_t far = std::size_t{1} << 32;
  NEEDS(simulated_memory(last_device(), 2 * far));
  NEEDS((Need{info<std::uint64_t>(last_device(), UR_DEVICE_INFO_MAX_MEM_ALLOC_SIZE) > far + 128,
              "allocations of more than 4 GiB"}));
  const Bench bench;
  const Buffer buffer = make_buffer(bench.context, far + 128);
  const Bytes pattern = noise(4, 3);
  write(bench.queue, buffer, noise(128, 1));
  write(bench.queue, buffer, noise(64, 2), far);
  MUST(urEnqueueMemBufferFill(bench.queue, buffer, pattern.data(), 4, far + 64, 64, 0, nullptr,
                              nullptr));
  expect_bytes(read(bench.queue, buffer, 128), noise(128, 1));
  expect_bytes(read(bench.queue, buffer, 128, far),
               overwritten(repeated(pattern, 128), 0, noise(64, 2)));
}

TEST(buffer, RunningOutOfMemoryIsAnError) {
  checks(
      "urMemBufferCreate: an error, at creation or at first use, where the memory cannot be had");
  NEEDS(simulator());
  const Bench bench;
  Buffer buffer;
  ur_result_t result =
      urMemBufferCreate(bench.context, read_write, std::size_t{1} << 60, nullptr, buffer.out());
  std::uint8_t byte = 0;
  if (result == UR_RESULT_SUCCESS) {
    suspect({"urEnqueueMemBufferWriteRect"});
    result = urEnqueueMemBufferWriteRect(bench.queue, buffer, true, {}, {}, {1, 1, 1}, 0, 0, 0, 0,
                                         &byte, 0, nullptr, nullptr);
  }
  expect_no_memory(result, "using a buffer of 2^60 bytes");
}

TEST(buffer, ARegionCanBeMappedAgainAndAgain) {
  checks("urEnqueueMemBufferMap, urEnqueueMemUnmap: each map shows what the buffer holds by then");
  const Bench bench;
  const Buffer buffer = bench.buffer(Bytes(buffer_bytes));
  for (const unsigned salt : {1, 3}) {
    Mapping(bench.queue, buffer, {UR_MAP_FLAG_WRITE_INVALIDATE_REGION, 100, 200})
        .store(noise(200, salt));
    expect_bytes(read(bench.queue, buffer, 200, 100), noise(200, salt));
    write(bench.queue, buffer, noise(200, salt + 1), 100);
    expect_bytes(Mapping(bench.queue, buffer, {UR_MAP_FLAG_READ, 100, 200}).bytes(),
                 noise(200, salt + 1));
  }
}

TEST(buffer, UnmappingWhatWasReadWritesNothing) {
  checks("urEnqueueMemUnmap: a region that was mapped to read is not written back");
  const Bench bench;
  const Buffer buffer = bench.buffer(noise(buffer_bytes, 1));
  {
    const Mapping read_only(bench.queue, buffer, {UR_MAP_FLAG_READ, 0, 400});
    Mapping(bench.queue, buffer, {UR_MAP_FLAG_WRITE, 400, 100}).store(noise(100, 2));
  }
  expect_bytes(bench.content(buffer, buffer_bytes),
               overwritten(noise(buffer_bytes, 1), 400, noise(100, 2)));
}

TEST(buffer, HostMemoryServesOneBufferAfterAnother) {
  checks("UR_MEM_FLAG_USE_HOST_POINTER: the memory is the caller's again afterwards");
  suspect({"urMemBufferCreate", "urMemRelease"});
  const Bench bench(outer_devices(), last_device());
  Bytes host(buffer_bytes);
  for (const unsigned salt : {1, 2}) {
    std::ranges::copy(noise(buffer_bytes, salt), host.begin());
    const Buffer buffer = make_buffer(bench.context, buffer_bytes,
                                      read_write | UR_MEM_FLAG_USE_HOST_POINTER, host.data());
    for (Device device : outer_devices()) {
      expect_bytes(read(make_queue(bench.context, device), buffer, buffer_bytes),
                   noise(buffer_bytes, salt));
    }
  }
}

TEST(buffer, AKernelReachesEachKindOfStorage) {
  checks("ur_mem_flags_t: wherever a buffer is kept, a kernel can write it and a map shows that");
  suspect({"urMemBufferCreate"});
  const Bench bench;
  const BuiltKernel add(bench, "add");
  Bytes host(64);
  for (const ur_mem_flags_t storage :
       {UR_MEM_FLAG_USE_HOST_POINTER, UR_MEM_FLAG_ALLOC_HOST_POINTER}) {
    const Buffer buffer =
        make_buffer(bench.context, 64, read_write | storage,
                    storage == UR_MEM_FLAG_USE_HOST_POINTER ? host.data() : nullptr);
    write(bench.queue, buffer, noise(64, 1));
    wait_for(launch_add(bench.queue, add, buffer_argument(buffer), 64, 1));
    expect_bytes(Mapping(bench.queue, buffer, {UR_MAP_FLAG_READ, 8, 56}).bytes(),
                 slice(increased(noise(64, 1), 1), 8, 56));
  }
}

}  // namespace
}  // namespace understudy::conformance::ur
