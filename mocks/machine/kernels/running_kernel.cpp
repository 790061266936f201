#include "mocks/machine/kernels/running_kernel.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdio>

#include "harness/runtime/findings.hpp"
#include "harness/support/processors.hpp"
#include "mocks/gpu/dispatch.hpp"
#include "mocks/machine/kernels/loaded_code.hpp"

namespace understudy::mocks::machine {
namespace {

using findings::Rule;
using gpu::Problem;

constexpr std::uint64_t heap_books_bytes = 128 << 10;
constexpr std::uint64_t ns_between_looks = 200'000;
constexpr std::size_t most_parts_shared = 64;

int usable_cores() {
  static const int count = std::min(processor_count(), 16);
  return count;
}

gpu::Launch launch_on_gpu(const Launch& launch, const Device& device,
                          const RunningKernel::Surroundings& machine, std::uint64_t now_ns) {
  const LoadedCode& module = *launch.code->module;
  const GridOfMany many = launch.of_many ? *launch.of_many : GridOfMany{};
  return {
      .program = *module.program,
      .kernel = launch.code->kernel,
      .descriptor_offset = module.symbol(launch.kernel_name + ".kd").start - module.image->base(),
      .image_address = module.image->base(),
      .grid_threads = launch.grid_threads,
      .block_threads = launch.block_threads,
      .dynamic_lds_bytes = static_cast<std::uint32_t>(launch.shared_bytes),
      .arguments = launch.arguments,
      .is_cooperative = launch.is_cooperative,
      .of_many = {many.counters, many.index, many.count, many.work_items_before,
                  many.work_items_in_all},
      .resident_workgroups = launch.resident_blocks,
      .seed = machine.seed,
      .start_ns = now_ns,
      .clock_khz = static_cast<std::uint32_t>(device.spec.clock_khz),
      .most_threads = usable_cores(),
      .tracks_lds_contents = machine.memory.tracks_contents};
}

class Interpreted final : public RunningKernel, gpu::Environment {
 public:
  Interpreted(Command& command, int device, const Surroundings& machine, std::uint64_t now_ns)
      : command_(command),
        code_(*command.as<Launch>()->code),
        machine_(machine),
        device_(machine.memory.device(device)),
        dispatch_(launch_on_gpu(*command.as<Launch>(), device_, machine, now_ns), *this) {}

  State run() override {
    if (progress_ == gpu::Progress::waiting || progress_ == gpu::Progress::stuck)
      dispatch_.let_time_pass(ns_between_looks);
    progress_ = dispatch_.run();
    for (const Problem& problem : dispatch_.take_problems()) report(problem);
    if (progress_ == gpu::Progress::busy) return State::busy;
    const bool has_ended =
        progress_ == gpu::Progress::finished || progress_ == gpu::Progress::stopped;
    if (!has_ended) machine_.checker.kernel_heard_from_host(command_);
    tell_of_accesses();
    if (!has_ended) return State::waiting;
    if (dispatch_.has_forgotten_accesses()) {
      journal::notice("kernel-race-unchecked",
                      "a launch had over 16 million waves and barriers, so a race between its "
                      "first and its last may have been missed");
    }
    return progress_ == gpu::Progress::finished ? State::finished : State::failed;
  }

  [[nodiscard]] bool needs_this_process() const override {
    return !touches_shared_memory_ &&
           (progress_ == gpu::Progress::stuck || dispatch_.has_waited_for_ever());
  }
  std::string where_it_waits() override { return subject(dispatch_.place()); }
  [[nodiscard]] std::uint64_t elapsed_ns() const override { return dispatch_.elapsed_ns(); }

 private:
  std::optional<gpu::Window> window_at(std::uint64_t address, bool writes) override {
    const LoadedCode& module = *code_.module;
    if (module.image->contains(address)) return window_on(module.image, *module.backing, address);
    Memory& memory = machine_.memory;
    Allocation* allocation = memory.find_near(address);
    if (memory.refusal_of(address, {address, 1}, writes, &device_)) return std::nullopt;
    if (allocation != nullptr)
      return window_on(allocation->shared_from_this(), *allocation->mapping.backing, address);
    const Range page = pages_around({address, address + 1});
    return gpu::Window{page.start, page.end - page.start,
                       static_cast<std::byte*>(pointer_to(page.start)), is_writable(address)};
  }

  gpu::Window window_on(const std::shared_ptr<Allocation>& allocation, Backing& backing,
                        Address address) {
    const Address base = address - allocation->offset_of(address);
    const auto [offsets, is_writable] = allocation->reach_at(address, device_.ordinal);
    std::byte* bytes = backing.bytes_at(offsets.start);
    const std::uint64_t size_bytes = offsets.end - offsets.start;
    machine_.watch.guard().open({address_of(bytes), address_of(bytes) + size_bytes});
    touches_shared_memory_ |= backing.shared != nullptr;
    touched_[base + offsets.start] = allocation;
    return {base + offsets.start,
            size_bytes,
            bytes,
            is_writable,
            allocation->owner != Allocation::Owner::runtime,
            allocation->kind == MemoryKind::pinned && allocation->fine_grained,
            !backing.unwritten.empty()};
  }

  bool has_contents(std::uint64_t address, std::uint64_t size_bytes, bool writes) override {
    const Allocation& allocation = *std::prev(touched_.upper_bound(address))->second;
    const Range offsets{allocation.offset_of(address), allocation.offset_of(address) + size_bytes};
    if (writes) allocation.mapping.backing->note_written(offsets);
    return writes || !allocation.mapping.backing->first_unwritten(offsets);
  }

  std::uint64_t heap() override {
    return device_.heap != 0 ? device_.heap : device_.heap = allocate(heap_books_bytes);
  }

  std::uint64_t allocate(std::uint64_t size_bytes) override {
    const Allocation* block = machine_.memory.allocate_zeroed(
        MemoryKind::device, device_.ordinal, size_bytes, Allocation::Owner::runtime);
    return block != nullptr ? block->base() : 0;
  }

  void free(std::uint64_t address) override {
    Allocation* block = machine_.memory.find(address);
    if (block == nullptr || block->owner != Allocation::Owner::runtime ||
        block->base() == device_.heap)
      return;
    // A window on it may be in use until this run ends.
    freed_.push_back(block->mapping.backing);
    machine_.memory.free(*block);
  }

  void print(std::string_view text, bool is_error) override {
    std::FILE* stream = is_error ? stderr : stdout;
    std::fwrite(text.data(), 1, text.size(), stream);
    std::fflush(stream);
  }

  std::string place_text(const gpu::Place& place, bool is_whole_wave) {
    const Frame source = code_.module->source_of(place.offset);
    return fmt::format("{}in {}work-item ({}) of workgroup ({})",
                       source.line == 0 ? "" : fmt::format("at {}:{}, ", source.file, source.line),
                       is_whole_wave ? "the wave of " : "", fmt::join(place.work_item, ", "),
                       fmt::join(place.workgroup, ", "));
  }

  std::string subject(const gpu::Place& place) {
    return fmt::format("kernel {}, {},", code_.name, place_text(place, false));
  }

  Refusal explain(const Problem& problem) {
    const char* verb = problem.writes ? "writes" : "reads";
    const Allocation* allocation =
        problem.is_in_lds ? nullptr : machine_.memory.find_near(problem.address);
    const findings::CallSite origin =
        allocation != nullptr ? allocation->created : findings::CallSite{};
    const std::string byte = problem.is_in_lds
                                 ? fmt::format("offset {} of shared memory", problem.address)
                             : allocation != nullptr ? allocation->name(problem.address)
                                                     : "pageable memory";
    switch (problem.kind) {
      case Problem::refused_access:
        return machine_.memory
            .refusal_of(problem.address, {problem.address, problem.size_bytes}, problem.writes,
                        &device_)
            .value_or(Refusal{Rule::out_of_bounds, fmt::format("{} memory that it may not", verb)});
      case Problem::uninitialized:
        return {Rule::uninitialized, fmt::format("reads {}, which nothing has written", byte),
                origin};
      case Problem::out_of_bounds:
        return {Rule::out_of_bounds,
                problem.is_in_lds
                    ? fmt::format(
                          "{} {} bytes at {}, but the launch has only {} bytes of shared memory",
                          verb, problem.size_bytes, byte, dispatch_.start().lds_bytes())
                    : fmt::format("{} {} bytes at offset {} of its stack, which has only {}", verb,
                                  problem.size_bytes, problem.address,
                                  dispatch_.start().stack_bytes())};
      case Problem::race:
        return {Rule::kernel_race,
                fmt::format("{} {}, which is {} {}; no barrier or atomic lies between the two",
                            verb, byte, problem.other_writes ? "written" : "read",
                            problem.other ? place_text(*problem.other, true) : "by another wave")};
      case Problem::endless:
        return {Rule::deadlock, problem.text};
      case Problem::unmodelled:
        return {Rule::unmodelled, "needs what the simulator does not model: " + problem.text};
      default:
        return {Rule::kernel_fault, problem.text};
    }
  }

  void report(const Problem& problem) {
    const Refusal refusal = explain(problem);
    Finding said{.message = subject(problem.place) + " " + refusal.text,
                 .in_kernel = code_.module->source_of(problem.place.offset)};
    said.in_kernel.function = "kernel " + code_.name;
    findings::raise(refusal.rule, std::move(said), command_.call, refusal.origin);
  }

  void tell_of_accesses() {
    bool may_have_set_a_flag = false;
    dispatch_.take_accesses([&](const gpu::Window& window, gpu::Use use,
                                const std::vector<gpu::Span>& spans) {
      const auto known = touched_.find(window.start);
      if (known == touched_.end() || known->second->state == Allocation::State::dead ||
          spans.empty())
        return;
      const Allocation& allocation = *known->second;
      const Address first = allocation.base() + allocation.offset_of(window.start);
      const Access access = access_to(allocation, first, use, spans);
      if (!access.is(Footprint::Use::plain) && allocation.kind != MemoryKind::device)
        machine_.checker.kernel_heard_from_host(command_);
      machine_.checker.kernel_accessed(command_, access, [&](Address byte) {
        const std::optional<gpu::Place> place =
            dispatch_.place_of_use(byte - first + window.start, use);
        return place ? fmt::format(" ({})", place_text(*place, true)) : "";
      });
      const Backing& backing = *allocation.mapping.backing;
      may_have_set_a_flag |= access.writes && (allocation.mapping.host_access || backing.shared);
      if (!backing.shared || !access.is(Footprint::Use::plain)) return;
      for (const Range& part :
           std::span(access.footprint->parts).first(std::min(spans.size(), most_parts_shared)))
        machine_.shared_work.check(
            command_,
            {allocation.id, allocation.base(), {part.start, part.end - part.start}, access.writes},
            backing);
    });
    if (may_have_set_a_flag) machine_.checker.host_waited_for(command_.position);
    freed_.clear();
  }

  [[nodiscard]] Access access_to(const Allocation& allocation, Address first, gpu::Use use,
                                 const std::vector<gpu::Span>& spans) const {
    using Use = Footprint::Use;
    Footprint footprint{use == gpu::Use::poll     ? Use::poll
                        : use == gpu::Use::atomic ? Use::atomic
                                                  : Use::plain,
                        code_.name};
    footprint.parts.reserve(spans.size());
    for (const auto& [start, end] : spans) footprint.parts.push_back({first + start, first + end});
    return {allocation.id,
            allocation.base(),
            {first + spans.front().start, spans.back().end - spans.front().start},
            use == gpu::Use::write || use == gpu::Use::atomic,
            std::make_shared<const Footprint>(std::move(footprint))};
  }

  Command& command_;
  const KernelCode& code_;
  Surroundings machine_;
  Device& device_;
  gpu::Dispatch dispatch_;
  gpu::Progress progress_ = gpu::Progress::busy;
  std::map<Address, std::shared_ptr<Allocation>> touched_;  // by the start of the window
  std::vector<std::shared_ptr<Backing>> freed_;
  bool touches_shared_memory_ = false;
};

}  // namespace

std::shared_ptr<RunningKernel> RunningKernel::start(Command& launch, int device,
                                                    const Surroundings& machine,
                                                    std::uint64_t now_ns) {
  if (launch.as<ValueWait>() != nullptr) return start_value_wait(launch, machine);
  return std::make_shared<Interpreted>(launch, device, machine, now_ns);
}

PooledVector<Access> guess_host_accesses(const Launch& launch, const Memory& memory) {
  PooledVector<Access> guesses;
  const auto guess = [&](Address pointer) {
    const Allocation* allocation = memory.find(pointer);
    if (allocation == nullptr || allocation->kind == MemoryKind::device ||
        std::ranges::count(guesses, allocation->id, &Access::allocation) != 0)
      return;
    guesses.emplace_back(allocation->write_of_all()).footprint =
        std::make_shared<const Footprint>(Footprint{Footprint::Use::guess, launch.code->name});
  };
  for (const std::vector<std::byte>& argument : launch.arguments) {
    for (std::size_t offset = 0; offset + sizeof(Address) <= argument.size();
         offset += sizeof(Address)) {
      Address pointer = 0;
      std::memcpy(&pointer, &argument[offset], sizeof pointer);
      guess(pointer);
    }
  }
  std::ranges::for_each(launch.code->module->managed, guess);
  return guesses;
}

}  // namespace understudy::mocks::machine
