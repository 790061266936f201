#include "conformance/ur/support/recording.hpp"

namespace understudy::conformance::ur {

namespace {

constexpr const char* submission = "enqueuing the command buffer";

}  // namespace

Recording::Recording(const Bench& bench, RecordingOptions options) : bench_(bench) {
  const Need announced = feature(bench.device, UR_DEVICE_INFO_COMMAND_BUFFER_SUPPORT_EXP);
  const ur_exp_command_buffer_desc_t descriptor{UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_DESC, nullptr,
                                                options.updatable, options.in_order,
                                                options.profiled};
  const ur_result_t result =
      urCommandBufferCreateExp(bench.context, bench.device, &descriptor, commands_.out());
  if (result != UR_RESULT_SUCCESS) demand(announced);
  must_succeed(result, "urCommandBufferCreateExp");
  if (!announced.met) {
    cases::fail("urCommandBufferCreateExp succeeded, but " + announced.what + " is false",
                {.function = "urDeviceGetInfo", .query = announced.what});
  }
}

SyncPoint Recording::fill(const SyncPoints& after, const Memory& memory,
                          const Bytes& pattern) const {
  return APPEND(*this, after, urCommandBufferAppendUSMFillExp, memory.at(), pattern.data(),
                pattern.size(), memory.size());
}

SyncPoint Recording::copy(const SyncPoints& after, const Memory& to, const Memory& from) const {
  return APPEND(*this, after, urCommandBufferAppendUSMMemcpyExp, to.at(), from.at(), to.size());
}

SyncPoint Recording::launch(const SyncPoints& after, const RecordedKernel& kernel) const {
  SyncPoint point = 0;
  must_succeed(append_kernel(commands_, kernel, after, &point), "appending a launch");
  return point;
}

void Recording::finalize() const {
  MUST(urCommandBufferFinalizeExp(commands_));
  finalized_ = true;
}

Event Recording::enqueue(ur_queue_handle_t queue, const WaitList& waits) const {
  Event done;
  must_succeed(enqueue_command_buffer(queue, commands_, waits, done.out()), submission);
  flush(queue);
  return done;
}

void Recording::run() {
  if (!finalized_) finalize();
  must_succeed(enqueue_command_buffer(bench_.queue, commands_, {}, nullptr), submission);
  bench_.finish();
}

RecordedKernel addition(ur_kernel_handle_t add, const KernelArgument& data, std::size_t size,
                        std::uint32_t amount) {
  return {add, {data, value_argument(size), value_argument(amount)}, {{size}}};
}

}  // namespace understudy::conformance::ur
