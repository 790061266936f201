#include "harness/cli/check/device_tier.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <understudy/input_error.hpp>

#include "harness/cli/device/runtime.hpp"

namespace understudy::cli::device_tier {
namespace {

/// They matter where results are held against others, now or later. A subject that links no HIP
/// would reach the GPU again.
bool needs_latent_failures(const CheckOptions& options, const results::Run& heading) {
  const SimulationOptions& given = options.simulation;
  return !(given.expectation_files.empty() && given.base.empty() && given.out.empty()) &&
         std::ranges::none_of(heading.subjects, [](const results::Subject& subject) {
           return !subject.path.empty() && !subject.is_ours && subject.built_for.empty();
         });
}

void mark_what_is_reproduced(const results::Run& simulated, Recorder& recorder) {
  // A sweep gives a call site to whichever selected case comes to it first.
  const auto key_of = [](const results::CaseResult& result, const results::Failure& failure) {
    return std::pair(result.fault.empty() ? result.name : result.failed_call, failure.cause);
  };
  std::set<std::pair<std::string, std::string>> on_device;
  recorder.amend([&](const results::CaseResult& result) {
    for (const results::Failure& failure : result.failures)
      on_device.insert(key_of(result, failure));
  });
  std::set<std::pair<std::string, std::string>> shown;
  std::map<std::string, std::string> otherwise;
  for (const results::CaseResult& result : simulated.cases) {
    if (result.status == results::Status::skip && result.fault.empty())
      otherwise[result.name] = "skipped";
    for (const results::Failure& failure : result.failures) {
      const auto key = key_of(result, failure);
      shown.insert(key);
      if (!on_device.contains(key)) otherwise[key.first] = "another cause";
    }
  }
  recorder.amend([&](results::CaseResult& result) {
    for (results::Failure& failure : result.failures) {
      const auto key = key_of(result, failure);
      const auto other = otherwise.find(otherwise.contains(key.first) ? key.first : result.name);
      failure.on_simulator = shown.contains(key)        ? results::reproduced
                             : other != otherwise.end() ? other->second
                                                        : "not reproduced";
    }
  });
}

/// Of the findings, hardware shows only `race` by chance, and the others always or never.
bool may_show_by_chance(const results::Failure& failure, const results::CaseResult& result) {
  return std::ranges::none_of(result.findings, [&](const Finding& finding) {
    return finding.rule != "race" && failure.full_text.starts_with(finding.rule + ':');
  });
}

void add_latent_failures(const results::Run& simulated, Recorder& recorder) {
  std::map<std::string_view, const results::CaseResult*> by_name;
  for (const results::CaseResult& result : simulated.cases) {
    if (result.fault.empty()) by_name[result.name] = &result;
  }
  recorder.amend([&](results::CaseResult& result) {
    const auto there = by_name.find(result.name);
    if (there == by_name.end() || !result.fault.empty()) return;
    for (const results::Failure& failure : there->second->failures) {
      const auto here = std::ranges::find(result.failures, failure.cause, &results::Failure::cause);
      if (may_show_by_chance(failure, *there->second) &&
          (here == result.failures.end() || here->count < failure.count))
        result.latent.push_back(failure);
    }
  });
}

}  // namespace

std::size_t batch_size(const CheckOptions& options) {
  constexpr std::size_t most_cases = 64;
  const bool has_real_runtime = !options.is_mock_tier() || options.simulation.is_forwarded;
  // A fault's number counts the calls of its process.
  return has_real_runtime && !options.sweep && options.simulation.faults.empty() ? most_cases : 1;
}

void try_on_simulator(const CheckOptions& options, Recorder& recorder,
                      const std::function<void(const CheckOptions&, Recorder&)>& record_check) {
  if (options.is_mock_tier()) return;
  const bool tries_all = needs_latent_failures(options, recorder.heading());
  std::set<std::string> tried;
  recorder.amend([&](const results::CaseResult& result) {
    if (!result.failures.empty() || (tries_all && result.status != results::Status::skip))
      tried.insert(result.name);
  });
  if (tried.empty()) return;

  results::Run simulated;
  try {
    const files::ScratchFolder scratch;
    CheckOptions mock = options;
    mock.simulation = simulation_of(
        {.machine = recorder.heading().machines.at(0), .real_runtime = recorder.heading().ran_on},
        options.simulation, scratch.path());
    mock.filters = {tried.begin(), tried.end()};
    mock.shard = CheckOptions().shard;
    mock.required_cases = 0;
    mock.jobs = 0;
    mock.is_of_base = true;  // its lines are not the device tier's
    simulated = recorder.run_aside("mock", [&](Recorder& aside) { record_check(mock, aside); });
  } catch (const InputError& error) {
    recorder.heading().notices.push_back(
        {"not-tried-on-simulator",
         fmt::format("no case was tried on the simulator: {}", error.what())});
    return;
  }

  mark_what_is_reproduced(simulated, recorder);
  add_latent_failures(simulated, recorder);
}

bool is_fault_of_the_machine(const results::CaseResult& result) {
  constexpr std::array errors{"hipErrorOutOfMemory",
                              "hipErrorNoDevice",
                              "hipErrorECCNotCorrectable",
                              "hipErrorContextAlreadyInUse",
                              "UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY",
                              "UR_RESULT_ERROR_OUT_OF_HOST_MEMORY",
                              "UR_RESULT_ERROR_DEVICE_NOT_AVAILABLE"};
  return result.status == results::Status::fail &&
         std::ranges::all_of(result.failures, [&](const results::Failure& failure) {
           const std::string_view text = failure.full_text;
           // A check may also name an error that it expected.
           const std::string_view seen = text.substr(0, text.find("; expected"));
           return std::ranges::any_of(errors, [&](const char* error) {
             return seen.find(std::string("returned ") + error) != std::string_view::npos;
           });
         });
}

results::CaseResult after_retry(const results::CaseResult& first, results::CaseResult second) {
  if (second.status != results::Status::pass) return second.failures.empty() ? first : second;
  second.flaky = first.reason;
  return second;
}

results::CaseResult with_crash_after_others(const results::CaseResult& crashed,
                                            results::CaseResult alone) {
  const results::Failure& death = crashed.failures.front();
  alone.failures.insert(alone.failures.begin(),
                        {.cause = std::string(results::crash_after_others),
                         .title = "A case crashes after others in its process, and not alone: one "
                                  "of them spoils memory, or threads race",
                         .message = death.title,
                         .full_text = death.full_text});
  alone.status = crashed.status;
  alone.reason = crashed.reason;
  alone.stack = crashed.stack;
  alone.last_calls = crashed.last_calls;
  alone.output = crashed.output;
  return alone;
}

}  // namespace understudy::cli::device_tier
