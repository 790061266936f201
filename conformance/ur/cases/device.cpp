#include <bit>
#include <understudy/conformance.hpp>

namespace understudy::conformance::ur {
namespace {

using Sizes = std::array<std::size_t, 3>;

TEST(device, ListIsTheSameOnEveryThread) {
  checks("urDeviceGet: every call returns identical handles in the same order, from any thread");
  const Devices& expected = all_devices();
  EXPECT_EQ(std::set(expected.begin(), expected.end()).size(), expected.size());
  on_threads(4, [&](unsigned /*index*/) {
    EXPECT_EQ(devices_of(platform(), UR_DEVICE_TYPE_ALL), expected);
  });
}

TEST(device, ShortListGetsOnlyTheFirst) {
  checks("urDeviceGet: with fewer entries than devices, only that many are retrieved");
  NEEDS(devices(2));
  Devices found(all_devices().size());
  std::uint32_t count = 0;
  MUST(urDeviceGet(platform(), UR_DEVICE_TYPE_ALL, 1, found.data(), &count));
  EXPECT_EQ(found[0], first_device());
  EXPECT_EQ(found[1], nullptr);
  EXPECT_EQ(count, all_devices().size());
}

TEST(device, TypeSelectsDevicesOfThatType) {
  checks("urDeviceGet: retrieves the devices of the given type");
  for (const auto type : {UR_DEVICE_TYPE_GPU, UR_DEVICE_TYPE_CPU, UR_DEVICE_TYPE_FPGA}) {
    Devices expected;
    for (Device device : all_devices()) {
      if (info<ur_device_type_t>(device, UR_DEVICE_INFO_TYPE) == type) expected.push_back(device);
    }
    EXPECT_EQ(devices_of(platform(), type), expected) << "device type " << type;
  }
}

TEST(device, RootDeviceBelongsToItsPlatform) {
  checks("UR_DEVICE_INFO_PLATFORM, _PARENT_DEVICE and _TYPE of a root device");
  for (Device device : outer_devices()) {
    EXPECT_EQ(info<ur_platform_handle_t>(device, UR_DEVICE_INFO_PLATFORM), platform());
    EXPECT_EQ(info<Device>(device, UR_DEVICE_INFO_PARENT_DEVICE), nullptr);
    EXPECT_NE(info<ur_device_type_t>(device, UR_DEVICE_INFO_TYPE), UR_DEVICE_TYPE_ALL);
  }
}

TEST(device, RootDeviceIsNotCounted) {
  checks("urDeviceRetain, urDeviceRelease: the count of a root device remains unchanged");
  Device device = last_device();
  const auto references = info<std::uint32_t>(device, UR_DEVICE_INFO_REFERENCE_COUNT);
  MUST(urDeviceRetain(device));
  EXPECT_EQ(info<std::uint32_t>(device, UR_DEVICE_INFO_REFERENCE_COUNT), references);
  MUST(urDeviceRelease(device));
  EXPECT_EQ(info<std::uint32_t>(device, UR_DEVICE_INFO_REFERENCE_COUNT), references);
}

TEST(device, NativeHandleLeadsBackToTheSameDevice) {
  checks("urDeviceCreateWithNativeHandle: a root device's handle is the one from urDeviceGet");
  for (Device device : all_devices()) {
    ur_native_handle_t native = 0;
    MAY_DECLINE(urDeviceGetNativeHandle(device, &native));
    Device imported = nullptr;
    MAY_DECLINE(urDeviceCreateWithNativeHandle(native, adapter(), nullptr, &imported));
    EXPECT_EQ(imported, device);
  }
}

TEST(device, LimitsAgreeWithEachOther) {
  checks("ur_device_info_t: sizes and limits");
  for (Device device : outer_devices()) {
    const auto largest = info<std::uint64_t>(device, UR_DEVICE_INFO_MAX_MEM_ALLOC_SIZE);
    EXPECT_GT(largest, 0U);
    EXPECT_LE(largest, info<std::uint64_t>(device, UR_DEVICE_INFO_GLOBAL_MEM_SIZE));
    EXPECT_EQ(
        info_bytes(info_source(device), UR_DEVICE_INFO_MAX_WORK_ITEM_SIZES).size(),
        info<std::uint32_t>(device, UR_DEVICE_INFO_MAX_WORK_ITEM_DIMENSIONS) * sizeof(std::size_t));
    EXPECT_GT(info<std::uint32_t>(device, UR_DEVICE_INFO_MAX_COMPUTE_UNITS), 0U);
    EXPECT_GT(info<std::size_t>(device, UR_DEVICE_INFO_MAX_WORK_GROUP_SIZE), 0U);
    EXPECT_GE(info<std::uint32_t>(device, UR_DEVICE_INFO_MAX_COMPUTE_QUEUE_INDICES), 1U);
  }
}

TEST_IN_EACH_SETTING(device, ValuesAreThoseOfItsHipDevice) {
  checks("ur_device_info_t: each value is that of the device that was named");
  Device device = setting.device;
  const DeviceFacts facts = hip().device_facts(ordinal_of(device));
  setting.distract();
  EXPECT_EQ(info<ur_device_type_t>(device, UR_DEVICE_INFO_TYPE), UR_DEVICE_TYPE_GPU);
  EXPECT_EQ(info<std::uint32_t>(device, UR_DEVICE_INFO_MAX_COMPUTE_UNITS), facts.multiprocessors);
  EXPECT_EQ(info<std::uint64_t>(device, UR_DEVICE_INFO_GLOBAL_MEM_SIZE), facts.memory_bytes);
  EXPECT_EQ(info<std::uint64_t>(device, UR_DEVICE_INFO_GLOBAL_MEM_CACHE_SIZE),
            facts.l2_cache_bytes);
  EXPECT_EQ(info<std::uint64_t>(device, UR_DEVICE_INFO_LOCAL_MEM_SIZE), facts.shared_memory_bytes);
  EXPECT_EQ(info<std::uint32_t>(device, UR_DEVICE_INFO_MAX_CLOCK_FREQUENCY),
            facts.clock_khz / 1000);
  EXPECT_EQ(info<std::size_t>(device, UR_DEVICE_INFO_MAX_WORK_GROUP_SIZE),
            facts.max_threads_per_block);
  EXPECT_EQ(info<Sizes>(device, UR_DEVICE_INFO_MAX_WORK_ITEM_SIZES), facts.max_block_threads);
  EXPECT_EQ(info<Sizes>(device, UR_DEVICE_INFO_MAX_WORK_GROUPS_3D), facts.max_grid_blocks);
  EXPECT_EQ(info<ur_bool_t>(device, UR_DEVICE_INFO_HOST_UNIFIED_MEMORY) != 0, facts.integrated);
  EXPECT_EQ(info<std::uint32_t>(device, UR_DEVICE_INFO_SUB_GROUP_SIZES_INTEL), facts.warp_size);
  if (!facts.name.empty()) {
    EXPECT_EQ(info_text(info_source(device), UR_DEVICE_INFO_NAME), facts.name);
  }
}

TEST(device, IdentityIsThatOfItsHipDevice) {
  checks("UR_DEVICE_INFO_UUID, _PCI_ADDRESS: those of the device that was named");
  NEEDS(hip_runtime());
  for (Device device : all_devices()) {
    const DeviceFacts facts = hip().device_facts(ordinal_of(device));
    EXPECT_EQ(info_text(info_source(device), UR_DEVICE_INFO_PCI_ADDRESS), facts.pci_address);
    expect_bytes(info_bytes(info_source(device), UR_DEVICE_INFO_UUID),
                 {facts.uuid.begin(), facts.uuid.end()});
  }
}

TEST_IN_EACH_SETTING(device, FreeMemoryIsItsOwn) {
  checks("UR_DEVICE_INFO_GLOBAL_MEM_FREE: the free memory of the device that was named");
  NEEDS(simulator());  // on hardware, other processes change it
  const Memory taken = setting.memory(MemoryKind::device, 4 << 20);
  const std::uint64_t expected = hip().free_memory_bytes(ordinal_of(setting.device));
  setting.distract();
  EXPECT_EQ(info<std::uint64_t>(setting.device, UR_DEVICE_INFO_GLOBAL_MEM_FREE), expected);
}

TEST_IN_EACH_SETTING(device, TimestampsDoNotGoBack) {
  checks("urDeviceGetGlobalTimestamps: the device's and the host's time, each optional");
  std::array<std::uint64_t, 2> device_ns{};
  std::array<std::uint64_t, 2> host_ns{};
  setting.distract();
  MAY_DECLINE(urDeviceGetGlobalTimestamps(setting.device, device_ns.data(), host_ns.data()));
  setting.distract();
  MUST(urDeviceGetGlobalTimestamps(setting.device, &device_ns[1], nullptr));
  MUST(urDeviceGetGlobalTimestamps(setting.device, nullptr, &host_ns[1]));
  MUST(urDeviceGetGlobalTimestamps(setting.device, nullptr, nullptr));
  EXPECT_LE(device_ns[0], device_ns[1]);
  EXPECT_LE(host_ns[0], host_ns[1]);
}

TEST(device, PartitionsOnlyAsItSays) {
  checks("UR_DEVICE_INFO_SUPPORTED_PARTITIONS: the partition types that the device supports");
  NEEDS((Need{info_bytes(info_source(last_device()), UR_DEVICE_INFO_SUPPORTED_PARTITIONS).empty(),
              "a device that cannot be partitioned"}));
  const ur_device_partition_property_t equally{UR_DEVICE_PARTITION_EQUALLY, {.equally = 1}};
  const ur_device_partition_properties_t properties{UR_STRUCTURE_TYPE_DEVICE_PARTITION_PROPERTIES,
                                                    nullptr, &equally, 1};
  std::uint32_t count = 0;
  const ur_result_t result = urDevicePartition(last_device(), &properties, 0, nullptr, &count);
  EXPECT_TRUE(result != UR_RESULT_SUCCESS || count == 0) << "it offers " << count << " sub-devices";
}

ur_device_binary_t binary_for(const char* target) {
  return {UR_STRUCTURE_TYPE_DEVICE_BINARY, nullptr, target};
}

TEST(device, SelectsTheBinaryThatItCanRun) {
  checks("urDeviceSelectBinary: the selected binary can run on the device");
  NEEDS(hip_runtime());
  const std::array binaries{binary_for(UR_DEVICE_BINARY_TARGET_SPIRV64_FPGA),
                            binary_for(UR_DEVICE_BINARY_TARGET_NVPTX64),
                            binary_for(UR_DEVICE_BINARY_TARGET_AMDGCN),
                            binary_for(UR_DEVICE_BINARY_TARGET_SPIRV64_X86_64)};
  std::uint32_t selected = binaries.size();
  MUST(urDeviceSelectBinary(last_device(), binaries.data(), binaries.size(), &selected));
  EXPECT_EQ(selected, 2U);
}

/// Clang's offload bundle, with one byte of code for that processor.
Bytes bundle_for(const std::string& processor) {
  const std::string magic = "__CLANG_OFFLOAD_BUNDLE__";
  const std::string target = "hipv4-amdgcn-amd-amdhsa--" + processor;
  // The number of entries, and this one's offset, size and length of name.
  std::array<std::uint64_t, 4> fields{1, 0, 1, target.size()};
  fields[1] = magic.size() + sizeof fields + target.size();
  const Bytes numbers = bytes_at(fields.data(), sizeof fields);
  const std::string all = magic + std::string(numbers.begin(), numbers.end()) + target + "x";
  return {all.begin(), all.end()};
}

TEST(device, SelectsTheBundleOfItsOwnProcessor) {
  checks("urDeviceSelectBinary: the selected binary can run on the device");
  const std::string architecture = hip().device_facts(ordinal_of(last_device())).architecture;
  NEEDS((Need{architecture.starts_with("gfx"), "an AMD GPU"}));
  const Bytes own = bundle_for(architecture.substr(0, architecture.find(':')));
  const Bytes other = bundle_for("gfx803");
  // SYCL passes each binary's bytes so, though the specification has no word of it.
  const auto selection = [](const Bytes& first, const Bytes& second) {
    const std::array bytes{std::pair{first.data(), first.size()},
                           std::pair{second.data(), second.size()}};
    std::array binaries{binary_for(UR_DEVICE_BINARY_TARGET_AMDGCN),
                        binary_for(UR_DEVICE_BINARY_TARGET_AMDGCN)};
    for (const std::size_t index : {0, 1}) binaries[index].pNext = &bytes[index];
    std::uint32_t selected = binaries.size();
    MUST(urDeviceSelectBinary(last_device(), binaries.data(), binaries.size(), &selected));
    return selected;
  };
  const std::pair selected{selection(own, other), selection(other, own)};
  NEEDS((Need{selected.first != selected.second, "an adapter that looks into SYCL's bundles"}));
  EXPECT_EQ(selected, std::pair(0U, 1U));
}

TEST(device, SelectsNoForeignBinary) {
  checks("urDeviceSelectBinary: INVALID_BINARY where none is suitable");
  const ur_device_binary_t foreign = binary_for("no-such-target");
  std::uint32_t selected = 0;
  EXPECT_RESULT(urDeviceSelectBinary(last_device(), &foreign, 1, &selected),
                UR_RESULT_ERROR_INVALID_BINARY);
}

/// An optional query may be declined.
template <class T>
void expect_answer(Device device, ur_device_info_t query, const T& expected) {
  if (!answers(info_source(device), query)) return;
  EXPECT_EQ(info<T>(device, query), expected) << query_name(info_source(device), query);
}

TEST_IN_EACH_SETTING(device, LesserValuesAreThoseOfItsHipDevice) {
  checks("ur_device_info_t: each value is that of the device that was named, in the query's unit");
  Device device = setting.device;
  const DeviceFacts facts = hip().device_facts(ordinal_of(device));
  setting.distract();
  expect_answer(device, UR_DEVICE_INFO_MEMORY_CLOCK_RATE, facts.memory_clock_khz / 1000);
  expect_answer(device, UR_DEVICE_INFO_MEMORY_BUS_WIDTH, facts.memory_bus_bits);
  expect_answer(device, UR_DEVICE_INFO_MAX_REGISTERS_PER_WORK_GROUP, facts.registers_per_block);
  expect_answer(device, UR_DEVICE_INFO_MAX_CONSTANT_BUFFER_SIZE, facts.constant_memory_bytes);
  expect_answer(device, UR_DEVICE_INFO_ERROR_CORRECTION_SUPPORT, ur_bool_t{facts.corrects_errors});
  expect_answer(device, UR_DEVICE_INFO_ATOMIC_64, ur_bool_t{facts.has_64_bit_atomics});
  expect_answer(device, UR_DEVICE_INFO_ADDRESS_BITS, 64U);
  expect_answer(device, UR_DEVICE_INFO_MAX_NUM_SUB_GROUPS,
                static_cast<std::uint32_t>(facts.max_threads_per_block / facts.warp_size));
  const auto has_any = [&](ur_device_info_t query) {
    return info<std::uint32_t>(device, query) != 0;
  };
  EXPECT_EQ(has_any(UR_DEVICE_INFO_DOUBLE_FP_CONFIG), facts.has_doubles);
  EXPECT_EQ(has_any(UR_DEVICE_INFO_USM_SINGLE_SHARED_SUPPORT), facts.has_managed_memory);
  EXPECT_LE(has_any(UR_DEVICE_INFO_USM_SYSTEM_SHARED_SUPPORT), facts.reaches_pageable_memory);
  EXPECT_EQ((info<std::uint32_t>(device, UR_DEVICE_INFO_USM_SINGLE_SHARED_SUPPORT) &
             UR_DEVICE_USM_ACCESS_CAPABILITY_FLAG_CONCURRENT_ACCESS) != 0,
            facts.shares_managed_memory_concurrently);
#ifdef UNDERSTUDY_UR_HAS_UR_DEVICE_INFO_NUM_COMPUTE_UNITS
  expect_answer(device, UR_DEVICE_INFO_NUM_COMPUTE_UNITS, facts.multiprocessors);
#endif
  // SYCL learns a device's architecture from this text, and whether it has doubles from that.
  if (facts.architecture.starts_with("gfx")) {
    const auto without_features = [](const std::string& text) {
      return text.substr(0, text.find(':'));
    };
    expect_answer(device, UR_DEVICE_INFO_VENDOR_ID, 0x1002U);
    EXPECT_EQ(without_features(info_text(info_source(device), UR_DEVICE_INFO_VERSION)),
              without_features(facts.architecture));
  }
  EXPECT_EQ(info_text(info_source(device), UR_DEVICE_INFO_EXTENSIONS).find("cl_khr_fp64") !=
                std::string::npos,
            facts.has_doubles);
}

TEST(device, ImageLimitsAreThoseOfItsHipDevice) {
  checks("ur_device_info_t: the largest images");
  Device device = last_device();
  NEEDS((Need{images(device).met || feature(device, UR_DEVICE_INFO_BINDLESS_IMAGES_SUPPORT_EXP).met,
              "a device with images"}));
  const DeviceFacts facts = hip().device_facts(ordinal_of(device));
  expect_answer(device, UR_DEVICE_INFO_IMAGE2D_MAX_WIDTH, facts.max_image_2d[0]);
  expect_answer(device, UR_DEVICE_INFO_IMAGE2D_MAX_HEIGHT, facts.max_image_2d[1]);
  expect_answer(device, UR_DEVICE_INFO_IMAGE3D_MAX_WIDTH, facts.max_image_3d[0]);
  expect_answer(device, UR_DEVICE_INFO_IMAGE3D_MAX_HEIGHT, facts.max_image_3d[1]);
  expect_answer(device, UR_DEVICE_INFO_IMAGE3D_MAX_DEPTH, facts.max_image_3d[2]);
}

TEST(device, AnswersMakeSense) {
  checks("ur_device_info_t: names are not empty, alignments are powers of two, limits admit use");
  Device device = last_device();
  for (const auto query : {UR_DEVICE_INFO_NAME, UR_DEVICE_INFO_VENDOR, UR_DEVICE_INFO_VERSION,
                           UR_DEVICE_INFO_DRIVER_VERSION}) {
    EXPECT_NE(info_text(info_source(device), query), "") << query_name(info_source(device), query);
  }
  EXPECT_TRUE(std::has_single_bit(info<std::uint32_t>(device, UR_DEVICE_INFO_MEM_BASE_ADDR_ALIGN)));
  // Without these, no kernel could use an atomic or a fence.
  for (const auto query : {UR_DEVICE_INFO_ATOMIC_MEMORY_ORDER_CAPABILITIES,
                           UR_DEVICE_INFO_ATOMIC_FENCE_ORDER_CAPABILITIES}) {
    EXPECT_NE(info<std::uint32_t>(device, query) & UR_MEMORY_ORDER_CAPABILITY_FLAG_RELAXED, 0U);
  }
  for (const auto query : {UR_DEVICE_INFO_ATOMIC_MEMORY_SCOPE_CAPABILITIES,
                           UR_DEVICE_INFO_ATOMIC_FENCE_SCOPE_CAPABILITIES}) {
    EXPECT_NE(info<std::uint32_t>(device, query) & UR_MEMORY_SCOPE_CAPABILITY_FLAG_WORK_GROUP, 0U);
  }
}

TEST(device, AnnouncesTheQueuesThatItMakes) {
  checks("UR_DEVICE_INFO_QUEUE_PROPERTIES: the properties that its queues can have");
  const Bench bench;
  constexpr ur_queue_flags_t profiling = UR_QUEUE_FLAG_PROFILING_ENABLE;
  const Queue queue = bench.another_queue(profiling);
  for (const auto query :
       {UR_DEVICE_INFO_QUEUE_PROPERTIES, UR_DEVICE_INFO_QUEUE_ON_HOST_PROPERTIES}) {
    EXPECT_EQ(info<ur_queue_flags_t>(bench.device, query) & profiling, profiling);
  }
}

TEST(device, CanDoWhatEveryKernelNeeds) {
  checks("ur_device_info_t: it is available, runs kernels and has floats, a clock and versions");
  Device device = last_device();
  EXPECT_TRUE(info<ur_bool_t>(device, UR_DEVICE_INFO_AVAILABLE));
  EXPECT_TRUE(info<ur_bool_t>(device, UR_DEVICE_INFO_ENDIAN_LITTLE));
  const auto has = [&](ur_device_info_t query, std::uint32_t flags) {
    return (info<std::uint32_t>(device, query) & flags) == flags;
  };
  EXPECT_TRUE(has(UR_DEVICE_INFO_EXECUTION_CAPABILITIES, UR_DEVICE_EXEC_CAPABILITY_FLAG_KERNEL));
  EXPECT_TRUE(
      has(UR_DEVICE_INFO_SINGLE_FP_CONFIG,
          UR_DEVICE_FP_CAPABILITY_FLAG_INF_NAN | UR_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_NEAREST));
  EXPECT_GT(info<std::size_t>(device, UR_DEVICE_INFO_PROFILING_TIMER_RESOLUTION), 0U);
  NEEDS(hip_runtime());  // HIP has no release and no GPU with the version 0
  for (const auto query : {UR_DEVICE_INFO_DRIVER_VERSION, UR_DEVICE_INFO_BACKEND_RUNTIME_VERSION}) {
    EXPECT_NE(info_text(info_source(device), query).find_first_of("123456789"), std::string::npos)
        << query_name(info_source(device), query);
  }
}

TEST(device, EachKindOfUsmThatHasARefinementHasAccess) {
  checks("ur_device_usm_access_capability_flags_t: atomic or concurrent access is also access");
  for (const auto query :
       {UR_DEVICE_INFO_USM_HOST_SUPPORT, UR_DEVICE_INFO_USM_DEVICE_SUPPORT,
        UR_DEVICE_INFO_USM_SINGLE_SHARED_SUPPORT, UR_DEVICE_INFO_USM_CROSS_SHARED_SUPPORT,
        UR_DEVICE_INFO_USM_SYSTEM_SHARED_SUPPORT}) {
    const auto flags = info<std::uint32_t>(last_device(), query);
    EXPECT_TRUE(flags == 0 || (flags & UR_DEVICE_USM_ACCESS_CAPABILITY_FLAG_ACCESS) != 0)
        << query_name(info_source(last_device()), query) << " is " << flags;
  }
}

#ifdef UNDERSTUDY_UR_HAS_urDeviceWaitExp
TEST(device, WaitCoversEachOfItsQueues) {
  checks("urDeviceWaitExp: synchronizes with all queues on the device");
  const Setting setting(outer_devices(), last_device(), first_device());
  const Queue other = setting.another_queue(out_of_order);
  const std::array memory{setting.memory(MemoryKind::host, Bytes(64)),
                          setting.memory(MemoryKind::host, Bytes(64))};
  const std::array fills{start_fill(setting.queue, memory[0], 1), start_fill(other, memory[1], 1)};
  setting.distract();
  MAY_DECLINE_UNLESS(feature(setting.device, UR_DEVICE_INFO_DEVICE_WAIT_SUPPORT_EXP),
                     urDeviceWaitExp(setting.device));
  for (const Memory& each : memory) expect_bytes(each.seen_by_host(), Bytes(64, 1));
}
#endif

}  // namespace
}  // namespace understudy::conformance::ur
