#pragma once

// The life of the machine in a process: its lazy start, resets, forks and the exit.

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <typeindex>

#include "harness/runtime/simulator.hpp"
#include "mocks/machine/machine.hpp"

namespace understudy::mocks::machine {

inline constexpr Handle legacy_stream_handle = 1;
inline constexpr Handle per_thread_stream_handle = 2;

/// What the runtime keeps for each thread.
struct ThreadState {
  int device = 0;
  int last_error = 0;               // by the release's rule
  int last_result = 0;              // of the latest call, whatever it was
  bool keeps_last_error = false;    // the call in progress leaves both as they are
  bool per_thread_default = false;  // the call in progress is a `_spt` one
  bool has_chosen_device = false;
  bool has_states = false;       // false: those that it holds are an earlier machine's
  std::uint32_t generation = 0;  // how many resets came before it
};

class Simulation final : public controls::Simulator {
 public:
  using VisibleDevices = machine_file::MachineSpec (*)(const machine_file::MachineSpec&,
                                                       RocmVersion);

  /// Offers itself as the process's controls. There is one in a library, and it is never destroyed.
  Simulation(int abi, VisibleDevices visible_devices);

  /// Starts the machine if need be. The caller holds the Lock, as for the next three.
  Machine& running() { return machine_ ? *machine_ : start(); }
  /// Null before the first call, and after a reset.
  Machine* if_running() { return machine_.get(); }
  [[nodiscard]] const Checks& checks() const { return checks_; }
  /// Null where no test gave one.
  [[nodiscard]] std::shared_ptr<const KernelBody> kernel_body(const std::string& name) const;

  /// The one T of this machine, or of this thread on it: made on first use, and dropped by a reset.
  template <class T>
  T& state() {
    return state_in<T>(states_);
  }
  template <class T>
  T& thread_state() {
    return state_in<T>(states_of_this_thread());
  }

  /// These two need no lock. The first is false until the machine has started.
  [[nodiscard]] bool has_devices() const { return has_devices_.load(std::memory_order_relaxed); }
  ThreadState& this_thread() {
    // Initial-exec saves a function call, which would be a third of the cost of hipGetDevice.
    [[gnu::tls_model("initial-exec")]] static constinit thread_local ThreadState state;
    const std::uint32_t generation = generation_.load(std::memory_order_relaxed);
    if (state.generation != generation) state = {.generation = generation};
    return state;
  }

  /// As ROCm's library does, when its statics are destroyed.
  void tear_down();
  /// Raises a finding if the call comes after that, or after a fork. The caller holds the Lock.
  void check_stage() {
    if (stage_ != Stage::usable) [[unlikely]]
      report_stage();
  }

  /// "stream#2" or "buffer#1+64"; "" for what it does not know.
  std::string name_of(std::uintptr_t value);

  [[nodiscard]] RocmVersion rocm() const override { return rocm_; }
  [[nodiscard]] const machine_file::MachineSpec& machine() const override;
  void reset(const machine_file::MachineSpec& machine, RocmVersion rocm,
             std::uint64_t seed) override;
  void set_checks(const Checks& checks) override;
  void hold_stream(void* stream) override;
  void release_stream(void* stream) override;
  [[nodiscard]] bool runs_code_for(const std::string& processor) const override;
  void set_kernel_body(const std::string& name, KernelBody body) override;
  void begin_leak_scope() override;
  void forgive_leak(const void* object) override;
  void forgive_leaks_of(const std::function<void()>& work) override;
  void report_leaks_at_exit() override;
  void report_leaks() override { report_leaks_within(""); }
  void report_leaks_of_ur_calls() override { report_leaks_within("ur"); }

  /// Null and the legacy handle are the current device's null stream. Null for no live stream.
  Stream* find_stream(const void* handle);

 private:
  enum class Stage : std::uint8_t { usable, forked, torn_down };
  using States = std::map<std::type_index, std::shared_ptr<void>>;

  template <class T>
  static T& state_in(States& states) {
    auto& slot = states[typeid(T)];
    if (!slot) slot = std::make_shared<T>();
    return *static_cast<T*>(slot.get());
  }

  States& states_of_this_thread();
  void report_leaks_within(std::string_view call_prefix);
  void report_stage();
  Machine& start();
  Stream& per_thread_stream(int device);

  VisibleDevices visible_devices_;
  RocmVersion rocm_;
  std::uint64_t seed_;
  Checks checks_;
  std::atomic<std::uint32_t> generation_ = 0;
  std::atomic<bool> has_devices_ = false;
  mutable std::optional<machine_file::MachineSpec> spec_;  // read on first use
  std::unique_ptr<Machine> machine_;
  Stage stage_ = Stage::usable;
  findings::CallSite started_;
  std::map<std::string, std::shared_ptr<const KernelBody>> kernel_bodies_;
  States states_;
};

}  // namespace understudy::mocks::machine
