#include "harness/cli/check/mutation.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/cli/check/call_instructions.hpp"
#include "harness/cli/check/case_log.hpp"
#include "harness/cli/common/fault_names.hpp"
#include "harness/cli/common/trials.hpp"
#include "harness/results/causes/places.hpp"
#include "harness/stacks/debug_info.hpp"
#include "harness/stacks/filter.hpp"
#include "harness/support/containers.hpp"
#include "harness/support/text.hpp"

namespace understudy::cli {

void Mutation::add_clean_run(const Stage& stage, const results::CaseResult& result,
                             const std::vector<journal::CallSite>& calls) {
  const CleanRun* clean = &clean_runs_.emplace_back(CleanRun{&stage, result, calls.size()});
  for (const journal::CallSite& call : calls) {
    if (Site* site = site_of(call.call, call.callers)) add_once(site->reached_by, clean);
  }
}

Mutation::Site* Mutation::site_of(const std::string& call, std::span<const Frame> callers) {
  for (const Frame& address : callers) {
    const auto [named, is_new] = names_.try_emplace({address.module, address.offset});
    if (is_new) named->second = stacks::subject_frames(stacks::read_names({&address, 1}), "");
    if (named->second.empty()) continue;
    const Frame& frame = named->second.front();
    const std::string file =
        !frame.file.empty()
            ? frame.file
            : fmt::format("{}+{:#x}",
                          std::filesystem::weakly_canonical(address.module).filename().string(),
                          address.offset);
    Site& site = sites_[{file, frame.line, call}];
    site.function = results::function_of(named->second);
    add_once(site.addresses, address);
    return &site;
  }
  return nullptr;
}

void Mutation::add_unreached_sites() {
  std::set<std::string> libraries;
  for (const CleanRun& clean : clean_runs_) libraries.insert(clean.stage->suite->code_file());
  // One that the suite links has no path.
  libraries.erase("");
  for (const std::string& library : libraries) {
    for (const auto& [offset, symbol] : calls_of_imports(library)) {
      const Frame address{.module = library, .offset = offset};
      // "hipGetDevicePropertiesR0600" is "hipGetDeviceProperties" in the source.
      const std::string call = symbol.substr(0, symbol.find("R0"));
      if (is_a_fallible_hip_call(call)) site_of(call, {&address, 1});
    }
  }
}

void Mutation::run(Recorder& recorder) {
  results::Run before = recorder.heading();
  before.complete = true;
  for (const CleanRun& clean : clean_runs_) before.cases.push_back(clean.result);
  baseline_.emplace("the run with nothing omitted", std::vector{before}, recorder.heading());

  for (auto& [place, site] : sites_) {
    // Machine by machine, so that workers are kept; and first the cases that do little else.
    std::ranges::sort(site.reached_by, {}, [](const CleanRun* clean) {
      return std::tie(clean->result.machine, clean->result.rocm, clean->calls, clean->result.name);
    });
    try_from(0, place.call, site);
  }
  recorder.follow(
      pool_, [this] { return fmt::format("{} of {} call sites tried", decided_, sites_.size()); });
  add_unreached_sites();
  report(recorder.heading());
}

void Mutation::try_from(std::size_t index, const std::string& call, Site& site) {
  if (!site.noticed_by.empty() || index == site.reached_by.size()) {
    ++decided_;
    return;
  }
  const CleanRun& clean = *site.reached_by[index];
  const runner::Request request{
      .subject = clean.stage->suite->loaded_file(),
      .cases = {clean.result.name},
      .timeout_seconds = std::min(options_.timeout_seconds, trial_seconds(clean.result.seconds)),
      .omitted_call = call,
      .omitted_from = site.addresses};
  const auto judge_and_go_on = [=, this, &clean, &site](const isolation::Outcome& outcome) {
    results::CaseResult result = clean.stage->blank_result(clean.result.name);
    results::Reached ignored;
    judge(logs_of(*clean.stage->suite, request, outcome, ignored).front(), result);
    // Noticed means that --base would refuse the change.
    baseline_->compare(result);
    if (result.change == results::Change::broke || result.change == results::Change::worse) {
      site.noticed_by = result.name;
    }
    try_from(index + 1, call, site);
  };
  pool_.add({&clean.stage->runner, request, judge_and_go_on});
}

void Mutation::report(results::Run& heading) const {
  std::size_t unnoticed = 0;
  std::size_t unreached = 0;
  for (const auto& [place, site] : sites_) {
    const std::string call =
        fmt::format("{}{} {}{}", results::in_checkout(place.file),
                    place.line == 0 ? "" : fmt::format(":{}", place.line), place.call,
                    site.function.empty() ? "" : " in " + site.function);
    if (site.reached_by.empty()) {
      ++unreached;
      heading.notices.push_back({"call-unreached", "unreached " + call});
    } else if (site.noticed_by.empty()) {
      ++unnoticed;
      heading.notices.push_back(
          {"call-unnoticed",
           fmt::format("unnoticed {}, by {}", call, text::counted(site.reached_by.size(), "run"))});
    } else if (options_.simulation.verbose) {
      heading.notices.push_back(
          {"call-noticed", fmt::format("noticed {}, by {}", call, site.noticed_by)});
    }
  }
  if (sites_.size() == unreached) {
    heading.problems.emplace_back("--mutate omitted nothing: no subject made a HIP call");
    return;
  }
  heading.notices.push_back(
      {"mutation", fmt::format("of {}, the omission of {} is noticed and of {} is not; no case "
                               "reaches {}",
                               text::counted(sites_.size(), "HIP call site"),
                               sites_.size() - unnoticed - unreached, unnoticed, unreached)});
}

}  // namespace understudy::cli
