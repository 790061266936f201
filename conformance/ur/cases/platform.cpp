#include <understudy/conformance.hpp>

namespace understudy::conformance::ur {
namespace {

std::uint32_t adapter_references() {
  return info<std::uint32_t>(adapter(), UR_ADAPTER_INFO_REFERENCE_COUNT);
}

TEST(adapter, IsExactlyOne) {
  checks("urAdapterGet: an adapter returns exactly one handle");
  const std::uint32_t references = adapter_references();
  std::uint32_t count = 0;
  MUST(urAdapterGet(0, nullptr, &count));
  EXPECT_EQ(count, 1U);
  EXPECT_EQ(adapter_references(), references) << "only counting took a reference";
}

TEST(adapter, EachGetTakesAReference) {
  checks("urAdapterGet: each returned adapter has its reference count incremented");
  const std::uint32_t references = adapter_references();
  Owned<ur_adapter_handle_t> again;
  MUST(urAdapterGet(1, again.out(), nullptr));
  EXPECT_EQ(again.get(), adapter());
  EXPECT_EQ(adapter_references(), references + 1);
  again.reset();
  EXPECT_EQ(adapter_references(), references);
}

TEST(adapter, GivesNoTableOfAnotherMajorVersion) {
  checks("urGet*ProcAddrTable: UNSUPPORTED_VERSION, since the layout is the version's");
  for (const auto& [getter, result] :
       subject().ask_for_tables(static_cast<ur_api_version_t>(UR_MAKE_VERSION(99, 0)))) {
    expect_result(result, {UR_RESULT_ERROR_UNSUPPORTED_VERSION}, getter);
    // The getters share one check, so the rest would repeat this failure.
    if (HasFailure()) return;
  }
}

// Every other case forgives what listing the devices made.
TEST(adapter, KeepsOnlyWhatEachDeviceNeeds) {
  checks("urAdapterRelease: the last release frees what the adapter has allocated");
  NEEDS(simulator());  // which reports what is left, but for one object from each place and device
  cases::check_leaks_at_exit();
  Owned<ur_adapter_handle_t> own;
  MUST(urAdapterGet(1, own.out(), nullptr));
  for (int round = 0; round < 3; ++round) {
    for (ur_platform_handle_t each : platforms_of(own)) devices_of(each, UR_DEVICE_TYPE_ALL);
  }
}

TEST(adapter, VersionStartsAtOne) {
  checks("UR_ADAPTER_INFO_VERSION: the initial value is 1");
  EXPECT_GE(info<std::uint32_t>(adapter(), UR_ADAPTER_INFO_VERSION), 1U);
}

#ifdef UNDERSTUDY_UR_HAS_urAdapterSetLoggerCallback
// Static, since the adapter keeps the callback for the rest of the process.
std::atomic<int> logged_messages = 0;

void count_message(ur_logger_level_t /*level*/, const char* /*message*/, void* /*data*/) {
  ++logged_messages;
}

TEST(adapter, AQuietLoggerIsToldNothing) {
  checks("urAdapterSetLoggerCallbackLevel: the minimum level of what reaches the callback");
  MAY_DECLINE(urAdapterSetLoggerCallback(adapter(), count_message, nullptr, UR_LOGGER_LEVEL_DEBUG));
  MUST(urAdapterSetLoggerCallbackLevel(adapter(), UR_LOGGER_LEVEL_QUIET));
  logged_messages = 0;
  const Bench bench;
  const Memory memory = bench.memory(MemoryKind::device, 64);
  // A hint that cannot apply is a likely cause for a warning.
  MUST(urEnqueueUSMPrefetch(bench.queue, memory.at(), 64, UR_USM_MIGRATION_FLAG_HOST_TO_DEVICE, 0,
                            nullptr, nullptr));
  bench.finish();
  EXPECT_EQ(logged_messages.load(), 0);
}
#endif

TEST(platform, IsTheSameOnEveryThread) {
  checks("urPlatformGet: every call returns identical handles in the same order, from any thread");
  const auto& expected = platforms();
  on_threads(4, [&](unsigned /*index*/) { EXPECT_TRUE(platforms_of(adapter()) == expected); });
}

TEST(platform, OffersEveryHipDeviceOnce) {
  checks("urDeviceGet: retrieves the devices of a platform");
  NEEDS(hip_runtime());
  std::multiset<int> offered;
  for (ur_platform_handle_t each : platforms()) {
    for (Device device : devices_of(each, UR_DEVICE_TYPE_ALL)) offered.insert(ordinal_of(device));
  }
  std::multiset<int> present;
  for (int ordinal = 0; ordinal < hip().device_count(); ++ordinal) present.insert(ordinal);
  EXPECT_EQ(offered, present);
}

TEST(platform, ReportsAKnownApiVersion) {
  checks("urPlatformGetApiVersion: the API version that the platform supports");
  ur_api_version_t version = UR_API_VERSION_FORCE_UINT32;
  MUST(urPlatformGetApiVersion(platform(), &version));
  EXPECT_GE(version, UR_API_VERSION_0_6);
  EXPECT_LE(version, UR_API_VERSION_CURRENT);
}

TEST(platform, HasItsAdaptersBackend) {
  checks("UR_PLATFORM_INFO_BACKEND: the backend of the adapter that implements the platform");
  EXPECT_EQ(info<std::uint32_t>(platform(), UR_PLATFORM_INFO_BACKEND),
            info<std::uint32_t>(adapter(), UR_ADAPTER_INFO_BACKEND));
  if (has_hip()) {
    EXPECT_EQ(info<Backend>(adapter(), UR_ADAPTER_INFO_BACKEND), UR_ADAPTER_BACKEND_HIP);
  }
}

TEST(platform, NamesItsAdapter) {
  checks("UR_PLATFORM_INFO_ADAPTER: the adapter associated with the platform");
  const InfoSource source = info_source(platform());
  EXPECT_EQ(info<ur_adapter_handle_t>(source, query_named(source, "UR_PLATFORM_INFO_ADAPTER")),
            adapter());
}

TEST(platform, TranslatesOnlyFrontendOptions) {
  checks("urPlatformGetBackendOption: a string for a frontend option, else INVALID_VALUE");
  const char* option = nullptr;
  for (const char* level : {"-O0", "-O1", "-O2", "-O3"}) {
    option = nullptr;
    MUST(urPlatformGetBackendOption(platform(), level, &option));
    EXPECT_NE(option, nullptr) << level;
  }
  EXPECT_RESULT(urPlatformGetBackendOption(platform(), "-no-such-option", &option),
                UR_RESULT_ERROR_INVALID_VALUE);
}

TEST(platform, NativeHandleLeadsBack) {
  checks("urPlatformCreateWithNativeHandle: the platform of that handle, or UNSUPPORTED_FEATURE");
  ur_native_handle_t native = 0;
  ur_platform_handle_t imported = nullptr;
  const ur_result_t exported = urPlatformGetNativeHandle(platform(), &native);
  if (exported == UR_RESULT_ERROR_UNSUPPORTED_FEATURE) {
    // An adapter with no such handle cannot take one either, so it never looks at this one.
    EXPECT_RESULT(urPlatformCreateWithNativeHandle(0, adapter(), nullptr, &imported),
                  UR_RESULT_ERROR_UNSUPPORTED_FEATURE);
  }
  may_decline(exported, "urPlatformGetNativeHandle");
  MAY_DECLINE(urPlatformCreateWithNativeHandle(native, adapter(), nullptr, &imported));
  EXPECT_EQ(info_text(info_source(imported), UR_PLATFORM_INFO_NAME),
            info_text(info_source(platform()), UR_PLATFORM_INFO_NAME));
}

TEST(platform, NamesItself) {
  checks("ur_platform_info_t: the platform's name, vendor and version");
  for (const auto query :
       {UR_PLATFORM_INFO_NAME, UR_PLATFORM_INFO_VENDOR_NAME, UR_PLATFORM_INFO_VERSION}) {
    EXPECT_NE(info_text(info_source(platform()), query), "");
  }
}

}  // namespace
}  // namespace understudy::conformance::ur
