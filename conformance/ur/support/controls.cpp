#include "conformance/ur/support/controls.hpp"

#include "conformance/ur/support/recording.hpp"

namespace understudy::conformance::ur {
namespace {

constexpr std::size_t control_bytes = 256;
constexpr std::uint8_t control_value = 0xA5;

using Experiment = Bytes (*)(const Bench&, const Bytes& wanted);

/// One that cannot be carried out shows nothing.
bool goes_wrong(Experiment experiment, const Bytes& wanted = noise(control_bytes, 1)) {
  bool is_wrong = false;
  cases::aside([&] { is_wrong = experiment(Bench(), wanted) != wanted; });
  return is_wrong;
}

template <bool finishes>
Bytes fill_and_wait(const Bench& bench, const Bytes& wanted) {
  const Memory memory = bench.memory(MemoryKind::host, Bytes(wanted.size()));
  const Event filled = start_fill(bench.queue, memory, wanted.front());
  finishes ? bench.finish() : wait_for(filled);
  return memory.seen_by_host();
}

Bytes copy_there_and_back(const Bench& bench, const Bytes& wanted) {
  return bench.content(bench.memory(MemoryKind::device, wanted));
}

Bytes create_and_read(const Bench& bench, const Bytes& wanted) {
  return bench.content(bench.buffer(wanted), wanted.size());
}

Bytes write_and_read(const Bench& bench, const Bytes& wanted) {
  const Buffer buffer = make_buffer(bench.context, wanted.size());
  write(bench.queue, buffer, wanted);
  return bench.content(buffer, wanted.size());
}

Bytes add_by_kernel(const Bench& bench, const Bytes& wanted) {
  const Memory memory = bench.memory(MemoryKind::host, Bytes(wanted.size()));
  const BuiltKernel add(bench, "add");
  const Event done =
      launch_add(bench.queue, add, pointer_argument(memory.at()), wanted.size(), wanted.front());
  bench.finish();
  return memory.seen_by_host();
}

std::string broken_fill_or_wait() {
  const Bytes filled(control_bytes, control_value);
  const bool after_finish = goes_wrong(fill_and_wait<true>, filled);
  const bool after_wait = goes_wrong(fill_and_wait<false>, filled);
  if (after_finish) return after_wait ? "urEnqueueUSMFill" : "urQueueFinish";
  return after_wait ? "urEventWait" : "";
}

std::string broken_buffer_call() {
  const bool when_created = goes_wrong(create_and_read);
  const bool when_written = goes_wrong(write_and_read);
  if (when_created) return when_written ? "urEnqueueMemBufferRead" : "urMemBufferCreate";
  return when_written ? "urEnqueueMemBufferWrite" : "";
}

}  // namespace

std::string broken_helper_call() {
  // Each experiment relies on those before it.
  if (std::string call = broken_fill_or_wait(); was_called(call)) return call;
  if (was_called("urEnqueueUSMMemcpy") && goes_wrong(copy_there_and_back)) {
    return "urEnqueueUSMMemcpy";
  }
  if (was_called("urMemBufferCreate")) {
    if (std::string call = broken_buffer_call(); was_called(call)) return call;
  }
  if (was_called("urEnqueueKernelLaunch") &&
      goes_wrong(add_by_kernel, Bytes(control_bytes, control_value))) {
    return "urEnqueueKernelLaunch";
  }
  return "";
}

}  // namespace understudy::conformance::ur
