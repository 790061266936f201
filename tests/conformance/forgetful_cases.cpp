// Cases with the slips of a first case of one's own.

#include <understudy/conformance.hpp>

namespace understudy::conformance::ur {
namespace {

TEST(forgets, AnEvent) {
  const Bench bench;
  const Memory memory = bench.memory(MemoryKind::device, 64);
  ur_event_handle_t event = nullptr;
  MUST(urEnqueueUSMMemcpy(bench.queue, true, memory.at(), memory.at(32), 32, 0, nullptr, &event));
}

TEST(forgets, Memory) {
  const Bench bench;
  void* memory = nullptr;
  MUST(urUSMHostAlloc(bench.context, nullptr, nullptr, 64, &memory));
}

TEST(forgets, ASecondReference) {
  const Bench bench;
  const Buffer buffer = bench.buffer(Bytes(64));
  MUST(urMemRetain(buffer));
}

TEST(forgets, Nothing) {
  const Bench bench;
  const Buffer buffer = bench.buffer(Bytes(64));
  MUST(urMemRetain(buffer));
  MUST(urMemRelease(buffer));
}

}  // namespace
}  // namespace understudy::conformance::ur
