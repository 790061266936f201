// The user's code on a stream: callbacks, and the host bodies that tests give to kernels.

#include <algorithm>
#include <stdexcept>
#include <understudy/detail/hook_core.hpp>

#include "harness/runtime/findings.hpp"
#include "mocks/machine/lock.hpp"
#include "mocks/machine/run/shared_work.hpp"

namespace understudy::mocks::machine {
namespace {

class RunningBody final : public KernelLaunch {
 public:
  RunningBody(Operation& operation, const Memory& memory, checker::Checker& checker,
              SharedWork& shared_work)
      : operation_(operation), memory_(memory), checker_(checker), shared_work_(shared_work) {}

  [[nodiscard]] int device() const override { return operation_.stream->device; }
  [[nodiscard]] std::array<std::uint32_t, 3> grid_blocks() const override {
    return launch_.grid_blocks();
  }
  [[nodiscard]] std::array<std::uint32_t, 3> block_threads() const override {
    return launch_.block_threads;
  }
  [[nodiscard]] std::size_t shared_bytes() const override { return launch_.shared_bytes; }

  [[nodiscard]] std::span<const std::byte> argument_bytes(std::size_t index) const override {
    if (index < launch_.arguments.size()) return launch_.arguments[index];
    throw std::out_of_range("there is no argument " + std::to_string(index) + " among its " +
                            std::to_string(launch_.arguments.size()));
  }

 private:
  std::span<std::byte> access(const void* pointer, std::size_t size_bytes, bool writes) override {
    if (size_bytes == 0) return {};
    const Lock lock;
    Command& kernel = operation_.command;
    const Region region{address_of(pointer), size_bytes};
    if (const auto refusal =
            memory_.refusal_of(region.start, region, writes, &memory_.device(device()))) {
      findings::raise(refusal->rule, "a kernel " + refusal->text, kernel.call, refusal->origin);
      return {};
    }
    const Access access = memory_.granted(region.start, region, writes);
    checker_.kernel_accessed(kernel, access);
    const MemoryView view = memory_.view_of(access);
    if (view.backing && view.backing->shared) shared_work_.check(kernel, access, *view.backing);
    // It may be a flag, which the host can act on before the body has returned.
    if (writes && view.host_can_poll) checker_.host_waited_for(kernel.position);
    if (std::ranges::count(operation_.memory, view.backing, &MemoryView::backing) == 0) {
      operation_.memory.push_back(view);
    }
    if (writes && view.backing) {
      const std::uint64_t offset = address_of(view.start) - view.backing->start;
      view.backing->note_written({offset, offset + size_bytes});
    }
    return {view.start, size_bytes};
  }

  Operation& operation_;
  const Launch& launch_ = *operation_.command.as<Launch>();
  const Memory& memory_;
  checker::Checker& checker_;
  SharedWork& shared_work_;
};

}  // namespace

void run_host_code(Operation& operation, const Memory& memory, checker::Checker& checker,
                   SharedWork& shared_work) {
  if (const auto* function = operation.command.as<HostFunction>()) return function->call(*function);
  const Launch& launch = *operation.command.as<Launch>();
  RunningBody kernel(operation, memory, checker, shared_work);
  try {
    // A copy, since a body that keeps state may run on two streams at once.
    KernelBody{*launch.body}(kernel);
  } catch (const std::exception& error) {
    fail_test("the host body of kernel " + launch.kernel_name + " threw: " + error.what());
  } catch (...) {
    fail_test("the host body of kernel " + launch.kernel_name + " threw");
  }
}

}  // namespace understudy::mocks::machine
