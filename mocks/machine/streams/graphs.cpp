#include "mocks/machine/streams/graphs.hpp"

#include <algorithm>

#include "mocks/machine/streams/scheduler.hpp"

namespace understudy::mocks::machine {
namespace {

/// It lacks the steps of a circle, and those after one.
std::vector<std::size_t> in_order_of_waits(const std::vector<Step>& steps) {
  std::vector<std::vector<std::size_t>> followers(steps.size());
  std::vector<std::size_t> open_waits(steps.size());
  std::vector<std::size_t> order;
  for (std::size_t step = 0; step < steps.size(); ++step) {
    for (const std::size_t earlier : steps[step].after) followers[earlier].push_back(step);
    open_waits[step] = steps[step].after.size();
    if (open_waits[step] == 0) order.push_back(step);
  }
  for (std::size_t next = 0; next < order.size(); ++next) {
    for (const std::size_t follower : followers[order[next]]) {
      if (--open_waits[follower] == 0) order.push_back(follower);
    }
  }
  return order;
}

bool touches_pageable_memory(const Work& work) {
  return std::ranges::any_of(work.accesses, [](const Access& each) { return !each.allocation; });
}

}  // namespace

bool Executable::take_steps_of(const Graph& graph) {
  graph_ = graph.handle;
  steps_ = graph.steps;
  order_ = in_order_of_waits(steps_);
  assign_lanes();
  return order_.size() == steps_.size();
}

Step* Executable::step_of(const Node& node) {
  return node.graph == graph_ && node.last_step < steps_.size() ? &steps_[node.last_step] : nullptr;
}

// A step continues the lane of one that it waits for, unless another has done so.
void Executable::assign_lanes() {
  lane_of_.resize(steps_.size());
  std::vector<bool> continued(steps_.size());
  for (const std::size_t step : order_) {
    const std::vector<std::size_t>& after = steps_[step].after;
    const auto open =
        std::ranges::find_if(after, [&](std::size_t each) { return !continued[each]; });
    if (open == after.end()) {
      lane_of_[step] = lane_count_++;
    } else {
      lane_of_[step] = lane_of_[*open];
      continued[*open] = true;
    }
  }
}

std::vector<std::shared_ptr<Stream>> Executable::lanes_for(Objects& objects, Stream& stream) {
  auto& branches = branches_by_device_[stream.device];
  while (branches.size() + 1 < lane_count_) {
    branches.push_back(objects.create<Branch>(stream.device, std::nullopt));
    branches.back()->blocking = false;
  }
  std::vector<std::shared_ptr<Stream>> lanes{stream.shared_from_this()};
  lanes.insert(lanes.end(), branches.begin(), branches.end());
  return lanes;
}

bool Executable::launch(Machine& machine, Stream& stream) {
  // Another thread may destroy this while the lock is let go, so all is read first.
  struct Planned {
    std::size_t step;
    std::size_t lane;
    std::vector<std::size_t> after;
    Work work;
  };
  std::vector<Planned> plan;
  for (const std::size_t index : order_) {
    const Step& step = steps_[index];
    plan.push_back({index, lane_of_[index], step.after,
                    step.make_work ? step.make_work(stream.device) : Work{}});
  }
  const auto lanes = lanes_for(machine.objects(), stream);

  Scheduler& scheduler = machine.scheduler();
  const auto start = scheduler.submit(stream, {});
  std::vector<std::shared_ptr<Operation>> submitted(plan.size());
  std::vector<std::shared_ptr<Operation>> lane_ends(lanes.size(), start);
  std::vector<std::shared_ptr<Operation>> pageable;
  for (auto& [step, lane, after, work] : plan) {
    for (const std::size_t earlier : after) {
      const Operation& operation = *submitted[earlier];
      if (&operation != lane_ends[lane].get()) scheduler.submit(*lanes[lane], {}, &operation);
    }
    const bool host_waits = touches_pageable_memory(work);
    submitted[step] = lane_ends[lane] =
        scheduler.submit(*lanes[lane], std::move(work), start.get());
    if (host_waits) pageable.push_back(submitted[step]);
  }
  for (std::size_t lane = 1; lane < lanes.size(); ++lane) {
    scheduler.submit(stream, {}, lane_ends[lane].get());
  }

  // As with any copy of pageable memory, which the caller may give up on return.
  const auto has_run = [&](const auto& operation) { return scheduler.wait(*operation); };
  if (std::ranges::all_of(pageable, has_run)) return true;
  for (const auto& operation : pageable) operation->work.effect = nullptr;
  return false;
}

void Executable::destroy(Objects& objects) {
  for (const auto& [ordinal, branches] : branches_by_device_) {
    for (const auto& branch : branches) objects.destroy(*branch);
  }
  objects.destroy(*this);
}

}  // namespace understudy::mocks::machine
