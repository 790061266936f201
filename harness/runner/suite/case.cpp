#include <gtest/gtest-spi.h>

#include <understudy/case.hpp>

#include "harness/formats/fallible_calls.hpp"
#include "harness/formats/machine_file/machine_spec.hpp"
#include "harness/formats/platform_differences.hpp"
#include "harness/formats/rule.hpp"
#include "harness/runner/suite/child.hpp"
#include "harness/runner/suite/suspects.hpp"
#include "harness/runtime/injection.hpp"
#include "harness/runtime/registry/observer.hpp"
#include "harness/runtime/settings.hpp"
#include "harness/runtime/simulator.hpp"
#include "harness/support/containers.hpp"

namespace understudy::cases {

using runner::note;
namespace keys = runner::keys;

Need simulator() { return {controls::simulator() != nullptr, "the simulator"}; }

Need leak_check() { return {controls::leak_watch() != nullptr, "a check for leaks"}; }

Need machine_code(const std::string& processor) {
  const controls::Simulator* loaded = controls::simulator();
  return {loaded == nullptr || loaded->runs_code_for(processor),
          "a simulator that runs the machine code of " + processor};
}

// By the library that every suite loads, since a suite itself may lie anywhere.
std::filesystem::path kernels_folder() {
  const char* library =
      stacks::locate(reinterpret_cast<std::uintptr_t>(&controls::simulator)).module;
  return std::filesystem::canonical(library).parent_path().parent_path() /
         "libexec/understudy/kernels";
}

std::vector<SimulatedDevice> simulated_devices() {
  return each_as(controls::simulator()->machine().devices,
                 [](const machine_file::DeviceSpec& spec) {
                   return SimulatedDevice{spec.name,      spec.architecture, spec.multiprocessors,
                                          spec.warp_size, spec.memory_bytes, spec.integrated,
                                          spec.large_bar, spec.pci.bus};
                 });
}

void hold_stream(void* stream) { controls::simulator()->hold_stream(stream); }

void release_stream(void* stream) { controls::simulator()->release_stream(stream); }

void set_kernel_body(const std::string& name, KernelBody body) {
  controls::simulator()->set_kernel_body(name, std::move(body));
}

std::uint64_t seed() { return process_settings().seed; }

bool a_hip_call_was_failed() {
  const std::optional<faults::Hit> hit = faults::first_hit();
  return hit && faults::is_hip_call(hit->call.name());
}

std::string value_on_nvidia(const std::string& case_name, std::string_view key,
                            const std::string& on_amd) {
  const auto* difference =
      find_difference(comparison::declared_differences(), case_name, key, on_amd);
  return difference != nullptr ? difference->nvidia : on_amd;
}

void checks(std::string_view rule) {
  note(keys::checks, rule);
  runner::suspects::take_from_claim(rule);
}

void suspect(std::initializer_list<std::string_view> functions) {
  runner::suspects::set({functions.begin(), functions.end()});
}

void varies() { note(keys::varies); }

void fail(const std::string& message, const Blame& blame, std::source_location where) {
  runner::suspects::blame_next_failure(blame);
  GTEST_MESSAGE_AT_(where.file_name(), static_cast<int>(where.line()), message.c_str(),
                    testing::TestPartResult::kNonFatalFailure);
}

void aside(const std::function<void()>& experiment) {
  testing::TestPartResultArray outcomes;
  const testing::ScopedFakeTestPartResultReporter reporter(
      testing::ScopedFakeTestPartResultReporter::INTERCEPT_ONLY_CURRENT_THREAD, &outcomes);
  const registry::Unobserved unobserved;
  const auto run = [&] {
    try {
      experiment();
    } catch (...) {  // NOLINT(bugprone-empty-catch): it ends the experiment, and not the case.
    }
  };
  if (controls::LeakWatch* loaded = controls::leak_watch()) {
    loaded->forgive_leaks_of(run);
  } else {
    run();
  }
  runner::suspects::blame_next_failure({});
}

void expect_finding(std::string_view rule_id) {
  ASSERT_TRUE(findings::rule_named(rule_id)) << "no rule has the id " << rule_id;
  note(simulator().met ? keys::expected : keys::allowed, rule_id);
}

void observe(std::string_view key, std::string_view value) { note(keys::observed, key, value); }

void observe_machine(std::string_view key, std::string_view value) {
  observe(key, value);
  note(keys::of_machine, key);
}

void begin_leak_scope() {
  if (controls::LeakWatch* loaded = controls::leak_watch()) loaded->begin_leak_scope();
}

void abandon(const std::string& message, std::source_location where) {
  const int line = static_cast<int>(where.line());
  GTEST_MESSAGE_AT_(where.file_name(), line, message.c_str(),
                    testing::TestPartResult::kFatalFailure);
  // GoogleTest takes this exception for a failure that it has already been told of.
  throw testing::AssertionException(testing::TestPartResult(
      testing::TestPartResult::kFatalFailure, where.file_name(), line, message.c_str()));
}

}  // namespace understudy::cases
