#include <understudy/conformance.hpp>

namespace understudy::conformance::ur {
namespace {

// Memory that leaves the context: as a file descriptor, or as a handle for another process.

[[maybe_unused]] constexpr std::size_t shared_bytes = 2 << 20;

#ifdef UNDERSTUDY_UR_HAS_urBindlessImagesSupportsImportingHandleTypeExp
ur_result_t import_file(const Bench& bench, ur_exp_external_mem_type_t type, int descriptor,
                        ur_exp_external_mem_handle_t* imported) {
  const ur_exp_file_descriptor_t file{UR_STRUCTURE_TYPE_EXP_FILE_DESCRIPTOR, nullptr, descriptor};
  ur_exp_external_mem_desc_t external{UR_STRUCTURE_TYPE_EXP_EXTERNAL_MEM_DESC, &file};
  return urBindlessImagesImportExternalMemoryExp(bench.context, bench.device, shared_bytes, type,
                                                 &external, imported);
}

Need imports(Device device, ur_exp_external_mem_type_t type) {
  ur_bool_t does = 0;
  MAY_DECLINE(urBindlessImagesSupportsImportingHandleTypeExp(device, type, &does));
  return {does != 0, "a device that imports such memory"};
}

TEST(sharing, ADeniedKindOfFileIsRefused) {
  checks("urBindlessImagesImportExternalMemoryExp: not for a type that the device denies");
  const Bench bench;
  for (const auto type : {UR_EXP_EXTERNAL_MEM_TYPE_OPAQUE_FD, UR_EXP_EXTERNAL_MEM_TYPE_DMA_BUF}) {
    ur_exp_external_mem_handle_t imported = nullptr;
    if (imports(bench.device, type).met) continue;
    expect_result(import_file(bench, type, -1, &imported),
                  {UR_RESULT_ERROR_UNSUPPORTED_FEATURE, UR_RESULT_ERROR_INVALID_VALUE},
                  "urBindlessImagesImportExternalMemoryExp");
  }
}

TEST(sharing, ADeniedKindOfWindowsHandleIsRefused) {
  checks("urBindlessImagesImportExternalMemoryExp: not for a type that the device denies");
  const Bench bench;
  const ur_exp_win32_handle_t handle{UR_STRUCTURE_TYPE_EXP_WIN32_HANDLE};
  ur_exp_external_mem_desc_t external{UR_STRUCTURE_TYPE_EXP_EXTERNAL_MEM_DESC, &handle};
  for (const auto type :
       {UR_EXP_EXTERNAL_MEM_TYPE_WIN32_NT, UR_EXP_EXTERNAL_MEM_TYPE_WIN32_NT_DX12_RESOURCE}) {
    ur_exp_external_mem_handle_t imported = nullptr;
    if (imports(bench.device, type).met) continue;
    EXPECT_REFUSED(urBindlessImagesImportExternalMemoryExp(
        bench.context, bench.device, shared_bytes, type, &external, &imported));
  }
}

/// The file's memory holds `content` from its start.
void expect_imported(const Bench& bench, int descriptor, const Bytes& content) {
  ur_exp_external_mem_handle_t imported = nullptr;
  must_succeed(import_file(bench, UR_EXP_EXTERNAL_MEM_TYPE_OPAQUE_FD, descriptor, &imported),
               "urBindlessImagesImportExternalMemoryExp");
  const AtEnd release([&] {
    SHOULD(urBindlessImagesReleaseExternalMemoryExp(bench.context, bench.device, imported));
  });
  constexpr std::size_t offset = 4096;
  void* mapped = nullptr;
  MUST(urBindlessImagesMapExternalLinearMemoryExp(bench.context, bench.device, offset, offset,
                                                  imported, &mapped));
  const AtEnd unmap([&] {
    SHOULD(urBindlessImagesFreeMappedLinearMemoryExp(bench.context, bench.device, mapped));
  });
  expect_bytes(read(bench.queue, mapped, offset), slice(content, offset, offset));
}

TEST_IN_EACH_SETTING(sharing, AFileThatHipExportedCanBeImported) {
  checks("urBindlessImagesMapExternalLinearMemoryExp: the imported bytes from that offset");
  NEEDS(simulator());  // hardware promises it only for the files of a graphics API
  NEEDS(hip_runtime());
  NEEDS(imports(setting.device, UR_EXP_EXTERNAL_MEM_TYPE_OPAQUE_FD));
  const Bytes content = noise(8192, 1);
  const int descriptor =
      hip().exported_file(ordinal_of(setting.device), shared_bytes, content.data(), content.size());
  setting.distract();
  expect_imported(setting, descriptor, content);
}

TEST(sharing, ExportedMemoryCanBeImported) {
  checks("urMemoryExportExportMemoryHandleExp: a file descriptor for the same bytes");
  constexpr auto type = UR_EXP_EXTERNAL_MEM_TYPE_OPAQUE_FD;
  const Bench bench;
  NEEDS(feature(bench.device, UR_DEVICE_INFO_MEMORY_EXPORT_EXPORTABLE_DEVICE_MEM_EXP));
  void* memory = nullptr;
  MUST(urMemoryExportAllocExportableMemoryExp(bench.context, bench.device, 0, shared_bytes, type,
                                              &memory));
  const AtEnd free(
      [&] { SHOULD(urMemoryExportFreeExportableMemoryExp(bench.context, bench.device, memory)); });
  write(bench.queue, memory, noise(8192, 1));
  int descriptor = -1;
  MUST(urMemoryExportExportMemoryHandleExp(bench.context, bench.device, type, memory, &descriptor));
  ASSERT_GE(descriptor, 0);
  NEEDS(imports(bench.device, type));
  expect_imported(bench, descriptor, noise(8192, 1));
}
#endif

#ifdef UNDERSTUDY_UR_HAS_urIPCGetMemHandleExp
TEST(sharing, AHandleForAnotherProcessIsAsTheDeviceSays) {
  checks("urIPCGetMemHandleExp, urIPCOpenMemHandleExp: each allocation has a handle of one size");
  const Bench bench;
  const std::array memory{bench.memory(MemoryKind::device, shared_bytes),
                          bench.memory(MemoryKind::device, shared_bytes)};
  std::set<Bytes> handles;
  for (const Memory& each : memory) {
    void* handle = nullptr;
    std::size_t size = 0;
    MAY_DECLINE_UNLESS(feature(bench.device, UR_DEVICE_INFO_IPC_MEMORY_SUPPORT_EXP),
                       urIPCGetMemHandleExp(bench.context, each.at(), &handle, &size));
    const AtEnd put([&] { SHOULD(urIPCPutMemHandleExp(bench.context, handle)); });
    handles.insert(bytes_at(handle, size));
    void* opened = nullptr;
    EXPECT_RESULT(urIPCOpenMemHandleExp(bench.context, bench.device, handle, size - 1, &opened),
                  UR_RESULT_ERROR_INVALID_VALUE);
  }
  EXPECT_EQ(handles.size(), memory.size());
}
#endif

#ifdef UNDERSTUDY_UR_HAS_urIPCGetPhysMemHandleExp
TEST(sharing, OnlyPhysicalMemoryThatWasMadeForItHasAHandle) {
  checks("urIPCGetPhysMemHandleExp: INVALID_ARGUMENT without UR_PHYSICAL_MEM_FLAG_ENABLE_IPC");
  const Bench bench;
  NEEDS(feature(bench.device, UR_DEVICE_INFO_IPC_PHYSICAL_MEMORY_SUPPORT_EXP));
  std::size_t page = 0;
  MUST(
      get_granularity(bench.context, bench.device, UR_VIRTUAL_MEM_GRANULARITY_INFO_MINIMUM, &page));
  const ur_physical_mem_properties_t properties{UR_STRUCTURE_TYPE_PHYSICAL_MEM_PROPERTIES, nullptr,
                                                UR_PHYSICAL_MEM_FLAG_ENABLE_IPC};
  PhysicalMemory plain;
  PhysicalMemory shared;
  MUST(urPhysicalMemCreate(bench.context, bench.device, page, nullptr, plain.out()));
  MUST(urPhysicalMemCreate(bench.context, bench.device, page, &properties, shared.out()));
  void* handle = nullptr;
  std::size_t size = 0;
  EXPECT_RESULT(urIPCGetPhysMemHandleExp(bench.context, plain, &handle, &size),
                UR_RESULT_ERROR_INVALID_ARGUMENT);
  MUST(urIPCGetPhysMemHandleExp(bench.context, shared, &handle, &size));
  const AtEnd put([&] { SHOULD(urIPCPutPhysMemHandleExp(bench.context, handle)); });
  ur_physical_mem_handle_t opened = nullptr;
  EXPECT_RESULT(urIPCOpenPhysMemHandleExp(bench.context, bench.device, handle, size - 1, &opened),
                UR_RESULT_ERROR_INVALID_VALUE);
}
#endif

#ifdef UNDERSTUDY_UR_HAS_urIPCGetEventHandleExp
TEST(sharing, OnlyAnEventThatWasMadeForItHasAHandle) {
  checks("urIPCGetEventHandleExp: INVALID_EVENT without UR_EXP_EVENT_FLAG_IPC_EXP");
  const Bench bench;
  NEEDS(feature(bench.device, UR_DEVICE_INFO_IPC_EVENT_SUPPORT_EXP));
  const auto event_with = [&](ur_exp_event_flags_t flags) {
    const ur_exp_event_desc_t descriptor{UR_STRUCTURE_TYPE_EXP_EVENT_DESC, nullptr, flags};
    Event event;
    MUST(urEventCreateExp(bench.context, bench.device, &descriptor, event.out()));
    return event;
  };
  void* handle = nullptr;
  std::size_t size = 0;
  EXPECT_RESULT(urIPCGetEventHandleExp(event_with(0), &handle, &size),
                UR_RESULT_ERROR_INVALID_EVENT);
  const Event shared = event_with(UR_EXP_EVENT_FLAG_IPC_EXP);
  MUST(urIPCGetEventHandleExp(shared, &handle, &size));
  const AtEnd put([&] { SHOULD(urIPCPutEventHandleExp(bench.context, handle)); });
  Event opened;
  EXPECT_RESULT(urIPCOpenEventHandleExp(bench.context, handle, size - 1, opened.out()),
                UR_RESULT_ERROR_INVALID_VALUE);
}
#endif

}  // namespace
}  // namespace understudy::conformance::ur
