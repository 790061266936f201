// A stream's writes of one word, and its waits for one.
// Evidence: clr 6.3, hip_stream_ops.cpp; 6.4.3's header for batches.

#include "mocks/hip/simulated/streams/values.hpp"

#include <span>

#include "mocks/hip/simulated/devices/device_state.hpp"
#include "mocks/hip/simulated/memory/pointers.hpp"

namespace understudy::mocks::hip {
namespace {

template <class Word>
Access word_at(void* pointer, Use use) {
  require(pointer != nullptr);
  const Access access = checked_access({address_of(pointer), sizeof(Word)}, use);
  require(!access.is_pageable());
  return access;
}

template <class Word>
Command write_of(void* pointer, Word value) {
  Fill fill{static_cast<std::uint32_t>(value)};
  if (sizeof value > sizeof fill.word) fill.value = value;
  return {fill, {word_at<Word>(pointer, Use::write)}};
}

template <class Word>
Command wait_for(void* pointer, Word value, unsigned test, Word mask = ~Word{0}) {
  require_feature(this_thread().device, "CanUseStreamWaitValue");
  const Access access = word_at<Word>(pointer, Use::read);
  require(test <= hipStreamWaitValueNor);
  return {ValueWait{access.region, static_cast<ValueWait::Test>(test), value, mask}};
}

}  // namespace

hipError_t Runtime::hipStreamWriteValue32(hipStream_t stream, void* pointer, uint32_t value,
                                          unsigned /*flags*/) {
  return submit(stream_of(stream), write_of(pointer, value));
}

hipError_t Runtime::hipStreamWriteValue64(hipStream_t stream, void* pointer, uint64_t value,
                                          unsigned /*flags*/) {
  return submit(stream_of(stream), write_of(pointer, value));
}

hipError_t Runtime::hipStreamWaitValue32(hipStream_t stream, void* pointer, uint32_t value,
                                         unsigned test, uint32_t mask) {
  return submit(stream_of(stream), wait_for(pointer, value, test, mask));
}

hipError_t Runtime::hipStreamWaitValue64(hipStream_t stream, void* pointer, uint64_t value,
                                         unsigned test, uint64_t mask) {
  return submit(stream_of(stream), wait_for(pointer, value, test, mask));
}

#ifdef UNDERSTUDY_HIP_HAS_hipStreamBatchMemOp
std::vector<Command> commands_of_batch(const hipStreamBatchMemOpParams* operations, unsigned count,
                                       unsigned flags) {
  constexpr unsigned most_operations = 256;
  require(operations != nullptr && count != 0 && count <= most_operations && flags == 0);
  std::vector<Command> commands;
  for (const hipStreamBatchMemOpParams& each : std::span(operations, count)) {
    const auto& wait = each.waitValue;
    const auto& write = each.writeValue;
    switch (each.operation) {
      case hipStreamMemOpWaitValue32:
        commands.push_back(wait_for(wait.address, wait.value, wait.flags));
        break;
      case hipStreamMemOpWaitValue64:
        commands.push_back(wait_for(wait.address, wait.value64, wait.flags));
        break;
      case hipStreamMemOpWriteValue32:
        commands.push_back(write_of(write.address, write.value));
        break;
      case hipStreamMemOpWriteValue64:
        commands.push_back(write_of(write.address, write.value64));
        break;
      default:
        throw ApiError{hipErrorInvalidValue};
    }
  }
  return commands;
}

hipError_t Runtime::hipStreamBatchMemOp(hipStream_t stream, unsigned count,
                                        hipStreamBatchMemOpParams* operations, unsigned flags) {
  return submit_each(stream_of(stream), commands_of_batch(operations, count, flags));
}
#endif

}  // namespace understudy::mocks::hip
