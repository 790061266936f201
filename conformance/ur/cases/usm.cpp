#include <understudy/conformance.hpp>

namespace understudy::conformance::ur {
namespace {

ur_usm_type_t type_of(MemoryKind kind) {
  return kind == MemoryKind::host     ? UR_USM_TYPE_HOST
         : kind == MemoryKind::device ? UR_USM_TYPE_DEVICE
                                      : UR_USM_TYPE_SHARED;
}

// Most cases skip on the device's word that it has no USM, so that word must be true.
void expect_no_usm(const Bench& bench, MemoryKind kind) {
  void* memory = nullptr;
  if (allocate(bench.context, bench.device, {kind, 1000}, &memory) != UR_RESULT_SUCCESS) return;
  const Memory owner(bench.context, memory, 1000);
  cases::fail(allocator_of(kind) + " succeeded, but the device says that it has no such USM",
              {"urDeviceGetInfo", std::string("denies-usm:") + name_of(kind),
               "{} denies the USM that " + allocator_of(kind) + " gives"});
}

TEST_IN_EACH_SETTING(usm, EachKindLandsWhereItWasAskedFor) {
  checks("urUSMDeviceAlloc, urUSMHostAlloc, urUSMSharedAlloc: that kind of memory, on that device");
  for (const MemoryKind kind : {MemoryKind::device, MemoryKind::host, MemoryKind::shared}) {
    SCOPED_TRACE(name_of(kind));
    if (!supports(setting.device, kind)) {
      expect_no_usm(setting, kind);
      continue;
    }
    setting.distract();
    const Memory memory = setting.memory(kind, 1000);
    suspect({allocator_of(kind)});
    setting.expect_placed(memory.at(), kind);
    suspect({});
    setting.distract();
    const InfoSource source = allocation_info(setting.context, memory.at());
    EXPECT_EQ(info<ur_usm_type_t>(source, UR_USM_ALLOC_INFO_TYPE), type_of(kind));
    if (kind != MemoryKind::host) {
      EXPECT_EQ(info<Device>(source, UR_USM_ALLOC_INFO_DEVICE), setting.device);
    }
    setting.distract();
  }
}

TEST_EACH_USM_KIND(usm, InfoFindsTheAllocationFromInside) {
  checks("ur_usm_alloc_info_t: the type, base pointer and size of the allocation");
  const Bench bench;
  const Memory neighbour = bench.memory(kind, 64);
  const Memory memory = bench.memory(kind, 1000);
  for (const std::size_t offset : {0, 1, 999}) {
    SCOPED_TRACE("at offset " + std::to_string(offset));
    const InfoSource source = allocation_info(bench.context, memory.at(offset));
    EXPECT_EQ(info<ur_usm_type_t>(source, UR_USM_ALLOC_INFO_TYPE), type_of(kind));
    EXPECT_GE(info<std::size_t>(source, UR_USM_ALLOC_INFO_SIZE), memory.size());
    void* base = nullptr;
    const ur_result_t result = source.ask(UR_USM_ALLOC_INFO_BASE_PTR, sizeof base, &base, nullptr);
    should_succeed(result, "urUSMGetMemAllocInfo for UR_USM_ALLOC_INFO_BASE_PTR");
    if (result != UR_RESULT_SUCCESS) continue;
    EXPECT_EQ(base, static_cast<void*>(memory.at())) << "UR_USM_ALLOC_INFO_BASE_PTR";
  }
}

TEST(usm, PlainHostMemoryIsOfUnknownType) {
  checks("UR_USM_ALLOC_INFO_TYPE: UR_USM_TYPE_UNKNOWN for what is no USM");
  const Bench bench;
  const Bytes plain(64);
  EXPECT_EQ(
      info<ur_usm_type_t>(allocation_info(bench.context, plain.data()), UR_USM_ALLOC_INFO_TYPE),
      UR_USM_TYPE_UNKNOWN);
}

TEST_EACH_USM_KIND(usm, HonoursAnAlignment) {
  checks("ur_usm_desc_t: align is the alignment of the memory, up to the largest data type");
  suspect({allocator_of(kind)});
  const Bench bench;
  std::vector<Memory> held;
  for (const std::uint32_t alignment : {0, 1, 8, 64, 128}) {
    const ur_usm_desc_t descriptor{UR_STRUCTURE_TYPE_USM_DESC, nullptr, 0, alignment};
    held.emplace_back(bench.context, bench.device, Allocation{kind, 3, nullptr, &descriptor});
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(held.back().at()) % std::max(alignment, 1U), 0U);
  }
}

/// Holds what it got, in case the adapter wrongly grants it.
struct Attempt {
  Attempt(const Bench& bench, const Allocation& allocation) {
    void* pointer = nullptr;
    result = allocate(bench.context, bench.device, allocation, &pointer);
    if (result == UR_RESULT_SUCCESS) memory.emplace(bench.context, pointer, allocation.size);
  }

  ur_result_t result;
  std::optional<Memory> memory;
};

TEST(usm, LargeAlignmentIsHonouredOrRefused) {
  checks("urUSMDeviceAlloc: INVALID_VALUE for an alignment above the largest data type");
  const Bench bench;
  constexpr std::uint32_t alignment = 1U << 23;
  const ur_usm_desc_t descriptor{UR_STRUCTURE_TYPE_USM_DESC, nullptr, 0, alignment};
  // Of two small neighbours, at most one is aligned by chance.
  for (const Attempt& attempt : {Attempt(bench, {MemoryKind::device, 64, nullptr, &descriptor}),
                                 Attempt(bench, {MemoryKind::device, 64, nullptr, &descriptor})}) {
    expect_result(
        attempt.result,
        {UR_RESULT_SUCCESS, UR_RESULT_ERROR_INVALID_VALUE, UR_RESULT_ERROR_UNSUPPORTED_ALIGNMENT},
        "urUSMDeviceAlloc");
    EXPECT_TRUE(!attempt.memory ||
                reinterpret_cast<std::uintptr_t>(attempt.memory->at()) % alignment == 0)
        << "the memory is not aligned to " << alignment;
  }
}

TEST_EACH_USM_KIND(usm, AnImpossibleSizeIsRefusedAndHarmless) {
  checks("USM allocation: INVALID_USM_SIZE above the device's limit, or out of memory");
  NEEDS(simulator());  // asking real hardware for too much managed memory can hang it
  const Bench bench;
  expect_result(Attempt(bench, {kind, std::size_t{1} << 60}).result,
                {UR_RESULT_ERROR_INVALID_USM_SIZE, UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY,
                 UR_RESULT_ERROR_OUT_OF_HOST_MEMORY, UR_RESULT_ERROR_OUT_OF_RESOURCES},
                "the allocation");
  const Bytes content = noise(64, 1);
  expect_bytes(bench.content(bench.memory(kind, content)), content);
}

TEST(usm, TheStatedLimitIsTheLimit) {
  checks(
      "urUSMDeviceAlloc: INVALID_USM_SIZE if size is greater than "
      "UR_DEVICE_INFO_MAX_MEM_ALLOC_SIZE");
  NEEDS(simulator());
  const Bench bench;
  const auto limit = info<std::uint64_t>(bench.device, UR_DEVICE_INFO_MAX_MEM_ALLOC_SIZE);
  expect_refused(Attempt(bench, {MemoryKind::device, limit + 1}).result,
                 "urUSMDeviceAlloc of one byte more than " + std::to_string(limit));
}

TEST_EACH_USM_KIND(usm, FreeWaitsForPendingCommands) {
  checks("urUSMFree: waits for enqueued commands that may be accessing the memory");
  const Bench bench(outer_devices(), first_device());
  const Bytes content = noise(4096, 1);
  const Memory result = bench.memory(MemoryKind::host, Bytes(content.size()));
  Memory source = bench.memory(kind, content);
  const Event copied = start_copy(bench.queue, result, source);
  source.reset();
  expect_bytes(result.seen_by_host(), content);
  bench.finish();
}

TEST(usm, FreeWaitsForACommandOnAnotherDevice) {
  checks("urUSMFree: waits for enqueued commands that may be accessing the memory");
  NEEDS(devices(2));
  const Bench bench(outer_devices(), last_device());
  const Bytes content = noise(4096, 1);
  if (has_hip()) hip().make_current(ordinal_of(first_device()));
  Memory source = bench.memory(MemoryKind::host, content);
  const Memory result = bench.memory(MemoryKind::device, content.size());
  const Event copied = start_copy(bench.queue, result, source);
  source.reset();
  expect_bytes(bench.content(result), content);
}

constexpr std::size_t four_gib = std::size_t{1} << 32;

Memory past_four_gib(const Bench& bench, MemoryKind kind) {
  constexpr std::size_t size = four_gib + 4096;
  Attempt attempt(bench, {kind, size});
  if (!attempt.memory &&
      size > info<std::uint64_t>(bench.device, UR_DEVICE_INFO_MAX_MEM_ALLOC_SIZE)) {
    skip_case("needs allocations of more than 4 GiB");
  }
  must_succeed(attempt.result, "the allocation");
  return std::move(*attempt.memory);
}

TEST(usm, AnAllocationPastFourGibIsWhole) {
  checks("UR_USM_ALLOC_INFO_SIZE, urEnqueueUSMMemcpy: sizes and addresses are 64 bits wide");
  NEEDS(simulated_memory(last_device(), 2 * four_gib));
  const Bench bench;
  const Memory memory = past_four_gib(bench, MemoryKind::device);
  EXPECT_GE(info<std::size_t>(allocation_info(bench.context, memory.at()), UR_USM_ALLOC_INFO_SIZE),
            memory.size());
  write(bench.queue, memory.at(), noise(64, 1));
  write(bench.queue, memory.at(four_gib), noise(64, 2));
  expect_bytes(read(bench.queue, memory.at(), 64), noise(64, 1));
  expect_bytes(read(bench.queue, memory.at(four_gib), 64), noise(64, 2));
}

TEST(usm, HintsWorkOnAnAllocationPastFourGib) {
  checks("urEnqueueUSMPrefetch, urEnqueueUSMAdvise: INVALID_SIZE only beyond the allocation");
  NEEDS(simulated_memory(last_device(), 2 * four_gib));
  NEEDS((Need{supports(last_device(), MemoryKind::shared), "Shared USM"}));
  const Bench bench;
  const Memory memory = past_four_gib(bench, MemoryKind::shared);
  SHOULD(urEnqueueUSMPrefetch(bench.queue, memory.at(), 8192, UR_USM_MIGRATION_FLAG_HOST_TO_DEVICE,
                              0, nullptr, nullptr));
  SHOULD(urEnqueueUSMAdvise(bench.queue, memory.at(), 8192, UR_USM_ADVICE_FLAG_DEFAULT, nullptr));
  bench.finish();
}

TEST(usm, ImportedHostMemoryStillCopies) {
  checks("urUSMImportExp, urUSMReleaseExp: host memory can be imported into USM and released");
  const Bench bench;
  Bytes content = noise(8192, 1);
  const Memory memory = bench.memory(MemoryKind::device, content.size());
  MAY_DECLINE(urUSMImportExp(bench.context, content.data(), content.size()));
  SHOULD(urEnqueueUSMMemcpy(bench.queue, true, memory.at(), content.data(), content.size(), 0,
                            nullptr, nullptr));
  MUST(urUSMReleaseExp(bench.context, content.data()));
  expect_bytes(bench.content(memory), content);
}

TEST_EACH_USM_KIND(usm, HintsInItsDescriptorKeepItsKind) {
  checks("ur_usm_host_desc_t, ur_usm_device_desc_t: flags affect only how the memory is kept");
  suspect({allocator_of(kind)});
  const Setting setting(outer_devices(), last_device(), first_device());
  const ur_usm_host_desc_t on_host{UR_STRUCTURE_TYPE_USM_HOST_DESC, nullptr, 0};
  ur_usm_device_desc_t on_device{UR_STRUCTURE_TYPE_USM_DEVICE_DESC, nullptr, 0};
  if (kind == MemoryKind::shared) on_device.flags = UR_USM_DEVICE_MEM_FLAG_INITIAL_PLACEMENT;
  const void* const flags =
      kind == MemoryKind::host ? static_cast<const void*>(&on_host) : &on_device;
  const ur_usm_desc_t descriptor{UR_STRUCTURE_TYPE_USM_DESC, flags, UR_USM_ADVICE_FLAG_DEFAULT, 0};
  setting.distract();
  const Memory memory(setting.context, setting.device, {kind, 100, nullptr, &descriptor});
  setting.expect_placed(memory.at(), kind);
  write(setting.queue, memory.at(), noise(100, 1));
  expect_bytes(setting.content(memory), noise(100, 1));
}

TEST(usm, EachDeviceOfAContextOwnsItsOwn) {
  checks("UR_USM_ALLOC_INFO_DEVICE: the device that the memory was allocated for");
  NEEDS(devices(2));
  const Devices backwards(all_devices().rbegin(), all_devices().rend());
  const Context context = make_context(backwards);
  std::vector<Memory> held;
  for (Device device : backwards)
    held.emplace_back(context, device, Allocation{MemoryKind::device, 8});
  for (std::size_t index = 0; index < held.size(); ++index) {
    EXPECT_EQ(info<Device>(allocation_info(context, held[index].at()), UR_USM_ALLOC_INFO_DEVICE),
              backwards[index]);
  }
}

TEST(usm, AskingAboutPlainHostMemoryLeavesNoErrorBehind) {
  checks("urUSMGetMemAllocInfo: a query changes nothing");
  const Bench bench;
  const Bytes plain = noise(64, 1);
  const BuiltKernel add(bench, "add");
  const Memory memory = bench.memory(MemoryKind::device, plain);
  // Some releases of ROCm answer with an error, and some keep that until it is fetched.
  info<ur_usm_type_t>(allocation_info(bench.context, plain.data()), UR_USM_ALLOC_INFO_TYPE);
  wait_for(launch_add(bench.queue, add, pointer_argument(memory.at()), 64, 1));
  expect_bytes(bench.content(memory), increased(plain, 1));
}

#ifdef UNDERSTUDY_UR_HAS_urUSMHostAllocRegisterExp
TEST(usm, RegisteredHostMemoryReachesAKernelEachTime) {
  checks("urUSMHostAllocRegisterExp, urUSMHostAllocUnregisterExp: the adapter knows that range");
  const Bench bench;
  const BuiltKernel add(bench, "add");
  alignas(4096) std::array<std::uint8_t, 4096> page{};
  for (const std::uint8_t round : {1, 2}) {
    MAY_DECLINE_UNLESS(feature(bench.device, UR_DEVICE_INFO_USM_HOST_ALLOC_REGISTER_SUPPORT_EXP),
                       urUSMHostAllocRegisterExp(bench.context, page.data(), page.size(), nullptr));
    const AtEnd undo([&] { SHOULD(urUSMHostAllocUnregisterExp(bench.context, page.data())); });
    wait_for(launch_add(bench.queue, add, pointer_argument(page.data()), 64, 1));
    expect_bytes(bytes_at(page.data(), 64), Bytes(64, round));
  }
}
#endif

}  // namespace
}  // namespace understudy::conformance::ur
