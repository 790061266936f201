#include <understudy/conformance.hpp>

namespace understudy::conformance::ur {
namespace {

void expect_devices(const Devices& given) {
  const Context context = make_context(given);
  EXPECT_EQ(info<std::uint32_t>(context, UR_CONTEXT_INFO_NUM_DEVICES), given.size());
  const Devices held = info_devices(info_source(context), UR_CONTEXT_INFO_DEVICES);
  EXPECT_TRUE(std::is_permutation(held.begin(), held.end(), given.begin(), given.end()))
      << "it lists other devices than the " << given.size() << " that it was given";
}

TEST(context, HoldsTheDevicesThatItWasGiven) {
  checks("UR_CONTEXT_INFO_NUM_DEVICES, _DEVICES: the devices in the context");
  expect_devices(all_devices());
  expect_devices({last_device()});
  expect_devices({all_devices().rbegin(), all_devices().rend()});
}

TEST(context, KeepsItsOwnCopyOfTheDeviceList) {
  checks("urContextCreate: phDevices is an input");
  Devices given{last_device()};
  const ur_context_properties_t properties{UR_STRUCTURE_TYPE_CONTEXT_PROPERTIES, nullptr, 0};
  Context context;
  MUST(urContextCreate(1, given.data(), &properties, context.out()));
  given.front() = nullptr;
  EXPECT_EQ(info_devices(info_source(context), UR_CONTEXT_INFO_DEVICES), Devices{last_device()});
}

TEST(context, OutlivesAnotherOnTheSameDevice) {
  checks("urContextCreate: contexts isolate their resources");
  std::optional<Bench> other(std::in_place);
  const Bench bench;
  EXPECT_NE(bench.context.get(), other->context.get());
  const Bytes content = noise(256, 1);
  const Memory memory = bench.memory(MemoryKind::device, content);
  other.reset();
  expect_bytes(bench.content(memory), content);
}

// Each deleter is a function of its own, since an adapter may register one function only once.
template <std::size_t>
void count_call(void* calls) {
  ++*static_cast<std::atomic<int>*>(calls);
}

constexpr auto deleters = []<std::size_t... index>(std::index_sequence<index...>) {
  return std::array{count_call<index>...};
}(std::make_index_sequence<32>());

TEST(context, EachDeleterRunsOnceAtTheLastRelease) {
  checks("urContextSetExtendedDeleter: the callback runs, with its data, when the context ends");
  std::array<std::atomic<int>, 2> calls{};
  Context context = make_context(outer_devices());
  for (std::size_t i = 0; i < calls.size(); ++i) {
    MAY_DECLINE(urContextSetExtendedDeleter(context, deleters[i], &calls[i]));
  }
  MUST(urContextRetain(context));
  MUST(urContextRelease(context));
  EXPECT_EQ(calls[0] + calls[1], 0) << "a deleter ran while the context was in use";
  context.reset();
  EXPECT_EQ(calls[0].load(), 1);
  EXPECT_EQ(calls[1].load(), 1);
}

TEST(context, DeletersFromManyThreadsAllRun) {
  checks("urContextSetExtendedDeleter: may be called from simultaneous threads");
  constexpr unsigned threads = 4;
  std::array<std::atomic<int>, deleters.size()> calls{};
  Context context = make_context({last_device()});
  on_threads(threads, [&](unsigned index) {
    for (std::size_t i = index; i < calls.size(); i += threads) {
      MAY_DECLINE(urContextSetExtendedDeleter(context, deleters[i], &calls[i]));
    }
  });
  context.reset();
  for (const auto& each : calls) EXPECT_EQ(each.load(), 1);
}

TEST(context, NativeHandleLeadsBackOrIsDeclined) {
  checks("urContextGetNativeHandle, urContextCreateWithNativeHandle: or UNSUPPORTED_FEATURE");
  const Devices given{last_device()};
  const Context context = make_context(given);
  ur_native_handle_t native = 0;
  const ur_result_t exported = urContextGetNativeHandle(context, &native);
  Context imported;
  if (exported == UR_RESULT_ERROR_UNSUPPORTED_FEATURE) {
    // An adapter with no such handle cannot take one either, so it never looks at this one.
    EXPECT_RESULT(
        urContextCreateWithNativeHandle(0, adapter(), 1, given.data(), nullptr, imported.out()),
        UR_RESULT_ERROR_UNSUPPORTED_FEATURE);
    return;
  }
  must_succeed(exported, "urContextGetNativeHandle");
  MAY_DECLINE(
      urContextCreateWithNativeHandle(native, adapter(), 1, given.data(), nullptr, imported.out()));
  EXPECT_EQ(info_devices(info_source(imported), UR_CONTEXT_INFO_DEVICES), given);
}

}  // namespace
}  // namespace understudy::conformance::ur
