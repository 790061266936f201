// A graph in Graphviz's language.
// Evidence: clr 6.3, hip_graph_internal.hpp.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <fstream>

#include "mocks/hip/simulated/graphs/graph.hpp"
#include "mocks/hip/simulated/memory/pointers.hpp"

namespace understudy::mocks::hip {
namespace {

// By type, with the words that ROCm prints.
constexpr std::array type_names{
    "KERNEL",       "MEMCPY", "MEMSET", "HOST",      "CHILD_GRAPH", "EMPTY", "EVENT_WAIT",
    "EVENT_RECORD", "",       "",       "MEM_ALLOC", "MEM_FREE",    "",      "",
    "BATCH_MEM_OP"};

std::string in_quotes(std::string_view text) {
  std::string result = "\"";
  for (const char each : text) {
    if (each == '"' || each == '\\' || each == '\n') result += '\\';
    result += each == '\n' ? 'n' : each;
  }
  return result + '"';
}

std::string place_of(const Access& access) {
  return access.is_pageable()
             ? "pageable memory"
             : buffer_name(access.allocation, access.region.start - access.allocation_start);
}

std::string label_of(const Node& node, unsigned flags) {
  const Work& work = node.work;
  const auto shows = [&](unsigned flag) {
    return (flags & (flag | hipGraphDebugDotFlagsVerbose)) != 0;
  };
  std::vector<std::string> lines{simulation().name_of(node.handle), type_names.at(work.type)};
  if (work.type == hipGraphNodeTypeKernel) {
    const Launch& launch = *work.commands[0].as<Launch>();
    lines.push_back(launch.kernel_name);
    if (shows(hipGraphDebugDotFlagsKernelNodeParams)) {
      lines.push_back(fmt::format("<<<({}),({}),{}>>>", fmt::join(launch.grid_blocks(), ","),
                                  fmt::join(launch.block_threads, ","), launch.shared_bytes));
    }
  }
  if (work.type == hipGraphNodeTypeMemcpy && !work.commands[0].accesses.empty()) {
    const Access& to = work.commands[0].accesses[0];
    const Access& from = work.commands[0].accesses[1];
    const auto side = [](const Access& each) {
      const Allocation* known = memory().allocation_of(each);
      return !is_device_memory(known) ? 'H' : known->owner == Allocation::Owner::object ? 'A' : 'D';
    };
    lines.push_back(fmt::format("({}to{},{})", side(from), side(to), to.region.size_bytes()));
    if (shows(hipGraphDebugDotFlagsMemcpyNodeParams))
      lines.push_back(place_of(from) + " to " + place_of(to));
  }
  if (work.type == hipGraphNodeTypeMemset) {
    const Access& to = work.commands[0].accesses[0];
    lines.push_back(fmt::format("({},{})", fill_parameters(work).value, to.region.size_bytes()));
    if (shows(hipGraphDebugDotFlagsMemsetNodeParams)) lines.push_back(place_of(to));
  }
  if (work.event != nullptr && shows(hipGraphDebugDotFlagsEventNodeParams))
    lines.push_back(simulation().name_of(address_of(work.event)));
  if (work.memory) lines.push_back(work.memory->name());
  if (shows(hipGraphDebugDotFlagsHandles)) lines.push_back(fmt::format("{:#x}", node.handle));
  return fmt::to_string(fmt::join(lines, "\n"));
}

void print(std::ostream& out, const Graph& graph, unsigned flags) {
  const auto id_of = [](const machine::Object& each) {
    return in_quotes(simulation().name_of(each.handle));
  };
  out << "subgraph cluster_" << graph.handle << " {\nlabel=" << id_of(graph) << ";\n";
  for (const auto& node : graph.nodes) {
    out << id_of(*node) << " [label=" << in_quotes(label_of(*node, flags)) << "];\n";
    for (const Node* later : node->dependents)
      out << id_of(*node) << " -> " << id_of(*later) << ";\n";
  }
  out << "}\n";
  for (const auto& node : graph.nodes) {
    if (node->work.child) print(out, *node->work.child, flags);
  }
}

}  // namespace

hipError_t Runtime::hipGraphDebugDotPrint(hipGraph_t handle, const char* path, unsigned flags) {
  const Graph& graph = graph_of(handle);
  require(path != nullptr);
  std::ofstream file(path);
  file << "digraph dot {\n";
  print(file, graph, flags);
  file << "}\n" << std::flush;
  return file ? hipSuccess : hipErrorOperatingSystem;
}

}  // namespace understudy::mocks::hip
