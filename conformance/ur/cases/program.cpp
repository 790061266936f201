#include <understudy/conformance.hpp>

namespace understudy::conformance::ur {
namespace {

ur_program_binary_type_t binary_type(ur_program_handle_t program, Device device) {
  return info<ur_program_binary_type_t>(build_info(program, device),
                                        UR_PROGRAM_BUILD_INFO_BINARY_TYPE);
}

ur_program_build_status_t build_status(ur_program_handle_t program, Device device) {
  return info<ur_program_build_status_t>(build_info(program, device), UR_PROGRAM_BUILD_INFO_STATUS);
}

void expect_runs(const Bench& bench, ur_program_handle_t program) {
  const Memory memory = bench.memory(MemoryKind::device, noise(64, 1));
  wait_for(
      launch_add(bench.queue, make_kernel(program, "add"), pointer_argument(memory.at()), 64, 1));
  expect_bytes(bench.content(memory), increased(noise(64, 1), 1));
}

TEST_IN_EACH_SETTING(program, IsForTheDeviceThatItWasGiven) {
  checks("UR_PROGRAM_INFO_DEVICES: the context's devices, or the subset that has binaries");
  setting.distract();
  const Program program = built_program(setting.context, setting.device);
  const Devices listed = info_devices(info_source(program), UR_PROGRAM_INFO_DEVICES);
  EXPECT_EQ(info<std::uint32_t>(program, UR_PROGRAM_INFO_NUM_DEVICES), listed.size());
  EXPECT_EQ(std::count(listed.begin(), listed.end(), setting.device), 1)
      << "it does not list its device";
  EXPECT_EQ(info<ur_context_handle_t>(program, UR_PROGRAM_INFO_CONTEXT), setting.context.get());
  setting.distract();
}

TEST(program, BuildMakesAnExecutable) {
  checks("urProgramBuild: afterwards the program holds an executable, and its options are kept");
  const Bench bench;
  const Program program = make_program(bench.context, bench.device);
  EXPECT_NE(binary_type(program, bench.device), UR_PROGRAM_BINARY_TYPE_NONE);
  MUST(urProgramBuild(bench.context, program, "-O2"));
  EXPECT_EQ(binary_type(program, bench.device), UR_PROGRAM_BINARY_TYPE_EXECUTABLE);
  EXPECT_EQ(build_status(program, bench.device), UR_PROGRAM_BUILD_STATUS_SUCCESS);
  EXPECT_EQ(info_text(build_info(program, bench.device), UR_PROGRAM_BUILD_INFO_OPTIONS), "-O2");
  EXPECT_TRUE(info_bytes(info_source(program), UR_PROGRAM_INFO_IL).empty());
}

TEST(program, CanBeBuiltAfterItWasCompiled) {
  checks("urProgramCompile, urProgramBuild: a compiled object, then an executable");
  const Bench bench;
  const Program program = make_program(bench.context, bench.device);
  MAY_DECLINE_UNLESS(feature(bench.device, UR_DEVICE_INFO_COMPILER_AVAILABLE),
                     urProgramCompile(bench.context, program, nullptr));
  EXPECT_EQ(binary_type(program, bench.device), UR_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
  MUST(urProgramBuild(bench.context, program, nullptr));
  expect_runs(bench, program);
}

TEST(program, LinkGivesAnExecutableOrNull) {
  checks("urProgramLink: an executable; an adapter without a build log gives null on failure");
  const Bench bench;
  const Program compiled = make_program(bench.context, bench.device);
  ur_program_handle_t linked = compiled;
  const ur_result_t result = urProgramLink(bench.context, 1, compiled.list(), nullptr, &linked);
  if (result != UR_RESULT_ERROR_UNSUPPORTED_FEATURE) must_succeed(result, "urProgramLink");
  ASSERT_NE(linked, compiled.get()) << "phProgram was not set";
  const Program program(linked);
  may_decline_unless(feature(bench.device, UR_DEVICE_INFO_LINKER_AVAILABLE), result,
                     "urProgramLink");
  expect_runs(bench, program);
}

TEST(program, ABadBinaryIsRefusedByItsProperCode) {
  checks(
      "urProgramCreateWithBinary, urProgramBuild: INVALID_NATIVE_BINARY or PROGRAM_BUILD_FAILURE");
  NEEDS(kernels());
  const Bench bench;
  Device device = bench.device;
  const Bytes garbage(4096, 'x');
  const std::uint8_t* data = garbage.data();
  std::size_t size = garbage.size();
  Program program;
  ur_result_t result =
      urProgramCreateWithBinary(bench.context, 1, &device, &size, &data, nullptr, program.out());
  const bool was_made = result == UR_RESULT_SUCCESS;
  if (was_made) result = urProgramBuild(bench.context, program, nullptr);
  expect_result(result,
                {UR_RESULT_ERROR_INVALID_NATIVE_BINARY, UR_RESULT_ERROR_INVALID_BINARY,
                 UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE, UR_RESULT_ERROR_ADAPTER_SPECIFIC},
                "building it");
  if (was_made) {
    EXPECT_NE(build_status(program, device), UR_PROGRAM_BUILD_STATUS_SUCCESS);
  }
}

TEST(program, ContainsItsBinary) {
  checks("urProgramCreateWithBinary: afterwards the program contains the binaries");
  const Bench bench;
  Bytes binary = program_binary(bench.device);
  const Program program = make_program(bench.context, bench.device, {}, &binary);
  std::fill(binary.begin(), binary.end(), 0);
  const ur_result_t result = urProgramBuild(bench.context, program, nullptr);
  if (result == UR_RESULT_SUCCESS) return expect_runs(bench, program);
  // Unless nothing can be built, which ends the case here.
  built_program(bench.context, bench.device);
  cases::fail("urProgramBuild returned " + name_of(result) + " once the caller's binary was gone",
              {"urProgramCreateWithBinary", "keeps-pointer", "{} does not copy its binary"});
}

TEST(program, WritesItsBinaryIntoTheCallersBuffer) {
  checks("UR_PROGRAM_INFO_BINARIES: writes each device's binary into the caller's buffer");
  const Bench bench;
  const Program program = built_program(bench.context, bench.device);
  Bytes binary(info<std::size_t>(program, UR_PROGRAM_INFO_BINARY_SIZES));
  std::uint8_t* buffer = binary.data();
  MUST(urProgramGetInfo(program, UR_PROGRAM_INFO_BINARIES, sizeof buffer, &buffer, nullptr));
  ASSERT_TRUE(binary != Bytes(binary.size())) << "the buffer was not written";
  const Program copy = make_program(bench.context, bench.device, {}, &binary);
  MUST(urProgramBuild(bench.context, copy, nullptr));
  expect_runs(bench, copy);
}

TEST(program, FindsOnlyItsOwnFunctions) {
  checks(
      "urKernelCreate, urProgramGetFunctionPointer: INVALID_KERNEL_NAME for a name that it lacks");
  const Bench bench;
  const Program program = built_program(bench.context, bench.device);
  Kernel kernel;
  EXPECT_RESULT(urKernelCreate(program, "absent", kernel.out()),
                UR_RESULT_ERROR_INVALID_KERNEL_NAME);
  void* function = nullptr;
  EXPECT_RESULT(urProgramGetFunctionPointer(bench.device, program, "add", &function),
                UR_RESULT_SUCCESS, UR_RESULT_ERROR_FUNCTION_ADDRESS_NOT_AVAILABLE);
  EXPECT_RESULT(urProgramGetFunctionPointer(bench.device, program, "absent", &function),
                UR_RESULT_ERROR_INVALID_KERNEL_NAME);
}

/// SYCL's compiler describes a program by properties whose bytes follow their 64-bit length.
struct Property {
  Property(const char* property_name, const Bytes& value)
      : name(property_name), bytes(overwritten(Bytes(8 + value.size()), 8, value)) {
    const std::uint64_t size_bits = 8 * value.size();
    std::memcpy(bytes.data(), &size_bits, sizeof size_bits);
  }
  ur_program_metadata_t metadata() {
    return {name, UR_PROGRAM_METADATA_TYPE_BYTE_ARRAY, bytes.size(), {.pData = bytes.data()}};
  }

  const char* name;
  Bytes bytes;
};

Program program_with_global(const Bench& bench) {
  Property mapping("table@global_id_mapping", bytes_at(global_name, std::strlen(global_name)));
  Program program = make_program(bench.context, bench.device, {mapping.metadata()});
  MUST(urProgramBuild(bench.context, program, nullptr));
  return program;
}

TEST(program, GlobalVariableIsMemoryOfItsDevice) {
  checks(
      "urProgramGetGlobalVariablePointer: its address and size, or INVALID_VALUE for another name");
  const Bench bench;
  const Program program = program_with_global(bench);
  void* address = nullptr;
  std::size_t size = 0;
  MAY_DECLINE_UNLESS(
      feature(bench.device, UR_DEVICE_INFO_GLOBAL_VARIABLE_SUPPORT),
      urProgramGetGlobalVariablePointer(bench.device, program, global_name, &size, &address));
  ASSERT_EQ(size, global_size);
  write(bench.queue, address, noise(size, 1));
  expect_bytes(read(bench.queue, address, size), noise(size, 1));
  EXPECT_RESULT(urProgramGetGlobalVariablePointer(bench.device, program, "absent", &size, &address),
                UR_RESULT_ERROR_INVALID_VALUE);
}

TEST(program, GlobalVariableTakesAPartialWrite) {
  checks("urEnqueueDeviceGlobalVariableWrite, Read: `count` bytes at `offset`");
  const Bench bench;
  const Program program = program_with_global(bench);
  const Bytes before = noise(global_size, 1);
  const Bytes part = noise(10, 2);
  const ur_result_t result = urEnqueueDeviceGlobalVariableWrite(
      bench.queue, program, global_name, true, global_size, 0, before.data(), 0, nullptr, nullptr);
  if (result != UR_RESULT_SUCCESS)
    demand(feature(bench.device, UR_DEVICE_INFO_GLOBAL_VARIABLE_SUPPORT));
  must_succeed(result, "urEnqueueDeviceGlobalVariableWrite");
  MUST(urEnqueueDeviceGlobalVariableWrite(bench.queue, program, global_name, true, part.size(), 20,
                                          part.data(), 0, nullptr, nullptr));
  Bytes seen(40);
  MUST(urEnqueueDeviceGlobalVariableRead(bench.queue, program, global_name, true, seen.size(), 8,
                                         seen.data(), 0, nullptr, nullptr));
  expect_bytes(seen, slice(overwritten(before, 20, part), 8, seen.size()));
  EXPECT_REFUSED(urEnqueueDeviceGlobalVariableRead(bench.queue, program, "absent", true, 1, 0,
                                                   seen.data(), 0, nullptr, nullptr));
}

constexpr std::array<std::uint32_t, 3> required_size{8, 2, 1};

Program program_with_required_size(const Bench& bench) {
  Property property("report_launch@reqd_work_group_size",
                    bytes_at(required_size.data(), sizeof required_size));
  Program program = make_program(bench.context, bench.device, {property.metadata()});
  MUST(urProgramBuild(bench.context, program, nullptr));
  return program;
}

TEST(program, RequiredGroupSizeIsReportedAndEnforced) {
  checks(
      "UR_KERNEL_GROUP_INFO_COMPILE_WORK_GROUP_SIZE: the size that the source requires, or zeros");
  using Sizes = std::array<std::size_t, 3>;
  const Bench bench;
  const Program program = program_with_required_size(bench);
  const Kernel kernel = make_kernel(program, "report_launch");
  constexpr auto query = UR_KERNEL_GROUP_INFO_COMPILE_WORK_GROUP_SIZE;
  EXPECT_EQ(info<Sizes>(group_info(make_kernel(program, "add"), bench.device), query), Sizes{});
  const auto reported = info<Sizes>(group_info(kernel, bench.device), query);
  // The names of these properties are SYCL's, not the specification's.
  NEEDS((Need{reported != Sizes{}, "an adapter that reads SYCL's program metadata"}));
  EXPECT_EQ(reported, (Sizes{8, 2, 1}));
  const Memory report = bench.memory(MemoryKind::device, sizeof(LaunchReport));
  wait_for(launch(bench.queue, kernel, {pointer_argument(report.at())}, {{16, 4}, {8, 2}}));
  EXPECT_RESULT(
      enqueue_kernel(bench.queue, kernel, {pointer_argument(report.at())}, {{16, 4}, {4, 4}}),
      UR_RESULT_ERROR_INVALID_WORK_GROUP_SIZE);
}

TEST(program, RequiredSubGroupSizeIsReported) {
  checks("UR_KERNEL_SUB_GROUP_INFO_SUB_GROUP_SIZE_INTEL: the size that the source requires, or 0");
  const Bench bench;
  const std::uint32_t required = hip().device_facts(ordinal_of(bench.device)).warp_size;
  const Program program = make_program(
      bench.context, bench.device,
      {{"add@reqd_sub_group_size", UR_PROGRAM_METADATA_TYPE_UINT32, 4, {.data32 = required}}});
  MUST(urProgramBuild(bench.context, program, nullptr));
  const auto size_of = [&](const char* name) {
    return info<std::uint32_t>(sub_group_info(make_kernel(program, name), bench.device),
                               UR_KERNEL_SUB_GROUP_INFO_SUB_GROUP_SIZE_INTEL);
  };
  EXPECT_EQ(size_of("copy"), 0U);
  NEEDS((Need{size_of("add") != 0, "an adapter that reads SYCL's program metadata"}));
  EXPECT_EQ(size_of("add"), required);
}

TEST(program, OneProgramServesTwoDevices) {
  checks("urProgramCreateWithBinary: a binary for each of the devices");
  NEEDS(devices(2));
  Devices both = outer_devices();
  const std::array binaries{program_binary(both[0]), program_binary(both[1])};
  std::array sizes{binaries[0].size(), binaries[1].size()};
  std::array data{binaries[0].data(), binaries[1].data()};
  Bench bench(both, both[0]);
  Program program;
  MAY_DECLINE(urProgramCreateWithBinary(bench.context, 2, both.data(), sizes.data(), data.data(),
                                        nullptr, program.out()));
  MUST(urProgramBuild(bench.context, program, nullptr));
  expect_runs(bench, program);
  bench.device = both[1];
  bench.queue = bench.another_queue();
  expect_runs(bench, program);
}

TEST(program, NativeHandleGivesTheSameKernels) {
  checks("urProgramCreateWithNativeHandle: a program over that handle, which it does not own");
  const Bench bench;
  const Program program = built_program(bench.context, bench.device);
  ur_native_handle_t native = 0;
  MAY_DECLINE(urProgramGetNativeHandle(program, &native));
  Program twin;
  MAY_DECLINE(urProgramCreateWithNativeHandle(native, bench.context, nullptr, twin.out()));
  expect_runs(bench, twin);
  twin.reset();
  expect_runs(bench, program);
}

TEST(program, EachProgramHasItsOwnGlobals) {
  checks(
      "urEnqueueDeviceGlobalVariableWrite, Read: commands like others, on that program's variable");
  const Bench bench;
  const std::array programs{program_with_global(bench), program_with_global(bench)};
  const Queue other = bench.another_queue();
  const Memory staged = bench.memory(MemoryKind::host, Bytes(global_size));
  const Memory seen = bench.memory(MemoryKind::host, Bytes(global_size));
  for (const std::uint8_t index : {0, 1}) {
    const Event filled = start_fill(other, staged, 7 + index);
    Event written;
    const ur_result_t result = urEnqueueDeviceGlobalVariableWrite(
        bench.queue, programs[index], global_name, false, global_size, 0, staged.at(), 1,
        filled.list(), written.out());
    if (result != UR_RESULT_SUCCESS)
      demand(feature(bench.device, UR_DEVICE_INFO_GLOBAL_VARIABLE_SUPPORT));
    must_succeed(result, "urEnqueueDeviceGlobalVariableWrite");
    wait_for(written);
  }
  for (const std::uint8_t index : {0, 1}) {
    const Event cleared = start_fill(other, seen, 0);
    Event done;
    MUST(urEnqueueDeviceGlobalVariableRead(bench.queue, programs[index], global_name, false,
                                           global_size, 0, seen.at(), 1, cleared.list(),
                                           done.out()));
    wait_for(done);
    expect_bytes(seen.seen_by_host(), Bytes(global_size, 7 + index));
  }
}

TEST(program, AChosenGroupSizeIsTheRequiredOne) {
  checks(
      "urEnqueueKernelLaunch: without a local size, it chooses one that the kernel can run with");
  const Bench bench;
  const Program program = program_with_required_size(bench);
  const Kernel kernel = make_kernel(program, "report_launch");
  NEEDS(
      (Need{info<std::array<std::size_t, 3>>(group_info(kernel, bench.device),
                                             UR_KERNEL_GROUP_INFO_COMPILE_WORK_GROUP_SIZE)[0] != 0,
            "an adapter that reads SYCL's program metadata"}));
  const Memory memory = bench.memory(MemoryKind::host, Bytes(sizeof(LaunchReport)));
  const ur_result_t result =
      enqueue_kernel(bench.queue, kernel, {pointer_argument(memory.at())}, {{64, 8}});
  if (result == UR_RESULT_ERROR_INVALID_WORK_GROUP_SIZE) return;  // as OpenCL may
  must_succeed(result, "the launch");
  bench.finish();
  const auto report = memory.seen_as<LaunchReport>();
  EXPECT_EQ(report.group_size, required_size);
}

TEST(program, TextsEndWhereTheirSizeSays) {
  checks("ur_program_build_info_t: the log and the options are null-terminated strings");
  const Bench bench;
  const Program program = make_program(bench.context, bench.device);
  for (const bool is_built : {false, true}) {
    if (is_built) MUST(urProgramBuild(bench.context, program, "-O1"));
    for (const auto query : {UR_PROGRAM_BUILD_INFO_LOG, UR_PROGRAM_BUILD_INFO_OPTIONS}) {
      const InfoSource source = build_info(program, bench.device);
      EXPECT_EQ(info_bytes(source, query).size(), info_text(source, query).size() + 1)
          << query_name(source, query);
    }
  }
}

TEST(program, ListsItsKernels) {
  checks("UR_PROGRAM_INFO_KERNEL_NAMES, _NUM_KERNELS: each of its kernels, with ; between them");
  const Bench bench;
  const Program program = built_program(bench.context, bench.device);
  NEEDS((Need{answers(info_source(program), UR_PROGRAM_INFO_KERNEL_NAMES),
              "UR_PROGRAM_INFO_KERNEL_NAMES"}));
  const std::string names = info_text(info_source(program), UR_PROGRAM_INFO_KERNEL_NAMES);
  for (const std::string name : {";add;", ";copy;", ";reverse;"}) {
    EXPECT_NE((";" + names + ";").find(name), std::string::npos) << names;
  }
  EXPECT_EQ(info<std::size_t>(program, UR_PROGRAM_INFO_NUM_KERNELS),
            std::ranges::count(names, ';') + 1U);
}

#ifdef UNDERSTUDY_UR_HAS_urProgramDynamicLinkExp
TEST(program, KernelsRunAfterADynamicLink) {
  checks("urProgramDynamicLinkExp: afterwards the kernels of its programs are ready for use");
  const Bench bench;
  const Program program = built_program(bench.context, bench.device);
  MAY_DECLINE_UNLESS(feature(bench.device, UR_DEVICE_INFO_DYNAMIC_LINK_SUPPORT_EXP),
                     urProgramDynamicLinkExp(bench.context, 1, program.list()));
  expect_runs(bench, program);
}
#endif

}  // namespace
}  // namespace understudy::conformance::ur
