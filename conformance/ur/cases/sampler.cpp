#include <understudy/conformance.hpp>

namespace understudy::conformance::ur {
namespace {

TEST(sampler, KeepsEachSetting) {
  checks("ur_sampler_info_t: the context and the settings that the sampler was created with");
  const Bench bench;
  for (const bool normalized : {true, false}) {
    for (const auto addressing :
         {UR_SAMPLER_ADDRESSING_MODE_NONE, UR_SAMPLER_ADDRESSING_MODE_CLAMP}) {
      for (const auto filter : {UR_SAMPLER_FILTER_MODE_NEAREST, UR_SAMPLER_FILTER_MODE_LINEAR}) {
        const Sampler sampler = make_sampler(bench.context, normalized, addressing, filter);
        EXPECT_EQ(info<ur_context_handle_t>(sampler, UR_SAMPLER_INFO_CONTEXT), bench.context.get());
        EXPECT_EQ(info<ur_sampler_addressing_mode_t>(sampler, UR_SAMPLER_INFO_ADDRESSING_MODE),
                  addressing);
        EXPECT_EQ(info<ur_sampler_filter_mode_t>(sampler, UR_SAMPLER_INFO_FILTER_MODE), filter);
        EXPECT_EQ(info<ur_bool_t>(sampler, UR_SAMPLER_INFO_NORMALIZED_COORDS) != 0, normalized);
      }
    }
  }
}

TEST(sampler, NativeHandleGivesTheSameSettings) {
  checks("urSamplerCreateWithNativeHandle: a sampler over that handle, which it does not own");
  const Bench bench;
  const Sampler sampler = make_sampler(bench.context, true, UR_SAMPLER_ADDRESSING_MODE_REPEAT);
  ur_native_handle_t native = 0;
  Sampler twin;
  const ur_result_t exported = urSamplerGetNativeHandle(sampler, &native);
  if (exported == UR_RESULT_ERROR_UNSUPPORTED_FEATURE) {
    EXPECT_RESULT(urSamplerCreateWithNativeHandle(0, bench.context, nullptr, twin.out()),
                  UR_RESULT_ERROR_UNSUPPORTED_FEATURE);
  }
  may_decline(exported, "urSamplerGetNativeHandle");
  MAY_DECLINE(urSamplerCreateWithNativeHandle(native, bench.context, nullptr, twin.out()));
  EXPECT_EQ(info<ur_sampler_addressing_mode_t>(twin, UR_SAMPLER_INFO_ADDRESSING_MODE),
            UR_SAMPLER_ADDRESSING_MODE_REPEAT);
}

// A HIP kernel gets a sampler as 32 bits, whose meaning is its compiler's.
TEST(sampler, EachSettingReachesAKernel) {
  checks("Kernel arguments: samplers that differ are different arguments");
  const Bench bench;
  const BuiltKernel add(bench, "add");
  std::set<Bytes> seen;
  std::size_t tried = 0;
  for (const auto addressing :
       {UR_SAMPLER_ADDRESSING_MODE_CLAMP_TO_EDGE, UR_SAMPLER_ADDRESSING_MODE_CLAMP,
        UR_SAMPLER_ADDRESSING_MODE_REPEAT, UR_SAMPLER_ADDRESSING_MODE_MIRRORED_REPEAT}) {
    for (const auto filter : {UR_SAMPLER_FILTER_MODE_NEAREST, UR_SAMPLER_FILTER_MODE_LINEAR}) {
      const Sampler sampler = make_sampler(bench.context, true, addressing, filter);
      EXPECT_EQ(info<ur_sampler_addressing_mode_t>(sampler, UR_SAMPLER_INFO_ADDRESSING_MODE),
                addressing);
      const Memory sum = bench.memory(MemoryKind::host, Bytes(1));
      wait_for(launch(bench.queue, add,
                      {pointer_argument(sum.at()),
                       value_argument(1),
                       {.kind = KernelArgument::Kind::sampler, .sampler = sampler}},
                      {{1}}));
      seen.insert(sum.seen_by_host());
      ++tried;
    }
  }
  EXPECT_EQ(seen.size(), tried);
}

}  // namespace
}  // namespace understudy::conformance::ur
