// A launch of a graph: its nodes are checked against the machine as it is now, and become steps.
// Evidence: clr 5.6.1 to 6.4.3, hip_graph_internal.{hpp,cpp}.

#include <fmt/format.h>

#include "mocks/hip/simulated/graphs/graph.hpp"
#include "mocks/hip/simulated/memory/pointers.hpp"
#include "mocks/hip/simulated/modules/fat_binary.hpp"
#include "mocks/hip/simulated/modules/launch.hpp"
#include "mocks/machine/streams/event.hpp"

namespace understudy::mocks::hip {
namespace {

class GraphLaunch {
 public:
  GraphLaunch(const Executable& executable, machine::Stream& stream)
      : stream_(stream),
        frees_first_((executable.flags & hipGraphInstantiateFlagAutoFreeOnLaunch) != 0) {
    const DescribingGraph describing;
    add_graph(*executable.graph, {});
  }

  /// Nothing has changed until here, so a launch that is refused leaves no trace.
  hipError_t submit() {
    for (const auto& apply : deferred_changes_) apply();
    return wait_status(scheduler().submit_graph(stream_, std::move(steps_)));
  }

 private:
  using Steps = std::vector<std::size_t>;

  std::size_t add_step(const Node& node, Command command, Steps after) {
    command.node = node.handle;
    steps_.push_back({std::move(command), std::move(after)});
    return steps_.size() - 1;
  }

  /// Returns the last step of each node that nothing follows.
  Steps add_graph(const Graph& graph, const Steps& before) {
    std::unordered_map<const Node*, std::size_t> last_step;
    Steps ends = graph.nodes.empty() ? before : Steps{};
    for (const Node* node : graph.in_order()) {
      Steps after = node->dependencies.empty() ? before : Steps{};
      for (const Node* earlier : node->dependencies) after.push_back(last_step[earlier]);
      last_step[node] = add_node(*node, std::move(after));
      if (node->dependents.empty()) ends.push_back(last_step[node]);
    }
    return ends;
  }

  std::size_t add_node(const Node& node, Steps after) {
    const Work& work = node.work;
    if (work.child) return add_step(node, {}, add_graph(*work.child, after));
    if (work.event != nullptr) return add_event(node, std::move(after));
    if (work.type == hipGraphNodeTypeMemAlloc) return add_allocation(node, std::move(after));
    if (work.type == hipGraphNodeTypeMemFree) return add_free(node, std::move(after));
    if (work.commands.empty() || !node.is_enabled) return add_step(node, {}, std::move(after));
    for (const Command& each : work.commands) after = {add_step(node, checked(each), after)};
    return after[0];
  }

  std::size_t add_event(const Node& node, Steps after) {
    const auto event =
        object_of<machine::Event>(node.work.event, hipErrorInvalidValue).shared_from_this();
    if (node.work.type == hipGraphNodeTypeWaitEvent) {
      Command wait;
      if (records_.contains(event.get())) {
        after.push_back(records_[event.get()]);
      } else if (event->latest_record().id != 0) {
        wait.after = {event->latest_record()};
      }
      return add_step(node, std::move(wait), std::move(after));
    }
    const std::size_t step = records_[event.get()] = add_step(node, {}, std::move(after));
    deferred_changes_.emplace_back([this, step, event] {
      steps_[step].command.kind = event->begin_record(timeline(), stream_).kind;
      steps_[step].submitted = [event](const Position& at) { event->end_record(timeline(), at); };
    });
    return step;
  }

  std::size_t add_allocation(const Node& node, Steps after) {
    Allocation& block = *node.work.memory;
    require(frees_first_ || !is_allocated(block));
    is_allocated_[&block] = true;
    deferred_changes_.emplace_back([&block] {
      if (block.state != Allocation::State::alive) memory().revive(block, block.size_bytes());
    });
    return add_step(node, {Allocate{}, {block.write_of_all()}}, std::move(after));
  }

  std::size_t add_free(const Node& node, Steps after) {
    Allocation& block = *node.work.memory;
    require_allocated(block, Rule::bad_free, "frees");
    is_allocated_[&block] = false;
    deferred_changes_.emplace_back([&block] { memory().free_on_stream(block); });
    const std::size_t step = add_step(node, {Free{}, {block.write_of_all()}}, std::move(after));
    steps_[step].submitted = [&block](const Position& at) { block.block.freed_at = at; };
    return step;
  }

  /// At this point of the launch.
  [[nodiscard]] bool is_allocated(const Allocation& block) const {
    const auto known = is_allocated_.find(&block);
    return known != is_allocated_.end() ? known->second : block.state == Allocation::State::alive;
  }

  void require_allocated(const Allocation& block, Rule rule, const char* verb) const {
    if (is_allocated(block)) return;
    throw ApiError{
        reject(hipErrorInvalidValue, rule,
               fmt::format("a node {} {}, which is not allocated at that point of the graph", verb,
                           block.name()),
               block.freed.name().empty() ? block.created : block.freed)};
  }

  Command checked(Command command) const {
    for (Access& access : command.accesses) {
      access = checked_access(access.region, access.writes ? Use::write : Use::read);
      const Allocation* block = memory().allocation_of(access);
      require(block != nullptr || command.as<Fill>() == nullptr);
      if (block != nullptr)
        require_allocated(*block, Rule::use_after_free, access.writes ? "writes" : "reads");
    }
    auto* kernel = std::get_if<Launch>(&command.kind);
    if (kernel == nullptr) return command;
    std::vector<void*> pointers;
    for (auto& value : kernel->arguments) pointers.push_back(value.data());
    const auto widened = [](const auto& axes) { return Extent{axes[0], axes[1], axes[2]}; };
    const LaunchRequest request{.grid_threads = widened(kernel->grid_threads),
                                .block_threads = widened(kernel->block_threads),
                                .shared_bytes = kernel->shared_bytes,
                                .parameters = pointers.data(),
                                .is_cooperative = kernel->is_cooperative};
    const Function& function = function_named(kernel->function, stream_.device, Purpose::launch);
    return command_of(function, accepted_launch(function, stream_.device, request));
  }

  machine::Stream& stream_;
  bool frees_first_;
  std::vector<GraphStep> steps_;
  std::vector<std::function<void()>> deferred_changes_;
  std::unordered_map<const machine::Event*, std::size_t> records_;
  std::unordered_map<const Allocation*, bool> is_allocated_;
};

}  // namespace

hipError_t Runtime::hipGraphLaunch(hipGraphExec_t handle, hipStream_t stream_handle) {
  const auto executable = executable_of(handle).shared_from_this();
  const auto stream = stream_of(stream_handle).shared_from_this();
  const hipError_t result = GraphLaunch(*executable, *stream).submit();
  executable->latest_launch = stream->latest;
  return result;
}

}  // namespace understudy::mocks::hip
