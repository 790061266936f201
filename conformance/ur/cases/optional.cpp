#include <understudy/conformance.hpp>

namespace understudy::conformance::ur {
namespace {

// A device query says whether an optional feature is there. Clients trust it in both directions.

constexpr std::size_t sample_bytes = 256;

/// Ends the case unless the call agrees with the query. True if the feature is there to be tried.
[[maybe_unused]] bool as_the_device_says(ur_result_t result, std::string_view call,
                                         const Need& feature, Where where = Where::current()) {
  if (feature.met) {
    must_succeed(result, call, where);
  } else if (result == UR_RESULT_SUCCESS) {
    fail_case(std::string(call.substr(0, call.find('('))) + " succeeded, but " + feature.what +
                  " is false",
              where);
  }
  return feature.met;
}

#define AS_THE_DEVICE_SAYS(call, feature) as_the_device_says((call), #call, feature)

#ifdef UNDERSTUDY_UR_HAS_urUSMContextMemcpyExp
TEST(optional, ContextCopyIsAsTheDeviceSays) {
  checks("EXP-USM-CONTEXT-MEMCPY.rst: adapters that support it must answer its query with true");
  const Bench bench;
  const Need offered = feature(bench.device, UR_DEVICE_INFO_USM_CONTEXT_MEMCPY_SUPPORT_EXP);
  const Memory from = bench.memory(MemoryKind::device, noise(sample_bytes, 1));
  const Memory to = bench.memory(MemoryKind::host, Bytes(sample_bytes));
  const bool copied = AS_THE_DEVICE_SAYS(
      urUSMContextMemcpyExp(bench.context, to.at(), from.at(), sample_bytes), offered);
  expect_bytes(to.seen_by_host(), copied ? noise(sample_bytes, 1) : Bytes(sample_bytes));
}
#endif

#ifdef UNDERSTUDY_UR_HAS_urEnqueueUSMDeviceAllocExp
constexpr const char* queued_allocation_rule =
    "EXP-ASYNC-ALLOC.rst: adapters that support it must answer its query with true";

TEST_EACH_USM_KIND(optional, QueuedAllocationIsAsTheDeviceSays) {
  checks(queued_allocation_rule);
  const Bench bench;
  const Need offered = feature(bench.device, UR_DEVICE_INFO_ASYNC_USM_ALLOCATIONS_SUPPORT_EXP);
  const auto enqueue = kind == MemoryKind::device ? urEnqueueUSMDeviceAllocExp
                       : kind == MemoryKind::host ? urEnqueueUSMHostAllocExp
                                                  : urEnqueueUSMSharedAllocExp;
  void* memory = nullptr;
  const ur_result_t result =
      enqueue(bench.queue, nullptr, sample_bytes, nullptr, 0, nullptr, &memory, nullptr);
  // The query does not say which kinds of memory can be had.
  if (offered.met && kind != MemoryKind::device) may_decline(result, "the allocation");
  if (!as_the_device_says(result, "the allocation", offered)) return;
  write(bench.queue, memory, noise(sample_bytes, 1));
  expect_bytes(read(bench.queue, memory, sample_bytes), noise(sample_bytes, 1));
  MUST(urEnqueueUSMFreeExp(bench.queue, nullptr, memory, 0, nullptr, nullptr));
  bench.finish();
}

TEST(optional, DevicePoolsAreAsTheDeviceSays) {
  checks(queued_allocation_rule);
  const Bench bench;
  const Need offered = feature(bench.device, UR_DEVICE_INFO_ASYNC_USM_ALLOCATIONS_SUPPORT_EXP);
  ur_usm_pool_handle_t by_default = nullptr;
  ur_usm_pool_handle_t current = nullptr;
  AS_THE_DEVICE_SAYS(urUSMPoolGetDefaultDevicePoolExp(bench.context, bench.device, &by_default),
                     offered);
  AS_THE_DEVICE_SAYS(urUSMPoolGetDevicePoolExp(bench.context, bench.device, &current), offered);
  ur_usm_pool_desc_t descriptor{UR_STRUCTURE_TYPE_USM_POOL_DESC, nullptr, 0};
  ur_usm_pool_handle_t made = nullptr;
  if (!AS_THE_DEVICE_SAYS(urUSMPoolCreateExp(bench.context, bench.device, &descriptor, &made),
                          offered)) {
    return;
  }
  EXPECT_EQ(current, by_default);
  EXPECT_NE(made, by_default);
  MUST(urUSMPoolDestroyExp(bench.context, bench.device, made));
}
#endif

// SYCL makes these calls without asking, and falls back on the plain ones for this code alone.
TEST(optional, BuildForListedDevicesWorksOrIsDeclined) {
  checks("urProgramBuildExp, urProgramCompileExp, urProgramLinkExp: or UNSUPPORTED_FEATURE");
  const Bench bench;
  const auto worked = [](ur_result_t result, std::string_view call) {
    if (result != UR_RESULT_ERROR_UNSUPPORTED_FEATURE) must_succeed(result, call);
    return result == UR_RESULT_SUCCESS;
  };
  const Program built = make_program(bench.context, bench.device);
  if (worked(build_for(bench.device, built), "urProgramBuildExp")) make_kernel(built, "add");
  const Program compiled = make_program(bench.context, bench.device);
  worked(compile_for(bench.device, compiled), "urProgramCompileExp");
  Program linked;
  if (worked(link_for(bench.device, bench.context, compiled, linked.out()), "urProgramLinkExp")) {
    make_kernel(linked, "add");
  }
}

TEST(optional, IntermediateCodeNeedsAVersion) {
  checks("urProgramCreateWithIL: an error where the devices cannot compile an IL binary");
  const Bench bench;
  NEEDS((Need{info_text(info_source(bench.device), UR_DEVICE_INFO_IL_VERSION).empty(),
              "a device without an intermediate language"}));
  const std::array<std::uint32_t, 5> empty_spirv{0x07230203, 0x10000, 0, 1, 0};
  Program program;
  EXPECT_RESULT(urProgramCreateWithIL(bench.context, empty_spirv.data(), sizeof empty_spirv,
                                      nullptr, program.out()),
                UR_RESULT_ERROR_COMPILER_NOT_AVAILABLE, UR_RESULT_ERROR_INVALID_BINARY,
                UR_RESULT_ERROR_UNSUPPORTED_FEATURE);
}

TEST(optional, SpecializationIsAsTheDeviceSays) {
  checks("urKernelSetSpecializationConstants and the program's: UNSUPPORTED_FEATURE if denied");
  const Bench bench;
  NEEDS((Need{!feature(bench.device, UR_DEVICE_INFO_KERNEL_SET_SPECIALIZATION_CONSTANTS).met,
              "a device without specialization constants"}));
  const BuiltKernel kernel(bench, "add");
  const std::uint32_t value = 1;
  const ur_specialization_constant_info_t constant{0, sizeof value, &value};
  EXPECT_RESULT(urKernelSetSpecializationConstants(kernel, 1, &constant),
                UR_RESULT_ERROR_UNSUPPORTED_FEATURE);
#ifdef UNDERSTUDY_UR_HAS_UR_DEVICE_INFO_PROGRAM_SET_SPECIALIZATION_CONSTANTS
  if (feature(bench.device, UR_DEVICE_INFO_PROGRAM_SET_SPECIALIZATION_CONSTANTS).met) return;
  EXPECT_RESULT(urProgramSetSpecializationConstants(kernel.program, 1, &constant),
                UR_RESULT_ERROR_UNSUPPORTED_FEATURE);
#endif
}

void demand_denied(const Need& feature) {
  demand({!feature.met, "a device for which " + feature.what + " is false"});
}

TEST(optional, DeniedVirtualMemoryIsRefused) {
  checks("UR_DEVICE_INFO_VIRTUAL_MEMORY_SUPPORT: whether the device supports virtual memory");
  const Bench bench;
  demand_denied(feature(bench.device, UR_DEVICE_INFO_VIRTUAL_MEMORY_SUPPORT));
  constexpr std::size_t size = 2 << 20;
  void* start = nullptr;
  EXPECT_REFUSED(urVirtualMemReserve(bench.context, nullptr, size, &start));
  ur_physical_mem_handle_t memory = nullptr;
  EXPECT_REFUSED(urPhysicalMemCreate(bench.context, bench.device, size, nullptr, &memory));
}

TEST(optional, DeniedHostPipesAreRefused) {
  checks("UR_DEVICE_INFO_HOST_PIPE_READ_WRITE_SUPPORT: whether pipes can be read and written");
  const Bench bench;
  demand_denied(feature(bench.device, "UR_DEVICE_INFO_HOST_PIPE_READ_WRITE_SUPPORT"));
  const Program program = built_program(bench.context, bench.device);
  std::uint32_t word = 0;
  for (const auto call : {urEnqueueReadHostPipe, urEnqueueWriteHostPipe}) {
    expect_refused(call(bench.queue, program, "pipe", true, &word, 4, 0, nullptr, nullptr),
                   "using a host pipe");
  }
}

#ifdef UNDERSTUDY_UR_HAS_urMemoryExportAllocExportableMemoryExp
TEST(optional, DeniedMemoryExportIsRefused) {
  checks("urMemoryExportAllocExportableMemoryExp: UNSUPPORTED_FEATURE if the device denies it");
  const Bench bench;
  demand_denied(feature(bench.device, UR_DEVICE_INFO_MEMORY_EXPORT_EXPORTABLE_DEVICE_MEM_EXP));
  void* memory = nullptr;
  EXPECT_RESULT(urMemoryExportAllocExportableMemoryExp(bench.context, bench.device, 0, sample_bytes,
                                                       UR_EXP_EXTERNAL_MEM_TYPE_OPAQUE_FD, &memory),
                UR_RESULT_ERROR_UNSUPPORTED_FEATURE);
}
#endif

}  // namespace
}  // namespace understudy::conformance::ur
