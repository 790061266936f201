#include <understudy/conformance.hpp>

using namespace understudy::conformance::ur;

TEST_IN_EACH_SETTING(kernel, SeesAFillFromAnotherQueue) {
  checks("urEnqueueKernelLaunch: the kernel runs after the events of its wait list");
  const BuiltKernel add(setting, "add");
  const Memory memory = setting.memory(MemoryKind::device, 64);
  const Queue other = setting.another_queue(out_of_order);
  const Event filled = start_fill(other, memory, 40);
  setting.distract();
  wait_for(launch_add(setting.queue, add, pointer_argument(memory.at()), 64, 2, {filled}));
  expect_bytes(setting.content(memory), Bytes(64, 42));
}
