#include "mocks/machine/memory/transfers.hpp"

#include "mocks/machine/memory/allocation.hpp"
#include "mocks/machine/memory/contents.hpp"
#include "mocks/machine/streams/scheduler.hpp"

namespace understudy::mocks::machine {
namespace {

constexpr std::uint64_t bytes_per_ns = 50;  // a round guess, between PCIe and device memory

Work transfer_of(std::vector<Access> accesses, Work::Effect effect) {
  const std::uint64_t duration_ns = 1 + accesses.front().region.size_bytes() / bytes_per_ns;
  return {.accesses = std::move(accesses), .duration_ns = duration_ns, .effect = std::move(effect)};
}

bool submit(Machine& machine, Stream& stream, Work work, HostWaits waits,
            const Operation* also_after = nullptr) {
  Scheduler& scheduler = machine.scheduler();
  if (waits == HostWaits::yes)
    return scheduler.submit_and_wait(stream, std::move(work), also_after);
  scheduler.submit(stream, std::move(work), also_after);
  return true;
}

const Operation* latest_on(const Stream& stream) {
  return stream.pending.empty() ? nullptr : stream.pending.back().get();
}

std::optional<int> home_of(const Allocation* a, const Allocation* b) {
  if (a == nullptr) std::swap(a, b);
  if (a == nullptr) return std::nullopt;
  if (b == nullptr || a->device == b->device) return a->device;
  const bool a_on_device = a->kind == MemoryKind::device;
  if (a_on_device == (b->kind == MemoryKind::device)) return std::nullopt;
  return a_on_device ? a->device : b->device;
}

}  // namespace

Work copy_work(const Access& to, const Access& from) {
  return transfer_of({to, from},
                     [](const Work& work) { copy_contents(work.accesses[0], work.accesses[1]); });
}

Work fill_work(const Access& to, std::uint32_t word) {
  return transfer_of({to}, [word](const Work& work) { fill_contents(work.accesses[0], word); });
}

bool copy(Machine& machine, Stream& stream, const Access& to, const Access& from, HostWaits waits) {
  return submit(machine, stream, copy_work(to, from), waits);
}

bool copy_where_it_lives(Machine& machine, Stream& stream, const Access& to, const Access& from,
                         HostWaits waits) {
  const int home = home_of(to.allocation.get(), from.allocation.get()).value_or(stream.device);
  if (home == stream.device) return copy(machine, stream, to, from, waits);

  // The marker takes on what the stream itself has to wait for.
  const auto keep = stream.shared_from_this();
  const auto turn = machine.scheduler().submit(stream, {});
  Stream& executor = machine.null_stream(home);
  const bool finished = submit(machine, executor, copy_work(to, from), waits, turn.get());
  if (waits == HostWaits::no) order_after(machine, stream, executor);
  return finished;
}

bool fill(Machine& machine, Stream& stream, const Access& to, std::uint32_t word, HostWaits waits) {
  return submit(machine, stream, fill_work(to, word), waits);
}

void order_after(Machine& machine, Stream& stream, const Stream& earlier) {
  const Operation* latest = latest_on(earlier);
  if (latest != nullptr && &stream != &earlier) machine.scheduler().submit(stream, {}, latest);
}

}  // namespace understudy::mocks::machine
