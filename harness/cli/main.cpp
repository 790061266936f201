// The command line. To add a command, write a function like add_machines() and call it in
// dispatch().

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <functional>
#include <memory>
#include <understudy/input_error.hpp>

#include "harness/cli/common/fault_names.hpp"
#include "harness/cli/common/installation.hpp"
#include "harness/cli/common/recorder.hpp"
#include "harness/cli/common/terminal.hpp"
#include "harness/cli/common/verbs.hpp"
#include "harness/formats/machine_file/describe.hpp"
#include "harness/results/report/report.hpp"
#include "harness/support/containers.hpp"
#include "harness/support/numbers.hpp"
#include "harness/support/text.hpp"

namespace understudy::cli {
namespace {

/// What the chosen command does. It returns the exit status.
using Action = std::function<int()>;

CLI::App& add_command(CLI::App& app, Action& chosen, const std::string& name,
                      const std::string& purpose, const std::string& example, Action action) {
  CLI::App& command = *app.add_subcommand(name, purpose);
  command.footer("Example:\n  " + example);
  command.callback([&chosen, action = std::move(action)] { chosen = action; });
  return command;
}

// An unset shell variable must not quietly select the default, such as our own adapter.
const CLI::Validator not_empty(
    [](const std::string& value) { return value.empty() ? "it is empty" : ""; }, "");

CLI::Option* add_text(CLI::App& command, const std::string& name, const std::string& type,
                      std::string& value, const std::string& help) {
  return command.add_option(name, value, help)->type_name(type)->check(not_empty);
}

CLI::Option* add_list(CLI::App& command, const std::string& name, const std::string& type,
                      std::vector<std::string>& values, const std::string& help) {
  // As a vector option, CLI11 would take "[ab]" for a list, and swallow the words after it.
  return command.add_option(name, help)
      ->type_name(type)
      ->check(not_empty)
      ->take_all()
      ->each([&values](const std::string& value) { values.push_back(value); });
}

// CLI11 would read "010" as octal, and wrap "-1" around.
template <class Number>
CLI::Option* add_number(CLI::App& command, const std::string& name, const std::string& type,
                        Number& value, Number least, Number most, const std::string& help) {
  const auto read = [=, &value](const std::string& typed) {
    const std::optional<Number> number = text::parse_number<Number>(typed);
    if (!number || !(*number >= least && *number <= most)) {
      throw InputError(
          fmt::format("{} is '{}', not a number from {} to {}", name, typed, least, most));
    }
    value = *number;
  };
  return command.add_option_function<std::string>(name, read, help)->type_name(type);
}

void add_simulation_options(CLI::App& command, SimulationOptions& options, bool takes_several) {
  command.add_option("--tier", options.tier, "The simulator (default), or this machine's GPU")
      ->type_name("mock|device")
      ->transform(CLI::IsMember({"mock", "device"}, CLI::ignore_case).description(""));
  add_number<std::size_t>(command, "--require-devices", "N", options.required_devices, 1, 256,
                          "In the device tier, do not run with fewer GPUs");
  command.add_flag("--forwarded", options.is_forwarded,
                   "See only what the device tier sees, with the simulator as its runtime");
  add_list(command, "--machine", "NAME|FILE", options.machines,
           takes_several ? "The simulated machine (default pair); repeatable, or all"
                         : "The simulated machine (default pair)");
  add_list(command, "--rocm", "MAJOR[.MINOR]", options.rocms,
           fmt::format("The release whose behaviour is simulated (default: by ABI){}",
                       takes_several ? "; repeatable" : ""));
  add_number<std::uint64_t>(command, "--seed", "N", options.seed, 0, UINT64_MAX,
                            "Decides the order of stream work (default 0)");
  if (!takes_several) {
    command
        .add_option("--kernels", options.kernels,
                    "With skip, no kernel is executed: for a program too heavy for a CPU")
        ->type_name("run|skip")
        ->transform(CLI::IsMember({"run", "skip"}, CLI::ignore_case).description(""));
  }
  command
      .add_option("--enable", options.enabled_rule,
                  "Also find reads of device or shared memory that nothing has written")
      ->type_name("uninitialized")
      ->transform(CLI::IsMember({"uninitialized"}, CLI::ignore_case).description(""));
  add_list(command, "--suppress", "FILE", options.suppression_files,
           "Findings to hide; repeatable");
  add_text(command, "--out", "DIR", options.out, "Where to write the results");
  add_text(command, "--base", takes_several ? "LIB|DIR" : "PROGRAM|LIB|DIR", options.base,
           "Fail only for what is worse than in this build, or in these stored results");
  add_list(command, "--expect", "FILE", options.expectation_files, "Known failures; repeatable");
  command.add_flag(
      "--accept", options.accept,
      "Update the --expect file: add the causes that showed, and take out those that are gone");
  command.add_flag("--verbose", options.verbose, "Show every failure in full, not each cause once");
}

void add_fail_option(CLI::App& command, SimulationOptions& options) {
  add_list(command, "--fail", "CALL[:NTH[+]][=ERROR]", options.faults,
           "Make a call fail: the first or the NTH time, or from then on; repeatable");
}

void add_limits(CLI::App& command, int& jobs, double& timeout_seconds, int& repeats,
                const std::string& timeout_help) {
  add_number(command, "--jobs", "N", jobs, 1, 512,
             "How many run at once (default: all processors)");
  add_number(command, "--timeout", "S", timeout_seconds, 0.001, 1e6, timeout_help);
  add_number(command, "--repeats", "N", repeats, 1, 1'000'000,
             "How many calls from one call site and stack a sweep fails (default 1)");
}

// What follows "--" never reaches CLI11, which would look for options and lists in it.
void take_program(CLI::App& command, std::vector<std::string>& words,
                  const std::vector<std::string>& after_dashes) {
  command.prefix_command();
  command.formatter_fn([](const CLI::App* app, const std::string& name, CLI::AppFormatMode mode) {
    std::string help = CLI::Formatter().make_help(app, name, mode);
    return help.insert(help.find("[OPTIONS]") + std::strlen("[OPTIONS]"), " -- CMD...");
  });
  command.parse_complete_callback([&] {
    words = command.remaining();
    if (!words.empty() && words.front().starts_with('-')) {
      throw InputError(fmt::format("{} has no option {}", command.get_name(), words.front()));
    }
    if (!words.empty() && !after_dashes.empty()) {
      throw InputError(fmt::format("'{}' is neither an option nor after --", words.front()));
    }
    if (words.empty()) words = after_dashes;
    if (words.empty()) {
      throw InputError(
          fmt::format("name the program: understudy {} -- CMD...", command.get_name()));
    }
  });
}

void add_check(CLI::App& app, Action& chosen) {
  const auto options = std::make_shared<CheckOptions>();
  CLI::App& command = add_command(
      app, chosen, "check", "Run the conformance suites",
      "understudy check --adapter new/libur_adapter_hip.so --base old/libur_adapter_hip.so",
      [options] { return check(*options); });
  CLI::Option* adapter = add_text(command, "--adapter", "LIB", options->adapter,
                                  "Run the ur suite on this UR adapter instead of ours");
  add_list(command, "--suite", "NAME|FILE", options->suites,
           "hip, ur, mpl, hardware or a suite program (default: all); repeatable");
  add_text(command, "--subject", "LIB|DIR", options->subject,
           "Run the one --suite on this library, MPICH build or Tensile checkout instead of ours")
      ->excludes(adapter);
  add_list(command, "--filter", "GLOB", options->filters, "Only these cases; repeatable");
  add_list(command, "--exclude", "GLOB", options->exclusions, "Not these cases; repeatable");
  command.add_flag("--sweep", options->sweep, "Also fail each HIP call of the subject in turn");
  command.add_flag("--mutate", options->mutate,
                   "Omit each HIP call of the subject in turn, and list what no case notices");
  command.add_flag("--list", options->list, "Print the selected cases, and run none");
  add_text(command, "--shard", "I/N", options->shard, "Only the Ith of N parts, counted from 1");
  add_number<std::size_t>(command, "--require-cases", "N", options->required_cases, 1, 1'000'000,
                          "Exit with 2 if fewer cases execute");
  add_limits(command, options->jobs, options->timeout_seconds, options->repeats,
             fmt::format("Seconds for each case (default {})", default_case_seconds));
  add_simulation_options(command, options->simulation, true);
  add_fail_option(command, options->simulation);
}

void add_run(CLI::App& app, Action& chosen, const std::vector<std::string>& after_dashes) {
  const auto options = std::make_shared<RunOptions>();
  CLI::App& command =
      add_command(app, chosen, "run", "Run any program on a simulated machine, or on this one",
                  "understudy run --machine mi250x-node --trace calls.txt -- mpiexec -n 2 ./solver",
                  [options] { return run(*options); });
  add_simulation_options(command, options->simulation, false);
  add_fail_option(command, options->simulation);
  add_number(command, "--seeds", "N", options->seeds, 1, 10'000,
             "Run it N times, with the seeds from --seed on, and merge the findings");
  add_text(command, "--trace", "FILE", options->trace_file,
           "Write every call as text, or for a .json name as a Perfetto timeline");
  take_program(command, options->command, after_dashes);
}

void add_sweep(CLI::App& app, Action& chosen, const std::vector<std::string>& after_dashes) {
  const auto options = std::make_shared<SweepOptions>();
  CLI::App& command = add_command(
      app, chosen, "sweep", "Rerun a program, failing each of its HIP calls in turn",
      "understudy sweep --out results -- ./unit_tests", [options] { return sweep(*options); });
  add_simulation_options(command, options->simulation, false);
  add_limits(command, options->jobs, options->timeout_seconds, options->repeats,
             "Seconds for each run (default: 10, and 20 times the clean run)");
  take_program(command, options->command, after_dashes);
}

void add_machines(CLI::App& app, Action& chosen) {
  const auto machine = std::make_shared<std::string>();
  CLI::App& command = add_command(
      app, chosen, "machines", "List the built-in machines, or check and show one",
      "understudy machines my-node.toml", [machine] {
        fmt::print("{}", machine->empty() ? machine_file::describe_built_in_machines()
                                          : describe(machine_file::load_machine(*machine)));
        return all_as_expected;
      });
  add_text(command, "machine", "NAME|FILE", *machine, "A built-in machine or a machine file");
}

void add_capture(CLI::App& app, Action& chosen) {
  const auto name = std::make_shared<std::string>("captured");
  CLI::App& command = add_command(
      app, chosen, "capture", "Print the real machine that this is as a machine file",
      "understudy capture --name my-node > my-node.toml", [name] { return capture(*name); });
  add_text(command, "--name", "NAME", *name, "What the file calls the machine (default captured)");
}

void add_calibrate(CLI::App& app, Action& chosen) {
  const auto options = std::make_shared<CalibrateOptions>();
  CLI::App& command = add_command(
      app, chosen, "calibrate", "Hold the simulator to this machine's GPUs, and write what differs",
      "understudy calibrate --out my-node.txt", [options] { return calibrate(*options); });
  add_text(command, "--out", "FILE", options->out, "The file (default " + options->out + ")");
  add_list(command, "--suite", "NAME|FILE", options->suites, "Only these suites; repeatable");
  add_number<std::size_t>(command, "--sequences", "N", options->sequences, 1, 100'000,
                          "How many random sequences of calls (default 10000)");
  add_number<std::uint64_t>(command, "--seed", "N", options->seed, 0, UINT64_MAX,
                            "Decides the sequences (default 0)");
  add_number(command, "--jobs", "N", options->jobs, 1, 512,
             "How many processes play them on the GPU at once (default 1)");
}

void add_compare(CLI::App& app, Action& chosen) {
  const auto folders = std::make_shared<std::pair<std::string, std::string>>();
  CLI::App& command =
      add_command(app, chosen, "compare", "Show where two runs differ, and their match rate",
                  "understudy compare mock-results device-results",
                  [folders] { return compare(folders->first, folders->second); });
  add_text(command, "A", "DIR", folders->first, "The --out folder of one run")->required();
  add_text(command, "B", "DIR", folders->second, "That of the other")->required();
}

void add_report(CLI::App& app, Action& chosen) {
  const auto options = std::make_shared<report::Options>();
  CLI::App& command =
      add_command(app, chosen, "report", "Write one page over any number of runs and tiers",
                  "understudy report mock-results device-results --out report.html", [options] {
                    const report::Outcome outcome = report::write(*options);
                    std::ranges::for_each(outcome.problems, say);
                    fmt::print("{}", text::printable(outcome.lines));
                    return static_cast<int>(outcome.verdict);
                  });
  add_list(command, "folders", "DIR", options->folders,
           "Results folders, or folders that hold them")
      ->allow_extra_args()
      ->required();
  add_text(command, "--out", "FILE", options->page, "The page (default report.html)");
  add_text(command, "--markdown", "FILE", options->markdown, "Also a summary for a pull request");
  add_text(command, "--coverage", "DIR|URL", options->coverage, "The coverage report to link to");
}

// Not in the help: it tells scripts/coverage what the whole API is.
void add_api_names(CLI::App& app, Action& chosen) {
  add_command(app, chosen, "api-names", "List every fallible call and every error",
              "understudy api-names",
              [] {
                fmt::print("{}", api_names());
                return all_as_expected;
              })
      .group("");
}

void refuse_unknown_command(const CLI::App& app, const std::vector<std::string>& words) {
  if (words.empty() || words.front().starts_with('-')) return;
  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
  if (contains(names, words.front())) return;
  throw InputError(fmt::format("there is no command '{}'; the nearest is {}", words.front(),
                               text::nearest(words.front(), names)));
}

/// The value that follows the option, for a command line that could not be parsed.
std::string value_of(const std::string& option, const std::vector<std::string>& words) {
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (word->starts_with(option + '=')) return word->substr(option.size() + 1);
    if (*word == option && word + 1 != words.end()) return word[1];
  }
  return "";
}

void withdraw_earlier_verdict(const std::vector<std::string>& words, const std::string& why) {
  const std::string& verb = words.front();
  const std::string out = value_of("--out", words);
  if (verb == "report") {
    report::withdraw({.page = out.empty() ? report::Options().page : out,
                      .markdown = value_of("--markdown", words)},
                     why);
  } else if ((verb == "check" || verb == "run" || verb == "sweep") && !out.empty() &&
             !files::is_same(out, value_of("--base", words))) {
    withdraw_results(verb, out, why);
  }
}

int dispatch(std::vector<std::string> words) {
  std::vector<std::string> after_dashes;
  if (const auto dashes = std::ranges::find(words, "--");
      dashes != words.end() && (words.front() == "run" || words.front() == "sweep")) {
    after_dashes.assign(dashes + 1, words.end());
    words.erase(dashes, words.end());
  }

  CLI::App app("Tests GPU runtime adapters on a simulated machine, and then on a real one.",
               "understudy");
  app.set_version_flag("--version", installation::version_text());
  app.require_subcommand(0, 1);
  app.footer(
      "Example:\n  understudy check --adapter lib/libur_adapter_hip.so\n\n"
      "Exit status: 0 all is as expected, 1 a failure or a finding, 2 it could not run.");
  Action chosen;
  add_check(app, chosen);
  add_run(app, chosen, after_dashes);
  add_sweep(app, chosen, after_dashes);
  add_machines(app, chosen);
  add_capture(app, chosen);
  add_calibrate(app, chosen);
  add_compare(app, chosen);
  add_report(app, chosen);
  add_api_names(app, chosen);

  refuse_unknown_command(app, words);
  try {
    app.parse(std::vector(words.rbegin(), words.rend()));
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const std::exception& error) {
    withdraw_earlier_verdict(words, error.what());
    throw;
  }
  if (chosen) return chosen();
  fmt::print(stderr, "{}", app.help());
  return could_not_run;
}

// Whoever started us may have closed a standard stream, whose number a socket would then get, or
// may ignore SIGCHLD, which would hide every exit status.
void undo_inherited_surprises() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) == -1) open("/dev/null", O_RDWR);
  }
  std::signal(SIGCHLD, SIG_DFL);
}

}  // namespace
}  // namespace understudy::cli

int main(int argc, char** argv) {
  using namespace understudy;
  using namespace cli;
  undo_inherited_surprises();
  try {
    const int status = dispatch({argv + 1, argv + argc});
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
      throw InputError("cannot write to standard output");
    }
    return status;
  } catch (const isolation::Interrupted& interruption) {
    say("interrupted");
    // Dying of the signal lets a calling shell stop its loop too.
    std::raise(interruption.signal);
    return 128 + interruption.signal;
  } catch (const std::exception& error) {
    say(error.what());
    return could_not_run;
  }
}
