#include "mocks/machine/watch/cpu.hpp"

#include <fmt/format.h>

#include <cstring>

#include "harness/stacks/stack.hpp"
#include "harness/support/fork_safety.hpp"

namespace understudy::mocks::machine {
namespace {

using checker::PastAccess;
using host::AfterFault;

// Each costs a step. A loop that races with a kernel does so within its first rounds.
constexpr std::size_t most_suspects_of_a_kernel = 256;

/// Of a neighbour, and the latest command at that time.
constinit thread_local std::pair<Address, CommandId> last_library_read;
constinit thread_local std::uint64_t openings_seen = 0;

/// The store that this thread is stepping over. It began on a neighbour, and may reach further.
constinit thread_local struct {
  Range bytes;
  std::array<std::byte, 64> before;
  std::uint64_t stream_writes;
} open_store{};

bool is_in_c_library(Address instruction) {
  const ForkDelay delay;
  const std::string_view module = stacks::locate(instruction).module;
  return module.find("/libc.so") != std::string_view::npos ||
         module.find("/libpthread.so") != std::string_view::npos;
}

// A kernel's body declares its accesses, and those are checked.
bool is_in_kernel() {
  const Operation* host_code = Scheduler::host_code_of_this_thread();
  return host_code != nullptr && host_code->command.runs_body();
}

}  // namespace

AfterFault Cpu::faulted(const host::Fault& fault, bool is_in_call) {
  PageGuard& guard = watch_.guard();
  const Range byte{fault.address, fault.address + 1};
  if (!guard.forbids(byte, fault.writes)) return faulted_elsewhere(fault.address);
  Allocation* buffer = memory_.find_near(fault.address);
  AfterFault after = AfterFault::step;
  if (!is_in_call && !fault.is_repeat && buffer != nullptr) {
    const auto keep = buffer->shared_from_this();
    if (judge(fault, *buffer)) after = AfterFault::step_to_branch;
    if (guard.forbids(byte, fault.writes) && !watch_.may_step(buffer->id))
      watch_.give_up(buffer->id, "the CPU was busy with other bytes of the same pages");
    watch_.arm();
  }
  guard.open(byte);
  if (is_in_call || !guard.forbids(byte, fault.writes)) return AfterFault::retry;
  if (fault.writes) {
    const Address end = std::min(fault.address + open_store.before.size(), pages_around(byte).end);
    open_store = {{fault.address, end}, {}, watch_.stream_writes()};
    std::memcpy(open_store.before.data(), pointer_to(fault.address), end - fault.address);
  }
  return after;
}

void Cpu::stepped() {
  const Range bytes = std::exchange(open_store.bytes, {});
  Allocation* buffer = bytes.is_empty() ? nullptr : memory_.find(bytes.start);
  if (buffer != nullptr && open_store.stream_writes == watch_.stream_writes()) {
    watch_.guard().open(bytes);
    const auto* now = static_cast<const std::byte*>(pointer_to(bytes.start));
    std::size_t changed = bytes.end - bytes.start;
    while (changed > 0 && now[changed - 1] == open_store.before[changed - 1]) --changed;
    const Access last{buffer->id, buffer->base(), {bytes.start + changed - 1, 1}, true};
    if (changed > 1 && buffer->kind != MemoryKind::device) report_if_race(last, "writes");
  }
  watch_.arm();
}

AfterFault Cpu::faulted_elsewhere(Address address) {
  // Another thread may have opened the page while this one waited for the lock.
  watch_.arm();
  const Allocation* buffer = memory_.find(address);
  const std::uint64_t openings = watch_.guard().openings();
  if (buffer != nullptr && buffer->mapping.host_access && !buffer->is_second_address(address))
    return std::exchange(openings_seen, openings) != openings ? AfterFault::retry
                                                              : AfterFault::pass_on;
  return memory_.report_fault(address) ? AfterFault::retry : AfterFault::pass_on;
}

std::optional<PastAccess> Cpu::rival_of(const Access& access) {
  for (const PastAccess* each : races_.conflicts_with(access)) {
    const Operation* operation = scheduler_.timeline().pending(each->position.id);
    if (operation != nullptr && operation->command.moves_bytes()) return *each;
  }
  const auto [kernel, guess] = watch_.latest_kernel(access.allocation);
  if (kernel == nullptr) return std::nullopt;
  return PastAccess{*guess, kernel->position, kernel->stream, kernel->node, false, kernel->call};
}

// strlen and its kin read whole vectors: past the end of a string, and before one that lies near
// the end of its page.
bool Cpu::is_reading_ahead(const host::Fault& fault, const Access& access) {
  constexpr std::uint64_t longest_stride = 256;
  if (fault.writes || !is_in_c_library(fault.instruction)) return false;
  Access last_byte = access;
  last_byte.region.start = round_up(fault.address + 1, page_bytes()) - 1;
  return (fault.address - last_library_read.first <= longest_stride &&
          last_library_read.second == scheduler_.timeline().last_id()) ||
         (last_byte.region.start - fault.address < longest_stride / 2 && !rival_of(last_byte));
}

std::optional<PastAccess> Cpu::ungated_rival_of(const Access& access) {
  std::optional<PastAccess> rival = rival_of(access);
  if (!rival) return std::nullopt;
  if (scheduler_.is_gated(rival->position, !rival->footprint)) {
    watch_.give_up(access.allocation);
    return std::nullopt;
  }
  // Another thread may have run it meanwhile.
  if (scheduler_.timeline().pending(rival->position.id) == nullptr) return std::nullopt;
  return rival;
}

void Cpu::report_if_race(Access access, std::string_view verb) {
  const std::optional<PastAccess> rival = ungated_rival_of(access);
  if (!rival) return;
  watch_.excuse_change(access.region.range());
  access.region.start = *checker::shared_byte(access.region, rival->region);
  races_.report(access, *rival, verb);
  if (!rival->footprint || races_.suspects_of(rival->position.id) >= most_suspects_of_a_kernel)
    watch_.give_up(access.allocation);
}

void Cpu::touches_neighbour(const host::Fault& fault, Allocation& buffer) {
  if (!is_in_c_library(fault.instruction)) return;
  if (!fault.writes && !rival_of({buffer.id, buffer.base(), {fault.address, 1}}))
    last_library_read = {fault.address, scheduler_.timeline().last_id()};
  // The library may go on to a system call that we do not see: to sleep on a lock, or to print a
  // string. The functions that measure one keep nothing on the stack above their return address.
  buffer.holds_locks |= fault.is_atomic;
  if (buffer.holds_locks) {
    watch_.give_up(buffer.id, "such memory holds a lock");
  } else if (is_in_c_library(*static_cast<const Address*>(pointer_to(fault.stack_pointer)))) {
    watch_.give_up(buffer.id, "the C library was using the same pages");
  }
}

bool Cpu::judge(const host::Fault& fault, Allocation& buffer) {
  const Access access{buffer.id, buffer.base(), {fault.address, 1}, fault.writes};
  const std::optional<PastAccess> found = rival_of(access);
  if (is_in_kernel()) {
    watch_.give_up(buffer.id);
  } else if (!found || is_reading_ahead(fault, access)) {
    touches_neighbour(fault, buffer);
  } else if (buffer.kind == MemoryKind::device) {
    if (found->writes) poll(access);
  } else if (!found->writes || (fault.writes && !fault.is_atomic)) {
    report_if_race(access, "writes");
  } else if (const std::optional<PastAccess> writer = ungated_rival_of(access)) {
    using enum checker::HostRaces::Look;
    const bool is_in_callback = Scheduler::host_code_of_this_thread() != nullptr;
    const auto look = races_.looked_at(access, *writer, fault.instruction, is_in_callback);
    if (look == spinning) poll(access);
    if (look == race) watch_.give_up(buffer.id);
    return look == at_a_flag && !is_in_c_library(fault.instruction);
  }
  return false;
}

// Only the oldest write runs, since that may be all that the program waits for.
void Cpu::poll(const Access& flag) {
  const Operation* writer = watch_.find(flag.allocation, [&](Operation&, const Access& access) {
    return access.writes && checker::shared_byte(access.region, flag.region);
  });
  if (writer == nullptr || !scheduler_.run_for_poll(writer->command.position))
    watch_.give_up(flag.allocation);
}

void Cpu::enters_system_call(const Range& bytes, bool writes) {
  if (watch_.guard().forbids(bytes, writes)) {
    for (const AllocationId buffer : watch_.buffers_at(bytes))
      watch_.give_up(buffer, "a system call was using the same pages");
  }
  watch_.arm();
}

void Cpu::transfers(const Range& bytes, bool writes, const char* function) {
  const Allocation* buffer = memory_.find(bytes.start);
  if (buffer == nullptr || buffer->kind == MemoryKind::device || bytes.is_empty() || is_in_kernel())
    return;
  report_if_race({buffer->id, buffer->base(), {bytes.start, bytes.end - bytes.start}, writes},
                 fmt::format("calls {} on", function));
  watch_.arm();
}

void Cpu::releases(const Range& bytes, const char* function) {
  const Region region{bytes.start, bytes.end - bytes.start};
  for (const AllocationId buffer : watch_.buffers_at(bytes)) {
    bool is_needed = false;
    Positions kernels;
    watch_.find(buffer, [&](Operation& operation, const Access& access) {
      Command& command = operation.command;
      if (command.runs_code()) {
        races_.report_release(command, access, function);
        kernels.push_back(command.position);
      }
      if (!command.moves_bytes() || !checker::shared_byte(access.region, region)) return false;
      if (!std::exchange(is_needed, true)) races_.report_release(command, access, function);
      command.kind = Marker{};  // it must not touch what is no longer the program's
      return false;
    });
    if (is_needed) watch_.give_up(buffer);
    scheduler_.run_early(kernels);  // while the memory is still there
  }
  watch_.arm();
}

void Cpu::ends() {
  races_.report_reads();
  if (const Operation* kernel = scheduler_.timeline().pending(races_.last_suspected()))
    scheduler_.run_early({kernel->command.position});
}

}  // namespace understudy::mocks::machine
