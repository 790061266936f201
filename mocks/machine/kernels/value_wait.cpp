// A stream's wait for a word of memory.

#include <cstring>

#include "harness/runtime/findings.hpp"
#include "mocks/machine/kernels/running_kernel.hpp"

namespace understudy::mocks::machine {
namespace {

bool passes(const ValueWait& wait, std::uint64_t word) {
  switch (wait.test) {
    case ValueWait::Test::at_least:
      return (word & wait.mask) >= wait.value;
    case ValueWait::Test::equal:
      return (word & wait.mask) == wait.value;
    case ValueWait::Test::any_bit:
      return (word & wait.mask & wait.value) != 0;
    case ValueWait::Test::any_bit_in_neither:
      break;
  }
  return (~(word | wait.value) & wait.mask) != 0;
}

class WaitingForValue final : public RunningKernel {
 public:
  WaitingForValue(const Command& command, const Surroundings& machine)
      : wait_(*command.as<ValueWait>()), call_(command.call), machine_(machine) {}

  State run() override {
    const Memory& memory = machine_.memory;
    if (const auto refusal = memory.refusal_of(wait_.word.start, wait_.word, false)) {
      findings::raise(refusal->rule, "the wait " + refusal->text, call_, refusal->origin);
      return State::finished;
    }
    const Access access = memory.granted(wait_.word.start, wait_.word, false);
    const MemoryView view = memory.view_of(access);
    name_ = buffer_name(access.allocation, access.region.start - access.allocation_start);
    is_shared_ = view.backing && view.backing->shared;
    machine_.watch.guard().open(
        {address_of(view.start), address_of(view.start) + wait_.word.width_bytes});
    std::uint64_t word = 0;
    std::memcpy(&word, view.start, wait_.word.width_bytes);
    if (!passes(wait_, word)) return State::waiting;
    // The CPU may have set it, and so said that it is done with other memory.
    if (view.is_host_memory) machine_.checker.host_races().forget_suspects();
    return State::finished;
  }

  [[nodiscard]] bool needs_this_process() const override { return !is_shared_; }
  std::string where_it_waits() override { return "the stream, which looks at " + name_ + ","; }
  [[nodiscard]] std::uint64_t elapsed_ns() const override { return 0; }

 private:
  ValueWait wait_;
  findings::CallSite call_;
  Surroundings machine_;
  std::string name_;
  bool is_shared_ = false;
};

}  // namespace

std::shared_ptr<RunningKernel> start_value_wait(const Command& wait,
                                                const RunningKernel::Surroundings& machine) {
  return std::make_shared<WaitingForValue>(wait, machine);
}

}  // namespace understudy::mocks::machine
