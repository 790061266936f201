#pragma once

// The simulator as tests see it. A drop-in library exports its API and nothing else, so it
// registers these controls here when it is loaded, and tests look them up at run time.

#include <cstdint>
#include <functional>
#include <string>
#include <understudy/kernel.hpp>

#include "harness/formats/settings.hpp"

namespace understudy::machine_file {
struct MachineSpec;
}

namespace understudy::controls {

/// What the simulator and the forwarder both have.
class LeakWatch {
 public:
  virtual ~LeakWatch() = default;

  [[nodiscard]] virtual std::size_t device_count() const = 0;
  /// What is alive now is never reported as a leak.
  virtual void begin_leak_scope() = 0;
  /// The same for the one object that has this handle or address, if any has.
  virtual void forgive_leak(const void* object) = 0;
  /// Runs `work`, and never reports what is made meanwhile.
  virtual void forgive_leaks_of(const std::function<void()>& work) = 0;
  /// Reports leaks after the process's last exit handler, as under `understudy run`.
  virtual void report_leaks_at_exit() = 0;
  /// Raises a finding for each other object that is still alive, once.
  virtual void report_leaks() = 0;
  /// The same for only those that were made inside a UR call.
  virtual void report_leaks_of_ur_calls() = 0;
};

class Simulator : public LeakWatch {
 public:
  [[nodiscard]] std::size_t device_count() const override;
  [[nodiscard]] virtual RocmVersion rocm() const = 0;
  /// All of the machine, whatever the visibility variables hide.
  [[nodiscard]] virtual const machine_file::MachineSpec& machine() const = 0;

  /// Drops every object, pending operation and kernel body, and starts afresh: each thread is back
  /// on device 0, and the next call reads the visibility variables again.
  virtual void reset(const machine_file::MachineSpec& machine, RocmVersion rocm,
                     std::uint64_t seed) = 0;

  /// For the machine that starts next. A reset goes back to those of the process.
  virtual void set_checks(const Checks& checks) = 0;

  /// No work of this hipStream_t runs until it is released. Null is the current device's.
  virtual void hold_stream(void* stream) = 0;
  virtual void release_stream(void* stream) = 0;

  [[nodiscard]] virtual bool runs_code_for(const std::string& processor) const = 0;
  /// Runs in place of the kernel with this name. An empty body removes it.
  virtual void set_kernel_body(const std::string& name, KernelBody body) = 0;
};

void set_simulator(Simulator& simulator);

/// The one that was loaded last; null where none is, as in the device tier.
Simulator* simulator();

/// A simulator that is loaded after it plays the real runtime, and no test can reach that one.
void set_forwarder(LeakWatch& forwarder);
bool has_forwarder();
bool is_any_simulator_loaded();

/// The forwarder, or else the simulator; null where neither is loaded.
LeakWatch* leak_watch();

}  // namespace understudy::controls
