#include "mocks/machine/streams/timeline.hpp"

#include <algorithm>

#include "harness/runtime/trace.hpp"
#include "mocks/machine/host/sleeps.hpp"
#include "mocks/machine/kernels/running_kernel.hpp"

namespace understudy::mocks::machine {
namespace {

// Work runs late, but is timed as if it had run as early as it could. The figures are guesses.
constexpr std::uint64_t submission_ns = 1'000;
constexpr std::uint64_t latency_ns = 3'000;

/// Whether a CPU may learn from it that the work before it is done: a callback, or a flag.
bool may_be_a_signal(const Operation& operation, const Memory& memory) {
  const Command& command = operation.command;
  if (!operation.host_can_notice || !command.moves_bytes()) return is_host_code(command);
  if (command.accesses[0].region.size_bytes() > largest_flag_bytes) return false;
  const Allocation* target =
      operation.is_shared ? memory.allocation_of(command.accesses[0]) : nullptr;
  return target == nullptr || target->mapping.host_access;
}

}  // namespace

Timeline::Timeline(std::size_t devices, const Objects& objects, Memory& memory,
                   checker::Checker& checker, Watch& watch, SharedWork& shared_work,
                   std::uint64_t seed)
    : objects_(objects),
      memory_(memory),
      checker_(checker),
      watch_(watch),
      shared_work_(shared_work),
      seed_(seed),
      slept_ns_(host::slept_ns()) {
  for (int ordinal = 0; devices_.size() < devices; ++ordinal) {
    const auto stream = std::make_shared<Stream>();
    stream->handle = Objects::null_stream_handle(ordinal);
    stream->device = ordinal;
    stream->role = Stream::Role::null;
    devices_.push_back({stream});
  }
}

Position Timeline::append(Stream& stream, Command&& command) {
  for (Position& each : implied_waits(stream)) command.after.push_back(std::move(each));
  if (!is_settled(stream.latest)) command.after.push_back(stream.latest);
  stream.latest = add(stream, std::move(command));

  DeviceStreams& device = devices_[stream.device];
  device.used.add(stream);
  if (stream.blocking && stream.role != Stream::Role::null) device.ahead_of_null.add(stream);
  return stream.latest;
}

Positions Timeline::append_graph(Stream& stream, std::vector<GraphStep> steps) {
  const Position start = append(stream, {});
  Positions added(steps.size());
  Positions pageable;
  std::vector<bool> is_followed(steps.size());
  for (std::size_t index = 0; index < steps.size(); ++index) {
    auto& [command, after, submitted] = steps[index];
    if (after.empty()) command.after.push_back(start);
    for (const std::size_t earlier : after) {
      command.after.push_back(added[earlier]);
      is_followed[earlier] = true;
    }
    const bool is_pageable = std::ranges::any_of(command.accesses, &Access::is_pageable);
    added[index] = add(stream, std::move(command));
    if (submitted) submitted(added[index]);
    if (is_pageable) pageable.push_back(added[index]);
  }
  Command end;
  for (std::size_t index = 0; index < steps.size(); ++index) {
    if (!is_followed[index]) end.after.push_back(added[index]);
  }
  append(stream, std::move(end));
  return pageable;
}

std::uint64_t Timeline::now_ns() {
  const std::uint64_t slept_ns = host::slept_ns();
  return now_ns_ += slept_ns - std::exchange(slept_ns_, slept_ns);
}

bool Timeline::hold(Stream& stream, bool held) {
  if (std::exchange(stream.held, held) == held) return false;
  gates_ += held ? 1 : -1;
  return true;
}

Position Timeline::add(Stream& stream, Command&& command) {
  command.stream = stream.handle;
  if (command.as<Marker>() == nullptr) command.call = findings::CallSite::here();
  if (command.runs_code()) command.accesses = guess_host_accesses(*command.as<Launch>(), memory_);
  checker_.submitted(command);
  last_id_ = command.position.id;

  now_ns_ += submission_ns;
  std::uint64_t starts_at_ns = now_ns() + latency_ns;
  for (const Position& earlier : command.after) {
    starts_at_ns = std::max(starts_at_ns, ends_at_ns(earlier.id));
  }
  const std::uint64_t end_ns = starts_at_ns + duration_ns(command);
  stream.pending.push_back(last_id_);
  Page& page = pages_[last_id_ / Page::size];
  page.pending.set(last_id_ % Page::size);
  Operation& operation = page.operations[last_id_ % Page::size].emplace(
      std::move(command), stream.shared_from_this(), end_ns);
  const Command& added = operation.command;
  if (added.moves_bytes() || added.runs_code()) {
    operation.memory.reserve(added.accesses.size());
    for (const Access& each : added.accesses) operation.memory.push_back(memory_.view_of(each));
  }
  operation.host_can_notice = is_host_code(added) || added.runs_code() ||
                              added.as<IpcRecord>() != nullptr ||
                              added.as<ValueWait>() != nullptr ||
                              (added.moves_bytes() && operation.memory[0].host_can_poll);
  noticeable_ += operation.host_can_notice ? 1 : 0;
  operation.may_be_gated = gates_ > 0;
  operation.is_gate = is_host_code(added) || added.as<IpcWait>() != nullptr ||
                      added.as<ValueWait>() != nullptr ||
                      (added.runs_code() && !added.accesses.empty());
  kernels_ += added.runs_code() ? 1 : 0;
  gates_ += operation.is_gate ? 1 : 0;
  watch_.submitted(operation);
  shared_work_.submitted(operation);
  return added.position;
}

Positions Timeline::implied_waits(const Stream& stream) {
  DeviceStreams& device = devices_[stream.device];
  const Position& null = device.null_stream->latest;
  if (stream.role == Stream::Role::null) return unsettled(device.ahead_of_null, null.id);
  if (stream.blocking && null.id > stream.latest.id && !is_settled(null)) return {null};
  return {};
}

// The null stream's rules hold for a wait too, however early its event happened to finish.
bool Timeline::is_worth_waiting(const Stream& stream, const Position& earlier) {
  return earlier.id != 0 && (!is_settled(earlier) || !implied_waits(stream).empty());
}

bool Timeline::is_settled(const Position& command) {
  return checker_.host_has_waited_for(command) && pending(command.id) == nullptr;
}

Positions Timeline::unsettled(StreamSet& streams, CommandId covered) {
  Positions result;
  std::erase_if(streams.members, [&](const auto& member) {
    Stream& stream = *member.second;
    stream.*streams.is_member = stream.latest.id > covered && !is_settled(stream.latest);
    if (stream.*streams.is_member) result.push_back(stream.latest);
    return !(stream.*streams.is_member);
  });
  return result;
}

void Timeline::forget(const Stream& stream) {
  devices_[stream.device].used.members.erase(stream.handle);
  devices_[stream.device].ahead_of_null.members.erase(stream.handle);
}

Positions Timeline::work_of(const Stream& stream) {
  Positions work = stream.role == Stream::Role::null ? implied_waits(stream) : Positions{};
  work.push_back(stream.latest);
  return work;
}

Positions Timeline::pending_where(const std::function<bool(const Operation&)>& wanted) const {
  Positions result;
  for (const auto& [number, page] : pages_) {
    for (const std::optional<Operation>& each : page.operations) {
      if (each && wanted(*each)) result.push_back(each->command.position);
    }
  }
  return result;
}

/// Adds each that is needed for them, once, breadth first. False as soon as `go_on` is for one.
template <class Function>
bool Timeline::search_back(const Positions& commands, PooledVector<CommandId>& needed,
                           Function go_on) {
  ++searches_;
  for (std::size_t done = 0;; ++done) {
    for (const Position& each : done == 0 ? commands : pending(needed[done - 1])->command.after) {
      Operation* operation = pending(each.id);
      if (operation == nullptr || std::exchange(operation->search, searches_) == searches_)
        continue;
      if (!go_on(*operation)) return false;
      needed.push_back(each.id);
    }
    if (done == needed.size()) return true;
  }
}

PooledVector<CommandId> Timeline::needed_for(const Positions& commands) {
  PooledVector<CommandId> needed;
  search_back(commands, needed, [](const Operation&) { return true; });
  return needed;
}

bool Timeline::needs_only_old_markers(const Positions& commands) {
  PooledVector<CommandId> needed;
  return search_back(commands, needed, [&](const Operation& operation) {
    return operation.command.as<Marker>() != nullptr && operation.ends_at_ns <= now_ns();
  });
}

// Each command's turn comes a drawn delay after the turns of all that it waits for. Very many are
// shuffled in batches, oldest first, since they would not fit the CPU's cache at once.
void Timeline::shuffle(PooledVector<CommandId>& commands, Chooser& chooser) {
  constexpr std::uint32_t longest_delay = 1 << 20;
  constexpr std::uint64_t batch = 256;
  if (commands.size() < 2) return;
  std::ranges::stable_sort(commands);  // the faster one, for long runs that are in order
  std::vector<std::pair<std::uint64_t, CommandId>> turns;
  turns.reserve(commands.size());
  for (const CommandId id : commands) {
    Operation& operation = *pending(id);
    operation.turn = turns.size() / batch * batch * longest_delay;
    for (const Position& each : operation.command.after) {
      if (const Operation* earlier = pending(each.id)) {
        operation.turn = std::max(operation.turn, earlier->turn);
      }
    }
    turns.emplace_back(operation.turn += chooser.below(longest_delay), id);
  }
  std::ranges::sort(turns);
  std::ranges::transform(turns, commands.begin(), [](const auto& each) { return each.second; });
}

Operation* Timeline::pending(CommandId command) {
  const auto page = pages_.find(command / Page::size);
  if (page == pages_.end() || !page->second.pending[command % Page::size]) return nullptr;
  return &*page->second.operations[command % Page::size];
}

std::uint64_t Timeline::ends_at_ns(CommandId command) {
  const Operation* operation = pending(command);
  return operation != nullptr ? operation->ends_at_ns : now_ns_;
}

bool Timeline::can_start(const Operation& operation) {
  const Command& command = operation.command;
  const auto is_pending = [&](const Position& earlier) { return pending(earlier.id) != nullptr; };
  if (operation.running || operation.stream->held) return false;
  if (std::ranges::any_of(command.after, is_pending)) return false;
  if (command.as<HostFunction>() != nullptr) return running_callback_ == nullptr;
  return command.as<IpcWait>() == nullptr || is_over(*command.as<IpcWait>(), command.call);
}

void Timeline::begin(Operation& operation) {
  const Command& command = operation.command;
  if (trace::is_on() && !command.call.name().empty()) {
    const std::string node = command.node != 0 ? objects_.name_of(command.node) + " of " : "";
    trace::work(objects_.name_of(command.stream), node + command.call.text());
  }
  watch_.starts(operation);
  if (operation.is_shared) shared_work_.starts(operation);
  // From here on we see neither the CPU's loads nor what another process tells it, so what the host
  // could notice counts as waited for. For a kernel, that depends on what it writes.
  if (operation.host_can_notice && !command.runs_kernel() && command.as<ValueWait>() == nullptr)
    checker_.host_waited_for(command.position);
  if (may_be_a_signal(operation, memory_)) shared_work_.host_waited();
}

Timeline::Started Timeline::start(Operation& operation) {
  const Command& command = operation.command;
  if (!operation.kernel) begin(operation);
  if (command.runs_code() || command.as<ValueWait>() != nullptr) return run_kernel(operation);
  operation.running = true;
  if (command.as<HostFunction>() != nullptr) running_callback_ = &operation;
  if (is_host_code(command)) return Started::host_code;
  execute(operation, memory_);
  finish(operation);
  return Started::finished;
}

Timeline::Started Timeline::run_kernel(Operation& operation) {
  using State = RunningKernel::State;
  if (!operation.kernel) {
    const std::uint64_t start_ns =
        std::max(now_ns(), operation.ends_at_ns - duration_ns(operation.command));
    operation.kernel =
        RunningKernel::start(operation.command, operation.stream->device,
                             {memory_, checker_, watch_, shared_work_, seed_}, start_ns);
  }
  const State state = operation.kernel->run();
  operation.is_waiting = state == State::waiting;
  if (state == State::busy) return Started::busy;
  if (state == State::waiting) return Started::waiting;
  has_failure_ |= state == State::failed;
  now_ns_ += operation.kernel->elapsed_ns();
  spun_ns_ += operation.kernel->elapsed_ns();
  finish(operation);
  return Started::finished;
}

void Timeline::finish(Operation& operation) {
  Stream& stream = *operation.stream;
  const CommandId id = operation.command.position.id;
  if (running_callback_ == &operation) running_callback_ = nullptr;
  if (stream.pending.front() == id) {
    stream.pending.pop_front();
  } else {  // a branch of a graph
    stream.pending.erase(std::ranges::lower_bound(stream.pending, id));
  }
  if (stream.pending.empty()) stream.not_ready_answers = -1;
  now_ns_ = std::max(now_ns(), operation.ends_at_ns);
  kernels_ -= operation.command.runs_code() ? 1 : 0;
  gates_ -= operation.is_gate ? 1 : 0;
  noticeable_ -= operation.host_can_notice ? 1 : 0;
  if (const auto* marker = operation.command.as<Marker>(); marker != nullptr && marker->delay_ns)
    *marker->delay_ns = spun_ns_ - *marker->delay_ns;
  checker_.finished(operation.command);
  Page& page = pages_.at(id / Page::size);
  page.operations[id % Page::size].reset();
  const bool has_all_ids = id / Page::size < (last_id_ + 1) / Page::size;
  if (page.pending.reset(id % Page::size).none() && has_all_ids) pages_.erase(id / Page::size);
}

}  // namespace understudy::mocks::machine
