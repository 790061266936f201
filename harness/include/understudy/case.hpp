#pragma once

// What a conformance case may say to the runner.

#include <gtest/gtest.h>

#include <filesystem>
#include <functional>
#include <source_location>
#include <string>
#include <string_view>
#include <understudy/blame.hpp>
#include <understudy/finding.hpp>
#include <understudy/input_error.hpp>
#include <understudy/kernel.hpp>

namespace understudy::cases {

/// Something that a case needs from the machine, the tier or the subject.
struct Need {
  bool met;
  std::string what;  // completes "needs ...", as in "two devices"
};

Need simulator();
/// Leaks are reported: by the simulator, or by the forwarder over a real runtime.
Need leak_check();

/// That the tier runs code for this processor, such as "gfx90a". Hardware always does.
Need machine_code(const std::string& processor);
/// Where the suites' kernels lie, as PROCESSOR.hsaco and nvidia.ptx.
std::filesystem::path kernels_folder();

/// Skips the case unless the need is met. For a test body or SetUp.
#define NEEDS(need)                                                  \
  if (const ::understudy::cases::Need needed = (need); needed.met) { \
  } else                                                             \
    GTEST_SKIP() << "needs " << needed.what

/// A device as the machine file describes it.
struct SimulatedDevice {
  std::string name;
  std::string architecture;
  int multiprocessors;
  int warp_size;
  std::uint64_t memory_bytes;
  bool integrated;
  bool large_bar;
  int pci_bus;
};

/// These need the simulator. The last three do what HipMachine's members do.
std::vector<SimulatedDevice> simulated_devices();
void hold_stream(void* stream);
void release_stream(void* stream);
void set_kernel_body(const std::string& name, KernelBody body);

/// That of --seed.
std::uint64_t seed();
/// By a sweep or by --fail.
bool a_hip_call_was_failed();
/// What a case observes under `key` on NVIDIA: `on_amd`, unless a difference is declared.
std::string value_on_nvidia(const std::string& case_name, std::string_view key,
                            const std::string& on_amd);

/// Names the rule of the specification that the case checks. A failure shows it, and is blamed on
/// the functions or queries before its colon. The words are part of some causes' identities.
void checks(std::string_view rule);

/// Blames the checks from here on on these functions, where the rule names none or others. The
/// first is the likeliest.
void suspect(std::initializer_list<std::string_view> functions);

/// The case's seed or its threads decide how often a bug shows in it.
void varies();

/// Fails the case and goes on, with what is known of the cause.
void fail(const std::string& message, const Blame& blame,
          std::source_location where = std::source_location::current());

/// Runs an experiment beside the case: its calls, findings and failed checks are not the case's.
void aside(const std::function<void()>& experiment);

/// In the mock tier the case must raise this finding, which then does not fail it.
void expect_finding(std::string_view rule_id);

/// Records a value that the runtime gave, for comparing tiers. Keys are unique within a case.
void observe(std::string_view key, std::string_view value);
/// The same for a value that the simulator takes from its machine file.
void observe_machine(std::string_view key, std::string_view value);

/// What is alive now, such as what enumerating devices made, is not the case's leak.
void begin_leak_scope();
/// For a case that has a process to itself: what the subject releases at exit is no leak.
void check_leaks_at_exit();

/// Fails the case and leaves it, from a helper of any depth. Not for a destructor. A sweep makes
/// any call of the subject fail, so a case must stop there and release what it holds.
[[noreturn]] void abandon(const std::string& message,
                          std::source_location where = std::source_location::current());

/// The subject has just returned an error, which a sweep must know. Calls that go through the
/// registry, as UR's do, are seen without it. Where `call` names one that frees or releases
/// something, what stays alive is no leak.
void subject_returned_error(std::string_view call = {});

struct Suite {
  std::string_view name;  // "ur": TEST(p2p, Enables) becomes "ur.p2p.Enables"
  /// Runs in each child before its cases, with the path of the library under test, or "".
  /// It throws InputError for a subject that cannot be tested at all.
  std::function<void(const std::string& subject)> load_subject = {};
  /// The subject reports errors as exceptions, so one that ends a case is not a crash.
  bool subject_throws = false;
  /// Runs before each case.
  std::function<void()> begin_case = {};
  /// For each finding of a case that has ended; its frames have no names yet. A `kind` says that
  /// the object leaked because its owner did, and gives that cause. `other_suspects` alone is who
  /// should have released it.
  std::function<Blame(const Finding& finding)> blame_finding = {};
};

/// The whole of a suite's main().
int run_suite(int argc, char** argv, const Suite& suite);

}  // namespace understudy::cases
