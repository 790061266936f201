// The helpers that docs/own-cases.md promises, written as it shows them.

#include <understudy/conformance.hpp>

namespace understudy::conformance::ur {
namespace {

TEST(documented, CopiesBetweenPeers) {
  NEEDS(devices(2));
  const auto [from, to] = linked_pair();
  const Bench bench({from, to}, to);
  const Bytes bytes = noise(64, 1);
  const Memory source = bench.memory(MemoryKind::device, bytes);
  const Memory target = bench.memory(MemoryKind::host, 64);
  const Queue other = bench.another_queue(out_of_order);
  const Event filled = start_fill(other, target, 40);
  const Event copied = start_copy(bench.queue, target, source, {filled});
  const WaitList both{filled, copied};
  Event done;
  MUST(urEnqueueEventsWait(other, both.size(), both.data(), done.out()));
  EXPECT_RESULT(urEventWait(1, done.list()), UR_RESULT_SUCCESS);
  expect_bytes(target.seen_by_host(), bytes);
  EXPECT_EQ(hip().pointer_facts(source.at()).kind, MemoryKind::device);
}

TEST_EACH_QUEUE_ORDER(documented, OwnsWhatItMakes) {
  const Context context = make_context({last_device()});
  const Queue queue = make_queue(context, last_device(), order);
  const Buffer buffer = make_buffer(context, 64);
  const Bytes bytes = overwritten(Bytes(64), 8, slice(noise(64, 2), 4, 16));
  write(queue, buffer, bytes);
  expect_bytes(read(queue, buffer, 64), bytes);
}

TEST_IN_EACH_SETTING(documented, RunsAKernel) {
  const BuiltKernel kernel(setting, "add");
  const Memory memory = setting.memory(MemoryKind::device, 64);
  write(setting.queue, memory.at(), Bytes(64, 40));
  setting.distract();
  wait_for(launch(setting.queue, kernel,
                  {pointer_argument(memory.at()), value_argument(64), value_argument(2)}, {{64}},
                  {}));
  expect_bytes(read(setting.queue, memory.at(), 64), Bytes(64, 42));
  setting.expect_placed(memory.at(), MemoryKind::device);
}

}  // namespace
}  // namespace understudy::conformance::ur
