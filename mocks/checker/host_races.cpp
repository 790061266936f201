#include "mocks/checker/host_races.hpp"

#include <fmt/format.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "harness/runtime/findings.hpp"
#include "harness/support/thread_id.hpp"

namespace understudy::mocks::checker {
namespace {

using findings::CallSite;

// Computations come back to their bytes too, so it takes more to show that many bytes are flags.
constexpr std::size_t few_flags = 8;
constexpr std::size_t most_flags = 256;
constexpr std::size_t rounds_over_many_flags = 24;

constinit thread_local CommandId latest_writer = 0;

std::string byte_name(const Access& access) {
  return buffer_name(access.allocation, access.region.start - access.allocation_start);
}

PastAccess as_past(const Command& command, const Access& access) {
  return {access, command.position, command.stream, command.node, false, command.call};
}

}  // namespace

void HostRaces::report(const Access& access, const PastAccess& rival, std::string_view verb,
                       const CallSite& where, CpuAccess kind) {
  if (rival.is(Footprint::Use::guess)) {
    suspects_.emplace(rival.position.id, Suspect{access, std::string(verb), where, kind});
    return;
  }
  findings::raise(findings::Rule::host_race,
                  fmt::format("the CPU {} {}, which {} has yet to {}", verb, byte_name(access),
                              rival.command_text(name_of_), rival.writes ? "write" : "read"),
                  where, rival.call, kind);
}

void HostRaces::report_release(const Command& command, const Access& access, const char* function) {
  report(access, as_past(command, access), fmt::format("calls {} on", function));
}

void HostRaces::report_change(const Command& command, const Access& access) const {
  findings::raise(findings::Rule::host_race,
                  fmt::format("the CPU changed {} or a later byte while {} had yet to {} it",
                              byte_name(access), as_past(command, access).command_text(name_of_),
                              access.writes ? "write" : "read"),
                  command.call);
}

void HostRaces::confirm(const Command& kernel, const Access& access, const PlaceOf& place_of) {
  for (auto each = suspects_.lower_bound(kernel.position.id); each != suspects_.end(); ++each) {
    const auto& [touched, verb, where, kind, may_be_a_flag] = each->second;
    if (touched.allocation != access.allocation || !(touched.writes || access.writes)) continue;
    const std::optional<Address> byte = shared_byte(touched, access);
    if (!byte) continue;
    const Range& part = *std::ranges::upper_bound(access.footprint->parts, *byte, {}, &Range::end);
    if (may_be_a_flag && part.end - part.start <= largest_flag_bytes) continue;
    findings::raise(findings::Rule::host_race,
                    fmt::format("the CPU {} {}, which {} has yet to {}{}", verb,
                                buffer_name(access.allocation, *byte - access.allocation_start),
                                as_past(kernel, access).command_text(name_of_),
                                access.writes ? "write" : "read", place_of(*byte)),
                    where, kernel.call, kind);
    return;
  }
}

bool HostRaces::Looks::are_few() const { return first_reads.size() <= few_flags; }

HostRaces::Look HostRaces::looked_at(const Access& access, const PastAccess& writer,
                                     Address instruction, bool is_in_callback) {
  const CallSite here = CallSite::here();
  if (polling_places_.contains(here.stack())) return Look::spinning;
  latest_writer = writer.position.id;
  Looks& looks = looks_.try_emplace(latest_writer, Looks{writer}).first->second;
  const Address byte = access.region.start;
  const bool is_new_byte =
      looks.first_reads.try_emplace(byte, Read{access, here, is_in_callback ? 0 : this_thread_id()})
          .second;
  const bool is_new_look = looks.seen.emplace(byte, instruction, here.stack()).second;
  const bool has_queried = std::exchange(looks.queries, queries_) != queries_;
  if (is_new_byte) {
    looks.repeats = 0;
  } else if (!is_new_look || has_queried) {
    ++looks.repeats;
  }

  const std::size_t bytes = looks.first_reads.size();
  if (looks.repeats > bytes * (looks.are_few() ? 1 : rounds_over_many_flags)) {
    // With the place of its first look, which a compiler may make apart from the loop.
    polling_places_.insert({here.stack(), looks.first_reads.at(byte).where.stack()});
    return Look::spinning;
  }
  if (bytes > most_flags) {
    report(looks_.extract(latest_writer).mapped());
    return Look::race;
  }
  const bool is_first = looks.seen.size() == 1 && looks.repeats == 0;
  const bool is_small =
      writer.region.size_bytes() <= largest_flag_bytes || writer.is(Footprint::Use::guess);
  return is_first && is_small ? Look::at_a_flag : Look::undecided;
}

void HostRaces::branched() {
  const auto known = looks_.find(latest_writer);
  if (known != looks_.end()) known->second.branched_after = order_.last_id();
}

void HostRaces::report(const Looks& looks) {
  if (looks.are_few() && looks.repeats > 0) return;
  std::set<stacks::StackId> reported;
  for (const auto& [byte, read] : looks.first_reads) {
    // Any other thread may be about to look again.
    const bool is_done = read.thread == 0 || read.thread == this_thread_id() ||
                         syscall(SYS_tgkill, getpid(), read.thread, 0) != 0;
    const stacks::StackId place = read.where.stack();
    if (is_done && !polling_places_.contains(place) &&
        (reported.insert(place).second || looks.writer.is(Footprint::Use::guess)))
      report(read.access, looks.writer, "reads", read.where, CpuAccess::early_read);
  }
}

void HostRaces::waits_for(std::span<const CommandId> commands) {
  if (looks_.empty()) return;
  for (const CommandId command : commands) {
    const auto node = looks_.extract(command);
    if (!node) continue;
    // As in `if (!*flag) hipStreamSynchronize(stream)`.
    const Looks& looks = node.mapped();
    if (looks.seen.size() > 1 || looks.branched_after != order_.last_id()) {
      report(looks);
    } else if (looks.writer.is(Footprint::Use::guess)) {
      const Read& read = looks.first_reads.begin()->second;
      suspects_.emplace(command,
                        Suspect{read.access, "reads", read.where, CpuAccess::early_read, true});
    }
  }
}

void HostRaces::report_reads() {
  for (const auto& [writer, looks] : std::exchange(looks_, {})) report(looks);
}

}  // namespace understudy::mocks::checker
