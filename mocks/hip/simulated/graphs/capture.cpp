// Stream capture.
// Evidence: clr 6.3, hip_graph.cpp, hip_internal.hpp, hip_stream.cpp and hip_event.cpp.

#include "mocks/hip/simulated/graphs/capture.hpp"

#include <fmt/format.h>

#include <thread>

#include "harness/support/containers.hpp"
#include "mocks/hip/simulated/graphs/graph.hpp"

namespace understudy::mocks::hip {
namespace {

using machine::Stream;
using Nodes = std::vector<hipGraphNode_t>;

struct Capture {
  std::shared_ptr<Graph> graph;
  bool owns_graph = false;
  std::uint64_t id = 0;
  hipStreamCaptureMode mode{};
  Handle origin = 0;
  std::thread::id thread = std::this_thread::get_id();
  findings::CallSite began = findings::CallSite::here();
  bool is_spoiled = false;
  std::map<hipGraphNode_t, Handle> forked;  // the nodes that other streams added, with the stream
  std::map<Handle, Nodes> events;           // what each follows
};

struct CapturingStream {
  std::shared_ptr<Stream> stream;
  std::shared_ptr<Capture> capture;
  Nodes last;  // what its next node depends on
};

struct Captures {
  Captures() = default;
  ~Captures() { capturing_streams = 0; }
  Captures(const Captures&) = delete;
  Captures& operator=(const Captures&) = delete;

  std::map<Handle, CapturingStream> streams;
  std::uint64_t last_id = 0;
};

struct ThreadMode {
  hipStreamCaptureMode mode = hipStreamCaptureModeGlobal;
};

auto& streams_in_capture() { return simulation().state<Captures>().streams; }
CapturingStream& state_of(const Stream& stream) { return streams_in_capture().at(stream.handle); }

void join(Stream& stream, std::shared_ptr<Capture> capture) {
  streams_in_capture()[stream.handle] = {stream.shared_from_this(), std::move(capture)};
  stream.is_capturing = true;
  ++capturing_streams;
  ++the_machine().memory().graphs_being_described;
}

void drop(Stream& stream) {
  stream.is_capturing = false;
  --capturing_streams;
  --the_machine().memory().graphs_being_described;
  streams_in_capture().erase(Handle{stream.handle});
}

/// Unless the program gets the graph, that goes too.
void end(const std::shared_ptr<Capture>& capture, bool is_whole) {
  for (const auto& [handle, each] : std::map(streams_in_capture())) {
    if (each.capture == capture) drop(*each.stream);
  }
  if (!is_whole && capture->owns_graph) capture->graph->destroy();
}

void spoil(Capture& capture, std::string_view why) {
  if (std::exchange(capture.is_spoiled, true)) return;
  (void)reject(
      hipSuccess, Rule::spoiled_capture,
      fmt::format("spoils the capture on {}: {}", simulation().name_of(capture.origin), why),
      capture.began);
}

/// Ends the call if there is any.
void spoil_each(const std::function<bool(const Capture&)>& is_hit, hipError_t error,
                std::string_view why) {
  bool has_any = false;
  for (const auto& [handle, each] : streams_in_capture()) {
    if (!is_hit(*each.capture)) continue;
    spoil(*each.capture, why);
    has_any = true;
  }
  require(!has_any, error);
}

/// Whether the modes of the capture and of this thread forbid calls that may wait.
bool binds_this_thread(const Capture& capture) {
  const hipStreamCaptureMode own = simulation().thread_state<ThreadMode>().mode;
  if (own == hipStreamCaptureModeRelaxed || capture.mode == hipStreamCaptureModeRelaxed)
    return false;
  return capture.thread == std::this_thread::get_id() ||
         (own == hipStreamCaptureModeGlobal && capture.mode == hipStreamCaptureModeGlobal);
}

void refuse_unless_relaxed() {
  spoil_each(binds_this_thread, hipErrorStreamCaptureUnsupported,
             "only the relaxed mode allows this call meanwhile");
}

constexpr auto need_relaxed_mode = std::to_array<std::string_view>({"hipMalloc",
                                                                    "hipMallocPitch",
                                                                    "hipMemAllocPitch",
                                                                    "hipMalloc3D",
                                                                    "hipHostMalloc",
                                                                    "hipHostAlloc",
                                                                    "hipMallocHost",
                                                                    "hipMemAllocHost",
                                                                    "hipFree",
                                                                    "hipHostFree",
                                                                    "hipFreeHost",
                                                                    "hipHostRegister",
                                                                    "hipHostUnregister",
                                                                    "hipMallocArray",
                                                                    "hipMalloc3DArray",
                                                                    "hipArrayCreate",
                                                                    "hipArray3DCreate",
                                                                    "hipFreeArray",
                                                                    "hipArrayDestroy",
                                                                    "hipArrayGetInfo",
                                                                    "hipArrayGetDescriptor",
                                                                    "hipArray3DGetDescriptor",
                                                                    "hipMallocMipmappedArray",
                                                                    "hipMipmappedArrayCreate",
                                                                    "hipFreeMipmappedArray",
                                                                    "hipMipmappedArrayDestroy",
                                                                    "hipGetMipmappedArrayLevel"});

constexpr auto use_null_stream = std::to_array<std::string_view>({"hipMemcpy",
                                                                  "hipMemcpyHtoD",
                                                                  "hipMemcpyDtoH",
                                                                  "hipMemcpyDtoD",
                                                                  "hipMemcpyToSymbol",
                                                                  "hipMemcpyFromSymbol",
                                                                  "hipMemcpy2D",
                                                                  "hipMemcpyParam2D",
                                                                  "hipMemcpy3D",
                                                                  "hipDrvMemcpy3D",
                                                                  "hipMemcpyToArray",
                                                                  "hipMemcpyFromArray",
                                                                  "hipMemcpy2DToArray",
                                                                  "hipMemcpy2DFromArray",
                                                                  "hipMemcpy2DArrayToArray",
                                                                  "hipMemcpyHtoA",
                                                                  "hipMemcpyAtoH",
                                                                  "hipMemcpyAtoA",
                                                                  "hipMemcpyDtoA",
                                                                  "hipMemset",
                                                                  "hipMemsetD8",
                                                                  "hipMemsetD16",
                                                                  "hipMemsetD32",
                                                                  "hipMemset2D",
                                                                  "hipMemset3D"});

/// Null unless its latest record was captured, and that capture goes on.
std::shared_ptr<Capture> capture_holding(const machine::Event& event) {
  for (const auto& [handle, each] : streams_in_capture()) {
    if (each.capture->events.contains(event.handle)) return each.capture;
  }
  return nullptr;
}

/// That of the event's latest record which was not captured. Null for the null stream.
const Stream* stream_of_record(const machine::Event& event) {
  return the_machine().objects().find<Stream>(pointer_to(event.created_stream));
}

/// The stream of a node that the origin's last ones do not follow. 0 for none.
Handle unjoined_stream(const CapturingStream& origin) {
  for (const auto& [handle, stream] : origin.capture->forked) {
    const Node* node = the_machine().objects().find<Node>(handle);
    if (node != nullptr && node->dependents.empty() && !contains(origin.last, handle))
      return stream;
  }
  return 0;
}

void require_mode(hipStreamCaptureMode mode) {
  require(static_cast<unsigned>(mode) <= hipStreamCaptureModeRelaxed);
}

hipError_t begin_capture(hipStream_t handle, hipStreamCaptureMode mode, Graph* graph, Nodes after) {
  Stream& stream = stream_of(handle);
  require(stream.role != Stream::Role::null, hipErrorStreamCaptureUnsupported);
  require_mode(mode);
  require(!stream.is_capturing, hipErrorIllegalState);
  join(stream, std::make_shared<Capture>(
                   Capture{.graph = graph != nullptr ? graph->shared_from_this()
                                                     : the_machine().objects().create<Graph>(
                                                           stream.device, Rule::leak_graph),
                           .owns_graph = graph == nullptr,
                           .id = ++simulation().state<Captures>().last_id,
                           .mode = mode,
                           .origin = stream.handle}));
  state_of(stream).last = std::move(after);
  return hipSuccess;
}

}  // namespace

constinit std::size_t capturing_streams = 0;

void check_during_capture(std::string_view function) {
  if (function.ends_with("_spt")) function.remove_suffix(4);
  const auto all = [](const Capture&) { return true; };
  if (contains(need_relaxed_mode, function)) refuse_unless_relaxed();
  if (contains(use_null_stream, function))
    spoil_each(all, hipErrorStreamCaptureImplicit,
               "ROCm allows no synchronous copy or fill meanwhile, on any thread");
  if (function == "hipDeviceSynchronize")
    spoil_each(all, hipErrorStreamCaptureUnsupported,
               "ROCm allows no wait for a device meanwhile, on any thread");
}

hipError_t refuse_in_capture(const Stream& stream) {
  spoil(*state_of(stream).capture, "a capturing stream cannot take this call");
  return hipErrorStreamCaptureUnsupported;
}

void check_wait_during_capture(const Stream& stream) {
  if (stream.is_capturing) throw ApiError{refuse_in_capture(stream)};
  if (stream.role != Stream::Role::null) refuse_unless_relaxed();
}

void check_wait_during_capture(const machine::Event& event, bool only_asks) {
  const Stream* stream = stream_of_record(event);
  if (const auto capture = capture_holding(event)) {
    spoil(*capture,
          simulation().name_of(event.handle) + " was recorded in it, and stands for no work yet");
    throw ApiError{hipErrorCapturedEvent};
  }
  if (stream != nullptr && stream->is_capturing) {
    spoil(*state_of(*stream).capture,
          "ROCm takes " + simulation().name_of(event.handle) +
              " for a part of it, since the stream of its record is capturing now");
    throw ApiError{hipErrorCapturedEvent};
  }
  if (stream != nullptr && !only_asks) refuse_unless_relaxed();
}

void spoil_capture_into(const Graph& graph) {
  if (capturing_streams == 0) return;
  for (const auto& [handle, each] : streams_in_capture()) {
    if (each.capture->graph.get() == &graph) spoil(*each.capture, "it destroys its graph");
  }
}

hipError_t capture(Stream& stream, Work work) {
  auto& [own, capture, last] = state_of(stream);
  std::erase_if(last, [](hipGraphNode_t each) {
    return the_machine().objects().find<Node>(each) == nullptr;
  });
  if (capture->is_spoiled) {
    if (work.type == hipGraphNodeTypeMemAlloc) the_machine().memory().release_block(*work.memory);
    return hipErrorStreamCaptureInvalidated;
  }
  const Node& added =
      capture->graph->add(std::move(work), nodes_in(*capture->graph, last.data(), last.size()));
  last = {handle_of<hipGraphNode_t>(added)};
  if (stream.handle != capture->origin) capture->forked[last[0]] = stream.handle;
  return hipSuccess;
}

hipError_t capture(Stream& stream, Command&& command) {
  return capture(stream, work_of(std::move(command)));
}

bool capture_record(const machine::Event& event, const Stream& stream) {
  if (const auto earlier = capture_holding(event)) earlier->events.erase(event.handle);
  if (stream.is_capturing) state_of(stream).capture->events[event.handle] = state_of(stream).last;
  return stream.is_capturing;
}

bool capture_wait(const machine::Event& event, Stream& stream) {
  const auto capture = capture_holding(event);
  if (!capture) {
    const Stream* recorder = stream_of_record(event);
    require(recorder == nullptr || !recorder->is_capturing, hipErrorStreamCaptureIsolation);
    return false;
  }
  require(stream.role != Stream::Role::null, hipErrorInvalidHandle);
  if (!stream.is_capturing) join(stream, capture);
  if (state_of(stream).capture != capture) {
    spoil(*state_of(stream).capture, "it waits for an event of another capture");
    throw ApiError{hipErrorStreamCaptureMerge};
  }
  for (hipGraphNode_t each : capture->events[event.handle]) add_once(state_of(stream).last, each);
  return true;
}

void leave_capture(Stream& stream) {
  const auto capture = state_of(stream).capture;
  capture->origin == stream.handle ? end(capture, false) : drop(stream);
}

hipError_t Runtime::hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode mode) {
  return begin_capture(stream, mode, nullptr, {});
}

#ifdef UNDERSTUDY_HIP_HAS_hipStreamBeginCaptureToGraph
hipError_t Runtime::hipStreamBeginCaptureToGraph(hipStream_t stream, hipGraph_t handle,
                                                 const hipGraphNode_t* after,
                                                 const hipGraphEdgeData* edges, size_t count,
                                                 hipStreamCaptureMode mode) {
  require(edges == nullptr, hipErrorNotSupported);
  Graph& graph = graph_of(handle);
  require(after == nullptr || count != 0);
  nodes_in(graph, after, count);
  return begin_capture(stream, mode, &graph, {after, after + count});
}
#endif

hipError_t Runtime::hipStreamEndCapture(hipStream_t handle, hipGraph_t* graph) {
  require(graph != nullptr);
  const Stream& stream = stream_of(handle);
  require(stream.is_capturing, hipErrorIllegalState);
  const auto capture = state_of(stream).capture;
  require(capture->origin == stream.handle, hipErrorStreamCaptureUnmatched);
  require(
      capture->mode == hipStreamCaptureModeRelaxed || capture->thread == std::this_thread::get_id(),
      hipErrorStreamCaptureWrongThread);
  hipError_t result = capture->is_spoiled ? hipErrorStreamCaptureInvalidated : hipSuccess;
  if (const Handle unjoined = unjoined_stream(state_of(stream));
      unjoined != 0 && result == hipSuccess) {
    spoil(*capture, "it has not waited for the last work of " + simulation().name_of(unjoined));
    result = hipErrorStreamCaptureUnjoined;
  }
  *graph = result == hipSuccess ? handle_of<hipGraph_t>(*capture->graph) : nullptr;
  end(capture, result == hipSuccess);
  return result;
}

hipError_t Runtime::hipStreamGetCaptureInfo_v2(hipStream_t handle, hipStreamCaptureStatus* status,
                                               unsigned long long* id, hipGraph_t* graph,
                                               const hipGraphNode_t** nodes, size_t* count) {
  require(status != nullptr);
  const Stream& stream = stream_of(handle);
  if (stream.role == Stream::Role::null && capturing_streams != 0) {
    require(std::ranges::none_of(streams_in_capture(),
                                 [](const auto& each) { return each.second.stream->blocking; }),
            hipErrorStreamCaptureImplicit);
  }
  *status = !stream.is_capturing                   ? hipStreamCaptureStatusNone
            : state_of(stream).capture->is_spoiled ? hipStreamCaptureStatusInvalidated
                                                   : hipStreamCaptureStatusActive;
  if (*status != hipStreamCaptureStatusActive) return hipSuccess;
  const CapturingStream& state = state_of(stream);
  if (id != nullptr) *id = state.capture->id;
  if (graph != nullptr) *graph = handle_of<hipGraph_t>(*state.capture->graph);
  if (nodes != nullptr) *nodes = state.last.data();
  if (count != nullptr) *count = state.last.size();
  return hipSuccess;
}

hipError_t Runtime::hipStreamGetCaptureInfo(hipStream_t stream, hipStreamCaptureStatus* status,
                                            unsigned long long* id) {
  return hipStreamGetCaptureInfo_v2(stream, status, id, nullptr, nullptr, nullptr);
}

hipError_t Runtime::hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus* status) {
  return hipStreamGetCaptureInfo(stream, status, nullptr);
}

hipError_t Runtime::hipStreamUpdateCaptureDependencies(hipStream_t handle, hipGraphNode_t* nodes,
                                                       size_t count, unsigned flags) {
  const Stream& stream = stream_of(handle);
  require(stream.is_capturing, hipErrorIllegalState);
  CapturingStream& state = state_of(stream);
  require(flags <= hipStreamSetCaptureDependencies && count <= state.capture->graph->nodes.size());
  require(count == 0 || nodes != nullptr);
  const Nodes given(nodes, nodes + count);
  for (hipGraphNode_t each : given) nodes_in(*state.capture->graph, &each, 1);
  if (flags == hipStreamSetCaptureDependencies) {
    for (hipGraphNode_t each : std::exchange(state.last, {})) state.capture->forked.erase(each);
  }
  for (hipGraphNode_t each : given) add_once(state.last, each);
  return hipSuccess;
}

hipError_t Runtime::hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode* mode) {
  require(mode != nullptr);
  require_mode(*mode);
  std::swap(*mode, simulation().thread_state<ThreadMode>().mode);
  return hipSuccess;
}

}  // namespace understudy::mocks::hip
