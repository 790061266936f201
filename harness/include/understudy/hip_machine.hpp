#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <understudy/detail/statement.hpp>
#include <understudy/finding.hpp>
#include <understudy/kernel.hpp>

struct ihipStream_t;

namespace understudy {

struct HipMachineOptions {
  std::string rocm = {};      ///< "5.7" or "6". Empty keeps the release that is being simulated.
  std::uint64_t seed = 0;     ///< Picks the order of work that HIP leaves unordered.
  bool skip_kernels = false;  ///< As `--kernels skip`: only host bodies run.
  bool find_uninitialized = false;  ///< As `--enable uninitialized`.
};

/// Starts the HIP simulator afresh on a machine, for one scope. At its end, what is still alive is
/// reported as a leak, and the simulator starts afresh on the machine that it had before.
class HipMachine {
 public:
  /// A built-in machine, or a machine file. Throws std::runtime_error, which names the cause.
  explicit HipMachine(const std::string& name_or_file = "pair",
                      const HipMachineOptions& options = {}, const detail::Statement& made = {});
  ~HipMachine();
  HipMachine(const HipMachine&) = delete;
  HipMachine& operator=(const HipMachine&) = delete;

  /// No work of the stream runs until it is released. Null is the current device's default stream.
  void hold(ihipStream_t* stream);
  void release(ihipStream_t* stream);

  /// Runs on the host in place of each launch of the kernel with this name.
  void set_kernel_body(const std::string& name, KernelBody body);

  /// Raises the scope's leaks now, so that a test can take them with take_findings().
  void report_leaks();

 private:
  struct Scope;
  detail::NoTemporary no_temporary_;
  std::unique_ptr<Scope> scope_;
};

}  // namespace understudy
