// Each row of mocks/hip/simulated/releases.hpp, with ROCm's answer on both sides of its boundaries.

#include <zlib.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <thread>
#include <understudy/finding.hpp>

#include "tests/mocks/hip/simulated/rig.hpp"

// Its header also brings in device code.
hipError_t hipExtModuleLaunchKernel(hipFunction_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t,
                                    uint32_t, size_t, hipStream_t, void**, void**, hipEvent_t,
                                    hipEvent_t, uint32_t);

namespace {

struct Trial {
  const char* row;
  std::vector<std::pair<const char*, int>> answers;
  int (*ask)(Rig&);
};

constexpr int ok = hipSuccess;
constexpr int bad_value = hipErrorInvalidValue;
constexpr int bad_shape = hipErrorInvalidConfiguration;
constexpr int bad_handle = hipErrorInvalidHandle;
constexpr int bad_kind = hipErrorInvalidMemcpyDirection;
constexpr hipMemcpyKind by_pointers = hipMemcpyDefault;
constexpr hipMemcpyKind upward = hipMemcpyHostToDevice;

hipStream_t legacy_stream() { return reinterpret_cast<hipStream_t>(1); }

int unregistering_waits(hipEvent_t work) {
  __hipUnregisterFatBinary(register_program(nullptr));
  return hipEventQuery(work) == hipSuccess ? 1 : 0;
}

/// A bundle behind the header of clang's compressed bundles, in its first version.
std::vector<Bytef> compressed_image() {
  const std::vector<std::byte> plain =
      understudy::code_object::write_bundle({{.target = "gfx90a"}});
  constexpr std::size_t header_bytes = 20;
  uLongf size = compressBound(plain.size());
  std::vector<Bytef> image{'C', 'C', 'O', 'B', 1};
  image.resize(header_bytes + size);
  const auto plain_bytes = static_cast<std::uint32_t>(plain.size());
  std::memcpy(&image[8], &plain_bytes, sizeof plain_bytes);
  compress(&image[header_bytes], &size, reinterpret_cast<const Bytef*>(plain.data()), plain.size());
  return image;
}

int load_empty_file() {
  std::FILE* file = std::tmpfile();
  hipModule_t module = nullptr;
  const int result =
      hipModuleLoad(&module, ("/proc/self/fd/" + std::to_string(fileno(file))).c_str());
  (void)std::fclose(file);
  return result;
}

int reads_a_dead_stream(hipError_t (*ask)(hipEvent_t)) {
  hipStream_t stream = Rig::stream();
  hipEvent_t event = Rig::pending_work(stream);
  EXPECT_OK(hipStreamDestroy(stream));
  EXPECT_OK(ask(event));
  return static_cast<int>(understudy::take_findings().size());
}

int instantiate_with(unsigned flags) {
  hipGraph_t graph = nullptr;
  hipGraphExec_t executable = nullptr;
  EXPECT_OK(hipGraphCreate(&graph, 0));
  return hipGraphInstantiateWithFlags(&executable, graph, flags);
}

/// Whether a wait for the null stream outlasts a callback of a stream that it does not follow.
int null_stream_waits_for_a_callback() {
  std::atomic<bool> has_started = false;
  std::atomic<bool> has_synchronized = false;
  std::atomic<bool> gave_up = false;
  const std::function<void()> block = [&] {
    has_started = true;
    for (int tries = 0; tries < 2000 && !has_synchronized; ++tries) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    gave_up = !has_synchronized;
  };
  hipStream_t apart = nullptr;
  EXPECT_OK(hipStreamCreateWithFlags(&apart, hipStreamNonBlocking));
  enqueue(apart, block);
  while (!has_started) std::this_thread::yield();
  Rig::pending_work();
  EXPECT_OK(hipStreamSynchronize(nullptr));
  has_synchronized = true;
  EXPECT_OK(hipStreamSynchronize(apart));
  return gave_up ? 1 : 0;
}

void with_pci_function(Rig::Machine& machine) { machine.devices[0].pci.function = 3; }
void as_gfx12(Rig::Machine& machine) { machine.devices[0].major = 12; }

// NOLINTBEGIN(readability-implicit-bool-conversion)
// clang-format off
#define ASK(...) []([[maybe_unused]] Rig& r) -> int { __VA_ARGS__; }
const Trial trials[] = {
    {"no_device_is_invalid_device", {{"5.2", hipErrorInvalidDevice}, {"5.3", hipErrorNoDevice}}, ASK(r.with("HIP_VISIBLE_DEVICES", ""); return hipInit(0))},
    {"first_call_without_driver_is_invalid_device", {{"6.1", hipErrorInvalidDevice}, {"6.2", hipErrorNoDevice}}, ASK(r.on("none"); return hipInit(0))},
    {"init_checks_flags", {{"5.2", ok}, {"5.3", bad_value}}, ASK(return hipInit(1))},
    {"error_string_is_its_name", {{"5.2", 'h'}, {"5.3", 'n'}}, ASK(return *hipGetErrorString(hipSuccess))},
    {"names_texture_errors", {{"6.4", false}, {"7.0", true}}, ASK(return hipGetErrorName(hipError_t(912)) == std::string("hipErrorInvalidTexture"))},
    {"last_error_survives_success", {{"6.4", ok}, {"7.0", bad_value}}, ASK((void)hipInit(1); (void)hipInit(0); return hipGetLastError())},
    {"last_result_is_kept_apart", {{"6.3", ok}, {"6.4", bad_value}}, ASK((void)hipInit(1); (void)hipGetLastError(); return hipExtGetLastError())},
    {"last_result_is_kept_apart", {{"6.3", ok}, {"6.4", bad_value}}, ASK((void)hipInit(1); (void)hipExtGetLastError(); return hipGetLastError())},
    {"hip_visible_devices_takes_uuids", {{"6.1", hipErrorNoDevice}, {"6.2", ok}}, ASK(r.with("HIP_VISIBLE_DEVICES", "GPU-9e37"); return hipInit(0))},
    {"knows_launch_blocking_variable", {{"6.0", false}, {"6.1", true}}, ASK(r.with("HIP_LAUNCH_BLOCKING", "1"); return Rig::waits([&] { return r.module_launch(); }))},

    {"device_get_null_is_invalid_device", {{"5.2", hipErrorInvalidDevice}, {"5.3", bad_value}}, ASK(return hipDeviceGet(nullptr, 0))},
    {"device_name_is_truncated", {{"5.2", bad_value}, {"5.3", ok}}, ASK(return hipDeviceGetName(r.pageable, 4, 0))},
    {"short_pci_buffer_is_refused", {{"5.2", ok}, {"5.3", bad_value}}, ASK(return hipDeviceGetPCIBusId(r.pageable, 5, 0))},
    {"pci_id_has_function", {{"6.1", '0'}, {"6.2", '3'}}, ASK(r.on("pair", with_pci_function); EXPECT_OK(hipDeviceGetPCIBusId(r.pageable, 64, 0)); return r.pageable[11])},
    {"answers_later_attributes", {{"5.7", -bad_value}, {"6.0", 8}}, ASK(return Rig::attribute(hipDeviceAttributeAsyncEngineCount))},
    {"answers_pool_handle_types", {{"6.0", -bad_value}, {"6.1", 1}}, ASK(return Rig::attribute(hipDeviceAttributeMemoryPoolSupportedHandleTypes))},
    {"answers_access_policy_window", {{"6.1", -bad_value}, {"6.2", 0}}, ASK(return Rig::attribute(hipDeviceAttributeAccessPolicyMaxWindowSize))},
    {"unified_addressing_means_integrated", {{"6.0", 1}, {"6.1", 0}, {"6.2", 1}}, ASK(return Rig::attribute(hipDeviceAttributeUnifiedAddressing))},
    {"reports_grid_y_and_z_of_65536", {{"5.6", INT32_MAX}, {"5.7", 65536}}, ASK(hipDeviceProp_t all; EXPECT_OK(hipGetDeviceProperties(&all, 0)); return all.maxGridSize[2])},
    {"reports_integrated", {{"6.1", 0}, {"6.2", 1}}, ASK(r.on("mi300a-node"); return Rig::attribute(hipDeviceAttributeIntegrated))},
    {"context_creation_sets_flags", {{"6.0", hipDeviceScheduleSpin}, {"6.1", hipDeviceScheduleYield}}, ASK(hipCtx_t made; unsigned flags; EXPECT_OK(hipCtxCreate(&made, hipDeviceScheduleYield, 0)); EXPECT_OK(hipGetDeviceFlags(&flags)); return int(flags))},
    {"allocation_activates_context", {{"5.7", 0}, {"6.0", 1}}, ASK(Rig::device(1); EXPECT_OK(hipDevicePrimaryCtxGetState(1, nullptr, &r.number)); return r.number)},
    {"allocation_activates_context", {{"6.0", 0}}, ASK(Rig::device(1); Rig::managed(); EXPECT_OK(hipDevicePrimaryCtxGetState(0, nullptr, &r.number)); return r.number)},
    {"announces_memory_pools", {{"6.1", 0}, {"6.2", 1}}, ASK(return Rig::attribute(hipDeviceAttributeMemoryPoolsSupported))},
    {"reports_opt_in_shared_memory", {{"6.2", 0}, {"6.3", 65536}}, ASK(return Rig::attribute(hipDeviceAttributeSharedMemPerBlockOptin))},
    {"heap_limit_reads_back", {{"6.2", false}, {"6.3", true}}, ASK(EXPECT_OK(hipDeviceGetLimit(&r.size, hipLimitMallocHeapSize)); return r.size == 8 * mebibyte)},
    {"checks_cache_and_function_settings", {{"6.3", ok}, {"6.4", bad_value}}, ASK(return hipFuncSetAttribute(r.function(), hipFuncAttributeMaxDynamicSharedMemorySize, 65536))},
    {"checks_cache_and_function_settings", {{"6.3", ok}, {"6.4", bad_value}}, ASK(return hipFuncSetAttribute(r.host_function(), hipFuncAttributePreferredSharedMemoryCarveout, 101))},
    {"checks_cache_and_function_settings", {{"6.3", 64512}, {"6.4", 512}}, ASK(hipFuncAttributes all; EXPECT_OK(hipFuncSetAttribute(r.host_function(), hipFuncAttributeMaxDynamicSharedMemorySize, 512)); EXPECT_OK(hipFuncGetAttributes(&all, r.host_function())); return all.maxDynamicSharedSizeBytes)},
    {"checks_cache_and_function_settings", {{"6.3", ok}, {"6.4", hipErrorInvalidDeviceFunction}}, ASK(return hipFuncSetCacheConfig(nullptr, hipFuncCachePreferL1))},
    {"checks_cache_and_function_settings", {{"6.3", ok}, {"6.4", bad_value}}, ASK(return hipFuncSetSharedMemConfig(r.host_function(), hipSharedMemConfig(3)))},

    {"loads_compressed_bundles", {{"6.1", hipErrorInvalidImage}, {"6.2", ok}}, ASK(hipModule_t module; return hipModuleLoadData(&module, compressed_image().data()))},
    {"unregistering_code_waits", {{"6.1", false}, {"6.2", true}}, ASK(return unregistering_waits(Rig::pending_work()))},
    {"unregistering_code_waits_only_once", {{"6.2", true}, {"6.3", false}}, ASK(unregistering_waits(Rig::pending_work()); return unregistering_waits(Rig::pending_work()))},
    {"unregistering_code_waits_for_every_device", {{"6.3", false}, {"6.4", true}}, ASK(return unregistering_waits(Rig::pending_work(nullptr, 1)))},
    {"missing_program_code_is_no_binary", {{"5.2", hipErrorNoBinaryForGpu}, {"5.3", hipErrorInvalidDeviceFunction}}, ASK(r.host_function(); return r.on("rx7900xtx").launch())},
    {"empty_module_file_is_invalid_image", {{"6.4", bad_value}, {"7.0", hipErrorInvalidImage}}, ASK(return load_empty_file())},
    {"global_query_ignores_a_null_result", {{"6.1", 0}, {"6.2", 4}}, ASK(EXPECT_OK(hipModuleGetGlobal(nullptr, &r.size, r.module(), "seed")); return int(r.size))},
    {"function_versions_are_the_architecture", {{"6.3", 30}, {"6.4", 90}}, ASK(EXPECT_OK(hipFuncGetAttribute(&r.number, HIP_FUNC_ATTRIBUTE_PTX_VERSION, r.function())); return r.number)},
    {"module_launch_on_dead_stream_is_destroyed_context", {{"6.4", bad_value}, {"7.0", hipErrorContextIsDestroyed}}, ASK(return r.module_launch(1, 1, Rig::dead_stream()))},
    {"module_launch_on_dead_stream_is_destroyed_context", {{"7.2", bad_value}}, ASK(return r.launch(1, 1, Rig::dead_stream()))},
    {"launch_needs_the_current_device", {{"6.4", ok}, {"7.0", bad_handle}, {"7.2", bad_handle}}, ASK(return r.launch(1, 1, Rig::stream(1)))},
    {"launch_needs_the_current_device", {{"6.4", false}, {"7.2", true}}, ASK((void)r.launch(1, 1, Rig::stream(1)); return take_rules() == Rules{"wrong-device"})},
    {"module_launch_limits_grid", {{"5.6", ok}, {"5.7", bad_value}}, ASK(return r.module_launch(1U << 31))},
    {"module_launch_limits_grid_y_and_z", {{"5.7", ok}, {"6.0", bad_value}}, ASK(return r.module_launch({1, 1U << 21}))},
    {"launch_limits_grid_y_and_z_to_65536", {{"6.3", ok}, {"6.4", bad_value}, {"7.2", bad_value}}, ASK(return r.module_launch({1, 1, 65537}))},
    {"launch_limits_grid_y_and_z_to_65536", {{"6.4", ok}, {"7.2", ok}}, ASK(EXPECT_OK(r.module_launch({1, 65536, 65536})); return r.launch({1, 65537}))},
    {"launch_limits_grid_y_and_z_to_65536", {{"6.3", ok}, {"6.4", bad_shape}, {"7.2", bad_shape}}, ASK(return r.on("pair", as_gfx12).launch({1, 65537}))},
    {"launch_checks_whole_blocks", {{"5.6", ok}, {"5.7", bad_value}}, ASK(return hipExtModuleLaunchKernel(r.function(), 100, 1, 1, 64, 1, 1, 0, nullptr, r.arguments, nullptr, nullptr, nullptr, 0))},
    {"zero_dimension_is_invalid_configuration", {{"5.7", bad_value}, {"6.0", bad_shape}, {"6.4", bad_shape}}, ASK(return hipExtModuleLaunchKernel(r.function(), 1, 1, 1, 0, 1, 1, 0, nullptr, r.arguments, nullptr, nullptr, nullptr, 0))},
    {"empty_grid_is_invalid_value", {{"6.3", bad_shape}, {"6.4", bad_value}, {"7.0", bad_shape}, {"7.2", bad_shape}}, ASK(return r.launch(0))},
    {"large_block_is_invalid_configuration", {{"6.4", bad_value}, {"7.0", bad_shape}, {"7.2", bad_shape}}, ASK(return r.launch(1, 1025))},
    {"bad_shape_of_module_launch_is_invalid_value", {{"6.3", bad_shape}, {"6.4", bad_value}, {"7.0", bad_value}, {"7.2", bad_value}}, ASK(return r.module_launch(0))},
    {"bad_shape_of_module_launch_is_invalid_value", {{"6.4", bad_value}, {"7.2", bad_value}}, ASK(return r.module_launch(1, 1025))},
    {"cooperative_launch_has_its_own_errors", {{"6.2", bad_value}, {"6.3", hipErrorCooperativeLaunchTooLarge}}, ASK(return hipLaunchCooperativeKernel(r.host_function(), 1, 1, r.arguments, 1 << 20, nullptr))},

    {"memory_info_takes_null", {{"5.2", bad_value}, {"5.3", ok}}, ASK(return hipMemGetInfo(&r.size, nullptr))},
    {"host_alloc_is_pinned", {{"6.2", hipMemoryTypeDevice}, {"6.3", hipMemoryTypeHost}}, ASK(EXPECT_OK(hipHostAlloc(&r.pointer, 8, 0)); return attributes_of(r.pointer).type)},
    {"host_alloc_is_pinned", {{"6.3", bad_value}}, ASK(return hipHostAlloc(&r.pointer, 8, hipHostMallocCoherent))},
    {"allocates_contiguous_memory", {{"6.1", bad_value}, {"6.2", ok}}, ASK(return hipExtMallocWithFlags(&r.pointer, 8, 4))},
    {"refused_host_free_is_the_last_error", {{"6.2", ok}, {"6.3", bad_value}}, ASK((void)hipHostFree(r.registered()); return hipGetLastError())},
    {"unknown_range_is_not_found", {{"5.2", hipErrorInvalidDevicePointer}, {"5.3", hipErrorNotFound}}, ASK(return hipMemGetAddressRange(&r.pointer, &r.size, r.pageable))},
    {"managed_memory_has_own_type", {{"5.6", hipMemoryTypeHost}, {"5.7", hipMemoryTypeManaged}}, ASK(return attributes_of(Rig::managed()).type)},
    {"pageable_pointer_is_unregistered", {{"5.7", bad_value}, {"6.0", ok}}, ASK(hipPointerAttribute_t all; return hipPointerGetAttributes(&all, r.pageable))},
    {"null_pointer_is_unregistered", {{"6.4", bad_value}, {"7.0", ok}}, ASK(hipPointerAttribute_t all; return hipPointerGetAttributes(&all, nullptr))},
    {"pointer_has_a_context", {{"6.3", hipErrorNotSupported}, {"6.4", bad_value}}, ASK(return hipPointerGetAttribute(&r.pointer, HIP_POINTER_ATTRIBUTE_CONTEXT, Rig::pinned()))},
    {"pointer_has_a_context", {{"6.4", true}, {"7.2", true}}, ASK(hipCtx_t owner; EXPECT_OK(hipDevicePrimaryCtxRetain(&owner, 1)); EXPECT_OK(hipPointerGetAttribute(&r.pointer, HIP_POINTER_ATTRIBUTE_CONTEXT, Rig::device(1))); return r.pointer == owner)},
    {"sync_memops_reads_back", {{"6.1", 1}, {"6.2", 0}}, ASK(EXPECT_OK(hipPointerGetAttribute(&r.number, HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS, Rig::device())); return r.number)},
    {"device_pointer_checks_flags", {{"6.0", ok}, {"6.1", bad_value}}, ASK(return hipHostGetDevicePointer(&r.pointer, Rig::pinned(), 1))},
    {"registers_uncached_memory", {{"6.4", bad_value}, {"7.0", ok}, {"7.2", ok}}, ASK(return hipHostRegister(r.pageable, 8, 0x80000000))},
    {"registration_refuses_overlap", {{"7.0", ok}, {"7.2", ok}, {"7.3", hipErrorHostMemoryAlreadyRegistered}}, ASK(return hipHostRegister(r.registered(), 8, 0))},
    {"advises_pageable_memory", {{"5.6", hipErrorOutOfMemory}, {"5.7", ok}}, ASK(return hipMemAdvise(r.pageable, 8, hipMemAdviseSetReadMostly, 0))},
    {"prefetch_refuses_pageable_memory", {{"5.6", ok}, {"5.7", bad_value}, {"6.0", bad_value}, {"6.1", ok}}, ASK(return hipMemPrefetchAsync(r.pageable, 8, hipCpuDeviceId))},
    {"attach_takes_null_stream_and_size_0", {{"5.6", bad_value}, {"5.7", ok}}, ASK(return hipStreamAttachMemAsync(nullptr, Rig::managed(), 0, hipMemAttachGlobal))},

    {"copy_checks_kind", {{"6.0", ok}, {"6.1", bad_kind}}, ASK(return hipMemcpy(Rig::device(), Rig::device(), 8, hipMemcpyKind(7)))},
    {"copies_without_compute_units", {{"6.0", bad_kind}, {"6.1", ok}}, ASK(return hipMemcpy2D(Rig::device(), 8, Rig::device(), 8, 8, 1, hipMemcpyDeviceToDeviceNoCU))},
    {"copy_takes_reachable_host_memory_for_device", {{"6.2", bad_value}, {"6.3", ok}}, ASK(r.with("HSA_XNACK", "1"); return hipMemcpy(r.pageable, r.pageable + 8, 8, upward))},
    {"copy_checks_device_side", {{"7.0", ok}, {"7.2", ok}, {"7.3", bad_value}}, ASK(return hipMemcpy(r.pageable, Rig::device(), 8, upward))},
    {"empty_2d_copy_is_checked", {{"6.0", bad_value}, {"6.1", ok}}, ASK(return hipMemcpy2D(nullptr, 0, nullptr, 0, 0, 0, by_pointers))},
    {"pitched_copy_by_pointers_doubles_host_offsets", {{"5.2", 3}, {"5.6", 6}, {"6.0", 6}, {"6.1", 3}}, ASK(char* from = Rig::pinned(); for (char index = 0; index < 8; ++index) from[+index] = index; static_cast<void>(hipMemcpy2D(r.pageable, 8, from + 3, 8, 1, 1, by_pointers)); return r.pageable[0])},
    {"device_copy_returns_early", {{"5.2", true}, {"5.3", false}}, ASK(return Rig::waits([] { return hipMemcpyDtoD(Rig::device(), Rig::device(), 8); }))},
    {"copy_between_devices_returns_early", {{"5.2", true}, {"5.3", false}, {"5.6", false}, {"5.7", true}}, ASK(return Rig::waits([] { return hipMemcpyDtoD(Rig::device(), Rig::device(1), 8); }))},
    {"sync_memops_makes_copy_wait", {{"6.3", false}, {"6.4", true}, {"7.2", true}}, ASK(return Rig::waits([] { return hipMemcpyDtoD(Rig::with_sync_memops(Rig::device()), Rig::with_sync_memops(Rig::device()), 8); }))},
    {"sync_memops_makes_copy_wait", {{"6.4", false}}, ASK(return Rig::waits([] { return hipMemcpyDtoD(Rig::with_sync_memops(Rig::device()), Rig::device(), 8); }))},
    {"small_upload_is_staged", {{"6.3", true}, {"6.4", false}, {"7.2", false}}, ASK(return Rig::waits([] { return hipMemcpyAsync(Rig::device(0, mebibyte), Bytes(mebibyte).data(), mebibyte, upward); }))},
    {"small_upload_is_staged", {{"6.4", true}}, ASK(return Rig::waits([] { return hipMemcpyAsync(Rig::device(0, mebibyte + 1), Bytes(mebibyte + 1).data(), mebibyte + 1, upward); }))},
    {"small_upload_is_staged", {{"6.4", true}}, ASK(return Rig::waits([&] { return hipMemcpy(Rig::device(), r.pageable, 8, upward); }))},
    {"host_to_host_copy_waits", {{"6.3", false}, {"6.4", true}}, ASK(return Rig::waits([] { return hipMemcpyAsync(Rig::pinned(), Rig::pinned(), 8, by_pointers); }))},
    {"host_to_host_copy_waits", {{"6.4", false}}, ASK(return Rig::waits([] { return hipMemcpyAsync(Rig::pinned(), Rig::pinned(1), 8, by_pointers); }))},
    {"device_fill_returns_early", {{"5.2", true}, {"5.3", false}}, ASK(return Rig::waits([] { return hipMemset(Rig::device(), 0, 8); }))},
    {"pitched_fill_of_host_memory_does_one_row", {{"5.7", 0}, {"6.0", 1}}, ASK(char* rows = Rig::pinned(); rows[8] = 0; static_cast<void>(hipMemset2D(rows, 8, 1, 4, 2)); return rows[8])},
    {"sync_memops_makes_fill_return_early", {{"6.4", false}, {"7.0", true}}, ASK(return Rig::waits([] { return hipMemset(Rig::with_sync_memops(Rig::device()) + 1, 0, 8); }))},

    {"knows_legacy_stream", {{"6.2", hipErrorContextIsDestroyed}, {"6.3", ok}}, ASK(return hipStreamSynchronize(legacy_stream()))},
    {"knows_legacy_stream", {{"6.3", false}, {"7.2", false}}, ASK(return Rig::waits([] { return hipStreamSynchronize(legacy_stream()); }, Rig::pending_work(Rig::stream())))},
    {"knows_legacy_stream", {{"6.3", true}}, ASK(return Rig::waits([] { return hipStreamSynchronize(legacy_stream()); }))},
    {"stream_wait_covers_null_stream", {{"5.7", true}, {"6.0", false}}, ASK(return Rig::waits([] { return hipStreamSynchronize(Rig::stream()); }))},
    {"null_stream_wait_needs_callback_thread", {{"6.3", false}, {"6.4", true}, {"7.0", false}}, ASK(return null_stream_waits_for_a_callback())},
    {"event_wait_reads_its_stream", {{"5.6", false}, {"5.7", true}}, ASK(return reads_a_dead_stream(hipEventSynchronize))},
    {"event_query_reads_its_stream", {{"6.1", false}, {"6.2", true}}, ASK(return reads_a_dead_stream(hipEventQuery))},
    {"event_wait_on_dead_stream_is_invalid_handle", {{"5.6", bad_value}, {"5.7", bad_handle}}, ASK(return hipStreamWaitEvent(Rig::dead_stream(), Rig::pending_work(), 0))},
    {"pool_dead_stream_is_invalid_handle", {{"6.1", bad_value}, {"6.2", bad_handle}}, ASK(return hipMallocAsync(&r.pointer, 8, Rig::dead_stream()))},
    {"async_allocation_takes_size_0", {{"5.5", bad_value}, {"5.6", ok}}, ASK(return hipMallocAsync(&r.pointer, 0, nullptr))},
    {"async_free_takes_null", {{"6.4", bad_value}, {"7.0", ok}}, ASK(return hipFreeAsync(nullptr, nullptr))},
    {"freeing_pool_memory_waits", {{"6.4", true}, {"7.0", false}}, ASK(EXPECT_OK(hipMallocAsync(&r.pointer, 8, nullptr)); return Rig::waits([&] { return hipFree(r.pointer); }))},

    {"graph_takes_node_priority", {{"6.1", bad_value}, {"6.2", ok}}, ASK(return instantiate_with(8))},
};
#undef ASK
// clang-format on
// NOLINTEND(readability-implicit-bool-conversion)

class Releases : public testing::TestWithParam<Trial> {};
INSTANTIATE_TEST_SUITE_P(Row, Releases, testing::ValuesIn(trials), [](const auto& each) {
  return each.param.row + ("_" + std::to_string(each.index));
});

TEST_P(Releases, AnswerAsRocmDoes) {
  for (const auto& [rocm, expected] : GetParam().answers) {
    Rig rig(understudy::parse_rocm_version(rocm));
    EXPECT_EQ(GetParam().ask(rig), expected) << "under ROCm " << rocm;
  }
}

}  // namespace
