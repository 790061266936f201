#pragma once

#include <initializer_list>
#include <memory>
#include <string>
#include <understudy/finding.hpp>
#include <understudy/ur.hpp>
#include <vector>

namespace understudy {

/// One platform of a UrMachine, with a device of each listed type.
struct UrPlatform {
  int backend;  ///< A ur_backend_t, such as UR_BACKEND_LEVEL_ZERO.
  std::vector<ur_device_type_t> devices;
};

/// Gives the mock UR adapter its devices for one scope, and makes it the adapter that a loader
/// started in that scope loads. At its end, what was made in it and is still alive is reported as
/// a leak and dropped. Scopes nest.
///
/// The SYCL runtime keeps handles until the process exits, so under it the devices stay, and leaks
/// are reported after it has shut down.
class UrMachine {
 public:
  /// That many GPUs, each of which can reach every other.
  explicit UrMachine(int device_count = 1, const detail::Statement& made = {});
  /// A built-in machine, or a machine file. Throws std::runtime_error, which names the cause.
  explicit UrMachine(const std::string& name_or_file, const detail::Statement& made = {});
  /// Several back ends and kinds of device, as a test of a device selector needs. GPUs of one
  /// platform can reach each other.
  explicit UrMachine(std::initializer_list<UrPlatform> platforms,
                     const detail::Statement& made = {});
  ~UrMachine();
  UrMachine(const UrMachine&) = delete;
  UrMachine& operator=(const UrMachine&) = delete;

  /// Handles to begin from, had without a call that a hook or a log would see.
  [[nodiscard]] ur_adapter_handle_t adapter() const;
  [[nodiscard]] ur_platform_handle_t platform() const;  ///< The first.
  [[nodiscard]] std::vector<ur_platform_handle_t> platforms() const;
  [[nodiscard]] std::vector<ur_device_handle_t> devices() const;

  [[nodiscard]] bool peer_access_enabled(int device, int peer) const;

  /// Raises the scope's leaks now, so that a test can take them with take_findings().
  void report_leaks();

 private:
  struct Scope;
  detail::NoTemporary no_temporary_;
  std::unique_ptr<Scope> scope_;
};

namespace detail::ur_mock {

/// Says that the SYCL runtime is the client, and has its loader load only the mock.
void prepare_for_sycl();

/// The ur_backend_t that the adapter and its platform report.
void set_backend(int backend);

}  // namespace detail::ur_mock
}  // namespace understudy
