#pragma once

// The simulated machine, as one process sees it. Callers hold the Lock.

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "mocks/machine/memory/memory.hpp"
#include "mocks/machine/watch/cpu.hpp"

namespace understudy::mocks::machine {

class Machine {
 public:
  /// `visible` is the part of `whole` that this process sees: devices and links are numbered by
  /// ordinal. The processes that give one `run_file` share the machine.
  Machine(const machine_file::MachineSpec& whole, machine_file::MachineSpec visible,
          std::uint64_t seed, const std::filesystem::path& run_file);
  /// Modules and graphs hold on to memory, so they go first.
  ~Machine() { objects_.clear(); }
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;

  [[nodiscard]] int device_count() const { return static_cast<int>(devices_.size()); }
  [[nodiscard]] bool has_device(int ordinal) const {
    return ordinal >= 0 && ordinal < device_count();
  }
  Device& device(int ordinal) { return devices_.at(ordinal); }
  /// Null where `from` cannot reach the memory of `to`, or either is no ordinal.
  [[nodiscard]] const machine_file::LinkSpec* link(int from, int to) const {
    return find_link(spec_, from, to);
  }

  checker::Checker& checker() { return checker_; }
  checker::Leaks& leaks() { return checker_.leaks(); }
  Objects& objects() { return objects_; }
  Memory& memory() { return memory_; }
  Timeline& timeline() { return timeline_; }
  Scheduler& scheduler() { return scheduler_; }
  Watch& watch() { return watch_; }
  Cpu& cpu() { return cpu_; }

  /// Waits for its work, as ROCm does, and kills its handle. False after a deadlock.
  bool destroy_stream(Stream& stream);

  /// Lets other processes map the memory. False on failure.
  bool share(const Allocation& allocation);

  /// Waits for all of the device's streams. False after a deadlock, which it has reported.
  bool synchronize_device(int device) { return scheduler_.wait(timeline_.work_of_device(device)); }
  /// Waits likewise, then destroys the device's streams, pools and allocations, globals apart.
  /// Events and modules stay valid, as in ROCm, and are no longer leaks.
  bool reset_device(int device);

  /// In the child, which answers only for what it does itself.
  void after_fork();

 private:
  machine_file::MachineSpec spec_;
  std::uint64_t seed_;
  std::vector<Device> devices_;
  checker::Checker checker_{[this](Handle handle) { return objects_.name_of(handle); }};
  Objects objects_{checker_};
  RunFile run_;
  Memory memory_{spec_, devices_, checker_, run_};
  Watch watch_{memory_, checker_};
  SharedWork shared_work_{run_, objects_};
  Timeline timeline_{devices_.size(), objects_, memory_, checker_, watch_, shared_work_, seed_};
  Scheduler scheduler_;
  Cpu cpu_{memory_, watch_, scheduler_, checker_};
};

}  // namespace understudy::mocks::machine
