// Streams and host functions.
// Evidence: clr 5.6.1 to 6.4.3, hip_stream.cpp.

#include <algorithm>
#include <span>

#include "mocks/hip/simulated/devices/device_state.hpp"
#include "mocks/hip/simulated/graphs/capture.hpp"

namespace understudy::mocks::hip {
namespace {

using machine::Stream;

constexpr int mask_word_bits = 32;

/// The least priority, which is the highest number. The greatest is its negative.
int least_priority() {
  return is_within(current_device().spec, "StreamPrioritiesSupported", 1) ? 1 : 0;
}

/// What hipStreamSynchronize and hipStreamQuery cover.
Positions work_behind(hipStream_t handle, const Stream& stream) {
  if (capturing_streams != 0) check_wait_during_capture(stream);
  if (address_of(handle) == machine::legacy_stream_handle) return {stream.latest};
  Positions work = timeline().work_of(stream);
  if (stream.blocking && releases::stream_wait_covers_null_stream.in(rocm())) {
    work.push_back(timeline().null_stream(stream.device).latest);
  }
  return work;
}

Stream& create_stream(hipStream_t* handle, unsigned flags) {
  require(handle != nullptr && (flags == hipStreamDefault || flags == hipStreamNonBlocking));
  require_usable(this_thread().device);
  const auto stream =
      the_machine().objects().create<Stream>(this_thread().device, Rule::leak_stream);
  stream->blocking = flags == hipStreamDefault;
  *handle = handle_of<hipStream_t>(*stream);
  return *stream;
}

std::vector<std::uint32_t> all_compute_units() {
  const int count = current_device().spec.multiprocessors;
  std::vector<std::uint32_t> mask(count / mask_word_bits, UINT32_MAX);
  if (count % mask_word_bits != 0) mask.push_back((1U << count % mask_word_bits) - 1);
  return mask;
}

void call_callback(const HostFunction& host) {
  reinterpret_cast<hipStreamCallback_t>(host.function)(static_cast<hipStream_t>(host.stream),
                                                       hipSuccess, host.data);
}

}  // namespace

hipError_t Runtime::hipStreamCreate(hipStream_t* stream) {
  return hipStreamCreateWithFlags(stream, hipStreamDefault);
}

hipError_t Runtime::hipStreamCreateWithFlags(hipStream_t* stream, unsigned flags) {
  create_stream(stream, flags);
  return hipSuccess;
}

hipError_t Runtime::hipStreamCreateWithPriority(hipStream_t* stream, unsigned flags, int priority) {
  create_stream(stream, flags).priority = std::clamp(priority, -least_priority(), least_priority());
  return hipSuccess;
}

hipError_t Runtime::hipExtStreamCreateWithCUMask(hipStream_t* stream, uint32_t words,
                                                 const uint32_t* mask) {
  require(stream != nullptr, hipErrorInvalidHandle);
  require(words != 0 && mask != nullptr);
  std::vector<std::uint32_t> units = all_compute_units();
  units.resize(std::min<size_t>(units.size(), words));
  std::ranges::transform(units, std::span(mask, units.size()), units.begin(), std::bit_and{});
  if (std::ranges::count(units, 0U) == std::ssize(units)) units.clear();
  create_stream(stream, hipStreamDefault).compute_unit_mask = std::move(units);
  return hipSuccess;
}

hipError_t Runtime::hipExtStreamGetCUMask(hipStream_t stream, uint32_t words, uint32_t* mask) {
  const std::vector<std::uint32_t> all = all_compute_units();
  require(mask != nullptr && words >= all.size());
  const std::vector<std::uint32_t>& own = stream_of(stream).compute_unit_mask;
  const std::vector<std::uint32_t>& units = own.empty() ? all : own;
  std::copy_n(units.begin(), std::min<size_t>(units.size(), words), mask);
  return hipSuccess;
}

hipError_t Runtime::hipStreamDestroy(hipStream_t handle) {
  Stream& stream = stream_of(handle);
  require(stream.role == Stream::Role::created, hipErrorInvalidHandle);
  if (stream.is_capturing) leave_capture(stream);
  return wait_status(the_machine().destroy_stream(stream));
}

hipError_t Runtime::hipDeviceGetStreamPriorityRange(int* least, int* greatest) {
  if (least != nullptr) *least = least_priority();
  if (greatest != nullptr) *greatest = -least_priority();
  return hipSuccess;
}

hipError_t Runtime::hipStreamGetFlags(hipStream_t stream, unsigned* flags) {
  require(flags != nullptr && stream != nullptr);
  *flags = stream_of(stream).blocking ? hipStreamDefault : hipStreamNonBlocking;
  return hipSuccess;
}

hipError_t Runtime::hipStreamGetPriority(hipStream_t stream, int* priority) {
  require(priority != nullptr);
  *priority = stream_of(stream).priority;
  return hipSuccess;
}

int Runtime::hipGetStreamDeviceId(hipStream_t stream) { return stream_of(stream).device; }

#ifdef UNDERSTUDY_HIP_HAS_hipStreamGetDevice
hipError_t Runtime::hipStreamGetDevice(hipStream_t stream, hipDevice_t* device) {
  require(device != nullptr);
  *device = stream_of(stream).device;
  return hipSuccess;
}
#endif

hipError_t Runtime::hipStreamSynchronize(hipStream_t handle) {
  Positions work = work_behind(handle, stream_of(handle));
  const machine::Operation* callback = timeline().running_callback();
  if (handle == nullptr && callback != nullptr &&
      releases::null_stream_wait_needs_callback_thread.in(rocm()) &&
      !timeline().needed_for(work).empty()) {
    work.push_back(callback->command.position);
  }
  return synchronization_status(scheduler().wait(work));
}

hipError_t Runtime::hipStreamQuery(hipStream_t handle) {
  const auto stream = stream_of(handle).shared_from_this();
  const bool idle = scheduler().poll(work_behind(handle, *stream), stream->not_ready_answers);
  return idle ? hipSuccess : hipErrorNotReady;
}

hipError_t Runtime::hipDeviceSynchronize() {
  return synchronization_status(the_machine().synchronize_device(this_thread().device));
}

hipError_t Runtime::hipStreamAddCallback(hipStream_t stream, hipStreamCallback_t callback,
                                         void* data, unsigned flags) {
  require(callback != nullptr && flags == 0);
  if (stream_of(stream).is_capturing) return refuse_in_capture(stream_of(stream));
  return submit(stream_of(stream), {HostFunction{data, reinterpret_cast<void (*)()>(callback),
                                                 stream, call_callback}});
}

#ifdef UNDERSTUDY_HIP_HAS_hipLaunchHostFunc
hipError_t Runtime::hipLaunchHostFunc(hipStream_t stream, hipHostFn_t function, void* data) {
  require(function != nullptr);
  return submit(stream_of(stream), {HostFunction{data, reinterpret_cast<void (*)()>(function)}});
}
#endif

#ifdef UNDERSTUDY_HIP_HAS_hipStreamGetId
hipError_t Runtime::hipStreamGetId(hipStream_t stream, unsigned long long* id) {
  require(id != nullptr);
  *id = stream_of(stream, hipErrorInvalidResourceHandle).handle;
  return hipSuccess;
}

hipError_t Runtime::hipStreamGetAttribute(hipStream_t handle, hipLaunchAttributeID attribute,
                                          hipLaunchAttributeValue* value) {
  require(value != nullptr);
  const Stream& stream = stream_of(handle, hipErrorInvalidResourceHandle);
  if (attribute == hipLaunchAttributePriority) {
    value->priority = stream.priority;
    return hipSuccess;
  }
  require(attribute == hipLaunchAttributeSynchronizationPolicy);
  value->syncPolicy = static_cast<hipSynchronizationPolicy>(stream.wait_policy);
  return hipSuccess;
}

hipError_t Runtime::hipStreamSetAttribute(hipStream_t handle, hipLaunchAttributeID attribute,
                                          const hipLaunchAttributeValue* value) {
  require(value != nullptr);
  Stream& stream = stream_of(handle, hipErrorInvalidResourceHandle);
  require(attribute == hipLaunchAttributeSynchronizationPolicy);
  require(value->syncPolicy >= hipSyncPolicyAuto && value->syncPolicy <= hipSyncPolicyBlockingSync);
  stream.wait_policy = value->syncPolicy;
  return hipSuccess;
}

hipError_t Runtime::hipStreamCopyAttributes(hipStream_t to, hipStream_t from) {
  stream_of(to, hipErrorInvalidResourceHandle).wait_policy =
      stream_of(from, hipErrorInvalidResourceHandle).wait_policy;
  return hipSuccess;
}
#endif

}  // namespace understudy::mocks::hip
