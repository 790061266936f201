#include <understudy/conformance.hpp>

namespace understudy::conformance::ur {
namespace {

Memory pooled(const Bench& bench, ur_usm_pool_handle_t pool, MemoryKind kind, std::size_t size) {
  return {bench.context, bench.device, {kind, size, pool}};
}

ur_usm_pool_handle_t pool_of(const Bench& bench, const void* memory) {
  return info<ur_usm_pool_handle_t>(allocation_info(bench.context, memory), UR_USM_ALLOC_INFO_POOL);
}

TEST_IN_EACH_SETTING(pool, AllocatesOnTheDeviceThatWasAskedFor) {
  checks("urUSMDeviceAlloc: memory of hDevice, served from the pool");
  setting.distract();
  const Pool pool = make_pool(setting.context);
  for (const MemoryKind kind : {MemoryKind::device, MemoryKind::host, MemoryKind::shared}) {
    if (!supports(setting.device, kind)) continue;
    SCOPED_TRACE(name_of(kind));
    setting.distract();
    const Memory memory = pooled(setting, pool, kind, 256);
    setting.expect_placed(memory.at(), kind);
    if (kind != MemoryKind::host) {
      EXPECT_EQ(
          info<Device>(allocation_info(setting.context, memory.at()), UR_USM_ALLOC_INFO_DEVICE),
          setting.device);
    }
  }
}

TEST(pool, DoesNotPassAFreedBlockToAnotherDevice) {
  checks("urUSMDeviceAlloc: memory of hDevice, served from the pool");
  NEEDS(devices(2));
  const Context context = make_context(all_devices());
  const Pool pool = make_pool(context);
  for (Device device : all_devices()) {
    const Memory memory(context, device, {MemoryKind::device, 64, pool});
    const int owner = hip().pointer_facts(memory.at()).ordinal;
    if (owner != ordinal_of(device)) return fail_for_the_wrong_device(owner, ordinal_of(device));
  }
}

TEST_EACH_USM_KIND(pool, EachPointerNamesItsOwnPool) {
  checks("UR_USM_ALLOC_INFO_POOL: the pool that the allocation came from");
  const Bench bench;
  const std::array pools{make_pool(bench.context), make_pool(bench.context),
                         make_pool(bench.context)};
  for (const Pool& pool : pools) {
    const Memory memory = pooled(bench, pool, kind, 128);
    EXPECT_EQ(pool_of(bench, memory.at()), pool.get());
    EXPECT_EQ(pool_of(bench, memory.at(127)), pool.get());
    EXPECT_EQ(info<ur_context_handle_t>(pool, UR_USM_POOL_INFO_CONTEXT), bench.context.get());
  }
}

TEST(pool, IsStillFoundAfterAnotherIsReleased) {
  checks("UR_USM_ALLOC_INFO_POOL: the pool that the allocation came from");
  const Bench bench;
  Pool earlier = make_pool(bench.context);
  const Pool pool = make_pool(bench.context);
  Pool later = make_pool(bench.context);
  const Memory memory = pooled(bench, pool, MemoryKind::device, 64);
  earlier.reset();
  later.reset();
  EXPECT_EQ(pool_of(bench, memory.at()), pool.get());
}

void expect_not_from(const Bench& bench, const Memory& memory, ur_usm_pool_handle_t pool) {
  ur_usm_pool_handle_t found = nullptr;
  if (urUSMGetMemAllocInfo(bench.context, memory.at(), UR_USM_ALLOC_INFO_POOL, sizeof(void*),
                           &found, nullptr) == UR_RESULT_SUCCESS) {
    EXPECT_NE(found, pool);
  }
}

TEST(pool, DoesNotClaimOtherMemory) {
  checks("UR_USM_ALLOC_INFO_POOL: the pool that the allocation came from");
  const Bench bench;
  const Pool pool = make_pool(bench.context);
  expect_not_from(bench, bench.memory(MemoryKind::device, 64), pool);

  const Bench other;
  const Pool others_pool = make_pool(other.context);
  expect_not_from(bench, pooled(other, others_pool, MemoryKind::device, 64), pool);
}

TEST_EACH_USM_KIND(pool, TwoPoolsShareNoPage) {
  checks("USM allocation: what different pools serve must not reside on the same page");
  suspect({"urUSMPoolCreate"});
  cases::varies();  // on hardware, with what earlier cases have left of the runtime's pages
  constexpr std::uintptr_t page_bytes = 4096;
  const Bench bench;
  const std::array pools{make_pool(bench.context), make_pool(bench.context)};
  std::vector<Memory> held;
  std::array<std::set<std::uintptr_t>, 2> pages;
  for (std::size_t i = 0; i < 8; ++i) {
    held.push_back(pooled(bench, pools[i % 2], kind, 64));
    pages[i % 2].insert(reinterpret_cast<std::uintptr_t>(held.back().at()) / page_bytes);
  }
  for (const std::uintptr_t page : pages[0]) EXPECT_FALSE(pages[1].contains(page));
}

TEST_EACH_USM_KIND(pool, NeighboursKeepTheirBytesAndAlignment) {
  checks("ur_usm_pool_limits_desc_t: sizes on both sides of the limits are served, and aligned");
  suspect({"urUSMPoolCreate"});
  const Bench bench;
  const ur_usm_pool_limits_desc_t limits{UR_STRUCTURE_TYPE_USM_POOL_LIMITS_DESC, nullptr, 4096,
                                         65536};
  const ur_usm_desc_t aligned{UR_STRUCTURE_TYPE_USM_DESC, nullptr, 0, 128};
  const Pool pool = make_pool(bench.context, &limits);
  std::vector<Memory> held;
  for (const std::size_t size : {1, 65, 65, 4096, 4097, 1}) {
    held.emplace_back(bench.context, bench.device, Allocation{kind, size, pool, &aligned});
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(held.back().at()) % aligned.align, 0U);
    write(bench.queue, held.back().at(), noise(size, held.size()));
  }
  for (std::size_t i = 0; i < held.size(); ++i) {
    expect_bytes(bench.content(held[i]), noise(held[i].size(), i + 1));
  }
}

TEST(pool, AForeignDescriptorIsIgnoredOrRefused) {
  checks("urUSMPoolCreate: pNext is a chain of extensions, and an error leaves no pool behind");
  const Bench bench;
  const Pool earlier = make_pool(bench.context);
  const ur_usm_host_desc_t foreign{UR_STRUCTURE_TYPE_USM_HOST_DESC, nullptr, 0};
  ur_usm_pool_desc_t descriptor{UR_STRUCTURE_TYPE_USM_POOL_DESC, &foreign, 0};
  Pool later;
  const bool made = urUSMPoolCreate(bench.context, &descriptor, later.out()) == UR_RESULT_SUCCESS;
  ur_usm_pool_handle_t pool = made ? later.get() : earlier.get();
  EXPECT_EQ(pool_of(bench, pooled(bench, pool, MemoryKind::device, 64).at()), pool);
}

TEST(pool, InfoGivesTheBlocksOwnBase) {
  checks("UR_USM_ALLOC_INFO_BASE_PTR: the base pointer of the allocation");
  const Bench bench;
  const Pool pool = make_pool(bench.context);
  const std::array blocks{pooled(bench, pool, MemoryKind::device, 1024),
                          pooled(bench, pool, MemoryKind::device, 1024)};
  for (const Memory& block : blocks) {
    EXPECT_EQ(info<void*>(allocation_info(bench.context, block.at(8)), UR_USM_ALLOC_INFO_BASE_PTR),
              static_cast<void*>(block.at()));
  }
}

TEST(pool, FreeWaitsForPendingCommands) {
  checks("urUSMFree: waits for enqueued commands that may be accessing the memory");
  const Bench bench;
  const Pool pool = make_pool(bench.context);
  const Bytes content = noise(1024, 1);
  const Memory result = bench.memory(MemoryKind::host, Bytes(content.size()));
  const Memory neighbour = pooled(bench, pool, MemoryKind::device, content.size());
  Memory source = pooled(bench, pool, MemoryKind::device, content.size());
  write(bench.queue, source.at(), content);
  const Event copied = start_copy(bench.queue, result, source);
  source.reset();
  expect_bytes(result.seen_by_host(), content);
  bench.finish();
}

TEST(pool, ZeroesItsBlocksWhenAsked) {
  checks("UR_USM_POOL_FLAG_ZERO_INITIALIZE_BLOCK: what comes from the driver is zeroed");
  suspect({"urUSMPoolCreate"});
  const Bench bench;
  const Pool pool = make_pool(bench.context, nullptr, UR_USM_POOL_FLAG_ZERO_INITIALIZE_BLOCK);
  expect_bytes(bench.content(pooled(bench, pool, MemoryKind::device, 512)), Bytes(512));
}

TEST_EACH_USM_KIND(pool, AnImpossibleSizeIsRefused) {
  checks("USM allocation: an error for a size that cannot be served");
  NEEDS(simulator());
  const Bench bench;
  const Pool pool = make_pool(bench.context);
  void* memory = nullptr;
  expect_no_memory(
      allocate(bench.context, bench.device, {kind, std::size_t{1} << 60, pool}, &memory),
      allocator_of(kind));
}

}  // namespace
}  // namespace understudy::conformance::ur
