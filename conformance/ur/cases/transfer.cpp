#include <understudy/conformance.hpp>

namespace understudy::conformance::ur {
namespace {

void for_each_source(const Bench& bench, const std::function<void(MemoryKind)>& visit) {
  for (const MemoryKind source :
       {MemoryKind::pageable, MemoryKind::host, MemoryKind::device, MemoryKind::shared}) {
    if (!supports(bench.device, source)) continue;
    SCOPED_TRACE(std::string("from ") + name_of(source));
    visit(source);
  }
}

TEST_EACH_USM_KIND(transfer, CopyMovesOnlyItsRange) {
  checks("urEnqueueUSMMemcpy: copies `size` bytes between any two kinds of memory");
  const Bench bench;
  const Bytes before = noise(300, 1);
  const Bytes content = noise(300, 2);
  for_each_source(bench, [&](MemoryKind source) {
    const Memory from = bench.memory(source, content);
    const Memory to = bench.memory(kind, before);
    MUST(urEnqueueUSMMemcpy(bench.queue, false, to.at(33), from.at(7), 201, 0, nullptr, nullptr));
    expect_bytes(bench.content(to), overwritten(before, 33, slice(content, 7, 201)));
  });
}

TEST_IN_EACH_SETTING(transfer, HipSeesWhatTheQueueWrote) {
  checks("urEnqueueUSMFill, urEnqueueUSMMemcpy: after urQueueFinish the bytes are in the memory");
  NEEDS(hip_runtime());
  const Memory memory = setting.memory(MemoryKind::device, 128);
  const Memory source = setting.memory(MemoryKind::host, noise(64, 1));
  setting.distract();
  const Event filled = start_fill(setting.queue, memory, 0xA5);
  setting.distract();
  MUST(urEnqueueUSMMemcpy(setting.queue, false, memory.at(), source.at(), 64, 0, nullptr, nullptr));
  setting.distract();
  setting.finish();
  Bytes seen(memory.size());
  hip().copy(seen.data(), memory.at(), seen.size());
  expect_bytes(seen, overwritten(Bytes(128, 0xA5), 0, noise(64, 1)));
}

void expect_fill(const Bench& bench, MemoryKind kind, const Bytes& pattern) {
  SCOPED_TRACE("a pattern of " + std::to_string(pattern.size()) + " bytes");
  const std::size_t margin = pattern.size();
  const std::size_t size = 5 * pattern.size();
  const Bytes before = noise(size + 2 * margin, 1);
  const Memory memory = bench.memory(kind, before);
  MUST(urEnqueueUSMFill(bench.queue, memory.at(margin), pattern.size(), pattern.data(), size, 0,
                        nullptr, nullptr));
  expect_bytes(bench.content(memory), overwritten(before, margin, repeated(pattern, size)));
}

TEST_EACH_USM_KIND(transfer, FillRepeatsAPowerOfTwoPattern) {
  checks("urEnqueueUSMFill: repeats the pattern over `size` bytes");
  const Bench bench;
  for (const Bytes& pattern : fill_patterns()) expect_fill(bench, kind, pattern);
  expect_fill(bench, kind, repeated(noise(4, 3), 16));
}

// The parameter's text asks for a power of two, but the listed errors do not, and SYCL passes any.
TEST_EACH_USM_KIND(transfer, FillRepeatsAnyOtherPattern) {
  checks("urEnqueueUSMFill: INVALID_SIZE only where `size` is no multiple of the pattern's");
  const Bench bench;
  for (const std::size_t size : {3, 6, 12, 25}) expect_fill(bench, kind, noise(size, 2));
}

void expect_2d_copy(MemoryKind kind, std::size_t to_offset, std::size_t from_offset) {
  const Bench bench;
  NEEDS(copies_2d(bench.context));
  const Bytes before = noise(40 * 5, 1);
  const Bytes content = noise(24 * 5, 2);
  for_each_source(bench, [&](MemoryKind source) {
    const Memory from = bench.memory(source, content);
    const Memory to = bench.memory(kind, before);
    MUST(urEnqueueUSMMemcpy2D(bench.queue, false, to.at(to_offset), 40, from.at(from_offset), 24,
                              17, 4, 0, nullptr, nullptr));
    expect_bytes(bench.content(to), with_box(before, {{to_offset, 0, 0}, 40, 0}, content,
                                             {{from_offset, 0, 0}, 24, 0}, {17, 4, 1}));
  });
}

TEST_EACH_USM_KIND(transfer, Copy2DKeepsBothPitches) {
  checks("urEnqueueUSMMemcpy2D: copies `height` rows of `width` bytes, each side with its pitch");
  expect_2d_copy(kind, 0, 0);
}

// Before ROCm 6.1, a copy that leaves its direction to HIP counts such an offset twice.
TEST_EACH_USM_KIND(transfer, Copy2DStartsInsideItsAllocations) {
  checks("urEnqueueUSMMemcpy2D: either pointer may lie inside an allocation");
  expect_2d_copy(kind, 5, 3);
}

TEST_EACH_USM_KIND(transfer, Fill2DSparesThePadding) {
  checks("urEnqueueUSMFill2D: fills `width` bytes of each row, if the context says that it can");
  const Bench bench;
  const Bytes before = noise(40 * 5, 1);
  const Bytes pattern = noise(8, 2);
  const Memory memory = bench.memory(kind, before);
  const bool promised = info<ur_bool_t>(bench.context, UR_CONTEXT_INFO_USM_FILL2D_SUPPORT) != 0;
  const ur_result_t result = urEnqueueUSMFill2D(bench.queue, memory.at(), 40, pattern.size(),
                                                pattern.data(), 24, 4, 0, nullptr, nullptr);
  if (!promised) may_decline(result, "urEnqueueUSMFill2D");
  must_succeed(result, "urEnqueueUSMFill2D");
  expect_bytes(bench.content(memory),
               with_box(before, {{}, 40, 0}, repeated(pattern, 24 * 4), {{}, 24, 0}, {24, 4, 1}));
}

TEST_EACH_USM_KIND(transfer, PrefetchKeepsTheBytes) {
  checks("urEnqueueUSMPrefetch: a hint that is not supported is ignored");
  const Bench bench;
  const Bytes content = noise(8192, 1);
  const Memory memory = bench.memory(kind, content);
  MUST(urEnqueueUSMPrefetch(bench.queue, memory.at(), memory.size(),
                            UR_USM_MIGRATION_FLAG_HOST_TO_DEVICE, 0, nullptr, nullptr));
  MUST(urEnqueueUSMPrefetch(bench.queue, memory.at(4096), 4096,
                            UR_USM_MIGRATION_FLAG_HOST_TO_DEVICE, 0, nullptr, nullptr));
  expect_bytes(bench.content(memory), content);
}

TEST_EACH_USM_KIND(transfer, AdviceKeepsTheBytes) {
  checks("urEnqueueUSMAdvise: a hint that is not supported is ignored, or ADAPTER_SPECIFIC");
  const Bench bench;
  const Bytes content = noise(8192, 1);
  const Memory memory = bench.memory(kind, content);
  for (ur_usm_advice_flags_t advice = 1; (advice & UR_USM_ADVICE_FLAGS_MASK) == 0; advice *= 2) {
    SCOPED_TRACE("advice " + std::to_string(advice));
    Event done;
    EXPECT_RESULT(urEnqueueUSMAdvise(bench.queue, memory.at(), memory.size(), advice, done.out()),
                  UR_RESULT_SUCCESS, UR_RESULT_ERROR_ADAPTER_SPECIFIC);
    if (done != nullptr) wait_for(done);
  }
  expect_bytes(bench.content(memory), content);
}

TEST(transfer, HostMemoryCarriesBytesBetweenDevices) {
  checks("urUSMHostAlloc: host memory belongs to the context, so each of its devices can use it");
  NEEDS(devices(2));
  const Bench bench(outer_devices(), last_device());
  const Queue other = make_queue(bench.context, first_device());
  const Memory from = bench.memory(MemoryKind::device, 256);
  const Memory between = bench.memory(MemoryKind::host, Bytes(256));
  const Memory to(bench.context, first_device(), {MemoryKind::device, 256});
  const Event filled = start_fill(bench.queue, from, 0xA5);
  const Event out = start_copy(bench.queue, between, from);
  const Event in = start_copy(other, to, between, {out});
  expect_bytes(read(other, to.at(), 256), Bytes(256, 0xA5));
}

TEST(transfer, CopiesEndInPlainHostMemoryToo) {
  checks("urEnqueueUSMMemcpy, urEnqueueUSMMemcpy2D: either side may be memory that is no USM");
  const Bench bench;
  const Bytes content = noise(24 * 5, 2);
  for_each_source(bench, [&](MemoryKind source) {
    const Memory from = bench.memory(source, content);
    Bytes to(40 * 5);
    MUST(urEnqueueUSMMemcpy(bench.queue, false, to.data(), from.at(), 100, 0, nullptr, nullptr));
    bench.finish();
    const Bytes before = overwritten(Bytes(to.size()), 0, slice(content, 0, 100));
    expect_bytes(to, before);
    if (!copies_2d(bench.context).met) return;
    MUST(urEnqueueUSMMemcpy2D(bench.queue, true, &to[3], 40, from.at(2), 24, 17, 4, 0, nullptr,
                              nullptr));
    expect_bytes(to, with_box(before, {{3, 0, 0}, 40, 0}, content, {{2, 0, 0}, 24, 0}, {17, 4, 1}));
  });
}

// A runtime may treat small and large copies from such memory differently.
TEST(transfer, ABlockingCopyIsDoneWithPlainHostMemory) {
  checks("urEnqueueUSMMemcpy: when a blocking copy returns, its source is free again");
  const Bench bench;
  const Queue other = bench.another_queue();
  for (const std::size_t size : {64, (1 << 20) + 64}) {
    const Memory memory = bench.memory(MemoryKind::device, size);
    const Event filled = start_fill(other, memory, 1);
    Bytes source(size, 2);
    MUST(urEnqueueUSMMemcpy(bench.queue, true, memory.at(), source.data(), size, 1, filled.list(),
                            nullptr));
    std::ranges::fill(source, 3);
    expect_bytes(read(bench.queue, memory.at(size - 64), 64), Bytes(64, 2));
  }
}

TEST_EACH_USM_KIND(transfer, FillOwnsItsPatternAndTakesManyRepeats) {
  checks("urEnqueueUSMFill: the pattern is read during the call, and repeats as often as asked");
  const Bench bench;
  constexpr std::size_t repeats = 66000;  // more rows than 16 bits can count
  for (const std::size_t size : {2, 8, 16}) {
    Bytes pattern = noise(size, 1);
    const Memory memory = bench.memory(kind, size * repeats);
    MUST(urEnqueueUSMFill(bench.queue, memory.at(), size, pattern.data(), memory.size(), 0, nullptr,
                          nullptr));
    std::ranges::fill(pattern, 0);
    expect_bytes(read(bench.queue, memory.at(memory.size() - 4 * size), 4 * size),
                 repeated(noise(size, 1), 4 * size));
  }
}

TEST(transfer, AFillOfOneRepeatIsWhole) {
  checks("urEnqueueUSMFill: `size` may be that of the pattern");
  const Bench bench;
  for (const std::size_t size : {1, 4, 16, 128}) {
    const Bytes pattern = noise(size, 2);
    const Memory memory = bench.memory(MemoryKind::device, noise(2 * size, 1));
    MUST(urEnqueueUSMFill(bench.queue, memory.at(), size, pattern.data(), size, 0, nullptr,
                          nullptr));
    expect_bytes(bench.content(memory), overwritten(noise(2 * size, 1), 0, pattern));
  }
}

}  // namespace
}  // namespace understudy::conformance::ur
