#pragma once

#include <vector>

#include "conformance/hip/answers.hpp"

namespace understudy::conformance::hip {

using Nodes = std::vector<hipGraphNode_t>;
using OwnedGraph = Owned<hipGraph_t, hipGraphDestroy>;

struct Graph : OwnedGraph {
  Graph() { HIP_OK(hipGraphCreate(out(), 0)); }

  [[nodiscard]] hipError_t try_fill(const Nodes& after, const hipMemsetParams& fill) {
    return hipGraphAddMemsetNode(&latest, *this, after.data(), after.size(), &fill);
  }

  hipGraphNode_t fill(const Nodes& after, const Buffer& buffer, std::uint8_t value) {
    HIP_OK(try_fill(after, rows_of(buffer.data(), 1, value, buffer.size(), 1, buffer.size())));
    return latest;
  }

  hipGraphNode_t copy(const Nodes& after, const Buffer& to, const Buffer& from) {
    HIP_OK(hipGraphAddMemcpyNode1D(&latest, *this, after.data(), after.size(), to.data(),
                                   from.data(), to.size(), hipMemcpyDefault));
    return latest;
  }

  static hipMemsetParams rows_of(void* start, unsigned element_bytes, unsigned value,
                                 std::size_t width, std::size_t rows, std::size_t pitch_bytes) {
    hipMemsetParams fill{};
    fill.dst = start;
    fill.elementSize = element_bytes;
    fill.value = value;
    fill.width = width;
    fill.height = rows;
    fill.pitch = pitch_bytes;
    return fill;
  }

  hipGraphNode_t latest = nullptr;
};

struct Executable : Owned<hipGraphExec_t, hipGraphExecDestroy> {
  explicit Executable(hipGraph_t graph) { HIP_OK(hipGraphInstantiateWithFlags(out(), graph, 0)); }

  void run() const {
    const Stream stream;
    HIP_OK(hipGraphLaunch(*this, stream));
    HIP_OK(hipStreamSynchronize(stream));
  }
};

inline std::size_t node_count(hipGraph_t graph) {
  std::size_t count = 0;
  HIP_OK(hipGraphGetNodes(graph, nullptr, &count));
  return count;
}

inline std::size_t edge_count(hipGraph_t graph) {
  std::size_t count = 0;
  HIP_OK(hipGraphGetEdges(graph, nullptr, nullptr, &count));
  return count;
}

}  // namespace understudy::conformance::hip
