#include "mocks/hip/simulated/call.hpp"

#include <utility>

#include "harness/runtime/findings.hpp"

namespace understudy::mocks::hip {
namespace {

bool is_legacy(hipStream_t handle) { return address_of(handle) == machine::legacy_stream_handle; }

}  // namespace

constinit machine::Simulation* the_simulation = nullptr;
constinit Serialization the_serialization;

hipError_t reject(hipError_t error, Rule rule, std::string message,
                  const findings::CallSite& origin) {
  findings::raise(rule, std::move(message), findings::CallSite::here(), origin);
  return error;
}

hipError_t unmodelled(std::string_view what) {
  return reject(hipErrorNotSupported, Rule::unmodelled,
                "the simulator does not model " + std::string(what));
}

machine::Stream& stream_of(hipStream_t handle, hipError_t otherwise) {
  require(!is_legacy(handle) || releases::knows_legacy_stream.in(rocm()), otherwise);
  if (handle == nullptr && this_thread().per_thread_default) handle = hipStreamPerThread;
  if (machine::Stream* stream = simulation().find_stream(handle)) return *stream;
  the_machine().objects().report_if_dead(handle);
  throw ApiError{otherwise};
}

hipError_t submit_each(machine::Stream& stream, std::vector<Command> commands) {
  const auto keep = stream.shared_from_this();
  for (Command& each : commands) {
    const bool is_pageable = std::ranges::any_of(each.accesses, &Access::is_pageable);
    const hipError_t result =
        submit(stream, std::move(each), is_pageable ? HostWaits::yes : HostWaits::no);
    if (result != hipSuccess) return result;
  }
  return hipSuccess;
}

PerThreadDefault::PerThreadDefault() { this_thread().per_thread_default = true; }
PerThreadDefault::~PerThreadDefault() { this_thread().per_thread_default = false; }

// Unlike CUDA, ROCm takes even the legacy handle for the thread's own stream.
hipStream_t PerThreadDefault::stream(hipStream_t handle) {
  const bool is_default =
      handle == nullptr || (is_legacy(handle) && releases::knows_legacy_stream.in(rocm()));
  return is_default ? hipStreamPerThread : handle;
}

}  // namespace understudy::mocks::hip
