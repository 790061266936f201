// `understudy calibrate`: holds the simulator to this machine's GPUs, and writes what differs.

#include <fmt/format.h>

#include <understudy/input_error.hpp>

#include "harness/cli/common/installation.hpp"
#include "harness/cli/common/terminal.hpp"
#include "harness/cli/common/verbs.hpp"
#include "harness/cli/device/runtime.hpp"
#include "harness/cli/device/sequence_player.hpp"
#include "harness/results/comparison/comparison.hpp"
#include "harness/results/redaction.hpp"
#include "harness/results/result_text.hpp"
#include "harness/results/summary.hpp"
#include "harness/support/files.hpp"
#include "harness/support/text.hpp"

namespace understudy::cli {
namespace {

constexpr std::string_view first_line = "Understudy's simulator, held to real hardware\n";

void claim(const std::string& file) {
  const std::string start = files::start_of(file);
  if (!start.empty() && !start.starts_with(first_line)) {
    throw InputError(
        fmt::format("{} was not written by `understudy calibrate`, so it is not replaced", file));
  }
  files::write_atomically(file, fmt::format("{}\nThe run did not finish.\n", first_line));
}

results::Run checked_run(SimulationOptions simulation, const std::vector<std::string>& suites) {
  const files::ScratchFolder scratch;
  simulation.out = scratch.path();
  check({.simulation = simulation, .suites = suites});
  return results::load(scratch.path());
}

/// Without stacks, output and commands, which hold paths.
std::string failures_text(const results::Summary& summary) {
  std::string lines = results::tally(summary.results) + '\n';
  for (const std::string& problem : summary.problems)
    lines += fmt::format("Incomplete: {}\n", problem);
  for (const results::Cause& cause : summary.causes) {
    lines +=
        fmt::format("\n{}  ({}; {} on the simulator)\n  {}: {}\n", cause.title, extent_of(cause),
                    cause.failure->on_simulator, cause.example->name, cause.failure->message);
  }
  return lines;
}

std::string versions_text(const results::Run& run) {
  std::string lines;
  for (const auto& [key, value] : run.ran_on) lines += fmt::format("{}: {}\n", key, value);
  return lines;
}

}  // namespace

int calibrate(const CalibrateOptions& options) {
  claim(options.out);
  const SimulationOptions on_gpu{.seed = options.seed, .tier = "device"};
  const Scenario gpu = real_scenario(on_gpu, true);
  const files::ScratchFolder scratch;
  const SimulationOptions on_model = simulation_of(gpu, on_gpu, scratch.path());

  const results::Run real = checked_run(on_gpu, options.suites);
  const results::Run simulated = checked_run(on_model, options.suites);
  const results::Summary summary = summarise(real);
  const comparison::Comparison cases = compare(simulated, real, comparison::declared_differences());

  say(fmt::format("playing {} on both", text::counted(options.sequences, "random sequence")));
  const comparison::SequenceComparison sequences = compare_sequences(
      comparison::random_sequences(options.sequences, options.seed),
      sequence_player(scenarios_of(on_model).front(), jobs_for(0, on_model)),
      sequence_player(gpu, options.jobs),
      gpu.real_runtime.at("platform") == "nvidia" ? comparison::declared_differences()
                                                  : std::vector<comparison::Difference>());

  const std::string differences = fmt::format(
      "== The cases on the simulator (A) and on the GPU (B)\n{}\n== Random sequences, from seed "
      "{}\n{}",
      to_text(cases), options.seed, to_text(sequences));
  files::write_atomically(
      options.out,
      results::without_home(text::printable(fmt::format(
          "{}\n== Versions\n{}\n== The machine\n{}\n== The cases on the GPU\n{}\n{}", first_line,
          versions_text(real), gpu.machine.file, failures_text(summary), differences))));
  fmt::print("\n{}\nAll this is in {}. Please read it, and send it to us.\n", differences,
             text::printable(options.out));
  if (summary.verdict != results::Verdict::passed) return static_cast<int>(summary.verdict);
  return cases.agrees() && sequences.unexplained.empty() ? all_as_expected : found_trouble;
}

}  // namespace understudy::cli
