// What the mock's defaults remember.

#include <array>

#include "generated/ur_queries.hpp"
#include "tests/mocks/ur/fixture.hpp"

namespace {

using testing::ElementsAre;
using understudy::UrMachine;

template <class Enumeration, class Function, class... Arguments>
void expect_every_answer(Function function, Arguments... arguments) {
  // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): only its type counts.
  for (const auto& query : understudy::ur_facts::queries(Enumeration{})) {
    SCOPED_TRACE(query.name);
    const auto name = static_cast<Enumeration>(query.value);
    size_t size = SIZE_MAX;
    ASSERT_OK(function(arguments..., name, 0, nullptr, &size));
    if (!query.is_array || query.fixed_count > 0) {
      EXPECT_EQ(size, query.element_size * std::max<size_t>(query.fixed_count, 1));
    }
    std::vector<char> value(size + 1, '?');
    EXPECT_OK(function(arguments..., name, size, value.data(), nullptr));
    EXPECT_EQ(value[size], '?');
    if (query.kind == understudy::ur_facts::Kind::character) {
      EXPECT_EQ(value.at(size - 1), '\0');
    }
  }
}

using Queries = WithQueue;

TEST_F(Queries, EachIsAnsweredInItsOwnType) {
  expect_every_answer<ur_adapter_info_t>(urAdapterGetInfo, machine.adapter());
  expect_every_answer<ur_platform_info_t>(urPlatformGetInfo, machine.platform());
  expect_every_answer<ur_device_info_t>(urDeviceGetInfo, devices[0]);
  expect_every_answer<ur_context_info_t>(urContextGetInfo, context);
  expect_every_answer<ur_queue_info_t>(urQueueGetInfo, queue);
  const auto invented = []<class Handle>(Handle) { return reinterpret_cast<Handle>(1); };
  expect_every_answer<ur_event_info_t>(urEventGetInfo, invented(ur_event_handle_t{}));
  expect_every_answer<ur_image_info_t>(urMemImageGetInfo, invented(ur_mem_handle_t{}));
  expect_every_answer<ur_usm_pool_info_t>(urUSMPoolGetInfo, invented(ur_usm_pool_handle_t{}));
  expect_every_answer<ur_kernel_info_t>(urKernelGetInfo, invented(ur_kernel_handle_t{}));
  expect_every_answer<ur_kernel_group_info_t>(urKernelGetGroupInfo, ur_kernel_handle_t{},
                                              devices[0]);
  expect_every_answer<ur_kernel_sub_group_info_t>(urKernelGetSubGroupInfo, ur_kernel_handle_t{},
                                                  devices[0]);
}

TEST_F(Queries, TooLittleRoomOrAnUnknownQueryIsRefused) {
  char byte = 0;
  EXPECT_EQ(urDeviceGetInfo(devices[0], UR_DEVICE_INFO_NAME, 1, &byte, nullptr),
            UR_RESULT_ERROR_INVALID_SIZE);
  EXPECT_EQ(urDeviceGetInfo(devices[0], UR_DEVICE_INFO_FORCE_UINT32, 1, &byte, nullptr),
            UR_RESULT_ERROR_INVALID_ENUMERATION);
}

TEST_F(Queries, ObjectsKnowWhatTheyWereMadeFrom) {
  using Pair = std::array<ur_device_handle_t, 2>;
  EXPECT_THAT(ask<Pair>(urContextGetInfo, context, UR_CONTEXT_INFO_DEVICES),
              ElementsAre(devices[0], devices[1]));
  EXPECT_EQ(ask<ur_device_handle_t>(urQueueGetInfo, queue, UR_QUEUE_INFO_DEVICE), devices[1]);
  ur_event_handle_t event = nullptr;
  ASSERT_OK(urEnqueueEventsWaitWithBarrier(queue, 0, nullptr, &event));
  EXPECT_EQ(ask<ur_context_handle_t>(urEventGetInfo, event, UR_EVENT_INFO_CONTEXT), context);
  EXPECT_EQ(ask<ur_command_t>(urEventGetInfo, event, UR_EVENT_INFO_COMMAND_TYPE),
            UR_COMMAND_EVENTS_WAIT_WITH_BARRIER);
  EXPECT_OK(urEventRelease(event));
}

TEST(Machines, AMachineFileGivesTheDevicesAndTheirLinks) {
  const UrMachine machine("one-way-peer");
  const auto devices = machine.devices();
  EXPECT_THAT(ask_text(urDeviceGetInfo, devices[0], UR_DEVICE_INFO_VERSION),
              testing::StartsWith("gfx"));
  EXPECT_OK(urUsmP2PEnablePeerAccessExp(devices[0], devices[1]));
  EXPECT_TRUE(machine.peer_access_enabled(0, 1));
  EXPECT_EQ(urUsmP2PEnablePeerAccessExp(devices[0], devices[1]), UR_RESULT_ERROR_INVALID_OPERATION);
  EXPECT_EQ(urUsmP2PEnablePeerAccessExp(devices[1], devices[0]), UR_RESULT_ERROR_INVALID_DEVICE);
  EXPECT_EQ(urUsmP2PDisablePeerAccessExp(devices[1], devices[0]),
            UR_RESULT_ERROR_INVALID_OPERATION);
}

TEST(Machines, AScopePutsBackTheOuterMachine) {
  const UrMachine outer(2);
  {
    const UrMachine inner(5);
    EXPECT_EQ(inner.devices().size(), 5);
    EXPECT_OK(urUsmP2PEnablePeerAccessExp(inner.devices()[0], inner.devices()[1]));
  }
  EXPECT_EQ(outer.devices().size(), 2);
  EXPECT_FALSE(outer.peer_access_enabled(0, 1));
}

TEST(Machines, ABadOneIsNamed) {
  EXPECT_THAT([] { UrMachine machine("piar"); },
              testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("piar")));
  EXPECT_THROW(UrMachine(-1), std::runtime_error);
}

using Usm = WithQueue;

TEST_F(Usm, FillsAndCopiesMoveRealBytes) {
  char* memory = device_memory(12);
  EXPECT_OK(urEnqueueUSMFill(queue, memory, 2, "ab", 12, 0, nullptr, nullptr));
  EXPECT_OK(urEnqueueUSMFill2D(queue, memory + 1, 4, 3, "xyz", 2, 3, 0, nullptr, nullptr));
  EXPECT_EQ(std::string(memory, 12), "axybazxbayzb");
  std::string host(6, '?');
  EXPECT_OK(
      urEnqueueUSMMemcpy2D(queue, true, host.data(), 2, memory + 1, 4, 2, 3, 0, nullptr, nullptr));
  EXPECT_EQ(host, "xyzxyz");
  EXPECT_OK(urUSMFree(context, memory));
}

TEST_F(Usm, AnInteriorPointerFindsItsAllocation) {
  const ur_usm_desc_t description{.align = 1 << 20};
  void* memory = nullptr;
  ASSERT_OK(urUSMSharedAlloc(context, devices[1], &description, nullptr, 64, &memory));
  EXPECT_EQ(reinterpret_cast<uintptr_t>(memory) % description.align, 0);
  const char* inside = static_cast<char*>(memory) + 63;
  EXPECT_EQ(ask<void*>(urUSMGetMemAllocInfo, context, inside, UR_USM_ALLOC_INFO_BASE_PTR), memory);
  EXPECT_EQ(ask<void*>(urUSMGetMemAllocInfo, context, inside, UR_USM_ALLOC_INFO_DEVICE),
            devices[1]);
  EXPECT_EQ(ask<ur_usm_type_t>(urUSMGetMemAllocInfo, context, inside, UR_USM_ALLOC_INFO_TYPE),
            UR_USM_TYPE_SHARED);
  EXPECT_EQ(ask<ur_usm_type_t>(urUSMGetMemAllocInfo, context, inside + 1, UR_USM_ALLOC_INFO_TYPE),
            UR_USM_TYPE_UNKNOWN);
  EXPECT_OK(urUSMFree(context, memory));
}

TEST_F(Usm, ADeviceRunsOutAndRecovers) {
  const auto total = ask<uint64_t>(urDeviceGetInfo, devices[1], UR_DEVICE_INFO_GLOBAL_MEM_SIZE);
  char* all = device_memory(total);
  void* more = nullptr;
  EXPECT_EQ(urUSMDeviceAlloc(context, devices[1], nullptr, nullptr, 1, &more),
            UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
  EXPECT_OK(urUSMFree(context, all));
  EXPECT_EQ(ask<uint64_t>(urDeviceGetInfo, devices[1], UR_DEVICE_INFO_GLOBAL_MEM_FREE), total);
}

#ifdef UNDERSTUDY_UR_HAS_urUSMPoolCreateExp
TEST_F(Usm, AQueueAllocatesFromTheChosenPool) {
  const ur_usm_pool_limits_desc_t limits{.stype = UR_STRUCTURE_TYPE_USM_POOL_LIMITS_DESC,
                                         .maxPoolableSize = 4096};
  ur_usm_pool_desc_t description{.pNext = &limits};
  ur_usm_pool_handle_t pool = nullptr;
  ASSERT_OK(urUSMPoolCreateExp(context, devices[1], &description, &pool));
  ASSERT_OK(urUSMPoolSetDevicePoolExp(context, devices[1], pool));
  const auto figure = [&](ur_usm_pool_info_t query) {
    size_t value = 1;
    EXPECT_OK(urUSMPoolGetInfoExp(pool, query, &value, nullptr));
    return value;
  };
  void* memory = nullptr;
  ASSERT_OK(urEnqueueUSMDeviceAllocExp(queue, nullptr, 100, nullptr, 0, nullptr, &memory, nullptr));
  EXPECT_EQ(figure(UR_USM_POOL_INFO_USED_CURRENT_EXP), 100);
  EXPECT_OK(urEnqueueUSMFreeExp(queue, nullptr, memory, 0, nullptr, nullptr));
  EXPECT_EQ(figure(UR_USM_POOL_INFO_USED_HIGH_EXP), 100);
  size_t zero = 0;
  EXPECT_OK(urUSMPoolSetInfoExp(pool, UR_USM_POOL_INFO_USED_HIGH_EXP, &zero, sizeof zero));
  EXPECT_EQ(figure(UR_USM_POOL_INFO_USED_HIGH_EXP), 0);
  EXPECT_EQ(figure(UR_USM_POOL_INFO_MAXIMUM_SIZE_EXP), 4096);

  EXPECT_OK(urUSMPoolDestroyExp(context, devices[1], pool));
  ur_usm_pool_handle_t fallback = nullptr;
  EXPECT_OK(urUSMPoolGetDefaultDevicePoolExp(context, devices[1], &fallback));
  EXPECT_OK(urUSMPoolGetDevicePoolExp(context, devices[1], &pool));
  EXPECT_EQ(pool, fallback);
}
#endif

TEST_F(Usm, TwoMappingsOfPhysicalMemoryShowTheSameBytes) {
  constexpr size_t size = 1 << 16;
  ur_physical_mem_handle_t physical = nullptr;
  ASSERT_OK(urPhysicalMemCreate(context, devices[0], size, nullptr, &physical));
  void* range = nullptr;
  ASSERT_OK(urVirtualMemReserve(context, nullptr, 2 * size, &range));
  char* first = static_cast<char*>(range);
  constexpr auto writable = UR_VIRTUAL_MEM_ACCESS_FLAG_READ_WRITE;
  ASSERT_OK(urVirtualMemMap(context, first, size, physical, 0, writable));
  ASSERT_OK(urVirtualMemMap(context, first + size, size, physical, 0, writable));
  first[7] = 'x';
  EXPECT_EQ(first[size + 7], 'x');
  EXPECT_EQ(
      ask<uint32_t>(urVirtualMemGetInfo, context, first, size, UR_VIRTUAL_MEM_INFO_ACCESS_MODE),
      writable);
  EXPECT_OK(urVirtualMemUnmap(context, first, 2 * size));
  EXPECT_EQ(first[7], 0);
  EXPECT_OK(urVirtualMemFree(context, range, 2 * size));
  EXPECT_OK(urPhysicalMemRelease(physical));
}

using Buffers = WithQueue;

TEST_F(Buffers, APartSharesItsParentsBytesAndOutlivesIt) {
  ur_mem_handle_t whole = buffer_of("abcdefgh");
  const ur_buffer_region_t region{.origin = 2, .size = 4};
  ur_mem_handle_t part = nullptr;
  ASSERT_OK(urMemBufferPartition(whole, 0, UR_BUFFER_CREATE_TYPE_REGION, &region, &part));
  EXPECT_OK(urEnqueueMemBufferFill(queue, part, "-", 1, 1, 2, 0, nullptr, nullptr));
  EXPECT_OK(urEnqueueMemBufferCopy(queue, whole, part, 7, 0, 1, 0, nullptr, nullptr));
  EXPECT_EQ(text_of(whole), "abh--fgh");
  EXPECT_EQ(urEnqueueMemBufferWrite(queue, part, true, 3, 2, "xy", 0, nullptr, nullptr),
            UR_RESULT_ERROR_INVALID_SIZE);
  EXPECT_OK(urMemRelease(whole));
  void* mapped = nullptr;
  ASSERT_OK(urEnqueueMemBufferMap(queue, part, true, UR_MAP_FLAG_READ, 3, 1, 0, nullptr, nullptr,
                                  &mapped));
  EXPECT_EQ(*static_cast<char*>(mapped), 'f');
  EXPECT_OK(urMemRelease(part));
}

TEST_F(Buffers, RectanglesFollowTheirPitches) {
  ur_mem_handle_t buffer = buffer_of("............");
  std::string host = "abcd";
  EXPECT_OK(urEnqueueMemBufferWriteRect(queue, buffer, true, {0, 1, 0}, {}, {2, 2, 1}, 4, 0, 0, 0,
                                        host.data(), 0, nullptr, nullptr));
  EXPECT_OK(urEnqueueMemBufferCopyRect(queue, buffer, buffer, {1, 1, 0}, {3, 0, 0}, {1, 2, 1}, 4, 0,
                                       4, 0, 0, nullptr, nullptr));
  EXPECT_EQ(text_of(buffer), "...bab.dcd..");
  EXPECT_OK(urEnqueueMemBufferReadRect(queue, buffer, true, {3, 0, 0}, {1, 0, 0}, {1, 3, 1}, 4, 0,
                                       1, 0, host.data(), 0, nullptr, nullptr));
  EXPECT_EQ(host, "abd.");
  EXPECT_OK(urMemRelease(buffer));
}

TEST_F(Buffers, AnImageIsAddressedInPixels) {
  const ur_image_format_t format{UR_IMAGE_CHANNEL_ORDER_RG, UR_IMAGE_CHANNEL_TYPE_UNORM_INT8};
  const ur_image_desc_t shape{.type = UR_MEM_TYPE_IMAGE2D, .width = 2, .height = 2};
  std::string pixels = "aabbccdd";
  ur_mem_handle_t image = nullptr;
  ASSERT_OK(urMemImageCreate(context, UR_MEM_FLAG_USE_HOST_POINTER, &format, &shape, pixels.data(),
                             &image));
  EXPECT_EQ(ask<size_t>(urMemImageGetInfo, image, UR_IMAGE_INFO_ROW_PITCH), 4);
  std::string column(4, '?');
  EXPECT_OK(urEnqueueMemImageRead(queue, image, true, {1, 0, 0}, {1, 2, 1}, 0, 0, column.data(), 0,
                                  nullptr, nullptr));
  EXPECT_EQ(column, "bbdd");
  EXPECT_OK(urEnqueueMemImageWrite(queue, image, true, {}, {2, 1, 1}, 0, 0, column.data(), 0,
                                   nullptr, nullptr));
  EXPECT_OK(
      urEnqueueMemImageCopy(queue, image, image, {}, {1, 1, 0}, {1, 1, 1}, 0, nullptr, nullptr));
  EXPECT_EQ(pixels, "bbddccbb");
  EXPECT_OK(urMemRelease(image));
}

using Samplers = WithQueue;

TEST_F(Samplers, OneKeepsItsDescription) {
  const ur_sampler_desc_t description{.normalizedCoords = true,
                                      .addressingMode = UR_SAMPLER_ADDRESSING_MODE_REPEAT,
                                      .filterMode = UR_SAMPLER_FILTER_MODE_LINEAR};
  ur_sampler_handle_t sampler = nullptr;
  ASSERT_OK(urSamplerCreate(context, &description, &sampler));
  EXPECT_TRUE(ask<ur_bool_t>(urSamplerGetInfo, sampler, UR_SAMPLER_INFO_NORMALIZED_COORDS));
  EXPECT_EQ(ask<uint32_t>(urSamplerGetInfo, sampler, UR_SAMPLER_INFO_ADDRESSING_MODE),
            description.addressingMode);
  EXPECT_EQ(ask<uint32_t>(urSamplerGetInfo, sampler, UR_SAMPLER_INFO_FILTER_MODE),
            description.filterMode);
  EXPECT_OK(urSamplerRelease(sampler));
}

using Commands = WithQueue;

TEST_F(Commands, ACommandBufferRunsOnlyWhenItIsEnqueued) {
  ur_mem_handle_t buffer = buffer_of("....");
  const ur_exp_command_buffer_desc_t description{};
  ur_exp_command_buffer_handle_t commands = nullptr;
  ASSERT_OK(urCommandBufferCreateExp(context, devices[1], &description, &commands));
  std::string host(4, '?');
  std::array<ur_exp_command_buffer_sync_point_t, 2> points{};
  EXPECT_OK(urCommandBufferAppendMemBufferFillExp(commands, buffer, "x", 1, 0, 4, 0, nullptr, 0,
                                                  nullptr, &points[0], nullptr, nullptr));
  EXPECT_OK(urCommandBufferAppendMemBufferWriteExp(commands, buffer, 0, 1, "y", 0, nullptr, 0,
                                                   nullptr, &points[1], nullptr, nullptr));
  EXPECT_OK(urCommandBufferAppendMemBufferCopyExp(commands, buffer, buffer, 0, 3, 1, 0, nullptr, 0,
                                                  nullptr, nullptr, nullptr, nullptr));
  EXPECT_OK(urCommandBufferAppendMemBufferReadExp(commands, buffer, 0, 4, host.data(), 0, nullptr,
                                                  0, nullptr, nullptr, nullptr, nullptr));
  EXPECT_NE(points[0], points[1]);
  EXPECT_OK(urCommandBufferFinalizeExp(commands));
  EXPECT_EQ(urCommandBufferFinalizeExp(commands), UR_RESULT_ERROR_INVALID_OPERATION);
  EXPECT_EQ(text_of(buffer), "....");
#ifdef UNDERSTUDY_UR_HAS_urEnqueueCommandBufferExp
  EXPECT_OK(urEnqueueCommandBufferExp(queue, commands, 0, nullptr, nullptr));
#else
  EXPECT_OK(urCommandBufferEnqueueExp(commands, queue, 0, nullptr, nullptr));
#endif
  EXPECT_EQ(host, "yxxy");
  EXPECT_OK(urCommandBufferReleaseExp(commands));
  EXPECT_OK(urMemRelease(buffer));
}

TEST_F(Commands, OnlyATimestampOrAProfilingQueueGivesTimes) {
  ur_event_handle_t plain = nullptr;
  ur_event_handle_t stamp = nullptr;
  ASSERT_OK(urEnqueueEventsWait(queue, 0, nullptr, &plain));
  ASSERT_OK(urEnqueueTimestampRecordingExp(queue, true, 1, &plain, &stamp));
  uint64_t time = 0;
  EXPECT_EQ(
      urEventGetProfilingInfo(plain, UR_PROFILING_INFO_COMMAND_END, sizeof time, &time, nullptr),
      UR_RESULT_ERROR_PROFILING_INFO_NOT_AVAILABLE);
  EXPECT_LT(ask<uint64_t>(urEventGetProfilingInfo, stamp, UR_PROFILING_INFO_COMMAND_START),
            ask<uint64_t>(urEventGetProfilingInfo, stamp, UR_PROFILING_INFO_COMMAND_END));
  EXPECT_OK(urEventRelease(plain));
  const auto release = [](ur_event_handle_t event, ur_execution_info_t, void*) {
    EXPECT_OK(urEventRelease(event));
  };
  EXPECT_OK(urEventSetCallback(stamp, UR_EXECUTION_INFO_COMPLETE, release, nullptr));
}

TEST_F(Commands, AProgramKeepsItsImageOptionsKernelsAndGlobals) {
  ur_program_handle_t program = nullptr;
  ASSERT_OK(urProgramCreateWithIL(context, "spirv", 5, nullptr, &program));
  EXPECT_OK(urProgramBuild(context, program, "-O3"));
  EXPECT_EQ(ask_text(urProgramGetInfo, program, UR_PROGRAM_INFO_IL), "spirv");
  EXPECT_EQ(ask<uint32_t>(urProgramGetInfo, program, UR_PROGRAM_INFO_NUM_DEVICES), 2);
  std::string binary(5, '?');
  std::array<char*, 2> places{nullptr, binary.data()};
  EXPECT_OK(urProgramGetInfo(program, UR_PROGRAM_INFO_BINARIES, sizeof places,
                             static_cast<void*>(places.data()), nullptr));
  EXPECT_EQ(binary, "spirv");
  EXPECT_EQ(ask_text(urProgramGetBuildInfo, program, devices[0], UR_PROGRAM_BUILD_INFO_OPTIONS),
            "-O3");
  EXPECT_OK(urEnqueueDeviceGlobalVariableWrite(queue, program, "g", true, 2, 8, "hi", 0, nullptr,
                                               nullptr));
  EXPECT_OK(urEnqueueDeviceGlobalVariableRead(queue, program, "g", true, 2, 8, binary.data(), 0,
                                              nullptr, nullptr));
  EXPECT_EQ(binary, "hiirv");

  ur_kernel_handle_t kernel = nullptr;
  ASSERT_OK(urKernelCreate(program, "saxpy", &kernel));
  EXPECT_EQ(ask_text(urKernelGetInfo, kernel, UR_KERNEL_INFO_FUNCTION_NAME), "saxpy");
  EXPECT_EQ(ask<ur_context_handle_t>(urKernelGetInfo, kernel, UR_KERNEL_INFO_CONTEXT), context);
  EXPECT_OK(urKernelRelease(kernel));
  EXPECT_OK(urProgramRelease(program));
}

using GeneralDefault = WithQueue;

TEST_F(GeneralDefault, MakesCountedHandlesAndFillsOutputs) {
  ur_exp_external_mem_handle_t external = nullptr;
  ur_exp_external_mem_desc_t description{};
  ASSERT_OK(urBindlessImagesImportExternalMemoryExp(
      context, devices[0], 64, UR_EXP_EXTERNAL_MEM_TYPE_OPAQUE_FD, &description, &external));
  void* memory = nullptr;
  ASSERT_OK(
      urBindlessImagesMapExternalLinearMemoryExp(context, devices[0], 0, 64, external, &memory));
  EXPECT_EQ(ask<size_t>(urUSMGetMemAllocInfo, context, memory, UR_USM_ALLOC_INFO_SIZE), 64);
  const char* option = nullptr;
  EXPECT_OK(urPlatformGetBackendOption(machine.platform(), "-O2", &option));
  EXPECT_STREQ(option, "");
  machine.report_leaks();
  std::vector<std::string> leaks(3, "leak-handle");
#ifdef UNDERSTUDY_UR_HAS_urBindlessImagesSupportsImportingHandleTypeExp
  leaks.emplace_back("leak-memory");  // the mapping, which only these releases model
#endif
  EXPECT_THAT(taken_rules(), testing::UnorderedElementsAreArray(leaks));
}

TEST_F(GeneralDefault, ANativeHandleRoundTrips) {
  ur_native_handle_t native = 0;
  ASSERT_OK(urContextGetNativeHandle(context, &native));
  ur_context_handle_t same = nullptr;
  ASSERT_OK(urContextCreateWithNativeHandle(native, machine.adapter(), 0, nullptr, nullptr, &same));
  EXPECT_EQ(same, context);
  EXPECT_EQ(ask<uint32_t>(urContextGetInfo, context, UR_CONTEXT_INFO_REFERENCE_COUNT), 2);
  EXPECT_OK(urContextRelease(same));

  ur_event_handle_t event = nullptr;
  ASSERT_OK(urEventCreateWithNativeHandle(42, context, nullptr, &event));
  EXPECT_OK(urEventGetNativeHandle(event, &native));
  EXPECT_EQ(native, 42);
  EXPECT_OK(urEventRelease(event));
}

}  // namespace
