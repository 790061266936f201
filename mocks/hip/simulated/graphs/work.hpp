#pragma once

// What a node does. It is checked when it is given to the node, and again at each launch.

#include <any>
#include <vector>

#include "mocks/hip/simulated/call.hpp"

namespace understudy::mocks::hip {

struct Graph;

/// hipGraphNodeTypeBatchMemOp, which older headers lack.
inline constexpr auto batch_node_type = static_cast<hipGraphNodeType>(14);

struct Work {
  hipGraphNodeType type = hipGraphNodeTypeEmpty;
  std::vector<Command> commands;  // one after the other
  std::any given;                 // the program's description, unless it was captured
  std::optional<hipMemcpyKind> direction;
  hipEvent_t event = nullptr;
  std::shared_ptr<Graph> child;
  std::shared_ptr<machine::Allocation> memory;  // that it allocates or frees
};

/// While it lives, commands may name memory that a graph has yet to allocate.
struct DescribingGraph {
  DescribingGraph() { ++the_machine().memory().graphs_being_described; }
  ~DescribingGraph() { --the_machine().memory().graphs_being_described; }
  DescribingGraph(const DescribingGraph&) = delete;
  DescribingGraph& operator=(const DescribingGraph&) = delete;
};

/// Each ends the call where ROCm would refuse the description.
Work work_of(const hipKernelNodeParams* kernel);
Work work_of(const hipMemcpy3DParms* copy);
Work work_of(const HIP_MEMCPY3D* copy);
Work work_of(const hipMemsetParams* fill);
Work work_of(const hipHostNodeParams* call);
Work work_of(hipGraph_t child);
Work work_of(hipGraphNodeType type, hipEvent_t event);
Work plain_copy(void* dst, const void* src, size_t size, hipMemcpyKind kind);
/// Gives the address in `dptr`.
Work allocation_of(hipMemAllocNodeParams* parameters);
Work free_of(void* pointer);

/// For a command that was given to a capturing stream.
Work work_of(Command command);

/// These describe captured work too.
hipMemcpy3DParms copy_parameters(const Work& work);
hipMemsetParams fill_parameters(const Work& work);

}  // namespace understudy::mocks::hip
