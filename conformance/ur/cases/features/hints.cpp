#include <understudy/conformance.hpp>

namespace understudy::conformance::ur {
namespace {

// An adapter may ignore a hint. One that it takes must reach HIP with its own meaning.

constexpr std::size_t hinted_bytes = 1 << 16;

std::string text_of(const RangeFacts& facts) {
  return testing::PrintToString(std::tuple(facts.is_read_mostly, facts.preferred_place,
                                           facts.accessed_by, facts.prefetched_to,
                                           facts.is_coherent));
}

/// Shared memory, of which the second half gets the hints.
struct Hinted {
  explicit Hinted(const Bench& owner)
      : bench(owner), memory(bench.memory(MemoryKind::shared, 2 * hinted_bytes)), fresh(facts()) {}

  [[nodiscard]] RangeFacts facts(std::size_t offset = hinted_bytes) const {
    bench.finish();
    return hip().range_facts(memory.at(offset), hinted_bytes);
  }
  void advise(ur_usm_advice_flags_t advice) const {
    const ur_result_t result =
        urEnqueueUSMAdvise(bench.queue, memory.at(hinted_bytes), hinted_bytes, advice, nullptr);
    if (result != UR_RESULT_ERROR_ADAPTER_SPECIFIC) must_succeed(result, "urEnqueueUSMAdvise");
  }
  /// Skips the case where nothing has changed.
  void expect_taken(const RangeFacts& expected) const {
    demand({facts() != fresh, "an adapter and a device that take this hint"});
    EXPECT_EQ(text_of(facts()), text_of(expected));
    EXPECT_EQ(text_of(facts(0)), text_of(fresh)) << "the hint reached beyond its range";
  }

  const Bench& bench;
  Memory memory;
  RangeFacts fresh;
};

struct Advice {
  const char* name;
  ur_usm_advice_flags_t set;
  ur_usm_advice_flags_t clear;
  void (*change)(RangeFacts& facts, int ordinal);
};

#define ADVICE(name, flag, change)                                       \
  {name, UR_USM_ADVICE_FLAG_SET_##flag, UR_USM_ADVICE_FLAG_CLEAR_##flag, \
   [](RangeFacts& facts, [[maybe_unused]] int ordinal) { facts.change; }}

constexpr Advice pieces_of_advice[] = {
    ADVICE("ReadMostly", READ_MOSTLY, is_read_mostly = true),
    ADVICE("PreferredDevice", PREFERRED_LOCATION, preferred_place = ordinal),
    ADVICE("PreferredHost", PREFERRED_LOCATION_HOST, preferred_place = RangeFacts::host),
    ADVICE("AccessedByDevice", ACCESSED_BY_DEVICE, accessed_by.insert(ordinal)),
    ADVICE("NonCoherent", NON_COHERENT_MEMORY, is_coherent = false)};

void is_set_and_cleared(const Advice& advice) {
  checks("urEnqueueUSMAdvise: advice is for the queue's device, until it is cleared or DEFAULT");
  const Setting setting(outer_devices(), last_device(), first_device());
  const Hinted hinted(setting);
  RangeFacts expected = hinted.fresh;
  advice.change(expected, ordinal_of(setting.device));
  for (const ur_usm_advice_flags_t undo :
       {advice.clear, ur_usm_advice_flags_t{UR_USM_ADVICE_FLAG_DEFAULT}}) {
    setting.distract();
    hinted.advise(advice.set);
    hinted.expect_taken(expected);
    hinted.advise(undo);
    EXPECT_EQ(text_of(hinted.facts()), text_of(hinted.fresh)) << "after the advice " << undo;
  }
}

const bool advice_added = [] {
  for (const Advice& advice : pieces_of_advice) {
    add_case("hints", std::string("AdviceIsSetAndCleared/") + advice.name,
             [&] { is_set_and_cleared(advice); });
  }
  return true;
}();

TEST(hints, AccessByTheHostIsNotAccessByTheDevice) {
  checks("urEnqueueUSMAdvise: SET_ACCESSED_BY_HOST is about the host, until it is cleared");
  const Bench bench;
  const Hinted hinted(bench);
  hinted.advise(UR_USM_ADVICE_FLAG_SET_ACCESSED_BY_HOST);
  RangeFacts expected = hinted.fresh;
  expected.accessed_by.insert(RangeFacts::host);
  hinted.expect_taken(expected);
  hinted.advise(UR_USM_ADVICE_FLAG_CLEAR_ACCESSED_BY_HOST);
  EXPECT_EQ(text_of(hinted.facts()), text_of(hinted.fresh));
}

TEST(hints, EachFlagOfOneCallCounts) {
  checks("urEnqueueUSMAdvise: ur_usm_advice_flags_t is a set of flags");
  const Bench bench;
  const Hinted apart(bench);
  const Hinted together(bench);
  apart.advise(UR_USM_ADVICE_FLAG_SET_READ_MOSTLY);
  apart.advise(UR_USM_ADVICE_FLAG_SET_PREFERRED_LOCATION_HOST);
  together.advise(UR_USM_ADVICE_FLAG_SET_READ_MOSTLY |
                  UR_USM_ADVICE_FLAG_SET_PREFERRED_LOCATION_HOST);
  together.expect_taken(apart.facts());
}

void prefetch(const Hinted& hinted, ur_usm_migration_flags_t direction) {
  MUST(urEnqueueUSMPrefetch(hinted.bench.queue, hinted.memory.at(hinted_bytes), hinted_bytes,
                            direction, 0, nullptr, nullptr));
}

TEST_IN_EACH_SETTING(hints, PrefetchMovesToTheQueuesDevice) {
  checks("urEnqueueUSMPrefetch: migrates that range to the queue's device");
  const Hinted hinted(setting);
  setting.distract();
  prefetch(hinted, UR_USM_MIGRATION_FLAG_HOST_TO_DEVICE);
  RangeFacts expected = hinted.fresh;
  expected.prefetched_to = ordinal_of(setting.device);
  hinted.expect_taken(expected);
}

#ifdef UNDERSTUDY_UR_HAS_UR_USM_MIGRATION_FLAG_DEVICE_TO_HOST
TEST(hints, PrefetchMovesToTheHostWhenAsked) {
  checks("urEnqueueUSMPrefetch: UR_USM_MIGRATION_FLAG_DEVICE_TO_HOST migrates to the host");
  const Bench bench;
  const Hinted hinted(bench);
  prefetch(hinted, UR_USM_MIGRATION_FLAG_DEVICE_TO_HOST);
  RangeFacts expected = hinted.fresh;
  expected.prefetched_to = RangeFacts::host;
  hinted.expect_taken(expected);
}
#endif

}  // namespace
}  // namespace understudy::conformance::ur
